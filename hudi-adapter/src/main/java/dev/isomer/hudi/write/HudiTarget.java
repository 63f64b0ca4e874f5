package dev.isomer.hudi.write;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.hudi.HudiOptions;
import dev.isomer.hudi.read.HudiSource;
import dev.isomer.hudi.table.HudiPaths;
import dev.isomer.hudi.table.HudiTableProperties;
import dev.isomer.hudi.table.TimelineFile;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.RefusedException;
import dev.isomer.model.UnknownOutcomeException;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.format.CommitResult;
import dev.isomer.spi.format.MaintenanceTask;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.format.TargetMaintenance;
import dev.isomer.spi.format.TargetState;
import dev.isomer.spi.format.TargetTransaction;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.storage.MissingFileChecker;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** A Hudi table in the directory of a source of another format. */
public final class HudiTarget implements TableTarget {
  private static final Duration INTEGRITY_CHECK_INTERVAL = Duration.ofMinutes(5);

  private final Storage storage;
  private final ParallelExecutor executor;
  private final Clock clock;
  private final HudiPaths paths;
  private final CommitRecordStore recordStore;
  private final ListingStore listingStore;
  private final TimelineWriter timelineWriter;
  private final HudiMaintenance maintenance;
  private final TargetLayout layout;
  private final DataFileLinks links;
  private final boolean allowsColocation;
  private final boolean adaptsColumns;
  private final List<String> indexColumnNames = new ArrayList<>();
  private List<CommitRecord> loadedRecords = List.of();
  private boolean isIntact;
  private boolean isCommitComplete;
  private boolean hasObsoleteInstants;
  private boolean hasBrokenLinks;
  private boolean lacksVersionFences;
  private Optional<String> outdatedProperty = Optional.empty();
  private Instant nextIntegrityCheck = Instant.MIN;

  public HudiTarget(
      Storage storage,
      ParallelExecutor executor,
      MetadataCache metadataCache,
      Clock clock,
      TargetLayout layout,
      OptionValues options) {
    this.adaptsColumns = options.isSet(HudiOptions.ADAPT_COLUMNS);
    for (String names : options.get(HudiOptions.INDEX_COLUMNS).orElse(List.of())) {
      Arrays.stream(names.split(",", -1))
          .map(String::strip)
          .filter(name -> !name.isEmpty())
          .forEach(indexColumnNames::add);
    }
    this.storage = storage;
    this.executor = executor;
    this.clock = clock;
    this.layout = layout;
    this.allowsColocation = options.isSet(HudiOptions.COLOCATED);
    this.paths = new HudiPaths(layout.basePath());
    this.recordStore = new CommitRecordStore(storage, paths);
    this.listingStore = new ListingStore(storage, metadataCache, layout);
    this.links = new DataFileLinks(storage, executor, listingStore);
    this.timelineWriter = new TimelineWriter(storage, paths, listingStore);
    this.maintenance =
        new HudiMaintenance(storage, executor, paths, listingStore, recordStore, links);
  }

  @Override
  public Optional<String> getRelocationFlags() {
    return layout.basePath().equals(layout.table())
        ? Optional.empty()
        : TableTarget.super.getRelocationFlags();
  }

  @Override
  public Location getLocation() {
    return paths.root();
  }

  @Override
  public List<Location> listCopyDirectories() {
    return CopyDirectories.listDirectories(storage, executor, paths.root());
  }

  @Override
  public Optional<TargetState> loadState() {
    maintenance.cancelCleanup();
    while (true) {
      // Reading in this order guarantees that every visible managed commit has a visible commit
      // record.
      boolean hadTable =
          loadedRecords.isEmpty() && storage.stat(paths.getPropertiesFile()).isPresent();
      List<TimelineFile> timeline = TimelineFile.listTimeline(storage, paths.getMetaDirectory());
      loadedRecords = recordStore.readAll();
      if (loadedRecords.isEmpty()) {
        isIntact = false;
        // No other table belongs at a linked target's base path, so the first commit replaces it.
        rejectUnmanagedTable(!layout.isLinked() && (hadTable || !timeline.isEmpty()));
        return Optional.empty();
      }
      CommitRecord latestRecord = getLatestRecord().orElseThrow();
      Optional<TargetState> state = evaluateState(latestRecord, timeline);
      // An apparent inconsistency may be caused by a concurrent writer, so retry if anything
      // changed.
      boolean isHealthy = state.isPresent() && !state.get().needsRebuild();
      if (isHealthy
          || (recordStore.hasNoRecordAfter(latestRecord.sequence()) && isUnchanged(timeline))) {
        return state;
      }
    }
  }

