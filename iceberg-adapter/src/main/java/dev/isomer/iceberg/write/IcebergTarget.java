package dev.isomer.iceberg.write;

import static java.util.Objects.requireNonNull;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.iceberg.IcebergOptions;
import dev.isomer.iceberg.manifest.ManifestFile;
import dev.isomer.iceberg.metadata.MetadataDirectory;
import dev.isomer.iceberg.metadata.MetadataJson;
import dev.isomer.iceberg.metadata.TableMetadata;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Type;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.MetadataFile;
import dev.isomer.spi.format.CutoverTarget;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.format.TargetMaintenance;
import dev.isomer.spi.format.TargetState;
import dev.isomer.spi.format.TargetTransaction;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.storage.WriteRestrictedStorage;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An Iceberg table in a dedicated directory, located by path like a Hadoop catalog table. */
public final class IcebergTarget implements TableTarget {
  private static final int DEFAULT_FORMAT_VERSION = 2;

  private final TargetPaths paths;
  private final Location dataDirectory;
  private final boolean hasCustomOutput;
  private final Optional<Integer> requestedFormatVersion;
  private final Function<Location, TableSource> sourceFactory;
  private long version;
  private boolean hintIsStale;
  private Storage.@Nullable FileEntry loadedFile;
  private @Nullable Location loadedCatalogCopy;
  // A soft reference, since a daemon holds thousands of targets and the metadata can be read again.
  private SoftReference<@Nullable BaseMetadata> cachedBase = new SoftReference<>(null);

  /**
   * Opens the target of a table without accessing storage.
   *
   * @param sourceFactory opens a metadata file as a source
   */
  public IcebergTarget(
      Storage storage,
      ParallelExecutor executor,
      MetadataCache metadataCache,
      Clock clock,
      Location table,
      OptionValues options,
      Function<Location, TableSource> sourceFactory) {
    Optional<Location> output = options.get(CommonOptions.OUTPUT);
    Location root = output.orElse(table.resolve(FormatPlugin.MANAGED_DIRECTORY).resolve("iceberg"));
    if (root.equals(table) || table.getRelativePath(root).isPresent()) {
      throw new RefusedException(
          "The output directory "
              + root
              + " holds the source table, which dropping the Iceberg table would then erase.",
          "Give --output a directory of its own.");
    }
    Storage restrictedStorage =
        new WriteRestrictedStorage(
            storage,
            output.orElse(table),
            path -> output.isPresent() || table.resolve(path).getRelativePath(root).isPresent(),
            options);
    this.paths = new TargetPaths(restrictedStorage, executor, metadataCache, clock, table, root);
    this.dataDirectory = options.get(CommonOptions.DATA_DIRECTORY).orElse(table);
    this.hasCustomOutput = output.isPresent();
    this.requestedFormatVersion = options.get(IcebergOptions.FORMAT_VERSION);
    this.sourceFactory = sourceFactory;
  }

  @Override
  public Location getLocation() {
    return paths.root();
  }

  @Override
  public List<Location> listCopyDirectories() {
    return List.of(paths.getDataDirectory());
  }

  @Override
  public Optional<TargetState> loadState() {
    // Read the hint first; otherwise it could be newer than the listing.
    long hintedVersion =
        MetadataDirectory.parseHint(paths.getMetadataDirectory().readHint().orElse("")).orElse(0);
    MetadataListing listing = MetadataListing.load(paths);
    loadedCatalogCopy = null;
    if (listing.versions().isEmpty()) {
      listing.catalogMetadataFile().ifPresent(this::readManagedMetadata);
      version = Math.max(hintedVersion, listing.getNewestCopiedVersion());
      hintIsStale = false;
      loadedFile = null;
      prepareRebuild(
          listing, Optional.empty(), requestedFormatVersion.orElse(DEFAULT_FORMAT_VERSION));
      return Optional.empty();
    }
    Storage.FileEntry latestFile = listing.versions().lastEntry().getValue();
    BaseMetadata cached = latestFile.equals(loadedFile) ? cachedBase.get() : null;
    TableMetadata metadata =
        Optional.ofNullable(cached)
            .flatMap(BaseMetadata::metadata)
            .orElseGet(() -> readManagedMetadata(latestFile.location()));
    version = listing.getLatestVersion();
    hintIsStale = hintedVersion != version;
    loadedFile = latestFile;
    if (listing.catalogCopies().containsValue(version)) {
      Location copy = CatalogCopy.getLocation(paths, version, metadata);
      loadedCatalogCopy = listing.catalogCopies().containsKey(copy) ? copy : null;
    } else if (metadata.findPurgeGuard().isEmpty()) {
      // Release 07ff04a registered this file itself, and an idle sync must write nothing. A rebuilt
      // target has a guard, so this path is never registered again with other content.
      loadedCatalogCopy = latestFile.location();
    }
    return validateAndLoadState(
        listing, metadata, Optional.ofNullable(cached).flatMap(BaseMetadata::manifests));
  }

  private TableMetadata readManagedMetadata(Location file) {
    TableMetadata metadata = MetadataJson.read(paths.storage(), file, true);
    if (!metadata.isTarget()) {
      throw new RefusedException(
          paths.root() + " holds an Iceberg table that Isomer did not write.",
          "Give --output another directory, or move that table away.");
    }
    try {
      TargetSchemaState.of(metadata);
    } catch (RuntimeException e) {
      throw IsomerException.createCorruptFileException("Iceberg metadata file", file, e);
    }
    return metadata;
  }

