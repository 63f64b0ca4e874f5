package dev.isomer.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.plugin.PluginRegistry;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.format.BoundFormat;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.sync.TargetResult;
import dev.isomer.table.FileJoin;
import dev.isomer.table.LiveRows;
import dev.isomer.table.Options;
import dev.isomer.testing.RecordingStorage;
import dev.isomer.verify.Depth;
import dev.isomer.verify.Verification;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** A source format and a target format, with the assertions shared by all fault tests. */
enum FormatPair {
  DELTA_TO_ICEBERG(DeltaSourceFixture::new, "iceberg"),
  ICEBERG_TO_DELTA(IcebergSourceFixture::new, "delta"),
  DELTA_TO_HUDI(DeltaSourceFixture::new, "hudi"),
  HUDI_TO_ICEBERG(HudiSourceFixture::new, "iceberg"),
  HUDI_TO_DELTA(HudiSourceFixture::new, "delta"),
  ICEBERG_TO_HUDI(IcebergSourceFixture::new, "hudi");

  private static final ParallelExecutor EXECUTOR = new ParallelExecutor();
  private static final MetadataCache METADATA_CACHE =
      new MetadataCache(Path.of("target", "reader-cache"));

  @SuppressWarnings("ImmutableEnumChecker") // Only constructor references.
  private final BiFunction<Storage, Location, SourceFixture> sourceFactory;

  final String targetFormat;

  FormatPair(BiFunction<Storage, Location, SourceFixture> sourceFactory, String targetFormat) {
    this.sourceFactory = sourceFactory;
    this.targetFormat = targetFormat;
  }

  /** Selects a pair round-robin by {@code seed}. */
  static FormatPair fromSeed(long seed) {
    return values()[Math.floorMod(seed, values().length)];
  }

  SourceFixture createSource(Storage storage, Location root) {
    return sourceFactory.apply(storage, root).appendCommits(2);
  }

  TargetResult sync(Storage storage, Location table) {
    return SeededRunner.getIsomer(storage)
        .sync(table.toString(), buildOptions(table))
        .targets()
        .get(0);
  }

  /** Hudi targets are linked on a disk, and in place on an object store. */
  Options buildOptions(Location table) {
    return Options.to(targetFormat).with("hudi-in-place", Boolean.toString(!table.isLocal()));
  }

  void syncOrThrow(SourceFixture table) {
    sync(table.storage, table.root)
        .error()
        .ifPresent(
            error -> {
              throw error;
            });
  }

  /**
   * Asserts that a reader sees a complete version no older than {@code minVersion}, or no table if
   * that is -1.
   */
  void assertReadsCompleteVersion(SourceFixture table, int minVersion) {
    Optional<List<Long>> actualIds = readTargetIds(table);
    if (actualIds.isPresent() || minVersion >= 0) {
      assertThat(actualIds.orElse(null))
          .isIn(table.idsByVersion.subList(Math.max(0, minVersion), table.idsByVersion.size()));
    }
  }

  /**
   * Asserts that one sync brings the target to the source's rows, and that the next sync is idle.
   */
  void assertConverges(SourceFixture table) {
    syncOrThrow(table);
    assertThat(readTargetIds(table)).contains(table.getLatestIds());
    Verification verification =
        SeededRunner.getIsomer(table.storage)
            .verify(table.root.toString(), Options.to(targetFormat), Depth.ROWS);
    assertThat(verification.matches()).as("%s", verification).isTrue();
    RecordingStorage recordingStorage = new RecordingStorage(table.storage);
    assertThat(sync(recordingStorage, table.root).status())
        .isEqualTo(TargetResult.Status.UP_TO_DATE);
    assertThat(recordingStorage.getWrites()).isEmpty();
    table.assertSourceUnmodified();
  }

  /** Opens the target as its format's readers do, without using the sync state. */
  private Optional<List<Long>> readTargetIds(SourceFixture table) {
    Storage storage = table.storage;
    BoundFormat format =
        new BoundFormat(
            PluginRegistry.getInstalled().getFormats().stream()
                .filter(plugin -> plugin.getName().equals(targetFormat))
                .findFirst()
                .orElseThrow(),
            new PluginContext(storage, EXECUTOR, METADATA_CACHE, Clock.systemUTC()));
    boolean usesVersionHint = targetFormat.equals("iceberg");
    boolean hasOwnDirectory =
        usesVersionHint || (targetFormat.equals("hudi") && table.root.isLocal());
    Location location =
        hasOwnDirectory ? table.root.resolve("_isomer/" + targetFormat) : table.root;
    if (usesVersionHint
        ? storage.stat(location.resolve("metadata/version-hint.text")).isEmpty()
        : !format.detectTable(location)) {
      return Optional.empty();
    }
    List<Long> ids = new ArrayList<>();
    try (TableSource reader = format.openSource(location, OptionValues.NONE);
        SourceCommit snapshot = reader.readSnapshot(reader.loadLatestPosition())) {
      TableDefinition definition = snapshot.definition();
      int idColumnIndex = definition.getColumns().stream().map(Field::name).toList().indexOf("id");
      for (Split<SourceFile> files : FileJoin.getFiles(snapshot)) {
        files
            .open()
            .drain(
                file ->
                    LiveRows.open(storage, reader, file, definition)
                        .drain(row -> ids.add((Long) row.get(idColumnIndex))));
      }
    }
    return Optional.of(ids.stream().sorted().toList());
  }
}
