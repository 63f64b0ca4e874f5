package dev.isomer.delta.log;

import dev.isomer.common.json.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One line of a commit or one row of a checkpoint, with the fields that Isomer uses. */
public sealed interface DeltaAction {
  /** An action on a logical file: a data file together with its deletion vector. */
  sealed interface FileAction extends DeltaAction {
    /** A URI, usually relative; see {@link LogPaths}. */
    String path();

    /** Keyed by physical column name. */
    Map<String, @Nullable String> partitionValues();

    long size();

    @Nullable DeletionVector vector();

    boolean dataChange();

    /** Distinguishes logical files that have the same path. */
    default String getDeletionVectorId() {
      DeletionVector vector = vector();
      return vector == null ? "" : vector.getUniqueId();
    }
  }

  /**
   * Adds a logical file, or re-adds a live one.
   *
   * @param stats a JSON document, kept as undecoded UTF-8 because statistics make up most of a log
   */
  @SuppressWarnings("ArrayRecordComponent") // The array is never mutated or compared.
  record Add(
      String path,
      Map<String, @Nullable String> partitionValues,
      long size,
      long modificationTime,
      boolean dataChange,
      byte @Nullable [] stats,
      @Nullable DeletionVector vector)
      implements FileAction {
    public Add withDeletionVector(boolean newDataChange, @Nullable DeletionVector deletionVector) {
      return new Add(
          path, partitionValues, size, modificationTime, newDataChange, stats, deletionVector);
    }

    public Remove toRemove(boolean newDataChange) {
      return new Remove(path, partitionValues, size, newDataChange, vector);
    }
  }

  /** Removes a logical file. Other writers may omit {@code partitionValues} and {@code size}. */
  record Remove(
      String path,
      Map<String, @Nullable String> partitionValues,
      long size,
      boolean dataChange,
      @Nullable DeletionVector vector)
      implements FileAction {}

  /** A remove as a checkpoint holds it, with the time from which VACUUM counts the retention. */
  record Tombstone(Remove remove, long deletionTimestamp) implements DeltaAction {}

  record Protocol(
      int readerVersion,
      int writerVersion,
      List<String> readerFeatures,
      List<String> writerFeatures)
      implements DeltaAction {
    /** The first writer version that lists table features by name. */
    public static final int TABLE_FEATURES_WRITER_VERSION = 7;

    public Protocol withWriterFeatures(List<String> features) {
      return new Protocol(readerVersion, TABLE_FEATURES_WRITER_VERSION, readerFeatures, features);
    }

    public JsonValue toJson() {
      return JsonValue.ofMember("minReaderVersion", readerVersion)
          .with("minWriterVersion", writerVersion)
          .with("readerFeatures", readerVersion < 3 ? null : readerFeatures)
          .with(
              "writerFeatures",
              writerVersion < TABLE_FEATURES_WRITER_VERSION ? null : writerFeatures);
    }
  }

  /** The table's identity, schema (as JSON) and properties. */
  record Metadata(
      String id,
      @Nullable String name,
      @Nullable String description,
      String provider,
      String schema,
      List<String> partitionColumns,
      Map<String, String> configuration,
      long createdTime)
      implements DeltaAction {
    public Metadata withConfiguration(Map<String, String> properties) {
      return new Metadata(
          id, name, description, provider, schema, partitionColumns, properties, createdTime);
    }

    public JsonValue toJson() {
      return JsonValue.ofMember("id", id)
          .with("name", name)
          .with("description", description)
          .with("format", JsonValue.ofMember("provider", provider).with("options", Map.of()))
          .with("schemaString", schema)
          .with("partitionColumns", partitionColumns)
          .with("configuration", configuration)
          .with("createdTime", createdTime);
    }
  }

  /**
   * A commit's {@code commitInfo}. Every field is optional; absent strings are empty.
   *
   * @param definedAtVersion in commits written by Isomer, the latest version that contains protocol
   *     and metadata actions
   */
  record CommitInfoAction(
      OptionalLong timestamp,
      OptionalLong inCommitTimestamp,
      String operation,
      String engineInfo,
      OptionalLong definedAtVersion)
      implements DeltaAction {
    public static final CommitInfoAction NONE =
        new CommitInfoAction(
            OptionalLong.empty(), OptionalLong.empty(), "", "", OptionalLong.empty());
  }

  /** A writer's configuration string, stored in the table under a domain name. */
  record DomainMetadata(String name, String configuration) implements DeltaAction {}

  /** A file that holds some of a V2 checkpoint's file actions. */
  record Sidecar(String path, long size) implements DeltaAction {}
}
