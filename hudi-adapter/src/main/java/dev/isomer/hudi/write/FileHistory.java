package dev.isomer.hudi.write;

import dev.isomer.model.Location;
import dev.isomer.model.file.FileKey;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The validity intervals of one source file in the table, either shared or through replacement
 * files.
 */
final class FileHistory {
  private record StagedChange(long instant, @Nullable ListedFile file) {}

  private final List<ListedFile> intervals = new ArrayList<>(1);
  private final List<StagedChange> changes = new ArrayList<>(1);

  /**
   * Adds a listing record, in any order. A record that closes an interval supersedes the one that
   * opened it.
   */
  void addListedEntry(ListedFile record) {
    for (int i = 0; i < intervals.size(); i++) {
      ListedFile existing = intervals.get(i);
      if (existing.isSameFileGroup(record) && existing.addedAt() == record.addedAt()) {
        intervals.set(i, existing.isLive() ? record : existing);
        return;
      }
    }
    intervals.add(record);
  }

  /**
   * Adds the next change. {@code file} represents the source file from {@code instant} on, or is
   * null for a removal.
   */
  void addStagedChange(long instant, @Nullable ListedFile file) {
    changes.add(new StagedChange(instant, file));
  }

  void replayChanges(FileKey key, Location root, ChangeSummary summary) {
    ListedFile listedLiveEntry =
        intervals.isEmpty()
            ? null
            : intervals.stream().filter(ListedFile::isLive).findFirst().orElse(null);
    ListedFile liveEntry = listedLiveEntry;
    for (int i = 0; i < changes.size(); i++) {
      long instant = changes.get(i).instant();
      ListedFile nextEntry = changes.get(i).file();
      boolean isSuperseded = i + 1 < changes.size() && changes.get(i + 1).instant() == instant;
      if (isSuperseded) {
        continue;
      }
      if (liveEntry != null && nextEntry != null && liveEntry.isSameFileGroup(nextEntry)) {
        // A file in a plain Parquet directory can be overwritten under the same name. Only a
        // rewritten listing can record that.
        ListedFile updatedEntry = nextEntry.withInterval(liveEntry.addedAt(), ListedFile.LIVE);
        if (!updatedEntry.equals(liveEntry)) {
          summary.markReAddedFile();
        }
        liveEntry = updatedEntry;
        continue;
      }
      if (liveEntry != null) {
        ListedFile closedEntry = liveEntry.withInterval(liveEntry.addedAt(), instant);
        intervals.add(closedEntry);
        summary.addRecord(key, closedEntry);
      }
      if (nextEntry != null && hasClosedInterval(nextEntry)) {
        summary.markReAddedFile();
      }
      liveEntry = nextEntry == null ? null : nextEntry.withInterval(instant, ListedFile.LIVE);
    }
    if (liveEntry != null && (listedLiveEntry == null || !liveEntry.equals(listedLiveEntry))) {
      intervals.add(liveEntry);
      summary.addRecord(key, liveEntry);
    }
    reportUnused(root, summary);
  }

  private boolean hasClosedInterval(ListedFile file) {
    return !intervals.isEmpty()
        && intervals.stream()
            .anyMatch(interval -> !interval.isLive() && interval.isSameFileGroup(file));
  }

  private void reportUnused(Location root, ChangeSummary summary) {
    for (StagedChange change : changes) {
      ListedFile file = change.file();
      if (file != null
          && file.isReplacementFile(root)
          && intervals.stream().noneMatch(file::isSameFileGroup)) {
        summary.addUnusedReplacementFile(file.getLocation(root));
      }
    }
  }
}
