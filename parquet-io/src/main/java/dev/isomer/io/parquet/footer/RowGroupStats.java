package dev.isomer.io.parquet.footer;

import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.model.schema.Type;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * A footer's row group statistics, aggregated per column. Bounds are references into the footer's
 * bytes.
 */
public final class RowGroupStats {
  private static final long NO_BOUND = -1;
  private static final byte UNBOUNDED = 1;
  private static final byte INEXACT = 2;
  private static final byte UNTRUSTED = 4;
  private static final byte NULL_COUNT_EXCEEDS_VALUES = 8;
  // The bounds of a chunk were skipped because its null count equals its value count.
  private static final byte SKIPPED_BOUNDS = 16;
  private static final byte DICTIONARY = 32;
  private static final long ALL_LEVELS = -1;

  // Constants of parquet.thrift.
  private static final int PLAIN_ENCODING = 0;
  private static final int RLE_ENCODING = 3;
  private static final int BYTE_STREAM_SPLIT_ENCODING = 9;
  private static final int LZO_CODEC = 3;
  private static final int BROTLI_CODEC = 4;

  // The fields that are read of ColumnChunk, ColumnMetaData and SizeStatistics.
  private static final int CHUNK_FIELDS = ThriftReader.createFieldMask(3);
  private static final int LAYOUT_FIELDS = ThriftReader.createFieldMask(2, 4, 5, 9, 11);
  private static final int STATISTICS_FIELDS = ThriftReader.createFieldMask(7, 12, 16);
  private static final int BOOLEAN_FIELDS = ThriftReader.createFieldMask(13);
  private static final int SIZE_FIELDS = ThriftReader.createFieldMask(3);

  private final byte[] bytes;
  private final List<FooterSchema.LeafColumn> leaves;
  private final List<Long> offsets = new ArrayList<>(1);
  private final long[] sizes;
  private final long[] nullCounts;
  private final long[] nanCounts;
  // A bound is encoded as its offset in the high 32 bits and its length in the low 32 bits.
  private final long[] lowerBounds;
  private final long[] upperBounds;
  private final byte[] boundFlags;
  // Bit n is set if an entry may have definition level n.
  private final long[] definitionLevels;
  private final long[] groupRowCounts;
  private final Set<EncodingFeature> fileFeatures;
  private final int metadataFields;
  private long rowCount;
  private boolean hasTotalFloatOrder;

  /**
   * Reads the list of row groups at the reader's position, and adds to {@code fileFeatures}. Unless
   * {@code readsStatistics}, only the row counts and offsets are valid.
   */
  RowGroupStats(
      ThriftReader in,
      byte[] bytes,
      FooterSchema schema,
      Set<EncodingFeature> fileFeatures,
      boolean readsStatistics) {
    this.metadataFields = LAYOUT_FIELDS | (readsStatistics ? STATISTICS_FIELDS : 0);
    this.fileFeatures = fileFeatures;
    this.bytes = bytes;
    this.leaves = schema.leaves();
    sizes = new long[leaves.size()];
    nullCounts = new long[leaves.size()];
    nanCounts = new long[leaves.size()];
    lowerBounds = new long[leaves.size()];
    upperBounds = new long[leaves.size()];
    boundFlags = new byte[leaves.size()];
    definitionLevels = new long[leaves.size()];
    Arrays.fill(lowerBounds, NO_BOUND);
    groupRowCounts = new long[in.readListHeader()];
    for (int group = 0; group < groupRowCounts.length; group++) {
      for (int field = in.nextField(0); field != 0; field = in.nextField(field)) {
        switch (field) {
          case 1 -> readChunks(in);
          case 3 -> groupRowCounts[group] = in.readLong();
          default -> in.skip();
        }
      }
      rowCount += groupRowCounts[group];
      if (groupRowCounts[group] < 0 || rowCount < 0) {
        throw new IllegalArgumentException("its row count is negative");
      }
    }
  }

  private void readChunks(ThriftReader in) {
    if (in.readListHeader() != leaves.size()) {
      throw new IllegalArgumentException("a row group does not match its schema");
    }
    for (int leafIndex = 0; leafIndex < leaves.size(); leafIndex++) {
      boolean hasStatistics = false;
      for (int field = in.nextField(0, CHUNK_FIELDS);
          field != 0;
          field = in.nextField(field, CHUNK_FIELDS)) {
        hasStatistics = readChunk(in, leafIndex);
      }
      if (!hasStatistics) {
        nullCounts[leafIndex] = ColumnStats.UNKNOWN;
        nanCounts[leafIndex] = ColumnStats.UNKNOWN;
        boundFlags[leafIndex] |= UNBOUNDED;
      }
    }
  }

