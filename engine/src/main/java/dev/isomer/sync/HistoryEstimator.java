package dev.isomer.sync;

import dev.isomer.model.Cursor;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.format.TargetTransaction;
import dev.isomer.table.FileSignatureSet;
import dev.isomer.table.ReaderSet;
import java.util.List;
import java.util.Optional;

/** Evaluates the files of a range of versions as a migration would, without writing. */
final class HistoryEstimator {
  private final SyncRequest request;
  private final SourcePosition head;
  private final ReaderSet readers;
  private FileCounts fileCounts = FileCounts.NONE;
  private FileSignatureSet signatures = FileSignatureSet.EMPTY;

  HistoryEstimator(SyncRequest request, SourcePosition head, ReaderSet readers) {
    this.readers = readers;
    this.request = request;
    this.head = head;
  }

  /** Requires that {@code target} has been loaded and does not exist. */
  FileCounts countFiles(TableTarget target, SourcePosition start) {
    try (TargetTransaction transaction = target.beginTransaction()) {
      Optional<SourcePosition> nextFullCommit = Optional.of(start);
      while (nextFullCommit.isPresent()) {
        nextFullCommit = countFrom(nextFullCommit.get(), transaction);
      }
      return fileCounts;
    }
  }

  /** Returns the next version that requires a full commit, if any. */
  private Optional<SourcePosition> countFrom(SourcePosition start, TargetTransaction transaction) {
    try (CommitBatch batch = new CommitBatch(request, false);
        SourceCommit snapshot = request.getSource().readSnapshot(start)) {
      batch.addCommit(snapshot, true);
      evaluateCommits(batch.getCommits(), transaction);
    }
    for (SourcePosition from = start; !from.equals(head); ) {
      SourcePosition to =
          request.getSource().getMigrationSource().findNextPosition(from, head).orElse(head);
      Optional<SourcePosition> nextFullCommit = countBetween(from, to, transaction);
      if (nextFullCommit.isPresent()) {
        return nextFullCommit;
      }
      from = to;
    }
    return Optional.empty();
  }

  private Optional<SourcePosition> countBetween(
      SourcePosition from, SourcePosition to, TargetTransaction transaction) {
    try (Cursor<SourceCommit> commits =
        request.getSource().replayCommits(from, to).orElseGet(() -> Cursor.of(List.of()))) {
      SourcePosition reached = from;
      while (!reached.equals(to)) {
        try (CommitBatch batch = new CommitBatch(request, false)) {
          boolean isContinuous = SyncRun.fillBatch(batch, commits, to);
          List<InspectedCommit> inspected = batch.getCommits();
          int evaluatedCount = evaluateCommits(inspected, transaction);
          if (evaluatedCount < inspected.size()) {
            return Optional.of(inspected.get(evaluatedCount).info().position());
          } else if (!isContinuous) {
            return Optional.of(to);
          }
          reached = inspected.get(evaluatedCount - 1).info().position();
        }
      }
      return Optional.empty();
    }
  }

  private int evaluateCommits(List<InspectedCommit> commits, TargetTransaction transaction) {
    try (SpilledChanges originalBuffer = new SpilledChanges()) {
      List<PlannedCommit> planned =
          PlannedCommit.planCommits(
              commits, signatures, transaction, readers, originalBuffer, request.executor());
      for (PlannedCommit plannedCommit : planned) {
        fileCounts = fileCounts.add(plannedCommit.changeCounter().getFileCounts());
        signatures = plannedCommit.signatures();
      }
      return planned.size();
    }
  }
}