  private boolean isUnchanged(List<TimelineFile> timeline) {
    return timeline.equals(TimelineFile.listTimeline(storage, paths.getMetaDirectory()));
  }

  private void rejectUnmanagedTable(boolean exists) {
    if (exists) {
      throw new RefusedException(
          "The directory "
              + paths.getMetaDirectory()
              + " holds a Hudi table that Isomer did not write, or no longer has a record of.",
          "Move or delete that directory if the table is not needed.");
    }
  }

  private Optional<TargetState> evaluateState(
      CommitRecord commitRecord, List<TimelineFile> timeline) {
    Set<String> missing = new HashSet<>();
    commitRecord.timeline().forEach(entry -> missing.add(entry.getFileName()));
    hasObsoleteInstants = false;
    outdatedProperty = Optional.empty();
    for (TimelineFile file : timeline) {
      if (TimelineWriter.isObsolete(file, commitRecord)) {
        hasObsoleteInstants = true;
      } else if (file.isCompletedWrite() && !missing.remove(file.entry().location().getName())) {
        throw new RefusedException(
            "Another writer made commit " + file.time() + " in the Hudi target.",
            "Write to the source only. To discard that commit, delete "
                + layout.getRemovableDirectory()
                + " and sync again.");
      }
    }
    // A restart writes the properties file last; any other version writes its last commit last.
    isCommitComplete =
        missing.isEmpty()
            && (commitRecord.pendingWrites().scope() != CommitRecord.RewriteScope.RESTART
                || storage.stat(paths.getPropertiesFile()).isPresent());
    commitRecord
        .pendingWrites()
        .barrier()
        .ifPresent(commit -> missing.remove(commit.entry().getFileName()));
    commitRecord
        .pendingWrites()
        .commits()
        .forEach(commit -> missing.remove(commit.entry().getFileName()));
    boolean checksIntegrity = !clock.instant().isBefore(nextIntegrityCheck);
    isIntact = missing.isEmpty() && (!checksIntegrity || hasMetadataFiles(commitRecord));
    boolean missingReplacementFiles =
        isIntact && checksIntegrity && !hasReplacementFiles(commitRecord);
    hasBrokenLinks =
        isIntact && checksIntegrity && isCommitComplete && !links.hasSentinelLinks(commitRecord);
    if (checksIntegrity
        && isIntact
        && !missingReplacementFiles
        && !hasBrokenLinks
        && outdatedProperty.isEmpty()) {
      nextIntegrityCheck = clock.instant().plus(INTEGRITY_CHECK_INTERVAL);
    }
    String version = Long.toString(commitRecord.getLatestEntry().instant());
    return isIntact
        ? Optional.of(new TargetState(version, commitRecord.syncState(), missingReplacementFiles))
        : Optional.empty();
  }

  private boolean hasMetadataFiles(CommitRecord commitRecord) {
    if (!listingStore.hasAllFiles(commitRecord.listing())) {
      return false;
    }
    Set<String> missing = new HashSet<>(commitRecord.listing().getInstantsSinceBase());
    TimelineFile.listTimeline(storage, paths.getMetadataTablePaths().getMetaDirectory())
        .forEach(file -> missing.remove(file.time()));
    if (!isCommitComplete) {
      missing.remove(commitRecord.listing().getLatestInstant());
      return missing.isEmpty();
    }
    return missing.isEmpty()
        && loadProperties(commitRecord)
        && storage.stat(paths.getMetadataTablePaths().getPropertiesFile()).isPresent();
  }

  /** Returns false if the file is missing. */
  private boolean loadProperties(CommitRecord commitRecord) {
    try {
      HudiTableProperties properties = HudiTableProperties.read(storage, paths);
      lacksVersionFences = !TargetProperties.hasVersionFences(properties);
      outdatedProperty =
          TargetProperties.findOutdatedKey(
              properties, layout.table(), commitRecord.partitionLayout());
      return true;
    } catch (MissingFileException e) {
      return false;
    }
  }

