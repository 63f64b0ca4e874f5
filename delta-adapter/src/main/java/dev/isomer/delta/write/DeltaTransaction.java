package dev.isomer.delta.write;

import static java.util.Objects.requireNonNull;

import dev.isomer.common.spill.SpillFile;
import dev.isomer.delta.DeltaOptions;
import dev.isomer.delta.DeltaReaders;
import dev.isomer.delta.log.ActionSpillCodec;
import dev.isomer.delta.log.DeltaAction;
import dev.isomer.delta.log.LogListing;
import dev.isomer.delta.log.ProtocolAndMetadata;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.UnknownOutcomeException;
import dev.isomer.spi.format.CommitResult;
import dev.isomer.spi.format.FileCleaner;
import dev.isomer.spi.format.MaintenanceTask;
import dev.isomer.spi.format.TargetCommit;
import dev.isomer.spi.format.TargetTransaction;
import dev.isomer.spi.format.WritePlan;
import dev.isomer.spi.format.WritePlanRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stages Delta commits. Their actions are held in a spill file until they are published. */
final class DeltaTransaction implements TargetTransaction {
  private final DeltaTargetContext context;
  private final LoadedSnapshot baseSnapshot;
  private final DeltaSchemaMapper schemaMapper;
  private final AddFileLookup addFileLookup;
  private final DeltaMaintenance commitMaintenance;
  private final SpillFile spillFile = new SpillFile();
  private final DeletionVectorWriter deletionVectorWriter;
  private final List<StagedDeltaCommit> stagedCommits = new ArrayList<>();
  private BaseVersion baseVersion;
  private @Nullable DeltaSchemaMapping stagedSchemaMapping;

  private boolean plannedHiddenVectors;
  private Set<String> plannedReaderFeatures;

  private Instant retentionCutoff = RETAIN_ALL;
  private boolean isBaseLatest;
  private CommitResult result = CommitResult.ofConflict(0);
  private @Nullable LogListing publishedListing;

  DeltaTransaction(DeltaTargetContext context, LoadedSnapshot baseSnapshot) {
    this.context = context;
    this.commitMaintenance = new DeltaMaintenance(context, baseSnapshot);
    this.baseSnapshot = baseSnapshot;
    this.baseVersion = baseSnapshot.baseVersion();
    this.plannedReaderFeatures =
        ProtocolAndMetadataBuilder.getReaderFeatures(baseVersion.protocolAndMetadata());
    this.plannedHiddenVectors = DeltaManagedFiles.hasHiddenVectors(baseVersion.commitState());
    this.deletionVectorWriter = new DeletionVectorWriter(context);
    this.schemaMapper =
        new DeltaSchemaMapper(
            baseVersion, context.shouldWriteManifests(baseVersion), context.getRoot());
    this.addFileLookup =
        new AddFileLookup(
            context, baseSnapshot.segment(), baseVersion.protocolAndMetadata().orElse(null));
  }

  @Override
  public WritePlan planWrite(WritePlanRequest request) {
    ColumnKeyScheme previousKeyScheme = schemaMapper.getKeyScheme();
    DeltaSchemaMapping schemaMapping = schemaMapper.computeMapping(request);
    boolean addsVectors =
        request.hasDeletes() && !request.readers().isForbidden(DeltaReaders.DELETION_VECTORS);
    if (schemaMapping.writesSymlinkManifests() && request.listsAllFiles() && addsVectors) {
      throw SymlinkManifests.createDeletedRowsException();
    }
    Set<String> retainedFeatures = new TreeSet<>(plannedReaderFeatures);
    if (request.listsAllFiles()) {
      // No entry from before a full commit remains, so a feature that only locks a reader out can
      // go.
      request.readers().forbidden().forEach(feature -> retainedFeatures.remove(feature.getName()));
      plannedHiddenVectors = false;
    }
    plannedReaderFeatures =
        ProtocolAndMetadataBuilder.computeReaderFeatures(
            schemaMapping, addsVectors, retainedFeatures);
    plannedHiddenVectors |= addsVectors && DeltaManagedFiles.hidesNewVectors(context.options());
    boolean hasEntries =
        baseSnapshot.baseVersion().protocolAndMetadata().isPresent() || !request.listsAllFiles();
    return new DeltaWritePlan(
        schemaMapping,
        schemaMapping.definition().getPartitionFields(),
        hasEntries && !schemaMapping.keyScheme().isCompatibleWith(previousKeyScheme),
        context.getRoot(),
        plannedReaderFeatures,
        plannedHiddenVectors,
        context.options().isSet(DeltaOptions.IN_OUTPUT),
        commit -> stageCommit(schemaMapping, retainedFeatures, commit));
  }

