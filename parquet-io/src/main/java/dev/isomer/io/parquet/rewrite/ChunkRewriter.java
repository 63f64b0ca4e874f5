package dev.isomer.io.parquet.rewrite;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.io.parquet.page.DeletedRowCursor;
import dev.isomer.io.parquet.page.LeafMapping;
import dev.isomer.io.parquet.page.PagedFile;
import dev.isomer.io.parquet.page.StoredLeaf;
import dev.isomer.io.parquet.rewrite.RowGroupCopier.CopiedChunk;
import dev.isomer.model.IsomerException;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.model.io.Storage;
import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.model.schema.TableDefinition;
import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SortingColumn;

/**
 * Copies the live rows of one Parquet file chunk by chunk, holding one page per thread. The copy
 * has the original's row groups, indexes and sort order, and none of its key-value metadata.
 */
public final class ChunkRewriter {
  /**
   * Size thresholds, which tests reduce.
   *
   * @param segmentBytes how much of a row group one thread takes at a time
   * @param minServerCopyBytes the shortest range that the store is asked to copy
   */
  record Thresholds(int segmentBytes, long minServerCopyBytes) {
    static final Thresholds DEFAULT = new Thresholds(4 << 20, 16 << 20);
  }

  private static final int MAX_THREAD_COUNT = 8;

  private final Storage storage;
  private final SourceFile source;
  private final PagedFile file;
  private final LeafMapping mapping;
  private final List<ColumnDescriptor> columns;
  private final SourceIndexes indexes;

  private ChunkRewriter(Storage storage, SourceFile source, PagedFile file, LeafMapping mapping) {
    this.storage = storage;
    this.source = source;
    this.file = file;
    this.mapping = mapping;
    this.columns = mapping.schema().getColumns();
    this.indexes = new SourceIndexes(file);
  }

  /**
   * Returns empty if {@code source} can only be copied row by row.
   *
   * @param input how the table's readers read {@code source}
   * @param output the fields of {@code input}, in the same order, as the copy declares them
   */
  public static Optional<ChunkRewriter> planRewrite(
      Storage storage,
      SourceFile source,
      ParquetFooter footer,
      TableDefinition input,
      TableDefinition output) {
    try {
      PagedFile file = new PagedFile(storage, source.location(), footer);
      return LeafMapping.mapLeaves(file, input, source.partition(), output)
          .map(mapping -> new ChunkRewriter(storage, source, file, mapping));
    } catch (IOException | RuntimeException e) {
      throw IsomerException.createCorruptFileException("Parquet file", source.location(), e);
    }
  }

  /** Returns how many threads the copy can use, within {@code maxCount} and {@code heapBytes}. */
  public int selectThreadCount(int maxCount, long heapBytes) {
    long segmentCount = file.getFooter().getFileSize() / Thresholds.DEFAULT.segmentBytes();
    int threadCount =
        (int) Math.max(1, Math.min(Math.min(maxCount, MAX_THREAD_COUNT), segmentCount));
    while (threadCount > 1 && estimateHeapBytes(threadCount) > heapBytes) {
      threadCount--;
    }
    return threadCount;
  }

  /** Estimates the heap that {@link #writeCopy} takes, without the buffers of its stream. */
  public long estimateHeapBytes(int threadCount) {
    long bufferBytes =
        threadCount == 1 ? 0 : RowGroupCopier.getMaxBufferBytes(Thresholds.DEFAULT.segmentBytes());
    // The copy's footer is about as large as the original's.
    return (threadCount + 1) * file.estimateHeapBytes() + threadCount * bufferBytes;
  }

  /**
   * Writes the copy and closes {@code stream}, which is from {@link Storage#createFile}. Called at
   * most once.
   *
   * @param progress receives the number of bytes written, after each column chunk, on any thread
   */
  public void writeCopy(
      OutputStream stream, ParallelExecutor executor, int threadCount, LongConsumer progress) {
    writeCopy(stream, executor, threadCount, progress, Thresholds.DEFAULT);
  }

