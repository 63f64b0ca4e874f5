package dev.isomer.sync;

import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.Split;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.file.FileKey;
import dev.isomer.model.file.ReplacementFileName;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.option.ByteSize;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.storage.PathAllowlist;
import dev.isomer.table.FileJoin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Checks that a target's live copies come from allowed locations and stay within the limit. The
 * limit is checked twice: with the sizes of the originals before any file is copied, and with the
 * sizes written before the copies are published.
 */
final class CopyLimitChecker {
  /** Below this size, the extra copies cost less than comparing the file sets. */
  private static final long MAX_SUPERSEDED_BYTES = 4 << 20;

  private CopyLimitChecker() {}

  /**
   * Whether replaying {@code commits} would write more than 4 MiB, or more than the copy limit, of
   * copies that a later one of them replaces or removes.
   */
  static boolean hasExcessiveSupersededCopies(List<PlannedCommit> commits, SyncRequest request) {
    long limitBytes = Math.min(request.options().copyLimit(), MAX_SUPERSEDED_BYTES);
    long writtenBytes =
        commits.stream()
            .mapToLong(
                planned -> planned.changeCounter().getFileCounts().getTotalCopies().sizeInBytes())
            .sum();
    return commits.size() > 1
        && writtenBytes > limitBytes
        && writtenBytes - computeExactTotals(commits, new HashMap<>()).get(commits.size() - 1)
            > limitBytes;
  }

  /**
   * Returns an upper bound on the bytes of live copies after each commit.
   *
   * @param previousCopiedBytes that bound for the target's current version
   * @throws RefusedException if the last commit would exceed the limit
   */
  static List<Long> checkCopyLimit(
      List<PlannedCommit> commits,
      long previousCopiedBytes,
      TableTarget target,
      SyncRequest request) {
    long limitBytes = request.options().copyLimit();
    List<Long> copiedBytesByCommit = new ArrayList<>();
    FileCounts fileCounts = FileCounts.NONE;
    long copiedBytes = previousCopiedBytes;
    for (PlannedCommit planned : commits) {
      fileCounts = fileCounts.add(planned.changeCounter().getFileCounts());
      copiedBytes =
          (planned.commit().full() ? 0 : copiedBytes)
              + planned.changeCounter().getFileCounts().getTotalCopies().sizeInBytes();
      copiedBytesByCommit.add(copiedBytes);
    }
    if (fileCounts.copiesByReason().isEmpty() || copiedBytes <= limitBytes) {
      return copiedBytesByCommit;
    }
    // A limit of zero guarantees that nothing is copied, even for an intermediate version.
    if (limitBytes > 0 && !commits.get(0).commit().full()) {
      copiedBytesByCommit =
          computeExactTotals(
              commits, previousCopiedBytes > 0 ? loadLiveCopySizes(target) : new HashMap<>());
      copiedBytes = copiedBytesByCommit.get(copiedBytesByCommit.size() - 1);
    }
    if (copiedBytes > limitBytes) {
      throw createCopyLimitException(request, fileCounts, copiedBytes);
    }
    return copiedBytesByCommit;
  }

  /** Throws {@link RefusedException} if a file to be copied is not in an allowed location. */
  static void requireCopyable(PlannedCommit planned, SyncRequest request) {
    if (planned.changeCounter().getFileCounts().copiesByReason().isEmpty()) {
      return;
    }
    PathAllowlist allowlist =
        new PathAllowlist(
            request.storage(), request.options().formatOptions(), CommonOptions.ALLOW_COPY_FROM);
    Split.drain(
        planned.changeCounter().getOriginals(),
        original -> {
          if (ChangeCounter.isCopy(original.getFile())) {
            allowlist.requireCopyable(original.location(), request.getSource().getDataLocation());
          }
        });
  }

  private static boolean isCopied(InspectedChange change, PlannedCommit planned) {
    return change instanceof InspectedChange.Added added
        && ChangeCounter.isCopy(added.getFile())
        && planned.filePlanner().findCopyReason(added.inspectedFile()).isPresent();
  }

  private static Map<FileKey, Long> loadLiveCopySizes(TableTarget target) {
    Map<FileKey, Long> sizes = new HashMap<>();
    Set<Location> directories = Set.copyOf(target.listCopyDirectories());
    try (TableSource published = target.openPublishedSnapshot();
        SourceCommit snapshot = published.readSnapshot(published.loadLatestPosition())) {
      Split.drain(
          FileJoin.getFiles(snapshot),
          file ->
              ReplacementFileName.parse(file.location())
                  .filter(replacementName -> directories.contains(file.location().getParent()))
                  .ifPresent(
                      replacementName ->
                          sizes.put(replacementName.sourceKey(), file.sizeInBytes())));
    }
    return sizes;
  }

  private static List<Long> computeExactTotals(
      List<PlannedCommit> commits, Map<FileKey, Long> sizes) {
    AtomicLong copiedBytes =
        new AtomicLong(sizes.values().stream().mapToLong(Long::longValue).sum());
    List<Long> copiedBytesByCommit = new ArrayList<>();
    for (PlannedCommit planned : commits) {
      Split.drain(
          planned.commit().changes(),
          change -> {
            FileKey key = FileKey.of(change.location());
            copiedBytes.addAndGet(-Objects.requireNonNullElse(sizes.remove(key), 0L));
            if (change instanceof InspectedChange.Added added && isCopied(change, planned)) {
              long copySize = planned.changeCounter().getCopySize(added.getFile());
              sizes.put(key, copySize);
              copiedBytes.addAndGet(copySize);
            }
          });
      copiedBytesByCommit.add(copiedBytes.get());
    }
    return copiedBytesByCommit;
  }

  private static RefusedException createCopyLimitException(
      SyncRequest request, FileCounts fileCounts, long requiredBytes) {
    return new RefusedException(
        request.getSource().getLocation()
            + " needs "
            + ByteSize.format(requiredBytes)
            + " of corrected copies, over the limit of "
            + ByteSize.format(request.options().copyLimit())
            + ", because "
            + String.join("; ", fileCounts.copiesByReason().keySet())
            + ".",
        "Allow them with --copy-limit "
            + ByteSize.format(requiredBytes)
            + ", or rewrite those files with the source's engine.");
  }
}
