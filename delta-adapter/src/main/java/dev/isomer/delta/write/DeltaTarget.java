package dev.isomer.delta.write;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.delta.DeltaOptions;
import dev.isomer.delta.log.ColumnMapping;
import dev.isomer.delta.log.DeltaLog;
import dev.isomer.delta.read.DeltaSource;
import dev.isomer.model.Location;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.schema.Type;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.format.CutoverTarget;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.format.TargetMaintenance;
import dev.isomer.spi.format.TargetState;
import dev.isomer.spi.format.TargetTransaction;
import dev.isomer.spi.option.OptionValues;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A Delta log that Isomer maintains in the directory of a table of another format. */
public final class DeltaTarget implements TableTarget {
  static final List<String> MANAGED_DIRECTORIES =
      Stream.concat(
              DeltaManagedFiles.DIRECTORIES.stream(),
              Stream.of("_delta_log", SymlinkManifests.DIRECTORY))
          .toList();

  private final DeltaTargetContext context;
  private Optional<LoadedSnapshot> loadedSnapshot = Optional.empty();

  public DeltaTarget(
      DeltaLog log, ParallelExecutor executor, MetadataCache metadataCache, OptionValues options) {
    this.context = new DeltaTargetContext(log, executor, metadataCache, options);
  }

  /**
   * Returns whether {@code path}, relative to the table root, is in a directory that the target
   * writes.
   */
  public static boolean isManagedPath(String path) {
    return MANAGED_DIRECTORIES.stream().anyMatch(directory -> path.startsWith(directory + "/"));
  }

  @Override
  public Location getLocation() {
    return context.getRoot();
  }

  @Override
  public Optional<String> getRelocationFlags() {
    return Optional.of("--output DIR " + DeltaOptions.IN_OUTPUT.getFlag());
  }

  @Override
  public List<Location> listCopyDirectories() {
    return List.of(context.getRoot().resolve(DeltaManagedFiles.REPLACEMENT_DIRECTORY));
  }

  @Override
  public Optional<TargetState> loadState() {
    loadedSnapshot = Optional.of(new SnapshotLoader(context).load(loadedSnapshot));
    BaseVersion baseVersion = loadedSnapshot.get().baseVersion();
    if (baseVersion.protocolAndMetadata().isEmpty()) {
      return Optional.empty();
    }
    boolean needsRebuild =
        context.shouldWriteManifests(baseVersion) != baseVersion.hasSymlinkManifests()
            || DeltaManagedFiles.needsRewrite(context, baseVersion.commitState());
    return Optional.of(
        new TargetState(
            Long.toString(baseVersion.getVersion()),
            baseVersion.commitState().syncState(),
            needsRebuild));
  }

  @Override
  public TableSource openPublishedSnapshot() {
    return new DeltaSource(
        context.log(),
        context.executor(),
        context.metadataCache(),
        OptionValues.NONE,
        OptionalLong.of(loadedSnapshot.orElseThrow().baseVersion().getVersion()));
  }

  @Override
  public Optional<String> findOutdatedEntries() {
    if (loadedSnapshot
            .orElseThrow()
            .baseVersion()
            .protocolAndMetadata()
            .orElseThrow()
            .getColumnMapping()
        != ColumnMapping.NONE) {
      return Optional.empty();
    }
    try (TableSource published = openPublishedSnapshot();
        SourceCommit snapshot = published.readSnapshot(published.loadLatestPosition())) {
      return IndexedColumns.findPartiallyBoundedColumn(snapshot)
          .map(
              name ->
                  "some entries lack bounds for column "
                      + name
                      + ", so filters in delta-rs lose rows");
    }
  }

  @Override
  public boolean isMisreadDecimalRange(Type.Decimal type, ByteBuffer lower, ByteBuffer upper) {
    return StatsWriter.needsWidening(type, lower, false)
        || StatsWriter.needsWidening(type, upper, true);
  }

  @Override
  public TargetMaintenance getMaintenance() {
    return new DeltaTargetMaintenance(context, () -> loadedSnapshot.orElseThrow());
  }

  @Override
  public boolean hasSecondaryEntry() {
    return loadedSnapshot.orElseThrow().baseVersion().hasSymlinkManifests();
  }

  @Override
  public CatalogEntry describeSecondaryEntry(Supplier<SourceCommit> snapshot) {
    return DeltaCatalogEntries.describeSymlinkTable(
        getLocation(),
        snapshot.get().definition(),
        new SymlinkManifests(context)
            .describePartitions(loadedSnapshot.orElseThrow().baseVersion()));
  }

  @Override
  public CatalogEntry describeCatalogEntry(TargetState state, Supplier<SourceCommit> snapshot) {
    return DeltaCatalogEntries.describeTable(getLocation(), snapshot.get().definition());
  }

  @Override
  public Optional<CutoverTarget> getCutoverTarget() {
    return Optional.of(
        new DeltaCutoverTarget(context, () -> loadedSnapshot.orElseThrow().baseVersion()));
  }

  @Override
  public TargetTransaction beginTransaction() {
    return new DeltaTransaction(context, loadedSnapshot.orElseThrow());
  }

  @Override
  public void close() {}
}
