package dev.isomer.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The contract, and the SQL catalog's own rules, on a database that JdbcCatalog has created. */
abstract class SqlCatalogContract extends InProcessCatalogContract {
  private static final TableIdentifier TARGET = TableIdentifier.of("lake", "orders_iceberg");

  @TempDir Path workDirectory;
  private JdbcCatalog icebergCatalog;

  /** Returns the URL of a database that is empty at the start of each test. */
  abstract String getUrl();

  /** Returns the statements that make each change of iceberg_tables add a row to write_log. */
  abstract List<String> getTriggerStatements();

  @BeforeEach
  void createCatalog() throws SQLException {
    icebergCatalog = openIcebergCatalog("engine");
    try (Connection connection = DriverManager.getConnection(getUrl());
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE write_log (id INT)");
      for (String sql : getTriggerStatements()) {
        statement.execute(sql);
      }
    }
  }

  private JdbcCatalog openIcebergCatalog(String name) {
    JdbcCatalog catalog = new JdbcCatalog(properties -> new LocalFileIo(), null, true);
    catalog.initialize(
        name,
        Map.of(
            "uri", getUrl(), "warehouse", workDirectory.toString(), "jdbc.schema-version", "V1"));
    catalog.createNamespace(Namespace.of("lake"));
    return catalog;
  }

  @AfterEach
  void closeCatalog() {
    icebergCatalog.close();
  }

  @Override
  protected String getCatalogName() {
    return "sql";
  }

  @Override
  protected List<String> getSupportedFormats() {
    return List.of("iceberg");
  }

  @Override
  protected Map<String, String> getConnectionOptions() {
    return Map.of("sql-uri", getUrl());
  }

  @Override
  protected long getWriteCount() {
    try (Connection connection = DriverManager.getConnection(getUrl());
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SELECT count(*) FROM write_log")) {
      rows.next();
      return rows.getLong(1);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  protected Runnable createSourceTable(String name, Location location) {
    return new TestSources.IcebergTestSource(
            icebergCatalog, TableIdentifier.of(getNamespace(), name), location)
        ::appendRow;
  }

  @Override
  protected boolean isValidName(String name) {
    return true;
  }

  private TestSources.DeltaTestSource createOrders() {
    TestSources.DeltaTestSource orders =
        new TestSources.DeltaTestSource(Location.of(workDirectory.resolve("orders")));
    orders.appendRow();
    return orders;
  }

  private String runOnOrders(int expectedExitCode, String arguments) {
    return runConnected(
        expectedExitCode,
        (arguments + " --to iceberg " + workDirectory.resolve("orders")).split(" "));
  }

  @Test
  void requiresExistingCatalogNameAndNamespace() {
    createOrders();
    assertThat(runOnOrders(1, "sync --sql-namespace lak")).contains("no namespace 'lak'");
    assertThat(runOnOrders(1, "sync --sql-namespace lake --sql-catalog other"))
        .contains("[engine], but not 'other'");
    try (JdbcCatalog other = openIcebergCatalog("other")) {
      assertThat(runOnOrders(1, "sync --sql-namespace lake")).contains("[engine, other]");
      runOnOrders(0, "sync --sql-namespace lake --sql-catalog other");
      assertThat(other.loadTable(TARGET).newScan().planFiles()).hasSize(1);
      assertThat(icebergCatalog.tableExists(TARGET)).isFalse();
    }
  }

  @Test
  void replacesPropertyCommitButNotSnapshotCommit() {
    TestSources.DeltaTestSource orders = createOrders();
    runOnOrders(0, "sync --sql-namespace lake");
    icebergCatalog
        .loadTable(TARGET)
        .updateProperties()
        .remove("commit.retry.total-timeout-ms")
        .commit();
    orders.appendRow();
    runOnOrders(0, "sync");
    Table entry = icebergCatalog.loadTable(TARGET);
    assertThat(entry.newScan().planFiles()).hasSize(2);

    entry.updateProperties().remove("commit.retry.total-timeout-ms").commit();
    entry.newFastAppend().commit();
    assertThat(runOnOrders(3, "sync")).contains("Another writer committed");
  }

  @Test
  void keepsCommitsThatFollowCutover() {
    createOrders();
    runOnOrders(0, "migrate --cutover --sql-namespace lake");
    Table entry = icebergCatalog.loadTable(TARGET);
    entry.newFastAppend().commit();

    runOnOrders(0, "migrate --cutover --sql-namespace lake");
    assertThat(runOnOrders(3, "migrate --undo-cutover --sql-namespace lake"))
        .contains("written to");
    assertThat(icebergCatalog.loadTable(TARGET).currentSnapshot())
        .isEqualTo(entry.currentSnapshot());
  }

  @Test
  void disablesGarbageCollectionOnRetiredSourceUntilUndo() {
    createSourceTable("items", Location.of(workDirectory.resolve("items")));
    TableIdentifier name = TableIdentifier.of("lake", "items");
    Map<String, String> originalProperties = icebergCatalog.loadTable(name).properties();
    for (int run = 0; run < 2; run++) {
      runConnected(0, "migrate sql:lake.items --to delta --cutover --writers-stopped".split(" "));
      assertThat(icebergCatalog.loadTable(name).properties()).containsEntry("gc.enabled", "false");
    }

    runConnected(0, "migrate sql:lake.items --to delta --undo-cutover".split(" "));
    assertThat(icebergCatalog.loadTable(name).properties()).isEqualTo(originalProperties);
    assertThat(icebergCatalog.loadTable(name).newScan().planFiles()).hasSize(1);
  }
}