  private boolean hasReplacementFiles(CommitRecord commitRecord) {
    return MissingFileChecker.hasAllFiles(
        storage,
        executor,
        commitRecord.sentinelFiles().stream()
            .filter(path -> !layout.isLink(path))
            .map(paths.root()::resolve)
            .toList());
  }

  private Optional<CommitRecord> getLatestRecord() {
    return loadedRecords.isEmpty()
        ? Optional.empty()
        : Optional.of(loadedRecords.get(loadedRecords.size() - 1));
  }

  @Override
  public void recoverCommit() {
    if (!isIntact) {
      return;
    }
    CommitRecord latestRecord = getLatestRecord().orElseThrow();
    if (!isCommitComplete || hasBrokenLinks) {
      maintenance.restoreLinks();
    }
    if (!isCommitComplete) {
      timelineWriter.completeCommit(latestRecord);
    }
    if (outdatedProperty.isPresent() && recordStore.hasNoRecordAfter(latestRecord.sequence())) {
      timelineWriter.replaceProperties(latestRecord);
    }
    // A sync that stalled while completing a commit can recreate it after the timeline was trimmed.
    if (hasObsoleteInstants) {
      timelineWriter.trimTimeline(latestRecord);
    }
    setCurrentRecord(latestRecord);
  }

  /**
   * Makes {@code current}, which readers now see, the only loaded version and schedules the cleanup
   * of the earlier ones.
   */
  private void setCurrentRecord(CommitRecord current) {
    maintenance.scheduleCleanup(loadedRecords, current);
    loadedRecords = List.of(current);
    isIntact = true;
    isCommitComplete = true;
    hasObsoleteInstants = false;
    hasBrokenLinks = false;
    outdatedProperty = Optional.empty();
  }

  @Override
  public TargetMaintenance getMaintenance() {
    return maintenance;
  }

  @Override
  public List<String> findDefects() {
    // Not a defect of the rows: every supported reader gets them right.
    if (lacksVersionFences) {
      LoggerFactory.getLogger(HudiTarget.class)
          .warn(
              "Hudi 0.x reads the target at {} as empty, without an error. Its next commit, or sync --rebuild, repairs that.",
              paths.root());
    }
    List<String> defects = new ArrayList<>();
    outdatedProperty.ifPresent(
        key ->
            defects.add(
                "%s has a missing or wrong %s, so some readers would miss rows without an error. A sync repairs it."
                    .formatted(paths.getPropertiesFile(), key)));
    links
        .findBrokenLink(getLatestRecord().orElseThrow())
        .ifPresent(
            link ->
                defects.add(
                    "The link %s is missing or points to another file. %s"
                        .formatted(
                            link,
                            hasBrokenLinks
                                ? "A sync repairs it."
                                : "Delete " + layout.basePath() + " and sync again.")));
    return defects;
  }

  @Override
  public CatalogEntry describeCatalogEntry(TargetState state, Supplier<SourceCommit> snapshot) {
    return HudiCatalogEntries.describeTable(layout, state, snapshot.get());
  }

  @Override
  public TableSource openPublishedSnapshot() {
    if (!isIntact || !isCommitComplete) {
      throw new IsomerException(
          "The Hudi target's last commit has not been written to the end.",
          "Run a sync, which finishes it.");
    }
    return new PublishedHudiTable(
        listingStore,
        getLatestRecord().orElseThrow(),
        () -> new HudiSource(storage, executor, paths, OptionValues.NONE));
  }

  @Override
  public TableDefinition adaptDefinition(TableDefinition sourceDefinition) {
    return adaptsColumns ? AvroColumnAdapter.adaptDefinition(sourceDefinition) : sourceDefinition;
  }

  @Override
  public boolean storesStatistics() {
    return !indexColumnNames.isEmpty();
  }

  @Override
  public long getMaxRetainedVersions() {
    return CommitRecordBuilder.RETAINED_COMMITS;
  }

