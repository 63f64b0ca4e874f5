package dev.isomer.hudi.write;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Writes one sync's records as logs of bounded size, so that a removal reads only some of them. */
final class ListingWriter {
  static final int ENTRIES_PER_LOG = 25_000;
  private static final int MAX_SENTINEL_FILES = 32;

  private final ListingStore listingStore;
  private final List<String> instants;
  private final String baseInstant;
  private final List<IndexedColumn> indexedColumns;
  private final List<CommitRecord.ListingLogFile> logs;
  private final Set<String> sentinelFiles = new LinkedHashSet<>();
  private final Set<String> sentinelLinks = new LinkedHashSet<>();
  private final List<ListedFile> pendingFiles = new ArrayList<>();
  private final long[] pendingKeys = new long[ENTRIES_PER_LOG];

  /** Appends to {@code initialState}, whose latest instant belongs to this sync. */
  ListingWriter(
      ListingStore listingStore,
      CommitRecord.ListingState initialState,
      List<String> sentinelFiles,
      List<IndexedColumn> indexedColumns) {
    this.indexedColumns = indexedColumns;
    this.listingStore = listingStore;
    this.instants = initialState.instants();
    this.baseInstant = initialState.baseInstant();
    this.logs = new ArrayList<>(initialState.logs());
    sentinelFiles.forEach(
        path ->
            (listingStore.layout().isLink(path) ? sentinelLinks : this.sentinelFiles).add(path));
  }

  /** Adds a record. {@code key} is the low half of the file key. */
  void add(ListedFile file, long key) {
    if (listingStore.layout().isLink(file.path())) {
      updateSentinels(sentinelLinks, file);
    } else if (file.isReplacementFile(listingStore.getRoot())) {
      updateSentinels(sentinelFiles, file);
    }
    pendingKeys[pendingFiles.size()] = key;
    pendingFiles.add(file);
    if (pendingFiles.size() == ENTRIES_PER_LOG) {
      flush();
    }
  }

  private static void updateSentinels(Set<String> sentinels, ListedFile file) {
    if (!file.isLive()) {
      sentinels.remove(file.getRelativePath());
    } else if (sentinels.size() < MAX_SENTINEL_FILES) {
      sentinels.add(file.getRelativePath());
    }
  }

  private void flush() {
    CommitRecord.ListingLogFile log =
        listingStore.writeLog(
            baseInstant, logs.size() + 1, instants.get(instants.size() - 1), pendingFiles);
    listingStore.cacheKeys(log, Arrays.copyOf(pendingKeys, pendingFiles.size()));
    if (!indexedColumns.isEmpty()) {
      listingStore.writeStatisticsLog(
          log, instants.get(instants.size() - 1), indexedColumns, pendingFiles);
    }
    logs.add(log);
    pendingFiles.clear();
  }

  CommitRecord.ListingState finish() {
    if (!pendingFiles.isEmpty()) {
      flush();
    }
    return new CommitRecord.ListingState(instants, baseInstant, logs);
  }

  List<String> getSentinelFiles() {
    return Stream.concat(sentinelFiles.stream(), sentinelLinks.stream()).toList();
  }
}
