package dev.isomer.sync;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.maintenance.MaintenanceService;
import dev.isomer.maintenance.RetiredCopySweeper;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.RefusedException;
import dev.isomer.model.Split;
import dev.isomer.model.commit.CommitInfo;
import dev.isomer.model.commit.CommitOperation;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.plugin.EngineOptions;
import dev.isomer.spi.format.CommitResult;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.format.TargetChange;
import dev.isomer.spi.format.TargetCommit;
import dev.isomer.spi.format.TargetState;
import dev.isomer.spi.format.TargetTransaction;
import dev.isomer.table.ExceptionTranslator;
import dev.isomer.table.FileSignatureSet;
import dev.isomer.table.Progress;
import dev.isomer.table.ReaderSet;
import dev.isomer.table.StoredCopies;
import dev.isomer.table.SyncLag;
import dev.isomer.table.SyncState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Syncs one target during one run: tracks its state, its next step and its accumulated counts. */
final class TargetSyncTask implements AutoCloseable {
  private static final int MAX_CONFLICTS = 20;

  private final SyncRequest request;
  private final String format;
  private final TableTarget target;
  private final ReaderTracker readerTracker;
  private final Instant now;
  private final MetadataAccess metadataAccess;
  private final TargetGuard guard;
  private final MaintenanceService maintenance;
  private final RetiredCopySweeper sweeper;

  private Optional<SyncState> initialState = Optional.empty();
  private Optional<SyncState> state = Optional.empty();
  private boolean needsRebuild;
  private Optional<String> loadedVersion = Optional.empty();
  private boolean skipsVersions;
  private boolean stale = true;
  private Optional<SyncStep> fallbackStep = Optional.empty();
  private Optional<IsomerException> error = Optional.empty();
  private int conflictCount;

  private boolean incremental = true;
  private long commitCount;
  private FileCounts fileCounts = FileCounts.NONE;
  private List<String> notes = List.of();

  TargetSyncTask(
      SyncRequest request,
      String format,
      TableTarget target,
      ReaderSet readers,
      Instant now,
      MetadataAccess metadataAccess,
      TargetGuard guard,
      MetadataCache cache) {
    this.guard = guard;
    this.request = request;
    this.format = format;
    this.target = target;
    this.readerTracker = new ReaderTracker(request, target, readers, cache);
    this.now = now;
    this.metadataAccess = metadataAccess;
    this.maintenance =
        new MaintenanceService(
            target, request.executor(), request.storage().getReadConcurrency(target.getLocation()));
    StoredCopies storedCopies =
        new StoredCopies(
            request.storage(),
            request.executor(),
            request.getSource().getDataLocation(),
            request.options().formatOptions());
    this.sweeper =
        new RetiredCopySweeper(
            request.getSource(), format, target, storedCopies, maintenance, cache);
  }

  /** Runs {@code action} and records any failure, so that other targets are unaffected. */
  void runIsolated(Runnable action) {
    try {
      if (error.isEmpty()) {
        action.run();
      }
    } catch (RuntimeException | VirtualMachineError | LinkageError e) {
      recordFailure(e);
    }
  }

  void recordFailure(Throwable failure) {
    if (error.isEmpty()
        && !(failure instanceof MissingFileException && tryRestartAfterConflict())) {
      error = Optional.of(ExceptionTranslator.translate(failure));
    }
  }

  /**
   * A concurrent writer that commits first may delete files that this run staged or was reading.
   * Returns true if the target's version changed, in which case the run retries from the new
   * version.
   */
  private boolean tryRestartAfterConflict() {
    try {
      if (stale || !reloadState()) {
        return false;
      }
      recordConflict();
    } catch (IsomerException e) {
      return false;
    }
    // Clear the state, so that the next load reports a change and the source's head is reloaded.
    state = Optional.empty();
    stale = true;
    return true;
  }

  /**
   * Loads the target's state if it is stale. Returns whether another writer changed its position;
   * the source's head must then be reloaded, or that writer's newer commits could be reverted.
   */
  boolean loadIfStale() {
    return stale && reloadState();
  }

  private boolean reloadState() {
    Optional<SourcePosition> expected = state.map(SyncState::position);
    Optional<TargetState> loaded = target.loadState();
    state =
        loaded.map(loadedState -> SyncState.decode(loadedState.syncState(), target.getLocation()));
    needsRebuild =
        commitCount == 0
            && loaded
                .map(loadedState -> loadedState.needsRebuild() || isRebuildRequested())
                .orElse(false);
    initialState = commitCount == 0 ? state : initialState;
    loadedVersion = loaded.map(TargetState::version);
    stale = false;
    boolean positionChanged = !state.map(SyncState::position).equals(expected);
    fallbackStep = positionChanged ? Optional.empty() : fallbackStep;
    return positionChanged;
  }

