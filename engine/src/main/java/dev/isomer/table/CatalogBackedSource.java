package dev.isomer.table;

import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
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
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source that follows its catalog entry, whose location changes with every commit for Iceberg.
 */
public final class CatalogBackedSource implements TableSource {
  private final CatalogRegistry catalogRegistry;
  private final Function<CatalogSource, TableSource> sourceFactory;
  private CatalogSource entry;
  private TableSource delegate;
  private @Nullable List<String> catalogWarnings;

  /** {@code sourceFactory} opens the source that an entry points at; this instance closes it. */
  public CatalogBackedSource(
      CatalogRegistry catalogRegistry,
      CatalogSource entry,
      Function<CatalogSource, TableSource> sourceFactory) {
    this.catalogRegistry = catalogRegistry;
    this.sourceFactory = sourceFactory;
    this.entry = entry;
    this.delegate = sourceFactory.apply(entry);
  }

  @Override
  public SourcePosition loadLatestPosition() {
    CatalogSource latestEntry = catalogRegistry.reloadSourceTable(entry.identifier());
    if (!latestEntry.equals(entry)) {
      TableSource newDelegate = sourceFactory.apply(latestEntry);
      if (!latestEntry.format().equals(entry.format())
          || !newDelegate.getLocation().equals(delegate.getLocation())) {
        newDelegate.close();
        throw new IsomerException(
            entry.identifier()
                + " now names the "
                + latestEntry.format()
                + " table at "
                + latestEntry.locator().location()
                + ".",
            "Run the command again to follow it there.");
      }
      delegate.close();
      delegate = newDelegate;
      entry = latestEntry;
    }
    return delegate.loadLatestPosition();
  }

  @Override
  public Location getLocation() {
    return delegate.getLocation();
  }

  @Override
  public boolean isTarget() {
    return delegate.isTarget();
  }

  @Override
  public SourceCommit readSnapshot(SourcePosition position) {
    return delegate.readSnapshot(position);
  }

  @Override
  public Optional<Cursor<SourceCommit>> replayCommits(SourcePosition from, SourcePosition to) {
    return delegate.replayCommits(from, to);
  }

  @Override
  public Instant getRetentionCutoff(Instant now) {
    return delegate.getRetentionCutoff(now);
  }

  @Override
  public Cursor<List<@Nullable Object>> readRows(
      Location file,
      SourceFile.Content content,
      PartitionData partition,
      TableDefinition definition) {
    return delegate.readRows(file, content, partition, definition);
  }

  @Override
  public Optional<Location> findLocalParquetFile(SourceFile file) {
    return delegate.findLocalParquetFile(file);
  }

  @Override
  public void setMergeListener(LongConsumer listener) {
    delegate.setMergeListener(listener);
  }

  @Override
  public Optional<Instant> getMetadataTime() {
    return delegate.getMetadataTime();
  }

  @Override
  public boolean mayReuseFileNames() {
    return delegate.mayReuseFileNames();
  }

  @Override
  public boolean hasNanCounts() {
    return delegate.hasNanCounts();
  }

  @Override
  public Map<String, List<Storage.FileEntry>> listMetadataFilesByTableId() {
    return delegate.listMetadataFilesByTableId();
  }

  @Override
  public Optional<ReferenceReader> createReferenceReader(SourcePosition position) {
    return delegate.createReferenceReader(position);
  }

  @Override
  public Optional<ExportedMetadata> exportMetadata() {
    return delegate.exportMetadata();
  }

  @Override
  public MigrationSource getMigrationSource() {
    return delegate.getMigrationSource();
  }

  @Override
  public List<String> getNotes() {
    if (catalogWarnings == null) {
      catalogWarnings =
          catalogRegistry
              .getOrConnect(entry.identifier().catalog())
              .loadSourceWarnings(entry.identifier());
    }
    return Stream.concat(delegate.getNotes().stream(), catalogWarnings.stream()).toList();
  }

  @Override
  public void close() {
    delegate.close();
  }
}
