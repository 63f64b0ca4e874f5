package dev.isomer.ducklake;

import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Streams a table's data files at one snapshot from the catalog. */
final class DataFileLister {
  private final DuckLakeTable table;
  private final TableVersion version;
  private final long snapshotId;
  private final Consumer<DataFileEntry> consumer;

  /** Waits for further delete files, each of which is another row of the result. */
  private @Nullable DataFileEntry pendingEntry;

  private long pendingFileId;

  DataFileLister(DuckLakeTable table, TableVersion version, Consumer<DataFileEntry> consumer) {
    this.table = table;
    this.version = version;
    this.snapshotId = version.snapshot().id();
    this.consumer = consumer;
  }

  /** Lists every live file. Those that begin after {@code previousId} are new. */
  void listAllFiles(long previousId) throws SQLException {
    listFiles(previousId, "");
  }

  /** Lists the live files that are new, or may have other deletes than at {@code previous}. */
  void listChangedFiles(Snapshot previous) throws SQLException {
    // A second delete replaces the row of the delete file, but keeps its begin_snapshot.
    listFiles(
        previous.id(),
        """
        AND (f.begin_snapshot > %1$s OR i.last_snapshot > %1$s OR f.data_file_id IN (
          SELECT data_file_id FROM ducklake_delete_file
          WHERE table_id = %2$s AND begin_snapshot <= %3$s AND (begin_snapshot > %1$s OR delete_file_id >= %4$s
            OR (end_snapshot > %1$s AND end_snapshot <= %3$s) %5$s)))
        """
            .formatted(
                previous.id(),
                table.id(),
                snapshotId,
                previous.nextFileId(),
                table.settings().hasPartialDeleteFiles()
                    ? "OR partial_max > " + previous.id()
                    : ""));
  }

  private void listFiles(long previousId, String condition) throws SQLException {
    StringBuilder partitionColumns = new StringBuilder();
    StringBuilder partitionJoins = new StringBuilder();
    for (int columnId : version.definition().partitionColumnIds()) {
      partitionColumns.append(", p%1$s.partition_value AS partition_%1$s".formatted(columnId));
      partitionJoins.append(TableVersion.formatPartitionJoin(table, columnId));
    }
    table
        .session()
        .forEachRow(
            """
            SELECT f.*, i.positions, d.path AS delete_path, d.path_is_relative AS delete_path_is_relative,
              d.format AS delete_format, d.encryption_key AS delete_encryption_key %s
            FROM ducklake_data_file f
            LEFT JOIN ducklake_delete_file d ON d.data_file_id = f.data_file_id AND d.table_id = f.table_id AND %s
            LEFT JOIN (%s) i ON i.file_id = f.data_file_id
            %s WHERE f.table_id = %s AND %s %s ORDER BY f.data_file_id
            """
                .formatted(
                    partitionColumns,
                    DuckLakeTable.formatIsLive("d", snapshotId),
                    formatInlinedDeletes(),
                    partitionJoins,
                    table.id(),
                    DuckLakeTable.formatIsLive("f", snapshotId),
                    condition),
            row -> addRow(row, previousId));
    flushEntry();
  }

  /** The table of inlined deletes is created by the first of them. Its row_id is a position. */
  private String formatInlinedDeletes() throws SQLException {
    String name = "ducklake_inlined_delete_" + table.id();
    return table.session().hasTable(name)
        ? "SELECT file_id, string_agg(CAST(row_id AS VARCHAR), ',') AS positions, max(begin_snapshot) AS last_snapshot"
            + " FROM %s WHERE begin_snapshot <= %s GROUP BY file_id".formatted(name, snapshotId)
        : "SELECT -1 AS file_id, '' AS positions, -1 AS last_snapshot";
  }

  private void addRow(ResultSet row, long previousId) throws SQLException {
    Location location = StoredPath.read(row, "").resolve(table.directory());
    String format = Objects.toString(row.getString("file_format"), "parquet");
    if (!Objects.toString(row.getString("encryption_key"), "").isEmpty()
        || !Objects.toString(row.getString("delete_encryption_key"), "").isEmpty()) {
      throw DuckLakeSettings.createEncryptionException(
          "The file " + location + ", or its delete file,");
    } else if (!format.equalsIgnoreCase("parquet")) {
      throw new RefusedException(
          "The data file " + location + " has the format " + format + ".",
          "Rewrite it as Parquet.");
    }
    if (pendingEntry == null || pendingFileId != row.getLong("data_file_id")) {
      flushEntry();
      pendingFileId = row.getLong("data_file_id");
      pendingEntry = readEntry(row, location, previousId);
    }
    if (row.getString("delete_path") != null) {
      pendingEntry
          .deleteFiles()
          .add(
              new DeleteFile(
                  StoredPath.read(row, "delete_").resolve(table.directory()),
                  Objects.toString(row.getString("delete_format"), "parquet")));
    }
  }

  private DataFileEntry readEntry(ResultSet row, Location location, long previousId)
      throws SQLException {
    List<Optional<String>> partitionTexts = new ArrayList<>();
    for (int columnId : version.definition().partitionColumnIds()) {
      partitionTexts.add(Optional.ofNullable(row.getString("partition_" + columnId)));
    }
    return new DataFileEntry(
        location,
        row.getLong("begin_snapshot") > previousId,
        row.getLong("file_size_bytes"),
        row.getLong("record_count"),
        row.getString("mapping_id") == null ? DataFileEntry.NO_MAPPING : row.getLong("mapping_id"),
        partitionTexts,
        Objects.toString(row.getString("positions"), ""),
        new ArrayList<>());
  }

  private void flushEntry() {
    if (pendingEntry != null) {
      consumer.accept(pendingEntry);
      pendingEntry = null;
    }
  }

  /** Lists the files that were live at {@code previousId} and are not at {@code snapshotId}. */
  static void listRemovedFiles(
      DuckLakeTable table, long previousId, long snapshotId, Consumer<Location> consumer)
      throws SQLException {
    table
        .session()
        .forEachRow(
            "SELECT * FROM ducklake_data_file f WHERE table_id = %s AND %s AND end_snapshot <= %s"
                .formatted(table.id(), DuckLakeTable.formatIsLive("f", previousId), snapshotId),
            row -> consumer.accept(StoredPath.read(row, "").resolve(table.directory())));
  }

  /** Returns the mapping of a data file of any snapshot. */
  static Optional<NameMapping> loadMapping(DuckLakeTable table, Location file) throws SQLException {
    List<Long> mappingIds = new ArrayList<>();
    table
        .session()
        .forEachRow(
            "SELECT * FROM ducklake_data_file WHERE table_id = ? AND mapping_id IS NOT NULL"
                + " AND replace(path, ?, '') <> path ORDER BY data_file_id DESC",
            row -> {
              if (StoredPath.read(row, "").resolve(table.directory()).equals(file)) {
                mappingIds.add(row.getLong("mapping_id"));
              }
            },
            table.id(),
            file.getName());
    return mappingIds.stream().findFirst().map(NameMapping.loadMappings(table)::get);
  }
}
