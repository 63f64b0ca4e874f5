package dev.isomer.ducklake;

import dev.isomer.model.Cursor;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.io.Storage;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Replays commits, several per transaction, since opening a DuckDB file is slow. */
final class CommitCursor implements Cursor<SourceCommit> {
  private static final int COMMITS_PER_TRANSACTION = 50;

  private final DuckLakeSource source;
  private final Storage storage;
  private final SourcePosition end;
  private final Deque<SourceCommit> loadedCommits = new ArrayDeque<>();
  private SourcePosition loadedPosition;

  CommitCursor(DuckLakeSource source, Storage storage, SourcePosition start, SourcePosition end) {
    this.source = source;
    this.storage = storage;
    this.loadedPosition = start;
    this.end = end;
  }

  /** Loads the next commits. Returns false if the history no longer includes them. */
  boolean tryLoadCommits() {
    try {
      return loadedPosition.equals(end) || source.queryTable(this::tryLoadCommits);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private boolean tryLoadCommits(DuckLakeTable table) throws SQLException {
    TableHistory history = source.refreshHistory(table);
    Snapshot first = history.findSnapshot(table, loadedPosition).orElse(null);
    Snapshot last = history.findSnapshot(table, end).orElse(null);
    if (first == null || last == null || first.id() > last.id()) {
      return false;
    }
    Map<Long, String> operationNames = new LinkedHashMap<>();
    TableHistory.forEachChange(
        table,
        first.id(),
        last.id(),
        (snapshotId, kinds) -> {
          if (operationNames.size() < COMMITS_PER_TRANSACTION) {
            operationNames.put(snapshotId, String.join(",", kinds));
          }
        });
    TableVersion previous = TableVersion.load(table, first);
    for (Map.Entry<Long, String> change : operationNames.entrySet()) {
      TableVersion version =
          TableVersion.load(table, TableHistory.requireSnapshot(table, change.getKey()));
      loadedCommits.add(
          CommitReader.readCommit(
              storage, table, Optional.of(previous), version, change.getValue()));
      loadedPosition = version.snapshot().toPosition(table);
      previous = version;
    }
    return !operationNames.isEmpty();
  }

  @Override
  public @Nullable SourceCommit next() {
    if (loadedCommits.isEmpty() && !tryLoadCommits()) {
      throw source.createExpiredException(loadedPosition);
    }
    return loadedCommits.poll();
  }

  @Override
  public void close() {
    loadedCommits.forEach(SourceCommit::close);
    loadedCommits.clear();
  }
}
