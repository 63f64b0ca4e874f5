package dev.isomer.daemon;

import static dev.isomer.fixtures.AsyncAssertions.waitUntil;
import static dev.isomer.fixtures.CommandResult.runIsomer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.common.json.JsonValue;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.sync.CopyFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.event.Level;

/** A copy of erased rows that cannot be deleted is named in every output, and fails no sync. */
class CleanupWarningTest extends DaemonFixture {
  private Path table;
  private Path erasedCopy;

  @BeforeEach
  void eraseRowsOfUndeletableCopy() throws IOException {
    table = directory.resolve("t");
    TestSources.DeltaTestSource source = new TestSources.DeltaTestSource(Location.of(table));
    source.setRowWriter(CopyFixture::writeUnsignedRow);
    source.addPartitions(List.of("a"));
    runIsomer("sync " + table + " --to iceberg").assertSucceeded();
    try (Stream<Path> copies = Files.list(table.resolve("_isomer/iceberg/data"))) {
      erasedCopy = copies.findFirst().orElseThrow();
    }
    source.removePartitions(List.of("a"));
    Files.delete(table.resolve("day=a/rows.parquet"));
    // Unlike a read-only directory, a non-empty one cannot be deleted by root either.
    Files.delete(erasedCopy);
    Files.createDirectories(erasedCopy.resolve("child"));
  }

  @Test
  void syncPrintsWarningAsTextAndJson() {
    runIsomer("sync " + table).assertSucceeded("warning: Failed to delete", erasedCopy.toString());

    JsonValue report =
        JsonValue.parse(runIsomer("sync " + table + " --json").assertSucceeded().output());
    JsonValue target = report.get("tables").asList().get(0).get("targets").asList().get(0);
    assertThat(target.get("warnings").asTextList())
        .singleElement()
        .asString()
        .startsWith("Failed to delete")
        .contains(erasedCopy.toString());
  }

  @Test
  void daemonCountsEachWarningAndLogsItOnce() throws Exception {
    daemon.start(createTableConfigs(LONG_INTERVAL));
    awaitWarningCount(1);
    daemon.syncNow(table.toString());
    awaitWarningCount(2);

    awaitTables("t current [2]");
    assertThat(sendRequest("GET", "/api/table?table=" + table, "").body())
        .contains("\"warnings\":[\"Failed to delete", erasedCopy.toString());
    assertThat(logEvents).filteredOn(event -> event.getLevel() == Level.WARN).hasSize(1);
  }

  private void awaitWarningCount(int count) {
    waitUntil(
        () ->
            assertThat(daemon.scrapeMetrics())
                .contains("isomer_warnings_total{format=\"iceberg\"} " + count + ".0"));
  }
}
