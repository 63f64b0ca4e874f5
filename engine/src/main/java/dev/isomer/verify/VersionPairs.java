package dev.isomer.verify;

import dev.isomer.model.commit.SourcePosition;
import dev.isomer.spi.format.TableSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Pairs a target's retained versions with the source versions that they record. */
final class VersionPairs {
  private VersionPairs() {}

  /** A source version and the corresponding target version. */
  record VersionPair(SourcePosition source, SourcePosition target) {}

  /**
   * Returns the pairs before {@code syncedPosition} that the source still retains.
   *
   * @param targetVersions the target version for each source version
   */
  static List<VersionPair> findOlderVersions(
      TableSource source,
      SourcePosition syncedPosition,
      TableSource published,
      Map<String, String> targetVersions) {
    if (targetVersions.size() < 2) {
      return List.of();
    }
    Map<String, SourcePosition> targetPositions =
        listPositions(published, published.loadLatestPosition());
    List<VersionPair> pairs = new ArrayList<>();
    for (SourcePosition version : listPositions(source, syncedPosition).values()) {
      SourcePosition target = targetPositions.get(targetVersions.get(version.version()));
      if (target != null && !version.version().equals(syncedPosition.version())) {
        pairs.add(new VersionPair(version, target));
      }
    }
    return pairs;
  }

  private static Map<String, SourcePosition> listPositions(TableSource table, SourcePosition head) {
    Map<String, SourcePosition> positions = new LinkedHashMap<>();
    SourcePosition from = table.getMigrationSource().findEarliestPosition(head, Long.MAX_VALUE);
    while (!from.equals(head)) {
      positions.putIfAbsent(from.version(), from);
      SourcePosition next = table.getMigrationSource().findNextPosition(from, head).orElse(head);
      table
          .replayCommits(from, next)
          .ifPresent(
              commits ->
                  commits.drain(
                      commit -> {
                        try (commit) {
                          positions.putIfAbsent(
                              commit.info().position().version(), commit.info().position());
                        }
                      }));
      from = next;
    }
    return positions;
  }
}
