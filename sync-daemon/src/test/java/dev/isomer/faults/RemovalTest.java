package dev.isomer.faults;

import static dev.isomer.fixtures.CommandResult.runIsomer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.removal.RemovalResult;
import dev.isomer.table.Options;
import dev.isomer.table.Progress;
import dev.isomer.testing.TestStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RemovalTest {
  private static final Storage STORAGE = SeededRunner.STORAGE;

  @TempDir Path directory;

  /** On a disk, the listing includes directories and symbolic links. */
  private static List<String> listPaths(Location root) throws IOException {
    if (!root.isLocal()) {
      List<String> paths = new ArrayList<>(List.of(root.toString()));
      List<Storage.FileEntry> entries = new ArrayList<>();
      STORAGE.listDirectory(root, "").drain(entries::add);
      for (Storage.FileEntry entry : entries) {
        paths.addAll(
            entry.isDirectory()
                ? listPaths(entry.location())
                : List.of(entry.location().toString()));
      }
      return paths;
    }
    try (Stream<Path> paths = Files.walk(Path.of(root.toString()))) {
      return paths.map(Path::toString).sorted().toList();
    }
  }

  private static RemovalResult removeTargets(Storage storage, Location root, Options options) {
    return SeededRunner.getIsomer(storage).remove(root.toString(), options, Progress.NONE);
  }

  private SourceFixture createSource(FormatPair pair, TestStore store) {
    return pair.createSource(STORAGE, store.newDirectory(directory));
  }

  @ParameterizedTest
  @EnumSource
  void restoresListingOnEveryStore(FormatPair pair) throws IOException {
    for (TestStore store :
        List.of(TestStore.LOCAL, TestStore.S3, TestStore.AZURE_HIERARCHICAL, TestStore.GCS)) {
      SourceFixture source = createSource(pair, store);
      List<String> expectedPaths = listPaths(source.root);
      pair.syncOrThrow(source);
      List<String> syncedPaths = listPaths(source.root);

      RemovalResult plan = removeTargets(STORAGE, source.root, Options.defaults().withDryRun(true));
      assertThat(listPaths(source.root)).isEqualTo(syncedPaths);
      RemovalResult result = removeTargets(STORAGE, source.root, Options.defaults());

      assertThat(result.succeeded()).as("%s", result).isTrue();
      assertThat(result).isEqualTo(plan);
      assertThat(listPaths(source.root)).isEqualTo(expectedPaths);
      source.assertSourceUnmodified();
      pair.assertConverges(source);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "DELTA_TO_ICEBERG, --output DIR/output",
    "DELTA_TO_HUDI, --output DIR/output",
    "ICEBERG_TO_HUDI, --hudi-in-place",
    "ICEBERG_TO_DELTA, --visible-vectors",
    "HUDI_TO_ICEBERG, --iceberg-version 3"
  })
  void restoresListingOfEveryLayout(FormatPair pair, String flags) throws IOException {
    SourceFixture source = createSource(pair, TestStore.LOCAL);
    List<String> expectedPaths = listPaths(Location.of(directory));
    String sync =
        "sync "
            + source.root
            + " --to "
            + pair.targetFormat
            + " "
            + flags.replace("DIR", directory.toString());
    runIsomer(sync).assertSucceeded();
    runIsomer(sync + " --rebuild").assertSucceeded();

    runIsomer("remove " + source.root).assertSucceeded("removed");

    assertThat(listPaths(Location.of(directory))).isEqualTo(expectedPaths);
    runIsomer("remove " + source.root).assertSucceeded("has no target");
  }

  @ParameterizedTest
  @CsvSource({
    "DELTA_TO_ICEBERG, false",
    "ICEBERG_TO_DELTA, false",
    "DELTA_TO_HUDI, false",
    "ICEBERG_TO_HUDI, true"
  })
  void finishesAfterCrashAtAnyWrite(FormatPair pair, String colocated) throws IOException {
    SourceFixture source = createSource(pair, TestStore.LOCAL);
    List<String> expectedPaths = listPaths(source.root);
    Options options = Options.to(pair.targetFormat).with("hudi-in-place", colocated);
    FailingStorage failingStorage;
    int writeIndex = 0;
    do {
      assertThat(SeededRunner.getIsomer(STORAGE).sync(source.root.toString(), options).succeeded())
          .isTrue();
      failingStorage = new FailingStorage(STORAGE, FailingStorage.Fault.CRASH, writeIndex++);
      removeTargets(failingStorage, source.root, Options.defaults());
      if (writeIndex == 3) {
        runIsomer("sync " + source.root).assertRefused("has not finished");
      }

      RemovalResult result = removeTargets(STORAGE, source.root, Options.defaults());

      assertThat(result.succeeded()).as("write %d: %s", writeIndex, result).isTrue();
      assertThat(listPaths(source.root)).as("write %d", writeIndex).isEqualTo(expectedPaths);
    } while (failingStorage.hasInjectedFault());
    assertThat(writeIndex).isGreaterThan(5);
    source.assertSourceUnmodified();
  }

  @Test
  void deletesSymlinkManifestsAndTargetOfDroppedSource() throws IOException {
    Location root = Location.of(directory);
    TestSources.writeRow(root.resolve("day=a/rows.parquet"), 1);
    runIsomer("sync " + root + " --to delta,iceberg,hudi --symlink-manifest").assertSucceeded();
    Files.delete(directory.resolve("day=a/rows.parquet"));

    runIsomer("remove " + root).assertSucceeded();

    assertThat(listPaths(root)).containsExactly(root.toString(), root + "/day=a");
  }

  @ParameterizedTest
  @CsvSource({"DELTA_TO_HUDI, delta", "ICEBERG_TO_DELTA, iceberg", "HUDI_TO_DELTA, hudi"})
  void refusesSource(FormatPair pair, String sourceFormat) throws IOException {
    for (TestStore store : List.of(TestStore.LOCAL, TestStore.S3)) {
      SourceFixture source = createSource(pair, store);
      pair.syncOrThrow(source);
      List<String> expectedPaths = listPaths(source.root);

      runIsomer("remove " + source.root + " --to " + sourceFormat).assertRefused("is a source");

      assertThat(listPaths(source.root)).isEqualTo(expectedPaths);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DELTA_TO_ICEBERG", "ICEBERG_TO_DELTA"})
  void refusesCutOverTable(FormatPair pair) throws IOException {
    SourceFixture source = createSource(pair, TestStore.LOCAL);
    runIsomer("migrate " + source.root + " --cutover --writers-stopped --to " + pair.targetFormat)
        .assertSucceeded();
    List<String> expectedPaths = listPaths(source.root);

    runIsomer("remove " + source.root).assertRefused("was cut over");

    assertThat(listPaths(source.root)).isEqualTo(expectedPaths);
  }

  @Test
  void staleMarkerDoesNotAuthorizeDeletingLaterTable() throws IOException {
    Path marker =
        Files.writeString(
            directory.resolve(".isomer-delta.removing"), "{\"source\": \"" + directory + "\"}");
    Files.setLastModifiedTime(marker, FileTime.from(Instant.now().minusSeconds(60)));
    SourceFixture source = FormatPair.DELTA_TO_HUDI.createSource(STORAGE, Location.of(directory));

    runIsomer("remove " + directory + " --to delta").assertRefused("is a source");

    source.assertSourceUnmodified();
  }

  @ParameterizedTest
  @EnumSource(names = {"DELTA_TO_ICEBERG", "ICEBERG_TO_DELTA", "DELTA_TO_HUDI"})
  void readersKeepTargetDuringRebuild(FormatPair pair) {
    SourceFixture source = createSource(pair, TestStore.LOCAL);
    pair.syncOrThrow(source);
    Options options = pair.buildOptions(source.root).with("rebuild", "true");
    FailingStorage failingStorage;
    int writeIndex = 0;
    do {
      failingStorage = new FailingStorage(STORAGE, FailingStorage.Fault.CRASH, writeIndex++);
      SeededRunner.getIsomer(failingStorage).sync(source.root.toString(), options);

      pair.assertReadsCompleteVersion(source, 1);
      pair.syncOrThrow(source);
    } while (failingStorage.hasInjectedFault());
    assertThat(writeIndex).isGreaterThan(1);
  }
}
