package dev.isomer.catalog;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Run by {@code .ci/sql-tests}, which starts the server. Each test has its own database. */
@EnabledIfSystemProperty(named = PostgresqlCatalogTest.PORT_PROPERTY, matches = "\\d+")
class PostgresqlCatalogTest extends SqlCatalogContract {
  static final String PORT_PROPERTY = "isomer.test.postgresql";
  private static final int PORT = Integer.getInteger(PORT_PROPERTY, 0);
  private static final String PASSWORD = "dummy-password";

  private final String database = "test_" + UUID.randomUUID().toString().replace("-", "");

  PostgresqlCatalogTest() throws SQLException {
    try (Connection connection =
            DriverManager.getConnection(formatUrl(PORT, "postgres", PASSWORD));
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE " + database);
    }
  }

  private static String formatUrl(int port, String database, String password) {
    return "jdbc:postgresql://127.0.0.1:%d/%s?password=%s&user=isomer"
        .formatted(port, database, password);
  }

  @Override
  String getUrl() {
    return formatUrl(PORT, database, PASSWORD);
  }

  @Override
  List<String> getTriggerStatements() {
    return List.of(
        "CREATE FUNCTION log_write() RETURNS trigger LANGUAGE plpgsql"
            + " AS 'BEGIN INSERT INTO write_log VALUES (1); RETURN NULL; END'",
        "CREATE TRIGGER log_write AFTER INSERT OR UPDATE OR DELETE ON iceberg_tables"
            + " EXECUTE FUNCTION log_write()");
  }

  @Override
  protected Map<String, String> getUnreachableOptions(int port) {
    return Map.of("sql-uri", formatUrl(port, database, WRONG_PASSWORD));
  }

  @Override
  protected Optional<Map<String, String>> getWrongPasswordOptions() {
    return Optional.of(Map.of("sql-uri", formatUrl(PORT, database, WRONG_PASSWORD)));
  }
}
