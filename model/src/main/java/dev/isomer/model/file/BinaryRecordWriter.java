package dev.isomer.model.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * Writes Isomer's compact binary records, made of varints and byte strings, to a growable array.
 */
public final class BinaryRecordWriter {
  private byte[] bytes;
  private int size;

  public BinaryRecordWriter(int capacity) {
    bytes = new byte[capacity];
  }

  /** Appends {@code value} as a zigzag varint. */
  public BinaryRecordWriter writeVarLong(long value) {
    ensureCapacity(10);
    long zigzag = (value << 1) ^ (value >> 63);
    byte[] output = bytes;
    int offset = size;
    while ((zigzag & ~0x7FL) != 0) {
      output[offset++] = (byte) (zigzag | 0x80);
      zigzag >>>= 7;
    }
    output[offset] = (byte) zigzag;
    size = offset + 1;
    return this;
  }

  public BinaryRecordWriter writeBoolean(boolean value) {
    return writeVarLong(value ? 1 : 0);
  }

  public BinaryRecordWriter writeBytes(byte[] source, int offset, int length) {
    return writeVarLong(length).writeRaw(source, offset, length);
  }

  /** Appends {@code source} without its length. */
  public BinaryRecordWriter writeRaw(byte[] source) {
    return writeRaw(source, 0, source.length);
  }

  private BinaryRecordWriter writeRaw(byte[] source, int offset, int length) {
    ensureCapacity(length);
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
    return this;
  }

  public BinaryRecordWriter writeBytes(byte[] source) {
    return writeBytes(source, 0, source.length);
  }

  public BinaryRecordWriter writeString(String value) {
    return writeBytes(value.getBytes(UTF_8));
  }

  private void ensureCapacity(int additionalBytes) {
    if (size + additionalBytes > bytes.length) {
      growBuffer(additionalBytes);
    }
  }

  // A method of its own, so that the compiler inlines ensureCapacity.
  private void growBuffer(int additionalBytes) {
    bytes = Arrays.copyOf(bytes, Math.max(size + additionalBytes, 2 * bytes.length));
  }

  public int size() {
    return size;
  }

  /** Resets the size to zero, keeping the capacity. */
  public void clear() {
    size = 0;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }
}
