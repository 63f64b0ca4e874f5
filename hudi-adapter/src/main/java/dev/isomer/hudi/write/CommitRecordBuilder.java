package dev.isomer.hudi.write;

import dev.isomer.common.collect.SortedLongSet;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.spi.format.TargetTransaction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the commit record for staged commits and writes the listing that it references. */
final class CommitRecordBuilder implements AutoCloseable {
  /** The number of commits available for time travel, if the source retains its files that long. */
  static final int RETAINED_COMMITS = 20;

  private static final int MIN_APPENDS = 30;
  private static final int MAX_APPENDS = 200;
  private static final int ENTRIES_PER_APPEND = 5000;

  private final ListingStore listingStore;
  private final Optional<CommitRecord> previousRecord;
  private final List<CommitRecord.ListingLogFile> previousLogs;
  private final List<StagedHudiCommit> stagedCommits;
  private final Instant retentionCutoff;
  private final int retainedCommitCount;
  private final boolean isRestart;
  private final long[] instants;
  private final ChangeSummary changeSummary;

  /**
   * Applies the staged changes.
   *
   * @param isPreviousIntact whether the files of the previous version can be reused
   */
  CommitRecordBuilder(
      ListingStore listingStore,
      Optional<CommitRecord> previousRecord,
      boolean isPreviousIntact,
      List<StagedHudiCommit> stagedCommits,
      FileHistoryJoin historyJoin,
      Instant retentionCutoff) {
    this.retentionCutoff = retentionCutoff;
    this.retainedCommitCount =
        retentionCutoff.equals(TargetTransaction.RETAIN_ALL) ? Integer.MAX_VALUE : RETAINED_COMMITS;
    this.listingStore = listingStore;
    this.previousRecord = previousRecord;
    this.previousLogs =
        isPreviousIntact ? previousRecord.orElseThrow().listing().logs() : List.of();
    this.stagedCommits = stagedCommits;
    PartitionLayout previousLayout =
        previousRecord
            .map(CommitRecord::partitionLayout)
            .orElse(stagedCommits.get(0).partitionLayout());
    boolean changesPartitionLayout =
        stagedCommits.stream()
            .anyMatch(commit -> !commit.partitionLayout().hasSameTableProperties(previousLayout));
    this.isRestart = !isPreviousIntact || changesPartitionLayout;
    historyJoin.loadListedEntries(previousLogs);
    long[] distinctInstants = assignInstants(changesPartitionLayout ? 1 : retainedCommitCount);
    ChangeSummary firstSummary = historyJoin.replayChanges(distinctInstants);
    // A file cannot be removed and re-added while both commits are on the timeline, so merge the
    // commits into one.
    if (firstSummary.hasReAddedFile()
        && distinctInstants[0] != distinctInstants[distinctInstants.length - 1]) {
      firstSummary.close();
      this.instants = assignInstants(1);
      this.changeSummary = historyJoin.replayChanges(instants);
    } else {
      this.instants = distinctInstants;
      this.changeSummary = firstSummary;
    }
  }

  /**
   * Assigns an instant to each commit. Only the last {@code distinctCount} instants are distinct,
   * which keeps the history short.
   */
  private long[] assignInstants(int distinctCount) {
    long[] assignedInstants = new long[stagedCommits.size()];
    // Reserve one millisecond for a barrier commit.
    long minInstant =
        previousRecord.isEmpty()
            ? InstantCodec.encode(Instant.EPOCH)
            : InstantCodec.nextInstant(
                InstantCodec.nextInstant(previousRecord.get().getLatestEntry().instant()));
    int firstDistinctIndex = Math.max(0, assignedInstants.length - distinctCount);
    for (int i = firstDistinctIndex; i < assignedInstants.length; i++) {
      assignedInstants[i] =
          Math.max(minInstant, InstantCodec.encode(stagedCommits.get(i).info().time()));
      minInstant = InstantCodec.nextInstant(assignedInstants[i]);
    }
    Arrays.fill(assignedInstants, 0, firstDistinctIndex, assignedInstants[firstDistinctIndex]);
    return assignedInstants;
  }

  List<Split<Location>> getUnusedReplacementFiles() {
    return changeSummary.getUnusedReplacementFiles();
  }

  /** The records that this version adds to the listing. */
  List<Split<ListedFile>> getChangedRecords() {
    return changeSummary.getRecords();
  }

