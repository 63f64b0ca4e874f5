package dev.isomer.sync;

import dev.isomer.common.concurrent.MemoryBudget;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.io.parquet.footer.FooterReader;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.io.parquet.rewrite.ChunkRewriter;
import dev.isomer.io.parquet.write.RowWriter;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.io.FileAccess;
import dev.isomer.model.io.Storage;
import dev.isomer.storage.LocalStorage;
import dev.isomer.table.LiveRows;
import dev.isomer.table.StoredCopies;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the live rows of a source file to a new Parquet file, within the memory budget: chunk by
 * chunk where that is possible, and otherwise row by row. Thread-safe.
 */
final class FileRewriter {
  private static final int ROWS_PER_PROGRESS_REPORT = 4096;

  private final SyncRequest request;
  private final MemoryBudget memoryBudget;
  private final int maxThreadsPerFile;
  private final LongConsumer progress;

  /**
   * Creates a rewriter whose files share the cores.
   *
   * @param concurrentFileCount how many files may be rewritten at once
   * @param progress repeatedly receives the number of bytes written since its last call
   */
  FileRewriter(SyncRequest request, long concurrentFileCount, LongConsumer progress) {
    this.maxThreadsPerFile =
        (int) ((ParallelExecutor.CORE_COUNT - 1) / Math.max(1, concurrentFileCount)) + 1;
    this.request = request;
    this.memoryBudget = request.executor().getMemoryBudget();
    this.progress = progress;
  }

  /** After a failure, {@code location} may hold a partial file, which the caller deletes. */
  void rewriteFile(SourceFile file, RewritePlan plan, Location location) {
    Optional<Location> localFile = request.getSource().findLocalParquetFile(file);
    Storage storage = localFile.isPresent() ? new LocalStorage() : request.storage();
    if (file.content() != SourceFile.Content.PARQUET && localFile.isEmpty()) {
      memoryBudget.runWithHeapBytes(
          MemoryBudget.estimateRowHeapBytes(file.sizeInBytes()),
          () ->
              rewriteRows(
                  LiveRows.open(storage, request.getSource(), file, plan.input()),
                  file,
                  plan,
                  location));
      return;
    }
    SourceFile input =
        new SourceFile(
            localFile.orElse(file.location()),
            SourceFile.Content.PARQUET,
            file.sizeInBytes(),
            file.rowCount(),
            file.partition(),
            file.stats(),
            file.deletedRows());
    ParquetFooter footer =
        new FooterReader(storage).readFooter(input.location(), input.sizeInBytes());
    Optional<ChunkRewriter> rewriter =
        ChunkRewriter.planRewrite(storage, input, footer, plan.input(), plan.output());
    if (rewriter.isPresent()) {
      int threadCount =
          rewriter
              .get()
              .selectThreadCount(maxThreadsPerFile, memoryBudget.getMaxReservationBytes());
      memoryBudget.runWithHeapBytes(
          rewriter.get().estimateHeapBytes(threadCount),
          () ->
              rewriter
                  .get()
                  .writeCopy(
                      createFile(location, file), request.executor(), threadCount, progress));
    } else {
      // Each column has a page being read and one being written, whatever the row group's size.
      long pageBytes = Math.min(3 * file.sizeInBytes(), (long) footer.getLeaves().size() << 20);
      memoryBudget.runWithHeapBytes(
          MemoryBudget.estimateRowHeapBytes(file.sizeInBytes()) + pageBytes,
          () ->
              rewriteRows(
                  LiveRows.skipDeletedRows(
                      file.deletedRows().get(),
                      RowReader.open(
                          storage, input.location(), footer, plan.input(), file.partition())),
                  file,
                  plan,
                  location));
    }
  }

  private void rewriteRows(
      Cursor<List<@Nullable Object>> rows, SourceFile file, RewritePlan plan, Location location) {
    try (rows;
        RowWriter writer = RowWriter.to(createFile(location, file), plan.output())) {
      long rowCount = 0;
      long reportedBytes = 0;
      for (List<@Nullable Object> row = rows.next(); row != null; row = rows.next()) {
        writer.write(row);
        if (++rowCount % ROWS_PER_PROGRESS_REPORT == 0) {
          progress.accept(writer.getSizeInBytes() - reportedBytes);
          reportedBytes = writer.getSizeInBytes();
        }
      }
    }
  }

  private OutputStream createFile(Location location, SourceFile original) {
    Optional<FileAccess> access =
        ChangeCounter.isCopy(original)
            ? request.storage().readAccess(original.location(), location)
            : Optional.empty();
    Storage storage = createRestrictedStorage(location);
    return access.isPresent()
        ? storage.createFile(location, access.get())
        : storage.createFile(location);
  }

  /** Replacement files are in the table or in a subdirectory of the user's output directory. */
  private Storage createRestrictedStorage(Location location) {
    return StoredCopies.restrictWrites(
        request.storage(),
        request.getSource().getLocation(),
        location,
        request.options().formatOptions());
  }
}