  /** Returns whether the chunk had statistics, or is empty and needs none. */
  private boolean readChunk(ThriftReader in, int leafIndex) {
    long valueCount = 0;
    long start = Long.MAX_VALUE;
    long levels = ALL_LEVELS;
    boolean hasStatistics = false;
    int encodings = 0;
    boolean isBoolean = leaves.get(leafIndex).physicalType() == PhysicalType.BOOLEAN;
    int fieldMask = metadataFields | (isBoolean ? BOOLEAN_FIELDS : 0);
    for (int field = in.nextField(0, fieldMask);
        field != 0;
        field = in.nextField(field, fieldMask)) {
      switch (field) {
        case 2 -> encodings = readEncodings(in);
        case 4 -> recordCodec(in.readInt());
        case 5 -> valueCount = in.readLong();
        case 7 -> sizes[leafIndex] += in.readLong();
        case 9, 11 -> {
          long pageOffset = in.readLong();
          if (field == 11 && pageOffset > 0) {
            boundFlags[leafIndex] |= DICTIONARY;
          }
          start = pageOffset > 0 ? Math.min(start, pageOffset) : start;
        }
        case 12 -> {
          readStatistics(in, leafIndex, valueCount);
          hasStatistics = true;
        }
        case 13 -> encodings = readPageEncodings(in);
        case 16 -> levels = readDefinitionLevels(in, valueCount);
        default -> in.skip();
      }
    }
    if ((encodings & 1 << BYTE_STREAM_SPLIT_ENCODING) != 0) {
      fileFeatures.add(EncodingFeature.BYTE_STREAM_SPLIT);
    } else if (isBoolean
        && valueCount > 0
        && (encodings & (1 << RLE_ENCODING | 1 << PLAIN_ENCODING)) == 1 << RLE_ENCODING) {
      // Levels are RLE too, so without page statistics only the absence of PLAIN shows this.
      fileFeatures.add(EncodingFeature.RLE_BOOLEAN);
    }
    if (leafIndex == 0 && valueCount > 0) {
      offsets.add(start);
    }
    definitionLevels[leafIndex] |= valueCount == 0 ? 0 : levels;
    return hasStatistics || valueCount == 0;
  }

  /** Returns a mask with one bit for each encoding of a chunk's values or levels. */
  private static int readEncodings(ThriftReader in) {
    int encodings = 0;
    for (int count = in.readListHeader(); count > 0; count--) {
      encodings |= 1 << in.readInt();
    }
    return encodings;
  }

  /** Like {@link #readEncodings}, for the values of a boolean chunk. One RLE page makes it RLE. */
  private static int readPageEncodings(ThriftReader in) {
    int encodings = 0;
    for (int count = in.readListHeader(); count > 0; count--) {
      for (int field = in.nextField(0); field != 0; field = in.nextField(field)) {
        if (field == 2) {
          encodings |= 1 << in.readInt();
        } else {
          in.skip();
        }
      }
    }
    return encodings & 1 << RLE_ENCODING;
  }

  private void recordCodec(int codec) {
    if (codec == BROTLI_CODEC || codec == LZO_CODEC) {
      fileFeatures.add(codec == LZO_CODEC ? EncodingFeature.LZO : EncodingFeature.BROTLI);
    }
  }

  /** The levels that occur in the definition level histogram of a chunk's size statistics. */
  private static long readDefinitionLevels(ThriftReader in, long valueCount) {
    long levels = 0;
    long total = 0;
    int levelCount = 0;
    for (int field = in.nextField(0, SIZE_FIELDS);
        field != 0;
        field = in.nextField(field, SIZE_FIELDS)) {
      levelCount = in.readListHeader();
      for (int level = 0; level < levelCount; level++) {
        long count = in.readLong();
        total += count;
        levels |= count == 0 ? 0 : 1L << level;
      }
    }
    return total == valueCount && levelCount <= Long.SIZE ? levels : ALL_LEVELS;
  }

