package dev.isomer.io.parquet.page;

import java.util.Arrays;
import org.apache.parquet.schema.PrimitiveType;

/** Dictionary-encodes the pages of one column chunk, until a page has too many new values. */
public final class DictionaryBuilder {
  private static final int MAX_VALUES = 1 << 14;
  private static final int MAX_BYTES = 256 << 10;
  private static final long HASH_MULTIPLIER = 0x9E3779B97F4A7C15L;

  private final PrimitiveType type;
  private final boolean isBinary;
  // Open addressing; an element is a dictionary id plus 1, or 0 if it is free.
  private int[] hashTable = new int[64];
  private long[] slots = new long[hashTable.length / 2];
  private byte[] bytes = {};
  private int size;
  private int byteCount;
  private boolean isClosed;

  public DictionaryBuilder(PrimitiveType type) {
    this.type = type;
    this.isBinary = ValueVector.isBinary(type);
    // Most readers have no dictionary encoding for booleans.
    this.isClosed = type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BOOLEAN;
  }

  /** Returns {@code page} with dictionary ids, or unchanged; all later pages are then unchanged. */
  public DecodedPage encodePage(DecodedPage page) {
    ValueVector values = page.values();
    isClosed |= size == 0 && values.size() == 0;
    if (isClosed) {
      return page;
    }
    int previousSize = size;
    int maxSize = Math.min(MAX_VALUES, size + (values.size() + 1) / 2);
    int[] ids = new int[values.size()];
    for (int i = 0; i < ids.length; i++) {
      ids[i] = findOrAddValue(values.bytes, values.slots[i]);
      if (size > maxSize || byteCount > MAX_BYTES) {
        size = previousSize;
        isClosed = true;
        return page;
      }
    }
    return new DecodedPage(
        page.column(),
        page.entryCount(),
        page.valueCount(),
        page.repetitionLevels(),
        page.definitionLevels(),
        getValues(),
        ids);
  }

  /** Returns the dictionary, which is empty if no page uses it. */
  public ValueVector getValues() {
    return new ValueVector(type, size, slots, bytes);
  }

  private int findOrAddValue(byte[] valueBytes, long slot) {
    int index = findIndex(valueBytes, slot);
    if (hashTable[index] != 0) {
      return hashTable[index] - 1;
    }
    slots[size] = isBinary ? copyRange(valueBytes, slot) : slot;
    hashTable[index] = ++size;
    if (size == slots.length) {
      slots = Arrays.copyOf(slots, 4 * size);
      hashTable = new int[2 * slots.length];
      for (int id = 0; id < size; id++) {
        hashTable[findIndex(bytes, slots[id])] = id + 1;
      }
    }
    return size - 1;
  }

  /** Returns the index in {@link #hashTable} of a value, or of the free element for it. */
  private int findIndex(byte[] valueBytes, long slot) {
    long hash = isBinary ? hashRange(valueBytes, slot) : slot;
    int mask = hashTable.length - 1;
    int index = (int) ((hash * HASH_MULTIPLIER) >>> Long.numberOfLeadingZeros(mask));
    while (hashTable[index] != 0) {
      long stored = slots[hashTable[index] - 1];
      if (isBinary
          ? ValueVector.compareRanges(valueBytes, slot, bytes, stored) == 0
          : stored == slot) {
        break;
      }
      index = (index + 1) & mask;
    }
    return index;
  }

  private static long hashRange(byte[] valueBytes, long slot) {
    long hash = 0;
    int end = ValueVector.getOffset(slot) + ValueVector.getLength(slot);
    for (int i = ValueVector.getOffset(slot); i < end; i++) {
      hash = 31 * hash + valueBytes[i];
    }
    return hash;
  }

  private long copyRange(byte[] valueBytes, long slot) {
    int length = ValueVector.getLength(slot);
    if (length > bytes.length - byteCount) {
      bytes = Arrays.copyOf(bytes, Math.max(byteCount + length, 2 * bytes.length));
    }
    System.arraycopy(valueBytes, ValueVector.getOffset(slot), bytes, byteCount, length);
    byteCount += length;
    return ValueVector.toSlot(byteCount - length, length);
  }
}
