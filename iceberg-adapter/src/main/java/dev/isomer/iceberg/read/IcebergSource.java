package dev.isomer.iceberg.read;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.iceberg.IcebergOptions;
import dev.isomer.iceberg.metadata.Snapshot;
import dev.isomer.iceberg.metadata.TableMetadata;
import dev.isomer.iceberg.reference.IcebergReferenceReader;
import dev.isomer.iceberg.rows.RowReaders;
import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.spi.format.ExportedMetadata;
import dev.isomer.spi.format.MigrationSource;
import dev.isomer.spi.format.ReferenceReader;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.storage.PathAllowlist;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** An Iceberg table of format version 1, 2 or 3, given by its directory or by a metadata file. */
public final class IcebergSource implements TableSource {
  private final Storage storage;
  private final ParallelExecutor executor;
  private final MetadataCache metadataCache;
  private final Optional<String> ref;
  private final MetadataLocator metadataLocator;
  private @Nullable Location root;
  private @Nullable SourcePosition head;

  /**
   * Opens a table without accessing storage.
   *
   * @param options may set {@code "ref"}, the branch or tag to follow instead of the main branch
   */
  public IcebergSource(
      Storage storage,
      ParallelExecutor executor,
      MetadataCache metadataCache,
      Location table,
      OptionValues options) {
    this.storage = storage;
    this.executor = executor;
    this.metadataCache = metadataCache;
    this.ref = options.get(IcebergOptions.REF);
    this.metadataLocator =
        new MetadataLocator(
            storage, table, new PathAllowlist(storage, options, CommonOptions.ALLOW_WRITE_TO));
  }

  @Override
  public Location getLocation() {
    if (root == null) {
      root = metadataLocator.getTableRoot();
    }
    return root;
  }

  @Override
  public boolean isTarget() {
    return metadataLocator.getMetadata().isTarget();
  }

  @Override
  public SourcePosition loadLatestPosition() {
    if (metadataLocator.refresh()) {
      head = null;
    }
    if (head == null) {
      TableMetadata metadata = metadataLocator.getMetadata();
      head = SnapshotPosition.findLatest(metadata, ref, getLocation()).toSourcePosition(metadata);
    }
    return head;
  }

  /** Only the current metadata file is known: it follows a synced position if it is unreadable. */
  @Override
  public List<Instant> listCommitFileTimes(SourcePosition position) {
    Instant modificationTime = metadataLocator.getMetadataFileEntry().lastModified();
    try {
      metadataLocator.getMetadata();
      return List.of();
    } catch (IsomerException unreadable) {
      return List.of(modificationTime);
    }
  }

  @Override
  public SourceCommit readSnapshot(SourcePosition position) {
    TableMetadata metadata = metadataLocator.getMetadata();
    if (!containsPosition(metadata, position)) {
      throw new MissingFileException(
          metadataLocator.getMetadataFile().resolve("snapshots/" + position.version()));
    }
    return createCommitReader(metadata).readSnapshot(SnapshotPosition.of(position));
  }

  @Override
  public Optional<Cursor<SourceCommit>> replayCommits(SourcePosition from, SourcePosition to) {
    TableMetadata metadata = metadataLocator.getMetadata();
    return containsPosition(metadata, from) && containsPosition(metadata, to)
        ? createCommitReader(metadata)
            .replayCommits(SnapshotPosition.of(from), SnapshotPosition.of(to))
        : Optional.empty();
  }

  private static boolean containsPosition(TableMetadata metadata, SourcePosition position) {
    return position.tableId().equals(SnapshotPosition.getTableId(metadata))
        && SnapshotPosition.of(position).existsIn(metadata);
  }

  private SnapshotCommitReader createCommitReader(TableMetadata metadata) {
    IcebergDefinitionConverter definitionConverter =
        new IcebergDefinitionConverter(metadata, metadataLocator.getMetadataFile());
    return new SnapshotCommitReader(
        new ManifestScanner(storage, executor, metadataCache, metadata, definitionConverter));
  }

  /** Iceberg deletes a file only when it expires the last snapshot that has it. */
  @Override
  public Instant getRetentionCutoff(Instant now) {
    TableMetadata metadata = metadataLocator.getMetadata();
    List<Snapshot> ancestors =
        metadata.getAncestors(
            SnapshotPosition.findLatest(metadata, ref, getLocation()).snapshotId());
    if (ancestors.isEmpty()) {
      return Instant.EPOCH;
    }
    Snapshot oldest = ancestors.get(ancestors.size() - 1);
    // The first snapshot has sequence number 1, or 0 in version 1; some writers drop expired
    // parents.
    boolean isFirst = oldest.parentId() == Snapshot.NONE && oldest.sequenceNumber() <= 1;
    return Instant.ofEpochMilli(oldest.timestampMillis() + (isFirst ? 0 : 1));
  }

  @Override
  public Cursor<List<@Nullable Object>> readRows(
      Location file,
      SourceFile.Content content,
      PartitionData partition,
      TableDefinition definition) {
    return RowReaders.open(storage, file, content, definition, partition);
  }

  @Override
  public boolean hasNanCounts() {
    return true;
  }

  @Override
  public Map<String, List<Storage.FileEntry>> listMetadataFilesByTableId() {
    return metadataLocator.isMetadataFileLocation()
        ? new MetadataFileScanner(storage, executor)
            .groupByTableId(metadataLocator.getMetadataFile().getParent())
        : Map.of();
  }

  @Override
  public boolean isPinned() {
    return metadataLocator.isMetadataFileLocation();
  }

  @Override
  public Optional<Instant> getMetadataTime() {
    return Optional.of(Instant.ofEpochMilli(metadataLocator.getMetadata().lastUpdatedMillis()));
  }

  @Override
  public List<Storage.FileEntry> listNewerMetadataFiles() {
    return isPinned() ? metadataLocator.listNewerFiles() : List.of();
  }

  @Override
  public Optional<ReferenceReader> createReferenceReader(SourcePosition position) {
    SnapshotPosition snapshot = SnapshotPosition.of(position);
    OptionalLong snapshotId =
        snapshot.snapshotId() == Snapshot.NONE
            ? OptionalLong.empty()
            : OptionalLong.of(snapshot.snapshotId());
    return Optional.of(
        IcebergReferenceReader.create(
            storage, metadataLocator.getMetadataFile(), snapshotId, snapshot.schemaId()));
  }

  @Override
  public Optional<ExportedMetadata> exportMetadata() {
    return Optional.of(
        SourceMetadataExporter.exportMetadata(storage, metadataLocator.getMetadataFile()));
  }

  @Override
  public MigrationSource getMigrationSource() {
    return new IcebergMigrationSource(storage, metadataLocator, ref);
  }

  @Override
  public void close() {}
}
