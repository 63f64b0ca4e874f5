package dev.isomer.paimon;

import static dev.isomer.paimon.PaimonLibrary.findOperation;
import static dev.isomer.paimon.PaimonLibrary.loadClass;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import dev.isomer.paimon.PaimonLibrary.Operation;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts between format-neutral values and those of Paimon's library. */
final class LibraryValues {
  private final Operation createRow = findOperation("data.GenericRow", "of", Object[].class);
  private final Operation createArray = findOperation("data.GenericArray", "new", Object[].class);
  private final Operation createMap = findOperation("data.GenericMap", "new", Map.class);
  private final Operation createString =
      findOperation("data.BinaryString", "fromBytes", byte[].class);
  private final Operation createTimestamp =
      findOperation("data.Timestamp", "fromMicros", long.class);
  private final Operation createDecimal =
      findOperation("data.Decimal", "fromBigDecimal", BigDecimal.class, int.class, int.class);
  private final Operation getStringBytes = findOperation("data.BinaryString", "toBytes");
  private final Operation getMicros = findOperation("data.Timestamp", "toMicros");
  private final Operation getBigDecimal = findOperation("data.Decimal", "toBigDecimal");
  private final Operation getArraySize = findOperation("data.InternalArray", "size");
  private final Operation getMapKeys = findOperation("data.InternalMap", "keyArray");
  private final Operation getMapValues = findOperation("data.InternalMap", "valueArray");
  private final Operation getFieldType = findOperation("types.RowType", "getTypeAt", int.class);
  private final Operation getElementType = findOperation("types.ArrayType", "getElementType");
  private final Operation getKeyType = findOperation("types.MapType", "getKeyType");
  private final Operation getValueType = findOperation("types.MapType", "getValueType");
  private final Operation getValue =
      findOperation(
          "utils.InternalRowUtils",
          "get",
          loadClass("data.DataGetters"),
          int.class,
          loadClass("types.DataType"));

  @Nullable Object toLibraryValue(@Nullable Object value, Type type) {
    if (value == null) {
      return null;
    }
    List<Field> children = type.children();
    return switch (type.kind()) {
      case BOOLEAN, INT, LONG, FLOAT, DOUBLE, DATE -> value;
      case BYTE -> Byte.valueOf(((Integer) value).byteValue());
      case SHORT -> Short.valueOf(((Integer) value).shortValue());
      case TIME -> Integer.valueOf((int) ((Long) value / 1000));
      case TIMESTAMP, LOCAL_TIMESTAMP -> createTimestamp.invoke(value);
      case STRING -> createString.invoke((Object) BinaryRows.toBytes(value));
      case BINARY -> BinaryRows.toBytes(value);
      case DECIMAL ->
          createDecimal.invoke(
              value, ((Type.Decimal) type).precision(), ((Type.Decimal) type).scale());
      case STRUCT -> createRow.invoke(toLibraryArray((List<?>) value, children::get));
      case LIST -> createArray.invoke(toLibraryArray((List<?>) value, index -> children.get(0)));
      case MAP -> {
        Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
        for (Object entry : (List<?>) value) {
          entries.put(
              toLibraryValue(((List<?>) entry).get(0), children.get(0).type()),
              toLibraryValue(((List<?>) entry).get(1), children.get(1).type()));
        }
        yield createMap.invoke(entries);
      }
      case TIMESTAMP_NANOS, LOCAL_TIMESTAMP_NANOS, FIXED, UUID, VARIANT, VOID ->
          throw new IllegalArgumentException("No Paimon type is parsed as " + type);
    };
  }

  private Object toLibraryArray(List<?> values, IntFunction<Field> fieldsByIndex) {
    List<@Nullable Object> converted = new ArrayList<>(values.size());
    for (Object value : values) {
      converted.add(toLibraryValue(value, fieldsByIndex.apply(converted.size()).type()));
    }
    return converted.toArray();
  }

  List<@Nullable Object> fromLibraryRow(Object row, Type type, Object rowType) {
    List<@Nullable Object> values = new ArrayList<>();
    for (Field field : type.children()) {
      int index = values.size();
      values.add(readValue(row, index, field.type(), getFieldType.invokeNonNull(rowType, index)));
    }
    return values;
  }

  private List<@Nullable Object> fromLibraryArray(Object array, Field element, Object dataType) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0, size = (Integer) getArraySize.invokeNonNull(array); i < size; i++) {
      values.add(readValue(array, i, element.type(), dataType));
    }
    return values;
  }

  private @Nullable Object readValue(Object container, int index, Type type, Object dataType) {
    Object value = getValue.invoke(container, index, dataType);
    if (value == null) {
      return null;
    }
    List<Field> children = type.children();
    return switch (type.kind()) {
      case BOOLEAN, INT, LONG, FLOAT, DOUBLE, DATE -> value;
      case BYTE, SHORT -> Integer.valueOf(((Number) value).intValue());
      case TIME -> Long.valueOf((Integer) value * 1000L);
      case TIMESTAMP, LOCAL_TIMESTAMP -> getMicros.invoke(value);
      case STRING -> decodeString((byte[]) getStringBytes.invokeNonNull(value));
      case BINARY -> ByteBuffer.wrap((byte[]) value);
      case DECIMAL -> getBigDecimal.invoke(value);
      case STRUCT -> fromLibraryRow(value, type, dataType);
      case LIST -> fromLibraryArray(value, children.get(0), getElementType.invokeNonNull(dataType));
      case MAP -> {
        List<@Nullable Object> keys =
            fromLibraryArray(
                getMapKeys.invokeNonNull(value),
                children.get(0),
                getKeyType.invokeNonNull(dataType));
        List<@Nullable Object> values =
            fromLibraryArray(
                getMapValues.invokeNonNull(value),
                children.get(1),
                getValueType.invokeNonNull(dataType));
        yield IntStream.range(0, keys.size())
            .mapToObj(i -> Arrays.asList(keys.get(i), values.get(i)))
            .toList();
      }
      case TIMESTAMP_NANOS, LOCAL_TIMESTAMP_NANOS, FIXED, UUID, VARIANT, VOID ->
          throw new IllegalArgumentException("No Paimon type is parsed as " + type);
    };
  }

  private static Object decodeString(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return Arrays.equals(text.getBytes(UTF_8), bytes) ? text : ByteBuffer.wrap(bytes);
  }
}
