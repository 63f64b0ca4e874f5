package dev.isomer.io.parquet.page;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Parquet's RLE and bit-packing hybrid, on whole arrays. The library's codec makes a call per value
 * and loads a class per bit width.
 */
public final class HybridRle {
  private static final int GROUP_SIZE = 8;
  // Some readers allocate a buffer for a whole bit-packed run.
  private static final int MAX_PACKED_VALUES = 63 * GROUP_SIZE;

  private HybridRle() {}

  public static int getBitWidth(int maxValue) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(maxValue);
  }

  /** Whether {@code in} starts with one run of at least {@code count} times {@code value}. */
  static boolean hasLeadingRun(ByteBuffer in, int value, int count) {
    ByteBuffer run = in.duplicate();
    int header = (int) DifferenceDecoder.readVarLong(run);
    // A value below 128 has a bit width of at most 7, and so takes one byte.
    return (header & 1) == 0 && header >>> 1 >= count && run.get() == value;
  }

  /** Decodes {@code count} values from {@code in}, which wraps a whole array, to {@code values}. */
  @SuppressWarnings("ByteBufferBackingArray") // The array offset is 0.
  static int[] decodeValues(ByteBuffer in, int bitWidth, int count, int[] values) {
    if (bitWidth < 0 || bitWidth > Integer.SIZE) {
      throw new IllegalArgumentException("a page has the bit width " + bitWidth);
    } else if (bitWidth == 0) {
      Arrays.fill(values, 0, count, 0);
    }
    for (int index = 0; index < count && bitWidth > 0; ) {
      int header = (int) DifferenceDecoder.readVarLong(in);
      boolean isPacked = (header & 1) == 1;
      long runLength = (long) (header >>> 1) * (isPacked ? GROUP_SIZE : 1);
      int end = (int) Math.min(count, index + runLength);
      if (isPacked) {
        int start = in.position();
        in.position(start + (int) (((long) (end - index) * bitWidth + 7) / Byte.SIZE));
        unpackValues(in.array(), start, bitWidth, values, index, end);
      } else {
        int value = 0;
        for (int shift = 0; shift < bitWidth; shift += Byte.SIZE) {
          value |= (in.get() & 0xFF) << shift;
        }
        Arrays.fill(values, index, end, value);
      }
      index = end;
    }
    return values;
  }

  static void unpackValues(
      byte[] bytes, int offset, int bitWidth, int[] values, int start, int end) {
    long mask = (1L << bitWidth) - 1;
    long buffer = 0;
    int bitCount = 0;
    int position = offset;
    for (int i = start; i < end; i++) {
      for (; bitCount < bitWidth; bitCount += Byte.SIZE) {
        buffer |= (bytes[position++] & 0xFFL) << bitCount;
      }
      values[i] = (int) (buffer & mask);
      buffer >>>= bitWidth;
      bitCount -= bitWidth;
    }
  }

  public static byte[] encodeValues(int[] values, int count, int bitWidth) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int start = 0; start < count; ) {
      int end = start;
      if (startsRepetition(values, count, start)) {
        while (end < count && values[end] == values[start]) {
          end++;
        }
        writeVarInt(out, (end - start) << 1);
        for (int shift = 0; shift < bitWidth; shift += Byte.SIZE) {
          out.write(values[start] >>> shift);
        }
      } else {
        do {
          end += GROUP_SIZE;
        } while (end < count
            && end - start < MAX_PACKED_VALUES
            && !startsRepetition(values, count, end));
        writeVarInt(out, ((end - start) / GROUP_SIZE) << 1 | 1);
        out.writeBytes(packValues(values, count, start, end, bitWidth));
      }
      start = end;
    }
    return out.toByteArray();
  }

  private static boolean startsRepetition(int[] values, int count, int start) {
    for (int i = start + 1; i < start + GROUP_SIZE; i++) {
      if (i == count || values[i] != values[start]) {
        return false;
      }
    }
    return true;
  }

  /** {@code end - start} is a multiple of 8; indexes from {@code count} on are packed as 0. */
  private static byte[] packValues(int[] values, int count, int start, int end, int bitWidth) {
    byte[] bytes = new byte[(end - start) / GROUP_SIZE * bitWidth];
    long buffer = 0;
    int bitCount = 0;
    int position = 0;
    for (int i = start; i < end; i++) {
      buffer |= (i < count ? (long) values[i] : 0) << bitCount;
      for (bitCount += bitWidth; bitCount >= Byte.SIZE; bitCount -= Byte.SIZE) {
        bytes[position++] = (byte) buffer;
        buffer >>>= Byte.SIZE;
      }
    }
    return bytes;
  }

  private static void writeVarInt(ByteArrayOutputStream out, int value) {
    int remaining = value;
    for (; (remaining & ~0x7F) != 0; remaining >>>= 7) {
      out.write(remaining | 0x80);
    }
    out.write(remaining);
  }
}
