package dev.isomer.io.parquet.page;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The statistics of a page or of several pages.
 *
 * @param minimum encoded as in a footer; null if every entry is null or NaN
 * @param nullCount the number of entries without a value, at any definition level
 */
@SuppressWarnings("ArrayRecordComponent") // Instances are not compared, and bounds not modified.
public record ValueStatistics(
    byte @Nullable [] minimum, byte @Nullable [] maximum, long nullCount, long nanCount) {
  public static final ValueStatistics EMPTY = new ValueStatistics(null, null, 0, 0);

  static ValueStatistics compute(ValueVector values, long nullCount) {
    return switch (ValueOrder.of(values.getType())) {
      case INTEGER, FLOATING_POINT -> computeForNumbers(values, null, values.size(), nullCount);
      case UNSIGNED_BYTES -> computeForBytes(values, nullCount);
      case BINARY_DECIMAL -> {
        ValueStatistics result = new ValueStatistics(null, null, nullCount, 0);
        for (int i = 0; i < values.size(); i++) {
          byte[] value = values.getValueBytes(i);
          result = result.merge(new ValueStatistics(value, value, 0, 0), ValueOrder.BINARY_DECIMAL);
        }
        yield result;
      }
    };
  }

  /** If there are {@code ids}, the first {@code count} of them select from {@code values}. */
  static ValueStatistics computeForNumbers(
      ValueVector values, int @Nullable [] ids, int count, long nullCount) {
    if (ValueOrder.of(values.getType()) == ValueOrder.FLOATING_POINT) {
      return computeForFloats(values, ids, count, nullCount);
    }
    long[] slots = values.slots;
    long minimum = Long.MAX_VALUE;
    long maximum = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      long value = slots[ids == null ? i : ids[i]];
      minimum = value < minimum ? value : minimum;
      maximum = value > maximum ? value : maximum;
    }
    return fromSlots(values, count, minimum, maximum, nullCount, 0);
  }

  private static ValueStatistics computeForFloats(
      ValueVector values, int @Nullable [] ids, int count, long nullCount) {
    long[] slots = values.slots;
    boolean isFloat = values.getType().getPrimitiveTypeName().javaType == float.class;
    double minimum = Double.POSITIVE_INFINITY;
    double maximum = Double.NEGATIVE_INFINITY;
    long nanCount = 0;
    for (int i = 0; i < count; i++) {
      long bits = slots[ids == null ? i : ids[i]];
      double value = isFloat ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
      if (!(value >= minimum && value <= maximum)) {
        minimum = value < minimum ? value : minimum;
        maximum = value > maximum ? value : maximum;
        nanCount += Double.isNaN(value) ? 1 : 0;
      }
    }
    // The format requires a zero bound to cover both signs.
    minimum = minimum == 0 ? -0.0 : minimum;
    maximum = maximum == 0 ? 0.0 : maximum;
    return fromSlots(
        values,
        count,
        isFloat ? Float.floatToIntBits((float) minimum) : Double.doubleToLongBits(minimum),
        isFloat ? Float.floatToIntBits((float) maximum) : Double.doubleToLongBits(maximum),
        nullCount,
        nanCount);
  }

  private static ValueStatistics computeForBytes(ValueVector values, long nullCount) {
    long minimum = values.size() == 0 ? 0 : values.slots[0];
    long maximum = minimum;
    byte[] bytes = values.bytes;
    long[] slots = values.slots;
    int prefixLength = Integer.MAX_VALUE;
    for (int i = 1, size = values.size(); i < size; i++) {
      long slot = slots[i];
      if (!isBetween(bytes, slot, minimum, maximum, prefixLength)) {
        if (ValueVector.compareRanges(bytes, slot, bytes, minimum) < 0) {
          minimum = slot;
        } else if (ValueVector.compareRanges(bytes, slot, bytes, maximum) > 0) {
          maximum = slot;
        } else {
          continue;
        }
        prefixLength = findMismatch(bytes, minimum, maximum);
      }
    }
    return fromSlots(values, values.size(), minimum, maximum, nullCount, 0);
  }

  /**
   * Proves for most values, with one comparison, that they are between two bounds whose common
   * prefix has {@code prefixLength} bytes.
   */
  private static boolean isBetween(
      byte[] bytes, long slot, long minimum, long maximum, int prefixLength) {
    int offset = ValueVector.getOffset(slot);
    int minimumOffset = ValueVector.getOffset(minimum);
    int length = Math.min(ValueVector.getLength(slot), ValueVector.getLength(minimum));
    if (length <= prefixLength) {
      return false;
    }
    int index = bytes[offset] != bytes[minimumOffset] ? 0 : findMismatch(bytes, slot, minimum);
    if (index < prefixLength || index >= length) {
      return false;
    }
    int actual = bytes[offset + index] & 0xFF;
    return actual > (bytes[minimumOffset + index] & 0xFF)
        && (index > prefixLength
            || actual < (bytes[ValueVector.getOffset(maximum) + index] & 0xFF));
  }

  /** Returns the length of the common prefix of two slots. */
  private static int findMismatch(byte[] bytes, long left, long right) {
    int leftOffset = ValueVector.getOffset(left);
    int rightOffset = ValueVector.getOffset(right);
    int length = Math.min(ValueVector.getLength(left), ValueVector.getLength(right));
    int index =
        Arrays.mismatch(
            bytes, leftOffset, leftOffset + length, bytes, rightOffset, rightOffset + length);
    return index < 0 ? length : index;
  }

  private static ValueStatistics fromSlots(
      ValueVector values, int count, long minimum, long maximum, long nullCount, long nanCount) {
    if (nanCount == count) {
      return new ValueStatistics(null, null, nullCount, nanCount);
    }
    ValueVector bounds = values.withSlots(new long[] {minimum, maximum});
    return new ValueStatistics(
        bounds.getValueBytes(0), bounds.getValueBytes(1), nullCount, nanCount);
  }

  public ValueStatistics merge(ValueStatistics other, ValueOrder order) {
    return new ValueStatistics(
        minimum == null || (other.minimum != null && order.compare(other.minimum, minimum) < 0)
            ? other.minimum
            : minimum,
        maximum == null || (other.maximum != null && order.compare(other.maximum, maximum) > 0)
            ? other.maximum
            : maximum,
        nullCount + other.nullCount,
        nanCount + other.nanCount);
  }
}
