package dev.isomer.daemon;

import dev.isomer.daemon.DaemonStatus.CopyStatus;
import dev.isomer.daemon.DaemonStatus.EngineStatus;
import dev.isomer.daemon.DaemonStatus.ErrorInfo;
import dev.isomer.daemon.DaemonStatus.TargetStatus;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.sync.FileCounts;
import dev.isomer.sync.ReaderStatus;
import dev.isomer.sync.TargetResult;
import dev.isomer.table.SyncLag;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The status of one target and its catalog entries. Its table's status synchronizes access. */
final class TargetSyncStatus {
  private record Failure(IsomerException error, Instant since, Instant time) {}

  private final String format;
  private TargetResult.Status syncStatus = TargetResult.Status.UP_TO_DATE;
  private Optional<Location> location = Optional.empty();
  private Optional<TargetResult.SyncedVersion> version = Optional.empty();
  private Optional<SyncLag> storageLag = Optional.empty();
  private Optional<Failure> syncFailure = Optional.empty();
  private @Nullable Instant lastSynced;
  private FileCounts fileCounts = FileCounts.NONE;
  private List<ReaderStatus> readers = List.of();
  private List<String> notes = List.of();
  private List<String> warnings = List.of();

  private List<String> catalogEntries = List.of();
  private Optional<Failure> registrationFailure = Optional.empty();

  /** The commits in storage that the running or last failed registration covers. */
  private Optional<SyncLag> registeringLag = Optional.empty();

  /** The commits in storage that no registration has covered yet. */
  private Optional<SyncLag> unregisteredLag = Optional.empty();

  TargetSyncStatus(String format) {
    this.format = format;
  }

  /** Returns whether the target's error has changed. */
  boolean recordResult(TargetResult result, Optional<SyncLag> lag, Instant now) {
    Optional<Failure> previousFailure = syncFailure;
    syncStatus = result.status();
    syncFailure = result.error().map(error -> createFailure(error, previousFailure, now));
    storageLag = lag;
    warnings = result.warnings();
    if (result.location().isPresent()) {
      location = result.location();
      version = result.currentVersion();
    }
    if (!result.readers().engines().isEmpty()) {
      readers = result.readers().engines();
    }
    if (result.commitCount() > 0) {
      lastSynced = now;
      notes = result.notes();
      fileCounts = fileCounts.add(result.fileCounts());
    }
    return !getProblem(syncFailure).equals(getProblem(previousFailure));
  }

  void addUnregisteredCommits(SyncLag commits) {
    unregisteredLag = addLags(unregisteredLag, Optional.of(commits));
  }

  void beginRegistration() {
    registeringLag = addLags(registeringLag, unregisteredLag);
    unregisteredLag = Optional.empty();
  }

  /** Returns whether this ends a failure. */
  boolean recordRegistration(List<String> entries) {
    boolean wasFailing = registrationFailure.isPresent();
    catalogEntries = entries;
    registeringLag = Optional.empty();
    registrationFailure = Optional.empty();
    return wasFailing;
  }

  /** Returns whether the error differs from the previous one. */
  boolean recordRegistrationFailure(IsomerException error, Instant now) {
    Optional<Failure> previousFailure = registrationFailure;
    registrationFailure = Optional.of(createFailure(error, previousFailure, now));
    return !getProblem(registrationFailure).equals(getProblem(previousFailure));
  }

  private static Failure createFailure(
      IsomerException error, Optional<Failure> previous, Instant now) {
    return new Failure(error, previous.map(Failure::since).orElse(now), now);
  }

  private static String getProblem(Optional<Failure> failure) {
    return failure.map(value -> value.error.getProblem()).orElse("");
  }

  private static Optional<SyncLag> addLags(Optional<SyncLag> left, Optional<SyncLag> right) {
    return Stream.concat(left.stream(), right.stream())
        .reduce(
            (first, second) ->
                new SyncLag(
                    first.commitCount() + second.commitCount(),
                    first.since().isBefore(second.since()) ? first.since() : second.since()));
  }

  boolean hasSyncFailure() {
    return syncFailure.isPresent();
  }

  Optional<IsomerException> getSyncError() {
    return syncFailure.map(Failure::error);
  }

  boolean isAwaitingRegistration() {
    return registeringLag.isPresent() || unregisteredLag.isPresent();
  }

  TargetResult.Status getStatus() {
    return syncFailure.isPresent()
        ? syncStatus
        : registrationFailure
            .map(failure -> TargetResult.createFailed(format, failure.error).status())
            .orElse(syncStatus);
  }

  /** {@code runningLag} is what the sync in progress has found. */
  TargetStatus toTargetStatus(Optional<SyncLag> runningLag, Instant now) {
    Optional<Failure> failure = syncFailure.or(() -> registrationFailure);
    Optional<SyncLag> lag =
        addLags(storageLag.or(() -> runningLag), addLags(registeringLag, unregisteredLag));
    Instant lagStart = lag.map(SyncLag::since).or(() -> failure.map(Failure::since)).orElse(now);
    return new TargetStatus(
        format,
        getStatus().toString(),
        location.map(Location::toString).orElse(null),
        version.map(TargetResult.SyncedVersion::version).orElse(null),
        lag.map(SyncLag::commitCount).orElse(0L),
        TableSyncStatus.computeAgeSeconds(lagStart, now),
        lastSynced == null ? null : lastSynced.toString(),
        failure.map(value -> ErrorInfo.of(value.error, value.time)).orElse(null),
        fileCounts.copiesByReason().entrySet().stream()
            .map(
                entry ->
                    new CopyStatus(
                        entry.getKey(),
                        entry.getValue().fileCount(),
                        entry.getValue().sizeInBytes()))
            .toList(),
        readers.stream()
            .map(
                reader ->
                    new EngineStatus(reader.engine(), reader.outcome().toString(), reader.tested()))
            .toList(),
        notes,
        warnings,
        catalogEntries);
  }
}
