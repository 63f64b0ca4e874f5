package dev.isomer.io.parquet.rewrite;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.io.parquet.page.LeafMapping;
import dev.isomer.io.parquet.page.PagedFile;
import dev.isomer.io.parquet.page.StoredLeaf;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongConsumer;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** Copies the chunks of row groups. Each thread takes a segment of adjacent columns at a time. */
final class RowGroupCopier {
  /** A chunk of the copy. {@code copier} is null if the original has no such column. */
  record CopiedChunk(WrittenChunk written, @Nullable StoredChunkCopier copier) {}

  /** The output columns from {@code startColumn} up to {@code endColumn}, exclusive. */
  private record Segment(int index, int startColumn, int endColumn, long readAheadEnd) {}

  /** The buffers of one thread. */
  private record Worker(PagedFile file, SourceIndexes indexes, SegmentOutput out) {}

  private final PagedFile file;
  private final LeafMapping mapping;
  private final List<ColumnDescriptor> columns;
  private final Set<ColumnChunk> serverCopiedChunks;
  private final CopyOutput out;
  private final int segmentBytes;
  private final LongConsumer progress;
  private final Queue<Worker> idleWorkers = new ConcurrentLinkedQueue<>();

  RowGroupCopier(
      PagedFile file,
      LeafMapping mapping,
      Set<ColumnChunk> serverCopiedChunks,
      CopyOutput out,
      int segmentBytes,
      LongConsumer progress) {
    this.file = file;
    this.mapping = mapping;
    this.columns = mapping.schema().getColumns();
    this.serverCopiedChunks = serverCopiedChunks;
    this.out = out;
    this.segmentBytes = segmentBytes;
    this.progress = progress;
  }

  /** A segment can be twice its nominal size, because it ends with a whole chunk. */
  static int getMaxBufferBytes(int segmentBytes) {
    return 2 * segmentBytes;
  }

  /** Returns one chunk per output column. */
  List<CopiedChunk> copyChunks(
      RowGroup rowGroup, BitSet deletedRows, ParallelExecutor executor, int threadCount) {
    SegmentSequencer sequencer = new SegmentSequencer();
    return executor
        .map(
            splitColumns(rowGroup, threadCount == 1 ? Long.MAX_VALUE : segmentBytes),
            threadCount,
            segment -> runSegment(rowGroup, deletedRows, segment, sequencer))
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private List<Segment> splitColumns(RowGroup rowGroup, long minBytes) {
    List<Segment> segments = new ArrayList<>();
    int startColumn = 0;
    long byteCount = 0;
    for (int i = 0; i < columns.size() - 1; i++) {
      StoredLeaf leaf = mapping.sources().get(i).leaf();
      if (leaf != null) {
        ColumnMetaData chunk = rowGroup.columns.get(leaf.getLeafIndex()).meta_data;
        byteCount += chunk.total_compressed_size;
        if (byteCount >= minBytes) {
          long endOffset = PagedFile.getChunkOffset(chunk) + chunk.total_compressed_size;
          segments.add(new Segment(segments.size(), startColumn, i + 1, endOffset));
          startColumn = i + 1;
          byteCount = 0;
        }
      }
    }
    segments.add(new Segment(segments.size(), startColumn, columns.size(), Long.MAX_VALUE));
    return segments;
  }

  private List<CopiedChunk> runSegment(
      RowGroup rowGroup, BitSet deletedRows, Segment segment, SegmentSequencer sequencer) {
    boolean isComplete = false;
    try {
      Worker worker = Objects.requireNonNullElseGet(idleWorkers.poll(), this::createWorker);
      worker.file().setReadAheadEnd(segment.readAheadEnd());
      worker.out().startSegment(sequencer, segment.index());
      List<CopiedChunk> chunks = copySegment(rowGroup, deletedRows, segment, worker);
      idleWorkers.add(worker);
      isComplete = true;
      return chunks;
    } catch (CancellationException otherSegmentFailed) {
      // The executor throws that segment's failure.
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    } finally {
      if (!isComplete) {
        sequencer.cancelSegments();
      }
    }
  }

  private Worker createWorker() {
    PagedFile duplicate = file.createDuplicate();
    return new Worker(
        duplicate,
        new SourceIndexes(duplicate),
        new SegmentOutput(out, getMaxBufferBytes(segmentBytes)));
  }

  private List<CopiedChunk> copySegment(
      RowGroup rowGroup, BitSet deletedRows, Segment segment, Worker worker) throws IOException {
    List<WrittenChunk.Relative> chunks = new ArrayList<>();
    List<@Nullable StoredChunkCopier> copiers = new ArrayList<>();
    for (int i = segment.startColumn(); i < segment.endColumn(); i++) {
      StoredLeaf leaf = mapping.sources().get(i).leaf();
      StoredChunkCopier copier = null;
      WrittenChunk.Relative chunk;
      if (leaf == null) {
        chunk =
            ConstantChunkWriter.writeChunk(
                worker.out(),
                columns.get(i),
                PageEncoder.selectCodec(rowGroup.columns.get(0).meta_data.codec),
                mapping.sources().get(i).constant(),
                (int) rowGroup.num_rows - deletedRows.cardinality());
      } else {
        copier =
            new StoredChunkCopier(
                worker.file(), worker.indexes(), rowGroup, deletedRows, leaf, columns.get(i));
        chunk =
            serverCopiedChunks.contains(rowGroup.columns.get(leaf.getLeafIndex()))
                ? copier.copyChunkAsRange(worker.out())
                : copier.copyChunk(worker.out());
      }
      chunks.add(chunk);
      copiers.add(copier);
      progress.accept(chunk.metadata().total_compressed_size);
    }
    long segmentOffset = worker.out().finishSegment();
    List<CopiedChunk> copiedChunks = new ArrayList<>();
    for (int i = 0; i < chunks.size(); i++) {
      copiedChunks.add(
          new CopiedChunk(chunks.get(i).resolveOffsets(segmentOffset), copiers.get(i)));
    }
    return copiedChunks;
  }
}
