package dev.isomer.hudi.write;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.hudi.HudiReaders;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.spi.format.CommitResult;
import dev.isomer.spi.format.MaintenanceTask;
import dev.isomer.spi.format.TableFeature;
import dev.isomer.spi.format.TargetChange;
import dev.isomer.spi.format.TargetCommit;
import dev.isomer.spi.format.TargetFile;
import dev.isomer.spi.format.TargetTransaction;
import dev.isomer.spi.format.WritePlan;
import dev.isomer.spi.format.WritePlanRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Stages commits for a Hudi target. Nothing is written to storage until they are published. */
final class HudiTransaction implements TargetTransaction {
  private static final int BATCH_SIZE = 1000;
  private static final String READERS_NOTE =
      "The target needs Hudi 1.2 or later, with hoodie.metadata.enable left on. Older releases may miss its files.";
  private static final String COLOCATED_NOTE =
      "This target is in the source's directory: TRUNCATE TABLE, DROP TABLE ... PURGE or a write"
          + " in Overwrite mode on it deletes the source.";

  private static final String UNINDEXED_COLUMN_NOTE =
      " is not indexed. The index takes the target's top-level boolean, integer,"
          + " floating-point, date and timestamp columns that are not partition columns.";

  /** Prepares the target's next version. Returns empty if a concurrent writer committed first. */
  @FunctionalInterface
  interface CommitPreparer {
    Optional<PreparedCommit> prepareCommit(
        List<StagedHudiCommit> stagedCommits, FileHistoryJoin historyJoin, Instant retentionCutoff);
  }

  /** The steps of {@link TargetTransaction} that follow {@link #prepareCommit}. */
  interface PreparedCommit extends AutoCloseable {
    void listOrphanCandidates(Consumer<Location> action);

    CommitResult commit();

    List<MaintenanceTask> planMaintenance();

    @Override
    void close();
  }

  private final TargetLayout layout;
  private final ParallelExecutor executor;
  private final UnaryOperator<TableDefinition> definitionAdapter;
  private final List<String> indexColumnNames;
  private final CommitPreparer preparer;
  private final FileHistoryJoin historyJoin;
  private final List<StagedHudiCommit> stagedCommits = new ArrayList<>();
  private Optional<PartitionLayout> partitionLayout;
  private Optional<PreparedCommit> preparedCommit = Optional.empty();
  private boolean hasFiles;
  private @Nullable HudiSchemaMapping lastSchemaMapping;

  HudiTransaction(
      ListingStore store,
      ParallelExecutor executor,
      Optional<CommitRecord> previousRecord,
      UnaryOperator<TableDefinition> definitionAdapter,
      List<String> indexColumnNames,
      CommitPreparer preparer) {
    this.indexColumnNames = indexColumnNames;
    this.definitionAdapter = definitionAdapter;
    this.layout = store.layout();
    this.executor = executor;
    this.preparer = preparer;
    this.historyJoin = new FileHistoryJoin(store, executor);
    this.partitionLayout = previousRecord.map(CommitRecord::partitionLayout);
    this.hasFiles =
        previousRecord.isPresent() && previousRecord.get().listing().getEntryCount() > 0;
  }

  @Override
  public WritePlan planWrite(WritePlanRequest request) {
    TableDefinition sourceDefinition = definitionAdapter.apply(request.sourceDefinition());
    PartitionLayout selectedLayout =
        new PartitionLayoutSelector(layout, sourceDefinition, request)
            .selectLayout(partitionLayout.filter(current -> hasFiles));
    if (lastSchemaMapping == null
        || !lastSchemaMapping.isMappingOf(sourceDefinition, selectedLayout.columns())) {
      lastSchemaMapping = new HudiSchemaMapping(sourceDefinition, selectedLayout.columns());
    }
    selectedLayout =
        selectedLayout.withIndexedColumns(
            indexColumnNames.isEmpty()
                ? List.of()
                : IndexedColumn.selectColumns(lastSchemaMapping.getDefinition(), indexColumnNames));
    boolean needsFullCommit =
        hasFiles && !partitionLayout.orElseThrow().hasSameTableProperties(selectedLayout);
    if (!needsFullCommit || request.listsAllFiles()) {
      partitionLayout = Optional.of(selectedLayout);
      hasFiles = hasFiles || request.addedFiles().stream().anyMatch(HudiTransaction::isNotEmpty);
    }
    return new HudiWritePlan(lastSchemaMapping, selectedLayout, needsFullCommit);
  }