  void writeCopy(
      OutputStream stream,
      ParallelExecutor executor,
      int threadCount,
      LongConsumer progress,
      Thresholds thresholds) {
    Optional<Storage.RangeCopier> rangeCopier = storage.findRangeCopier(source.location(), stream);
    try (CopyOutput out = new CopyOutput(stream, rangeCopier)) {
      Optional<DeletedRows> allDeletedRows = source.deletedRows().get();
      Set<ColumnChunk> serverCopiedChunks =
          rangeCopier.isEmpty()
              ? Set.of()
              : ServerCopyPlanner.selectChunks(
                  file, mapping, allDeletedRows, thresholds.minServerCopyBytes());
      RowGroupCopier copier =
          new RowGroupCopier(
              file, mapping, serverCopiedChunks, out, thresholds.segmentBytes(), progress);
      if (serverCopiedChunks.isEmpty()) {
        out.write(FooterWriter.MAGIC);
      } else {
        // It merges with the first chunk's range, so that no upload has to precede that.
        out.appendRange(0, FooterWriter.MAGIC.length);
      }
      FooterWriter footerWriter = new FooterWriter(mapping.schema());
      DeletedRowCursor deletedRowCursor = new DeletedRowCursor(allDeletedRows);
      for (RowGroup rowGroup : file.getMetadata().row_groups) {
        BitSet deletedRows = deletedRowCursor.readRowGroup(rowGroup.num_rows);
        if (deletedRows.cardinality() < rowGroup.num_rows) {
          long startOffset = out.getPos();
          List<CopiedChunk> chunks =
              copier.copyChunks(rowGroup, deletedRows, executor, threadCount);
          RowGroup written =
              footerWriter.addRowGroup(
                  rowGroup.num_rows - deletedRows.cardinality(),
                  startOffset,
                  out.getPos(),
                  chunks.stream().map(CopiedChunk::written).toList());
          copyBloomFilters(out, chunks);
          copySortOrder(rowGroup, written);
        }
      }
      footerWriter.writeFooter(out);
    } catch (IOException | RuntimeException e) {
      throw IsomerException.createCorruptFileException("Parquet file", source.location(), e);
    } catch (OutOfMemoryError e) {
      throw IsomerException.createOutOfMemoryException("The Parquet file " + source.location(), e);
    }
  }

  private static void copyBloomFilters(CopyOutput out, List<CopiedChunk> chunks)
      throws IOException {
    for (CopiedChunk copied : chunks) {
      if (copied.copier() != null) {
        copied.copier().copyBloomFilter(out, copied.written().chunk().meta_data);
      }
    }
  }

  /** Keeps the longest prefix of the sorting columns that the copy is still sorted by. */
  private void copySortOrder(RowGroup rowGroup, RowGroup written) {
    for (int i = 0; i < rowGroup.getSorting_columnsSize(); i++) {
      SortingColumn sorting = rowGroup.sorting_columns.get(i);
      int index = findOutputIndex(sorting.column_idx);
      StoredLeaf leaf = index < 0 ? null : mapping.sources().get(index).leaf();
      if (leaf == null
          || !(leaf.isConverted()
              ? leaf.isTimeUnitConverted()
              : indexes.hasSameOrder(leaf, columns.get(index).getPrimitiveType()))) {
        return;
      }
      written.addToSorting_columns(new SortingColumn(sorting).setColumn_idx(index));
      // A coarser unit makes distinct values equal, and later columns do not order those.
      if (leaf.isConverted()
          && !leaf.getColumn().features().contains(EncodingFeature.MILLISECONDS)) {
        return;
      }
    }
  }

  private int findOutputIndex(int sourceLeafIndex) {
    for (int i = 0; i < columns.size(); i++) {
      StoredLeaf leaf = mapping.sources().get(i).leaf();
      if (leaf != null && leaf.getLeafIndex() == sourceLeafIndex) {
        return i;
      }
    }
    return -1;
  }
}
