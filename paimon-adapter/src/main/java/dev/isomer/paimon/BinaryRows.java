package dev.isomer.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Decodes the BinaryRow encoding of partitions and keys in manifests, and orders their values. */
final class BinaryRows {
  private static final int HEADER_BITS = 8;
  private static final int MAX_COMPACT_DECIMAL_PRECISION = 18;
  private static final int MAX_COMPACT_TIMESTAMP_PRECISION = 3;

  private BinaryRows() {}

  /**
   * {@code serializedRow} is the field count, the null bits, 8 bytes per field, and long values.
   */
  static List<@Nullable Object> decodeRow(
      ByteBuffer serializedRow, List<Field> fields, TableSchema schema) {
    int fieldCount = serializedRow.getInt(0);
    if (fieldCount != fields.size()) {
      throw new IllegalArgumentException(
          "a key or partition has %s fields instead of %s".formatted(fieldCount, fields.size()));
    }
    ByteBuffer row =
        serializedRow
            .slice(Integer.BYTES, serializedRow.limit() - Integer.BYTES)
            .order(ByteOrder.LITTLE_ENDIAN);
    int nullBitsBytes = (fieldCount + HEADER_BITS + Long.SIZE - 1) / Long.SIZE * Long.BYTES;
    List<@Nullable Object> values = new ArrayList<>(fieldCount);
    for (int i = 0; i < fieldCount; i++) {
      boolean isNull = (row.get((i + HEADER_BITS) / Byte.SIZE) & 1 << i % Byte.SIZE) != 0;
      values.add(
          isNull ? null : decodeValue(row, nullBitsBytes + i * Long.BYTES, fields.get(i), schema));
    }
    return values;
  }

  private static Object decodeValue(ByteBuffer row, int offset, Field field, TableSchema schema) {
    long word = row.getLong(offset);
    return switch (field.type().kind()) {
      case BOOLEAN -> row.get(offset) != 0;
      case BYTE -> (int) row.get(offset);
      case SHORT -> (int) row.getShort(offset);
      case INT, DATE -> row.getInt(offset);
      case LONG -> word;
      case FLOAT -> row.getFloat(offset);
      case DOUBLE -> row.getDouble(offset);
      case TIME -> row.getInt(offset) * 1000L;
      case STRING -> new String(readBytes(row, offset), UTF_8);
      case BINARY -> ByteBuffer.wrap(readBytes(row, offset));
      case DECIMAL -> {
        Type.Decimal type = (Type.Decimal) field.type();
        yield type.precision() <= MAX_COMPACT_DECIMAL_PRECISION
            ? BigDecimal.valueOf(word, type.scale())
            : new BigDecimal(new BigInteger(readBytes(row, offset)), type.scale());
      }
      case TIMESTAMP, LOCAL_TIMESTAMP ->
          schema.timestampPrecisions().getOrDefault(field.id(), 0)
                  <= MAX_COMPACT_TIMESTAMP_PRECISION
              ? word * 1000
              : row.getLong((int) (word >>> Integer.SIZE)) * 1000 + (int) word / 1000;
      case TIMESTAMP_NANOS, LOCAL_TIMESTAMP_NANOS, FIXED, UUID, VARIANT, VOID, STRUCT, LIST, MAP ->
          throw new IllegalArgumentException(
              "the key or partition column " + field.name() + " has the type " + field.type());
    };
  }

  /** Up to 7 bytes are inline, marked by the highest bit; else the word has offset and length. */
  private static byte[] readBytes(ByteBuffer row, int offset) {
    long word = row.getLong(offset);
    ByteBuffer value =
        word < 0
            ? row.slice(offset, (int) (word >>> 56) & 0x7F)
            : row.slice((int) (word >>> Integer.SIZE), (int) word);
    return toBytes(value);
  }

  /** Returns the bytes of a string or binary value. */
  static byte[] toBytes(Object value) {
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    return ((String) value).getBytes(UTF_8);
  }

  static int compareRows(List<@Nullable Object> left, List<@Nullable Object> right) {
    int order = 0;
    for (int i = 0; order == 0 && i < left.size(); i++) {
      order = compareValues(left.get(i), right.get(i));
    }
    return order;
  }

  /** Paimon's order: nulls first, and strings by their UTF-8 bytes. */
  @SuppressWarnings("unchecked")
  static int compareValues(@Nullable Object left, @Nullable Object right) {
    if (left == null || right == null) {
      return Boolean.compare(left != null, right != null);
    }
    return left instanceof String || left instanceof ByteBuffer
        ? Arrays.compareUnsigned(toBytes(left), toBytes(right))
        : ((Comparable<Object>) left).compareTo(right);
  }
}
