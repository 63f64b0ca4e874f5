package dev.isomer.iceberg;

import static dev.isomer.model.layout.EncodingFeature.ARROW_SPECIFIC_TYPE;
import static dev.isomer.model.layout.EncodingFeature.ARROW_TIME_ZONE;
import static dev.isomer.model.layout.EncodingFeature.ARROW_VIEW_TYPE;
import static dev.isomer.model.layout.EncodingFeature.BROTLI;
import static dev.isomer.model.layout.EncodingFeature.BYTE_STREAM_SPLIT;
import static dev.isomer.model.layout.EncodingFeature.FLOAT_AS_DOUBLE;
import static dev.isomer.model.layout.EncodingFeature.INT96;
import static dev.isomer.model.layout.EncodingFeature.NARROW_INTEGER;
import static dev.isomer.model.layout.EncodingFeature.NO_CURRENT_FIELDS;
import static dev.isomer.model.layout.EncodingFeature.PROMOTED;
import static dev.isomer.model.layout.EncodingFeature.RLE_BOOLEAN;
import static dev.isomer.model.layout.EncodingFeature.UNKNOWN_FIELD_ID;
import static dev.isomer.spi.format.ReaderProfile.addEncodings;

import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.spi.format.ReaderProfile;
import dev.isomer.spi.format.ReaderProfile.Support;
import dev.isomer.spi.format.TableFeature;
import dev.isomer.spi.format.TableFeature.Remedy;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The engines that read Iceberg targets, and the table features that they differ on. */
public final class IcebergReaders {
  public static final TableFeature FORMAT_VERSION_3 =
      new TableFeature("formatVersion3", Remedy.NONE, "the target has format version 3");
  public static final TableFeature POSITION_DELETES =
      new TableFeature("positionDeletes", Remedy.COPIES, "deleted rows need position delete files");
  public static final TableFeature DELETION_VECTORS =
      new TableFeature("deletionVectors", Remedy.COPIES, "deleted rows need deletion vectors");
  public static final TableFeature MISSING_FIELD_IDS =
      new TableFeature("missingFieldIds", Remedy.COPIES, "data files lack field ids");
  public static final TableFeature MISSING_PARTITION_COLUMNS =
      new TableFeature(
          "missingPartitionColumns", Remedy.COPIES, "data files lack their partition columns");
  public static final TableFeature MISSING_ZERO_PARTITION_VALUES =
      new TableFeature(
          "missingZeroPartitionValues",
          Remedy.SOME_COPIES,
          "a partition value of zero, false or '' is only in the metadata, which PyIceberg reads as null");
  public static final TableFeature FILES_OUTSIDE_LOCATION =
      new TableFeature(
          "filesOutsideLocation", Remedy.COPIES, "data files are outside the target's directory");
  public static final TableFeature RARE_TYPES =
      new TableFeature(
          "rareTypes",
          Remedy.NONE,
          "the table has a uuid, fixed or time column, a required field in a struct, or a binary partition");
  public static final TableFeature VARIANT =
      new TableFeature("variant", Remedy.NONE, "the table has a variant column");
  public static final TableFeature METADATA_COLUMN_NAME =
      new TableFeature(
          "metadataColumnName", Remedy.NONE, "a column has the name of an Iceberg metadata column");
  public static final TableFeature PYICEBERG_BLOCKED =
      new TableFeature(
          "pyicebergBlocked",
          Remedy.SOME_COPIES,
          "py-io-impl blocks PyIceberg, since the copies that it needs are not allowed");

  private IcebergReaders() {}

