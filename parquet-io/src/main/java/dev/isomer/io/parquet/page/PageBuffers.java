package dev.isomer.io.parquet.page;

import java.util.Arrays;

/**
 * The arrays that successive pages are decoded into. Each getter returns an array of at least the
 * requested length, with arbitrary content, and invalidates its previous result.
 */
final class PageBuffers {
  /** A reusable {@code int} array. */
  static final class IntArray {
    private int[] values = {};

    int[] getArray(int length) {
      if (values.length < length) {
        values = new int[length];
      }
      return values;
    }
  }

  final IntArray repetitionLevels = new IntArray();
  final IntArray definitionLevels = new IntArray();
  final IntArray integers = new IntArray();
  private byte[] bytes = {};
  private long[] slots = {};
  private int[] constantLevels = {};

  byte[] getBytes(int length) {
    if (bytes.length < length) {
      // Pages of one column differ slightly in size.
      bytes = new byte[Math.max(length, bytes.length + bytes.length / 4)];
    }
    return bytes;
  }

  long[] getSlots(int length) {
    if (slots.length < length) {
      slots = new long[length];
    }
    return slots;
  }

  /** Returns an array that is filled with {@code level}. */
  int[] getConstantLevels(int level, int length) {
    if (constantLevels.length < length || constantLevels[0] != level) {
      constantLevels = new int[length];
      Arrays.fill(constantLevels, level);
    }
    return constantLevels;
  }

  /** Whether {@code levels} is the last result of {@link #getConstantLevels}. */
  boolean isConstant(int[] levels) {
    return levels == constantLevels;
  }
}
