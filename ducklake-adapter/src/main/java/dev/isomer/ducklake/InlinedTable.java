package dev.isomer.ducklake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.jdbc.JdbcUrl;
import dev.isomer.common.jdbc.SqlSession;
import dev.isomer.model.IsomerException;
import dev.isomer.model.RefusedException;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A catalog table with the inlined rows of one schema version. Its rows are grouped into buckets of
 * consecutive row ids, which bounds both the heap and what a small commit rewrites.
 */
final class InlinedTable {
  static final String FLUSH_REMEDY =
      "Move the rows to Parquet files with ducklake_flush_inlined_data.";
  private static final long BUCKET_SIZE = 1024;

  /**
   * One version of a row.
   *
   * @param hash identifies the version and its values
   * @param values in the order of {@link #loadColumns}
   */
  record Row(
      long beginSnapshotId,
      long endSnapshotId,
      long hash,
      int sizeInBytes,
      List<@Nullable Object> values) {
    boolean isLive(long snapshotId) {
      return beginSnapshotId <= snapshotId && snapshotId < endSnapshotId;
    }
  }

  private final DuckLakeTable table;
  private final String name;
  private final long schemaVersion;
  private @Nullable List<Field> columns;

  private InlinedTable(DuckLakeTable table, String name, long schemaVersion) {
    this.table = table;
    this.name = name;
    this.schemaVersion = schemaVersion;
  }

  static List<InlinedTable> loadTables(DuckLakeTable table) throws SQLException {
    return table
        .session()
        .queryRows(
            "SELECT DISTINCT table_name, schema_version FROM ducklake_inlined_data_tables WHERE table_id = "
                + table.id(),
            row -> new InlinedTable(table, row.getString(1), row.getLong(2)));
  }

  long getSchemaVersion() {
    return schemaVersion;
  }

  /** Returns the columns at the snapshot that introduced the schema version. */
  List<Field> loadColumns() throws SQLException {
    if (columns == null) {
      // If no snapshot with that version remains, the oldest row was committed with the same
      // schema.
      long snapshotId =
          table
              .queryLong(
                  """
                  SELECT coalesce(
                    (SELECT min(begin_snapshot) FROM ducklake_schema_versions WHERE schema_version = %1$s),
                    (SELECT min(snapshot_id) FROM ducklake_snapshot WHERE schema_version = %1$s),
                    (SELECT min(%2$sbegin_snapshot) FROM %3$s))
                  """
                      .formatted(
                          schemaVersion,
                          table.settings().getInlinedColumnPrefix(),
                          SqlSession.quoteIdentifier(name)))
              .orElse(0L);
      columns =
          SchemaLoader.loadColumns(table, Math.max(snapshotId, table.loadCreationSnapshotId()));
    }
    return columns;
  }

  /** Returns the buckets in which a row begins or ends in ({@code afterId}, {@code lastId}]. */
  List<Long> listChangedBuckets(long afterId, long lastId) throws SQLException {
    return table
        .session()
        .queryRows(
            """
            SELECT DISTINCT %1$srow_id - %1$srow_id %% %2$s FROM %3$s
            WHERE (%1$sbegin_snapshot > %4$s AND %1$sbegin_snapshot <= %5$s)
              OR (%1$send_snapshot > %4$s AND %1$send_snapshot <= %5$s)
            """
                .formatted(
                    table.settings().getInlinedColumnPrefix(),
                    BUCKET_SIZE,
                    SqlSession.quoteIdentifier(name),
                    afterId,
                    lastId),
            row -> row.getLong(1));
  }

  /** Returns all versions of the rows in the bucket that starts at {@code firstRowId}. */
  List<Row> loadBucket(long firstRowId) throws SQLException {
    List<Field> fields = loadColumns();
    // Only DuckDB stores nested values natively, and its text form is what the others store.
    String cellFormat =
        table.session().getDialect() == JdbcUrl.Dialect.DUCKDB ? "CAST(t.%s AS VARCHAR)" : "t.%s";
    return table
        .session()
        .queryRows(
            """
            SELECT %1$srow_id, %1$sbegin_snapshot, %1$send_snapshot, %2$s FROM %3$s t
            WHERE %1$srow_id >= %4$s AND %1$srow_id < %5$s ORDER BY 1, 2
            """
                .formatted(
                    table.settings().getInlinedColumnPrefix(),
                    fields.stream()
                        .map(
                            field -> cellFormat.formatted(SqlSession.quoteIdentifier(field.name())))
                        .collect(Collectors.joining(", ")),
                    SqlSession.quoteIdentifier(name),
                    firstRowId,
                    firstRowId + BUCKET_SIZE),
            row -> readRow(row, fields));
  }

  private Row readRow(ResultSet row, List<Field> fields) throws SQLException {
    BinaryRecordWriter content =
        new BinaryRecordWriter(256).writeVarLong(row.getLong(1)).writeVarLong(row.getLong(2));
    List<@Nullable Object> values = new ArrayList<>();
    for (Field field : fields) {
      Object value = readCell(row, 4 + values.size(), field);
      writeValue(content, value);
      values.add(value);
    }
    return new Row(
        row.getLong(2),
        row.getString(3) == null ? Long.MAX_VALUE : row.getLong(3),
        UUID.nameUUIDFromBytes(content.toByteArray()).getLeastSignificantBits(),
        content.size(),
        values);
  }

  /** PostgreSQL holds strings as well as blobs in bytea columns. */
  private @Nullable Object readCell(ResultSet row, int index, Field field) throws SQLException {
    Object cell = row.getObject(index);
    try {
      if (cell instanceof byte[] bytes) {
        return field.type().kind() == Type.Kind.BINARY
            ? ByteBuffer.wrap(bytes)
            : ValueParser.parseValue(field.type(), new String(bytes, UTF_8));
      }
      // SQLite's own conversion of a double to text drops digits.
      return cell == null
          ? null
          : ValueParser.parseValue(
              field.type(), cell instanceof Double ? cell.toString() : row.getString(index));
    } catch (IllegalArgumentException e) {
      throw new RefusedException(
          "The column %s has an inlined value in %s that Isomer cannot read: %s."
              .formatted(field.name(), name, IsomerException.describeFailure(e)),
          FLUSH_REMEDY);
    }
  }

  /** Part of the stored format: the hash names the files of inlined rows. */
  private static void writeValue(BinaryRecordWriter out, @Nullable Object value) {
    out.writeBoolean(value != null);
    if (value instanceof List<?> items) {
      out.writeVarLong(items.size());
      items.forEach(item -> writeValue(out, item));
    } else if (value != null) {
      out.writeBytes(ValueCodec.encode(value));
    }
  }
}
