package dev.isomer.io.parquet.rewrite;

import dev.isomer.io.parquet.page.Page;
import dev.isomer.io.parquet.page.PagedFile;
import dev.isomer.io.parquet.page.ValueStatistics;
import dev.isomer.io.parquet.rewrite.SourceIndexes.IndexedPage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Writes the pages of one column chunk, and builds its metadata and page indexes. */
final class ChunkWriter {
  /** The row count of a page that does not start at a row, or whose rows were not counted. */
  static final int UNKNOWN_ROW_COUNT = -1;

  private final SegmentOutput out;
  private final ColumnMetaData metadata;
  private final StatisticsEncoder statisticsEncoder;
  private final List<PageLocation> pageLocations = new ArrayList<>();
  private final List<ValueStatistics> pageStatistics = new ArrayList<>();
  private long rowCount;
  private boolean hasRowCounts = true;

  ChunkWriter(SegmentOutput out, ColumnDescriptor column, CompressionCodec codec) {
    this.out = out;
    this.statisticsEncoder = new StatisticsEncoder(column.getPrimitiveType());
    this.metadata =
        new ColumnMetaData(
                SchemaEncoder.encodePhysicalType(column.getPrimitiveType()),
                new ArrayList<>(List.of(Encoding.RLE)),
                List.of(column.getPath()),
                codec,
                0,
                0,
                0,
                0)
            .setEncoding_stats(new ArrayList<>());
  }

  CompressionCodec getCodec() {
    return metadata.codec;
  }

  void writeDictionaryPage(Page page) throws IOException {
    if (!pageLocations.isEmpty()) {
      throw new IOException("a dictionary page follows a data page");
    }
    metadata.setDictionary_page_offset(out.getPos());
    writePage(page);
  }

  /** If {@code statistics} is null for any page, the chunk has no column index. */
  void writeDataPage(Page page, int pageRowCount, @Nullable ValueStatistics statistics)
      throws IOException {
    long offset = out.getPos();
    metadata.num_values += page.getEntryCount();
    indexPage(offset, writePage(page), pageRowCount, statistics);
  }

  /**
   * Appends the whole of {@code source} as a range of the original.
   *
   * @param pages its data pages by file offset, in order; empty if they are not known
   */
  void appendChunk(ColumnMetaData source, SortedMap<Long, IndexedPage> pages) throws IOException {
    long sourceOffset = PagedFile.getChunkOffset(source);
    long shift = out.getPos() - sourceOffset;
    long dataOffset = pages.isEmpty() ? source.data_page_offset : pages.firstKey();
    if (dataOffset > sourceOffset) {
      metadata.setDictionary_page_offset(out.getPos());
    }
    metadata
        .setData_page_offset(dataOffset + shift)
        .setNum_values(source.num_values)
        .setEncodings(source.encodings)
        .setEncoding_stats(source.encoding_stats)
        .setTotal_compressed_size(source.total_compressed_size)
        .setTotal_uncompressed_size(source.total_uncompressed_size);
    pages.forEach(
        (offset, page) ->
            indexPage(offset + shift, page.sizeInBytes(), page.rowCount(), page.statistics()));
    hasRowCounts &= !pages.isEmpty();
    out.appendRange(sourceOffset, source.total_compressed_size);
  }

  private void indexPage(
      long offset, int sizeInBytes, int pageRowCount, @Nullable ValueStatistics statistics) {
    if (pageLocations.isEmpty()) {
      metadata.setData_page_offset(offset);
    }
    pageLocations.add(new PageLocation(offset, sizeInBytes, rowCount));
    rowCount += pageRowCount;
    hasRowCounts &= pageRowCount != UNKNOWN_ROW_COUNT;
    if (statistics != null) {
      pageStatistics.add(statisticsEncoder.truncatePageBounds(statistics));
    }
  }

  /** Returns the size of the page with its header. */
  @SuppressWarnings("ByteBufferBackingArray") // The array offset is applied.
  private int writePage(Page page) throws IOException {
    long offset = out.getPos();
    Util.writePageHeader(page.header(), out);
    int headerSize = (int) (out.getPos() - offset);
    ByteBuffer body = page.body();
    out.write(body.array(), body.arrayOffset() + body.position(), body.remaining());
    metadata.total_compressed_size += (long) headerSize + body.remaining();
    metadata.total_uncompressed_size += (long) headerSize + page.header().uncompressed_page_size;
    countEncoding(page);
    return headerSize + body.remaining();
  }

  private void countEncoding(Page page) {
    for (PageEncodingStats stats : metadata.encoding_stats) {
      if (stats.page_type == page.header().type && stats.encoding == page.getEncoding()) {
        stats.count++;
        return;
      }
    }
    metadata.addToEncoding_stats(new PageEncodingStats(page.header().type, page.getEncoding(), 1));
    if (!metadata.encodings.contains(page.getEncoding())) {
      metadata.addToEncodings(page.getEncoding());
    }
  }

  /** {@code isExact} is whether the bounds of {@code statistics} occur in the chunk. */
  WrittenChunk.Relative finishChunk(ValueStatistics statistics, boolean isExact)
      throws IOException {
    metadata.setStatistics(statisticsEncoder.encodeChunkStatistics(statistics, isExact));
    ByteArrayOutputStream columnIndexBytes = new ByteArrayOutputStream();

    if (hasRowCounts) {

      ColumnIndex columnIndex =
          pageStatistics.size() == pageLocations.size()
              ? statisticsEncoder.encodeColumnIndex(pageStatistics)
              : null;
      if (columnIndex != null) {
        Util.writeColumnIndex(columnIndex, columnIndexBytes);
      }
    }
    return new WrittenChunk.Relative(
        metadata, columnIndexBytes.toByteArray(), hasRowCounts ? pageLocations : List.of());
  }
}
