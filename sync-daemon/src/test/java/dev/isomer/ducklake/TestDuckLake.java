package dev.isomer.ducklake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.fixtures.TestSources;
import dev.isomer.io.parquet.write.RowWriter;
import dev.isomer.model.Location;
import dev.isomer.model.schema.ColumnResolutionRules;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.LongStream;

/**
 * A DuckLake in SQLite, built from the specification. Its table {@code main.orders} has the id 1
 * and the columns {@code id} (1) and {@code region} (2).
 */
final class TestDuckLake implements AutoCloseable {
  final Location directory;
  final String table;
  private final Connection connection;
  private int snapshotId;
  private int nextFileId;
  private int schemaVersion = 1;

  TestDuckLake(Path path) throws IOException, SQLException {
    directory = Location.of(Files.createDirectories(path.resolve("data/main/orders")));
    table = "ducklake:" + path.resolve("lake.db") + "#main.orders";
    connection =
        DriverManager.getConnection("jdbc:sqlite:" + path.resolve("lake.db") + "?synchronous=off");
    try (InputStream schema = getClass().getResourceAsStream("/ducklake-schema.sql")) {
      execute(new String(schema.readAllBytes(), UTF_8));
    }
    createTable(1, "orders");
  }

  /** Runs statements in which {@code $S} stands for the snapshot that is being written. */
  @SuppressWarnings("AnnotateFormatMethod") // The schema script is not a constant.
  void execute(String sql, Object... arguments) {
    try (Statement statement = connection.createStatement()) {
      statement.executeUpdate(
          sql.formatted(arguments).replace("$S", Integer.toString(snapshotId + 1)));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  void commit(String changes) {
    execute(
        "INSERT INTO ducklake_snapshot VALUES ($S, '%s', %s, 9, %s); INSERT INTO ducklake_snapshot_changes VALUES ($S, '%s')",
        Instant.now()
            .truncatedTo(ChronoUnit.MICROS)
            .toString()
            .replace('T', ' ')
            .replace("Z", "+00"),
        schemaVersion,
        nextFileId,
        changes);
    snapshotId++;
  }

  void createTable(int id, String name) {
    execute(
        """
        INSERT INTO ducklake_table VALUES (%1$s, '%2$s', $S, NULL, 0, '%3$s', '%3$s/', 1);
        INSERT INTO ducklake_column VALUES (1, $S, NULL, %1$s, 1, 'id', 'int64', NULL, 1, NULL),
          (2, $S, NULL, %1$s, 2, 'region', 'varchar', NULL, 1, NULL)
        """,
        id, UUID.randomUUID(), name);
    commit("created_table:\"main\".\"" + name + "\"");
  }

  /** Adds a column, or replaces the one with that id. {@code initialDefault} is a SQL literal. */
  void setColumn(int id, String name, String type, String initialDefault) {
    execute(
        """
        UPDATE ducklake_column SET end_snapshot = $S WHERE table_id = 1 AND column_id = %1$s AND end_snapshot IS NULL;
        INSERT INTO ducklake_column VALUES (%1$s, $S, NULL, 1, %1$s, '%2$s', '%3$s', %4$s, 1, NULL);
        INSERT INTO ducklake_schema_versions VALUES ($S, %5$s, 1)
        """,
        id, name, type, initialDefault, ++schemaVersion);
    commit("altered_table:1");
  }

  /** Returns the id of the new file, whose rows all have {@code region}. Does not commit. */
  int addFile(String region, long... ids) {
    return addFile(
        nextFileId + ".parquet",
        createDefinition("id", "region", true),
        LongStream.of(ids).mapToObj(id -> Arrays.<Object>asList(id, region)).toList());
  }

  int addFile(String path, TableDefinition definition, List<List<Object>> rows) {
    execute(
        "INSERT INTO ducklake_data_file VALUES (%s, 1, $S, NULL, '%s', 1, 'parquet', %s, %s, NULL, NULL, NULL, NULL)",
        nextFileId, path, rows.size(), writeFile(path, definition, rows));
    return nextFileId++;
  }

  static TableDefinition createDefinition(
      String longColumn, String stringColumn, boolean hasFieldIds) {
    return new TableDefinition(
        new Type.Struct(
            List.of(
                Field.of(1, longColumn, Type.SimpleType.LONG, false),
                Field.of(2, stringColumn, Type.SimpleType.STRING, false))),
        List.of(),
        new ColumnResolutionRules(
            hasFieldIds
                ? ColumnResolutionRules.LookupMode.BY_ID
                : ColumnResolutionRules.LookupMode.BY_NAME,
            hasFieldIds,
            false),
        Optional.empty(),
        Map.of());
  }

  private long writeFile(String path, TableDefinition definition, List<List<Object>> rows) {
    RowWriter writer = RowWriter.create(TestSources.STORAGE, directory.resolve(path), definition);
    try (writer) {
      rows.forEach(writer::write);
    }
    return writer.getSizeInBytes();
  }

  /** Replaces the delete file as DuckLake does: its row keeps the first {@code begin_snapshot}. */
  void setDeleteFile(int dataFileId, Map<Integer, Integer> snapshotIdsByPosition) {
    String path = nextFileId + "-delete.parquet";
    writeFile(
        path,
        TableDefinition.fromColumns(
            List.of(
                Field.of(1, "file_path", Type.SimpleType.STRING, true),
                Field.of(2, "pos", Type.SimpleType.LONG, true),
                Field.of(3, "_ducklake_internal_snapshot_id", Type.SimpleType.LONG, true))),
        new TreeMap<>(snapshotIdsByPosition)
            .entrySet().stream()
                .map(
                    entry -> List.<Object>of("any", (long) entry.getKey(), (long) entry.getValue()))
                .toList());
    execute("DELETE FROM ducklake_delete_file WHERE data_file_id = %s", dataFileId);
    addDeleteFile(dataFileId, path, "parquet", Collections.min(snapshotIdsByPosition.values()));
  }

  void addDeleteFile(int dataFileId, String path, String format, int beginSnapshotId) {
    execute(
        "INSERT INTO ducklake_delete_file VALUES (%s, 1, %s, NULL, %s, '%s', 1, '%s', NULL, $S)",
        nextFileId++, beginSnapshotId, dataFileId, path, format);
  }

  /** Returns the name of a new table for the inlined rows of the current schema version. */
  String createInlinedTable(String columns) {
    String name = "ducklake_inlined_data_1_" + schemaVersion;
    execute(
        "CREATE TABLE %1$s (row_id BIGINT, begin_snapshot BIGINT, end_snapshot BIGINT, %2$s);"
            + " INSERT INTO ducklake_inlined_data_tables VALUES (1, '%1$s', %3$s)",
        name, columns, schemaVersion);
    return name;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