  static List<ReaderProfile> getProfiles() {
    // No profile has two-level lists: Spark fails on some, such as those that Hudi writes.
    Set<EncodingFeature> common =
        EnumSet.of(
            INT96, PROMOTED, FLOAT_AS_DOUBLE, NARROW_INTEGER, NO_CURRENT_FIELDS, UNKNOWN_FIELD_ID);
    Set<EncodingFeature> anyArrowSchema =
        addEncodings(common, ARROW_VIEW_TYPE, ARROW_TIME_ZONE, ARROW_SPECIFIC_TYPE);
    Set<EncodingFeature> spark = addEncodings(anyArrowSchema, BYTE_STREAM_SPLIT);
    Set<EncodingFeature> portable = addEncodings(anyArrowSchema, RLE_BOOLEAN);
    Set<EncodingFeature> allPages = addEncodings(portable, BYTE_STREAM_SPLIT, BROTLI);
    // It rejects a field id that the schema of the file's snapshot lacks.
    Set<EncodingFeature> clickHouse = EnumSet.copyOf(allPages);
    clickHouse.remove(UNKNOWN_FIELD_ID);
    Set<EncodingFeature> pyArrow = addEncodings(common, RLE_BOOLEAN, BYTE_STREAM_SPLIT, BROTLI);
    String sparkCall = "spark.read.format(\"iceberg\").load(\"{location}\")";
    String metadataFile = "{location}/metadata/v{version}.metadata.json";
    return List.of(
        ReaderProfile.of("spark", Support.FULL, spark, sparkCall)
            .withFailures(METADATA_COLUMN_NAME)
            .withCaveat("A variant column needs Spark 4."),
        ReaderProfile.of("spark-4", Support.BEST_EFFORT, spark, sparkCall)
            .withFailures(METADATA_COLUMN_NAME),
        ReaderProfile.of(
                "trino",
                Support.FULL,
                portable,
                "CALL iceberg.system.register_table('SCHEMA', 'TABLE', '{location}')")
            .withFailures(DELETION_VECTORS, VARIANT)
            .withCaveat("After a float column is widened, a filter on it fails on older files."),
        ReaderProfile.of(
                "pyiceberg",
                Support.NO_WRONG_ROWS,
                pyArrow,
                "StaticTable.from_metadata(\"{location}\")")
            .withFailures(VARIANT, PYICEBERG_BLOCKED)
            .withMisreads(MISSING_ZERO_PARTITION_VALUES, MISSING_PARTITION_COLUMNS)
            .withCaveat(
                "It reads a null list of structs as empty, and INT96 timestamps only from 1678 to 2261 and in format version 2. After a column is widened, a filter on it fails until sync --rebuild."),
        ReaderProfile.of(
                "polars",
                Support.BEST_EFFORT,
                addEncodings(pyArrow, ARROW_VIEW_TYPE),
                "polars.scan_iceberg(\"{location}\")")
            .withFailures(MISSING_FIELD_IDS, VARIANT, PYICEBERG_BLOCKED)
            .withCaveat("A filter on a decimal column with large negative values fails."),
        ReaderProfile.of(
                "clickhouse",
                Support.BEST_EFFORT,
                clickHouse,
                "SELECT * FROM iceberg{store}('{location}')")
            .withFailures(DELETION_VECTORS, VARIANT)
            .withMisreads(MISSING_PARTITION_COLUMNS)
            .withCaveat(
                "It reads a null list, map or struct as empty, and dates only from 1900 to 2299. IS NULL can miss the rows from before a column was added."),
        ReaderProfile.of(
                "athena",
                Support.DOCUMENTED,
                portable,
                "SELECT * FROM DATABASE.TABLE_iceberg, after a sync with --glue-database DATABASE")
            .withFailures(FORMAT_VERSION_3)
            .withCaveat(
                "Trino releases before mid-2024 fail on INT96 timestamps, so Athena may too."),
        ReaderProfile.of(
                "redshift",
                Support.DOCUMENTED,
                portable,
                "SELECT * FROM awsdatacatalog.DATABASE.TABLE_iceberg, after a sync with --glue-database DATABASE")
            .withFailures(FORMAT_VERSION_3),
        ReaderProfile.of(
                "snowflake",
                Support.DOCUMENTED,
                portable,
                "CREATE ICEBERG TABLE t CATALOG = 'INTEGRATION' EXTERNAL_VOLUME = 'VOLUME' METADATA_FILE_PATH = '<"
                    + metadataFile
                    + " relative to VOLUME>'")
            .withFailures(FORMAT_VERSION_3, MISSING_FIELD_IDS, MISSING_PARTITION_COLUMNS),
        ReaderProfile.of(
                "bigquery",
                Support.DOCUMENTED,
                portable,
                "CREATE EXTERNAL TABLE d.t WITH CONNECTION c OPTIONS (format = 'ICEBERG', uris = ['"
                    + metadataFile
                    + "'])")
            .withFailures(FORMAT_VERSION_3, MISSING_FIELD_IDS),
        ReaderProfile.of(
                "databricks",
                Support.DOCUMENTED,
                anyArrowSchema,
                "SELECT * FROM FOREIGN_CATALOG.DATABASE.TABLE_iceberg, after a sync with --glue-database DATABASE")
            .withFailures(POSITION_DELETES, RARE_TYPES),
        ReaderProfile.of(
                "fabric",
                Support.DOCUMENTED,
                portable,
                "a OneLake shortcut in Tables to {location}")
            .withFailures(FORMAT_VERSION_3, FILES_OUTSIDE_LOCATION),
        ReaderProfile.of(
                "duckdb", Support.DOCUMENTED, allPages, "SELECT * FROM iceberg_scan('{location}')")
            .withFailures(VARIANT));
  }
}
