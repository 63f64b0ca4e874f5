package dev.isomer.hudi.write;

import dev.isomer.hudi.table.HudiPaths;
import dev.isomer.hudi.table.TimelineFile;
import dev.isomer.model.io.Storage;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes the files that a claimed commit record requires. Every step is idempotent and can run in
 * any process, and between steps readers see a valid version of the source.
 */
final class TimelineWriter {
  private static final String FENCE_FILE_NAME = "19700101000000000.clean.requested";

  private final Storage storage;
  private final HudiPaths paths;
  private final ListingStore listingStore;

  TimelineWriter(Storage storage, HudiPaths paths, ListingStore listingStore) {
    this.storage = storage;
    this.paths = paths;
    this.listingStore = listingStore;
  }

  private boolean hasLastCommit(CommitRecord commitRecord) {
    return storage
        .stat(paths.getMetaDirectory().resolve(commitRecord.getLatestEntry().getFileName()))
        .isPresent();
  }

  void completeCommit(CommitRecord commitRecord) {
    CommitRecord.PendingWrites pendingWrites = commitRecord.pendingWrites();
    boolean isRestart = pendingWrites.scope() == CommitRecord.RewriteScope.RESTART;
    // The properties and the listing cannot change atomically. Readers should see no table rather
    // than an inconsistent one.
    if (isRestart) {
      if (commitRecord.sequence() > 1 && !hasLastCommit(commitRecord)) {
        storage.deleteFile(paths.getPropertiesFile());
        deletePropertiesChecksum(paths);
      }
      replaceMetadataTableProperties();
      List<IndexedColumn> indexedColumns = commitRecord.partitionLayout().indexedColumns();
      if (!indexedColumns.isEmpty()) {
        storage.createIfAbsent(
            paths.root().resolve(TargetProperties.getIndexDefinitionPath(indexedColumns)),
            Storage.ContentWriter.of(TargetProperties.encodeIndexDefinition(indexedColumns)));
      }
      storage.createIfAbsent(
          paths.getMetaDirectory().resolve(FENCE_FILE_NAME),
          TimelineFileContents.encodeFencePlan());
    }
    pendingWrites.barrier().ifPresent(barrier -> writeCommit(commitRecord, barrier));
    if (pendingWrites.advancesRetention()) {
      String cleanInstant = getCleanInstant(commitRecord);
      storage.createIfAbsent(
          paths.getMetaDirectory().resolve(cleanInstant + ".clean"),
          TimelineFileContents.encodeClean(cleanInstant, commitRecord.earliestRetainedInstant()));
    }
    // From here on the new files are listed, but their instants are not yet visible to readers.
    storage.createIfAbsent(
        paths
            .getMetadataTablePaths()
            .getMetaDirectory()
            .resolve(commitRecord.listing().getLatestInstant() + ".deltacommit"),
        TimelineFileContents.encodeCommit("UPSERT_PREPPED", Map.of(), Optional.empty()));
    if (pendingWrites.scope() != CommitRecord.RewriteScope.APPEND
        || pendingWrites.advancesRetention()) {
      trimTimeline(commitRecord);
    }
    pendingWrites.commits().forEach(commit -> writeCommit(commitRecord, commit));
    if (isRestart) {
      storage.createIfAbsent(
          paths.getPropertiesFile(),
          TargetProperties.encodeTableProperties(
              listingStore.layout().table(), commitRecord.partitionLayout()));
    }
  }

  /** The table's properties go last, since only they are checked. */
  void replaceProperties(CommitRecord commitRecord) {
    replaceMetadataTableProperties();
    deletePropertiesChecksum(paths);
    storage.replaceFile(
        paths.getPropertiesFile(),
        TargetProperties.encodeTableProperties(
            listingStore.layout().table(), commitRecord.partitionLayout()));
  }

  private void replaceMetadataTableProperties() {
    deletePropertiesChecksum(paths.getMetadataTablePaths());
    storage.replaceFile(
        paths.getMetadataTablePaths().getPropertiesFile(),
        TargetProperties.encodeMetadataTableProperties(listingStore.layout().table()));
  }

  /** Spark leaves a Hadoop checksum file next to what it rewrites; new content would not match. */
  private void deletePropertiesChecksum(HudiPaths table) {
    if (table.root().isLocal()) {
      storage.deleteFile(table.getMetaDirectory().resolve(".hoodie.properties.crc"));
    }
  }

  private static String getCleanInstant(CommitRecord commitRecord) {
    return commitRecord.earliestRetainedInstant() + "001";
  }

  private void writeCommit(CommitRecord commitRecord, CommitRecord.PendingCommit commit) {
    long instant = commit.entry().instant();
    TimelineFileContents.RemovedFiles removedFiles =
        action ->
            listingStore.forEachRemovedFile(
                commitRecord.listing().logs(), instant, instant, action);
    storage.createIfAbsent(
        paths.getMetaDirectory().resolve(commit.entry().getFileName()),
        TimelineFileContents.encodeCommit(
            commit.operation(),
            commit.metadata(),
            commit.entry().isReplaceCommit() ? Optional.of(removedFiles) : Optional.empty()));
  }

  /**
   * Deletes oldest first, because Hudi treats a file as uncommitted if its instant falls in a
   * timeline gap.
   */
  void trimTimeline(CommitRecord commitRecord) {
    for (TimelineFile file : TimelineFile.listTimeline(storage, paths.getMetaDirectory())) {
      if (isObsolete(file, commitRecord)) {
        storage.deleteFile(file.entry().location());
      }
    }
  }

  static boolean isObsolete(TimelineFile file, CommitRecord commitRecord) {
    String oldestRetainedInstant =
        file.isClean()
            ? getCleanInstant(commitRecord)
            : Long.toString(commitRecord.timeline().get(0).instant());
    return file.completed() && file.time().compareTo(oldestRetainedInstant) < 0;
  }
}
