package dev.isomer.conformance;

import static dev.isomer.conformance.harness.TableFormat.DELTA;
import static dev.isomer.conformance.harness.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.isomer.conformance.harness.ConditionWaiter;
import dev.isomer.conformance.harness.DaemonReplica;
import dev.isomer.conformance.harness.IsomerCli;
import dev.isomer.conformance.harness.SourceTable;
import dev.isomer.conformance.harness.SparkEngine;
import dev.isomer.conformance.harness.TableContents;
import dev.isomer.conformance.harness.Workspace;
import io.unitycatalog.client.ApiClient;
import io.unitycatalog.client.api.CatalogsApi;
import io.unitycatalog.client.api.SchemasApi;
import io.unitycatalog.client.api.TablesApi;
import io.unitycatalog.client.model.ColumnInfo;
import io.unitycatalog.client.model.CreateCatalog;
import io.unitycatalog.client.model.CreateSchema;
import io.unitycatalog.spark.UCSingleCatalog;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.delta.DeltaLog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Spark writes and reads through the server that {@code .ci/unity-tests} starts. */
@EnabledIfSystemProperty(named = "isomer.test.unity", matches = ".+")
class UnityServerSparkTest {
  private final String serverUrl = System.getProperty("isomer.test.unity");
  private final String apiUrl = serverUrl + "/api/2.1/unity-catalog";
  private final String catalog = "c" + UUID.randomUUID().toString().replace("-", "");
  private final ApiClient client = new ApiClient();

  private void createCatalog(Workspace workspace) throws Exception {
    client.updateBaseUri(apiUrl);
    new CatalogsApi(client)
        .createCatalog(
            new CreateCatalog().name(catalog).storageRoot("file://" + workspace.resolve("root")));
    new SchemasApi(client).createSchema(new CreateSchema().catalogName(catalog).name("lake"));
    RuntimeConfig settings = SparkEngine.getSession(DELTA).conf();
    settings.set("spark.sql.catalog." + catalog, UCSingleCatalog.class.getName());
    settings.set("spark.sql.catalog." + catalog + ".uri", serverUrl);
    settings.set("spark.sql.catalog." + catalog + ".token", "dummy");
  }

  private IsomerCli.CommandResult runIsomer(String... arguments) {
    return IsomerCli.run(
        Stream.concat(Stream.of(arguments), Stream.of("--json", "--unity-uri", serverUrl))
            .toArray(String[]::new));
  }

  private static TableContents readByName(String table) {
    return TableContents.of(SparkEngine.getSession(DELTA).table(table));
  }

  private JsonNode loadManagedTable() throws IOException {
    String url = apiUrl + "/delta/v1/catalogs/" + catalog + "/schemas/lake/tables/orders";
    return new ObjectMapper().readTree(URI.create(url).toURL().openStream());
  }

  /** Restores the state between the ratification of the newest commit and its publication. */
  private void deleteNewestPublishedCommit(Path root) throws IOException {
    JsonNode table = loadManagedTable();
    long version = table.required("latest-table-version").asLong();
    assertThat(table.required("commits").findValuesAsText("version")).contains("" + version);
    Files.delete(root.resolve("_delta_log/%020d.json".formatted(version)));
    Files.deleteIfExists(root.resolve("_delta_log/%020d.crc".formatted(version)));
    DeltaLog.clearCache();
  }

  private static void assertTargetMatches(Path target, String table, int expectedRowCount) {
    TableContents expected = readByName(table);
    assertThat(expected.rows()).hasSize(expectedRowCount);
    TableContents.of(SparkEngine.readTable(ICEBERG, target.toString()))
        .assertSameAs(expected, "the Iceberg target");
  }

