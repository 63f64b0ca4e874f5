package dev.isomer.io.parquet.rewrite;

import dev.isomer.io.parquet.page.DecodedPage;
import dev.isomer.io.parquet.page.Page;
import dev.isomer.io.parquet.page.ValueOrder;
import dev.isomer.io.parquet.page.ValueStatistics;
import java.io.IOException;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** Writes a column chunk with the same value in every row, by repeating one encoded page. */
final class ConstantChunkWriter {
  private static final int ROWS_PER_PAGE = 20_000;

  private ConstantChunkWriter() {}

  /** {@code value} is format-neutral. A null makes the whole top-level column null. */
  static WrittenChunk.Relative writeChunk(
      SegmentOutput out,
      ColumnDescriptor column,
      CompressionCodec codec,
      @Nullable Object value,
      int rowCount)
      throws IOException {
    ChunkWriter writer = new ChunkWriter(out, column, codec);
    ValueStatistics total = ValueStatistics.EMPTY;
    ValueStatistics statistics = ValueStatistics.EMPTY;
    Page page = null;
    for (int remaining = rowCount; remaining > 0; remaining -= ROWS_PER_PAGE) {
      int pageRowCount = Math.min(remaining, ROWS_PER_PAGE);
      if (page == null || page.getEntryCount() != pageRowCount) {
        DecodedPage entries = DecodedPage.createConstant(column, value, pageRowCount);
        if (page == null && entries.dictionaryIds() != null) {
          writer.writeDictionaryPage(
              PageEncoder.encodeDictionary(entries.values(), Encoding.PLAIN_DICTIONARY, codec));
        }
        page = PageEncoder.encodeData(entries, Encoding.PLAIN_DICTIONARY, codec);
        statistics = entries.computeStatistics();
      }
      writer.writeDataPage(page, pageRowCount, statistics);
      total = total.merge(statistics, ValueOrder.of(column.getPrimitiveType()));
    }
    return writer.finishChunk(total, true);
  }
}
