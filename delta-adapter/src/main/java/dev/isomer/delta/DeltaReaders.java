package dev.isomer.delta;

import static dev.isomer.model.layout.EncodingFeature.ARROW_SPECIFIC_TYPE;
import static dev.isomer.model.layout.EncodingFeature.ARROW_TIME_ZONE;
import static dev.isomer.model.layout.EncodingFeature.ARROW_VIEW_TYPE;
import static dev.isomer.model.layout.EncodingFeature.BROTLI;
import static dev.isomer.model.layout.EncodingFeature.BYTE_STREAM_SPLIT;
import static dev.isomer.model.layout.EncodingFeature.FIXED_AS_BINARY;
import static dev.isomer.model.layout.EncodingFeature.FLOAT_AS_DOUBLE;
import static dev.isomer.model.layout.EncodingFeature.INT96;
import static dev.isomer.model.layout.EncodingFeature.LEGACY_LIST;
import static dev.isomer.model.layout.EncodingFeature.MILLISECONDS;
import static dev.isomer.model.layout.EncodingFeature.NARROW_INTEGER;
import static dev.isomer.model.layout.EncodingFeature.PROMOTED;
import static dev.isomer.model.layout.EncodingFeature.RLE_BOOLEAN;
import static dev.isomer.model.layout.EncodingFeature.UNKNOWN_FIELD_ID;
import static dev.isomer.spi.format.ReaderProfile.addEncodings;

import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.spi.format.ReaderProfile;
import dev.isomer.spi.format.ReaderProfile.Support;
import dev.isomer.spi.format.TableFeature;
import dev.isomer.spi.format.TableFeature.Remedy;
import dev.isomer.spi.option.OptionValues;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The engines that read Delta targets, and the table features that they differ on. */
public final class DeltaReaders {
  public static final TableFeature DELETION_VECTORS =
      new TableFeature("deletionVectors", Remedy.COPIES, "deleted rows need deletion vectors");
  public static final TableFeature HIDDEN_VECTORS =
      new TableFeature(
          "hiddenVectors", Remedy.METADATA, "deletion vectors are in _isomer/delta/vectors");
  public static final TableFeature COLUMN_MAPPING =
      new TableFeature("columnMapping", Remedy.METADATA, "the table uses column mapping");
  public static final TableFeature MAPPING_BY_ID =
      new TableFeature("mappingById", Remedy.METADATA, "columns are mapped by id");
  public static final TableFeature SPECIAL_COLUMN_NAMES =
      new TableFeature(
          "specialColumnNames", Remedy.NONE, "a column's name has a space or one of ,;{}()=");
  public static final TableFeature TIMESTAMP_NTZ =
      new TableFeature("timestampNtz", Remedy.NONE, "the table has the timestamp_ntz type");
  public static final TableFeature VARIANT =
      new TableFeature("variantType", Remedy.NONE, "the table has the variant type");
  public static final TableFeature FIELD_IDS =
      new TableFeature("fieldIds", Remedy.NONE, "data files have field ids");
  public static final TableFeature NO_SYMLINK_MANIFESTS =
      new TableFeature(
          "noSymlinkManifests", Remedy.NONE, "the target was synced without --symlink-manifest");
  public static final TableFeature ABSOLUTE_PATHS =
      new TableFeature(
          "absolutePaths", Remedy.NONE, "the data files are outside the target's directory");
  public static final TableFeature PARTITION_PATH_VALUES =
      new TableFeature(
          "partitionPathValues",
          Remedy.METADATA,
          "a file's path does not give its partition value");
  public static final TableFeature PARTITION_PATH_LAYOUT =
      new TableFeature(
          "partitionPathLayout",
          Remedy.METADATA,
          "some files are not in Hive-style partition directories");

  /** Native tables have this too, so it is reported as a caveat and not for each target. */
  public static final TableFeature ROW_COUNTS =
      new TableFeature("rowCounts", Remedy.SLOWER_METADATA, "entries have row counts");

  private DeltaReaders() {}

