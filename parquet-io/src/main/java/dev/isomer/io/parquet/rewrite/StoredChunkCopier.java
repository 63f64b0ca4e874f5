package dev.isomer.io.parquet.rewrite;

import dev.isomer.io.parquet.page.DecodedPage;
import dev.isomer.io.parquet.page.Page;
import dev.isomer.io.parquet.page.PageReader;
import dev.isomer.io.parquet.page.PagedFile;
import dev.isomer.io.parquet.page.StoredLeaf;
import dev.isomer.io.parquet.page.ValueOrder;
import dev.isomer.io.parquet.page.ValueStatistics;
import dev.isomer.io.parquet.page.ValueVector;
import dev.isomer.io.parquet.rewrite.SourceIndexes.IndexedPage;
import java.io.IOException;
import java.util.BitSet;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/**
 * Copies one column chunk. A page is transferred as bytes unless it has deleted rows, converted
 * values or a form that is not portable. It is also decoded if its statistics must be computed.
 */
final class StoredChunkCopier {
  private final PagedFile file;
  private final SourceIndexes indexes;
  private final RowGroup rowGroup;
  private final BitSet deletedRows;
  private final StoredLeaf leaf;
  private final ColumnDescriptor column;
  private final ColumnChunk source;
  private final ValueOrder order;
  private @Nullable ValueStatistics sourceStatistics;
  private boolean requiresDictionaryIds;
  // Of the live and of the deleted entries of the pages that were decoded.
  private ValueStatistics liveStatistics = ValueStatistics.EMPTY;
  private ValueStatistics deletedStatistics = ValueStatistics.EMPTY;
  private boolean decodedAllPages = true;
  private int nextRowIndex;
  private boolean countedAllRows = true;
  private @Nullable BlockSplitBloomFilter rebuiltBloomFilter;

  /** The bits of {@code deletedRows} are indexes within {@code rowGroup}. */
  StoredChunkCopier(
      PagedFile file,
      SourceIndexes indexes,
      RowGroup rowGroup,
      BitSet deletedRows,
      StoredLeaf leaf,
      ColumnDescriptor column) {
    this.file = file;
    this.indexes = indexes;
    this.rowGroup = rowGroup;
    this.deletedRows = deletedRows;
    this.leaf = leaf;
    this.column = column;
    this.source = rowGroup.columns.get(leaf.getLeafIndex());
    this.order = ValueOrder.of(column.getPrimitiveType());
    this.sourceStatistics =
        indexes.findChunkStatistics(source, leaf, column.getPrimitiveType(), false);
  }

  /** Accepts the statistics of floats that all come from a dictionary without a NaN. */
  private void checkDictionaryForNan() throws IOException {
    if (sourceStatistics != null
        || order != ValueOrder.FLOATING_POINT
        || !indexes.isTrusted(leaf)
        || source.meta_data.getEncoding_statsSize() == 0
        || !source.meta_data.encoding_stats.stream()
            .allMatch(
                pages ->
                    pages.page_type == PageType.DICTIONARY_PAGE
                        || Page.isDictionaryEncoding(pages.encoding))) {
      return;
    }
    PageReader reader = file.openChunk(rowGroup, leaf);
    Page page = reader.readPage();
    if (page != null && page.isDictionary() && !reader.decodeDictionary().hasNan()) {
      sourceStatistics = indexes.findChunkStatistics(source, leaf, column.getPrimitiveType(), true);
      requiresDictionaryIds = true;
    }
  }

  WrittenChunk.Relative copyChunk(SegmentOutput out) throws IOException {
    checkDictionaryForNan();
    if (hasBloomFilter() && !indexes.isTrusted(leaf)) {
      rebuiltBloomFilter =
          new BlockSplitBloomFilter(indexes.readBloomFilterHeader(source).numBytes);
    }
    Map<Long, IndexedPage> indexedPages =
        indexes.readPageIndexes(rowGroup, source, sourceStatistics != null);
    ChunkWriter writer =
        new ChunkWriter(out, column, PageEncoder.selectCodec(source.meta_data.codec));
    PageReader reader = file.openChunk(rowGroup, leaf);
    for (Page page = reader.readPage(); page != null; page = reader.readPage()) {
      if (!page.isDictionary()) {
        copyDataPage(page, indexedPages.get(reader.getPageOffset()), reader, writer);
      } else if (leaf.isConverted() || writer.getCodec() != source.meta_data.codec) {
        writer.writeDictionaryPage(
            PageEncoder.encodeDictionary(
                reader.decodeDictionary(), page.getEncoding(), writer.getCodec()));
      } else {
        writer.writeDictionaryPage(page);
      }
    }
    if (countedAllRows && nextRowIndex != rowGroup.num_rows) {
      throw new IOException(
          "a row group declares %d rows, but column %s has %d"
              .formatted(rowGroup.num_rows, leaf.getColumn().name(), nextRowIndex));
    }
    WrittenChunk.Relative written = finishChunk(writer);
    if (deletedRows.isEmpty() && sourceStatistics != null) {
      written.metadata().setSize_statistics(source.meta_data.size_statistics);
    }
    return written;
  }

