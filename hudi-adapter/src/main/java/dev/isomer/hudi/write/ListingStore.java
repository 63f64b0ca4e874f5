package dev.isomer.hudi.write;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.collect.SortedLongSet;
import dev.isomer.hudi.table.HudiPaths;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.file.FileKey;
import dev.isomer.model.io.Storage;
import dev.isomer.storage.MissingFileChecker;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads and writes the metadata table's file groups: the listing and, if there are indexed columns,
 * the column statistics, whose slices and logs correspond to those of the listing.
 */
final class ListingStore {
  private static final String FILE_GROUP_ID = "files-0000-0";
  private static final String STATISTICS_FILE_GROUP_ID = "col-stats-0000-0";
  private static final Pattern SLICE_INSTANT_PATTERN =
      Pattern.compile(
          "\\.?(?:"
              + FILE_GROUP_ID
              + "|"
              + STATISTICS_FILE_GROUP_ID
              + ")_(?:0-0-0_)?(\\d+)\\.(?:hfile|log\\..*)");

  private final Storage storage;
  private final MetadataCache metadataCache;
  private final TargetLayout layout;
  private final Location directory;

  ListingStore(Storage storage, MetadataCache metadataCache, TargetLayout layout) {
    this.storage = storage;
    this.metadataCache = metadataCache;
    this.layout = layout;
    this.directory =
        new HudiPaths(layout.basePath()).getMetadataTablePaths().root().resolve("files");
  }

  Location getRoot() {
    return layout.basePath();
  }

  TargetLayout layout() {
    return layout;
  }

  FileKey computeKey(ListedFile file) {
    return FileKey.of(layout.resolveDataFile(file));
  }

  Location getDirectory() {
    return directory;
  }

  /**
   * Starts a slice with an empty base file, since readers distinguish slices only by their base
   * files.
   */
  void writeBaseFile(String instant, List<IndexedColumn> indexedColumns) {
    if (!indexedColumns.isEmpty()) {
      storage.replaceFile(
          toStatisticsFile(getBaseFileName(instant)),
          Storage.ContentWriter.of(ColumnStatsRecords.encodeEmptyBaseFile()));
    }
    storage.replaceFile(
        directory.resolve(getBaseFileName(instant)),
        Storage.ContentWriter.of(ListingRecords.encode(List.of())));
  }

  private Location getStatisticsDirectory() {
    return directory.getParent().resolve(TargetProperties.STATISTICS_PARTITION);
  }

  private Location toStatisticsFile(String listingFileName) {
    return getStatisticsDirectory()
        .resolve(listingFileName.replace(FILE_GROUP_ID, STATISTICS_FILE_GROUP_ID));
  }

  /** Writes the statistics of the live {@code files} of {@code log}, and caches their names. */
  void writeStatisticsLog(
      CommitRecord.ListingLogFile log,
      String instant,
      List<IndexedColumn> columns,
      List<ListedFile> files) {
    List<ListedFile> indexedFiles =
        files.stream().filter(file -> file.isLive() && file.hasStatistics()).toList();
    if (!indexedFiles.isEmpty()) {
      storage.replaceFile(
          toStatisticsFile(log.name()),
          out -> ColumnStatsRecords.writeLog(out, instant, columns, indexedFiles));
    }
    metadataCache.putKeys(
        getNamesCacheKey(directory.resolve(log.name())), computeNameHashes(files));
  }

  /** Like {@link #readIfMayContain}, for the hashes of file names. */
  List<ListedFile> readIfMayContainName(CommitRecord.ListingLogFile log, long[] nameHashes) {
    return metadataCache.mayContainAny(
            getNamesCacheKey(directory.resolve(log.name())),
            nameHashes,
            () -> computeNameHashes(readLog(log)))
        ? readLog(log)
        : List.of();
  }

  private static long[] computeNameHashes(List<ListedFile> files) {
    return files.stream().mapToLong(ListedFile::computeNameHash).toArray();
  }

  private static Location getNamesCacheKey(Location logFile) {
    return logFile.resolve("names");
  }

  private static String getBaseFileName(String instant) {
    return FILE_GROUP_ID + "_0-0-0_" + instant + ".hfile";
  }

