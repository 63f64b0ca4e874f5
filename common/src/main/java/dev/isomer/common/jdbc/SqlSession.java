package dev.isomer.common.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The statements of one transaction. Values are always bound as parameters. */
public final class SqlSession {
  private static final int FETCH_SIZE = 1000;

  /** Converts the current row. */
  public interface RowMapper<T> {
    T mapRow(ResultSet row) throws SQLException;
  }

  /** Processes the current row. */
  public interface RowConsumer {
    void acceptRow(ResultSet row) throws SQLException;
  }

  private final Connection connection;
  private final JdbcUrl.Dialect dialect;

  SqlSession(Connection connection, JdbcUrl.Dialect dialect) {
    this.connection = connection;
    this.dialect = dialect;
  }

  public JdbcUrl.Dialect getDialect() {
    return dialect;
  }

  /** Does not query the table, since a failed statement ends a transaction in PostgreSQL. */
  public boolean hasTable(String name) throws SQLException {
    String sql =
        switch (dialect) {
          case SQLITE -> "SELECT 1 FROM sqlite_master WHERE name = ?";
          case POSTGRESQL -> "SELECT 1 WHERE to_regclass(quote_ident(?)) IS NOT NULL";
          case DUCKDB ->
              "SELECT 1 FROM duckdb_tables() WHERE schema_name = current_schema() AND table_name = ?";
        };
    return !queryRows(sql, row -> row.getInt(1), name).isEmpty();
  }

  public static String quoteIdentifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Streams the result. {@code consumer} must run no other statement in this session. */
  public void forEachRow(String sql, RowConsumer consumer, Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bindParameters(statement, parameters);
      statement.setFetchSize(FETCH_SIZE);
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          consumer.acceptRow(rows);
        }
      }
    }
  }

  public <T> List<T> queryRows(String sql, RowMapper<T> mapper, Object... parameters)
      throws SQLException {
    List<T> values = new ArrayList<>();
    forEachRow(sql, row -> values.add(mapper.mapRow(row)), parameters);
    return values;
  }

  /** Returns the number of changed rows. */
  public int executeUpdate(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bindParameters(statement, parameters);
      return statement.executeUpdate();
    }
  }

  /** Returns null for NULL, and for a column that an older version of the schema lacks. */
  public static @Nullable String findString(ResultSet row, String column) throws SQLException {
    for (int index = row.getMetaData().getColumnCount(); index > 0; index--) {
      if (row.getMetaData().getColumnLabel(index).equalsIgnoreCase(column)) {
        return row.getString(index);
      }
    }
    return null;
  }

  private static void bindParameters(PreparedStatement statement, Object[] parameters)
      throws SQLException {
    for (int index = 0; index < parameters.length; index++) {
      statement.setObject(index + 1, parameters[index]);
    }
  }
}
