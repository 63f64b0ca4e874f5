package dev.isomer.paimon;

import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.format.MigrationSource;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.OptionValues;
import java.time.Instant;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One branch or tag of a Paimon table. */
final class PaimonSource implements TableSource, MigrationSource {
  private final Location table;
  private final PluginContext context;
  private final MetadataStore metadata;
  private final MergedSections mergedSections = new MergedSections();
  private @Nullable TableVersion latestVersion;

  private PaimonSource(Location table, OptionValues options, PluginContext context) {
    this.table = table;
    this.context = context;
    this.metadata = new MetadataStore(context.storage(), table, options);
  }

  /** Hides this class from the verifier of {@link PaimonFormat}, which every run loads. */
  static TableSource open(Location table, OptionValues options, PluginContext context) {
    return new PaimonSource(table, options, context);
  }

  @Override
  public Location getLocation() {
    return table;
  }

  @Override
  public boolean isTarget() {
    return false;
  }

  @Override
  public SourcePosition loadLatestPosition() {
    mergedSections.close();
    latestVersion = metadata.loadLatestVersion();
    return latestVersion.toPosition();
  }

  private TableVersion loadVersion(SourcePosition position) {
    return latestVersion != null && latestVersion.toPosition().equals(position)
        ? latestVersion
        : metadata.loadVersion(position);
  }

  @Override
  public SourceCommit readSnapshot(SourcePosition position) {
    TableVersion version = loadVersion(position);
    return readCommit(Snapshot.createEmpty(version.schema()), version, false);
  }

  private SourceCommit readCommit(Snapshot previous, TableVersion version, boolean skipsVersions) {
    return new CommitBuilder(context, table, metadata, mergedSections, version)
        .buildCommit(previous, skipsVersions);
  }

  @Override
  public Optional<Cursor<SourceCommit>> replayCommits(SourcePosition from, SourcePosition to) {
    TableVersion last = loadVersion(to);
    TableVersion first;
    try {
      first = metadata.loadVersion(from);
      // Expiry deletes a snapshot's manifests before its file.
      new ManifestReader(context.storage(), table).listManifests(first.snapshot());
    } catch (MissingFileException e) {
      return Optional.empty();
    }
    if (first.snapshot().id() > last.snapshot().id()
        || first.schema().id() > last.schema().id()
        || (first.snapshot().id() == 0 && last.snapshot().id() > 1)
        || metadata.hasTag()
        || !hasSameRowSelection(first.schema(), last.schema())) {
      return Optional.empty();
    }
    return Optional.of(new CommitCursor(first, last));
  }

  private boolean hasSameRowSelection(TableSchema first, TableSchema last) {
    return LongStream.range(first.id(), last.id())
        .allMatch(id -> metadata.loadSchema(id + 1).hasSameRowSelection(metadata.loadSchema(id)));
  }

  private TableVersion loadNextVersion(TableVersion current, TableVersion last) {
    long nextId = current.snapshot().id() + 1;
    if (nextId >= last.snapshot().id()) {
      return last;
    }
    Snapshot snapshot = metadata.loadSnapshot(nextId);
    return metadata.createVersion(snapshot, Math.max(snapshot.schemaId(), current.schema().id()));
  }

  /** Expiry deletes the files that only the snapshots before the earliest one use. */
  @Override
  public Instant getRetentionCutoff(Instant now) {
    LongSummaryStatistics ids = metadata.listIds("snapshot");
    try {
      return ids.getCount() == 0 ? now : metadata.loadSnapshot(ids.getMin()).time();
    } catch (MissingFileException expiredAfterListing) {
      return now;
    }
  }

  @Override
  public Cursor<List<@Nullable Object>> readRows(
      Location file,
      SourceFile.Content content,
      PartitionData partition,
      TableDefinition definition) {
    return mergedSections.readRows(context.storage(), table, file, definition);
  }

  @Override
  public MigrationSource getMigrationSource() {
    return this;
  }

  @Override
  public SourcePosition findEarliestPosition(SourcePosition head, long maxVersions) {
    long headId = Long.parseLong(head.version());
    long earliestId = Math.max(metadata.listIds("snapshot").getMin(), headId - maxVersions + 1);
    if (metadata.hasTag() || earliestId >= headId) {
      return head;
    }
    Snapshot snapshot = metadata.loadSnapshot(earliestId);
    return metadata.createVersion(snapshot, snapshot.schemaId()).toPosition();
  }

  @Override
  public Optional<SourcePosition> findNextPosition(SourcePosition from, SourcePosition head) {
    try {
      return Optional.of(loadNextVersion(loadVersion(from), loadVersion(head)).toPosition());
    } catch (MissingFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    mergedSections.close();
  }

  private final class CommitCursor implements Cursor<SourceCommit> {
    private final TableVersion last;
    private TableVersion current;

    CommitCursor(TableVersion first, TableVersion last) {
      this.current = first;
      this.last = last;
    }

    @Override
    public @Nullable SourceCommit next() {
      if (current.toPosition().equals(last.toPosition())) {
        return null;
      }
      Snapshot previous = current.snapshot();
      // One commit for each snapshot would merge the same files repeatedly.
      current = last.schema().options().isMergeOnRead() ? last : loadNextVersion(current, last);
      return readCommit(previous, current, current.snapshot().id() > previous.id() + 1);
    }
  }
}
