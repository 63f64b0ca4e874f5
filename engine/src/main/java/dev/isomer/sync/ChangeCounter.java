package dev.isomer.sync;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.Split;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.spi.format.TargetCommit;
import dev.isomer.table.FileInspector.InspectedFile;
import dev.isomer.table.FileSignature;
import dev.isomer.table.FileSignatureSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * Counts a commit's changes by the decision that a {@link FilePlanner} makes for each. Not
 * thread-safe.
 */
final class ChangeCounter {
  private static final FileSignatureSet.SignatureUsage SHARED_USAGE =
      new FileSignatureSet.SignatureUsage(true, OptionalLong.empty());

  private final FilePlanner filePlanner;
  private final SpilledChanges originalBuffer;
  private final Map<FileSignature, FileSignatureSet.SignatureUsage> usages = new LinkedHashMap<>();
  private final Map<String, FileCounts.CopyCounts> copiesByReason = new TreeMap<>();
  private final Map<Location, Long> writtenSizes = new HashMap<>();
  private List<Split<InspectedChange.Added>> originals = List.of();
  private long addCount;
  private long replaceCount;
  private long removeCount;
  private long sharedCount;
  private long patchedCount;
  private long replacementCount;

  private ChangeCounter(FilePlanner filePlanner, SpilledChanges originalBuffer) {
    this.filePlanner = filePlanner;
    this.originalBuffer = originalBuffer;
  }

  /** Appends the files that need a replacement file to {@code originalBuffer}. */
  static ChangeCounter countChanges(
      InspectedCommit commit,
      FilePlanner filePlanner,
      SpilledChanges originalBuffer,
      ParallelExecutor executor) {
    ChangeCounter total = new ChangeCounter(filePlanner, originalBuffer);
    executor
        .map(
            commit.changes(),
            ParallelExecutor.CORE_COUNT,
            split -> {
              ChangeCounter partial = new ChangeCounter(filePlanner, originalBuffer);
              split.open().drain(partial::countChange);
              return partial;
            })
        .forEach(total::mergeFrom);
    total.originals =
        Split.map(originalBuffer.takeNewSplits(), change -> (InspectedChange.Added) change);
    return total;
  }

  /**
   * Log records count as a patch: their replacement file has no original and does not count against
   * the copy limit.
   */
  static boolean isCopy(SourceFile file) {
    return file.content() != SourceFile.Content.LOG_RECORDS;
  }

  private void countChange(InspectedChange change) {
    if (!(change instanceof InspectedChange.Added added)) {
      removeCount++;
      return;
    }
    addCount += added.isNew() ? 1 : 0;
    replaceCount += added.isNew() ? 0 : 1;
    SourceFile file = added.getFile();
    FileSignature signature = added.inspectedFile().signature();
    Optional<String> reason = filePlanner.findCopyReason(added.inspectedFile());
    if (reason.isEmpty()) {
      usages.merge(signature, SHARED_USAGE, FileSignatureSet.SignatureUsage::merge);
      sharedCount += file.deletedRows().get().isEmpty() ? 1 : 0;
      patchedCount += file.deletedRows().get().isEmpty() ? 0 : 1;
      return;
    }
    RewritePlan rewritePlan = filePlanner.getRewritePlan(signature);
    if (rewritePlan.shreddedColumn().isPresent()) {
      throw new RefusedException(
          file.location()
              + " needs a copy, because "
              + reason.get()
              + ", but its variant column "
              + rewritePlan.shreddedColumn().get()
              + " is shredded and cannot be copied.",
          "Rewrite the table with variant shredding turned off.");
    }
    usages.merge(
        signature,
        new FileSignatureSet.SignatureUsage(false, OptionalLong.of(rewritePlan.fingerprint())),
        FileSignatureSet.SignatureUsage::merge);
    replacementCount++;
    originalBuffer.appendAll(List.of(added));
    if (isCopy(file)) {
      copiesByReason.merge(
          reason.get(),
          new FileCounts.CopyCounts(1, file.sizeInBytes()),
          FileCounts.CopyCounts::add);
    } else {
      patchedCount++;
    }
  }

  private void mergeFrom(ChangeCounter partial) {
    partial.usages.forEach(
        (signature, usage) ->
            usages.merge(signature, usage, FileSignatureSet.SignatureUsage::merge));
    partial.copiesByReason.forEach(
        (reason, counts) -> copiesByReason.merge(reason, counts, FileCounts.CopyCounts::add));
    addCount += partial.addCount;
    replaceCount += partial.replaceCount;
    removeCount += partial.removeCount;
    sharedCount += partial.sharedCount;
    patchedCount += partial.patchedCount;
    replacementCount += partial.replacementCount;
  }

  /**
   * Replaces the estimated size of a copy, which is that of {@code original}, by its actual size.
   * Calls of this method may be concurrent with each other.
   */
  synchronized void recordWrittenSize(InspectedFile original, long sizeInBytes) {
    SourceFile file = original.file();
    if (isCopy(file)) {
      writtenSizes.put(file.location(), sizeInBytes);
      copiesByReason.merge(
          filePlanner.findCopyReason(original).orElseThrow(),
          new FileCounts.CopyCounts(0, sizeInBytes - file.sizeInBytes()),
          FileCounts.CopyCounts::add);
    }
  }

  /** Returns the size of the copy of {@code file}, or an estimate until it is written. */
  long getCopySize(SourceFile file) {
    return writtenSizes.getOrDefault(file.location(), file.sizeInBytes());
  }

  Map<FileSignature, FileSignatureSet.SignatureUsage> getUsages() {
    return usages;
  }

  /** Returns the files that need a replacement file, without another pass over all changes. */
  List<Split<InspectedChange.Added>> getOriginals() {
    return originals;
  }

  /** Returns the number of replacement files to write. */
  long getReplacementCount() {
    return replacementCount;
  }

  TargetCommit.ChangeCounts getChangeCounts() {
    return new TargetCommit.ChangeCounts(addCount, replaceCount, removeCount);
  }

  FileCounts getFileCounts() {
    return new FileCounts(sharedCount, patchedCount, removeCount, copiesByReason);
  }
}
