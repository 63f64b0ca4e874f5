package dev.isomer.io.parquet.footer;

import dev.isomer.model.layout.PhysicalColumn;
import dev.isomer.model.schema.Type;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which footer statistics one Parquet writer is known to compute correctly. No statistic of an
 * unlisted writer is trusted. Each restriction cites the writer's bug.
 *
 * @param version {@code 1000 * major + minor}, or 0 if {@code created_by} has no version
 */
record WriterTrust(String createdBy, Writer writer, int version) {
  /** A file without {@code created_by}. */
  static final WriterTrust UNKNOWN = new WriterTrust("", Writer.UNKNOWN, 0);

  private static final Pattern VERSION =
      Pattern.compile(" version \\D{0,3}(\\d{1,4})\\.(\\d{1,3})");

  enum Writer {
    /** Spark, Flink, Hive, and the Java libraries of the table formats. */
    PARQUET_JAVA,
    /** Trino and Photon, whose {@code created_by} declares compatibility with parquet-java. */
    PARQUET_JAVA_COMPATIBLE,
    PARQUET_CPP,
    ARROW_RS,
    DUCKDB,
    POLARS,
    FASTPARQUET,
    IMPALA,
    CLICKHOUSE,
    UNKNOWN
  }

  /** What a column chunk's minimum and maximum mean. */
  enum Bounds {
    UNTRUSTED,
    /** They enclose the values, but may not occur among them. */
    ENCLOSING,
    TRUSTED
  }

  static WriterTrust parse(String createdBy) {
    Matcher version = VERSION.matcher(createdBy);
    return new WriterTrust(
        createdBy,
        identifyWriter(createdBy),
        version.find()
            ? 1000 * Integer.parseInt(version.group(1)) + Integer.parseInt(version.group(2))
            : 0);
  }

  private static Writer identifyWriter(String createdBy) {
    int end = createdBy.indexOf(" version");
    return switch (end < 0 ? createdBy : createdBy.substring(0, end)) {
      case "parquet-mr" -> Writer.PARQUET_JAVA;
      case "parquet-mr-trino", "parquet-mr compatible Photon" -> Writer.PARQUET_JAVA_COMPATIBLE;
      // The name changed in Arrow 4; before it, the version was at most 1.5.
      case "parquet-cpp", "parquet-cpp-arrow" -> Writer.PARQUET_CPP;
      case "parquet-rs", "delta-rs", "datafusion" -> Writer.ARROW_RS;
      case "DuckDB" -> Writer.DUCKDB;
      case "Polars" -> Writer.POLARS;
      case "fastparquet-python" -> Writer.FASTPARQUET;
      case "impala" -> Writer.IMPALA;
      case "ClickHouse" -> Writer.CLICKHOUSE;
      default -> Writer.UNKNOWN;
    };
  }

  /** Whether {@code nullCount} is the number of entries of {@code leaf} that have no value. */
  boolean trustsNullCount(FooterSchema.LeafColumn leaf, long nullCount) {
    PhysicalColumn column = leaf.column();
    return switch (writer) {
      case PARQUET_JAVA, PARQUET_JAVA_COMPATIBLE -> true;
      // Undercounts in lists (apache/arrow#51097) and, before 6.0, in dictionary arrays
      // (ARROW-12513), which are written as such only for byte arrays.
      case PARQUET_CPP ->
          column.repetitionLevel() == 0
              && (isAtLeast(6, 0)
                  || (isFlat(leaf) && leaf.physicalType() != PhysicalType.BYTE_ARRAY));
      case ARROW_RS -> !isEarlyArrowRs() || isFlat(leaf);
      // Incomplete in nested columns (duckdb/duckdb#12958), or not known to be correct there.
      case DUCKDB, FASTPARQUET, IMPALA, CLICKHOUSE -> isFlat(leaf);
      // Multiplied by the page count (pola-rs/polars#29321), which leaves 0 correct, and wrong in
      // nested columns (#20621). The version is not recorded, so a fix cannot be detected.
      case POLARS -> isFlat(leaf) && nullCount == 0;
      case UNKNOWN -> false;
    };
  }

