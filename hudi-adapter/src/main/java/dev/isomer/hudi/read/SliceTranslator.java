package dev.isomer.hudi.read;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.hudi.bridge.HoodieStorageAdapter;
import dev.isomer.io.parquet.footer.FooterReader;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.model.io.Storage;
import dev.isomer.model.layout.FileSchema;
import dev.isomer.storage.PathAllowlist;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.apache.hudi.common.model.BaseFile;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;

/** Converts the file slices of one version to source files. Thread-safe. */
final class SliceTranslator {
  /** The size given to a file that a clean has deleted, or is about to. */
  static final long CLEANED_FILE_SIZE = -1;

  private static final long HEAP_PER_MERGE = 200 << 20;

  // Each merge holds a row group and a log record buffer, so the limit is shared by all tables.
  private static final Semaphore MERGE_PERMITS =
      new Semaphore(
          (int)
              Math.max(
                  1,
                  Math.min(
                      ParallelExecutor.CORE_COUNT,
                      Runtime.getRuntime().maxMemory() / HEAP_PER_MERGE)));

  private final Storage storage;
  private final HudiVersion version;
  private final boolean includeLogs;
  private final Map<String, Map<String, Long>> committedLogSizes;
  private final PathAllowlist copyAllowlist;
  private final MergedRows mergedRows;
  private final ChangeSpill changes;
  private final Map<String, Boolean> remappedInstants = new ConcurrentHashMap<>();

  SliceTranslator(
      Storage storage,
      ParallelExecutor executor,
      HudiVersion version,
      boolean includeLogs,
      PathAllowlist copyAllowlist,
      MergedRows mergedRows,
      ChangeSpill changes) {
    this.copyAllowlist = copyAllowlist;
    this.storage = storage;
    this.version = version;
    this.includeLogs = includeLogs;
    this.committedLogSizes =
        includeLogs
            ? version.readCommittedLogSizes(executor, storage.getReadConcurrency(version.getRoot()))
            : Map.of();
    this.mergedRows = mergedRows;
    this.changes = changes;
    if (!version.getSchema().hasMillisTimestamps()) {
      remappedInstants.put(version.getWatermark().getLatestInstant(), false);
    }
  }

  /** Returns the log files that must exist, by partition, even if no listing includes them. */
  Map<String, Map<String, Long>> getCommittedLogSizes() {
    return committedLogSizes;
  }

  /** Returns the location that represents the base file of {@code slice} in targets. */
  static Optional<Location> getBaseFileLocation(HudiVersion version, FileSlice slice) {
    return slice
        .getBaseFile()
        .toJavaOptional()
        .map(base -> BootstrapFiles.getLocation(selectDataFile(version, base)));
  }

  /** A bootstrapped file is shared, unless targets also need the meta fields of its skeleton. */
  private static BaseFile selectDataFile(HudiVersion version, HoodieBaseFile base) {
    return BootstrapFiles.findOriginal(base)
        .filter(original -> !version.getSchema().exposesMetaFields())
        .orElse(base);
  }

  /**
   * Records the files of {@code slice} and the files removed from its file group.
   *
   * @param previousFiles the files that represented the group before
   */
  void translate(FileSlice slice, Set<Location> previousFiles) {
    Set<Location> removedFiles = new HashSet<>(previousFiles);
    Optional<DeletedRows> supersededRows = Optional.empty();
    if (includeLogs && !LogBlockHeaders.getLogFiles(slice).isEmpty()) {
      supersededRows = translateLogs(slice, removedFiles);
    }
    Optional<Location> base = getBaseFileLocation(version, slice);
    if (base.isPresent()) {
      changes.addLiveFile(
          describeBaseFile(slice, base.get(), supersededRows), removedFiles.remove(base.get()));
    }
    removedFiles.forEach(changes::addRemovedFile);
  }