  private Optional<TargetState> validateAndLoadState(
      MetadataListing listing,
      TableMetadata metadata,
      Optional<List<ManifestFile>> cachedManifests) {
    int formatVersion = requestedFormatVersion.orElse(metadata.formatVersion());
    if (!Location.of(metadata.location()).equals(paths.root())) {
      // A copied or moved table, whose metadata names the files of the original.
      prepareRebuild(listing, Optional.empty(), formatVersion);
      return Optional.empty();
    }
    if (hasCustomOutput) {
      IcebergMarkers.requireSource(metadata, paths);
    }
    Optional<TableMetadata> reusableMetadata =
        formatVersion < metadata.formatVersion() ? Optional.empty() : Optional.of(metadata);
    ManagedFileChecker fileChecker = new ManagedFileChecker(paths, listing);
    Optional<List<ManifestFile>> manifests =
        IcebergMarkers.isUnmodified(metadata, paths.root())
            ? fileChecker.findCurrentManifests(metadata, cachedManifests)
            : Optional.empty();
    if (manifests.isEmpty()) {
      prepareRebuild(listing, reusableMetadata, formatVersion);
      return Optional.empty();
    }
    boolean needsRebuild =
        formatVersion != metadata.formatVersion()
            || !fileChecker.hasManagedDataFiles(manifests.get());
    if (needsRebuild) {
      prepareRebuild(listing, reusableMetadata, formatVersion);
    } else {
      cachedBase =
          new SoftReference<>(
              new BaseMetadata(
                  version,
                  formatVersion,
                  reusableMetadata,
                  manifests,
                  metadata.lastSequenceNumber(),
                  fileChecker.findPurgeGuard(metadata)));
    }
    String syncState = requireNonNull(metadata.properties().get(TableMetadata.SYNC_STATE));
    return Optional.of(new TargetState(Long.toString(version), syncState, needsRebuild));
  }

  private void prepareRebuild(
      MetadataListing listing, Optional<TableMetadata> metadata, int formatVersion) {
    long lastSequenceNumber =
        Math.max(
            listing.getMaxSequenceNumber(),
            metadata.map(TableMetadata::lastSequenceNumber).orElse(0L));
    cachedBase =
        new SoftReference<>(
            new BaseMetadata(
                version,
                formatVersion,
                metadata,
                Optional.empty(),
                lastSequenceNumber,
                Optional.empty()));
  }

  @Override
  public TargetMaintenance getMaintenance() {
    return new IcebergTargetMaintenance(paths, this::repairHint);
  }

  private void repairHint() {
    if (hintIsStale) {
      paths.getMetadataDirectory().writeHint(version);
      hintIsStale = false;
    }
  }

  @Override
  public TableSource openPublishedSnapshot() {
    return sourceFactory.apply(
        loadedFile == null
            ? paths.getMetadataDirectory().getVersionFile(version)
            : loadedFile.location());
  }

  @Override
  public boolean isMisreadDecimalRange(Type.Decimal type, ByteBuffer lower, ByteBuffer upper) {
    return EntryMetricsCollector.isMisreadDecimalRange(lower, upper);
  }

  @Override
  public boolean canReplaceMetadataFile(Location file) {
    return IcebergCatalogEntries.canReplaceMetadataFile(paths, file);
  }

  @Override
  public CatalogEntry describeCatalogEntry(TargetState state, Supplier<SourceCommit> snapshot) {
    long number = Long.parseLong(state.version());
    Location file = paths.getMetadataDirectory().getVersionFile(number);
    TableMetadata metadata =
        Optional.ofNullable(number == version ? cachedBase.get() : null)
            .flatMap(BaseMetadata::metadata)
            .orElseGet(() -> MetadataJson.read(paths.storage(), file, true));
    Location existingCopy = number == version ? loadedCatalogCopy : null;
    return IcebergCatalogEntries.describeTable(
        paths.root(),
        metadata,
        existingCopy != null
            ? new MetadataFile(existingCopy, file, () -> existingCopy)
            : new MetadataFile(
                CatalogCopy.getLocation(paths, number, metadata),
                file,
                () -> CatalogCopy.createIfAbsent(paths, number)));
  }

  @Override
  public Optional<CutoverTarget> getCutoverTarget() {
    return Optional.of(new IcebergCutoverTarget(paths, dataDirectory, () -> version));
  }

  @Override
  public TargetTransaction beginTransaction() {
    BaseMetadata baseMetadata = cachedBase.get();
    long expectedVersion = version;
    while (baseMetadata == null) {
      loadState();
      baseMetadata = cachedBase.get();
    }
    // If a concurrent writer has committed since, a commit based on the version that the caller
    // loaded must fail.
    return new IcebergTransaction(
        paths,
        new BaseMetadata(
            expectedVersion,
            baseMetadata.formatVersion(),
            baseMetadata.metadata(),
            baseMetadata.manifests(),
            baseMetadata.lastSequenceNumber(),
            baseMetadata.purgeGuard()));
  }

  @Override
  public void close() {
    cachedBase.clear();
  }
}