  private boolean isRebuildRequested() {
    return request.options().formatOptions().isSet(EngineOptions.REBUILD);
  }

  private RefusedException createSourceMismatchException(SyncState loadedState) {
    return new RefusedException(
        "The target at "
            + target.getLocation()
            + " follows another table, "
            + loadedState.sourceLocation()
            + ".",
        "Choose another --output, or delete that target first.");
  }

  /** Empty once the target is at the head, or has failed. */
  Optional<SyncStep> getNextStep(SourcePosition head) {
    runIsolated(() -> guard.checkState(state, head));
    if (error.isPresent()) {
      return Optional.empty();
    } else if (state.isEmpty()) {
      return Optional.of(new SyncStep.Create());
    }
    SourcePosition position = state.get().position();
    boolean sameTable = position.tableId().equals(head.tableId());
    boolean sameLocation = state.get().sourceLocation().equals(request.getSource().getLocation());
    boolean isInSourceDirectory =
        target.getLocation().equals(request.getSource().getLocation())
            || target.getLocation().getRelativePath(request.getSource().getLocation()).isPresent();
    if (!sameTable && !sameLocation && !isInSourceDirectory) {
      recordFailure(createSourceMismatchException(state.get()));
      return Optional.empty();
    } else if (needsRebuild || !sameTable || !sameLocation || needsReaderRewrite()) {
      // A requested rebuild repairs a wrong target, so its rows may change at the same position.
      boolean sameRows = position.equals(head) && !isRebuildRequested();
      return Optional.of(new SyncStep.Diff(target, head, true, sameRows));
    }
    return position.equals(head) || error.isPresent()
        ? Optional.empty()
        : fallbackStep.or(() -> Optional.of(new SyncStep.Replay(position)));
  }

  private boolean needsReaderRewrite() {
    try {
      return readerTracker.needsFullCommit(state.orElseThrow());
    } catch (RuntimeException e) {
      error = Optional.of(ExceptionTranslator.translate(e));
      return false;
    }
  }

  /** The sync state as last loaded or published; empty if the target does not exist. */
  Optional<SyncState> getSyncState() {
    return state;
  }

  boolean storesStatistics() {
    return target.storesStatistics();
  }

  /** Whether the target is ready for the commit that follows a position. */
  boolean canContinueFrom(SourcePosition position) {
    return error.isEmpty()
        && fallbackStep.isEmpty()
        && state.map(SyncState::position).equals(Optional.of(position));
  }

  /** Abandons the replay, and makes a snapshot diff the next step. */
  void scheduleSnapshotDiff(SourcePosition head) {
    scheduleSnapshotDiff(head, true);
  }

  void scheduleSnapshotDiff(SourcePosition head, boolean acrossVersions) {
    skipsVersions |= acrossVersions && fallbackStep.isEmpty();
    boolean full = request.getSource().mayReuseFileNames();
    fallbackStep = fallbackStep.or(() -> Optional.of(new SyncStep.Diff(target, head, full, false)));
  }

  /** Publishes as many commits of {@code batch} as possible in one transaction. */
  void commitBatch(List<InspectedCommit> batch, SyncStep step, SourcePosition head) {
    incremental &= step instanceof SyncStep.Replay;
    fallbackStep = Optional.empty();
    CopyNamedFiles.requireOutsideTarget(batch, target);
    if (step instanceof SyncStep.Replay
        && request.historyStart().isEmpty()
        && batch.stream().anyMatch(CopyNamedFiles::addsCopyNamedFile)) {
      // Only a comparison of all files shows whether another live file has the same key.
      scheduleSnapshotDiff(head, batch.size() > 1 || !batch.get(0).info().position().equals(head));
      return;
    }
    List<PlannedCommit> planned = List.of();
    try (TargetTransaction transaction = target.beginTransaction();
        SpilledChanges originalBuffer = new SpilledChanges()) {
      FileSignatureSet signatures = state.map(SyncState::signatures).orElse(FileSignatureSet.EMPTY);
      planned =
          PlannedCommit.planCommits(
              batch,
              signatures,
              transaction,
              readerTracker.getReaders(),
              originalBuffer,
              request.executor());
      if (request.historyStart().isEmpty()
          && CopyLimitChecker.hasExcessiveSupersededCopies(planned, request)) {
        scheduleSnapshotDiff(head);
        return;
      }
      boolean needsFullCommit = planned.size() < batch.size();
      boolean dryRun = request.options().dryRun();
      if (dryRun
          && (needsFullCommit || !batch.get(batch.size() - 1).info().position().equals(head))) {
        // A dry run publishes no base for later steps, so the remaining commits are merged into one
        // diff.
        fallbackStep = Optional.of(new SyncStep.Diff(target, head, needsFullCommit, false));
        return;
      }
      planned.forEach(commit -> CopyLimitChecker.requireCopyable(commit, request));
      List<SyncState> states = computeSyncStates(planned);
      if (!dryRun && !planned.isEmpty()) {
        states = stageAndCommit(transaction, planned, states);
      }
      int publishedCount = states.size();
      recordCommits(planned.subList(0, publishedCount), states);
      if (publishedCount < planned.size()) {
        recordConflict();
      } else if (needsFullCommit) {
        CommitInfo nextCommit = batch.get(publishedCount).info();
        boolean sameRows =
            nextCommit.operation() == CommitOperation.METADATA
                || nextCommit.operation() == CommitOperation.REWRITE;
        fallbackStep =
            Optional.of(new SyncStep.Diff(target, nextCommit.position(), true, sameRows));
      } else if (batch.get(batch.size() - 1).full()) {
        readerTracker.estimateServingCopies(state, head, Optional.of(batch.get(batch.size() - 1)));
      }
    } catch (RefusedException e) {
      if (!readerTracker.tryBlockReaders(planned)) {
        throw e;
      }
      commitBatch(batch, step, head);
    }
  }

