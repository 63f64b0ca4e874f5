package dev.isomer.io.parquet.page;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import org.apache.parquet.column.ColumnDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a data page. An entry is a value, or a null at some definition level. The arrays
 * may be longer than the counts.
 *
 * @param repetitionLevels one per entry; empty if the column's maximum level is 0
 * @param definitionLevels one per entry; empty if the column's maximum level is 0
 * @param values the page's values, or the dictionary if there are {@code dictionaryIds}
 */
@SuppressWarnings("ArrayRecordComponent") // Instances are not compared, and arrays not modified.
public record DecodedPage(
    ColumnDescriptor column,
    int entryCount,
    int valueCount,
    int[] repetitionLevels,
    int[] definitionLevels,
    ValueVector values,
    int @Nullable [] dictionaryIds) {

  /**
   * Returns {@code rowCount} rows of an optional top-level column that all have the format-neutral
   * {@code value}. A null makes the whole top-level column null.
   */
  public static DecodedPage createConstant(
      ColumnDescriptor column, @Nullable Object value, int rowCount) {
    int[] definitionLevels = new int[rowCount];
    Arrays.fill(definitionLevels, value == null ? 0 : column.getMaxDefinitionLevel());
    // Most readers have no dictionary encoding for booleans.
    boolean usesDictionary = value != null && !(value instanceof Boolean);
    return new DecodedPage(
        column,
        rowCount,
        value == null ? 0 : rowCount,
        new int[column.getMaxRepetitionLevel() == 0 ? 0 : rowCount],
        definitionLevels,
        ValueVector.fromValues(
            column.getPrimitiveType(),
            value == null ? 0 : usesDictionary ? 1 : rowCount,
            index -> Objects.requireNonNull(value)),
        usesDictionary ? new int[rowCount] : null);
  }

  /** The number of rows that start in this page. */
  public int countRows() {
    return repetitionLevels.length == 0 ? entryCount : countLevel(repetitionLevels, entryCount, 0);
  }

  static int countLevel(int[] levels, int length, int level) {
    int count = 0;
    for (int i = 0; i < length; i++) {
      count += levels[i] == level ? 1 : 0;
    }
    return count;
  }

  /** False if the first entries belong to the previous page's last row. */
  public boolean startsAtRow() {
    return repetitionLevels.length == 0 || repetitionLevels[0] == 0;
  }

  /** Whether an entry is null at the definition level {@code level}. */
  public boolean hasNullAtLevel(int level) {
    return valueCount < entryCount && countLevel(definitionLevels, entryCount, level) > 0;
  }

  /** Whether both pages have the same levels and, bit for bit, the same values. */
  public boolean hasSameEntries(DecodedPage other) {
    return entryCount == other.entryCount
        && valueCount == other.valueCount
        && hasSamePrefix(repetitionLevels, other.repetitionLevels, entryCount)
        && hasSamePrefix(definitionLevels, other.definitionLevels, entryCount)
        && ((dictionaryIds != null
                && other.dictionaryIds != null
                && hasSamePrefix(dictionaryIds, other.dictionaryIds, valueCount)
                && values.hasSameValues(other.values))
            || resolveValues().hasSameValues(other.resolveValues()));
  }

  private static boolean hasSamePrefix(int[] left, int[] right, int length) {
    return Arrays.equals(
        left, 0, Math.min(length, left.length), right, 0, Math.min(length, right.length));
  }

  /** Whether an entry belongs to one of {@code rows}; see {@link #selectRows}. */
  public boolean hasAnyRow(BitSet rows, int firstRowIndex) {
    int rowIndex = rows.nextSetBit(startsAtRow() ? firstRowIndex : firstRowIndex - 1);
    return rowIndex >= 0 && rowIndex < firstRowIndex + countRows();
  }

  /** Returns the values in order, with dictionary ids resolved. */
  public ValueVector resolveValues() {
    if (dictionaryIds == null) {
      return values;
    }
    long[] dictionary = values.slots;
    long[] slots = new long[valueCount];
    for (int i = 0; i < slots.length; i++) {
      slots[i] = dictionary[dictionaryIds[i]];
    }
    return values.withSlots(slots);
  }

  public ValueStatistics computeStatistics() {
    return computeStatistics(
        new boolean[dictionaryIds != null && values.isBinary() ? values.size() : 0]);
  }

  /**
   * Byte arrays are slow to compare, so the bounds omit the dictionary entries of that type that
   * are marked in {@code isSeen}. This marks the others.
   */
  ValueStatistics computeStatistics(boolean[] isSeen) {
    int nullCount = entryCount - valueCount;
    if (dictionaryIds == null) {
      return ValueStatistics.compute(values, nullCount);
    } else if (!values.isBinary()) {
      return ValueStatistics.computeForNumbers(values, dictionaryIds, valueCount, nullCount);
    }
    int[] ids = dictionaryIds;
    long[] slots = new long[16];
    int distinctCount = 0;
    for (int i = 0; i < valueCount; i++) {
      if (!isSeen[ids[i]]) {
        isSeen[ids[i]] = true;
        slots = distinctCount < slots.length ? slots : Arrays.copyOf(slots, 2 * distinctCount);
        slots[distinctCount++] = values.slots[ids[i]];
      }
    }
    return ValueStatistics.compute(values.withSlots(slots, distinctCount), nullCount);
  }

  /**
   * Returns the entries of the rows whose bit in {@code rows} equals {@code isSet}.
   *
   * @param firstRowIndex the index of the first row that starts in this page
   */
  public DecodedPage selectRows(BitSet rows, int firstRowIndex, boolean isSet) {
    int maxEntryCount =
        isSet && repetitionLevels.length == 0
            ? rows.get(firstRowIndex, firstRowIndex + entryCount).cardinality()
            : entryCount;
    int[] newRepetitionLevels = new int[Math.min(maxEntryCount, repetitionLevels.length)];
    int[] newDefinitionLevels = new int[Math.min(maxEntryCount, definitionLevels.length)];
    int[] ids = new int[dictionaryIds == null ? 0 : maxEntryCount];
    long[] slots = new long[dictionaryIds == null ? maxEntryCount : 0];
    int maxLevel = column.getMaxDefinitionLevel();
    int rowIndex = firstRowIndex - 1;
    int valueIndex = 0;
    int newEntryCount = 0;
    int newValueCount = 0;
    for (int i = 0; i < entryCount; i++) {
      rowIndex += repetitionLevels.length == 0 || repetitionLevels[i] == 0 ? 1 : 0;
      boolean hasValue = maxLevel == 0 || definitionLevels[i] == maxLevel;
      if (rows.get(rowIndex) == isSet) {
        if (repetitionLevels.length > 0) {
          newRepetitionLevels[newEntryCount] = repetitionLevels[i];
        }
        if (maxLevel > 0) {
          newDefinitionLevels[newEntryCount] = definitionLevels[i];
        }
        newEntryCount++;
        if (hasValue && dictionaryIds != null) {
          ids[newValueCount++] = dictionaryIds[valueIndex];
        } else if (hasValue) {
          slots[newValueCount++] = values.slots[valueIndex];
        }
      }
      valueIndex += hasValue ? 1 : 0;
    }
    return new DecodedPage(
        column,
        newEntryCount,
        newValueCount,
        newRepetitionLevels,
        newDefinitionLevels,
        dictionaryIds == null ? values.withSlots(slots, newValueCount) : values,
        dictionaryIds == null ? null : ids);
  }
}