  /** Writes a log that readers ignore until {@code instant} completes. */
  CommitRecord.ListingLogFile writeLog(
      String baseInstant, int version, String instant, List<ListedFile> files) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    String writeToken = random.nextInt(1 << 30) + "-" + random.nextInt(1 << 30) + "-0";
    String name = "." + FILE_GROUP_ID + "_" + baseInstant + ".log." + version + "_" + writeToken;
    storage.replaceFile(directory.resolve(name), out -> ListingLogCodec.write(out, instant, files));
    LongSummaryStatistics removalInstants =
        files.stream()
            .filter(file -> !file.isLive())
            .mapToLong(ListedFile::removedAt)
            .summaryStatistics();
    return removalInstants.getCount() == 0
        ? new CommitRecord.ListingLogFile(name, files.size(), ListedFile.LIVE, ListedFile.LIVE)
        : new CommitRecord.ListingLogFile(
            name, files.size(), removalInstants.getMin(), removalInstants.getMax());
  }

  List<ListedFile> readLog(CommitRecord.ListingLogFile log) {
    Location file = directory.resolve(log.name());
    return ListingLogCodec.read(storage.readAllBytes(file), file);
  }

  /**
   * Returns the records of {@code log}, or an empty list if it contains none of {@code keys}, the
   * low halves of file keys.
   */
  List<ListedFile> readIfMayContain(CommitRecord.ListingLogFile log, long[] keys) {
    List<ListedFile> scanned = new ArrayList<>();
    boolean mayContain =
        metadataCache.mayContainAny(
            getCacheKey(directory.resolve(log.name())),
            keys,
            () -> {
              scanned.addAll(readLog(log));
              return computeKeys(scanned);
            });
    if (!mayContain) {
      return List.of();
    }
    return scanned.isEmpty() ? readLog(log) : scanned;
  }

  void cacheKeys(CommitRecord.ListingLogFile log, long[] keys) {
    metadataCache.putKeys(getCacheKey(directory.resolve(log.name())), keys);
  }

  /**
   * File keys depend on the table's location, which can change under a target in {@code --output}.
   */
  private Location getCacheKey(Location logFile) {
    return logFile.resolve(layout.table().toString());
  }

  long[] computeKeys(List<ListedFile> files) {
    return files.stream().mapToLong(file -> computeKey(file).low()).toArray();
  }

  /** Visits the files removed from {@code firstInstant} to {@code lastInstant}, inclusive. */
  void forEachRemovedFile(
      List<CommitRecord.ListingLogFile> logs,
      long firstInstant,
      long lastInstant,
      Consumer<ListedFile> action) {
    for (CommitRecord.ListingLogFile log : logs) {
      if (log.hasRemovalsBetween(firstInstant, lastInstant)) {
        for (ListedFile file : readLog(log)) {
          if (!file.isLive()
              && file.removedAt() >= firstInstant
              && file.removedAt() <= lastInstant) {
            action.accept(file);
          }
        }
      }
    }
  }

  /** The records of {@code logs}, less those that a later record of the same file supersedes. */
  List<Split<ListedFile>> readLatestRecords(List<CommitRecord.ListingLogFile> logs) {
    SortedLongSet removalInstants =
        new SortedLongSet(
            hashes ->
                forEachRemovedFile(
                    logs, 0, Long.MAX_VALUE, file -> hashes.accept(file.computeIntervalHash())));
    return Split.map(
        logs.stream().<Split<ListedFile>>map(log -> () -> Cursor.of(readLog(log))).toList(),
        file ->
            file.isLive() && removalInstants.contains(file.computeIntervalHash()) ? null : file);
  }

  /** Returns whether the base file and every log of {@code listing} exist. */
  boolean hasAllFiles(CommitRecord.ListingState listing) {
    List<Location> files = new ArrayList<>();
    files.add(directory.resolve(getBaseFileName(listing.baseInstant())));
    listing.logs().forEach(log -> files.add(directory.resolve(log.name())));
    return MissingFileChecker.hasAllFilesIn(storage, directory, files);
  }

  /**
   * Lists the slices before {@code instant}, including the files of killed and conflicted syncs.
   */
  List<Location> listSlicesBefore(String instant) {
    return listSlicesBefore(directory, instant);
  }

  List<Location> listStatisticsSlicesBefore(String instant) {
    return listSlicesBefore(getStatisticsDirectory(), instant);
  }

  private List<Location> listSlicesBefore(Location partitionDirectory, String instant) {
    List<Location> obsoleteFiles = new ArrayList<>();
    storage
        .listDirectory(partitionDirectory, "")
        .drain(
            file -> {
              Matcher matcher = SLICE_INSTANT_PATTERN.matcher(file.location().getName());
              if (matcher.matches() && matcher.group(1).compareTo(instant) < 0) {
                obsoleteFiles.add(file.location());
              }
            });
    return obsoleteFiles;
  }

  /** Removes the cached keys of {@code deletedFile} if it is a file of the listing. */
  void evictCachedKeys(Location deletedFile) {
    if (deletedFile.getParent().equals(directory)) {
      metadataCache.invalidate(getCacheKey(deletedFile));
      metadataCache.invalidate(getNamesCacheKey(deletedFile));
    }
  }
}