  /** Called once, since {@code created_by} follows the row groups in a footer. */
  void discardUntrustedStatistics(WriterTrust writer) {
    for (int leafIndex = 0; leafIndex < leaves.size(); leafIndex++) {
      WriterTrust.Bounds bounds =
          writer.getBoundsTrust(leaves.get(leafIndex), hasFlaw(leafIndex, DICTIONARY));
      if (hasFlaw(leafIndex, NULL_COUNT_EXCEEDS_VALUES)
          || !writer.trustsNullCount(leaves.get(leafIndex), nullCounts[leafIndex])) {
        nullCounts[leafIndex] = ColumnStats.UNKNOWN;
        nanCounts[leafIndex] = ColumnStats.UNKNOWN;
        definitionLevels[leafIndex] = ALL_LEVELS;
        boundFlags[leafIndex] |= UNTRUSTED;
        bounds = hasFlaw(leafIndex, SKIPPED_BOUNDS) ? WriterTrust.Bounds.UNTRUSTED : bounds;
      }
      if (bounds == WriterTrust.Bounds.UNTRUSTED) {
        boundFlags[leafIndex] |= UNTRUSTED | UNBOUNDED;
      } else if (bounds == WriterTrust.Bounds.ENCLOSING) {
        boundFlags[leafIndex] |= INEXACT;
      }
    }
  }

  /** Records that the writer orders NaN highest, so a column with usable bounds holds no NaN. */
  void applyTotalFloatOrder() {
    hasTotalFloatOrder = true;
  }

  /** Whether a floating-point bound of zero has the sign of the value that it came from. */
  public boolean preservesZeroSign() {
    return hasTotalFloatOrder;
  }

  private boolean hasFlaw(int leafIndex, byte flaw) {
    return (boundFlags[leafIndex] & flaw) != 0;
  }

  /** Whether a statistic was discarded, so that a copy of it in table metadata is wrong too. */
  public boolean isUntrusted(int leafIndex) {
    return hasFlaw(leafIndex, UNTRUSTED);
  }

  /** Whether no entry has {@code definitionLevel}, which is below the maximum of the column. */
  boolean excludesDefinitionLevel(int leafIndex, int definitionLevel) {
    return nullCounts[leafIndex] == 0 || (definitionLevels[leafIndex] & 1L << definitionLevel) == 0;
  }

  private void readStatistics(ThriftReader in, int leafIndex, long valueCount) {
    FooterSchema.LeafColumn column = leaves.get(leafIndex);
    // The deprecated bounds (1 and 2) compare bytes as signed, which suits only numbers.
    boolean numeric = column.physicalType().getByteWidth() > 0;
    long lower = NO_BOUND;
    long upper = NO_BOUND;
    long nullCount = ColumnStats.UNKNOWN;
    long nanCount = ColumnStats.UNKNOWN;
    int exactBoundCount = 0;
    for (int field = in.nextField(0); field != 0; field = in.nextField(field)) {
      switch (field) {
        case 1, 5 -> upper = readBound(in, numeric || field == 5);
        case 2, 6 -> lower = readBound(in, numeric || field == 6);
        case 3 -> nullCount = in.readLong();
        case 7, 8 -> exactBoundCount += in.readBoolean() ? 1 : 0;
        case 9 -> nanCount = in.readLong();
        default -> in.skip();
      }
    }
    nullCounts[leafIndex] = sumCounts(nullCounts[leafIndex], nullCount);
    if (nullCount > valueCount) {
      boundFlags[leafIndex] |= NULL_COUNT_EXCEEDS_VALUES;
    } else if (nullCount == valueCount) {
      if (lower != NO_BOUND) {
        boundFlags[leafIndex] |= SKIPPED_BOUNDS;
      }
      return;
    }
    nanCounts[leafIndex] = sumCounts(nanCounts[leafIndex], nanCount);
    // Writers may truncate string and binary bounds, and older writers do not record whether they
    // did.
    if (!numeric && exactBoundCount < 2 && column.column().kind() != Type.Kind.DECIMAL) {
      boundFlags[leafIndex] |= INEXACT;
    }
    if (!isUsable(column, lower)
        || !isUsable(column, upper)
        || compareBounds(column, lower, upper) > 0) {
      boundFlags[leafIndex] |= UNBOUNDED;
    } else if (lowerBounds[leafIndex] == NO_BOUND) {
      lowerBounds[leafIndex] = lower;
      upperBounds[leafIndex] = upper;
    } else {
      lowerBounds[leafIndex] =
          compareBounds(column, lower, lowerBounds[leafIndex]) < 0 ? lower : lowerBounds[leafIndex];
      upperBounds[leafIndex] =
          compareBounds(column, upper, upperBounds[leafIndex]) > 0 ? upper : upperBounds[leafIndex];
    }
  }

