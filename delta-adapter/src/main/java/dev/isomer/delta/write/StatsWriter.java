package dev.isomer.delta.write;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.isomer.common.stats.StringBounds;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import dev.isomer.spi.format.TargetFile;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the statistics of a file. Spark answers min and max queries on integers, floats and dates
 * from them, so those bounds are exact or absent.
 */
final class StatsWriter {
  static final int MAX_COLUMNS = 100;
  private static final int MAX_STRING_BOUND_LENGTH = 64;

  /** The number of significant decimal digits that a double preserves. */
  private static final int DOUBLE_DIGITS = 15;

  private static final byte[] NUM_RECORDS = Utf8JsonWriter.encodeFieldName("numRecords");
  private static final byte[] MIN_VALUES = Utf8JsonWriter.encodeFieldName("minValues");
  private static final byte[] MAX_VALUES = Utf8JsonWriter.encodeFieldName("maxValues");
  private static final byte[] NULL_COUNT = Utf8JsonWriter.encodeFieldName("nullCount");
  private static final byte[] TIGHT_BOUNDS = Utf8JsonWriter.encodeFieldName("tightBounds");

  private final List<Field> leaves = new ArrayList<>();
  private final Map<Integer, Integer> leafIndexById = new HashMap<>();
  private final List<ColumnNode> columns;

  /** The leaf indexes of the top-level columns of a type that has bounds. */
  private final BitSet boundedLeaves = new BitSet();

  /**
   * A struct, or a leaf column with its index. {@code encodedName} is the quoted name followed by a
   * colon.
   */
  @SuppressWarnings("ArrayRecordComponent") // The array is never mutated or compared.
  private record ColumnNode(byte[] encodedName, List<ColumnNode> children, int leafIndex) {}

  /** The statistics of one leaf column in one file. */
  private record LeafStats(
      int index,
      Type type,
      @Nullable ByteBuffer lower,
      @Nullable ByteBuffer upper,
      long nullCount,
      long nanCount,
      boolean exact) {}

  private final boolean writesRowCounts;

  StatsWriter(TableDefinition definition) {
    this(definition, true);
  }

  /** Without row counts, a reader scans for count(*). A file with a deletion vector needs one. */
  StatsWriter(TableDefinition definition, boolean writesRowCounts) {
    this.writesRowCounts = writesRowCounts;
    List<Field> dataColumns = new ArrayList<>(definition.getColumns());
    dataColumns.removeAll(definition.getPartitionFields());
    columns = buildColumnTree(dataColumns);
    for (Field column : dataColumns) {
      if (hasBounds(column.type()) && hasStatistics(column)) {
        boundedLeaves.set(requireNonNull(leafIndexById.get(column.id())));
      }
    }
  }

  static boolean hasBounds(Type type) {
    return switch (type.kind()) {
      case BYTE,
          SHORT,
          INT,
          LONG,
          FLOAT,
          DOUBLE,
          DECIMAL,
          DATE,
          TIMESTAMP,
          LOCAL_TIMESTAMP,
          STRING ->
          true;
      default -> false;
    };
  }

  /** Returns whether {@code leaf} is among the first {@link #MAX_COLUMNS}. */
  boolean hasStatistics(Field leaf) {
    return leafIndexById.containsKey(leaf.id());
  }

  private List<ColumnNode> buildColumnTree(List<Field> fields) {
    List<ColumnNode> nodes = new ArrayList<>();
    for (Field field : fields) {
      Type type = field.type();
      byte[] encodedName = Utf8JsonWriter.encodeFieldName(field.getPhysicalName());
      if (type.kind() == Type.Kind.STRUCT) {
        nodes.add(new ColumnNode(encodedName, buildColumnTree(type.children()), -1));
      } else if (type.children().isEmpty()
          && type != Type.SimpleType.VARIANT
          && type != Type.SimpleType.VOID
          && leaves.size() < MAX_COLUMNS) {
        nodes.add(new ColumnNode(encodedName, List.of(), leaves.size()));
        leafIndexById.put(field.id(), leaves.size());
        leaves.add(field);
      }
    }
    return nodes;
  }

