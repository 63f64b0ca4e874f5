package dev.isomer.ducklake;

import dev.isomer.model.commit.SourcePosition;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;

/** A row of {@code ducklake_snapshot}. Its id counts the commits to all tables of the lake. */
record Snapshot(long id, Instant time, long nextFileId) {
  static Optional<Snapshot> load(DuckLakeTable table, long id) throws SQLException {
    return table
        .session()
        .queryRows(
            "SELECT CAST(snapshot_time AS VARCHAR), next_file_id FROM ducklake_snapshot WHERE snapshot_id = "
                + id,
            row -> new Snapshot(id, ValueParser.parseInstant(row.getString(1)), row.getLong(2)))
        .stream()
        .findFirst();
  }

  /**
   * The time distinguishes snapshots with the same id after a catalog is restored from a backup.
   */
  SourcePosition toPosition(DuckLakeTable table) {
    return new SourcePosition(table.uuid(), Long.toString(id), time.toString());
  }
}