  private static long readBound(ThriftReader in, boolean ordered) {
    int start = in.skipBinary();
    return ordered ? (long) start << Integer.SIZE | (in.getPosition() - start) : NO_BOUND;
  }

  private static long sumCounts(long total, long count) {
    return total < 0 || count < 0 ? ColumnStats.UNKNOWN : total + count;
  }

  private boolean isUsable(FooterSchema.LeafColumn column, long bound) {
    if (bound == NO_BOUND) {
      return false;
    }
    int length = (int) bound;
    return switch (column.physicalType()) {
      case INT96 -> false;
      case BOOLEAN, INT32, INT64 -> length == column.physicalType().getByteWidth();
      case FLOAT, DOUBLE ->
          length == column.physicalType().getByteWidth()
              && !Double.isNaN(decodeFloatingPoint(bound));
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          length > 0 || column.column().kind() != Type.Kind.DECIMAL;
    };
  }

  private int compareBounds(FooterSchema.LeafColumn column, long left, long right) {
    return switch (column.physicalType()) {
      case BOOLEAN, INT32, INT64, INT96 -> Long.compare(decodeInteger(left), decodeInteger(right));
      case FLOAT, DOUBLE -> Double.compare(decodeFloatingPoint(left), decodeFloatingPoint(right));
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          column.column().kind() == Type.Kind.DECIMAL
              ? decodeUnscaledDecimal(left).compareTo(decodeUnscaledDecimal(right))
              : Arrays.compareUnsigned(
                  bytes,
                  getStartOffset(left),
                  getEndOffset(left),
                  bytes,
                  getStartOffset(right),
                  getEndOffset(right));
    };
  }

  private static int getStartOffset(long bound) {
    return (int) (bound >>> Integer.SIZE);
  }

  private static int getEndOffset(long bound) {
    return getStartOffset(bound) + (int) bound;
  }

  private long decodeInteger(long bound) {
    long value = bytes[getEndOffset(bound) - 1];
    for (int i = getEndOffset(bound) - 2; i >= getStartOffset(bound); i--) {
      value = value << Byte.SIZE | (bytes[i] & 0xFF);
    }
    return value;
  }

  private double decodeFloatingPoint(long bound) {
    long bits = decodeInteger(bound);
    return (int) bound == Float.BYTES
        ? Float.intBitsToFloat((int) bits)
        : Double.longBitsToDouble(bits);
  }

  private BigInteger decodeUnscaledDecimal(long bound) {
    return new BigInteger(bytes, getStartOffset(bound), (int) bound);
  }

  long getRowCount() {
    return rowCount;
  }

  /** The number of row groups, empty ones included. */
  public int getGroupCount() {
    return groupRowCounts.length;
  }

  public long getRowCount(int groupIndex) {
    return groupRowCounts[groupIndex];
  }

  /** Where the non-empty row groups start; empty if the footer's offsets make no sense. */
  List<Long> getOffsets(long fileSize) {
    long previous = 0;
    for (long offset : offsets) {
      if (offset <= previous || offset >= fileSize) {
        return List.of();
      }
      previous = offset;
    }
    return offsets;
  }

  public long getSizeInBytes(int leafIndex) {
    return sizes[leafIndex];
  }

  public long getNullCount(int leafIndex) {
    return nullCounts[leafIndex];
  }

  /** The number of NaNs in a floating-point column, as counted or as proven by its bounds. */
  public long getNanCount(int leafIndex) {
    return nanCounts[leafIndex] == ColumnStats.UNKNOWN && hasTotalFloatOrder && isBounded(leafIndex)
        ? 0
        : nanCounts[leafIndex];
  }

  /** Whether the bounds, read as signed numbers or unsigned bytes, cover every row group. */
  public boolean isBounded(int leafIndex) {
    return lowerBounds[leafIndex] != NO_BOUND && (boundFlags[leafIndex] & UNBOUNDED) == 0;
  }

  public boolean isExact(int leafIndex) {
    return (boundFlags[leafIndex] & INEXACT) == 0;
  }

  public ByteBuffer getLowerBound(int leafIndex) {
    return ByteBuffer.wrap(
        bytes, getStartOffset(lowerBounds[leafIndex]), (int) lowerBounds[leafIndex]);
  }

  public ByteBuffer getUpperBound(int leafIndex) {
    return ByteBuffer.wrap(
        bytes, getStartOffset(upperBounds[leafIndex]), (int) upperBounds[leafIndex]);
  }
}
