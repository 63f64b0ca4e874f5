package dev.isomer.hudi.write;

import dev.isomer.common.collect.SortedLongSet;
import java.util.List;
import java.util.function.Predicate;

/**
 * The names that a commit's new files share with each other or with listed files. Readers match
 * column statistics to files by name alone, in all partitions, so such files must have none.
 */
final class FileNameCollisions {
  private final SortedLongSet nameHashes;
  private boolean affectsIndexedFile;

  /**
   * Finds the collisions.
   *
   * @param isNew whether a record of {@code changes} adds a file to the listing
   * @param isRetained whether the listing keeps a record of {@code previousLogs}
   */
  FileNameCollisions(
      ListingStore store,
      List<CommitRecord.ListingLogFile> previousLogs,
      ChangeSummary changes,
      Predicate<ListedFile> isNew,
      Predicate<ListedFile> isRetained) {
    SortedLongSet.Builder builder = new SortedLongSet.Builder();
    changes.forEachRecord(
        (file, key) -> {
          if (isNew.test(file)) {
            builder.add(file.computeNameHash());
          }
        });
    long[] newHashes = builder.toSortedArray();
    nameHashes =
        new SortedLongSet(
            collisions -> {
              for (int i = 1; i < newHashes.length; i++) {
                if (newHashes[i] == newHashes[i - 1]) {
                  collisions.accept(newHashes[i]);
                }
              }
              for (CommitRecord.ListingLogFile log : previousLogs) {
                for (ListedFile file : store.readIfMayContainName(log, newHashes)) {
                  if (SortedLongSet.contains(newHashes, file.computeNameHash())
                      && isRetained.test(file)) {
                    collisions.accept(file.computeNameHash());
                    affectsIndexedFile |= file.hasStatistics();
                  }
                }
              }
            });
  }

  /** Whether a listed file has statistics that must go, which takes a rewrite of the listing. */
  boolean affectsIndexedFile() {
    return affectsIndexedFile;
  }

  ListedFile removeAmbiguousStatistics(ListedFile file) {
    return nameHashes.contains(file.computeNameHash())
        ? file.withStatistics(ListedFile.NO_STATISTICS)
        : file;
  }
}