  Bounds getBoundsTrust(FooterSchema.LeafColumn leaf, boolean hasDictionary) {
    PhysicalType physical = leaf.physicalType();
    boolean isInteger = physical == PhysicalType.INT32 || physical == PhysicalType.INT64;
    boolean isFloat = physical == PhysicalType.FLOAT || physical == PhysicalType.DOUBLE;
    boolean isByteArray = physical == PhysicalType.BYTE_ARRAY;
    boolean isBinaryDecimal = leaf.column().kind() == Type.Kind.DECIMAL && !isInteger;
    return switch (writer) {
      // Before 1.10 a NaN could hide other values (PARQUET-1246). Byte arrays in signed order
      // (PARQUET-686) use the deprecated fields, which RowGroups ignores.
      case PARQUET_JAVA -> trustIf(!isFloat || isAtLeast(1, 10));
      case PARQUET_JAVA_COMPATIBLE -> Bounds.TRUSTED;
      // Before 11.0 only the first chunk of a dictionary array counted (apache/arrow#15042).
      // Before 4.0 binary decimals were misordered (PARQUET-1655), as was NaN (PARQUET-1225).
      case PARQUET_CPP -> trustIf(isByteArray ? isAtLeast(11, 0) : isAtLeast(4, 0) || isInteger);
      // Variable-length decimals are misordered (apache/arrow-rs#10860, #11073).
      case ARROW_RS -> trustIf(isEarlyArrowRs() ? isInteger : !(isBinaryDecimal && isByteArray));
      // Enums get the bounds of their type (duckdb/duckdb#22548), and infinities finite ones
      // (#20014). Early releases, which record no version, are not known to be correct.
      case DUCKDB ->
          version > 0 && (isFloat || isByteArray)
              ? Bounds.ENCLOSING
              : trustIf(version > 0 || isInteger);
      // Categoricals get the bounds of their dictionary (pola-rs/polars#18867). Binary decimals
      // are misordered (#29347), and nulls count as false (#26667).
      case POLARS ->
          isFlat(leaf) && isByteArray && !isBinaryDecimal
              ? Bounds.ENCLOSING
              : trustIf(isFlat(leaf) && isInteger);
      // Only a pandas categorical has a dictionary, and it is ordered by its categories.
      case FASTPARQUET -> trustIf(!hasDictionary && (isInteger || isFloat));
      // A NaN could hide other values (IMPALA-6527).
      case IMPALA -> trustIf(!isFloat);
      // Decimals were compared as unsigned (ClickHouse/ClickHouse#83754), UUIDs have another order
      // (#118371), and a long string can leave one bound empty (#103039).
      case CLICKHOUSE -> trustIf(isInteger && leaf.column().kind() != Type.Kind.DECIMAL);
      case UNKNOWN -> Bounds.UNTRUSTED;
    };
  }

  /**
   * Whether floating-point bounds follow {@link Double#compare}: a chunk with a NaN has NaN as its
   * maximum, and a zero keeps its sign. That holds from parquet-java 1.10 (PARQUET-1025) until
   * 1.18, which excludes NaN from the bounds and counts it (PARQUET-2249).
   */
  boolean hasTotalFloatOrder() {
    return writer == Writer.PARQUET_JAVA && isAtLeast(1, 10) && !isAtLeast(1, 18);
  }

  /** Releases before 2023 are not known to be correct; delta-rs and DataFusion number their own. */
  private boolean isEarlyArrowRs() {
    return createdBy.startsWith("parquet-rs") && !isAtLeast(30, 0);
  }

  private boolean isAtLeast(int major, int minor) {
    return version >= 1000 * major + minor;
  }

  /** Whether no enclosing group of {@code leaf} can be null or repeated. */
  private static boolean isFlat(FooterSchema.LeafColumn leaf) {
    return leaf.isTopLevel() || leaf.column().definitionLevel() == 0;
  }

  private static Bounds trustIf(boolean condition) {
    return condition ? Bounds.TRUSTED : Bounds.UNTRUSTED;
  }
}
