package dev.isomer.daemon;

import static dev.isomer.fixtures.AsyncAssertions.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.daemon.DaemonStatus.TableState;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.slf4j.event.Level;
import org.slf4j.helpers.SubstituteLogger;

/** With polls a day apart, only file-system notifications can show a commit. */
class FileEventTest extends DaemonFixture {
  private static final class CountingListener implements CommitDirectoryWatcher.Listener {
    final AtomicInteger eventCount = new AtomicInteger();
    final AtomicInteger startCount = new AtomicInteger();

    @Override
    public void onFileWritten() {
      eventCount.incrementAndGet();
    }

    @Override
    public void onWatchStarted() {
      startCount.incrementAndGet();
    }
  }

  @Override
  protected Daemon.DaemonSettings getSettings() {
    return new Daemon.DaemonSettings(Shard.ALL, 2, LONG_INTERVAL, Set.of(), true);
  }

  @Test
  void commitsOfIdleTablesAreSyncedWithoutPolling() {
    TestSources.DeltaTestSource delta = createTable("d");
    TestSources.HudiTestSource hudi =
        new TestSources.HudiTestSource(Location.of(directory.resolve("h")));
    daemon.start(createTableConfigs(LONG_INTERVAL, "iceberg"));

    for (int version = 1; version < 5; version++) {
      awaitTables(
          "d current [" + version + "]", "h current [2026010100%02d00000]".formatted(version - 1));
      delta.appendRow();
      hudi.appendRow();
    }
  }

  @Test
  void replacedTableIsWatchedAgain() throws IOException {
    createTable("t");
    daemon.start(createTableConfigs(LONG_INTERVAL, "iceberg"));
    awaitTables("t current [1]");
    Files.move(directory.resolve("t"), directory.resolve(".old"));
    TestSources.DeltaTestSource replacement = createTable("t");
    replacement.appendRow();
    daemon.syncNow(replacement.root.toString());

    for (int version = 2; version < 5; version++) {
      awaitTables("t current [" + version + "]");
      replacement.appendRow();
    }
  }

  @Test
  void commitFileWrittenInPartsIsRetriedWhenComplete() throws IOException {
    TestSources.DeltaTestSource table = createTable("t");
    daemon.start(createTableConfigs(LONG_INTERVAL, "iceberg"));
    awaitTables("t current [1]");
    Path commitFile = directory.resolve("t/_delta_log/%020d.json".formatted(2));

    Files.writeString(commitFile, "{\"commitInfo\":");
    waitUntil(() -> assertThat(getTableStatus(table.root).state()).isEqualTo(TableState.FAILED));
    Files.writeString(commitFile, "{}}\n", StandardOpenOption.APPEND);

    awaitTables("t current [2]");
  }

  @Test
  void exhaustedLimitIsLoggedOnceAndRegistrationIsRetried() throws IOException {
    AtomicInteger attemptCount = new AtomicInteger();
    List<Location> directories = List.of(Location.of(directory));
    CountingListener first = new CountingListener();
    CountingListener second = new CountingListener();
    try (CommitDirectoryWatcher watcher =
        new CommitDirectoryWatcher(
            () -> {
              if (attemptCount.incrementAndGet() <= 2) {
                throw new IOException("User limit of inotify instances reached");
              }
              return FileSystems.getDefault().newWatchService();
            },
            new SubstituteLogger("watcher", logEvents, false))) {
      for (CountingListener listener : List.of(first, second, first, second)) {
        watcher.setDirectories(listener, directories);
      }
      // Both listeners share one watch, which must outlive the first.
      CountingListener third = new CountingListener();
      watcher.setDirectories(first, List.of());
      watcher.setDirectories(third, directories);
      waitUntil(() -> assertThat(third.startCount).hasValue(1));
      Files.writeString(directory.resolve("commit"), "content");

      waitUntil(() -> assertThat(second.eventCount).hasPositiveValue());
      assertThat(first.eventCount).hasValue(0);
      assertThat(logEvents).filteredOn(event -> event.getLevel() == Level.WARN).hasSize(1);
    }
  }
}
