package dev.isomer.io.parquet.rewrite;

import dev.isomer.io.parquet.ParquetCodecFactory;
import dev.isomer.io.parquet.page.DecodedPage;
import dev.isomer.io.parquet.page.DictionaryBuilder;
import dev.isomer.io.parquet.page.Page;
import dev.isomer.io.parquet.page.PageBuilder;
import dev.isomer.io.parquet.page.ValueOrder;
import dev.isomer.io.parquet.page.ValueStatistics;
import dev.isomer.io.parquet.write.OutputSchema;
import dev.isomer.model.schema.TableDefinition;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a Parquet file in the form that {@link ChunkRewriter} transfers without decoding.
 * Each column gets one value, in any order, before {@link #endRow}. Top-level primitives can be
 * added without an object per value, through {@link #getPageBuilder}.
 */
public final class ColumnarWriter implements AutoCloseable {
  private static final int MAX_PAGE_ROWS = 20_000;
  private static final long MAX_BUFFERED_BYTES = 8 << 20;
  private static final long ROW_GROUP_BYTES = 32 << 20;
  private static final int ROWS_PER_SIZE_CHECK = 16;
  private static final CompressionCodec CODEC =
      ParquetCodecFactory.OUTPUT_CODEC.getParquetCompressionCodec();

  private record EncodedPage(Page page, int rowCount, ValueStatistics statistics) {}

  private final MessageType schema;
  private final CopyOutput fileOutput;
  // The file is one segment, so chunk offsets need no adjustment.
  private final SegmentOutput chunkOutput;
  private final FooterWriter footerWriter;
  private final List<LeafChunk> leaves = new ArrayList<>();
  private final int[] firstLeafIndexes;
  private int pageRowCount;
  private int groupRowCount;
  private long groupBytes;

  /** Closing the writer closes {@code out}. */
  public ColumnarWriter(OutputStream out, TableDefinition definition) {
    schema = OutputSchema.toMessageType(definition);
    schema.getColumns().forEach(column -> leaves.add(new LeafChunk(column)));
    firstLeafIndexes = new int[schema.getFieldCount()];
    for (int i = 1; i < firstLeafIndexes.length; i++) {
      firstLeafIndexes[i] = firstLeafIndexes[i - 1] + countLeaves(schema.getType(i - 1));
    }
    fileOutput = new CopyOutput(out, Optional.empty());
    chunkOutput = new SegmentOutput(fileOutput, 0);
    footerWriter = new FooterWriter(schema);
    try {
      chunkOutput.write(FooterWriter.MAGIC);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static int countLeaves(Type type) {
    return type.isPrimitive()
        ? 1
        : type.asGroupType().getFields().stream().mapToInt(ColumnarWriter::countLeaves).sum();
  }

  /** The column at {@code columnIndex} must be a primitive. */
  public PageBuilder getPageBuilder(int columnIndex) {
    return leaves.get(firstLeafIndexes[columnIndex]).pageBuilder;
  }

  /** Writes a row with one format-neutral value per column of the definition. */
  public void writeRow(List<? extends @Nullable Object> row) {
    writeFields(schema, row, 0, 0, 0);
    endRow();
  }

  public void writeValue(int columnIndex, @Nullable Object value) {
    writeField(schema.getType(columnIndex), value, firstLeafIndexes[columnIndex], 0, 0);
  }

  /**
   * Returns the index of the leaf that follows {@code field}.
   *
   * @param definitionLevel that of the parent of {@code field}
   */
  private int writeField(
      Type field, @Nullable Object value, int leafIndex, int repetitionLevel, int definitionLevel) {
    boolean isRequired = field.isRepetition(Type.Repetition.REQUIRED);
    if (value == null && isRequired) {
      throw new IllegalArgumentException("Null in the required field " + field.getName());
    } else if (value == null) {
      return writeNulls(field, leafIndex, repetitionLevel, definitionLevel);
    } else if (field.isPrimitive()) {
      leaves.get(leafIndex).pageBuilder.addValue(repetitionLevel, value);
      return leafIndex + 1;
    }
    int level = definitionLevel + (isRequired ? 0 : 1);
    return field.getLogicalTypeAnnotation() == null
        ? writeFields(field.asGroupType(), (List<?>) value, leafIndex, repetitionLevel, level)
        : writeElements(field.asGroupType(), (List<?>) value, leafIndex, repetitionLevel, level);
  }

  private int writeFields(
      GroupType group, List<?> values, int leafIndex, int repetitionLevel, int definitionLevel) {
    if (values.size() != group.getFieldCount()) {
      throw new IllegalArgumentException(values.size() + " values for " + group);
    }
    int nextLeafIndex = leafIndex;
    for (int i = 0; i < values.size(); i++) {
      nextLeafIndex =
          writeField(
              group.getType(i), values.get(i), nextLeafIndex, repetitionLevel, definitionLevel);
    }
    return nextLeafIndex;
  }

  private int writeElements(
      GroupType group, List<?> elements, int leafIndex, int repetitionLevel, int definitionLevel) {
    if (elements.isEmpty()) {
      return writeNulls(group, leafIndex, repetitionLevel, definitionLevel);
    }
    boolean isMap =
        group.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation;
    int nextLeafIndex = leafIndex;
    int level = repetitionLevel;
    for (Object element : elements) {
      nextLeafIndex =
          writeFields(
              group.getType(0).asGroupType(),
              isMap ? (List<?>) element : Collections.singletonList(element),
              leafIndex,
              level,
              definitionLevel + 1);
      level = leaves.get(leafIndex).repetitionLevels[definitionLevel + 1];
    }
    return nextLeafIndex;
  }

  private int writeNulls(Type field, int leafIndex, int repetitionLevel, int definitionLevel) {
    int endIndex = leafIndex + countLeaves(field);
    for (int i = leafIndex; i < endIndex; i++) {
      leaves.get(i).pageBuilder.addNull(repetitionLevel, definitionLevel);
    }
    return endIndex;
  }

  public void endRow() {
    pageRowCount++;
    if (pageRowCount == MAX_PAGE_ROWS
        || (pageRowCount % ROWS_PER_SIZE_CHECK == 0 && getBufferedBytes() > MAX_BUFFERED_BYTES)) {
      try {
        flushPages(ROW_GROUP_BYTES);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private long getBufferedBytes() {
    long byteCount = 0;
    for (LeafChunk leaf : leaves) {
      byteCount += leaf.pageBuilder.getSizeInBytes();
    }
    return byteCount;
  }

  /** Encodes a page per leaf, and writes the row group if it has {@code minGroupBytes}. */
  private void flushPages(long minGroupBytes) throws IOException {
    for (int i = 0; i < leaves.size() && pageRowCount > 0; i++) {
      groupBytes += leaves.get(i).encodePage(pageRowCount);
    }
    groupRowCount += pageRowCount;
    pageRowCount = 0;
    if (groupRowCount > 0 && groupBytes >= minGroupBytes) {
      long startOffset = fileOutput.getPos();
      List<WrittenChunk> chunks = new ArrayList<>();
      for (LeafChunk leaf : leaves) {
        chunks.add(leaf.writeChunk());
      }
      footerWriter.addRowGroup(groupRowCount, startOffset, fileOutput.getPos(), chunks);
      groupRowCount = 0;
      groupBytes = 0;
    }
  }

  /** Writes the buffered rows and the footer, and returns the size of the file. */
  public long finishFile() {
    try {
      flushPages(0);
      footerWriter.writeFooter(fileOutput);
      return fileOutput.getPos();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Without {@link #finishFile}, the file is incomplete. */
  @Override
  public void close() {
    try {
      fileOutput.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The pages of one leaf in the current row group, which wait for their dictionary page. */
  private final class LeafChunk {
    private final ColumnDescriptor column;
    private final PageBuilder pageBuilder;
    // By definition level, the repetition level of the field that has it.
    private final int[] repetitionLevels;
    private final List<EncodedPage> pages = new ArrayList<>();
    private DictionaryBuilder dictionary;

    LeafChunk(ColumnDescriptor column) {
      this.column = column;
      this.pageBuilder = new PageBuilder(column);
      this.dictionary = new DictionaryBuilder(column.getPrimitiveType());
      this.repetitionLevels = new int[column.getMaxDefinitionLevel() + 1];
      Type field = schema;
      int level = 0;
      for (String name : column.getPath()) {
        field = field.asGroupType().getType(name);
        if (!field.isRepetition(Type.Repetition.REQUIRED)) {
          level++;
          repetitionLevels[level] =
              repetitionLevels[level - 1] + (field.isRepetition(Type.Repetition.REPEATED) ? 1 : 0);
        }
      }
    }

    /** Returns the compressed size of the page. */
    int encodePage(int rowCount) throws IOException {
      DecodedPage entries = dictionary.encodePage(pageBuilder.buildPage());
      Page page = PageEncoder.encodeData(entries, Encoding.PLAIN_DICTIONARY, CODEC);
      pages.add(new EncodedPage(page, rowCount, entries.computeStatistics()));
      // A constant for the header and statistics limits the row groups of constant columns too.
      return page.body().remaining() + 256;
    }

    WrittenChunk writeChunk() throws IOException {
      ChunkWriter writer = new ChunkWriter(chunkOutput, column, CODEC);
      if (dictionary.getValues().size() > 0) {
        writer.writeDictionaryPage(
            PageEncoder.encodeDictionary(dictionary.getValues(), Encoding.PLAIN_DICTIONARY, CODEC));
      }
      ValueStatistics statistics = ValueStatistics.EMPTY;
      for (EncodedPage page : pages) {
        writer.writeDataPage(page.page(), page.rowCount(), page.statistics());
        statistics = statistics.merge(page.statistics(), ValueOrder.of(column.getPrimitiveType()));
      }
      pages.clear();
      dictionary = new DictionaryBuilder(column.getPrimitiveType());
      return writer.finishChunk(statistics, true).resolveOffsets(0);
    }
  }
}