  /**
   * Copies a chunk that {@link ServerCopyPlanner} selected. Its pages are read only if the footer's
   * statistics are incomplete, and otherwise keep their checksums for readers to check.
   */
  WrittenChunk.Relative copyChunkAsRange(SegmentOutput out) throws IOException {
    checkDictionaryForNan();
    ChunkWriter writer = new ChunkWriter(out, column, source.meta_data.codec);
    if (sourceStatistics != null) {
      SortedMap<Long, IndexedPage> pages = indexes.readPageIndexes(rowGroup, source, true);
      // With repetition the entry count is unknown, so a page of nulls cannot be confirmed.
      boolean isFlat = column.getMaxRepetitionLevel() == 0;
      pages.replaceAll(
          (offset, page) ->
              new IndexedPage(
                  page.sizeInBytes(),
                  page.rowCount(),
                  getIndexedStatistics(isFlat ? page.rowCount() : -1, page)));
      writer.appendChunk(source.meta_data, pages);
      WrittenChunk.Relative written =
          writer.finishChunk(sourceStatistics, indexes.hasExactBounds(leaf));
      written.metadata().setSize_statistics(source.meta_data.size_statistics);
      return written;
    }
    SortedMap<Long, IndexedPage> pages = new TreeMap<>();
    ValueStatistics total = ValueStatistics.EMPTY;
    PageReader reader = file.openChunk(rowGroup, leaf);
    for (Page page = reader.readDataPage(); page != null; page = reader.readDataPage()) {
      DecodedPage entries = reader.decodePage(page);
      ValueStatistics statistics = entries.computeStatistics();
      // The bounds in the header of a page with a NaN must be removed.
      if (statistics.nanCount() > 0 || !PageEncoder.isPortable(page, column)) {
        return copyChunk(out);
      }
      total = total.merge(statistics, order);
      pages.put(
          reader.getPageOffset(),
          new IndexedPage(
              reader.getPageSize(),
              entries.startsAtRow() ? entries.countRows() : ChunkWriter.UNKNOWN_ROW_COUNT,
              statistics));
    }
    writer.appendChunk(source.meta_data, pages);
    return writer.finishChunk(total, true);
  }

  private void copyDataPage(
      Page page, @Nullable IndexedPage indexed, PageReader reader, ChunkWriter writer)
      throws IOException {
    if (requiresDictionaryIds && !page.hasDictionaryIds()) {
      throw new IOException(
          "the pages of column " + leaf.getColumn().name() + " contradict its encodings");
    }
    int rowCount =
        column.getMaxRepetitionLevel() == 0
            ? page.getEntryCount()
            : indexed == null ? ChunkWriter.UNKNOWN_ROW_COUNT : indexed.rowCount();
    // Dictionary ids stay valid when the dictionary is converted.
    boolean isTransferable =
        writer.getCodec() == source.meta_data.codec
            && PageEncoder.isPortable(page, column)
            && (!leaf.isConverted() || page.hasDictionaryIds());
    boolean mayHaveDeletedRows =
        rowCount == ChunkWriter.UNKNOWN_ROW_COUNT
            ? !deletedRows.isEmpty()
            : hasDeletedRows(nextRowIndex, nextRowIndex + rowCount);
    if (isTransferable && sourceStatistics != null && !mayHaveDeletedRows) {
      writer.writeDataPage(
          PageEncoder.removeStatistics(page),
          rowCount,
          getIndexedStatistics(page.getEntryCount(), indexed));
      decodedAllPages = false;
      countedAllRows &= rowCount != ChunkWriter.UNKNOWN_ROW_COUNT;
      nextRowIndex += Math.max(rowCount, 0);
      return;
    }
    DecodedPage entries = reader.decodePage(page);
    int firstRowIndex = nextRowIndex;
    nextRowIndex += entries.countRows();
    if (entries.hasAnyRow(deletedRows, firstRowIndex)) {
      deletedStatistics =
          deletedStatistics.merge(
              entries.selectRows(deletedRows, firstRowIndex, true).computeStatistics(), order);
      entries = entries.selectRows(deletedRows, firstRowIndex, false);
      isTransferable = false;
    }
    if (entries.entryCount() > 0) {
      ValueStatistics statistics = entries.computeStatistics();
      liveStatistics = liveStatistics.merge(statistics, order);
      addToBloomFilter(entries);
      writer.writeDataPage(
          isTransferable
              ? PageEncoder.removeStatistics(page)
              : PageEncoder.encodeData(entries, page.getEncoding(), writer.getCodec()),
          entries.startsAtRow() ? entries.countRows() : ChunkWriter.UNKNOWN_ROW_COUNT,
          statistics);
    }
  }

