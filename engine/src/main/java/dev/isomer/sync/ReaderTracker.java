package dev.isomer.sync;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.model.RefusedException;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.spi.format.ReaderProfile;
import dev.isomer.spi.format.TableFeature;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.format.TargetTransaction;
import dev.isomer.table.FileSignatureSet;
import dev.isomer.table.ReaderSet;
import dev.isomer.table.ReaderState;
import dev.isomer.table.SyncState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Keeps one target in step with its reader set during one run, and reports who reads it. */
final class ReaderTracker {
  private final SyncRequest request;
  private final TableTarget target;
  private final ReaderSet requestedReaders;
  private final MetadataCache cache;

  private ReaderSet readers;
  private long exceededCopyLimit = ReaderState.NOT_BLOCKED;
  private Optional<String> rewriteReason = Optional.empty();
  private LegacyTargetAuditor.@Nullable Audit audit;

  /** By engine; an empty value means that planning for it was refused. */
  private final Map<String, Optional<FileCounts.CopyCounts>> servingCopies = new HashMap<>();

  ReaderTracker(SyncRequest request, TableTarget target, ReaderSet readers, MetadataCache cache) {
    this.request = request;
    this.target = target;
    this.requestedReaders =
        request.historyStart().isPresent() ? readers.withSourcePartitioning() : readers;
    this.readers = requestedReaders;
    this.cache = cache;
  }

  /** Returns the set to plan commits for. */
  ReaderSet getReaders() {
    return readers;
  }

  /** Returns whether the entries of a target in {@code state} do not suit the readers. */
  boolean needsFullCommit(SyncState state) {
    String storedKey = state.readers().map(ReaderState::readersKey).orElse(ReaderSet.DEFAULT);
    Optional<String> reason = Optional.empty();
    if (!storedKey.equals(readers.getKey())) {
      reason = Optional.of("the readers changed from " + storedKey + " to " + readers.getKey());
    } else if (state.readers().isEmpty()) {
      if (audit == null) {
        audit = new LegacyTargetAuditor(request, target, readers).checkTarget(state, cache);
      }
      reason = audit.rewriteReason();
    } else if (state.readers().get().exceededCopyLimit() >= request.options().copyLimit()) {
      markReadersBlocked(state.readers().get().exceededCopyLimit());
    } else if (state.readers().get().exceededCopyLimit() != ReaderState.NOT_BLOCKED) {
      reason =
          Optional.of(
              "the copy limit was raised, and may now allow the copies that a blocked reader needs");
    }
    if (reason.isPresent()) {
      rewriteReason = reason;
    }
    return reason.isPresent();
  }

  /** Gives up the copies that only unnamed engines need. Returns false if there are none. */
  boolean tryBlockReaders(List<PlannedCommit> planned) {
    if (readers.hasOptionalCopies()) {
      for (TableFeature feature : readers.getRequirements().forbidden()) {
        for (PlannedCommit commit : planned) {
          if (commit
              .changeCounter()
              .getFileCounts()
              .copiesByReason()
              .containsKey(feature.getDescription())) {
            markReadersBlocked(request.options().copyLimit());
            return true;
          }
        }
      }
    }
    return false;
  }

  private void markReadersBlocked(long copyLimit) {
    readers = requestedReaders.withBlockedReaders();
    exceededCopyLimit = copyLimit;
  }

  private Optional<ReaderState> findReaderState(Optional<SyncState> state) {
    return state
        .flatMap(SyncState::readers)
        .or(() -> Optional.ofNullable(audit == null ? null : audit.state()));
  }

  /** Returns the reader state after {@code planned}, which follows {@code previous}. */
  ReaderState computeState(Optional<SyncState> previous, PlannedCommit planned) {
    Set<String> fileFeatures = new TreeSet<>();
    if (!planned.commit().full()) {
      fileFeatures.addAll(findReaderState(previous).orElseThrow().fileFeatures());
    }
    for (TableFeature feature : planned.getFileFeatures()) {
      fileFeatures.add(feature.getName());
    }
    Set<String> currentFeatures = new TreeSet<>();
    for (TableFeature feature : planned.filePlanner().getWritePlan().getTableFeatures()) {
      currentFeatures.add(feature.getName());
    }
    for (EncodingFeature encoding :
        planned.filePlanner().getSharedEncodings(planned.signatures())) {
      currentFeatures.add(encoding.name());
    }
    return new ReaderState(readers.getKey(), exceededCopyLimit, fileFeatures, currentFeatures);
  }

  /**
   * In a dry run, plans the source's head for each engine that a target in {@code state} does not
   * serve.
   *
   * @param fullCommit the head with its footers, if they have been read already
   */
  void estimateServingCopies(
      Optional<SyncState> state, SourcePosition head, Optional<InspectedCommit> fullCommit) {
    if (!request.options().dryRun()
        || request.historyStart().isPresent()
        || !servingCopies.isEmpty()) {
      return;
    }

    try (CommitBatch batch = new CommitBatch(request, true)) {
      for (ReaderStatus status : buildReport(state, "").engines()) {
        if (status.servingReaders().isEmpty()) {
          continue;
        }
        if (fullCommit.isEmpty() && batch.getCommits().isEmpty()) {
          try (SourceCommit snapshot = request.getSource().readSnapshot(head)) {
            batch.addCommit(snapshot, true);
          }
        }
        servingCopies.put(
            status.engine(),
            countCopies(fullCommit.orElseGet(() -> batch.getCommits().get(0)), status.engine()));
      }
    }
  }

  private Optional<FileCounts.CopyCounts> countCopies(InspectedCommit fullCommit, String engine) {
    try (TargetTransaction transaction = target.beginTransaction();
        SpilledChanges originalBuffer = new SpilledChanges()) {
      List<PlannedCommit> planned =
          PlannedCommit.planCommits(
              List.of(fullCommit),
              FileSignatureSet.EMPTY,
              transaction,
              readers.withEngine(engine),
              originalBuffer,
              request.executor());
      return Optional.of(planned.get(0).changeCounter().getFileCounts().getTotalCopies());
    } catch (RefusedException e) {
      return Optional.empty();
    }
  }

  /** {@code targetVersion} is the target's own version, for the calls that open it. */
  ReaderReport buildReport(Optional<SyncState> state, String targetVersion) {
    Optional<ReaderState> readerState = findReaderState(state);
    List<ReaderStatus> engines = new ArrayList<>();
    for (ReaderProfile profile :
        readerState.isPresent() ? readers.getProfiles() : List.<ReaderProfile>of()) {
      ReaderStatus status =
          ReaderStatus.of(
              profile, readers, readerState.orElseThrow(), target.getLocation(), targetVersion);
      engines.add(
          servingCopies.containsKey(profile.engine())
              ? status.withServingCopies(servingCopies.get(profile.engine()))
              : status);
    }
    for (String engine : readers.getInapplicableNames()) {
      engines.add(ReaderStatus.ofUnsupportedFormat(engine));
    }
    return new ReaderReport(engines, rewriteReason);
  }
}
