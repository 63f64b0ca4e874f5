package dev.isomer.io.parquet.footer;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Reads Thrift's compact protocol without copying. The generated Parquet classes allocate several
 * objects per column chunk, which would dominate the cost of a first sync. Corrupt input causes an
 * unchecked exception.
 */
final class ThriftReader {
  private static final int TRUE = 1;
  private static final int FALSE = 2;
  private static final int BYTE = 3;
  private static final int I16 = 4;

  private static final int I64 = 6;
  private static final int DOUBLE = 7;
  private static final int BINARY = 8;
  private static final int LIST = 9;
  private static final int SET = 10;
  private static final int STRUCT = 12;
  private static final int MAX_DEPTH = 32;
  private static final int ALL_FIELDS = -1;

  private final byte[] bytes;
  private final int end;
  private int position;
  private int type;

  ThriftReader(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.position = start;
    this.end = end;
  }

  int getPosition() {
    return position;
  }

  void advance(int count) {
    if (count < 0 || count > end - position) {
      throw new IllegalArgumentException("a length in its footer is out of range");
    }
    position += count;
  }

  /**
   * Returns the id of a struct's next field, or zero at the end. {@code previousFieldId} is zero
   * for the first field.
   */
  int nextField(int previousFieldId) {
    return nextField(previousFieldId, ALL_FIELDS);
  }

  /**
   * Like {@link #nextField(int)}, but skips the fields that {@code fieldMask} omits. That takes one
   * call instead of two per field, and most fields of a column chunk are unused.
   */
  int nextField(int previousFieldId, int fieldMask) {
    byte[] input = bytes;
    int offset = position;
    int fieldId = previousFieldId;
    for (int header = input[offset++] & 0xFF; header != 0; header = input[offset++] & 0xFF) {
      int valueType = header & 0x0F;
      if (header > 0x0F) {
        fieldId += header >>> 4;
      } else {
        position = offset;
        fieldId = (int) readLong();
        offset = position;
      }
      // The highest bit stands for every id that has no bit of its own.
      if ((fieldId >>> 5 == 0 ? fieldMask >>> fieldId & 1 : fieldMask >>> 31) != 0) {
        position = offset;
        type = valueType;
        return fieldId;
      }
      offset =
          isInteger(valueType) ? skipVarInt(input, offset) : skipValues(offset, valueType, 1, 0);
    }
    position = offset;
    return 0;
  }

  /** Returns the mask that selects {@code fieldIds}, each of which must be below 31. */
  static int createFieldMask(int... fieldIds) {
    int fieldMask = 0;
    for (int fieldId : fieldIds) {
      fieldMask |= 1 << fieldId;
    }
    return fieldMask;
  }

  private static boolean isInteger(int valueType) {
    return valueType >= I16 && valueType <= I64;
  }

  /** Returns the offset after the varint that starts at {@code start}. */
  private static int skipVarInt(byte[] input, int start) {
    int offset = start;
    while (input[offset++] < 0) {}
    return offset;
  }

  /** The value of a boolean field, which its header holds. */
  boolean readBoolean() {
    return type == TRUE;
  }

  byte readByte() {
    return bytes[position++];
  }

  long readLong() {
    long zigzag = readUnsignedVarLong();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  int readInt() {
    return (int) readLong();
  }

  private long readUnsignedVarLong() {
    int offset = position;
    byte currentByte = bytes[offset++];
    long value = currentByte & 0x7F;
    for (int shift = 7; currentByte < 0; shift += 7) {
      currentByte = bytes[offset++];
      value |= (currentByte & 0x7FL) << shift;
    }
    position = offset;
    return value;
  }

  /** Skips a byte string and returns its start offset; it ends at the new position. */
  int skipBinary() {
    int length = (int) readUnsignedVarLong();
    advance(length);
    return position - length;
  }

  String readString() {
    int start = skipBinary();
    return new String(bytes, start, position - start, UTF_8);
  }

  /** Starts a list, and returns its length. */
  int readListHeader() {
    int header = bytes[position++] & 0xFF;
    type = header & 0x0F;
    long size = header >>> 4 == 0x0F ? readUnsignedVarLong() : header >>> 4;
    if (size < 0 || size > end - position) {
      throw new IllegalArgumentException("a list in its footer is longer than the footer");
    }
    return (int) size;
  }

  /** Skips the value of the current field. */
  void skip() {
    position = skipValues(position, type, 1, 0);
  }

  /**
   * Returns the offset after {@code count} values of {@code valueType}. Most of a footer is
   * skipped, so the common fields of a struct are handled without a call.
   */
  private int skipValues(int start, int valueType, int count, int depth) {
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException("its footer is not valid Thrift");
    }
    byte[] input = bytes;
    int offset = start;
    for (int i = 0; i < count; i++) {
      if (isInteger(valueType)) {
        offset = skipVarInt(input, offset);
      } else if (valueType == STRUCT) {
        for (int header = input[offset++]; header != 0; header = input[offset++]) {
          int fieldType = header & 0x0F;
          if ((header & 0xF0) == 0) {
            offset = skipVarInt(input, offset);
          }
          if (isInteger(fieldType)) {
            offset = skipVarInt(input, offset);
          } else if (fieldType == BINARY && input[offset] >= 0) {
            offset += 1 + input[offset];
          } else {
            offset = skipValues(offset, fieldType, 1, depth + 1);
          }
        }
      } else {
        position = offset;
        switch (valueType) {
          case TRUE, FALSE -> {}
          case BINARY -> skipBinary();
          case BYTE -> advance(1);
          case DOUBLE -> advance(Double.BYTES);
          case LIST, SET -> {
            int size = readListHeader();
            position =
                skipValues(position, type == TRUE || type == FALSE ? BYTE : type, size, depth + 1);
          }
          default -> throw new IllegalArgumentException("its footer is not valid Thrift");
        }
        offset = position;
      }
    }
    return offset;
  }
}
