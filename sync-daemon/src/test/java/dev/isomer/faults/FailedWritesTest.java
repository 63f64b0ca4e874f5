package dev.isomer.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.Isomer;
import dev.isomer.faults.FailingStorage.Fault;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.file.ReplacementFileName;
import dev.isomer.spi.format.FileCleaner;
import dev.isomer.spi.storage.ForwardingStorage;
import dev.isomer.storage.LocalStorage;
import dev.isomer.sync.TableSync;
import dev.isomer.sync.TargetResult;
import dev.isomer.table.Options;
import dev.isomer.table.Progress;
import dev.isomer.testing.MemoryStorage;
import dev.isomer.testing.RecordingStorage;
import dev.isomer.testing.TestStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** After any failure of any write, readers see a complete version and the next sync converges. */
class FailedWritesTest {
  /** The product of format pair, fault, and first or incremental sync. */
  private static final int COMBINATIONS = FormatPair.values().length * Fault.values().length * 2;

  @TempDir Path tempDirectory;

  /** Each trial fails every write of one sync in turn. */
  @Test
  void syncConvergesAfterFailureAtEveryWrite() {
    AtomicInteger injectedFailureCount = new AtomicInteger();
    SeededRunner.runTrials(
        "syncs",
        TestStore.values().length,
        seed -> {
          // A stride that visits every combination, and very different ones first.
          int combinationIndex = Math.floorMod(seed * 29 + 24, COMBINATIONS);
          Fault fault = List.of(Fault.values()).get(combinationIndex / 6 % 3);
          for (int writeIndex = 0;
              runWithFailedWrite(
                  FormatPair.fromSeed(combinationIndex),
                  fault,
                  writeIndex,
                  combinationIndex / 18 % 2 == 1,
                  TestStore.fromSeed(seed));
              writeIndex++) {
            injectedFailureCount.incrementAndGet();
          }
        });
    System.out.println(injectedFailureCount + " write failures injected");
    assertThat(injectedFailureCount).hasPositiveValue();
  }

  /** Returns false if the sync has no write at {@code writeIndex}. */
  private boolean runWithFailedWrite(
      FormatPair formatPair, Fault fault, int writeIndex, boolean isIncremental, TestStore store) {
    SourceFixture table =
        formatPair.createSource(SeededRunner.STORAGE, store.newDirectory(tempDirectory));
    if (isIncremental) {
      formatPair.syncOrThrow(table);
      table.appendCommits(2);
    }
    FailingStorage failingStorage = new FailingStorage(table.storage, fault, writeIndex);
    TargetResult result = formatPair.sync(failingStorage, table.root);
    try {
      result.error().ifPresent(error -> assertThat(error).hasMessageContaining(table.root + "/"));
      formatPair.assertReadsCompleteVersion(table, isIncremental ? 1 : -1);
      formatPair.assertConverges(table.appendCommits(writeIndex % 2));
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(formatPair + ": write " + writeIndex + " " + fault + ": " + e, e);
    }
    return failingStorage.hasInjectedFault();
  }

  @ParameterizedTest
  @EnumSource(names = {"HUDI_TO_ICEBERG", "HUDI_TO_DELTA", "DELTA_TO_HUDI"})
  void orphanFilesOfKilledSyncAreDeletedBySweep(FormatPair formatPair) {
    SourceFixture table =
        formatPair.createSource(
            new MemoryStorage(), SeededRunner.newDirectory(tempDirectory, false));
    formatPair.syncOrThrow(table);
    Set<Location> referencedFiles = table.listManagedFiles();
    RecordingStorage killedStorage = new RecordingStorage(table.storage);
    killedStorage.setBeforeCallHook(
        call -> {
          if (call.request() == ForwardingStorage.RequestType.CREATE_IF_ABSENT) {
            killedStorage.failAfterWrites(0);
            throw new IsomerException("Killed.", "This is a test.");
          }
        });
    assertThat(formatPair.sync(killedStorage, table.appendCommits(1).root).error()).isPresent();
    Set<Location> orphanFiles = table.listManagedFiles();
    orphanFiles.removeAll(referencedFiles);
    assertThat(orphanFiles).anyMatch(file -> ReplacementFileName.parse(file).isPresent());

    try (TableSync sync =
        Isomer.create(table.storage)
            .open(table.root.toString(), Options.to(formatPair.targetFormat))) {
      for (int i = 0; i < FileCleaner.VERSIONS_PER_SWEEP; i++) {
        table.appendCommits(1);
        assertThat(sync.run(Progress.NONE).targets().get(0).error()).isEmpty();
      }
    }
    assertThat(table.listManagedFiles()).doesNotContainAnyElementsOf(orphanFiles);
    formatPair.assertConverges(table);
  }

  @Test
  void abandonedTempFilesAreDeleted() throws IOException {
    SourceFixture table =
        FormatPair.DELTA_TO_HUDI.createSource(
            SeededRunner.STORAGE, SeededRunner.newDirectory(tempDirectory, false));
    Path directory = Files.createDirectories(Path.of(table.root + "/_isomer/hudi/.hoodie"));
    Path recentFile = Files.createFile(directory.resolve(".isomer-1.tmp"));
    Path abandonedFile = Files.createFile(directory.resolve(".isomer-2.tmp"));
    Files.setLastModifiedTime(
        abandonedFile, FileTime.from(Instant.now().minus(Duration.ofHours(2))));
    assertThat(FormatPair.DELTA_TO_HUDI.sync(new LocalStorage(), table.root).error()).isEmpty();
    assertThat(abandonedFile).doesNotExist();
    assertThat(recentFile).exists();
  }
}
