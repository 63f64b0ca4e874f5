package dev.isomer.hudi.write;

import static java.util.Objects.requireNonNull;

import dev.isomer.common.collect.SortedLongSet;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.common.spill.SpilledLocations;
import dev.isomer.hudi.table.HudiPaths;
import dev.isomer.hudi.table.TimelineFile;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.Split;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.format.FileCleaner;
import dev.isomer.spi.format.MaintenanceTask;
import dev.isomer.spi.format.ManagedFile;
import dev.isomer.spi.format.TargetMaintenance;
import dev.isomer.storage.DirectoryWalker;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Names the files that a Hudi target owns, and plans the deletion of those that only superseded
 * commit records need: replacement files, links, old slices and the records themselves.
 */
final class HudiMaintenance implements TargetMaintenance {
  private final Storage storage;
  private final ParallelExecutor executor;
  private final HudiPaths paths;
  private final ListingStore listingStore;
  private final CommitRecordStore recordStore;
  private final DataFileLinks links;
  private final NavigableMap<Long, CommitRecord> supersededRecords = new TreeMap<>();
  private @Nullable CommitRecord currentRecord;

  HudiMaintenance(
      Storage storage,
      ParallelExecutor executor,
      HudiPaths paths,
      ListingStore listingStore,
      CommitRecordStore recordStore,
      DataFileLinks links) {
    this.storage = storage;
    this.executor = executor;
    this.paths = paths;
    this.listingStore = listingStore;
    this.recordStore = recordStore;
    this.links = links;
  }

  @Override
  public void listManagedFiles(Consumer<ManagedFile> action) {
    TargetLayout layout = listingStore.layout();
    ManagedFileLister lister =
        new ManagedFileLister(
            storage,
            executor,
            listingStore,
            file ->
                action.accept(
                    new ManagedFile(
                        file,
                        layout.isLink(file.getName())
                            ? ManagedFile.Kind.LINK
                            : ManagedFile.Kind.COPY)));
    if (layout.isLinked()) {
      lister.listLinkedFiles(paths.root());
    } else {
      CopyDirectories.listDirectories(storage, executor, paths.root()).forEach(lister::listCopies);
    }
    DirectoryWalker.forEachFile(
        storage,
        paths.getMetaDirectory(),
        file -> action.accept(new ManagedFile(file, ManagedFile.Kind.METADATA)));
  }

  @Override
  public List<Location> listManagedDirectories() {
    if (listingStore.layout().isLinked()) {
      return List.of(paths.root());
    }
    List<Location> directories =
        new ArrayList<>(CopyDirectories.listDirectories(storage, executor, paths.root()));
    directories.add(paths.getMetaDirectory());
    return directories;
  }

  @Override
  public void deleteFiles(List<Location> files) {
    storage.deleteFiles(files);
    files.forEach(listingStore::evictCachedKeys);
  }

  /**
   * Schedules the cleanup of those {@code records} that precede {@code current}, which readers see.
   */
  void scheduleCleanup(List<CommitRecord> records, CommitRecord current) {
    currentRecord = current;
    for (CommitRecord record : records) {
      if (record.sequence() < current.sequence()) {
        supersededRecords.put(record.sequence(), record);
      }
    }
  }

  /** Forgets the scheduled cleanup. Its records remain in storage, so a reload finds them. */
  void cancelCleanup() {
    supersededRecords.clear();
  }

  @Override
  public List<MaintenanceTask> planPendingTasks() {
    List<MaintenanceTask> tasks = takeCleanupTasks();
    if (!tasks.isEmpty()) {
      tasks.add(planLinkRepair(requireNonNull(currentRecord)));
    }
    return tasks;
  }

  /**
   * Plans the maintenance that follows the commit of {@code committed}.
   *
   * @param unusedCopies the replacement files of staged commits that were merged into later ones
   * @param sweepsOrphans false if a concurrent writer has already superseded {@code committed}
   */
  List<MaintenanceTask> planCommitTasks(
      CommitRecord committed, List<Split<Location>> unusedCopies, boolean sweepsOrphans) {
    List<MaintenanceTask> tasks = takeCleanupTasks();
    tasks.add(
        new MaintenanceTask("delete unused copies", cleaner -> cleaner.deleteFiles(unusedCopies)));
    if (sweepsOrphans) {
      tasks.add(
          new MaintenanceTask(
              "delete orphan files",
              cleaner ->
                  cleaner.deleteOrphans(
                      List.of(action -> listReferencedFiles(committed, action)))));
    }
    tasks.add(planLinkRepair(committed));
    return tasks;
  }

  private void listReferencedFiles(CommitRecord commitRecord, Consumer<Location> action) {
    for (CommitRecord.ListingLogFile log : commitRecord.listing().logs()) {
      listingStore.readLog(log).forEach(file -> action.accept(file.getLocation(paths.root())));
    }
  }