  private static boolean isNotEmpty(Split<WritePlanRequest.AddedFile> addedFiles) {
    try (Cursor<WritePlanRequest.AddedFile> cursor = addedFiles.open()) {
      return cursor.next() != null;
    }
  }

  @Override
  public void prepareCommit(Instant retentionCutoff) {
    if (!stagedCommits.isEmpty()) {
      preparedCommit = preparer.prepareCommit(stagedCommits, historyJoin, retentionCutoff);
    }
  }

  @Override
  public void listOrphanCandidates(Consumer<Location> action) {
    preparedCommit.ifPresent(prepared -> prepared.listOrphanCandidates(action));
  }

  @Override
  public CommitResult commit() {
    return preparedCommit.map(PreparedCommit::commit).orElse(CommitResult.ofConflict(0));
  }

  /**
   * Readers open every log file of the current slice, so uncommitted ones expire with the slice.
   */
  @Override
  public List<Split<Location>> listUncommittedFiles(int committedCount) {
    return List.of();
  }

  @Override
  public List<MaintenanceTask> planMaintenance() {
    return preparedCommit.orElseThrow().planMaintenance();
  }

  @Override
  public void close() {
    preparedCommit.ifPresent(PreparedCommit::close);
    historyJoin.close();
  }

  private final class HudiWritePlan implements WritePlan {
    private final HudiSchemaMapping schemaMapping;
    private final PartitionLayout partitionLayout;

    private final boolean requiresFullCommit;
    private final PartitionPathResolver pathResolver;
    private final List<Field> indexedFields = new ArrayList<>();

    HudiWritePlan(
        HudiSchemaMapping schemaMapping,
        PartitionLayout partitionLayout,
        boolean requiresFullCommit) {
      this.schemaMapping = schemaMapping;
      this.partitionLayout = partitionLayout;

      this.requiresFullCommit = requiresFullCommit;
      this.pathResolver =
          new PartitionPathResolver(layout, schemaMapping.getDefinition().getPartitionFields());
      for (IndexedColumn column : partitionLayout.indexedColumns()) {
        indexedFields.add(column.findField(schemaMapping.getDefinition()));
      }
    }

    @Override
    public TableDefinition getDefinition() {
      return schemaMapping.getDefinition();
    }

    @Override
    public boolean supportsRowDeletes() {
      return false;
    }

    @Override
    public boolean requiresFullCommit() {
      return requiresFullCommit;
    }

    @Override
    public Optional<String> findIncompatibility(Location file, PartitionData partition) {
      return pathResolver.findIncompatibility(file, partition);
    }

    @Override
    public Location getReplacementDirectory(PartitionData partition) {
      String partitionPath = pathResolver.getPartitionPath(partition);
      return layout
          .basePath()
          .resolve(partitionPath)
          .resolve(PartitionLayout.getReplacementPrefix(partitionPath));
    }

    @Override
    public List<TableFeature> getTableFeatures() {
      return List.of(HudiReaders.EXTERNAL_FILES);
    }

    @Override
    public List<String> getNotes() {
      List<String> notes = new ArrayList<>(List.of(READERS_NOTE));
      if (!layout.isLinked()) {
        notes.add(COLOCATED_NOTE);
      }
      for (String name : indexColumnNames) {
        if (indexedFields.stream().noneMatch(field -> field.name().equals(name))) {
          notes.add("Column " + name + UNINDEXED_COLUMN_NOTE);
        }
      }
      return notes;
    }

    @Override
    public void stageCommit(TargetCommit commit) {
      int commitIndex = stagedCommits.size();
      executor.forEachBatch(
          commit.changes(),
          ParallelExecutor.CORE_COUNT,
          BATCH_SIZE,
          changes ->
              changes.forEach(
                  change ->
                      historyJoin.addChange(commitIndex, change.getKey(), toListedFile(change))));
      stagedCommits.add(
          new StagedHudiCommit(
              commit.sourceFormat(),
              commit.info(),
              commit.syncState(),
              schemaMapping.getAvroSchema(),
              partitionLayout,
              commit.skipsVersions()));
    }

    private @Nullable ListedFile toListedFile(TargetChange change) {
      if (change instanceof TargetChange.Add add) {
        return toListedFile(add.file());
      }
      return change instanceof TargetChange.Replace replace ? toListedFile(replace.file()) : null;
    }

    private ListedFile toListedFile(TargetFile file) {
      return pathResolver.toListedFile(
          file,
          indexedFields.isEmpty()
              ? ListedFile.NO_STATISTICS
              : ColumnStatsRecords.encodeStatistics(file, indexedFields));
    }
  }
}
