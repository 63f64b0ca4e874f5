package dev.isomer.io.parquet.page;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;

/**
 * A dictionary page or a data page.
 *
 * @param body compressed as in the file, and backed by an array; its position is never moved
 */
public record Page(PageHeader header, ByteBuffer body) {
  public static int computeChecksum(ByteBuffer body) {
    CRC32 crc = new CRC32();
    crc.update(body.duplicate());
    return (int) crc.getValue();
  }

  public boolean isDictionary() {
    return header.type == PageType.DICTIONARY_PAGE;
  }

  public int getEntryCount() {
    return isDictionary()
        ? header.dictionary_page_header.num_values
        : header.type == PageType.DATA_PAGE
            ? header.data_page_header.num_values
            : header.data_page_header_v2.num_values;
  }

  /** The encoding of the values. */
  public Encoding getEncoding() {
    return isDictionary()
        ? header.dictionary_page_header.encoding
        : header.type == PageType.DATA_PAGE
            ? header.data_page_header.encoding
            : header.data_page_header_v2.encoding;
  }

  /** Whether this is a version 1 data page whose levels, if {@code column} has any, are RLE. */
  public boolean hasRleLevels(ColumnDescriptor column) {
    DataPageHeader data = header.data_page_header;
    return header.type == PageType.DATA_PAGE
        && (column.getMaxRepetitionLevel() == 0 || data.repetition_level_encoding == Encoding.RLE)
        && (column.getMaxDefinitionLevel() == 0 || data.definition_level_encoding == Encoding.RLE);
  }

  boolean hasSameBytes(Page other) {
    return getEncoding() == other.getEncoding()
        && getEntryCount() == other.getEntryCount()
        && header.uncompressed_page_size == other.header.uncompressed_page_size
        && body.equals(other.body);
  }

  /** Whether this data page holds dictionary ids instead of values. */
  public boolean hasDictionaryIds() {
    return isDictionaryEncoding(getEncoding());
  }

  public static boolean isDictionaryEncoding(Encoding encoding) {
    return encoding == Encoding.PLAIN_DICTIONARY || encoding == Encoding.RLE_DICTIONARY;
  }
}
