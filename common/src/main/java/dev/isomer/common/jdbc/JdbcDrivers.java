package dev.isomer.common.jdbc;

import dev.isomer.common.library.OptionalLibrary;
import dev.isomer.model.ErrorCode;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;

/** The settings and error codes of each driver. A module declares the drivers that it uses. */
final class JdbcDrivers {
  private static final OptionalLibrary DUCKDB =
      new OptionalLibrary("DuckDB's JDBC driver", "org.duckdb:duckdb_jdbc:1.5.6.0");

  /** SQLITE_OPEN_READWRITE without SQLITE_OPEN_CREATE, so that a mistyped path creates no file. */
  private static final String SQLITE_OPEN_MODE = "2";

  /** SQLITE_PERM, SQLITE_READONLY and SQLITE_AUTH. */
  private static final Set<Integer> SQLITE_DENIED_CODES = Set.of(3, 8, 23);

  /** SQLITE_BUSY, SQLITE_LOCKED, SQLITE_IOERR, SQLITE_FULL and SQLITE_CANTOPEN. */
  private static final Set<Integer> SQLITE_UNAVAILABLE_CODES = Set.of(5, 6, 10, 13, 14);

  private JdbcDrivers() {}

  /** Bypasses DriverManager, which would load every driver on the class path. */
  static Connection openConnection(JdbcUrl url) throws SQLException {
    Properties properties = new Properties();
    properties.putAll(getDefaultProperties(url.dialect()));
    if (url.dialect() == JdbcUrl.Dialect.POSTGRESQL) {
      properties.putAll(url.secrets());
    }
    try {
      Driver driver = (Driver) loadDriverClass(url.dialect()).getConstructor().newInstance();
      Connection connection = driver.connect(url.text(), properties);
      if (url.dialect() == JdbcUrl.Dialect.DUCKDB) {
        useUtc(connection);
      }
      return connection;
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new SQLException("the driver cannot be loaded: " + e, e);
    }
  }

  /** In another zone, DuckDB's text of an old timestamp omits the seconds of its offset. */
  private static void useUtc(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET TimeZone = 'UTC'");
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  private static Class<?> loadDriverClass(JdbcUrl.Dialect dialect) throws ClassNotFoundException {
    return switch (dialect) {
      case SQLITE -> Class.forName("org.sqlite.JDBC");
      case POSTGRESQL -> Class.forName("org.postgresql.Driver");
      case DUCKDB -> DUCKDB.loadClass("org.duckdb.DuckDBDriver");
    };
  }

  private static Map<String, String> getDefaultProperties(JdbcUrl.Dialect dialect) {
    return switch (dialect) {
      case SQLITE -> Map.of("open_mode", SQLITE_OPEN_MODE, "busy_timeout", "10000");
      // Without server-side statements, values stay in text form and a migrated schema is no error.
      case POSTGRESQL ->
          Map.of("ApplicationName", "isomer", "socketTimeout", "60", "prepareThreshold", "0");
      case DUCKDB ->
          Map.of(
              "duckdb.read_only", "true",
              "jdbc_stream_results", "true",
              "autoinstall_known_extensions", "false",
              "autoload_known_extensions", "false",
              // A view in the file can then read nothing else.
              "enable_external_access", "false");
    };
  }

  /** A DuckDB writer locks the file against all other processes. */
  static boolean isFileLocked(SQLException failure) {
    return String.valueOf(failure.getMessage()).contains("Could not set lock on file");
  }

  static ErrorCode classifyFailure(JdbcUrl.Dialect dialect, SQLException failure) {
    String state = Objects.toString(failure.getSQLState(), "");
    int sqliteCode = failure.getErrorCode() & 0xff;
    boolean isDenied =
        switch (dialect) {
          case SQLITE -> SQLITE_DENIED_CODES.contains(sqliteCode);
          // The driver reports a missing password as 08004.
          case POSTGRESQL -> state.matches("28...|42501|25006|08004");
          case DUCKDB -> false;
        };
    boolean isUnavailable =
        switch (dialect) {
          case SQLITE -> SQLITE_UNAVAILABLE_CODES.contains(sqliteCode);
          case POSTGRESQL -> state.matches("(08|40|53|55|57|58)...");
          case DUCKDB -> isFileLocked(failure);
        };
    if (isDenied) {
      return ErrorCode.ACCESS_DENIED;
    }
    return isUnavailable ? ErrorCode.UNAVAILABLE : ErrorCode.FAILED;
  }
}
