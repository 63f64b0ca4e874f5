package dev.isomer.catalog.hive;

import dev.isomer.catalog.hive.ThriftStruct.ListValue;
import dev.isomer.catalog.hive.ThriftStruct.MapValue;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TMap;
import org.apache.thrift.protocol.TProtocolException;
import org.apache.thrift.protocol.TType;
import org.apache.thrift.transport.TIOStreamTransport;
import org.apache.thrift.transport.TMemoryInputTransport;

/**
 * Reads and writes a {@link ThriftStruct} in Thrift's binary protocol, which encodes a set like a
 * list and has no markers at the start of a struct or the end of a field or container.
 */
final class ThriftCodec {
  private static final int MAX_DEPTH = 64;

  private static final Map<Class<?>, Byte> TYPES_BY_CLASS =
      Map.of(
          Boolean.class, TType.BOOL,
          Byte.class, TType.BYTE,
          Short.class, TType.I16,
          Integer.class, TType.I32,
          Long.class, TType.I64,
          Double.class, TType.DOUBLE,
          ThriftStruct.class, TType.STRUCT,
          MapValue.class, TType.MAP);

  private ThriftCodec() {}

  static String encodeBase64(ThriftStruct struct) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      writeStruct(new TBinaryProtocol(new TIOStreamTransport(bytes)), struct);
    } catch (TException e) {
      throw new IllegalStateException("Writing a struct to memory failed", e);
    }
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  /** Throws IllegalArgumentException if {@code text} is not a result of {@link #encodeBase64}. */
  static ThriftStruct decodeBase64(String text) {
    try {
      return readStruct(
          new TBinaryProtocol(new TMemoryInputTransport(Base64.getDecoder().decode(text))));
    } catch (TException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  static ThriftStruct readStruct(TBinaryProtocol in) throws TException {
    return (ThriftStruct) readValue(in, TType.STRUCT, 0);
  }

  private static Object readValue(TBinaryProtocol in, byte type, int depth) throws TException {
    if (depth > MAX_DEPTH) {
      throw new TProtocolException("nesting is deeper than " + MAX_DEPTH + " levels");
    }
    return switch (type) {
      case TType.BOOL -> in.readBool();
      case TType.BYTE -> in.readByte();
      case TType.I16 -> in.readI16();
      case TType.I32 -> in.readI32();
      case TType.I64 -> in.readI64();
      case TType.DOUBLE -> in.readDouble();
      case TType.STRING -> in.readBinary();
      case TType.STRUCT -> {
        Map<Integer, Object> fields = new HashMap<>();
        for (TField field = in.readFieldBegin();
            field.type != TType.STOP;
            field = in.readFieldBegin()) {
          fields.put((int) field.id, readValue(in, field.type, depth + 1));
        }
        yield new ThriftStruct(fields);
      }
      case TType.LIST, TType.SET -> {
        TList header = in.readListBegin();
        List<Object> elements = new ArrayList<>();
        while (elements.size() < header.size) {
          elements.add(readValue(in, header.elemType, depth + 1));
        }
        yield new ListValue(type, header.elemType, elements);
      }
      case TType.MAP -> {
        TMap header = in.readMapBegin();
        Map<Object, Object> entries = new HashMap<>();
        for (int index = 0; index < header.size; index++) {
          entries.put(
              readValue(in, header.keyType, depth + 1), readValue(in, header.valueType, depth + 1));
        }
        yield new MapValue(header.keyType, header.valueType, entries);
      }
      default -> throw new TProtocolException("unknown field type " + type);
    };
  }

  static void writeStruct(TBinaryProtocol out, ThriftStruct struct) throws TException {
    for (Map.Entry<Integer, Object> field : struct.fields().entrySet()) {
      byte type = getType(field.getValue());
      out.writeFieldBegin(new TField("", type, field.getKey().shortValue()));
      writeValue(out, type, field.getValue());
    }
    out.writeFieldStop();
  }

  private static void writeValue(TBinaryProtocol out, byte type, Object value) throws TException {
    switch (type) {
      case TType.BOOL -> out.writeBool((Boolean) value);
      case TType.BYTE -> out.writeByte((Byte) value);
      case TType.I16 -> out.writeI16((Short) value);
      case TType.I32 -> out.writeI32((Integer) value);
      case TType.I64 -> out.writeI64((Long) value);
      case TType.DOUBLE -> out.writeDouble((Double) value);
      case TType.STRING -> out.writeBinary((ByteBuffer) value);
      case TType.STRUCT -> writeStruct(out, (ThriftStruct) value);
      case TType.MAP -> {
        MapValue map = (MapValue) value;
        out.writeMapBegin(new TMap(map.keyType(), map.valueType(), map.entries().size()));
        for (Map.Entry<Object, Object> entry : map.entries().entrySet()) {
          writeValue(out, map.keyType(), entry.getKey());
          writeValue(out, map.valueType(), entry.getValue());
        }
      }
      default -> {
        ListValue list = (ListValue) value;
        out.writeListBegin(new TList(list.elementType(), list.elements().size()));
        for (Object element : list.elements()) {
          writeValue(out, list.elementType(), element);
        }
      }
    }
  }

  private static byte getType(Object value) {
    return value instanceof ListValue list
        ? list.containerType()
        : TYPES_BY_CLASS.getOrDefault(value.getClass(), TType.STRING);
  }
}
