package dev.isomer.delta.log;

import dev.isomer.model.IsomerException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The rules of the Delta protocol's section "Table Features". */
public final class Protocols {
  public static final String COLUMN_MAPPING = "columnMapping";
  public static final String DOMAIN_METADATA = "domainMetadata";
  public static final String APPEND_ONLY = "appendOnly";
  public static final String INVARIANTS = "invariants";
  public static final String CHECK_CONSTRAINTS = "checkConstraints";

  /** The features that both readers and writers must implement, and that Isomer can read. */
  public static final Set<String> READER_FEATURES =
      Set.of(
          COLUMN_MAPPING,
          "deletionVectors",
          "timestampNtz",
          "typeWidening",
          "typeWidening-preview",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "variantShredding",
          "variantShredding-preview",
          "variantType",
          "variantType-preview");

  /** The writer-only features that each legacy writer version adds, from version 2 on. */
  private static final List<List<String>> LEGACY_WRITER_FEATURES =
      List.of(
          List.of(APPEND_ONLY, INVARIANTS),
          List.of(CHECK_CONSTRAINTS),
          List.of("changeDataFeed", "generatedColumns"),
          List.of(),
          List.of("identityColumns"));

  private Protocols() {}

  /** The features that {@code protocol} lists, or implies by its reader and writer versions. */
  public static Set<String> getFeatures(DeltaAction.Protocol protocol) {
    Set<String> features = new LinkedHashSet<>(protocol.writerFeatures());
    if (protocol.writerVersion() < DeltaAction.Protocol.TABLE_FEATURES_WRITER_VERSION) {
      LEGACY_WRITER_FEATURES.stream().limit(protocol.writerVersion() - 1).forEach(features::addAll);
    }
    if (protocol.readerVersion() < 2) {
      features.remove(COLUMN_MAPPING);
    }
    features.addAll(getReaderFeatures(protocol));
    return features;
  }

  private static List<String> getReaderFeatures(DeltaAction.Protocol protocol) {
    return protocol.readerVersion() == 2 ? List.of(COLUMN_MAPPING) : protocol.readerFeatures();
  }

  /** The protocol with the lowest versions that supports {@code features}. */
  public static DeltaAction.Protocol buildMinimal(Collection<String> features) {
    List<String> readerFeatures = features.stream().filter(READER_FEATURES::contains).toList();
    int readerVersion = getReaderVersion(Set.copyOf(readerFeatures));
    if (Set.of(INVARIANTS, COLUMN_MAPPING).containsAll(features)) {
      return new DeltaAction.Protocol(
          readerVersion, readerVersion == 1 ? 2 : 5, List.of(), List.of());
    }
    return new DeltaAction.Protocol(
        readerVersion,
        DeltaAction.Protocol.TABLE_FEATURES_WRITER_VERSION,
        readerVersion < 3 ? List.of() : readerFeatures,
        List.copyOf(features));
  }

  /** The lowest reader version that supports {@code readerFeatures}. */
  public static int getReaderVersion(Set<String> readerFeatures) {
    return readerFeatures.isEmpty() ? 1 : readerFeatures.equals(Set.of(COLUMN_MAPPING)) ? 2 : 3;
  }

  /**
   * Returns {@code protocol} if it is valid. Readers reject the whole table otherwise.
   *
   * @throws IsomerException naming the rule that it violates
   */
  public static DeltaAction.Protocol validate(DeltaAction.Protocol protocol) {
    Optional<String> violation = findViolation(protocol);
    if (violation.isPresent()) {
      throw new IsomerException(
          "The Delta protocol %s was not committed: %s."
              .formatted(protocol.toJson(), violation.get()),
          "Repair the table's protocol with the engine that wrote it.");
    }
    return protocol;
  }

  private static Optional<String> findViolation(DeltaAction.Protocol protocol) {
    if (protocol.writerVersion() < DeltaAction.Protocol.TABLE_FEATURES_WRITER_VERSION) {
      return protocol.readerVersion() < 3
          ? Optional.empty()
          : Optional.of("minReaderVersion 3 requires minWriterVersion 7");
    }
    List<String> readerFeatures = getReaderFeatures(protocol);
    List<String> writerFeatures = protocol.writerFeatures();
    for (String feature : readerFeatures) {
      if (!writerFeatures.contains(feature)) {
        return Optional.of("writerFeatures lacks the reader feature " + feature);
      }
    }
    for (String feature : writerFeatures) {
      if (READER_FEATURES.contains(feature) && !readerFeatures.contains(feature)) {
        return Optional.of("the reader feature " + feature + " is listed for writers only");
      }
    }
    return writerFeatures.contains(ColumnMapping.CLUSTERING)
            && !writerFeatures.contains(DOMAIN_METADATA)
        ? Optional.of("the feature clustering requires the feature " + DOMAIN_METADATA)
        : Optional.empty();
  }
}
