package dev.isomer.sync;

import dev.isomer.model.Cursor;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.RefusedException;
import dev.isomer.model.commit.CommitInfo;
import dev.isomer.model.commit.CommitOperation;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourcePosition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Syncs a set of targets to their source's head, reading the source once for targets at the same
 * position.
 */
final class SyncRun {
  private final SyncRequest request;
  private final List<TargetSyncTask> tasks;
  private final SharedLocationChecker sharedLocationChecker;

  SyncRun(
      SyncRequest request,
      List<TargetSyncTask> tasks,
      SharedLocationChecker sharedLocationChecker) {
    this.request = request;
    this.tasks = tasks;
    this.sharedLocationChecker = sharedLocationChecker;
  }

  /** Returns the head that was synced to. Each target's result is in its task. */
  SourcePosition run() {
    request.getSource().setMergeListener(request.progress().trackMerges());
    // Load the targets first: a head read earlier could be older than what a concurrent writer has
    // published.
    reloadTargets(tasks);
    SourcePosition head = request.getSource().loadLatestPosition();
    while (true) {
      Map<SyncStep, List<TargetSyncTask>> groups = new LinkedHashMap<>();
      for (TargetSyncTask task : tasks) {
        task.getNextStep(head)
            .ifPresent(step -> groups.computeIfAbsent(step, key -> new ArrayList<>()).add(task));
      }
      if (groups.isEmpty()) {
        break;
      }
      boolean conflicted = false;
      for (Map.Entry<SyncStep, List<TargetSyncTask>> group : groups.entrySet()) {
        conflicted |= executeStep(group.getKey(), group.getValue(), head);
      }
      SourcePosition goalPosition = head;
      conflicted |=
          reloadTargets(
              tasks.stream().filter(task -> !task.canContinueFrom(goalPosition)).toList());
      if (conflicted) {
        reloadTargets(tasks);
        head = request.getSource().loadLatestPosition();
      }
    }
    SourcePosition reached = head;
    tasks.forEach(task -> task.runIsolated(() -> task.finishIdleRun(reached)));
    return head;
  }

  /** Returns whether a concurrent writer has changed the position of any target. */
  private static boolean reloadTargets(List<TargetSyncTask> group) {
    AtomicBoolean positionChanged = new AtomicBoolean();
    group.forEach(
        task -> task.runIsolated(() -> positionChanged.compareAndSet(false, task.loadIfStale())));
    return positionChanged.get();
  }

  /**
   * Returns whether a concurrent writer was found to have committed to any target in {@code group}.
   */
  private boolean executeStep(SyncStep step, List<TargetSyncTask> group, SourcePosition head) {
    try {
      if (step instanceof SyncStep.Replay replayStep) {
        return replayCommits(replayStep, group, head);
      } else if (step instanceof SyncStep.Diff diffStep) {
        TargetSyncTask task = group.get(0);
        sharedLocationChecker.requireNoOtherLiveSource(
            task.getSyncState().orElseThrow(), head, diffStep.target().getLocation());
        applySnapshotDiff(diffStep, task, head);
      } else {
        createTargets(step, group, head);
      }
    } catch (RuntimeException | VirtualMachineError | LinkageError e) {
      group.forEach(task -> task.recordFailure(e));
    }
    return false;
  }

  private CommitBatch createBatch(List<TargetSyncTask> group) {
    return new CommitBatch(request, group.stream().anyMatch(TargetSyncTask::storesStatistics));
  }

  private void createTargets(SyncStep step, List<TargetSyncTask> group, SourcePosition head) {
    try (CommitBatch batch = createBatch(group)) {
      try (SourceCommit snapshot = batch.readSnapshot(request.getStartPosition(head))) {
        CommitInfo info = snapshot.info();
        CommitInfo appendInfo =
            new CommitInfo(
                info.position(), info.time(), CommitOperation.APPEND, info.operationName());
        batch.addCommit(
            new SourceCommit(appendInfo, snapshot.definition(), snapshot.changes()), true);
      }
      group.forEach(
          task -> task.runIsolated(() -> task.commitBatch(batch.getCommits(), step, head)));
    }
  }