  /**
   * The statistics describe the physical file, deleted rows included.
   *
   * @param unboundedColumnIds receives the top-level columns that have values and lack a bound, if
   *     any other column has one
   */
  byte[] write(TargetFile file, Set<Integer> unboundedColumnIds) {
    @Nullable LeafStats[] leafStats = new LeafStats[leaves.size()];
    for (ColumnStats.Reader stats = file.stats().newReader(); stats.next(); ) {
      Integer leaf = leafIndexById.get(stats.getFieldId());
      if (leaf != null) {
        leafStats[leaf] =
            new LeafStats(
                leaf,
                leaves.get(leaf).type(),
                stats.getLowerBound(),
                stats.getUpperBound(),
                stats.getNullCount(),
                stats.getNanCount(),
                stats.isExact());
      }
    }
    Utf8JsonWriter out = new Utf8JsonWriter(64 + 64 * leaves.size());
    out.writeChar('{');
    if (writesRowCounts || file.deletedRows().isPresent()) {
      out.writeFieldName(NUM_RECORDS).writeNumber(file.rowCount());
    }
    int[] boundCounts = new int[leaves.size()];
    int boundsStart = out.size();
    appendStruct(
        out,
        MIN_VALUES,
        columns,
        leafStats,
        (writer, leaf) -> boundCounts[leaf.index] += appendAndCountBound(writer, leaf, false));
    appendStruct(
        out,
        MAX_VALUES,
        columns,
        leafStats,
        (writer, leaf) -> boundCounts[leaf.index] += appendAndCountBound(writer, leaf, true));
    for (int index = 0; out.size() > boundsStart && index < boundCounts.length; index++) {
      LeafStats leaf = leafStats[index];
      if (boundCounts[index] < 2
          && boundedLeaves.get(index)
          && (leaf == null || leaf.nullCount != file.rowCount())) {
        unboundedColumnIds.add(leaves.get(index).id());
      }
    }
    appendStruct(out, NULL_COUNT, columns, leafStats, StatsWriter::appendNullCount);
    if (file.deletedRows().isPresent()) {
      out.writeFieldName(TIGHT_BOUNDS).writeRaw("false");
    }
    return out.writeChar('}').toArray();
  }

  /**
   * Appends a JSON object unless it would be empty. {@code valueWriter} may write nothing for a
   * leaf.
   */
  private static void appendStruct(
      Utf8JsonWriter out,
      byte[] encodedName,
      List<ColumnNode> nodes,
      @Nullable LeafStats[] leafStats,
      BiConsumer<Utf8JsonWriter, LeafStats> valueWriter) {
    int structStart = out.size();
    int contentStart = out.writeFieldName(encodedName).writeChar('{').size();
    for (ColumnNode node : nodes) {
      LeafStats leaf = node.leafIndex < 0 ? null : leafStats[node.leafIndex];
      if (leaf != null) {
        int fieldStart = out.size();
        int valueStart = out.writeFieldName(node.encodedName).size();
        valueWriter.accept(out, leaf);
        if (out.size() == valueStart) {
          out.truncate(fieldStart);
        }
      } else if (node.leafIndex < 0) {
        appendStruct(out, node.encodedName, node.children, leafStats, valueWriter);
      }
    }
    if (out.size() == contentStart) {
      out.truncate(structStart);
    } else {
      out.writeChar('}');
    }
  }

  private static void appendNullCount(Utf8JsonWriter out, LeafStats leaf) {
    if (leaf.nullCount != ColumnStats.UNKNOWN) {
      out.writeNumber(leaf.nullCount);
    }
  }

  private static int appendAndCountBound(Utf8JsonWriter out, LeafStats leaf, boolean isUpperBound) {
    int start = out.size();
    appendBound(out, leaf, isUpperBound ? leaf.upper : leaf.lower, isUpperBound);
    return out.size() > start ? 1 : 0;
  }

