package dev.isomer.catalog.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.thrift.protocol.TType;

/**
 * An immutable Thrift struct, by field id. Unlike Hive's generated classes, a jar of 19 MB, it
 * retains unknown fields, so an update erases nothing that a newer metastore stores.
 *
 * <p>A value is a boxed primitive, a ByteBuffer, a struct, a {@link ListValue} or a {@link
 * MapValue}. The getters return an empty or zero value for an absent field.
 */
record ThriftStruct(Map<Integer, Object> fields) {
  static final ThriftStruct EMPTY = new ThriftStruct(Map.of());

  /** A list or a set. The types are constants of {@link TType}. */
  record ListValue(byte containerType, byte elementType, List<Object> elements) {}

  record MapValue(byte keyType, byte valueType, Map<Object, Object> entries) {}

  /** Returns a struct whose field ids count from 1, such as a method's arguments. */
  static ThriftStruct of(Object... values) {
    ThriftStruct struct = EMPTY;
    for (int index = 0; index < values.length; index++) {
      struct = struct.with(index + 1, values[index]);
    }
    return struct;
  }

  static ListValue toStringList(List<String> strings) {
    return new ListValue(
        TType.LIST, TType.STRING, strings.stream().<Object>map(ThriftStruct::encodeText).toList());
  }

  static ListValue toStructList(List<ThriftStruct> structs) {
    return new ListValue(TType.LIST, TType.STRUCT, List.copyOf(structs));
  }

  static MapValue toStringMap(Map<String, String> strings) {
    Map<Object, Object> entries = new HashMap<>();
    strings.forEach((key, value) -> entries.put(encodeText(key), encodeText(value)));
    return new MapValue(TType.STRING, TType.STRING, entries);
  }

  /** {@code value} may also be a String. */
  ThriftStruct with(int id, Object value) {
    Map<Integer, Object> updated = new HashMap<>(fields);
    updated.put(id, value instanceof String text ? encodeText(text) : value);
    return new ThriftStruct(updated);
  }

  /** Leaves an absent field absent if {@code strings} is empty. */
  ThriftStruct withStringMap(int id, Map<String, String> strings) {
    return strings.equals(getStringMap(id)) ? this : with(id, toStringMap(strings));
  }

  Optional<String> findString(int id) {
    return Optional.ofNullable(fields.get(id)).map(ThriftStruct::decodeText);
  }

  String getString(int id) {
    return findString(id).orElse("");
  }

  long getLong(int id) {
    return ((Number) fields.getOrDefault(id, 0)).longValue();
  }

  ThriftStruct getStruct(int id) {
    return (ThriftStruct) fields.getOrDefault(id, EMPTY);
  }

  List<ThriftStruct> getStructs(int id) {
    return getElements(id).stream().map(ThriftStruct.class::cast).toList();
  }

  List<String> getStrings(int id) {
    return getElements(id).stream().map(ThriftStruct::decodeText).toList();
  }

  /** Returns a mutable copy. */
  Map<String, String> getStringMap(int id) {
    Map<String, String> strings = new HashMap<>();
    if (fields.get(id) instanceof MapValue map) {
      map.entries().forEach((key, value) -> strings.put(decodeText(key), decodeText(value)));
    }
    return strings;
  }

  private List<Object> getElements(int id) {
    return fields.get(id) instanceof ListValue list ? list.elements() : List.of();
  }

  private static ByteBuffer encodeText(String text) {
    return ByteBuffer.wrap(text.getBytes(UTF_8));
  }

  private static String decodeText(Object value) {
    return UTF_8.decode(((ByteBuffer) value).duplicate()).toString();
  }
}