  private List<SyncState> computeSyncStates(List<PlannedCommit> planned) {
    List<Long> copiedBytesByCommit =
        CopyLimitChecker.checkCopyLimit(
            planned, state.map(SyncState::copiedBytes).orElse(0L), target, request);
    List<SyncState> states = new ArrayList<>();
    boolean mayHaveRetiredCopies = state.filter(sweeper::mayHaveRetiredCopies).isPresent();
    boolean mayHaveCopies = state.filter(SyncState::mayHaveCopies).isPresent();
    for (PlannedCommit plannedCommit : planned) {
      mayHaveRetiredCopies |= mayHaveCopies && mayRetireRows(plannedCommit);
      mayHaveCopies |= plannedCommit.changeCounter().getReplacementCount() > 0;
      CommitInfo info = plannedCommit.commit().info();
      states.add(
          new SyncState(
              request.table().format(),
              request.getSource().getLocation(),
              info.position(),
              info.time(),
              copiedBytesByCommit.get(states.size()),
              plannedCommit.signatures(),
              mayHaveRetiredCopies,
              Optional.of(
                  readerTracker.computeState(
                      states.isEmpty() ? state : Optional.of(states.get(states.size() - 1)),
                      plannedCommit)),
              request.getSource().getMetadataTime().orElse(info.time())));
    }
    return states;
  }

  /** Returns the states of the commits that were published, with the copies' actual sizes. */
  private List<SyncState> stageAndCommit(
      TargetTransaction transaction, List<PlannedCommit> planned, List<SyncState> estimatedStates) {
    List<SyncState> states;
    planned.forEach(plannedCommit -> metadataAccess.includeCommit(plannedCommit.commit()));
    try (ReplacementFileWriter replacementWriter = new ReplacementFileWriter(request, planned)) {
      try {
        List<List<Split<TargetChange>>> changes =
            planned.stream().map(replacementWriter::translateChanges).toList();
        states = replacementWriter.hasFiles() ? computeSyncStates(planned) : estimatedStates;
        for (int i = 0; i < planned.size(); i++) {
          stageCommit(planned.get(i), changes.get(i), states.get(i));
        }
        guard.optionRecorder().storeBeforeCommit();
      } catch (RuntimeException | Error e) {
        maintenance.abortTransaction(transaction, replacementWriter.listCopiesFrom(0));
        throw e;
      }
      CommitResult result =
          maintenance.commitTransaction(
              transaction, request.getRetentionCutoff(now), replacementWriter::listCopiesFrom);
      int publishedCount = result.committedCount();
      stale |= publishedCount > 0 || result.cause().isEmpty();
      for (int i = 0; i < publishedCount; i++) {
        sweeper.recordCommit(
            i == 0 ? state : Optional.of(states.get(i - 1)),
            states.get(i),
            toChangedFiles(planned.get(i).commit().changes(), planned.get(i)),
            toChangedFiles(planned.get(i).changeCounter().getOriginals(), planned.get(i)),
            replacementWriter.getWrittenCopies(i));
      }
      if (result.cause().isPresent()) {
        recordCommits(planned.subList(0, publishedCount), states);
        throw result.cause().get();
      }
      return states.subList(0, publishedCount);
    }
  }

  /** Whether a copy that {@code planned} retires can hold rows that no live copy holds. */
  private boolean mayRetireRows(PlannedCommit planned) {
    TargetCommit.ChangeCounts counts = planned.changeCounter().getChangeCounts();
    // A plain Delta append also counts as a replacement, since its path may have been live.
    boolean mayChangeRows =
        planned.commit().hasDeletes()
            || planned.commit().full()
            || request.getSource().mayReuseFileNames();
    return counts.removeCount() > 0 || (counts.replaceCount() > 0 && mayChangeRows);
  }

