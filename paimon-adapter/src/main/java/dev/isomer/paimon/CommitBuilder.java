package dev.isomer.paimon;

import dev.isomer.common.spill.SourceFileCodec;
import dev.isomer.common.spill.SpillFile;
import dev.isomer.common.spill.SpilledLocations;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.Split;
import dev.isomer.model.commit.CommitInfo;
import dev.isomer.model.commit.CommitOperation;
import dev.isomer.model.commit.FileChange;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.model.file.PartitionData;
import dev.isomer.spi.PluginContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Translates the difference between two versions into file changes, in spill files. */
final class CommitBuilder implements AutoCloseable {
  private final PluginContext context;
  private final Location table;
  private final MetadataStore metadata;
  private final MergedSections mergedSections;
  private final TableVersion version;
  private final TableSchema schema;
  private final SpillFile addedFiles = new SpillFile();
  private final SpillFile updatedFiles = new SpillFile();
  private final SpilledLocations removedFiles = new SpilledLocations();
  private final Set<Long> checkedSchemaIds = ConcurrentHashMap.newKeySet();

  CommitBuilder(
      PluginContext context,
      Location table,
      MetadataStore metadata,
      MergedSections mergedSections,
      TableVersion version) {
    this.context = context;
    this.table = table;
    this.metadata = metadata;
    this.mergedSections = mergedSections;
    this.version = version;
    this.schema = version.schema();
  }

  /** Returns the changes since {@code previous}. The caller closes the commit. */
  SourceCommit buildCommit(Snapshot previous, boolean skipsVersions) {
    try (VersionDiff diff =
        new VersionDiff(new ManifestReader(context.storage(), table), context.executor(), schema)) {
      schema.options().requireSupported(table);
      diff.forEachGroup(previous, version.snapshot(), this::addChanges);
      return toCommit(previous, skipsVersions);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void addChanges(VersionDiff.FileGroup group) {
    Location directory = group.bucket().resolveDirectory(table, schema);
    PartitionData partition = group.bucket().decodePartition(schema);
    Set<Section> previousSections =
        new HashSet<>(Section.groupFiles(directory, group.before(), schema));
    List<Section> changedSections = new ArrayList<>();
    for (Section section : Section.groupFiles(directory, group.after(), schema)) {
      if (!previousSections.remove(section)) {
        changedSections.add(section);
      }
    }
    Set<Location> previousLocations = new HashSet<>();
    previousSections.forEach(section -> previousLocations.addAll(section.listLocations(schema)));
    for (Section section : changedSections) {
      section.files().forEach(file -> requireReadable(file, directory));
      for (SourceFile file : listLiveFiles(section, partition)) {
        (previousLocations.remove(file.location()) ? updatedFiles : addedFiles)
            .append(SourceFileCodec.writeFile(new BinaryRecordWriter(256), file).toByteArray());
      }
    }
    previousLocations.forEach(removedFiles::add);
  }

  private void requireReadable(DataFile file, Location directory) {
    if (!file.name().endsWith(".parquet")) {
      throw new RefusedException(
          "The Paimon data file %s is not Parquet, the only supported file.format."
              .formatted(file.resolveLocation(directory)),
          "Set file.format=parquet, and rewrite the table with INSERT OVERWRITE.");
    }
    if (!checkedSchemaIds.contains(file.schemaId())) {
      Optional<String> castColumn = schema.findCastColumn(metadata.loadSchema(file.schemaId()));
      if (castColumn.isPresent()) {
        throw new RefusedException(
            "The Paimon data file %s stores the column %s in a previous type, from which a cast can change values."
                .formatted(file.resolveLocation(directory), castColumn.get()),
            "Rewrite the table with INSERT OVERWRITE.");
      }
      checkedSchemaIds.add(file.schemaId());
    }
  }

  /** Omits files without live rows. */
  private List<SourceFile> listLiveFiles(Section section, PartitionData partition) {
    SectionMerger merger = new SectionMerger(context.storage(), schema);
    List<Location> locations = section.listLocations(schema);
    if (section.hasMergedRows(schema)) {
      LongAdder rowCount = new LongAdder();
      merger.readMergedRows(section).drain(row -> rowCount.increment());
      mergedSections.addSection(locations.get(0), section, schema);
      return rowCount.sum() == 0
          ? List.of()
          : List.of(
              new SourceFile(
                  locations.get(0),
                  SourceFile.Content.LOG_RECORDS,
                  section.files().stream().mapToLong(DataFile::sizeInBytes).sum(),
                  OptionalLong.of(rowCount.sum()),
                  partition,
                  () -> ColumnStats.NONE,
                  Optional::empty));
    }
    List<Roaring64NavigableMap> deletedPositions = merger.findDeletedPositions(section);
    List<SourceFile> liveFiles = new ArrayList<>();
    for (int i = 0; i < locations.size(); i++) {
      DataFile file = section.files().get(i);
      Roaring64NavigableMap positions = deletedPositions.get(i);
      if (positions.getLongCardinality() != file.rowCount()) {
        liveFiles.add(
            new SourceFile(
                locations.get(i),
                SourceFile.Content.PARQUET,
                file.sizeInBytes(),
                OptionalLong.of(file.rowCount()),
                partition,
                () -> ColumnStats.NONE,
                () -> DeletedRows.of(positions)));
      }
    }
    return liveFiles;
  }

  private SourceCommit toCommit(Snapshot previous, boolean skipsVersions) {
    List<Split<FileChange>> changes = new ArrayList<>();
    changes.addAll(
        Split.map(updatedFiles.getSplits(), bytes -> new FileChange.Updated(decodeFile(bytes))));
    changes.addAll(Split.map(removedFiles.getSplits(), FileChange.Removed::new));
    boolean changesFiles = !changes.isEmpty();
    boolean addsFiles =
        changes.addAll(
            Split.map(addedFiles.getSplits(), bytes -> new FileChange.Added(decodeFile(bytes))));
    Snapshot snapshot = version.snapshot();
    CommitOperation operation;
    if (!changesFiles) {
      operation = addsFiles ? CommitOperation.APPEND : CommitOperation.METADATA;
    } else {
      // A COMPACT snapshot is no REWRITE: it can reveal level-0 rows, apply deletes or expire rows.
      operation = CommitOperation.OVERWRITE;
    }
    boolean changesOnlySchema = previous.id() == snapshot.id();
    return new SourceCommit(
        new CommitInfo(
            version.toPosition(),
            schema.time().isAfter(snapshot.time()) ? schema.time() : snapshot.time(),
            operation,
            changesOnlySchema ? "SCHEMA" : snapshot.commitKind(),
            skipsVersions),
        schema.definition(),
        changes,
        this::close);
  }

  private static SourceFile decodeFile(byte[] bytes) {
    return SourceFileCodec.readFile(new BinaryRecordReader(bytes));
  }

  @Override
  public void close() {
    try (addedFiles;
        updatedFiles) {
      removedFiles.close();
    }
  }
}
