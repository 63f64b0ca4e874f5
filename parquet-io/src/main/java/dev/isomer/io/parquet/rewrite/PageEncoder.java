package dev.isomer.io.parquet.rewrite;

import dev.isomer.io.parquet.ParquetCodecFactory;
import dev.isomer.io.parquet.page.DecodedPage;
import dev.isomer.io.parquet.page.HybridRle;
import dev.isomer.io.parquet.page.Page;
import dev.isomer.io.parquet.page.ValueVector;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Encodes pages in the portable form, which every engine reads: version 1 pages, RLE levels, PLAIN
 * or dictionary values, and Snappy, gzip, Zstandard or no compression.
 */
final class PageEncoder {
  private PageEncoder() {}

  /** Returns {@code codec} if it is portable, and the default codec otherwise. */
  static CompressionCodec selectCodec(CompressionCodec codec) {
    return switch (codec) {
      case UNCOMPRESSED, SNAPPY, GZIP, ZSTD -> codec;
      case LZO, BROTLI, LZ4, LZ4_RAW ->
          ParquetCodecFactory.OUTPUT_CODEC.getParquetCompressionCodec();
    };
  }

  /** Whether the version and the encodings of a data page of {@code column} are portable. */
  static boolean isPortable(Page page, ColumnDescriptor column) {
    return page.hasRleLevels(column)
        && (page.getEncoding() == Encoding.PLAIN || page.hasDictionaryIds());
  }

  /** Whether the footer declares only portable pages for {@code chunk}. */
  static boolean isPortable(ColumnMetaData chunk) {
    return selectCodec(chunk.codec) == chunk.codec
        && chunk.getEncoding_statsSize() > 0
        && chunk.encoding_stats.stream()
            .allMatch(
                pages ->
                    pages.page_type != PageType.DATA_PAGE_V2
                        && (pages.encoding == Encoding.PLAIN
                            || Page.isDictionaryEncoding(pages.encoding)));
  }

  static Page encodeDictionary(ValueVector values, Encoding encoding, CompressionCodec codec)
      throws IOException {
    Page page = compressPage(PageType.DICTIONARY_PAGE, values.encodePlain(), codec);
    page.header().setDictionary_page_header(new DictionaryPageHeader(values.size(), encoding));
    return page;
  }

  /** {@code idEncoding} is the name under which dictionary ids are declared, if there are any. */
  static Page encodeData(DecodedPage entries, Encoding idEncoding, CompressionCodec codec)
      throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    writeLevels(
        body,
        entries.repetitionLevels(),
        entries.entryCount(),
        entries.column().getMaxRepetitionLevel());
    writeLevels(
        body,
        entries.definitionLevels(),
        entries.entryCount(),
        entries.column().getMaxDefinitionLevel());
    int[] ids = entries.dictionaryIds();
    if (ids == null) {
      body.writeBytes(entries.values().encodePlain());
    } else {
      int bitWidth = HybridRle.getBitWidth(Math.max(1, entries.values().size() - 1));
      body.write(bitWidth);
      body.writeBytes(HybridRle.encodeValues(ids, entries.valueCount(), bitWidth));
    }
    Page page = compressPage(PageType.DATA_PAGE, body.toByteArray(), codec);
    page.header()
        .setData_page_header(
            createDataHeader(entries.entryCount(), ids == null ? Encoding.PLAIN : idEncoding));
    return page;
  }

  /** Returns a portable {@code page} without its header's statistics, which may be untrusted. */
  static Page removeStatistics(Page page) {
    page.header().setData_page_header(createDataHeader(page.getEntryCount(), page.getEncoding()));
    return page;
  }

  private static DataPageHeader createDataHeader(int entryCount, Encoding encoding) {
    return new DataPageHeader(entryCount, encoding, Encoding.RLE, Encoding.RLE);
  }

  private static void writeLevels(ByteArrayOutputStream out, int[] levels, int count, int maxLevel)
      throws IOException {
    if (maxLevel > 0) {
      byte[] encoded = HybridRle.encodeValues(levels, count, HybridRle.getBitWidth(maxLevel));
      BytesUtils.writeIntLittleEndian(out, encoded.length);
      out.writeBytes(encoded);
    }
  }

  private static Page compressPage(PageType type, byte[] uncompressed, CompressionCodec codec)
      throws IOException {
    ByteBuffer body =
        ByteBuffer.wrap(
            ParquetCodecFactory.compressPage(
                CompressionCodecName.fromParquet(codec), uncompressed));
    return new Page(
        new PageHeader(type, uncompressed.length, body.remaining())
            .setCrc(Page.computeChecksum(body)),
        body);
  }
}
