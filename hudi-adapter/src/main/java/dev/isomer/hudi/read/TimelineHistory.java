package dev.isomer.hudi.read;

import dev.isomer.hudi.table.HudiPaths;
import dev.isomer.hudi.table.HudiTableProperties;
import dev.isomer.hudi.table.TimelineFile;
import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.io.Storage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the versions that one listing of the timeline covers. */
final class TimelineHistory {
  // Each replayed write merges its slices again and produces a replacement file that the next write
  // supersedes.
  private static final int MAX_REPLAYED_MERGE_COMMITS = 4;

  private final Storage storage;
  private final HudiPaths paths;
  private final HudiTableProperties properties;
  private final HudiReadOptions options;
  private final String settingsHash;
  private final Function<HudiVersion, VersionReader> readerFactory;
  private final List<TimelineFile> timeline;

  TimelineHistory(
      Storage storage,
      HudiPaths paths,
      HudiTableProperties properties,
      HudiReadOptions options,
      String settingsHash,
      Function<HudiVersion, VersionReader> readerFactory) {
    this.storage = storage;
    this.paths = paths;
    this.properties = properties;
    this.options = options;
    this.settingsHash = settingsHash;
    this.readerFactory = readerFactory;
    this.timeline = listTimeline();
  }

  private List<TimelineFile> listTimeline() {
    return TimelineFile.listTimeline(storage, properties.getTimelineDirectory(paths));
  }

  List<TimelineFile> getTimeline() {
    return timeline;
  }

  Optional<String> findEarliestRetainedInstant() {
    return createCleanPlans(timeline).findEarliestRetainedInstant();
  }

  /**
   * Returns the last of the consecutive {@code positions} after {@code from} to which one replay
   * yields exactly those positions, or else the first of them.
   */
  SourcePosition findReplayEnd(SourcePosition from, List<SourcePosition> positions) {
    Optional<HudiVersion> first = Watermark.parse(from).flatMap(this::openVersion);
    List<Watermark> passed = new ArrayList<>();
    for (SourcePosition position : positions) {
      Watermark watermark = Watermark.parse(position).orElseThrow();
      if (first.isEmpty()
          || !findIntermediateWatermarks(first.get().getWatermark(), watermark).equals(passed)
          || openIfSameDefinition(watermark, first.get()).isEmpty()) {
        break;
      }
      passed.add(watermark);
    }
    return positions.get(Math.max(0, passed.size() - 1));
  }

  HudiVersion loadVersion(SourcePosition position) {
    return Watermark.parse(position)
        .flatMap(this::openVersion)
        .orElseThrow(
            () ->
                new MissingFileException(
                    properties.getTimelineDirectory(paths).resolve(position.version())));
  }

  SourceCommit readSnapshot(SourcePosition position) {
    HudiVersion version = loadVersion(position);
    return readWithCleanRetry(
        version.getWatermark(),
        timeline,
        cleanedFiles -> readerFactory.apply(version).readSnapshot(position, cleanedFiles));
  }

  Optional<Cursor<SourceCommit>> replayCommits(SourcePosition from, SourcePosition to) {
    HudiVersion lastVersion = Watermark.parse(to).flatMap(this::openVersion).orElse(null);
    if (lastVersion == null || !from.tableId().equals(to.tableId())) {
      return Optional.empty();
    }
    // If the table definition differs, even unmodified files may need different descriptions.
    return Watermark.parse(from)
        .filter(
            watermark ->
                !watermark.recentInstants().isEmpty()
                    && watermark.recentInstants().stream()
                        .allMatch(lastVersion.getWatermark()::containsInstant))
        .flatMap(watermark -> openIfSameDefinition(watermark, lastVersion))
        .map(firstVersion -> new CommitCursor(firstVersion, lastVersion, to));
  }

  private Optional<HudiVersion> openVersion(Watermark watermark) {
    return translateExceptions(
        () ->
            watermark
                .rewindTimeline(timeline, properties.hasCompletionTimes())
                .filter(timelineAtWatermark -> watermark.settingsHash().equals(settingsHash))
                .map(
                    timelineAtWatermark ->
                        new HudiVersion(
                            storage, paths, properties, options, watermark, timelineAtWatermark)));
  }

  private Optional<HudiVersion> openIfSameDefinition(Watermark watermark, HudiVersion reference) {
    return openVersion(watermark)
        .filter(
            version ->
                version.getSchema().getDefinition().equals(reference.getSchema().getDefinition()));
  }