  CommitRecord writeListingAndBuild() {
    FileNameCollisions collisions = getIndexedColumns().isEmpty() ? null : findNameCollisions();
    CommitRecord.RewriteScope scope =
        chooseScope(collisions != null && collisions.affectsIndexedFile());
    Optional<CommitRecord.PendingCommit> barrier = createBarrier();
    List<CommitRecord.PendingCommit> commits = buildPendingCommits();
    List<CommitRecord.TimelineEntry> timeline = new ArrayList<>();
    if (!isRestart) {
      timeline.addAll(previousRecord.orElseThrow().timeline());
    }
    barrier.ifPresent(commit -> timeline.add(commit.entry()));
    // Until the new commits are written, readers need the latest existing commit.
    long requiredInstant =
        timeline.isEmpty() ? Long.MAX_VALUE : timeline.get(timeline.size() - 1).instant();
    commits.forEach(commit -> timeline.add(commit.entry()));
    long earliestRetainedInstant =
        Math.max(
            computeEarliestRetainedInstant(timeline, scope),
            barrier.isPresent() ? requiredInstant : 0);
    long retainedFromInstant =
        isRestart ? Long.MAX_VALUE : Math.min(earliestRetainedInstant, requiredInstant);
    if (scope == CommitRecord.RewriteScope.COMPACT) {
      timeline.removeIf(entry -> entry.instant() < retainedFromInstant);
    }
    long sequence = previousRecord.map(CommitRecord::sequence).orElse(0L) + 1;
    String instant = InstantCodec.newListingInstant(sequence);
    ListingWriter listingWriter =
        scope == CommitRecord.RewriteScope.APPEND
            ? appendToListing(instant)
            : rewriteListing(instant, retainedFromInstant, collisions);
    // The commits of a first sync can also remove files, which must remain listed.
    changeSummary.forEachRecord(
        (file, key) -> {
          if (file.isLive() || !shouldDropRemovedFiles()) {
            listingWriter.add(removeAmbiguousStatistics(file, collisions), key);
          }
        });
    StagedHudiCommit lastCommit = stagedCommits.get(stagedCommits.size() - 1);
    return new CommitRecord(
        sequence,
        lastCommit.syncState(),
        lastCommit.partitionLayout(),
        lastCommit.schema(),
        timeline,
        earliestRetainedInstant,
        listingWriter.finish(),
        listingWriter.getSentinelFiles(),
        new CommitRecord.PendingWrites(
            scope,
            barrier,
            commits,
            isRestart
                || earliestRetainedInstant
                    != previousRecord.orElseThrow().earliestRetainedInstant()));
  }

  private List<IndexedColumn> getIndexedColumns() {
    return stagedCommits.get(stagedCommits.size() - 1).partitionLayout().indexedColumns();
  }

  private FileNameCollisions findNameCollisions() {
    SortedLongSet supersededIntervals =
        new SortedLongSet(
            hashes ->
                changeSummary.forEachRecord(
                    (file, key) -> {
                      if (file.isLive() || shouldDropRemovedFiles()) {
                        hashes.accept(file.computeIntervalHash());
                      }
                    }));
    return new FileNameCollisions(
        listingStore,
        previousLogs,
        changeSummary,
        file -> file.isLive() || (!shouldDropRemovedFiles() && file.addedAt() >= instants[0]),
        file ->
            (file.isLive() || !isRestart)
                && !supersededIntervals.contains(file.computeIntervalHash()));
  }

  private static ListedFile removeAmbiguousStatistics(
      ListedFile file, @Nullable FileNameCollisions collisions) {
    return collisions == null ? file : collisions.removeAmbiguousStatistics(file);
  }

  // Files listed under the old partition columns would be read incorrectly under the new ones.
  private boolean shouldDropRemovedFiles() {
    return isRestart && instants[0] == instants[instants.length - 1];
  }

  private CommitRecord.RewriteScope chooseScope(boolean removesStatistics) {
    if (isRestart) {
      return CommitRecord.RewriteScope.RESTART;
    }
    // The cost of a rewrite is proportional to the file count, so large tables are rewritten less
    // often.
    CommitRecord.ListingState listing = previousRecord.orElseThrow().listing();
    long maxAppends =
        Math.min(MAX_APPENDS, MIN_APPENDS + listing.getEntryCount() / ENTRIES_PER_APPEND);
    boolean isCompactionDue =
        listing.getInstantsSinceBase().size() > maxAppends
            || previousRecord.get().timeline().size() > retainedCommitCount + maxAppends;
    return isCompactionDue || removesStatistics || changeSummary.hasReAddedFile()
        ? CommitRecord.RewriteScope.COMPACT
        : CommitRecord.RewriteScope.APPEND;
  }