  private static <T extends InspectedChange>
      List<Split<RetiredCopySweeper.ChangedFile>> toChangedFiles(
          List<Split<T>> changes, PlannedCommit planned) {
    return Split.map(
        changes,
        change ->
            change instanceof InspectedChange.Added added && ChangeCounter.isCopy(added.getFile())
                ? new RetiredCopySweeper.ChangedFile(
                    change.location(), true, planned.changeCounter().getCopySize(added.getFile()))
                : new RetiredCopySweeper.ChangedFile(change.location(), false, 0));
  }

  private void stageCommit(
      PlannedCommit planned, List<Split<TargetChange>> changes, SyncState newState) {
    InspectedCommit commit = planned.commit();
    request.progress().start("writing " + format, Progress.UNKNOWN).accept(commit.changeCount());
    planned
        .filePlanner()
        .getWritePlan()
        .stageCommit(
            new TargetCommit(
                request.table().format(),
                commit.info(),
                newState.encode(),
                changes,
                planned.changeCounter().getChangeCounts(),
                commit.full(),
                skipsVersions || commit.info().skipsVersions()));
  }

  private void recordCommits(List<PlannedCommit> publishedCommits, List<SyncState> states) {
    for (int i = 0; i < publishedCommits.size(); i++) {
      fileCounts = fileCounts.add(publishedCommits.get(i).changeCounter().getFileCounts());
      notes = publishedCommits.get(i).filePlanner().getWritePlan().getNotes();
      state = Optional.of(states.get(i));
      needsRebuild = false;
      skipsVersions = false;
      commitCount++;
    }
  }

  private void recordConflict() {
    if (++conflictCount > MAX_CONFLICTS) {
      throw new IsomerException(
          ErrorCode.CONFLICT,
          "Another writer kept committing first to the target at " + target.getLocation() + ".",
          "If that is another Isomer, it is doing the work; otherwise stop it and sync again.");
    }
  }

  /** Completes the commit and the maintenance that a concurrent or killed sync left undone. */
  void recoverCommit() {
    maintenance.recoverCommit();
  }

  /** Ends a run that found nothing to publish. */
  void finishIdleRun(SourcePosition head) {
    readerTracker.estimateServingCopies(state, head, Optional.empty());
    if (commitCount > 0) {
      return;
    }
    if (!request.options().dryRun()) {
      recoverCommit();
      return;
    }
    try (SourceCommit snapshot = request.getSource().readSnapshot(head);
        TargetTransaction transaction = target.beginTransaction()) {
      notes =
          transaction
              .planWrite(
                  state
                      .orElseThrow()
                      .signatures()
                      .toPlanRequest(
                          snapshot.definition(), readerTracker.getReaders().getRequirements()))
              .getNotes();
    }
  }

  /**
   * Deletes the retired copies whose rows the source has erased, or that exceed the copy limit. The
   * target is at the head.
   */
  void sweepRetiredCopies() {
    if (!request.options().dryRun()) {
      // A migration was asked for every version.
      long limitBytes =
          request.historyStart().isEmpty() ? request.options().copyLimit() : Long.MAX_VALUE;
      state.ifPresent(
          current ->
              sweeper.sweepCopies(current, () -> request.getRetentionCutoff(now), limitBytes));
    }
  }

  /** Returns the target's lag after a failure; empty if it is current or does not exist. */
  Optional<SyncLag> computeLag(SourcePosition head) {
    return state.flatMap(currentState -> SyncLag.of(request.getSource(), currentState, head));
  }

  TargetResult buildResult() {
    TargetResult.Status successStatus =
        request.options().dryRun() ? TargetResult.Status.PLANNED : TargetResult.Status.SYNCED;
    return new TargetResult(
        format,
        error
            .map(TargetResult.Status::of)
            .orElse(commitCount == 0 ? TargetResult.Status.UP_TO_DATE : successStatus),
        Optional.of(target.getLocation()),
        initialState.map(TargetSyncTask::toSyncedVersion),
        state.map(TargetSyncTask::toSyncedVersion),
        incremental,
        commitCount,
        fileCounts,
        notes,
        readerTracker.buildReport(
            state, loadedVersion.filter(version -> commitCount == 0).orElse("N")),
        maintenance.getWarnings(),
        List.of(),
        error);
  }

  private static TargetResult.SyncedVersion toSyncedVersion(SyncState state) {
    return new TargetResult.SyncedVersion(state.position().version(), state.time());
  }

  @Override
  public void close() {
    sweeper.close();
  }
}
