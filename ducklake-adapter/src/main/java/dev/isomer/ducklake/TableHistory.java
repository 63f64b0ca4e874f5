package dev.isomer.ducklake;

import dev.isomer.model.commit.SourcePosition;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The range of snapshots in which a table's files can be followed. Compaction and flushing backdate
 * their files and delete the rows of the replaced ones, so they end the history, as expiry does.
 *
 * @param earliest the oldest snapshot at which the catalog still lists the files that it then
 *     listed
 * @param latest the last snapshot that may have changed the table
 * @param catalogState the lake's snapshots when this was loaded
 */
record TableHistory(
    String tableUuid, Snapshot earliest, Snapshot latest, CatalogState catalogState) {
  /** The kinds of change that leave the catalog's earlier snapshots intact. */
  private static final Set<String> REPLAYABLE_CHANGES =
      Set.of(
          "inserted_into_table",
          "deleted_from_table",
          "inlined_insert",
          "inlined_delete",
          "altered_table");

  record CatalogState(Snapshot newest, long expiredCount) {}

  /** Reads only the snapshots after {@code previous}, unless some have expired or been replaced. */
  static TableHistory load(DuckLakeTable table, @Nullable TableHistory previous)
      throws SQLException {
    long newestId =
        table
            .queryLong("SELECT max(snapshot_id) FROM ducklake_snapshot")
            .orElseThrow(() -> new SQLException("ducklake_snapshot is empty"));
    long snapshotCount = table.queryLong("SELECT count(*) FROM ducklake_snapshot").orElseThrow();
    CatalogState state =
        new CatalogState(
            Snapshot.load(table, newestId).orElseThrow(), newestId + 1 - snapshotCount);
    long earliestId;
    long latestId;
    long scannedId;
    if (previous != null && previous.isContinuedBy(table, state)) {
      earliestId = previous.earliest.id();
      latestId = previous.latest.id();
      scannedId = previous.catalogState.newest.id();
    } else {
      earliestId = Math.max(table.loadCreationSnapshotId(), loadIdAfterLastGap(table));
      latestId = earliestId;
      scannedId = earliestId;
    }
    long[] ids = {earliestId, latestId};
    forEachChange(
        table,
        scannedId,
        newestId,
        (snapshotId, kinds) -> {
          ids[0] = REPLAYABLE_CHANGES.containsAll(kinds) ? ids[0] : snapshotId;
          ids[1] = snapshotId;
        });
    return new TableHistory(
        table.uuid(), requireSnapshot(table, ids[0]), requireSnapshot(table, ids[1]), state);
  }

  private boolean isContinuedBy(DuckLakeTable table, CatalogState state) throws SQLException {
    return tableUuid.equals(table.uuid())
        && catalogState.expiredCount == state.expiredCount
        && Snapshot.load(table, catalogState.newest.id()).equals(Optional.of(catalogState.newest));
  }

  /** An expired snapshot no longer says which tables it changed. */
  private static long loadIdAfterLastGap(DuckLakeTable table) throws SQLException {
    return table
        .queryLong(
            "SELECT max(s.snapshot_id) FROM ducklake_snapshot s LEFT JOIN ducklake_snapshot p"
                + " ON p.snapshot_id = s.snapshot_id - 1 WHERE p.snapshot_id IS NULL")
        .orElseThrow();
  }

  static Snapshot requireSnapshot(DuckLakeTable table, long id) throws SQLException {
    return Snapshot.load(table, id)
        .orElseThrow(() -> new SQLException("ducklake_snapshot lacks the snapshot " + id));
  }

  /**
   * Passes the snapshots in ({@code afterId}, {@code lastId}] that changed the table, in order,
   * with the kinds of change. One that lists no changes has the kind {@code unknown}.
   */
  static void forEachChange(
      DuckLakeTable table, long afterId, long lastId, BiConsumer<Long, Set<String>> consumer)
      throws SQLException {
    String suffix = ":" + table.id();
    table
        .session()
        .forEachRow(
            "SELECT s.snapshot_id, c.changes_made FROM ducklake_snapshot s"
                + " LEFT JOIN ducklake_snapshot_changes c ON c.snapshot_id = s.snapshot_id"
                + " WHERE s.snapshot_id > ? AND s.snapshot_id <= ?"
                + " AND (coalesce(c.changes_made, '') = '' OR c.changes_made || ',' LIKE ?) ORDER BY 1",
            row -> {
              Set<String> kinds = new TreeSet<>();
              for (String change : Objects.toString(row.getString(2), "").split(",", -1)) {
                if (change.endsWith(suffix)) {
                  kinds.add(change.substring(0, change.length() - suffix.length()));
                }
              }
              consumer.accept(row.getLong(1), kinds.isEmpty() ? Set.of("unknown") : kinds);
            },
            afterId,
            lastId,
            "%" + suffix + ",%");
  }

  /** Returns the snapshot of {@code position} if it is in this range. */
  Optional<Snapshot> findSnapshot(DuckLakeTable table, SourcePosition position)
      throws SQLException {
    if (!position.tableId().equals(tableUuid)) {
      return Optional.empty();
    }
    return Snapshot.load(table, Long.parseLong(position.version()))
        .filter(snapshot -> snapshot.id() >= earliest.id())
        .filter(snapshot -> snapshot.toPosition(table).equals(position));
  }
}