  private Optional<CommitRecord.PendingCommit> createBarrier() {
    return previousRecord
        .filter(commitRecord -> !isRestart && changeSummary.hasReAddedFile())
        .map(
            commitRecord ->
                new CommitRecord.PendingCommit(
                    new CommitRecord.TimelineEntry(
                        InstantCodec.nextInstant(commitRecord.getLatestEntry().instant()), false),
                    "BULK_INSERT",
                    Map.of("schema", commitRecord.schema())));
  }

  private List<CommitRecord.PendingCommit> buildPendingCommits() {
    List<CommitRecord.PendingCommit> commits = new ArrayList<>();
    for (int i = 0; i < instants.length; i++) {
      if (i + 1 == instants.length || instants[i + 1] != instants[i]) {
        commits.add(
            stagedCommits
                .get(i)
                .toPendingCommit(
                    instants[i],
                    !shouldDropRemovedFiles() && changeSummary.hasRemovalAt(instants[i])));
      }
    }
    return commits;
  }

  private long computeEarliestRetainedInstant(
      List<CommitRecord.TimelineEntry> timeline, CommitRecord.RewriteScope scope) {
    long earliestRetainedInstant =
        isRestart ? instants[0] : previousRecord.orElseThrow().earliestRetainedInstant();
    // Time travel to a version that the target skipped would return an older version instead.
    for (int i = 0; i < instants.length; i++) {
      if (stagedCommits.get(i).skipsVersions() || (i > 0 && instants[i] == instants[i - 1])) {
        earliestRetainedInstant = instants[i];
      }
    }
    for (int i = 0; i < timeline.size(); i++) {
      long instant = timeline.get(i).instant();
      boolean exceedsCommitLimit =
          scope != CommitRecord.RewriteScope.APPEND && i <= timeline.size() - retainedCommitCount;
      if (exceedsCommitLimit || InstantCodec.decode(instant).isBefore(retentionCutoff)) {
        earliestRetainedInstant = Math.max(earliestRetainedInstant, instant);
      }
    }
    return earliestRetainedInstant;
  }

  private ListingWriter appendToListing(String instant) {
    CommitRecord.ListingState previousListing = previousRecord.orElseThrow().listing();
    return new ListingWriter(
        listingStore,
        new CommitRecord.ListingState(
            appendInstant(previousListing.instants(), instant),
            previousListing.baseInstant(),
            previousListing.logs()),
        previousRecord.get().sentinelFiles(),
        getIndexedColumns());
  }

  /**
   * Starts a slice with the entries that this sync does not change, excluding files removed before
   * {@code retainedFromInstant}.
   */
  private ListingWriter rewriteListing(
      String instant, long retainedFromInstant, @Nullable FileNameCollisions collisions) {
    listingStore.writeBaseFile(instant, getIndexedColumns());
    List<String> previousInstants =
        previousRecord
            .map(commitRecord -> commitRecord.listing().getInstantsSinceBase())
            .orElse(List.of());
    ListingWriter listingWriter =
        new ListingWriter(
            listingStore,
            new CommitRecord.ListingState(
                appendInstant(previousInstants, instant), instant, List.of()),
            List.of(),
            getIndexedColumns());
    if (previousLogs.isEmpty()) {
      return listingWriter;
    }
    SortedLongSet closedIntervals =
        new SortedLongSet(
            hashes -> {
              listingStore.forEachRemovedFile(
                  previousLogs,
                  0,
                  Long.MAX_VALUE,
                  file -> hashes.accept(file.computeIntervalHash()));
              changeSummary.forEachRecord((file, key) -> hashes.accept(file.computeIntervalHash()));
            });
    for (CommitRecord.ListingLogFile log : previousLogs) {
      for (ListedFile file : listingStore.readLog(log)) {
        if (file.isLive()
            ? !closedIntervals.contains(file.computeIntervalHash())
            : file.removedAt() >= retainedFromInstant) {
          listingWriter.add(
              removeAmbiguousStatistics(file, collisions), listingStore.computeKey(file).low());
        }
      }
    }
    return listingWriter;
  }

  private static List<String> appendInstant(List<String> instants, String nextInstant) {
    return Stream.concat(instants.stream(), Stream.of(nextInstant)).toList();
  }

  @Override
  public void close() {
    changeSummary.close();
  }
}