  private boolean hasDeletedRows(int startRowIndex, int endRowIndex) {
    int rowIndex = deletedRows.nextSetBit(startRowIndex);
    return rowIndex >= 0 && rowIndex < endRowIndex;
  }

  /** Returns null if the column index has no entry for a page, or contradicts it. */
  private static @Nullable ValueStatistics getIndexedStatistics(
      int entryCount, @Nullable IndexedPage indexed) {
    ValueStatistics statistics = indexed == null ? null : indexed.statistics();
    return statistics != null
            && (statistics.minimum() == null) == (statistics.nullCount() == entryCount)
        ? statistics
        : null;
  }

  /** Engines answer {@code min} and {@code max} from bounds, so no bound may be a deleted value. */
  private WrittenChunk.Relative finishChunk(ChunkWriter writer) throws IOException {
    if (sourceStatistics == null || decodedAllPages) {
      return writer.finishChunk(liveStatistics, true);
    }
    if (mayLoseBound(
            sourceStatistics.minimum(), deletedStatistics.minimum(), liveStatistics.minimum())
        || mayLoseBound(
            sourceStatistics.maximum(), deletedStatistics.maximum(), liveStatistics.maximum())) {
      return writer.finishChunk(scanLiveEntries(), true);
    }
    return writer.finishChunk(
        new ValueStatistics(
            sourceStatistics.minimum(),
            sourceStatistics.maximum(),
            sourceStatistics.nullCount() - deletedStatistics.nullCount(),
            0),
        indexes.hasExactBounds(leaf));
  }

  private boolean mayLoseBound(
      byte @Nullable [] bound, byte @Nullable [] deletedBound, byte @Nullable [] liveBound) {
    return bound != null
        && deletedBound != null
        && order.isEqual(bound, deletedBound)
        && (liveBound == null || !order.isEqual(bound, liveBound));
  }

  private ValueStatistics scanLiveEntries() throws IOException {
    ValueStatistics statistics = ValueStatistics.EMPTY;
    PageReader reader = file.openChunk(rowGroup, leaf);
    int firstRowIndex = 0;
    for (Page encoded = reader.readDataPage(); encoded != null; encoded = reader.readDataPage()) {
      DecodedPage page = reader.decodePage(encoded);
      statistics =
          statistics.merge(
              page.selectRows(deletedRows, firstRowIndex, false).computeStatistics(), order);
      firstRowIndex += page.countRows();
    }
    return statistics;
  }

  private boolean hasBloomFilter() {
    // The format defines no hash of a boolean.
    return source.meta_data.bloom_filter_offset > 0 && source.meta_data.type != Type.BOOLEAN;
  }

  private void addToBloomFilter(DecodedPage entries) {
    if (rebuiltBloomFilter != null) {
      ValueVector values = entries.resolveValues();
      for (int i = 0; i < values.size(); i++) {
        rebuiltBloomFilter.insertHash(
            rebuiltBloomFilter.hash(Binary.fromConstantByteArray(values.getValueBytes(i))));
      }
    }
  }

  /** Writes the chunk's Bloom filter, if it has one, and records its range in {@code metadata}. */
  void copyBloomFilter(PositionOutputStream out, ColumnMetaData metadata) throws IOException {
    if (!hasBloomFilter()) {
      return;
    }
    long offset = out.getPos();
    BloomFilterHeader header = indexes.readBloomFilterHeader(source);
    if (rebuiltBloomFilter == null) {
      Util.writeBloomFilterHeader(header, out);
      out.write(indexes.readBloomFilterBitset(header));
    } else {
      Util.writeBloomFilterHeader(header.setNumBytes(rebuiltBloomFilter.getBitsetSize()), out);
      rebuiltBloomFilter.writeTo(out);
    }
    metadata.setBloom_filter_offset(offset).setBloom_filter_length((int) (out.getPos() - offset));
  }
}
