package dev.isomer.io.parquet.page;

import dev.isomer.common.io.RangeInputStream;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.model.layout.PhysicalColumn;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;

/** A Parquet file whose column chunks are read one at a time, page by page. Not thread-safe. */
public final class PagedFile {
  private static final int TRAILER_BYTES = 8;
  private static final int MIN_REQUEST_BYTES = 64 * 1024;
  // A page is decoded as a whole, to about 32 bytes per entry with its copies.
  private static final long MAX_ENTRIES_PER_PAGE = 4 << 20;
  private static final int DECODED_BYTES_PER_ENTRY = 32;
  // The compressed, uncompressed, converted and re-encoded forms of a page.
  private static final int COPIES_PER_PAGE = 6;
  // The Thrift objects of a footer are this many times larger than their encoding.
  private static final int FOOTER_EXPANSION = 10;

  private final Storage storage;
  private final Location location;
  private final ParquetFooter footer;
  private final int footerLength;
  private final FileMetaData metadata;
  private final List<SchemaElement> leafElements;
  private final RangeInputStream pageStream;
  private final PageBuffers buffers = new PageBuffers();
  private long readAheadEnd = Long.MAX_VALUE;
  private long previousChunkOffset;
  private boolean isSequential = true;

  public PagedFile(Storage storage, Location location, ParquetFooter footer) throws IOException {
    this.storage = storage;
    this.location = location;
    this.footer = footer;
    ByteBuffer tail = footer.getTail().bytes().slice().order(ByteOrder.LITTLE_ENDIAN);
    int footerEnd = tail.limit() - TRAILER_BYTES;
    footerLength = tail.getInt(footerEnd);
    metadata =
        Util.readFileMetaData(
            ByteBufferInputStream.wrap(tail.slice(footerEnd - footerLength, footerLength)));
    leafElements =
        metadata.schema.stream()
            .skip(1)
            .filter(element -> element.isSetType() && element.num_children == 0)
            .toList();
    pageStream = openStream().enableBufferReuse();
  }

  private PagedFile(PagedFile other) {
    storage = other.storage;
    location = other.location;
    footer = other.footer;
    footerLength = other.footerLength;
    metadata = other.metadata;
    leafElements = other.leafElements;
    pageStream = openStream().enableBufferReuse();
  }

  /** Returns an instance with its own buffers, for another thread. */
  public PagedFile createDuplicate() {
    return new PagedFile(this);
  }

  /** Limits how far a request extends beyond the chunk that is being read. */
  public void setReadAheadEnd(long fileOffset) {
    readAheadEnd = fileOffset;
  }

  public Location getLocation() {
    return location;
  }

  public ParquetFooter getFooter() {
    return footer;
  }

  public FileMetaData getMetadata() {
    return metadata;
  }

  /** Returns a new stream, with its own buffer. It holds no resource. */
  public RangeInputStream openStream() {
    return new RangeInputStream(storage, location, footer.getTail(), MIN_REQUEST_BYTES);
  }

  /** Whether each page is in this file, is not encrypted, and can be decoded on its own. */
  public boolean isReadableByPage() {
    for (RowGroup rowGroup : metadata.row_groups) {
      if (rowGroup.num_rows > Integer.MAX_VALUE
          || !rowGroup.columns.stream().allMatch(this::isReadableByPage)) {
        return false;
      }
    }
    return !metadata.isSetEncryption_algorithm();
  }

  private boolean isReadableByPage(ColumnChunk chunk) {
    return chunk.isSetMeta_data()
        && (!chunk.isSetFile_path() || chunk.file_path.isEmpty())
        && chunk.meta_data.num_values / countDataPages(chunk.meta_data) <= MAX_ENTRIES_PER_PAGE
        && chunk.meta_data.encodings.stream().noneMatch(this::dependsOnPreviousPage);
  }

  /** Old parquet-java releases carried a value's prefix over from one page to the next. */
  private boolean dependsOnPreviousPage(Encoding encoding) {
    return encoding != null
        && CorruptDeltaByteArrays.requiresSequentialReads(
            metadata.created_by, org.apache.parquet.column.Encoding.valueOf(encoding.name()));
  }

  /** Returns 1 if the footer does not record the count. */
  private static long countDataPages(ColumnMetaData chunk) {
    long pageCount = 0;
    if (chunk.isSetEncoding_stats()) {
      for (PageEncodingStats stats : chunk.encoding_stats) {
        pageCount += stats.page_type == PageType.DICTIONARY_PAGE ? 0 : stats.count;
      }
    }
    return Math.max(1, pageCount);
  }

  /** Estimates the heap that the footer, the read buffer and one page in all its forms take. */
  public long estimateHeapBytes() {
    long maxPageBytes = 0;
    for (RowGroup rowGroup : metadata.row_groups) {
      for (ColumnChunk chunk : rowGroup.columns) {
        long chunkBytes =
            COPIES_PER_PAGE * chunk.meta_data.total_uncompressed_size
                + DECODED_BYTES_PER_ENTRY * chunk.meta_data.num_values;
        maxPageBytes = Math.max(maxPageBytes, chunkBytes / countDataPages(chunk.meta_data));
      }
    }
    return maxPageBytes
        + (long) FOOTER_EXPANSION * footerLength
        + Math.min(footer.getFileSize(), 2L * RangeInputStream.MAX_READ_AHEAD_BYTES);
  }

  ColumnDescriptor createDescriptor(PhysicalColumn column) {
    SchemaElement element = leafElements.get(column.firstLeafIndex());
    PrimitiveTypeName typeName =
        element.type == org.apache.parquet.format.Type.BYTE_ARRAY
            ? PrimitiveTypeName.BINARY
            : PrimitiveTypeName.valueOf(element.type.name());
    int length = typeName == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY ? element.type_length : 0;
    return new ColumnDescriptor(
        new String[] {element.name},
        new PrimitiveType(Repetition.OPTIONAL, typeName, length, element.name),
        column.repetitionLevel(),
        column.definitionLevel());
  }

  /** Starts reading a column chunk, which invalidates the previous reader. */
  public PageReader openChunk(RowGroup rowGroup, StoredLeaf leaf) throws IOException {
    ColumnMetaData chunk = rowGroup.columns.get(leaf.getLeafIndex()).meta_data;
    if (leaf.getColumn().repetitionLevel() == 0 && chunk.num_values != rowGroup.num_rows) {
      throw new IOException(
          "a row group declares %d rows, but column %s has %d values"
              .formatted(
                  rowGroup.num_rows, String.join(".", chunk.path_in_schema), chunk.num_values));
    }
    long offset = getChunkOffset(chunk);
    // Reading beyond a chunk saves requests only while chunks are read in the file's order.
    isSequential &= offset >= previousChunkOffset;
    previousChunkOffset = offset;
    pageStream.setPosition(
        offset, Math.max(offset + chunk.total_compressed_size, isSequential ? readAheadEnd : 0));
    return new PageReader(pageStream, buffers, leaf, chunk);
  }

  /** Returns the file offset of the first page of {@code chunk}. */
  public static long getChunkOffset(ColumnMetaData chunk) {
    return chunk.dictionary_page_offset > 0 && chunk.dictionary_page_offset < chunk.data_page_offset
        ? chunk.dictionary_page_offset
        : chunk.data_page_offset;
  }
}
