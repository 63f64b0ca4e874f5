package dev.isomer.hudi.bridge;

import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/** Converts between the generic Avro values that Hudi merges and format-neutral values. */
public final class AvroValues {
  private static final long MICROS_PER_MILLI = 1000;

  private AvroValues() {}

  /** Converts the first {@code fields.size()} fields of {@code record}, by position. */
  public static List<@Nullable Object> toNeutral(IndexedRecord record, List<Field> fields) {
    List<@Nullable Object> values = new ArrayList<>(fields.size());
    for (int i = 0; i < fields.size(); i++) {
      values.add(toNeutral(record, i, fields.get(i).type()));
    }
    return values;
  }

  /** One field of a record. */
  public static @Nullable Object toNeutral(IndexedRecord record, int position, Type type) {
    Schema schema = record.getSchema().getFields().get(position).schema();
    return toNeutral(record.get(position), schema, type);
  }

  static @Nullable Object toNeutral(@Nullable Object value, Schema declaredSchema, Type type) {
    if (value == null) {
      return null;
    }
    Schema schema = AvroTypes.unwrapNullable(declaredSchema);
    return switch (type.kind()) {
      case BOOLEAN, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, DATE, VOID -> value;
      case TIME, TIMESTAMP, LOCAL_TIMESTAMP, TIMESTAMP_NANOS, LOCAL_TIMESTAMP_NANOS ->
          Math.multiplyExact(
              ((Number) value).longValue(),
              AvroTypes.hasMillisPrecision(schema) ? MICROS_PER_MILLI : 1);
      case DECIMAL ->
          new BigDecimal(
                  new BigInteger(ValueCodec.copyBytes(toByteBuffer(value))),
                  ((LogicalTypes.Decimal) schema.getLogicalType()).getScale())
              .setScale(((Type.Decimal) type).scale(), RoundingMode.UNNECESSARY);
      case STRING -> convertString(value);
      case BINARY, FIXED, UUID -> toByteBuffer(value);
      case VARIANT ->
          Arrays.asList(
              ((GenericRecord) value).get("metadata"), ((GenericRecord) value).get("value"));
      case STRUCT -> toNeutral((IndexedRecord) value, type.children());
      case LIST -> {
        List<@Nullable Object> elements = new ArrayList<>();
        for (Object element : (Collection<?>) value) {
          elements.add(toNeutral(element, schema.getElementType(), type.children().get(0).type()));
        }
        yield elements;
      }
      case MAP -> {
        List<Object> entries = new ArrayList<>();
        Type valueType = type.children().get(1).type();
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
          Object convertedValue = toNeutral(entry.getValue(), schema.getValueType(), valueType);
          entries.add(Arrays.asList(convertString(entry.getKey()), convertedValue));
        }
        yield entries;
      }
    };
  }

  private static Object convertString(Object value) {
    String text = value.toString();
    return value instanceof Utf8 utf8 && text.indexOf('\uFFFD') >= 0
        ? ByteBuffer.wrap(Arrays.copyOf(utf8.getBytes(), utf8.getByteLength()))
        : text;
  }

  private static ByteBuffer toByteBuffer(Object value) {
    return value instanceof GenericFixed fixed
        ? ByteBuffer.wrap(fixed.bytes())
        : (ByteBuffer) value;
  }

  /** Converts a format-neutral primitive to the value that Avro's generic reader would return. */
  static UnaryOperator<Object> createAvroConverter(Schema schema) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimalType) {
      Conversions.DecimalConversion decimals = new Conversions.DecimalConversion();
      return schema.getType() == Schema.Type.FIXED
          ? value -> decimals.toFixed((BigDecimal) value, schema, decimalType)
          : value -> decimals.toBytes((BigDecimal) value, schema, decimalType);
    }
    if (AvroTypes.hasMillisPrecision(schema)) {
      return value -> {
        long millis = Math.floorDiv((Long) value, MICROS_PER_MILLI);
        return schema.getType() == Schema.Type.INT ? (Object) (int) millis : (Object) millis;
      };
    }
    return switch (schema.getType()) {
      case STRING -> value -> new Utf8(ValueCodec.encode(value));
      case ENUM -> value -> new GenericData.EnumSymbol(schema, value);
      case FIXED -> value -> new GenericData.Fixed(schema, ValueCodec.encode(value));
      default -> UnaryOperator.identity();
    };
  }

  /** Estimates the heap size of {@code value} in bytes. */
  static long estimateSize(@Nullable Object value) {
    long size = 32;
    if (value instanceof DeferredRecord) {
      return size;
    } else if (value instanceof IndexedRecord record) {
      for (int i = 0; i < record.getSchema().getFields().size(); i++) {
        size += estimateSize(record.get(i));
      }
    } else if (value instanceof Map<?, ?> map) {
      size += estimateSize(map.keySet()) + estimateSize(map.values());
    } else if (value instanceof Collection<?> elements) {
      for (Object element : elements) {
        size += estimateSize(element);
      }
    } else if (value instanceof CharSequence text) {
      size += 16 + text.length();
    } else if (value instanceof ByteBuffer bytes) {
      size += 32 + bytes.remaining();
    }
    return size;
  }
}
