package dev.isomer.io.parquet.page;

import java.util.Arrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType;

/** Collects the entries of one leaf column, a page at a time, in reused arrays. */
public final class PageBuilder {
  private static final int INITIAL_CAPACITY = 64;
  private static final int BYTES_PER_ENTRY = Long.BYTES + Integer.BYTES;

  private final ColumnDescriptor column;
  private final int maxDefinitionLevel;
  private final boolean isRepeated;
  private int[] repetitionLevels;
  private int[] definitionLevels = new int[INITIAL_CAPACITY];
  private long[] slots = new long[INITIAL_CAPACITY];
  private byte[] bytes = {};
  private int entryCount;
  private int valueCount;
  private int byteCount;

  public PageBuilder(ColumnDescriptor column) {
    this.column = column;
    this.maxDefinitionLevel = column.getMaxDefinitionLevel();
    this.isRepeated = column.getMaxRepetitionLevel() > 0;
    this.repetitionLevels = new int[isRepeated ? INITIAL_CAPACITY : 0];
  }

  /** Adds an entry without a value; {@code definitionLevel} is below the column's maximum. */
  public void addNull(int repetitionLevel, int definitionLevel) {
    if (entryCount == definitionLevels.length) {
      allocateEntries();
    }
    if (isRepeated) {
      repetitionLevels[entryCount] = repetitionLevel;
    }
    definitionLevels[entryCount++] = definitionLevel;
  }

  /** Adds a format-neutral value. */
  public void addValue(int repetitionLevel, Object value) {
    PrimitiveType type = column.getPrimitiveType();
    if (ValueVector.isBinary(type)) {
      byte[] encoded = ValueVector.toBytes(type, value);
      addBytes(encoded, 0, encoded.length);
    } else {
      addSlot(ValueVector.toNumericSlot(type, value));
    }
    if (isRepeated) {
      repetitionLevels[entryCount - 1] = repetitionLevel;
    }
  }

  /**
   * Adds a boolean as 0 or 1, an integer or the bits of a float to a column that is not repeated.
   */
  public void addSlot(long slot) {
    if (entryCount == definitionLevels.length) {
      allocateEntries();
    }
    definitionLevels[entryCount++] = maxDefinitionLevel;
    slots[valueCount++] = slot;
  }

  /** Adds a copy of a range of {@code source} to a binary column that is not repeated. */
  public void addBytes(byte[] source, int offset, int length) {
    if (length > bytes.length - byteCount) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(byteCount, length), 2 * bytes.length));
    }
    System.arraycopy(source, offset, bytes, byteCount, length);
    addSlot(ValueVector.toSlot(byteCount, length));
    byteCount += length;
  }

  private void allocateEntries() {
    definitionLevels = Arrays.copyOf(definitionLevels, 2 * entryCount);
    slots = Arrays.copyOf(slots, 2 * entryCount);
    repetitionLevels = Arrays.copyOf(repetitionLevels, isRepeated ? 2 * entryCount : 0);
  }

  /** Returns the heap that the entries since the last {@link #buildPage} take. */
  public long getSizeInBytes() {
    return (long) entryCount * BYTES_PER_ENTRY + byteCount;
  }

  /** Returns the collected entries, which are valid until the next one is added. */
  public DecodedPage buildPage() {
    DecodedPage page =
        new DecodedPage(
            column,
            entryCount,
            valueCount,
            repetitionLevels,
            maxDefinitionLevel == 0 ? new int[0] : definitionLevels,
            new ValueVector(column.getPrimitiveType(), valueCount, slots, bytes),
            null);
    entryCount = 0;
    valueCount = 0;
    byteCount = 0;
    return page;
  }
}
