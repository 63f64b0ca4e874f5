package dev.isomer.io.parquet.page;

import dev.isomer.io.parquet.write.PhysicalValues;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.IntFunction;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Non-null physical values of one type. Each is one {@code long} slot: a boolean as 0 or 1, an
 * integer, the bits of a float, or the offset (high half) and length of a range of a byte array.
 */
public final class ValueVector {
  private static final byte[] NO_BYTES = {};

  private final PrimitiveType type;
  private final int size;
  final long[] slots;
  final byte[] bytes;

  /** The first {@code size} of {@code slots} are used. */
  ValueVector(PrimitiveType type, int size, long[] slots, byte[] bytes) {
    this.size = size;
    this.type = type;
    this.slots = slots;
    this.bytes = bytes;
  }

  /** Stores {@code count} format-neutral values as {@code type}. */
  public static ValueVector fromValues(PrimitiveType type, int count, IntFunction<Object> values) {
    long[] slots = new long[count];
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int i = 0; i < count; i++) {
      Object value = values.apply(i);
      if (isBinary(type)) {
        byte[] encoded = toBytes(type, value);
        slots[i] = toSlot(bytes.size(), encoded.length);
        bytes.writeBytes(encoded);
      } else {
        slots[i] = toNumericSlot(type, value);
      }
    }
    return new ValueVector(type, count, slots, bytes.toByteArray());
  }

  /** Converts a format-neutral value of a {@code type} that is not binary. */
  static long toNumericSlot(PrimitiveType type, Object value) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> (Boolean) value ? 1 : 0;
      case INT32 -> Math.toIntExact(PhysicalValues.toLong(value));
      case FLOAT -> Float.floatToRawIntBits((Float) value);
      case DOUBLE -> Double.doubleToRawLongBits((Double) value);
      default -> PhysicalValues.toLong(value);
    };
  }

  /** Converts a format-neutral value of a binary {@code type}. */
  static byte[] toBytes(PrimitiveType type, Object value) {
    byte[] encoded = PhysicalValues.toBytes(type, value);
    int width = getByteWidth(type);
    if (width > 0 && encoded.length != width) {
      throw new IllegalArgumentException(
          "column %s has a value of %d bytes, not %d"
              .formatted(type.getName(), encoded.length, width));
    }
    return encoded;
  }

  /** Decodes {@code count} PLAIN values from {@code in}, which wraps a whole array. */
  @SuppressWarnings("ByteBufferBackingArray") // The array offset is 0.
  static ValueVector decodePlain(
      PrimitiveType type, ByteBuffer in, int count, PageBuffers buffers) {
    in.order(ByteOrder.LITTLE_ENDIAN);
    int width = getByteWidth(type);
    if (Math.max((long) count * width, count / Byte.SIZE) > in.remaining()) {
      throw new IllegalArgumentException("a page is too short for its " + count + " values");
    }
    long[] slots = buffers.getSlots(count);
    switch (type.getPrimitiveTypeName()) {
      case INT64, DOUBLE -> in.asLongBuffer().get(slots, 0, count);
      case BOOLEAN, INT32, FLOAT -> {
        int[] narrow = buffers.integers.getArray(count);
        if (width == 0) {
          HybridRle.unpackValues(in.array(), in.position(), 1, narrow, 0, count);
        } else {
          in.asIntBuffer().get(narrow, 0, count);
        }
        widenIntegers(narrow, slots, count);
      }
      case INT96, BINARY, FIXED_LEN_BYTE_ARRAY -> {
        findRanges(in.array(), in.position(), in.limit(), width, slots, count);
        return new ValueVector(type, count, slots, in.array());
      }
    }
    return new ValueVector(type, count, slots, NO_BYTES);
  }

  private static void widenIntegers(int[] integers, long[] slots, int count) {
    for (int i = 0; i < count; i++) {
      slots[i] = integers[i];
    }
  }

  /** If {@code width} is 0, each value is preceded by its length. */
  private static void findRanges(
      byte[] bytes, int start, int end, int width, long[] slots, int count) {
    int offset = start;
    for (int i = 0; i < count; i++) {
      int length = width;
      if (width == 0) {
        length =
            (bytes[offset] & 0xFF)
                | (bytes[offset + 1] & 0xFF) << 8
                | (bytes[offset + 2] & 0xFF) << 16
                | bytes[offset + 3] << 24;
        offset += Integer.BYTES;
      }
      if (length < 0 || length > end - offset) {
        throw new IllegalArgumentException("a value of " + length + " bytes exceeds its page");
      }
      slots[i] = toSlot(offset, length);
      offset += length;
    }
  }

  /** Returns the values in the PLAIN encoding. */
  public byte[] encodePlain() {
    int width = getByteWidth(type);
    long byteCount = (long) size * width;
    if (type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY) {
      for (int i = 0; i < size; i++) {
        byteCount += Integer.BYTES + getLength(slots[i]);
      }
    } else if (width == 0) {
      byteCount = (size + 7L) / Byte.SIZE;
    }
    byte[] encoded = new byte[Math.toIntExact(byteCount)];
    ByteBuffer out = ByteBuffer.wrap(encoded).order(ByteOrder.LITTLE_ENDIAN);
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> {
        for (int i = 0; i < size; i++) {
          encoded[i / Byte.SIZE] |= (byte) (slots[i] << (i % Byte.SIZE));
        }
      }
      case INT32, FLOAT -> {
        for (int i = 0; i < size; i++) {
          out.putInt((int) slots[i]);
        }
      }
      case INT64, DOUBLE -> out.asLongBuffer().put(slots, 0, size);
      case INT96, BINARY, FIXED_LEN_BYTE_ARRAY -> {
        for (int i = 0; i < size; i++) {
          long slot = slots[i];
          if (width == 0) {
            out.putInt(getLength(slot));
          }
          out.put(bytes, getOffset(slot), getLength(slot));
        }
      }
    }
    return encoded;
  }

  /** Returns 0 for booleans and variable-length byte arrays. */
  private static int getByteWidth(PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN, BINARY -> 0;
      case INT32, FLOAT -> Integer.BYTES;
      case INT64, DOUBLE -> Long.BYTES;
      case INT96 -> 12;
      case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
    };
  }

  static long toSlot(int offset, int length) {
    return (long) offset << Integer.SIZE | length;
  }

  static int getOffset(long slot) {
    return (int) (slot >>> Integer.SIZE);
  }

  static int getLength(long slot) {
    return (int) slot;
  }

  public boolean hasNan() {
    return ValueStatistics.compute(this, 0).nanCount() > 0;
  }

  public int size() {
    return size;
  }

  PrimitiveType getType() {
    return type;
  }

  ValueVector withSlots(long[] newSlots) {
    return withSlots(newSlots, newSlots.length);
  }

  ValueVector withSlots(long[] newSlots, int newSize) {
    return new ValueVector(type, newSize, newSlots, bytes);
  }

  /** Returns the value at {@code index} in the class that a column reader gives. */
  Object getValue(int index) {
    long slot = slots[index];
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> slot != 0;
      case INT32 -> (int) slot;
      case INT64 -> slot;
      case FLOAT -> Float.intBitsToFloat((int) slot);
      case DOUBLE -> Double.longBitsToDouble(slot);
      case INT96, BINARY, FIXED_LEN_BYTE_ARRAY ->
          ByteBuffer.wrap(bytes, getOffset(slot), getLength(slot));
    };
  }

  /** Returns the value at {@code index} as statistics store it and Bloom filters hash it. */
  public byte[] getValueBytes(int index) {
    long slot = slots[index];
    return isBinary()
        ? Arrays.copyOfRange(bytes, getOffset(slot), getOffset(slot) + getLength(slot))
        : withSlots(new long[] {slot}).encodePlain();
  }

  @SuppressWarnings("ReferenceEquality") // Identity only saves the comparison.
  boolean hasSameValues(ValueVector other) {
    if (!isBinary() || size != other.size) {
      return Arrays.equals(slots, 0, size, other.slots, 0, other.size);
    }
    for (int i = 0; this != other && i < size; i++) {
      if (compareRanges(bytes, slots[i], other.bytes, other.slots[i]) != 0) {
        return false;
      }
    }
    return true;
  }

  /** Compares the byte ranges of two slots as unsigned bytes. */
  static int compareRanges(byte[] leftBytes, long left, byte[] rightBytes, long right) {
    return Arrays.compareUnsigned(
        leftBytes,
        getOffset(left),
        getOffset(left) + getLength(left),
        rightBytes,
        getOffset(right),
        getOffset(right) + getLength(right));
  }

  boolean isBinary() {
    return isBinary(type);
  }

  static boolean isBinary(PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN, INT32, INT64, FLOAT, DOUBLE -> false;
      case INT96, BINARY, FIXED_LEN_BYTE_ARRAY -> true;
    };
  }
}
