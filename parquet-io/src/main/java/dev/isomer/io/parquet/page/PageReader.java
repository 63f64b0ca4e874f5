package dev.isomer.io.parquet.page;

import static java.util.Objects.requireNonNull;

import dev.isomer.common.io.RangeInputStream;
import dev.isomer.io.parquet.ParquetCodecFactory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * Reads the pages of one column chunk in order, and decodes those that the caller asks for. A data
 * page is valid until the next one is read, and its entries until the next one is decoded.
 */
public final class PageReader {
  private static final int[] NO_LEVELS = {};

  private final RangeInputStream in;
  private final PageBuffers buffers;
  private final StoredLeaf leaf;
  private final ColumnDescriptor column;
  private final CompressionCodecName codec;
  private long remainingEntryCount;
  private long pageOffset;
  private @Nullable Page dictionaryPage;
  private @Nullable ValueVector dictionary;
  private boolean[] isDictionaryIdSeen = {};
  private @Nullable PageReader readerWithSameDictionary;

  /** {@code in} is at the start of {@code chunk}. */
  PageReader(RangeInputStream in, PageBuffers buffers, StoredLeaf leaf, ColumnMetaData chunk) {
    this.buffers = buffers;
    this.in = in;
    this.leaf = leaf;
    this.column = leaf.getDescriptor();
    this.codec = CompressionCodecName.fromParquet(chunk.codec);
    this.remainingEntryCount = chunk.num_values;
  }

  /** Returns the next page, or null after the last. */
  public @Nullable Page readPage() throws IOException {
    while (remainingEntryCount > 0) {
      pageOffset = in.getPosition();
      PageHeader header = Util.readPageHeader(in);
      int size = header.compressed_page_size;
      Page page =
          new Page(
              header,
              header.type == PageType.DICTIONARY_PAGE
                  ? ByteBuffer.wrap(in.readBytes(size))
                  : in.readCheckedSlice(size));
      if (header.isSetCrc() && header.crc != Page.computeChecksum(page.body())) {
        throw new IOException("the checksum of the page at offset " + pageOffset + " is wrong");
      }
      if (page.isDictionary()) {
        if (dictionaryPage != null) {
          throw new IOException("a column chunk has two dictionary pages");
        }
        dictionaryPage = page;
        return page;
      } else if (header.type != PageType.INDEX_PAGE && page.getEntryCount() != 0) {
        remainingEntryCount -= page.getEntryCount();
        if (remainingEntryCount < 0 || page.getEntryCount() < 0) {
          throw new IOException("a column chunk's pages contradict its value count");
        }
        return page;
      }
    }
    return null;
  }

  /** The file offset of the header of the page that was read last. */
  public long getPageOffset() {
    return pageOffset;
  }

  /** The size of the page that was read last, with its header. */
  public int getPageSize() {
    return (int) (in.getPosition() - pageOffset);
  }

  /** Returns the next data page, or null after the last. */
  public @Nullable Page readDataPage() throws IOException {
    Page page = readPage();
    return page != null && page.isDictionary() ? readPage() : page;
  }

  /**
   * Whether {@code page} is known, without decoding it, to have the entries of {@code otherPage},
   * which {@code other} has read from a column with the same output type and levels.
   */
  public boolean hasSameContent(Page page, PageReader other, Page otherPage) {
    return codec == other.codec
        && !leaf.isConverted()
        && !other.leaf.isConverted()
        && page.hasSameBytes(otherPage)
        && (!page.hasDictionaryIds() || hasSameDictionary(other))
        && page.hasRleLevels(column)
        && otherPage.hasRleLevels(column);
  }

  @SuppressWarnings("ReferenceEquality") // Identity only saves the comparison.
  private boolean hasSameDictionary(PageReader other) {
    if (readerWithSameDictionary != other
        && dictionaryPage != null
        && other.dictionaryPage != null
        && dictionaryPage.hasSameBytes(other.dictionaryPage)) {
      readerWithSameDictionary = other;
    }
    return readerWithSameDictionary == other;
  }

  /**
   * Returns statistics of {@code entries}, which this reader decoded, that are complete only when
   * merged with the earlier results of this method.
   */
  public ValueStatistics computeIncrementalStatistics(DecodedPage entries) {
    return entries.computeStatistics(isDictionaryIdSeen);
  }

  /** Returns the dictionary, converted to the leaf's output type. */
  public ValueVector decodeDictionary() throws IOException {
    if (dictionary == null) {
      Page page = requireNonNull(dictionaryPage, "a column chunk lacks its dictionary page");
      // New buffers have the exact size, so that an invalid dictionary id is out of bounds.
      PageBuffers ownBuffers = new PageBuffers();
      dictionary =
          leaf.convertValues(
              ValueVector.decodePlain(
                  column.getPrimitiveType(),
                  decompress(page.body(), page.header().uncompressed_page_size, ownBuffers),
                  page.getEntryCount(),
                  ownBuffers));
      isDictionaryIdSeen = new boolean[dictionary.size()];
    }
    return dictionary;
  }

