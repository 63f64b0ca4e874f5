package dev.isomer.io.parquet.page;

import java.nio.ByteBuffer;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Decodes Parquet's delta encodings to whole arrays. The library's readers make several calls and
 * objects per value. Each {@code in} wraps a whole array.
 */
@SuppressWarnings("ByteBufferBackingArray") // The array offset is 0.
final class DifferenceDecoder {
  private DifferenceDecoder() {}

  /** Decodes DELTA_BINARY_PACKED. */
  static ValueVector decodeIntegers(PrimitiveType type, ByteBuffer in, int count, long[] slots) {
    readIntegers(in, count, slots, type.getPrimitiveTypeName() == PrimitiveTypeName.INT32);
    return new ValueVector(type, count, slots, in.array());
  }

  /** Decodes DELTA_BYTE_ARRAY if {@code hasPrefixes}, and otherwise DELTA_LENGTH_BYTE_ARRAY. */
  static ValueVector decodeByteArrays(
      PrimitiveType type, ByteBuffer in, int count, long[] slots, boolean hasPrefixes) {
    long[] prefixLengths = new long[count];
    if (hasPrefixes) {
      readIntegers(in, count, prefixLengths, true);
    }
    readIntegers(in, count, slots, true);
    long byteCount = 0;
    long previousLength = 0;
    for (int i = 0; i < count; i++) {
      long length = prefixLengths[i] + slots[i];
      if (slots[i] < 0
          || prefixLengths[i] < 0
          || prefixLengths[i] > previousLength
          || (type.getTypeLength() > 0 && length != type.getTypeLength())) {
        throw new IllegalArgumentException("a value has the length " + length);
      }
      byteCount += length;
      previousLength = length;
    }
    byte[] bytes = new byte[Math.toIntExact(byteCount)];
    int previousOffset = 0;
    int offset = 0;
    for (int i = 0; i < count; i++) {
      int prefixLength = (int) prefixLengths[i];
      int length = prefixLength + (int) slots[i];
      System.arraycopy(bytes, previousOffset, bytes, offset, prefixLength);
      in.get(bytes, offset + prefixLength, length - prefixLength);
      slots[i] = ValueVector.toSlot(offset, length);
      previousOffset = offset;
      offset += length;
    }
    return new ValueVector(type, count, slots, bytes);
  }

  /** Leaves {@code in} after the last miniblock that has a value. */
  private static void readIntegers(ByteBuffer in, int count, long[] values, boolean isInt32) {
    long blockSize = readVarLong(in);
    long miniblockCount = readVarLong(in);
    if (miniblockCount <= 0
        || miniblockCount > blockSize
        || blockSize % (miniblockCount * Byte.SIZE) != 0
        || readVarLong(in) != count) {
      throw new IllegalArgumentException("a page has an invalid block header");
    }
    int miniblockSize = Math.toIntExact(blockSize / miniblockCount);
    values[0] = readZigZag(in);
    for (int index = 1; index < count; ) {
      long minDifference = readZigZag(in);
      int widthOffset = in.position();
      in.position(Math.toIntExact(widthOffset + miniblockCount));
      for (int miniblock = 0; miniblock < miniblockCount && index < count; miniblock++) {
        int bitWidth = in.get(widthOffset + miniblock);
        if (bitWidth < 0 || bitWidth > Long.SIZE) {
          throw new IllegalArgumentException("a page has the bit width " + bitWidth);
        }
        int start = in.position();
        int end = (int) Math.min(count, (long) index + miniblockSize);
        // Some writers do not pad the last miniblock.
        in.position(Math.toIntExact(start + ((long) (end - index) * bitWidth + 7) / Byte.SIZE));
        in.position(
            (int) Math.min(in.limit(), start + (long) miniblockSize / Byte.SIZE * bitWidth));
        addDifferences(in.array(), start, bitWidth, minDifference, values, index, end);
        index = end;
      }
    }
    // The sums of 32-bit values wrap around.
    for (int i = 0; isInt32 && i < count; i++) {
      values[i] = (int) values[i];
    }
  }

  private static void addDifferences(
      byte[] bytes,
      int offset,
      int bitWidth,
      long minDifference,
      long[] values,
      int start,
      int end) {
    long mask = bitWidth == Long.SIZE ? -1 : (1L << bitWidth) - 1;
    long value = values[start - 1];
    long lastByte = 0;
    int unusedBitCount = 0;
    int position = offset;
    for (int i = start; i < end; i++) {
      long difference = lastByte >>> (Byte.SIZE - unusedBitCount);
      int bitCount = unusedBitCount;
      for (; bitCount < bitWidth; bitCount += Byte.SIZE) {
        lastByte = bytes[position++] & 0xFF;
        difference |= lastByte << bitCount;
      }
      unusedBitCount = bitCount - bitWidth;
      value += minDifference + (difference & mask);
      values[i] = value;
    }
  }

  private static long readZigZag(ByteBuffer in) {
    long encoded = readVarLong(in);
    return encoded >>> 1 ^ -(encoded & 1);
  }

  static long readVarLong(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }
}