  private Optional<DeletedRows> translateLogs(FileSlice slice, Set<Location> removedFiles) {
    LogBlockHeaders logHeaders = new LogBlockHeaders(version, slice);
    logHeaders.checkNotTruncated(
        storage, committedLogSizes.getOrDefault(slice.getPartitionPath(), Map.of()));
    Optional<Location> mergedRowsLocation = logHeaders.getMergedRowsLocation();
    if (mergedRowsLocation.isEmpty()) {
      return Optional.empty();
    }
    SliceMerger merger = new SliceMerger(storage, version, slice, logHeaders);
    Optional<HoodieBaseFile> base = slice.getBaseFile().toJavaOptional();
    Optional<BaseFile> copiedOriginal =
        base.flatMap(BootstrapFiles::findOriginal).filter(original -> merger.canCombineRecords());
    Stream.concat(
            LogBlockHeaders.getLogFiles(slice).stream()
                .map(log -> HoodieStorageAdapter.toLocation(log.getPath())),
            Stream.concat(base.stream(), copiedOriginal.stream()).map(BootstrapFiles::getLocation))
        .forEach(file -> copyAllowlist.requireCopyable(file, version.getRoot()));
    SliceMerger.MergeResult mergeResult;
    MERGE_PERMITS.acquireUninterruptibly();
    try {
      mergeResult =
          merger.merge(mergedRows.create(mergedRowsLocation.get()), mergedRows::reportProgress);
    } catch (RuntimeException e) {
      Location log =
          HoodieStorageAdapter.toLocation(LogBlockHeaders.getLogFiles(slice).get(0).getPath());
      throw IsomerException.createCorruptFileException("file slice of", log, getRootCause(e));
    } finally {
      MERGE_PERMITS.release();
    }
    if (mergeResult.addedRowCount() > 0) {
      changes.addLiveFile(
          new ChangeSpill.SpilledFile(
              mergedRowsLocation.get(),
              SourceFile.Content.LOG_RECORDS,
              mergeResult.addedBytes(),
              OptionalLong.of(mergeResult.addedRowCount()),
              slice.getPartitionPath(),
              Optional.empty()),
          removedFiles.remove(mergedRowsLocation.get()));
    }
    return mergeResult.supersededRows();
  }

  private static Throwable getRootCause(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null || failure instanceof IsomerException ? failure : getRootCause(cause);
  }

  private ChangeSpill.SpilledFile describeBaseFile(
      FileSlice slice, Location file, Optional<DeletedRows> supersededRows) {
    HoodieBaseFile base = slice.getBaseFile().get();
    if (base.getFileSize() == CLEANED_FILE_SIZE) {
      throw new MissingFileException(file);
    }
    FooterReader footerReader = new FooterReader(storage);
    Optional<Location> original =
        BootstrapFiles.findOriginal(base).map(BootstrapFiles::getLocation);
    // All files of one write have the same schema, so one footer suffices.
    Boolean remapped = remappedInstants.get(base.getCommitTime());
    if (original.isPresent()) {
      FileSchema fileSchema = footerReader.readFooter(original.get()).getFileSchema();
      version.getSchema().checkPartitionColumnsReadable(original.get(), fileSchema);
      remapped =
          version.getSchema().exposesMetaFields()
              || version.getSchema().needsRemapping(fileSchema, base.getCommitTime());
      if (version.getSchema().exposesMetaFields()) {
        // The engine sees only the skeleton's location.
        copyAllowlist.requireCopyable(original.get(), version.getRoot());
      }
    } else if (remapped == null) {
      remapped =
          version
              .getSchema()
              .needsRemapping(footerReader.readFooter(file).getFileSchema(), base.getCommitTime());
      remappedInstants.put(base.getCommitTime(), remapped);
    }
    return new ChangeSpill.SpilledFile(
        file,
        remapped ? SourceFile.Content.REMAPPED_PARQUET : SourceFile.Content.PARQUET,
        selectDataFile(version, base).getFileSize(),
        remapped
            ? OptionalLong.of(footerReader.readFooter(file).getRowCount())
            : OptionalLong.empty(),
        slice.getPartitionPath(),
        supersededRows);
  }
}
