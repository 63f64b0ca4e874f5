package dev.isomer.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.table.Options;
import dev.isomer.table.Progress;
import dev.isomer.testing.RecordingStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies are deleted with their originals, and only then. */
class CopyErasureTest extends CopyFixture {
  private void evictCopyIndex(String format, TargetResult result) {
    String cacheHome =
        System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache");
    Path cache = Path.of(System.getenv().getOrDefault("ISOMER_CACHE_DIR", cacheHome + "/isomer"));
    Location key = result.location().orElseThrow().resolve("copy-index-" + format);
    assertThat(new MetadataCache(cache).getKeys(key)).isPresent();
    new MetadataCache(cache).invalidate(key);
  }

  @ParameterizedTest
  @CsvSource({"iceberg,true", "iceberg,false", "hudi,true", "hudi,false"})
  void idleSyncDeletesTheCopyOfAVacuumedFile(String format, boolean hasCache) throws IOException {
    Options options = Options.to(format);
    TestSources.DeltaTestSource source = createDeltaSource("a", "b", "c");
    TargetResult first = syncTable(options);
    if (!hasCache) {
      evictCopyIndex(format, first);
    }
    source.removePartitions(List.of("a", "b"));
    syncTable(options);
    syncTable(options);
    assertThat(storage.getWrites()).isEmpty();
    assertThat(listCopies()).as("kept for time travel").hasSize(3);
    assertVerifies(options);

    Files.delete(resolveDataFile("b"));
    assertThat(verifyTable(options).toString()).contains("holds the rows of a deleted source file");
    syncTable(options.withDryRun(true));
    assertThat(storage.getWrites()).isEmpty();
    if (!hasCache) {
      evictCopyIndex(format, first);
    }
    assertThat(syncTable(options).status()).isEqualTo(TargetResult.Status.UP_TO_DATE);

    assertThat(listCopies()).hasSize(2);
    assertVerifies(options);
    assertVerifies(options.with("all-versions", "true"));
    syncTable(options);
    assertThat(storage.getWrites()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"delta", "hudi"})
  void openSyncDeletesCopiesAfterASnapshotExpiry(String format) throws IOException {
    Options options = Options.to(format);
    TestSources.IcebergTestSource source = createIcebergSource();
    Location file = source.appendFile(CopyFixture::writeUnsignedRow);
    publishIcebergVersion(source, 10);
    // The daemon keeps a table open, and its audit is a run like this.
    try (TableSync sync = isomer.open(table.toString(), options)) {
      assertThat(sync.run(Progress.NONE).targets().get(0).error()).isEmpty();
      source.removeFile(file);
      publishIcebergVersion(source, 11);
      assertThat(sync.run(Progress.NONE).targets().get(0).error()).isEmpty();
      assertThat(listCopies()).hasSize(1);

      source.expireSnapshots();
      publishIcebergVersion(source, 12);
      assertThat(sync.run(Progress.NONE).targets().get(0).status())
          .isEqualTo(TargetResult.Status.UP_TO_DATE);
    }
    assertThat(listCopies()).isEmpty();
    assertVerifies(options);
  }

  @ParameterizedTest
  @ValueSource(strings = {"delta", "iceberg", "hudi"})
  void deletesCopiesOfDeletedParquetFiles(String format) throws IOException {
    Options options = Options.to(format);
    writeParquetFiles("a", "b");
    syncTable(options);
    Files.delete(resolveDataFile("a"));
    syncTable(options);
    assertThat(listCopies()).hasSize(1);
    assertVerifies(options);

    Files.delete(resolveDataFile("b"));
    assertThat(isomer.sync(table.toString(), options).targets().get(0).error().orElseThrow())
        .hasMessageContaining("was dropped");
    assertThat(listCopies()).isEmpty();

    writeParquetFiles("c");
    syncTable(options);
    assertVerifies(options);
  }

