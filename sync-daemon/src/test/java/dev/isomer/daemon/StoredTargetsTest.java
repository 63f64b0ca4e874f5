package dev.isomer.daemon;

import static dev.isomer.fixtures.AsyncAssertions.waitUntil;
import static dev.isomer.fixtures.CommandResult.runIsomer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.daemon.DaemonStatus.TableState;
import dev.isomer.daemon.DaemonStatus.TargetStatus;
import dev.isomer.fixtures.TestSources;
import dev.isomer.table.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Without {@code to}, the daemon follows the targets and options that each table has stored. */
class StoredTargetsTest extends DaemonFixture {
  @Test
  void followsTargetsAsTheyAreAddedAndRemoved() {
    TestSources.DeltaTestSource table = createTable("t");
    runIsomer("daemon --check " + table.root).assertSucceeded("to the stored targets");
    daemon.start(createTableConfigs(SHORT_INTERVAL));
    awaitTables("t failed [null, null, null]");
    assertThat(getTableStatus(table.root).lastError().remedy()).contains("--to");

    assertThat(isomer.sync(table.root.toString(), Options.to("iceberg", "hudi")).succeeded())
        .isTrue();
    table.appendRow();
    awaitTables("t current [2, 2]");

    runIsomer("remove " + table.root + " --to hudi").assertSucceeded();
    table.appendRow();
    awaitTables("t current [3]");
    assertThat(getTableStatus(table.root).targets())
        .map(TargetStatus::format)
        .containsExactly("iceberg");
    assertThat(directory.resolve("t/_isomer/hudi")).doesNotExist();
  }

  @Test
  void lagOfUnreadableSourceIsEstimatedFromStoredOutput(@TempDir Path outputDirectory)
      throws IOException {
    TestSources.DeltaTestSource table = createTable("t");
    runIsomer("sync " + table.root + " --to iceberg --output " + outputDirectory).assertSucceeded();
    Files.setLastModifiedTime(
        Files.writeString(directory.resolve("t/_delta_log/%020d.json".formatted(2)), "{\"add\":"),
        FileTime.from(Instant.now().minusSeconds(1000)));

    daemon.start(createTableConfigs(LONG_INTERVAL));

    waitUntil(() -> assertThat(getTableStatus(table.root).state()).isEqualTo(TableState.FAILED));
    assertThat(getTableStatus(table.root).lagCommits()).isOne();
    assertThat(getTableStatus(table.root).lagSeconds()).isBetween(1000.0, 2000.0);
  }
}
