package dev.isomer.ducklake;

import dev.isomer.common.jdbc.SqlSession;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.spi.catalog.CatalogIdentifier;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A table as one transaction sees it. Its ids and snapshot ids are numbers, so they are written
 * into SQL text; names never are.
 *
 * @param directory the base of its files' relative paths
 */
record DuckLakeTable(
    SqlSession session, DuckLakeSettings settings, long id, String uuid, Location directory) {
  /** Catalog version 1.1 can nest schemas; only top-level ones are selected. */
  private static final String SELECT_SCHEMA =
      "SELECT * FROM ducklake_schema WHERE end_snapshot IS NULL AND lower(schema_name) = lower(?)";

  private record Schema(long id, StoredPath path) {}

  /** Names are case-insensitive, as in DuckDB. */
  static DuckLakeTable load(
      SqlSession session,
      DuckLakeSettings settings,
      Location dataPath,
      CatalogIdentifier identifier)
      throws SQLException {
    Optional<Schema> schema = loadSchema(session, identifier.namespace());
    List<DuckLakeTable> tables =
        schema.isEmpty()
            ? List.of()
            : session.queryRows(
                "SELECT * FROM ducklake_table WHERE end_snapshot IS NULL AND schema_id = ? AND lower(table_name) = lower(?)",
                row ->
                    new DuckLakeTable(
                        session,
                        settings,
                        row.getLong("table_id"),
                        row.getString("table_uuid"),
                        StoredPath.read(row, "").resolve(schema.get().path().resolve(dataPath))),
                schema.get().id(),
                identifier.table());
    if (tables.size() != 1) {
      throw new IsomerException(
          ErrorCode.TABLE_NOT_FOUND,
          "Could not look up %s: the catalog has %s."
              .formatted(identifier, tables.isEmpty() ? "no such table" : "several such tables"),
          "Check the schema's and the table's name.");
    }
    return tables.get(0);
  }

  static List<String> listTableNames(SqlSession session, String schemaName) throws SQLException {
    Optional<Schema> schema = loadSchema(session, schemaName);
    return schema.isEmpty()
        ? List.of()
        : session.queryRows(
            "SELECT table_name FROM ducklake_table WHERE end_snapshot IS NULL AND schema_id = ? ORDER BY 1",
            row -> row.getString(1),
            schema.get().id());
  }

  private static Optional<Schema> loadSchema(SqlSession session, String name) throws SQLException {
    List<Schema> schemas = new ArrayList<>();
    session.forEachRow(
        SELECT_SCHEMA,
        row -> {
          if (SqlSession.findString(row, "parent_schema_id") == null) {
            schemas.add(new Schema(row.getLong("schema_id"), StoredPath.read(row, "")));
          }
        },
        name);
    return schemas.stream().findFirst();
  }

  /** Returns the SQL condition under which a row of {@code alias} is live at {@code snapshotId}. */
  static String formatIsLive(String alias, long snapshotId) {
    return "%1$s.begin_snapshot <= %2$s AND (%1$s.end_snapshot IS NULL OR %1$s.end_snapshot > %2$s)"
        .formatted(alias, snapshotId);
  }

  /** Returns the value of an aggregate query; empty for NULL. */
  Optional<Long> queryLong(String sql) throws SQLException {
    return session
        .queryRows(sql, row -> Optional.ofNullable(row.getString(1)).map(Long::valueOf))
        .get(0);
  }

  long loadCreationSnapshotId() throws SQLException {
    return queryLong("SELECT min(begin_snapshot) FROM ducklake_table WHERE table_id = " + id)
        .orElseThrow();
  }
}