  @ParameterizedTest
  @ValueSource(strings = {"iceberg", "hudi"})
  void deletesCopiesOfARecreatedTableThatReusesFileNames(String format) throws IOException {
    Options options = Options.to(format);
    createDeltaSource("a", "b");
    syncTable(options);
    List<Path> oldCopies = listCopies();
    deleteRecursively(table.resolve("_delta_log"));
    Files.delete(resolveDataFile("a"));
    Files.delete(resolveDataFile("b"));
    createDeltaSource("a");

    syncTable(options);

    assertThat(listCopies()).hasSize(1).doesNotContainAnyElementsOf(oldCopies);
    assertVerifies(options);
  }

  @ParameterizedTest
  @ValueSource(strings = {"delta", "hudi"})
  void deletesCopiesOfADroppedTableOnlyWithTheirOriginals(String format) throws IOException {
    Options options = Options.to(format);
    TestSources.IcebergTestSource source = createIcebergSource();
    source.appendFile(CopyFixture::writeUnsignedRow);
    publishIcebergVersion(source, 10);
    syncTable(options);

    deleteRecursively(table.resolve("metadata"));
    assertThat(isomer.sync(table.toString(), options).succeeded()).isFalse();
    assertThat(listCopies()).hasSize(1);

    deleteRecursively(table.resolve("data"));
    assertThat(isomer.sync(table.toString(), options).succeeded()).isFalse();
    assertThat(listCopies()).isEmpty();
  }

  @Test
  void keepsLiveCopiesWhileTheSourceIsUnreachable() throws IOException {
    Path mountPoint = Files.createDirectory(directory.resolve("mount"));
    table = mountPoint.resolve("table");
    Options options = Options.to("iceberg").with("output", directory.resolve("output").toString());
    createDeltaSource("a");
    syncTable(options);

    storage.setBeforeCallHook(
        call -> {
          if (call.location().getRelativePath(Location.of(table)).isPresent()) {
            throw new IsomerException("The request timed out.", "Retry it.");
          }
        });
    assertNothingIsWritten(options);

    Path unmounted = Files.move(table, directory.resolve("unmounted"));
    assertNothingIsWritten(options);
    Files.createDirectory(table);
    Files.createFile(mountPoint.resolve("sibling"));
    assertNothingIsWritten(options);
    Files.delete(table);
    Files.createSymbolicLink(table, directory.resolve("absent"));
    assertNothingIsWritten(options);

    Files.delete(table);
    deleteRecursively(unmounted);
    isomer.sync(table.toString(), options);
    assertThat(listCopies()).as("dropped from a mounted volume").isEmpty();
  }

  private void assertNothingIsWritten(Options options) {
    int writeCount = storage.getWrites().size();
    assertThat(isomer.sync(table.toString(), options).succeeded()).isFalse();
    assertThat(storage.getWrites()).hasSize(writeCount);
    storage.reset();
  }

  @ParameterizedTest
  @ValueSource(strings = {"iceberg", "hudi"})
  void idleSyncWithoutRetiredCopiesListsNoDataDirectory(String format) {
    Options options = Options.to(format);
    TestSources.DeltaTestSource source = createDeltaSource("a");
    syncTable(options);
    source.addPartitions(List.of("b"));
    evictCopyIndex(format, syncTable(options));

    syncTable(options);

    assertThat(storage.getWrites()).isEmpty();
    assertThat(storage.getCalls())
        .extracting(RecordingStorage.StorageCall::location)
        .noneMatch(location -> location.getName().startsWith("day="));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void verifyAcceptsMissingOlderCopyOnlyOverCopyLimit(boolean hasCache) throws IOException {
    TestSources.DeltaTestSource source = createDeltaSource("a", "b");
    Options options = Options.to("iceberg");
    TargetResult first = syncTable(options);
    long totalBytes = first.fileCounts().getTotalCopies().sizeInBytes();
    if (!hasCache) {
      evictCopyIndex("iceberg", first);
    }
    source.removePartitions(List.of("a"));

    syncTable(options.withCopyLimit(totalBytes - 1));

    assertThat(listCopies()).hasSize(1);
    Options allVersions = options.with("all-versions", "true");
    assertVerifies(allVersions.withCopyLimit(totalBytes - 1));
    assertThat(verifyTable(allVersions.withCopyLimit(totalBytes)).toString())
        .contains("which is missing");
  }
}
