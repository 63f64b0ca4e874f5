package dev.isomer.daemon;

import static dev.isomer.fixtures.AsyncAssertions.waitUntil;
import static dev.isomer.fixtures.CommandResult.runIsomer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.fixtures.TestSources;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class DaemonTest extends DaemonFixture {
  private static final String NAME_WITH_MARKUP = "<img src onerror>\"&'\\";

  @Test
  void tracksCommitsAddedAndDroppedTablesAndConfigChanges() throws Exception {
    TestSources.DeltaTestSource first = createTable("a");
    daemon.start(createTableConfigs(SHORT_INTERVAL, "iceberg"));
    awaitTables("a current [1]");

    first.appendRow();
    createTable("b");
    awaitTables("a current [2]", "b current [1]");

    moveFileAway(first, "_delta_log");
    daemon.syncNow(first.root.toString());
    awaitTables("a missing [2]", "b current [1]");

    daemon.setTableConfigs(createTableConfigs(SHORT_INTERVAL, "hudi", "iceberg"));
    awaitTables("b current [1, 1]");
  }

  @Test
  void failingTableIsIsolatedAndRecoversAfterRepair() throws Exception {
    TestSources.DeltaTestSource healthyTable = createTable("a");
    TestSources.DeltaTestSource failingTable = createTable("b");
    Path movedFile = moveFileAway(failingTable, "day=d1/rows.parquet");
    daemon.start(createTableConfigs(SHORT_INTERVAL, "iceberg"));
    healthyTable.appendRow();
    awaitTables("b failed [null]", "a current [2]");
    assertThat(daemon.scrapeMetrics())
        .contains("isomer_table_failing{table=\"" + failingTable.root + "\"} 1");
    // While a retry is running, the failing table counts as behind too.
    waitUntil(
        () ->
            runIsomer("status --url " + httpServer.getUrl())
                .assertSucceeded("2 tables, 0 behind, 1 failing", "rows.parquet is missing"));

    Files.move(movedFile, Path.of(failingTable.root + "/day=d1/rows.parquet"));

    awaitTables("a current [2]", "b current [1]");
    waitUntil(
        () ->
            assertThat(logEvents)
                .map(event -> event.getMessage().replaceAll("(?s).* ", ""))
                .containsOnlyOnce("failed", "recovered"));
    assertThat(daemon.scrapeMetrics()).doesNotContain("isomer_table_failing{");
  }

  @Test
  void refusedTargetDoesNotDelayOtherTarget() throws Exception {
    TestSources.DeltaTestSource table = createTable("a");
    table.addColumns(",{'name':'unit price','type':'long','nullable':true,'metadata':{}}");
    daemon.start(createTableConfigs(SHORT_INTERVAL, "hudi", "iceberg"));
    awaitTables("a refused [null, 2]");

    table.appendRow();

    awaitTables("a refused [null, 3]");
  }

  @Test
  void eventOrRequestTriggersSyncAndRebuildsMissingFiles() throws Exception {
    TestSources.DeltaTestSource table = createTable("a");
    assertThat(sendRequest("GET", "/readyz", "").statusCode()).isEqualTo(503);
    daemon.start(createTableConfigs(LONG_INTERVAL, "iceberg"));
    awaitTables("a current [1]");

    table.appendRow();
    daemon.onFilesChanged(List.of(table.root.resolve("_delta_log/2.json")));
    awaitTables("a current [2]");

    moveFileAway(table, "_isomer");
    String path = "/api/sync?table=" + URLEncoder.encode(table.root.toString(), UTF_8);
    assertThat(sendRequest("POST", path, "wrong").statusCode()).isEqualTo(401);
    assertThat(sendRequest("GET", path, "secret").statusCode()).isEqualTo(405);
    assertThat(sendRequest("POST", path + "x", "secret").statusCode()).isEqualTo(404);
    assertThat(sendRequest("POST", path, "secret").statusCode()).isEqualTo(202);
    waitUntil(() -> runIsomer("verify --rows " + table.root).assertSucceeded("matches version 2"));
    assertThat(sendRequest("GET", "/readyz", "").statusCode()).isEqualTo(200);
    assertThat(sendRequest("GET", "/healthz", "").statusCode()).isEqualTo(200);
    assertThat(sendRequest("GET", "/api/status?limit=x", "").statusCode()).isEqualTo(400);
  }

  @Test
  void metricsEscapeTableNames() throws Exception {
    String name = NAME_WITH_MARKUP;
    moveFileAway(createTable(name), "day=d1/rows.parquet");
    daemon.start(createTableConfigs(LONG_INTERVAL, "iceberg"));
    awaitTables(name + " failed [null]");

    assertThat(daemon.scrapeMetrics()).contains(name.replace("\\", "\\\\").replace("\"", "\\\""));
  }
}