  @SuppressWarnings("ReferenceEquality") // A schema mapping instance is reused until it changes.
  private void stageCommit(
      DeltaSchemaMapping schemaMapping, Set<String> retainedFeatures, TargetCommit commit) {
    DeltaCommitState previousState = baseVersion.commitState();
    boolean isFirstCommit = baseVersion.protocolAndMetadata().isEmpty();
    if (!commit.full()
        && previousState.fileCount() > 0
        && !schemaMapping.keyScheme().isCompatibleWith(previousState.keyScheme())) {
      throw new IllegalStateException("A change of the column key scheme requires a full commit");
    }
    long commitTimestamp =
        Math.max(commit.info().time().toEpochMilli(), previousState.timestamp() + 1);
    CommitStateBuilder stateBuilder = new CommitStateBuilder(context.getRoot(), previousState);
    Set<Integer> unboundedColumnIds = ConcurrentHashMap.newKeySet();
    FileKeyFilter fileKeys =
        new FileActionBuilder(
                context,
                schemaMapping,
                unboundedColumnIds,
                commit,
                commitTimestamp,
                stateBuilder,
                spillFile,
                deletedRows -> deletionVectorWriter.write(deletedRows, previousState.version() + 1))
            .buildActions(addFileLookup, isFirstCommit);
    List<Split<DeltaAction.FileAction>> actions =
        Split.map(spillFile.takeNewSplits(), ActionSpillCodec::decode);
    addFileLookup.addStagedCommit(actions, fileKeys.toSortedArray());
    ProtocolAndMetadata protocolAndMetadata =
        schemaMapping == stagedSchemaMapping
                && unboundedColumnIds.isEmpty()
                && !commit.full()
                && (previousState.deletionVectorCount() > 0 || !stateBuilder.hasDeletionVectors())
            ? baseVersion.protocolAndMetadata().orElseThrow()
            : ProtocolAndMetadataBuilder.build(
                schemaMapping,
                ProtocolAndMetadataBuilder.computeReaderFeatures(
                    schemaMapping, stateBuilder.hasDeletionVectors(), retainedFeatures),
                IndexedColumns.buildProperties(
                    schemaMapping,
                    commit.full() || previousState.fileCount() == 0
                        ? Optional.empty()
                        : baseVersion.protocolAndMetadata(),
                    unboundedColumnIds),
                baseVersion.protocolAndMetadata(),
                commitTimestamp);
    boolean changesMetadata =
        !baseVersion.protocolAndMetadata().equals(Optional.of(protocolAndMetadata));
    StagedDeltaCommit stagedCommit =
        new StagedDeltaCommit(
            stateBuilder.build(
                commitTimestamp, commit.syncState(), changesMetadata, schemaMapping.keyScheme()),
            protocolAndMetadata,
            commit.sourceFormat(),
            commit.info(),
            actions,
            isFirstCommit || commit.full());
    stagedCommits.add(stagedCommit);
    baseVersion = stagedCommit.toBaseVersion();
    stagedSchemaMapping = schemaMapping;
  }

  @Override
  public void prepareCommit(Instant retentionCutoff) {
    // Deletion vectors in intermediate commits are harmless: symlink manifests reflect only the
    // last commit.
    if (baseVersion.hasSymlinkManifests() && baseVersion.commitState().deletionVectorCount() > 0) {
      throw SymlinkManifests.createDeletedRowsException();
    }
    this.retentionCutoff = retentionCutoff;
    // Log cleanup deletes old commit files, so a stale writer could otherwise recreate an expired
    // version.
    isBaseLatest =
        !stagedCommits.isEmpty()
            && baseSnapshot.isLatestIn(
                context.log().listFrom(Math.max(0, baseSnapshot.baseVersion().getVersion())));
  }

  @Override
  public void listOrphanCandidates(Consumer<Location> action) {
    if (isBaseLatest
        && stagedCommits.stream()
            .anyMatch(
                commit ->
                    commit.full() || commit.getVersion() % FileCleaner.VERSIONS_PER_SWEEP == 0)) {
      DeltaManagedFiles.forEachManagedFile(context, action);
    }
  }

  @Override
  public CommitResult commit() {
    if (!isBaseLatest) {
      return result;
    }
    StagedDeltaCommit lastCommit = stagedCommits.get(stagedCommits.size() - 1);
    List<Runnable> tasks =
        List.of(
            () -> result = writeCommits(), () -> commitMaintenance.prepareCheckpoint(lastCommit));
    context.executor().forEach(tasks, lastCommit.full() ? tasks.size() : 1, Runnable::run);
    if (result.committedCount() == 0) {
      return result;
    }
    Location commitFile =
        context.log().getCommitFile(stagedCommits.get(result.committedCount() - 1).getVersion());
    try {
      publishedListing = context.log().listFrom(0);
    } catch (IsomerException e) {
      return CommitResult.ofUnknownOutcome(0, new UnknownOutcomeException(commitFile, e));
    }
    return baseSnapshot.isListedIn(publishedListing)
        ? result
        : CommitResult.ofUnknownOutcome(
            0,
            new UnknownOutcomeException(
                commitFile,
                new IllegalStateException("another sync cleaned up the log meanwhile")));
  }

  private CommitResult writeCommits() {
    for (int i = 0; i < stagedCommits.size(); i++) {
      StagedDeltaCommit commit = stagedCommits.get(i);
      Location commitFile = context.log().getCommitFile(commit.getVersion());
      try {
        if (!context.getStorage().createIfAbsent(commitFile, commit::writeTo)) {
          return CommitResult.ofConflict(i);
        }
      } catch (IsomerException e) {
        return CommitResult.ofWriteFailure(i, e);
      }
      commitMaintenance.onCommitWritten(commit);
    }
    return CommitResult.ofSuccess(stagedCommits.size());
  }

  @Override
  public List<Split<Location>> listUncommittedFiles(int committedCount) {
    return deletionVectorWriter.listFilesAfter(
        baseSnapshot.baseVersion().getVersion() + committedCount);
  }

  @Override
  public List<MaintenanceTask> planMaintenance() {
    return commitMaintenance.planTasks(
        stagedCommits.subList(0, result.committedCount()),
        requireNonNull(publishedListing),
        retentionCutoff);
  }

  @Override
  public void close() {
    try (spillFile;
        deletionVectorWriter) {
      commitMaintenance.close();
    }
  }
}
