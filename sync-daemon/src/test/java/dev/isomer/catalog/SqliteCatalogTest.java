package dev.isomer.catalog;

import static dev.isomer.fixtures.CommandResult.runIsomer;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SqliteCatalogTest extends SqlCatalogContract {
  @Override
  String getUrl() {
    return "jdbc:sqlite:" + workDirectory.resolve("catalog.db");
  }

  @Override
  List<String> getTriggerStatements() {
    return Stream.of("INSERT", "UPDATE", "DELETE")
        .map(
            event ->
                "CREATE TRIGGER log_%s AFTER %s ON iceberg_tables BEGIN INSERT INTO write_log VALUES (1); END"
                    .formatted(event, event))
        .toList();
  }

  @Override
  protected Map<String, String> getUnreachableOptions(int port) {
    return Map.of("sql-uri", "jdbc:sqlite:" + workDirectory.resolve("absent.db"));
  }

  @Override
  protected Optional<Map<String, String>> getWrongPasswordOptions() {
    return Optional.empty();
  }

  @Test
  void reportsInvalidUrlWithoutItsPasswordAndCreatesNoFile() {
    String command = "inspect sql:lake.orders --sql-uri ";
    runIsomer(command + "jdbc:sqlite:" + workDirectory.resolve("absent.db"))
        .assertFailed("absent.db");
    assertThat(workDirectory.resolve("absent.db")).doesNotExist();
    for (String url :
        List.of(
            "postgresql+psycopg2://me:hush@127.0.0.1/db",
            "jdbc:postgresql://me:hush@127.0.0.1/db",
            "jdbc:postgresql://me:hush/x@127.0.0.1/db",
            "jdbc:postgresql://127.0.0.1/db;password=hush",
            "jdbc:postgresql://127.0.0.1/db?password=hush%zz")) {
      assertThat(runIsomer(command + url).assertFailed("Invalid value for --sql-uri").output())
          .doesNotContain("hush");
    }
  }
}
