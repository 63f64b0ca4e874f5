package dev.isomer.catalog.unity;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.spi.format.CommitCoordinator;
import java.time.Instant;

/** The commits of one managed table. The entry's etag ignores data commits, so none is cached. */
record UnityCommitCoordinator(UnityTable table, String tableId) implements CommitCoordinator {
  @Override
  public RatifiedCommits loadCommits() {
    return table.getResource("load the commits of", "", this::parseCommits);
  }

  private RatifiedCommits parseCommits(JsonValue response) {
    if (!response.get("metadata").get("table-uuid").asText().equals(tableId)) {
      throw new IsomerException(
          ErrorCode.CONFLICT,
          table.identifier() + " was replaced by another table while it was being read.",
          "Run the command again.");
    }
    return new RatifiedCommits(
        response.get("latest-table-version").asLong(),
        response.get("commits").asList().stream()
            .map(
                commit ->
                    new StagedCommit(
                        commit.get("version").asLong(),
                        commit.get("file-name").asText(),
                        commit.get("file-size").asLong(),
                        Instant.ofEpochMilli(commit.get("file-modification-timestamp").asLong())))
            .toList());
  }
}
