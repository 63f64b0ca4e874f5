package dev.isomer.hudi.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.hudi.table.HudiTableProperties;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** The {@code hoodie.properties} of a target and of its metadata table. */
final class TargetProperties {
  static final String STATISTICS_PARTITION = "column_stats";

  private static final String INDEX_DEFINITION_PATH = "hoodie.table.index.defs.path";
  private static final String BOOTSTRAP_INDEX_CLASS = "hoodie.bootstrap.index.class";
  private static final String PARTITION_FIELDS = "hoodie.table.partition.fields";
  private static final String URL_ENCODING = "hoodie.datasource.write.partitionpath.urlencode";

  private TargetProperties() {}

  static Storage.ContentWriter encodeTableProperties(
      Location root, PartitionLayout partitionLayout) {
    Properties properties = buildTableProperties(root, partitionLayout);
    return out -> properties.store(out, "Written by Isomer. Write to the source table instead.");
  }

  /**
   * The first of the properties that decide what readers see whose value is not the expected one.
   */
  static Optional<String> findOutdatedKey(
      HudiTableProperties actual, Location root, PartitionLayout partitionLayout) {
    Properties expected = buildTableProperties(root, partitionLayout);
    return Stream.of(PARTITION_FIELDS, URL_ENCODING, INDEX_DEFINITION_PATH)
        .filter(key -> !actual.get(key).equals(expected.getProperty(key, "")))
        .findFirst();
  }

  /** False for a target from before the fences against Hudi 0.x and table upgrades. */
  static boolean hasVersionFences(HudiTableProperties actual) {
    return !actual.get(BOOTSTRAP_INDEX_CLASS).isEmpty();
  }

  private static Properties buildTableProperties(Location root, PartitionLayout partitionLayout) {
    Properties properties = createBaseProperties(toTableName(root), "COPY_ON_WRITE", "PARQUET");
    properties.setProperty(HudiTableProperties.TARGET_MARKER, "true");
    List<IndexedColumn> indexedColumns = partitionLayout.indexedColumns();
    properties.setProperty(
        "hoodie.table.metadata.partitions",
        indexedColumns.isEmpty() ? "files" : STATISTICS_PARTITION + ",files");
    if (!indexedColumns.isEmpty()) {
      properties.setProperty(INDEX_DEFINITION_PATH, getIndexDefinitionPath(indexedColumns));
    }
    if (!partitionLayout.columns().isEmpty()) {
      properties.setProperty(PARTITION_FIELDS, String.join(",", partitionLayout.columns()));
    }
    properties.setProperty("hoodie.datasource.write.hive_style_partitioning", "true");
    properties.setProperty(URL_ENCODING, Boolean.toString(partitionLayout.hasEscapedValues()));
    // Spark passes table properties to its write client, which fails on a class that it cannot
    // load.
    properties.setProperty("hoodie.index.class", "dev.isomer.ThisTableIsReadOnly");
    // Hudi 0.x would find no files. It loads this class even if the index is disabled, and fails.
    properties.setProperty("hoodie.bootstrap.index.enable", "false");
    properties.setProperty(BOOTSTRAP_INDEX_CLASS, "dev.isomer.RequiresHudi_1_2");
    return properties;
  }

  /** Named by its content, so that a stalled sync cannot replace a later definition. */
  static String getIndexDefinitionPath(List<IndexedColumn> columns) {
    return ".hoodie/.index_defs/"
        + UUID.nameUUIDFromBytes(encodeIndexDefinition(columns))
        + ".json";
  }

  /** Column names are valid in Avro, so they need no escaping. */
  static byte[] encodeIndexDefinition(List<IndexedColumn> columns) {
    return """
        {"indexDefinitions":{"column_stats":{"indexName":"column_stats","indexType":"column_stats",\
        "indexFunction":"column_stats","sourceFields":["%s"],"indexOptions":{},"version":"V1"}}}"""
        .formatted(String.join("\",\"", columns.stream().map(IndexedColumn::name).toList()))
        .getBytes(UTF_8);
  }

  static Storage.ContentWriter encodeMetadataTableProperties(Location root) {
    Properties properties =
        createBaseProperties(toTableName(root) + "_metadata", "MERGE_ON_READ", "HFILE");
    // ALTER TABLE ignores the table's properties, and first upgrades the table, beginning with this
    // one. Hudi 1.x reads version 5, whose files are the same, but refuses to upgrade it.
    properties.setProperty("hoodie.table.version", "5");
    properties.setProperty("hoodie.table.recordkey.fields", "key");
    properties.setProperty(
        "hoodie.compaction.payload.class", "org.apache.hudi.metadata.HoodieMetadataPayload");
    return out -> properties.store(out, "Written by Isomer.");
  }

  private static String toTableName(Location root) {
    return AvroSchemaWriter.toValidName(root.getName());
  }

  private static Properties createBaseProperties(String name, String tableType, String baseFormat) {
    CRC32 checksum = new CRC32();
    checksum.update(("." + name).getBytes(UTF_8));
    Properties properties = new Properties();
    properties.setProperty("hoodie.table.name", name);
    properties.setProperty("hoodie.table.checksum", Long.toString(checksum.getValue()));
    properties.setProperty("hoodie.table.type", tableType);
    properties.setProperty("hoodie.table.version", "6");
    properties.setProperty("hoodie.timeline.layout.version", "1");
    properties.setProperty("hoodie.table.timeline.timezone", "UTC");
    properties.setProperty("hoodie.archivelog.folder", "archived");
    properties.setProperty("hoodie.table.base.file.format", baseFormat);
    properties.setProperty("hoodie.populate.meta.fields", "false");
    return properties;
  }
}
