package dev.isomer.io.parquet.page;

import java.math.BigInteger;
import java.util.Arrays;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/** The sort orders of the types that Isomer writes. */
public enum ValueOrder {
  INTEGER,
  FLOATING_POINT,
  UNSIGNED_BYTES,
  BINARY_DECIMAL;

  public static ValueOrder of(PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN, INT32, INT64 -> INTEGER;
      case FLOAT, DOUBLE -> FLOATING_POINT;
      case INT96, BINARY, FIXED_LEN_BYTE_ARRAY ->
          type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation
              ? BINARY_DECIMAL
              : UNSIGNED_BYTES;
    };
  }

  /** Compares two values that are encoded as in a footer's statistics. */
  public int compare(byte[] left, byte[] right) {
    return switch (this) {
      case INTEGER -> Long.compare(decodeInteger(left), decodeInteger(right));
      case FLOATING_POINT -> Double.compare(decodeFloatingPoint(left), decodeFloatingPoint(right));
      case UNSIGNED_BYTES -> Arrays.compareUnsigned(left, right);
      case BINARY_DECIMAL -> new BigInteger(left).compareTo(new BigInteger(right));
    };
  }

  /** Whether two encoded values are equal. Zeros of either sign are. */
  public boolean isEqual(byte[] left, byte[] right) {
    return this == FLOATING_POINT
        ? decodeFloatingPoint(left) == decodeFloatingPoint(right)
        : Arrays.equals(left, right);
  }

  public static long decodeInteger(byte[] littleEndian) {
    long value = littleEndian[littleEndian.length - 1];
    for (int i = littleEndian.length - 2; i >= 0; i--) {
      value = value << Byte.SIZE | (littleEndian[i] & 0xFF);
    }
    return value;
  }

  private static double decodeFloatingPoint(byte[] littleEndian) {
    long bits = decodeInteger(littleEndian);
    return littleEndian.length == Float.BYTES
        ? Float.intBitsToFloat((int) bits)
        : Double.longBitsToDouble(bits);
  }
}