  @Override
  public TargetTransaction beginTransaction() {
    if (loadedRecords.isEmpty() && !layout.isLinked() && !allowsColocation) {
      throw layout.createColocationException();
    }
    return new HudiTransaction(
        listingStore,
        executor,
        getLatestRecord().filter(commitRecord -> isIntact),
        this::adaptDefinition,
        indexColumnNames,
        this::prepareCommits);
  }

  private Optional<HudiTransaction.PreparedCommit> prepareCommits(
      List<StagedHudiCommit> stagedCommits, FileHistoryJoin historyJoin, Instant retentionCutoff) {
    long sequence = getLatestRecord().map(CommitRecord::sequence).orElse(0L);
    List<Location> external =
        sequence == 0 && layout.isLinked() ? ExternalMetadata.listFiles(storage, paths) : List.of();
    if (!recordStore.hasNoRecordAfter(sequence)) {
      return Optional.empty();
    }
    external.forEach(storage::deleteFile);
    if (isIntact && lacksVersionFences) {
      timelineWriter.replaceProperties(getLatestRecord().orElseThrow());
      lacksVersionFences = false;
    }
    recoverCommit();
    CommitRecordBuilder recordBuilder = null;
    try {
      recordBuilder =
          new CommitRecordBuilder(
              listingStore,
              getLatestRecord(),
              isIntact,
              stagedCommits,
              historyJoin,
              retentionCutoff);
      return Optional.of(
          new PreparedRecord(
              recordBuilder.writeListingAndBuild(), recordBuilder, stagedCommits.size()));
    } catch (RuntimeException | Error e) {
      if (recordBuilder != null) {
        recordBuilder.close();
      }
      // A concurrent writer deletes the listing that this commit was based on.
      if (e instanceof MissingFileException && !recordStore.hasNoRecordAfter(sequence)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** A commit record whose listing is written, and whose version is not yet claimed. */
  private final class PreparedRecord implements HudiTransaction.PreparedCommit {
    private final CommitRecord commitRecord;
    private final CommitRecordBuilder recordBuilder;
    private final int stagedCount;
    private boolean isClaimed;

    PreparedRecord(CommitRecord commitRecord, CommitRecordBuilder recordBuilder, int stagedCount) {
      this.commitRecord = commitRecord;
      this.recordBuilder = recordBuilder;
      this.stagedCount = stagedCount;
    }

    @Override
    public void listOrphanCandidates(Consumer<Location> action) {
      new ManagedFileLister(storage, executor, listingStore, action)
          .listOrphanCandidates(commitRecord);
    }

    @Override
    public CommitResult commit() {
      CommitRecordStore.ClaimResult claimResult;
      try {
        claimResult = recordStore.claimVersion(commitRecord);
      } catch (IsomerException e) {
        return CommitResult.ofWriteFailure(0, e);
      }
      if (claimResult == CommitRecordStore.ClaimResult.CONFLICTED) {
        return CommitResult.ofConflict(0);
      }
      isClaimed = claimResult == CommitRecordStore.ClaimResult.CLAIMED;
      try {
        completeCommit();
        return CommitResult.ofSuccess(stagedCount);
      } catch (RuntimeException e) {
        // The commit record already references the new replacement files, and the next sync
        // completes it.
        Location commitFile =
            paths.getMetaDirectory().resolve(commitRecord.getLatestEntry().getFileName());
        return CommitResult.ofUnknownOutcome(0, new UnknownOutcomeException(commitFile, e));
      }
    }

    private void completeCommit() {
      if (isClaimed) {
        links.createLinks(
            recordBuilder.getChangedRecords(), commitRecord.earliestRetainedInstant());
        timelineWriter.completeCommit(commitRecord);
      }
      if (recordStore.hasNoRecordAfter(commitRecord.sequence())) {
        setCurrentRecord(commitRecord);
      } else {
        loadState();
        recoverCommit();
      }
    }

    @Override
    public List<MaintenanceTask> planMaintenance() {
      return maintenance.planCommitTasks(
          commitRecord, recordBuilder.getUnusedReplacementFiles(), isClaimed);
    }

    @Override
    public void close() {
      recordBuilder.close();
    }
  }

  @Override
  public void close() {}
}
