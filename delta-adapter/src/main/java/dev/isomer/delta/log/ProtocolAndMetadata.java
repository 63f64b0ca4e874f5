package dev.isomer.delta.log;

import dev.isomer.model.RefusedException;
import java.util.Optional;

/** The protocol and metadata of one table version. */
public record ProtocolAndMetadata(DeltaAction.Protocol protocol, DeltaAction.Metadata metadata) {
  public static final String MAPPING_MODE = "delta.columnMapping.mode";
  public static final String IN_COMMIT_TIMESTAMPS = "delta.enableInCommitTimestamps";
  public static final String APPEND_ONLY = "delta.appendOnly";
  public static final String FILE_RETENTION = "delta.deletedFileRetentionDuration";

  /**
   * Returns the result of applying {@code action}, or this instance if it is neither a protocol nor
   * a metadata action.
   */
  public ProtocolAndMetadata withAction(DeltaAction action) {
    if (action instanceof DeltaAction.Protocol updated) {
      return new ProtocolAndMetadata(updated, metadata);
    }
    return action instanceof DeltaAction.Metadata updated
        ? new ProtocolAndMetadata(protocol, updated)
        : this;
  }

  public Optional<String> getProperty(String name) {
    return Optional.ofNullable(metadata.configuration().get(name));
  }

  public boolean isEnabled(String property) {
    return Boolean.parseBoolean(metadata.configuration().get(property));
  }

  /** Returns whether the table is an Isomer target. */
  public boolean isFenced() {
    return protocol.writerFeatures().contains(DeltaMarkers.READ_ONLY_FEATURE);
  }

  public ColumnMapping getColumnMapping() {
    String mode = protocol.readerVersion() < 2 ? "none" : getProperty(MAPPING_MODE).orElse("none");
    for (ColumnMapping mapping : ColumnMapping.values()) {
      if (mapping.name().equalsIgnoreCase(mode)) {
        return mapping;
      }
    }
    throw new RefusedException(
        "The table uses the column mapping mode " + mode + ", which Isomer does not know.",
        "Use a newer Isomer.");
  }
}