  private void applySnapshotDiff(SyncStep.Diff step, TargetSyncTask task, SourcePosition head) {
    // A commit that a concurrent or killed sync left incomplete cannot be read until it is
    // recovered.
    if (!request.options().dryRun()) {
      task.recoverCommit();
    }
    try (CommitBatch batch = createBatch(List.of(task))) {
      try (SourceCommit commit =
          SnapshotDiffer.computeDiff(
              request, step.target(), step.position(), step.full(), step.sameRows())) {
        batch.addCommit(commit, step.full());
      }
      task.commitBatch(batch.getCommits(), step, head);
    } catch (MissingFileException | RefusedException e) {
      if (step.position().equals(head)
          || (e instanceof RefusedException && !canSkipRefusedVersions())) {
        throw e;
      }
      applySnapshotDiff(new SyncStep.Diff(step.target(), head, step.full(), false), task, head);
    }
  }

  private boolean replayCommits(
      SyncStep.Replay step, List<TargetSyncTask> group, SourcePosition latest) {
    Optional<SourcePosition> next = request.findNextPosition(step.from(), latest);
    SourcePosition head = next.orElse(latest);
    Optional<Cursor<SourceCommit>> history = openHistory(step.from(), head);
    if (history.isEmpty()) {
      group.forEach(task -> task.scheduleSnapshotDiff(head, next.isEmpty()));
      return false;
    }
    try (Cursor<SourceCommit> commits = history.get()) {
      List<TargetSyncTask> activeTasks = group;
      while (true) {
        Optional<SourcePosition> reached = replayBatch(commits, step, activeTasks, head);
        if (reached.isEmpty() || reached.get().equals(head)) {
          return false;
        } else if (reloadTargets(activeTasks)) {
          return true;
        }
        activeTasks =
            activeTasks.stream().filter(task -> task.canContinueFrom(reached.get())).toList();
        if (activeTasks.isEmpty()) {
          return false;
        }
      }
    }
  }

  private Optional<Cursor<SourceCommit>> openHistory(SourcePosition from, SourcePosition to) {
    try {
      return request.getSource().replayCommits(from, to);
    } catch (RefusedException e) {
      if (!canSkipRefusedVersions()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /**
   * A sync is refused only if the head is: it reconciles past a refused intermediate version. A
   * migration was asked for every version, so it reports the refusal.
   */
  private boolean canSkipRefusedVersions() {
    return request.historyStart().isEmpty();
  }

  /** Returns the position of the batch's last commit, or empty if the replay cannot continue. */
  private Optional<SourcePosition> replayBatch(
      Cursor<SourceCommit> commits,
      SyncStep step,
      List<TargetSyncTask> group,
      SourcePosition head) {
    try (CommitBatch batch = createBatch(group)) {
      boolean isContinuous = fillUntilRefused(batch, commits, head);
      List<InspectedCommit> inspected = batch.getCommits();
      for (TargetSyncTask task : group) {
        task.runIsolated(
            () -> {
              try {
                if (!inspected.isEmpty()) {
                  task.commitBatch(inspected, step, head);
                }
              } catch (MissingFileException e) {
                task.scheduleSnapshotDiff(head);
              } catch (RefusedException e) {
                if (!canSkipRefusedVersions() || inspected.get(0).info().position().equals(head)) {
                  throw e;
                }
                task.scheduleSnapshotDiff(head);
              }
              if (!isContinuous) {
                task.scheduleSnapshotDiff(head);
              }
            });
      }
      return isContinuous
          ? Optional.of(inspected.get(inspected.size() - 1).info().position())
          : Optional.empty();
    }
  }

  private boolean fillUntilRefused(
      CommitBatch batch, Cursor<SourceCommit> commits, SourcePosition head) {
    try {
      return fillBatch(batch, commits, head);
    } catch (RefusedException e) {
      if (!canSkipRefusedVersions()) {
        throw e;
      }
      return false;
    }
  }

  /**
   * Returns false if the history has a gap. An intermediate version may need a file that the source
   * has since deleted; if the head also needs it, the snapshot diff reports that.
   */
  static boolean fillBatch(CommitBatch batch, Cursor<SourceCommit> commits, SourcePosition head) {
    try {
      while (!batch.isFull()) {
        try (SourceCommit commit = commits.next()) {
          if (commit == null) {
            return false;
          }
          batch.addCommit(commit, false);
          if (commit.info().position().equals(head)) {
            break;
          }
        }
      }
      return true;
    } catch (MissingFileException e) {
      return false;
    }
  }
}
