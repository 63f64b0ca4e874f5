package dev.isomer.hudi.read;

import dev.isomer.hudi.table.HudiPaths;
import dev.isomer.hudi.table.HudiTableProperties;
import dev.isomer.hudi.table.TimelineFile;
import dev.isomer.model.Location;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.format.MigrationSource;
import dev.isomer.spi.format.TableAttributes;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A Hudi table as the source of a migration. It is not fenced, because any fence would also break
 * its readers.
 */
record HudiMigrationSource(
    HudiPaths paths,
    HudiTableProperties properties,
    Storage storage,
    Supplier<TimelineHistory> historyLoader)
    implements MigrationSource {
  private static final int MAX_VERSIONS_PER_REPLAY = 32;
  private static final Map<String, String> KEY_FIELD_PROPERTIES =
      new TreeMap<>(
          Map.of(
              "hoodie.table.recordkey.fields", "the record key ",
              "hoodie.table.precombine.field", "the precombine field ",
              "hoodie.table.ordering.fields", "the ordering field "));

  private List<TimelineFile> listTimeline() {
    return TimelineFile.listTimeline(storage, properties.getTimelineDirectory(paths));
  }

  /** Returns the writes visible at {@code position}, ordered by instant time as in time travel. */
  private static List<TimelineFile> getCompletedWrites(
      List<TimelineFile> timeline, SourcePosition position) {
    Watermark watermark = Watermark.parse(position).orElseThrow();
    return timeline.stream()
        .filter(file -> file.isCompletedWrite() && watermark.containsInstant(file.time()))
        .toList();
  }

  private static SourcePosition getPositionAt(
      List<TimelineFile> writes, int index, SourcePosition head) {
    return index == writes.size() - 1
        ? head
        : Watermark.of(
                Watermark.parse(head).orElseThrow().settingsHash(), writes.subList(0, index + 1))
            .toPosition(head.tableId());
  }

  @Override
  public SourcePosition findEarliestPosition(SourcePosition head, long maxVersions) {
    TimelineHistory history = historyLoader.get();
    List<TimelineFile> writes = getCompletedWrites(history.getTimeline(), head);
    String earliestRetainedInstant = history.findEarliestRetainedInstant().orElse("");
    for (int i = (int) Math.max(0, writes.size() - maxVersions); i < writes.size(); i++) {
      if (writes.get(i).time().compareTo(earliestRetainedInstant) >= 0) {
        return getPositionAt(writes, i, head);
      }
    }
    return head;
  }

  @Override
  public Optional<SourcePosition> findNextPosition(SourcePosition from, SourcePosition head) {
    TimelineHistory history = historyLoader.get();
    List<TimelineFile> writes = getCompletedWrites(history.getTimeline(), head);
    for (int i = 0; i < writes.size() - 1; i++) {
      if (writes.get(i).time().equals(from.version())
          && getPositionAt(writes, i, head).equals(from)) {
        return Optional.of(
            history.findReplayEnd(
                from,
                IntStream.range(i + 1, Math.min(writes.size(), i + 1 + MAX_VERSIONS_PER_REPLAY))
                    .mapToObj(index -> getPositionAt(writes, index, head))
                    .toList()));
      }
    }
    return Optional.empty();
  }

  @Override
  public TableAttributes loadAttributes() {
    List<String> unportableFeatures = new ArrayList<>();
    KEY_FIELD_PROPERTIES.forEach(
        (key, description) -> {
          if (!properties.get(key).isEmpty()) {
            unportableFeatures.add(description + properties.get(key));
          }
        });
    return new TableAttributes(List.of(), Map.of(), unportableFeatures);
  }

  /** XTable writes only replace commits, of files without Hudi's meta fields, and marks each. */
  @Override
  public Optional<Location> findXTableMetadata() {
    if (!properties.get("hoodie.populate.meta.fields").equals("false")) {
      return Optional.empty();
    }
    return listTimeline().stream()
        .filter(TimelineFile::isCompletedWrite)
        .reduce((older, newer) -> newer)
        .filter(latestWrite -> latestWrite.action().equals("replacecommit"))
        .map(
            latestWrite ->
                new String(
                    storage.readAllBytes(latestWrite.entry().location()),
                    StandardCharsets.ISO_8859_1))
        .filter(commit -> XTABLE_KEYS.stream().anyMatch(commit::contains))
        .map(commit -> paths.getMetaDirectory());
  }
}