  private static void appendBound(
      Utf8JsonWriter out, LeafStats leaf, @Nullable ByteBuffer encoded, boolean isUpperBound) {
    if (encoded == null) {
      return;
    }
    Type type = leaf.type;
    switch (type.kind()) {
      case BYTE, SHORT, INT, LONG -> {
        if (leaf.exact) {
          out.writeNumber(((Number) ValueCodec.decode(type, encoded)).longValue());
        }
      }
      case FLOAT, DOUBLE -> {
        // Delta sorts NaN above all other values. A float is written as its widened double.
        double number = ((Number) ValueCodec.decode(type, encoded)).doubleValue();
        if (leaf.exact && leaf.nanCount == 0 && Double.isFinite(number)) {
          out.writeRaw(NumberOutput.toString(number, true));
        }
      }
      case DECIMAL -> {
        BigDecimal bound = (BigDecimal) ValueCodec.decode(type, encoded);
        out.writeRaw(widenDecimalBound(bound, (Type.Decimal) type, isUpperBound).toPlainString());
      }
      case DATE ->
          appendTimeBound(
              out,
              leaf.exact
                  ? TimestampFormatter.formatDate((Integer) ValueCodec.decode(type, encoded))
                  : null);
      case TIMESTAMP, LOCAL_TIMESTAMP -> {
        long micros = (Long) ValueCodec.decode(type, encoded) + (isUpperBound ? 999 : 0);
        String zone = type == Type.SimpleType.TIMESTAMP ? "Z" : "";
        appendTimeBound(
            out,
            TimestampFormatter.formatTimestamp(
                micros, 'T', TimestampFormatter.MILLISECOND_DIGITS, zone));
      }
      case STRING -> {
        if (encoded.remaining() > MAX_STRING_BOUND_LENGTH || !out.tryWriteAsciiString(encoded)) {
          appendStringBound(out, (String) ValueCodec.decode(type, encoded), isUpperBound);
        }
      }
      case BOOLEAN, BINARY, FIXED, UUID, TIME, TIMESTAMP_NANOS, LOCAL_TIMESTAMP_NANOS -> {}
      case VARIANT, VOID, STRUCT, LIST, MAP -> {}
    }
  }

  /**
   * Trino parses a bound as a double, which can move it past the file's values. No reader answers
   * min or max of a decimal from statistics, so a bound is rounded outwards, within its type.
   */
  private static BigDecimal widenDecimalBound(
      BigDecimal bound, Type.Decimal type, boolean isUpperBound) {
    if (type.precision() <= DOUBLE_DIGITS || bound.precision() <= DOUBLE_DIGITS) {
      return bound;
    }
    RoundingMode mode = isUpperBound ? RoundingMode.CEILING : RoundingMode.FLOOR;
    BigDecimal typeMaximum =
        new BigDecimal(BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE), type.scale());
    return bound
        .round(new MathContext(DOUBLE_DIGITS, mode))
        .setScale(type.scale())
        .min(typeMaximum)
        .max(typeMaximum.negate());
  }

  static boolean needsWidening(Type.Decimal type, ByteBuffer encoded, boolean isUpperBound) {
    BigDecimal bound = (BigDecimal) ValueCodec.decode(type, encoded);
    return widenDecimalBound(bound, type, isUpperBound).compareTo(bound) != 0;
  }

  private static void appendStringBound(Utf8JsonWriter out, String value, boolean isUpperBound) {
    String prefix =
        StringBounds.truncate(StringBounds.getValidPrefix(value), MAX_STRING_BOUND_LENGTH);
    String bound =
        isUpperBound && prefix.length() < value.length()
            ? StringBounds.computeUpperBound(prefix)
            : prefix;
    if (bound != null) {
      out.writeString(bound);
    }
  }

  private static void appendTimeBound(Utf8JsonWriter out, @Nullable String text) {
    if (text != null) {
      out.writeChar('"').writeRaw(text).writeChar('"');
    }
  }
}