  static List<ReaderProfile> getProfiles(OptionValues options) {
    Set<EncodingFeature> common =
        EnumSet.of(
            INT96,
            NARROW_INTEGER,
            FIXED_AS_BINARY,
            RLE_BOOLEAN,
            ARROW_VIEW_TYPE,
            ARROW_TIME_ZONE,
            UNKNOWN_FIELD_ID);
    Set<EncodingFeature> portable = addEncodings(common, MILLISECONDS, ARROW_SPECIFIC_TYPE);
    Set<EncodingFeature> spark = addEncodings(portable, LEGACY_LIST);
    // The protocol requires files to have the table's types, but some engines widen them.
    Set<EncodingFeature> widening = addEncodings(spark, PROMOTED, FLOAT_AS_DOUBLE);
    Set<EncodingFeature> allPages = addEncodings(portable, BYTE_STREAM_SPLIT, BROTLI);
    String sparkCall = "spark.read.format(\"delta\").load(\"{location}\")";
    return List.of(
        ReaderProfile.of("spark", Support.FULL, spark, sparkCall)
            .withCaveat(
                "A variant column needs Spark 4. For dates before 1582 and timestamps before 1900, Spark 3.5 needs spark.sql.parquet.datetimeRebaseModeInRead=CORRECTED."),
        ReaderProfile.of("spark-4", Support.BEST_EFFORT, widening, sparkCall),
        ReaderProfile.of(
                "trino",
                Support.FULL,
                // A filter on a double fails on the statistics of a float.
                addEncodings(spark, PROMOTED),
                "CALL delta.system.register_table('SCHEMA', 'TABLE', '{uri}')")
            .withFailures(HIDDEN_VECTORS)
            .withCaveat("It rounds timestamps to milliseconds."),
        ReaderProfile.of(
            "delta-kernel",
            options.isSet(DeltaOptions.SHARE_LEGACY_LISTS) ? Support.BEST_EFFORT : Support.FULL,
            addEncodings(portable, PROMOTED, FLOAT_AS_DOUBLE, BYTE_STREAM_SPLIT),
            "Table.forPath(engine, \"{location}\")"),
        ReaderProfile.of("delta-rs", Support.NO_WRONG_ROWS, allPages, "DeltaTable(\"{location}\")")
            .withFailures(
                ABSOLUTE_PATHS, DELETION_VECTORS, COLUMN_MAPPING, SPECIAL_COLUMN_NAMES, VARIANT)
            .withMisreads(ROW_COUNTS)
            .withCaveat("QueryBuilder returns a wrong count(*) unless --readers names delta-rs."),
        ReaderProfile.of(
                "polars",
                Support.BEST_EFFORT,
                addEncodings(common, BYTE_STREAM_SPLIT, BROTLI),
                "polars.scan_delta(\"{location}\")")
            .withFailures(
                ABSOLUTE_PATHS,
                COLUMN_MAPPING,
                SPECIAL_COLUMN_NAMES,
                VARIANT,
                PARTITION_PATH_LAYOUT)
            .withMisreads(PARTITION_PATH_VALUES),
        ReaderProfile.of(
                "clickhouse",
                Support.BEST_EFFORT,
                allPages,
                "SELECT * FROM deltaLake{store}('{location}')")
            .withFailures(ABSOLUTE_PATHS, VARIANT)
            .withMisreads(DELETION_VECTORS, MAPPING_BY_ID)
            .withCaveat(
                "It reads a null list, map or struct as empty, and dates only from 1900 to 2299."),
        ReaderProfile.of(
                "athena",
                Support.DOCUMENTED,
                spark,
                "CREATE EXTERNAL TABLE t LOCATION '{location}' TBLPROPERTIES ('table_type' = 'DELTA')")
            .withFailures(ABSOLUTE_PATHS, HIDDEN_VECTORS, VARIANT),
        ReaderProfile.of(
                "redshift",
                Support.DOCUMENTED,
                portable,
                "CREATE EXTERNAL TABLE s.t (COLUMNS) ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe'"
                    + " STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat'"
                    + " OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'"
                    + " LOCATION '{location}/_symlink_format_manifest'")
            .withFailures(ABSOLUTE_PATHS, NO_SYMLINK_MANIFESTS, DELETION_VECTORS, VARIANT),
        // It does not follow a change of the protocol, which the first deletion vector is.
        ReaderProfile.of(
                "snowflake",
                Support.DOCUMENTED,
                portable,
                "CREATE ICEBERG TABLE t CATALOG = 'DELTA_INTEGRATION' EXTERNAL_VOLUME = 'VOLUME' BASE_LOCATION = '<{location} relative to VOLUME>'")
            .withFailures(ABSOLUTE_PATHS, FIELD_IDS, DELETION_VECTORS, VARIANT),
        ReaderProfile.of(
                "bigquery",
                Support.DOCUMENTED,
                portable,
                "CREATE EXTERNAL TABLE d.t WITH CONNECTION c OPTIONS (format = 'DELTA_LAKE', uris = ['{location}'])")
            .withFailures(ABSOLUTE_PATHS, TIMESTAMP_NTZ, VARIANT),
        ReaderProfile.of(
            "databricks", Support.DOCUMENTED, spark, "SELECT * FROM delta.`{location}`"),
        // The limits of its SQL endpoint, pipelines and Python notebooks together.
        ReaderProfile.of(
                "fabric",
                Support.DOCUMENTED,
                portable,
                "a OneLake shortcut in Tables to {location}")
            .withFailures(
                ABSOLUTE_PATHS,
                DELETION_VECTORS,
                COLUMN_MAPPING,
                SPECIAL_COLUMN_NAMES,
                TIMESTAMP_NTZ,
                VARIANT),
        ReaderProfile.of(
                "duckdb", Support.DOCUMENTED, allPages, "SELECT * FROM delta_scan('{uri}')")
            .withFailures(ABSOLUTE_PATHS, VARIANT));
  }
}
