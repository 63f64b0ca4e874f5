package dev.isomer.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.file.ReplacementFileName;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.storage.ForwardingStorage;
import dev.isomer.sync.TargetResult;
import dev.isomer.testing.RecordingStorage;
import dev.isomer.testing.TestStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two to eight concurrent syncs, which share only storage, run while the source keeps committing.
 */
class ConcurrentSyncTest {
  @TempDir Path tempDirectory;

  @Test
  void concurrentSyncsSucceedAndTargetConverges() {
    SeededRunner.runTrials("races", 6, this::runConcurrentSyncs);
  }

  @Test
  void syncRetriesAfterConcurrentWriterDeletesItsCopy() {
    FormatPair formatPair = FormatPair.HUDI_TO_DELTA;
    SourceFixture table =
        formatPair.createSource(
            SeededRunner.STORAGE, SeededRunner.newDirectory(tempDirectory, false));
    RecordingStorage conflictedStorage = new RecordingStorage(table.storage);
    AtomicBoolean triggered = new AtomicBoolean();
    conflictedStorage.setBeforeCallHook(
        call -> {
          if (ReplacementFileName.parse(call.location()).isPresent()
              && table.storage.stat(call.location()).isPresent()
              && triggered.compareAndSet(false, true)) {
            CompletableFuture.runAsync(
                    () -> formatPair.syncOrThrow(table), SeededRunner.THREAD_POOL)
                .join();
            table.storage.deleteFile(call.location());
          }
        });

    assertThat(formatPair.sync(conflictedStorage, table.root).error()).isEmpty();
    assertThat(triggered).isTrue();
    formatPair.assertConverges(table);
  }

  @Test
  void incompleteHudiCommitIsRecoveredBeforeRebuild() {
    FormatPair formatPair = FormatPair.DELTA_TO_HUDI;
    SourceFixture table =
        formatPair.createSource(
            SeededRunner.STORAGE, SeededRunner.newDirectory(tempDirectory, false));
    formatPair.syncOrThrow(table);
    RecordingStorage failingStorage = new RecordingStorage(table.storage);
    failingStorage.setBeforeCallHook(
        call -> {
          if (call.request() == ForwardingStorage.RequestType.CREATE_IF_ABSENT
              && call.location().getName().endsWith(".deltacommit")) {
            throw new IsomerException("Killed.", "This is a test.");
          }
        });
    assertThat(formatPair.sync(failingStorage, table.appendCommits(1).root).error()).isPresent();
    List<Location> copies =
        table.listManagedFiles().stream()
            .filter(file -> ReplacementFileName.parse(file).isPresent())
            .toList();
    assertThat(copies).isNotEmpty();
    copies.forEach(table.storage::deleteFile);

    formatPair.assertConverges(table);
  }

  private void runConcurrentSyncs(long seed) throws Exception {
    Random random = SeededRunner.newRandom(seed);
    FormatPair formatPair = FormatPair.fromSeed(seed);
    SourceFixture table =
        formatPair.createSource(
            SeededRunner.STORAGE, TestStore.fromSeed(seed).newDirectory(tempDirectory));
    if (random.nextBoolean()) {
      formatPair.syncOrThrow(table);
      table.appendCommits(2);
    }
    int publishedVersion = table.idsByVersion.size() - 1;
    List<Future<TargetResult>> futures = new ArrayList<>();
    for (int remainingCount = random.nextInt(2, 9); remainingCount > 0; remainingCount--) {
      Storage storage = withRandomDelays(table.storage, new Random(random.nextLong()));
      futures.add(SeededRunner.THREAD_POOL.submit(() -> formatPair.sync(storage, table.root)));
      table.appendCommits(random.nextInt(2));
    }
    List<TargetResult> results = new ArrayList<>();
    for (Future<TargetResult> future : futures) {
      results.add(future.get(2, TimeUnit.MINUTES));
    }
    formatPair.assertReadsCompleteVersion(table, publishedVersion);
    formatPair.assertConverges(table);
    for (TargetResult result : results) {
      if (result.error().isPresent()) {
        throw result.error().get();
      }
    }
  }

  private static Storage withRandomDelays(Storage storage, Random random) {
    RecordingStorage delayedStorage = new RecordingStorage(storage);
    delayedStorage.setBeforeCallHook(
        call -> LockSupport.parkNanos(random.nextInt(8) == 0 ? random.nextInt(30_000_000) : 0));
    return delayedStorage;
  }
}
