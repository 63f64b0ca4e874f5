package dev.isomer.spi.catalog;

import java.util.Map;

/** The Hive classes that read and write a table's files. Absent class names are empty strings. */
public record StorageFormat(
    String inputFormat,
    String outputFormat,
    String serdeLibrary,
    Map<String, String> serdeParameters) {
  /** The SerDe parameter in which Spark stores a table's location. */
  public static final String PATH = "path";

  public static final String PARQUET_SERDE =
      "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe";

  public static final String PARQUET_INPUT_FORMAT =
      "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat";

  public static final StorageFormat NONE = new StorageFormat("", "", "", Map.of());
}
