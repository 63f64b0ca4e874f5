package dev.isomer.common.spill;

import java.util.Arrays;

/**
 * A reusable sequence of {@link SpillMap} keys in one array. A key is a tuple of values; tuples of
 * the same types have the same bytes if and only if they are equal.
 */
public final class KeyBatch {
  private static final int MAX_VAR_LONG_BYTES = 10;

  byte[] bytes = new byte[1024];

  /** Key {@code i} is the range from {@code offsets[i]} to {@code offsets[i + 1]}. */
  int[] offsets = new int[64];

  private int keyCount;
  private int byteCount;

  public void appendNull() {
    ensureCapacity(1);
    bytes[byteCount++] = 0;
  }

  public void appendLong(long value) {
    ensureCapacity(1 + MAX_VAR_LONG_BYTES);
    byte[] out = bytes;
    int position = byteCount;
    out[position++] = 1;
    long remaining = value;
    for (; (remaining & ~0x7FL) != 0; remaining >>>= 7) {
      out[position++] = (byte) (remaining | 0x80);
    }
    out[position++] = (byte) remaining;
    byteCount = position;
  }

  public void appendBytes(byte[] source, int offset, int length) {
    appendLong(length);
    ensureCapacity(length);
    System.arraycopy(source, offset, bytes, byteCount, length);
    byteCount += length;
  }

  /** Ends the key that the values since the last call form. */
  public void finishKey() {
    if (++keyCount == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * keyCount);
    }
    offsets[keyCount] = byteCount;
  }

  public int getKeyCount() {
    return keyCount;
  }

  public void clear() {
    keyCount = 0;
    byteCount = 0;
  }

  private void ensureCapacity(int extraBytes) {
    if (extraBytes > bytes.length - byteCount) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, byteCount + extraBytes));
    }
  }
}