  /** Decodes a data page, and converts its values to the leaf's output type. */
  public DecodedPage decodePage(Page page) throws IOException {
    int entryCount = page.getEntryCount();
    int size = page.header().uncompressed_page_size;
    ByteBuffer data;
    int[] repetitionLevels;
    int[] definitionLevels;
    if (page.header().type == PageType.DATA_PAGE) {
      DataPageHeader header = page.header().data_page_header;
      data = decompress(page.body(), size, buffers);
      repetitionLevels =
          decodeLevelsV1(
              data, header.repetition_level_encoding, ValuesType.REPETITION_LEVEL, entryCount);
      definitionLevels =
          decodeLevelsV1(
              data, header.definition_level_encoding, ValuesType.DEFINITION_LEVEL, entryCount);
    } else {
      DataPageHeaderV2 header = page.header().data_page_header_v2;
      int levelBytes = header.repetition_levels_byte_length + header.definition_levels_byte_length;
      ByteBuffer body = page.body().slice();
      ByteBuffer levels = ByteBuffer.allocate(levelBytes).put(body.slice(0, levelBytes)).flip();
      repetitionLevels =
          decodeLevels(
              levels,
              header.repetition_levels_byte_length,
              ValuesType.REPETITION_LEVEL,
              entryCount);
      definitionLevels =
          decodeLevels(
              levels,
              header.definition_levels_byte_length,
              ValuesType.DEFINITION_LEVEL,
              entryCount);
      data =
          ParquetCodecFactory.decompressPage(
              header.is_compressed ? codec : CompressionCodecName.UNCOMPRESSED,
              body.position(levelBytes),
              size - levelBytes,
              buffers::getBytes);
    }
    int maxLevel = column.getMaxDefinitionLevel();
    int valueCount =
        maxLevel == 0 || buffers.isConstant(definitionLevels)
            ? entryCount
            : DecodedPage.countLevel(definitionLevels, entryCount, maxLevel);
    int[] ids = null;
    if (page.hasDictionaryIds()) {
      ids =
          HybridRle.decodeValues(
              data,
              valueCount == 0 ? 0 : data.get(),
              valueCount,
              buffers.integers.getArray(valueCount));
    }
    return new DecodedPage(
        column,
        entryCount,
        valueCount,
        repetitionLevels,
        definitionLevels,
        ids != null
            ? decodeDictionary()
            : leaf.convertValues(decodeValues(data, page.getEncoding(), valueCount)),
        ids);
  }

  private ByteBuffer decompress(ByteBuffer compressed, int size, PageBuffers target)
      throws IOException {
    return ParquetCodecFactory.decompressPage(codec, compressed, size, target::getBytes)
        .order(ByteOrder.LITTLE_ENDIAN);
  }

  private int getMaxLevel(ValuesType levelType) {
    return levelType == ValuesType.REPETITION_LEVEL
        ? column.getMaxRepetitionLevel()
        : column.getMaxDefinitionLevel();
  }

  private int[] decodeLevelsV1(ByteBuffer data, Encoding encoding, ValuesType levelType, int count)
      throws IOException {
    int maxLevel = getMaxLevel(levelType);
    if (maxLevel == 0 || encoding == Encoding.RLE) {
      return decodeLevels(data, maxLevel == 0 ? 0 : data.getInt(), levelType, count);
    }
    ByteBufferInputStream stream = ByteBufferInputStream.wrap(data.slice());
    ValuesReader reader = openLibraryReader(stream, encoding, levelType, count);
    data.position(data.position() + (int) stream.position());
    int[] levels = new int[count];
    Arrays.setAll(levels, index -> reader.readInteger());
    return levels;
  }

  private int[] decodeLevels(ByteBuffer data, int length, ValuesType levelType, int count) {
    ByteBuffer levels = data.duplicate().limit(data.position() + length);
    data.position(levels.limit());
    int maxLevel = getMaxLevel(levelType);
    boolean isDefinition = levelType == ValuesType.DEFINITION_LEVEL;
    if (maxLevel == 0) {
      return NO_LEVELS;
    } else if (isDefinition && HybridRle.hasLeadingRun(levels, maxLevel, count)) {
      return buffers.getConstantLevels(maxLevel, count);
    }
    int[] target =
        (isDefinition ? buffers.definitionLevels : buffers.repetitionLevels).getArray(count);
    return HybridRle.decodeValues(levels, HybridRle.getBitWidth(maxLevel), count, target);
  }

  private ValueVector decodeValues(ByteBuffer data, Encoding encoding, int count)
      throws IOException {
    PrimitiveType type = column.getPrimitiveType();
    if (encoding == Encoding.PLAIN || count == 0) {
      return ValueVector.decodePlain(type, data, count, buffers);
    }
    return switch (encoding) {
      case DELTA_BINARY_PACKED ->
          DifferenceDecoder.decodeIntegers(type, data, count, buffers.getSlots(count));
      case DELTA_BYTE_ARRAY ->
          DifferenceDecoder.decodeByteArrays(type, data, count, buffers.getSlots(count), true);
      case DELTA_LENGTH_BYTE_ARRAY ->
          DifferenceDecoder.decodeByteArrays(type, data, count, buffers.getSlots(count), false);
      default -> decodeWithLibrary(data, encoding, count);
    };
  }

  private ValueVector decodeWithLibrary(ByteBuffer data, Encoding encoding, int count)
      throws IOException {
    PrimitiveType type = column.getPrimitiveType();
    ValuesReader reader =
        openLibraryReader(
            ByteBufferInputStream.wrap(data.slice()), encoding, ValuesType.VALUES, count);
    return ValueVector.fromValues(
        type,
        count,
        index ->
            switch (type.getPrimitiveTypeName()) {
              case BOOLEAN -> reader.readBoolean();
              case INT32 -> reader.readInteger();
              case INT64 -> reader.readLong();
              case FLOAT -> reader.readFloat();
              case DOUBLE -> reader.readDouble();
              case INT96, BINARY, FIXED_LEN_BYTE_ARRAY -> reader.readBytes().toByteBuffer();
            });
  }

  private ValuesReader openLibraryReader(
      ByteBufferInputStream stream, Encoding encoding, ValuesType valuesType, int count)
      throws IOException {
    ValuesReader reader =
        org.apache.parquet.column.Encoding.valueOf(encoding.name())
            .getValuesReader(column, valuesType);
    reader.initFromPage(count, stream);
    return reader;
  }
}
