package dev.isomer.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.spill.SpillFile;
import dev.isomer.io.parquet.footer.FooterReader;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.model.file.FileKey;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.file.ReplacementFileName;
import dev.isomer.spi.format.TargetChange;
import dev.isomer.spi.format.TargetFile;
import dev.isomer.table.FileInspector;
import dev.isomer.table.FileInspector.InspectedFile;
import dev.isomer.table.FileInspector.MetadataTrust;
import dev.isomer.table.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * Writes the replacement files of a sequence of commits, and tracks them for deletion if the
 * commits are not published.
 */
final class ReplacementFileWriter implements AutoCloseable {
  private static final long HEAVY_THRESHOLD_BYTES = 64 << 20;

  private final SyncRequest request;
  private final FileRewriter fileRewriter;
  private final LongConsumer fileProgress;
  private final SpilledChanges changeBuffer = new SpilledChanges();
  private final SpillFile writtenFiles = new SpillFile();
  private final List<List<Split<Location>>> writtenByCommit = new ArrayList<>();

  ReplacementFileWriter(SyncRequest request, List<PlannedCommit> commits) {
    long replacementCount =
        commits.stream().mapToLong(planned -> planned.changeCounter().getReplacementCount()).sum();
    long originalBytes =
        commits.stream()
            .mapToLong(
                planned -> planned.changeCounter().getFileCounts().getTotalCopies().sizeInBytes())
            .sum();
    long maxFilesPerCommit =
        commits.stream()
            .mapToLong(planned -> planned.changeCounter().getReplacementCount())
            .max()
            .orElse(0);
    this.request = request;
    if (originalBytes > HEAVY_THRESHOLD_BYTES) {
      request.progress().startHeavyWork();
      this.fileProgress = fileCount -> {};
      this.fileRewriter =
          new FileRewriter(
              request,
              maxFilesPerCommit,
              request.progress().startTransfer("copying", originalBytes));
    } else {
      this.fileProgress =
          (replacementCount == 0 ? Progress.NONE : request.progress())
              .start("copying", replacementCount);
      // A count of 0 shows that a long merge has not stalled.
      this.fileRewriter =
          new FileRewriter(request, maxFilesPerCommit, byteCount -> fileProgress.accept(0));
    }
  }

  /** Writes the next commit's replacement files and returns its changes as target changes. */
  List<Split<TargetChange>> translateChanges(PlannedCommit planned) {
    writtenByCommit.add(List.of());
    FilePlanner filePlanner = planned.filePlanner();
    List<Split<InspectedChange>> changes = planned.commit().changes();
    boolean hasReplacements = planned.changeCounter().getReplacementCount() > 0;
    List<Split<TargetChange>> result =
        Split.map(
            changes,
            change -> {
              if (!(change instanceof InspectedChange.Added added)) {
                return new TargetChange.Remove(change.location());
              }
              return hasReplacements && needsCopy(added, filePlanner)
                  ? null
                  : toTargetChange(added, filePlanner.toSharedFile(added.inspectedFile()));
            });
    if (!hasReplacements) {
      return result;
    }
    try {
      writeReplacementFiles(planned);
    } finally {
      writtenByCommit.set(
          writtenByCommit.size() - 1,
          Split.map(writtenFiles.takeNewSplits(), bytes -> Location.of(new String(bytes, UTF_8))));
    }
    Function<InspectedChange, TargetChange> toReplacementChange =
        change -> {
          InspectedChange.Added replacement = (InspectedChange.Added) change;
          SourceFile file = replacement.getFile();
          return toTargetChange(
              replacement,
              FilePlanner.toTargetFile(
                  replacement.inspectedFile(), file.partition(), file.stats().get()));
        };
    return Stream.concat(
            result.stream(), Split.map(changeBuffer.takeNewSplits(), toReplacementChange).stream())
        .toList();
  }

  private static boolean needsCopy(InspectedChange.Added added, FilePlanner filePlanner) {
    return filePlanner.findCopyReason(added.inspectedFile()).isPresent();
  }

  private static TargetChange toTargetChange(InspectedChange.Added added, TargetFile file) {
    return added.isNew() ? new TargetChange.Add(file) : new TargetChange.Replace(file);
  }

  private void writeReplacementFiles(PlannedCommit planned) {
    FilePlanner filePlanner = planned.filePlanner();
    FileInspector replacementInspector =
        new FileInspector(
            request.storage(),
            new FooterReader(request.storage()),
            filePlanner.getWritePlan().getDefinition(),
            MetadataTrust.NOTHING);

    request
        .executor()
        .forEachBatch(
            planned.changeCounter().getOriginals(),
            request.getReadConcurrency(),
            1,
            batch -> {
              InspectedChange.Added original = batch.get(0);
              InspectedFile replacement =
                  replacementInspector.inspect(
                      writeReplacementFile(original.inspectedFile(), filePlanner));
              planned
                  .changeCounter()
                  .recordWrittenSize(original.inspectedFile(), replacement.file().sizeInBytes());
              changeBuffer.appendAll(
                  List.of(new InspectedChange.Added(replacement, original.isNew())));
              fileProgress.accept(1);
            });
  }

  private SourceFile writeReplacementFile(InspectedFile original, FilePlanner filePlanner) {
    SourceFile file = original.file();
    RewritePlan rewritePlan = filePlanner.getRewritePlan(original.signature());
    PartitionData partition = filePlanner.toTargetPartition(file);
    ReplacementFileName replacementName =
        new ReplacementFileName(
            FileKey.of(file.location()), DeletedRows.computeFingerprint(file.deletedRows().get()));
    // A directory without table metadata is commonly read with a recursive *.parquet glob.
    String fileName =
        request.getSource().mayReuseFileNames()
            ? replacementName.createGlobSafeFileName()
            : replacementName.newFileName();
    Location location =
        filePlanner.getWritePlan().getReplacementDirectory(partition).resolve(fileName);
    writtenFiles.append(location.toString().getBytes(UTF_8));
    fileRewriter.rewriteFile(file, rewritePlan, location);
    return new SourceFile(
        location,
        SourceFile.Content.PARQUET,
        0,
        OptionalLong.empty(),
        partition,
        () -> ColumnStats.NONE,
        Optional::empty);
  }

  boolean hasFiles() {
    return writtenByCommit.stream().anyMatch(files -> !files.isEmpty());
  }

  /** The replacement files written for the commit at {@code commitIndex}. */
  List<Split<Location>> getWrittenCopies(int commitIndex) {
    return writtenByCommit.get(commitIndex);
  }

  /** The replacement files, complete or partial, of the commits from {@code commitIndex} on. */
  List<Split<Location>> listCopiesFrom(int commitIndex) {
    return writtenByCommit.stream().skip(commitIndex).flatMap(List::stream).toList();
  }

  @Override
  public void close() {
    try (writtenFiles) {
      changeBuffer.close();
    }
  }
}