  /**
   * Returns the versions between {@code from} and {@code to} in completion order, or none if
   * replaying them is too costly or impossible.
   */
  private List<Watermark> findIntermediateWatermarks(Watermark from, Watermark to) {
    List<TimelineFile> writes =
        timeline.stream()
            .filter(
                file ->
                    file.isCompletedWrite()
                        && to.containsInstant(file.time())
                        && !from.containsInstant(file.time()))
            .sorted(Comparator.comparing(TimelineFile::completionTime))
            .toList();
    boolean mergesLogs = properties.isMergeOnRead() && !options.readOptimized();
    if (writes.size() < 2
        || (mergesLogs && writes.size() > MAX_REPLAYED_MERGE_COMMITS)
        || isCleaned(writes.get(0))) {
      return List.of();
    }
    List<TimelineFile> timelineAtWatermark = new ArrayList<>(timeline);
    timelineAtWatermark.removeIf(
        file -> file.isCompletedWrite() && !from.containsInstant(file.time()));
    List<Watermark> watermarks = new ArrayList<>();
    for (TimelineFile write : writes.subList(0, writes.size() - 1)) {
      timelineAtWatermark.add(write);
      watermarks.add(Watermark.of(settingsHash, timelineAtWatermark));
    }
    return watermarks;
  }

  private boolean isCleaned(TimelineFile write) {
    return findEarliestRetainedInstant().orElseThrow().compareTo(write.time()) > 0;
  }

  private CleanPlans createCleanPlans(List<TimelineFile> timelineFiles) {
    return new CleanPlans(storage, paths, properties, timelineFiles);
  }

  /**
   * Retries if a clean started while partitions were being listed, since it may have deleted files.
   */
  private SourceCommit readWithCleanRetry(
      Watermark oldestWatermark,
      List<TimelineFile> timelineFiles,
      Function<Map<String, Set<String>>, SourceCommit> commitReader) {
    CleanPlans cleanPlans = createCleanPlans(timelineFiles);
    SourceCommit commit =
        translateExceptions(
            () -> commitReader.apply(cleanPlans.findFilesDeletedSince(oldestWatermark)));
    List<TimelineFile> latestTimeline = listTimeline();
    if (cleanPlans
        .findCleansSince(oldestWatermark)
        .containsAll(createCleanPlans(latestTimeline).findCleansSince(oldestWatermark))) {
      return commit;
    }
    commit.close();
    return readWithCleanRetry(oldestWatermark, latestTimeline, commitReader);
  }

  private <T> T translateExceptions(Supplier<T> libraryCall) {
    try {
      return libraryCall.get();
    } catch (RuntimeException e) {
      throw IsomerException.createCorruptFileException("Hudi table", paths.root(), e);
    }
  }

  private final class CommitCursor implements Cursor<SourceCommit> {
    private final HudiVersion lastVersion;
    private final SourcePosition endPosition;
    private final Iterator<Watermark> intermediateWatermarks;
    private HudiVersion currentVersion;

    CommitCursor(HudiVersion firstVersion, HudiVersion lastVersion, SourcePosition endPosition) {
      this.currentVersion = firstVersion;
      this.lastVersion = lastVersion;
      this.endPosition = endPosition;
      this.intermediateWatermarks =
          findIntermediateWatermarks(firstVersion.getWatermark(), lastVersion.getWatermark())
              .iterator();
    }

    @Override
    public @Nullable SourceCommit next() {
      while (intermediateWatermarks.hasNext()) {
        Optional<HudiVersion> version =
            openIfSameDefinition(intermediateWatermarks.next(), lastVersion);
        if (version.isPresent()) {
          return advanceTo(
              version.get(), version.get().getWatermark().toPosition(endPosition.tableId()));
        }
      }
      return currentVersion.equals(lastVersion) ? null : advanceTo(lastVersion, endPosition);
    }

    private SourceCommit advanceTo(HudiVersion version, SourcePosition position) {
      HudiVersion previousVersion = currentVersion;
      currentVersion = version;
      return readWithCleanRetry(
          previousVersion.getWatermark(),
          timeline,
          cleanedFiles ->
              readerFactory
                  .apply(version)
                  .readChangesSince(previousVersion, position, cleanedFiles));
    }
  }
}
