package dev.isomer.parquet;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.commit.CommitInfo;
import dev.isomer.model.commit.CommitOperation;
import dev.isomer.model.commit.FileChange;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.spi.format.TableLocator;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.spi.option.OptionValues;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Plain Parquet files as a source. There is no log, so every call lists the files; no listing is
 * cached.
 */
final class ParquetSource implements TableSource {
  private final Storage storage;
  private final Location root;
  private final TableLayout layout;
  private final FileSchemaSampler schemaSampler;
  private List<String> notes = List.of();

  ParquetSource(
      Storage storage,
      ParallelExecutor executor,
      MetadataCache metadataCache,
      TableLocator table,
      OptionValues options) {
    this.storage = storage;
    this.root = table.location();
    DataFileLister lister = new DataFileLister(storage, executor, root);
    this.schemaSampler =
        new FileSchemaSampler(
            storage,
            executor,
            metadataCache,
            lister,
            root,
            table.catalogEntry().isEmpty() && !options.isSet(CommonOptions.KEEP_NANOSECONDS));
    PartitionTypes partitionTypes = new PartitionTypes(options);
    this.layout =
        table.catalogEntry().isPresent()
            ? new CatalogLayout(root, table.catalogEntry().get(), lister, partitionTypes)
            : new DirectoryLayout(root, lister, partitionTypes);
  }

  @Override
  public Location getLocation() {
    return root;
  }

  @Override
  public boolean isTarget() {
    return false;
  }

  @Override
  public boolean mayReuseFileNames() {
    return true;
  }

  @Override
  public SourcePosition loadLatestPosition() {
    return layout.loadLatestDigest().toPosition(layout.describeSettings());
  }

  @Override
  public SourceCommit readSnapshot(SourcePosition position) {
    DirectorySnapshot snapshot = DirectorySnapshot.load(layout, position);
    try {
      if (!matchesPosition(snapshot.getDigest(), position)) {
        throw new IsomerException(
            "Files in %s have been replaced or deleted since version %s, and a plain directory keeps no history."
                .formatted(root, position.version()),
            "Sync again once its writer has finished.");
      }
      return buildCommit(snapshot, position, position, file -> true);
    } catch (RuntimeException e) {
      snapshot.close();
      throw e;
    }
  }

  @Override
  public Optional<Cursor<SourceCommit>> replayCommits(SourcePosition from, SourcePosition to) {
    if (from.equals(to)) {
      return Optional.of(Cursor.of(List.of()));
    }
    long previousModificationTime = FileSetDigest.getMaxModificationTime(from);
    DirectorySnapshot snapshot = DirectorySnapshot.load(layout, to);
    try {
      FileSetDigest previousDigest = new FileSetDigest();
      snapshot.forEachFile(
          file -> file.modificationTime() <= previousModificationTime, previousDigest::addFile);
      if (matchesPosition(previousDigest, from)
          && matchesPosition(snapshot.getDigest(), to)
          && layout.hasSamePartitionTypes(
              snapshot, file -> file.modificationTime() <= previousModificationTime)) {
        return Optional.of(
            Cursor.of(
                List.of(
                    buildCommit(
                        snapshot,
                        from,
                        to,
                        file -> file.modificationTime() > previousModificationTime))));
      }
      snapshot.close();
      return Optional.empty();
    } catch (RuntimeException e) {
      snapshot.close();
      throw e;
    }
  }

  private boolean matchesPosition(FileSetDigest digest, SourcePosition position) {
    return digest.toPosition(layout.describeSettings()).equals(position);
  }

  /** The commit takes ownership of {@code snapshot}. */
  private SourceCommit buildCommit(
      DirectorySnapshot snapshot,
      SourcePosition from,
      SourcePosition to,
      Predicate<DataFile> addedFileFilter) {
    TableLayout.Description description =
        layout.describeTable(snapshot, () -> schemaSampler.sampleSchemas(snapshot, from, to));
    TableDefinition definition = description.definition();
    notes = description.notes();
    return new SourceCommit(
        new CommitInfo(
            to,
            Instant.ofEpochMilli(FileSetDigest.getMaxModificationTime(to)),
            CommitOperation.APPEND,
            "WRITE"),
        definition,
        Split.map(
            snapshot.getFiles(addedFileFilter),
            file ->
                new FileChange.Added(
                    new SourceFile(
                        file.location(),
                        SourceFile.Content.PARQUET,
                        file.sizeInBytes(),
                        OptionalLong.empty(),
                        new PartitionData(
                            definition.partitionColumnIds(),
                            description.partitionParser().apply(file.location())),
                        () -> ColumnStats.NONE,
                        Optional::empty))),
        snapshot::close);
  }

  /** Writers delete replaced files immediately. */
  @Override
  public Instant getRetentionCutoff(Instant now) {
    return now;
  }

  @Override
  public Cursor<List<@Nullable Object>> readRows(
      Location file,
      SourceFile.Content content,
      PartitionData partition,
      TableDefinition definition) {
    return RowReader.open(storage, file, definition, partition);
  }

  @Override
  public List<String> getNotes() {
    return notes;
  }

  @Override
  public void close() {}
}