  private List<MaintenanceTask> takeCleanupTasks() {
    List<MaintenanceTask> tasks = new ArrayList<>();
    for (CommitRecord previous : supersededRecords.values()) {
      CommitRecord current = requireNonNull(currentRecord);
      tasks.add(
          new MaintenanceTask(
              "delete the files of expired commits",
              cleaner -> cleanUp(previous, current, cleaner)));
    }
    supersededRecords.clear();
    return tasks;
  }

  /**
   * Must follow every deletion of links: a concurrent writer may have added the same file again. It
   * creates its links after its commit record, so either it or this task creates the link last.
   */
  private MaintenanceTask planLinkRepair(CommitRecord commitRecord) {
    return new MaintenanceTask(
        "restore the links of a concurrent commit",
        cleaner -> {
          if (listingStore.layout().isLinked()
              && !recordStore.hasNoRecordAfter(commitRecord.sequence())) {
            restoreLinks();
          }
        });
  }

  /** Creates or corrects the links of the latest commit record in storage. */
  void restoreLinks() {
    if (listingStore.layout().isLinked()) {
      recordStore.readAll().stream().reduce((older, newer) -> newer).ifPresent(links::restoreLinks);
    }
  }

  /** Deletes {@code previous} last, so that an interrupted cleanup is resumed. */
  private void cleanUp(CommitRecord previous, CommitRecord current, FileCleaner cleaner) {
    // A record that was claimed too late was never published, so its contents are invalid.
    if (current.listing().instants().contains(previous.listing().getLatestInstant())) {
      try (SpilledLocations obsoleteFiles = new SpilledLocations()) {
        findObsoleteFiles(
            previous,
            current,
            file -> {
              if (isManagedFile(file)) {
                obsoleteFiles.add(file.getLocation(paths.root()));
              }
            });
        cleaner.deleteFiles(obsoleteFiles.getSplits());
      }
      if (!previous.listing().baseInstant().equals(current.listing().baseInstant())) {
        deleteOldSlices(current.listing().instants().get(0), cleaner);
        if (!previous.partitionLayout().indexedColumns().isEmpty()) {
          String oldestRetainedInstant =
              current.partitionLayout().indexedColumns().isEmpty()
                  ? current.listing().baseInstant()
                  : current.listing().instants().get(0);
          cleaner.deleteFiles(
              List.of(Split.of(listingStore.listStatisticsSlicesBefore(oldestRetainedInstant))));
        }
      }
    }
    cleaner.deleteFiles(List.of(Split.of(List.of(recordStore.getLocation(previous.sequence())))));
  }

  private void findObsoleteFiles(
      CommitRecord previous, CommitRecord current, Consumer<ListedFile> action) {
    List<CommitRecord.ListingLogFile> logs = current.listing().logs();
    if (current.earliestRetainedInstant() > previous.earliestRetainedInstant()) {
      listingStore.forEachRemovedFile(
          logs, previous.earliestRetainedInstant() + 1, current.earliestRetainedInstant(), action);
    }
    if (!previous.listing().baseInstant().equals(current.listing().baseInstant())) {
      SortedLongSet retainedPathHashes =
          new SortedLongSet(
              hashes ->
                  forEachReplacementFile(logs, file -> hashes.accept(file.computePathHash())));
      for (CommitRecord.ListingLogFile log : previous.listing().logs()) {
        try {
          forEachReplacementFile(
              List.of(log),
              file -> {
                if (!retainedPathHashes.contains(file.computePathHash())) {
                  action.accept(file);
                }
              });
        } catch (MissingFileException e) {
          // The table was rebuilt because this log was missing. Nothing else references its
          // replacement files.
        }
      }
    }
  }

  private void forEachReplacementFile(
      List<CommitRecord.ListingLogFile> logs, Consumer<ListedFile> action) {
    for (CommitRecord.ListingLogFile log : logs) {
      listingStore.readLog(log).stream().filter(this::isManagedFile).forEach(action);
    }
  }

  private boolean isManagedFile(ListedFile file) {
    return listingStore.layout().isLink(file.path()) || file.isReplacementFile(paths.root());
  }

  // The previous slice is retained for readers that are still using it.
  private void deleteOldSlices(String oldestRetainedInstant, FileCleaner cleaner) {
    cleaner.deleteFiles(List.of(Split.of(listingStore.listSlicesBefore(oldestRetainedInstant))));
    List<Location> commits =
        TimelineFile.listTimeline(storage, paths.getMetadataTablePaths().getMetaDirectory())
            .stream()
            .filter(file -> file.time().compareTo(oldestRetainedInstant) < 0)
            .map(file -> file.entry().location())
            .toList();
    cleaner.deleteFiles(List.of(Split.of(commits)));
  }
}