  @Test
  void followsCatalogManagedTableWithUnpublishedCommits(Workspace workspace) throws Exception {
    createCatalog(workspace);
    String table = catalog + ".lake.orders";
    String source = "unity:" + table;
    SparkEngine.executeSql(
        DELTA,
        "CREATE TABLE %s (id BIGINT, note STRING) USING delta TBLPROPERTIES ('delta.feature.catalogManaged' = 'supported')"
            .formatted(table));
    SparkEngine.executeSql(DELTA, "INSERT INTO " + table + " VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    Path root = Path.of(URI.create(loadManagedTable().requiredAt("/metadata/location").asText()));
    Path target = root.resolve("_isomer/iceberg");
    deleteNewestPublishedCommit(root);

    runIsomer("sync", root.toString(), "--to", "iceberg").assertFailsWithMessage("unity:");
    runIsomer("sync", source, "--to", "iceberg").assertStatus(0);
    assertTargetMatches(target, table, 3);

    SparkEngine.executeSql(DELTA, "DELETE FROM " + table + " WHERE id = 2");
    deleteNewestPublishedCommit(root);
    runIsomer("sync", "unity:" + catalog + ".lake.*").assertTargetField("mode", "incremental");
    assertTargetMatches(target, table, 2);
    assertThat(runIsomer("verify", source, "--rows", "--all-versions").assertStatus(0).out())
        .contains("Delta Kernel");

    try (DaemonReplica daemon =
        new DaemonReplica(
            workspace.resolve("daemon.log"), source, "--to=iceberg", "--unity-uri=" + serverUrl)) {
      daemon.awaitStarted();
      for (int id = 4; id <= 5; id++) {
        SparkEngine.executeSql(DELTA, "INSERT INTO %s VALUES (%d, 'd')".formatted(table, id));
        ConditionWaiter.waitUntil(
            () -> runIsomer("verify", source, "--max-lag", "0s").status() == 0,
            "the daemon's sync of row " + id);
      }
      daemon.terminate();
    }
    assertTargetMatches(target, table, 4);

    deleteNewestPublishedCommit(root);
    runIsomer("remove", source).assertStatus(0);
    assertThat(target).doesNotExist();
    Path output = workspace.resolve("migrated");
    runIsomer("migrate", source, "--to", "iceberg", "--rows", "--output", output.toString())
        .assertStatus(0);
    assertTargetMatches(output, table, 4);
  }

  @Test
  void sparkReadsRegisteredTargetByNameAfterEachCommit(Workspace workspace) throws Exception {
    createCatalog(workspace);
    SourceTable source =
        workspace.createTable(
            ICEBERG,
            "id INT, tags MAP<STRING, ARRAY<DECIMAL(9, 2)>>, detail STRUCT<at: TIMESTAMP_NTZ>, day STRING",
            "PARTITIONED BY (day)");
    String values = "map('k', array(1.5)), named_struct('at', TIMESTAMP_NTZ'2026-01-02 03:04:05')";
    String entry = catalog + ".lake.items";
    for (String statement :
        List.of(
            "INSERT INTO $t VALUES (1, " + values + ", 'a'), (2, NULL, NULL, 'b')",
            "DELETE FROM $t WHERE id = 2",
            "ALTER TABLE $t ADD COLUMN score DOUBLE",
            "INSERT INTO $t VALUES (3, NULL, NULL, 'c', 0.5)")) {
      source.executeSql(statement);
      runIsomer(
              "sync",
              source.getLocation(),
              "--to=delta",
              "--unity-schema=" + catalog + ".lake",
              "--catalog-name=items")
          .assertStatus(0);
      readByName(entry).assertSameAs(source.readContents(), statement);
    }
    assertThat(new TablesApi(client).getTable(entry, false, false).getColumns())
        .map(ColumnInfo::getName)
        .containsExactlyInAnyOrder("id", "tags", "detail", "score", "day");
    runIsomer("verify", source.getLocation()).assertStatus(0);

    runIsomer("remove", source.getLocation()).assertStatus(0);
    runIsomer(
            "sync",
            source.getLocation(),
            "--to=delta",
            "--output=" + workspace.resolve("relocated"),
            "--delta-in-output",
            "--unity-schema=" + catalog + ".lake",
            "--catalog-name=items")
        .assertStatus(0);
    readByName(entry).assertSameAs(source.readContents(), "the target in --output");
  }
}
