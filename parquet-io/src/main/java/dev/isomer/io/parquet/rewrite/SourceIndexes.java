package dev.isomer.io.parquet.rewrite;

import dev.isomer.common.io.RangeInputStream;
import dev.isomer.io.parquet.footer.RowGroupStats;
import dev.isomer.io.parquet.page.PagedFile;
import dev.isomer.io.parquet.page.StoredLeaf;
import dev.isomer.io.parquet.page.ValueOrder;
import dev.isomer.io.parquet.page.ValueStatistics;
import dev.isomer.model.layout.PhysicalColumn;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import java.io.IOException;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Reads the statistics, page indexes and Bloom filters of the file that is copied. */
final class SourceIndexes {
  /** What the page indexes record for one data page. */
  record IndexedPage(int sizeInBytes, int rowCount, @Nullable ValueStatistics statistics) {}

  private final PagedFile file;
  private final RowGroupStats rowGroupStats;
  // Each kind of index is contiguous in most files, so each has its own read buffer.
  private final RangeInputStream columnIndexStream;
  private final RangeInputStream offsetIndexStream;
  private final RangeInputStream bloomFilterStream;

  SourceIndexes(PagedFile file) {
    this.file = file;
    this.rowGroupStats = file.getFooter().getRowGroupStats();
    this.columnIndexStream = file.openStream();
    this.offsetIndexStream = file.openStream();
    this.bloomFilterStream = file.openStream();
  }

  /** Whether {@code leaf} keeps its values, and its writer is trusted to describe them. */
  boolean isTrusted(StoredLeaf leaf) {
    return !leaf.isConverted() && !rowGroupStats.isUntrusted(leaf.getLeafIndex());
  }

  /** Whether the bounds of {@code leaf} are known to occur in their chunks. */
  boolean hasExactBounds(StoredLeaf leaf) {
    return rowGroupStats.isExact(leaf.getLeafIndex());
  }

  /** Whether the stored column and {@code outputType} sort the same bytes in the same order. */
  boolean hasSameOrder(StoredLeaf leaf, PrimitiveType outputType) {
    PhysicalColumn column = leaf.getColumn();
    List<ColumnOrder> orders = file.getMetadata().column_orders;
    // A bound of a binary column can end in the middle of a character.
    boolean isOutputString =
        LogicalTypeAnnotation.stringType().equals(outputType.getLogicalTypeAnnotation());
    return column.features().isEmpty()
        && (!isOutputString || column.kind() == Type.Kind.STRING)
        && (orders == null
            || (leaf.getLeafIndex() < orders.size()
                && orders.get(leaf.getLeafIndex()).isSetTYPE_ORDER()));
  }

  /**
   * Returns the statistics of {@code chunk} if they are complete and hold for its copy.
   *
   * @param isFreeOfNan whether the chunk is known to have no NaN, whatever its statistics say
   */
  @Nullable ValueStatistics findChunkStatistics(
      ColumnChunk chunk, StoredLeaf leaf, PrimitiveType outputType, boolean isFreeOfNan) {
    Statistics statistics = chunk.meta_data.statistics;
    if (!isTrusted(leaf)
        || !hasSameOrder(leaf, outputType)
        || statistics == null
        || !statistics.isSetNull_count()
        || statistics.null_count < 0) {
      return null;
    } else if (statistics.null_count == chunk.meta_data.num_values) {
      return new ValueStatistics(null, null, statistics.null_count, 0);
    }
    ValueOrder order = ValueOrder.of(outputType);
    boolean mayHoldNan =
        order == ValueOrder.FLOATING_POINT
            && !isFreeOfNan
            && !(statistics.isSetNan_count() && statistics.nan_count == 0);
    // Readers take the bounds of a number as exact, whatever the footer declares.
    return rowGroupStats.isBounded(leaf.getLeafIndex())
            && statistics.isSetMin_value()
            && statistics.isSetMax_value()
            && !mayHoldNan
            && (order == ValueOrder.UNSIGNED_BYTES || hasExactBounds(leaf))
        ? new ValueStatistics(
            statistics.getMin_value(), statistics.getMax_value(), statistics.null_count, 0)
        : null;
  }

  /** Returns the indexed data pages of {@code chunk} by file offset; empty if it has no index. */
  SortedMap<Long, IndexedPage> readPageIndexes(
      RowGroup rowGroup, ColumnChunk chunk, boolean withStatistics) throws IOException {
    SortedMap<Long, IndexedPage> pages = new TreeMap<>();
    if (chunk.offset_index_offset <= 0) {
      return pages;
    }
    offsetIndexStream.setPosition(chunk.offset_index_offset);
    List<PageLocation> locations = Util.readOffsetIndex(offsetIndexStream).page_locations;
    ColumnIndex columnIndex = null;
    if (withStatistics && chunk.column_index_offset > 0) {
      columnIndexStream.setPosition(chunk.column_index_offset);
      columnIndex = Util.readColumnIndex(columnIndexStream);
    }
    for (int i = 0; i < locations.size(); i++) {
      long end =
          i + 1 < locations.size() ? locations.get(i + 1).first_row_index : rowGroup.num_rows;
      long rowCount = end - locations.get(i).first_row_index;
      if (rowCount <= 0 || rowCount > rowGroup.num_rows) {
        return new TreeMap<>();
      }
      pages.put(
          locations.get(i).offset,
          new IndexedPage(
              locations.get(i).compressed_page_size,
              (int) rowCount,
              columnIndex != null && columnIndex.getNull_countsSize() == locations.size()
                  ? getPageStatistics(columnIndex, i)
                  : null));
    }
    return pages;
  }

  private static @Nullable ValueStatistics getPageStatistics(ColumnIndex index, int pageIndex) {
    long nullCount = index.null_counts.get(pageIndex);
    if (nullCount < 0) {
      return null;
    }
    return index.null_pages.get(pageIndex)
        ? new ValueStatistics(null, null, nullCount, 0)
        : new ValueStatistics(
            ValueCodec.copyBytes(index.min_values.get(pageIndex)),
            ValueCodec.copyBytes(index.max_values.get(pageIndex)),
            nullCount,
            0);
  }

  /** Returns the header of the Bloom filter of {@code chunk}, which must have one. */
  BloomFilterHeader readBloomFilterHeader(ColumnChunk chunk) throws IOException {
    long offset = chunk.meta_data.bloom_filter_offset;
    bloomFilterStream.setPosition(offset, offset + chunk.meta_data.bloom_filter_length);
    return Util.readBloomFilterHeader(bloomFilterStream);
  }

  /** Reads the bitset that follows {@code header}, which was read last. */
  byte[] readBloomFilterBitset(BloomFilterHeader header) throws IOException {
    return bloomFilterStream.readBytes(header.numBytes);
  }
}
