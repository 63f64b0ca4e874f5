package dev.isomer.daemon;

import static java.util.Objects.requireNonNull;

import dev.isomer.daemon.DaemonStatus.ErrorInfo;
import dev.isomer.daemon.DaemonStatus.TableState;
import dev.isomer.daemon.DaemonStatus.TableStatus;
import dev.isomer.daemon.DaemonStatus.TargetStatus;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.sync.TableResult;
import dev.isomer.sync.TargetResult;
import dev.isomer.table.SourceVersion;
import dev.isomer.table.SyncLag;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The status of one table, accumulated from its runs. Thread-safe. */
final class TableSyncStatus {
  /**
   * One target's part of a run.
   *
   * @param lag the commits that the target still lacks
   * @param delay the age, when it was synced, of the oldest commit that the run added
   * @param awaitsRegistration whether its catalog entries have yet to be updated
   */
  record TargetOutcome(
      TargetResult result,
      Optional<SyncLag> lag,
      Optional<Duration> delay,
      boolean awaitsRegistration) {}

  private final String name;
  private final Map<String, TargetSyncStatus> targets = new TreeMap<>();
  private volatile String endpoint;
  private Optional<SourceVersion> source = Optional.empty();
  private List<String> notes = List.of();
  private Optional<SyncLag> runningLag = Optional.empty();
  private boolean waiting;
  private Instant pollDeadline = Instant.MAX;
  private Instant registrationDeadline = Instant.MAX;
  private String catalogEndpoint = "";
  private @Nullable Instant lastPolled;
  private @Nullable Instant lastSynced;
  private @Nullable Duration lastDelay;
  private @Nullable ErrorInfo missingError;
  private @Nullable ErrorInfo lastError;

  TableSyncStatus(String name, String endpoint) {
    this.name = name;
    this.endpoint = endpoint;
  }

  String getEndpoint() {
    return endpoint;
  }

  void setEndpoint(String newEndpoint) {
    endpoint = newEndpoint;
  }

  /** Sets the time at which the table is overdue, unless a poll has ended or a sync has begun. */
  synchronized void setPollDeadline(Instant deadline) {
    pollDeadline = deadline;
  }

  synchronized void recordPoll(Instant now) {
    lastPolled = now;
  }

  /** Called when a run has found changes to sync, and again when it has counted more. */
  synchronized void markSyncing(SyncLag lag, Instant now) {
    boolean isOlder = runningLag.filter(known -> known.since().isBefore(lag.since())).isPresent();
    runningLag =
        Optional.of(
            isOlder ? new SyncLag(lag.commitCount(), runningLag.orElseThrow().since()) : lag);
    lastPolled = now;
    waiting = false;
  }

  /** Called when a run must wait for a heavy slot. */
  synchronized void markWaiting() {
    waiting = true;
  }

  synchronized void markMissing(String pattern, Instant now) {
    missingError =
        ErrorInfo.of(
            ErrorCode.TABLE_NOT_FOUND,
            now,
            "The table is no longer found by " + pattern + ".",
            "Restore it or mount its volume. If it was dropped, send the daemon SIGHUP to clear this.");
    lastError = missingError;
  }

  /** Records a run's result and returns the targets whose error has changed. */
  synchronized List<TargetResult> recordResult(
      TableResult result, List<TargetOutcome> outcomes, Instant now) {
    if (result.source().isPresent()) {
      source = result.source();
      notes = result.notes();
      lastPolled = now;
    }
    List<TargetResult> targetsWithChangedError = new ArrayList<>();
    for (TargetOutcome outcome : outcomes) {
      TargetResult target = outcome.result;
      TargetSyncStatus status = targets.computeIfAbsent(target.format(), TargetSyncStatus::new);
      if (status.recordResult(target, outcome.lag, now)) {
        targetsWithChangedError.add(target);
      }
      if (outcome.awaitsRegistration) {
        status.addUnregisteredCommits(
            new SyncLag(target.commitCount(), now.minus(outcome.delay.orElse(Duration.ZERO))));
      }
      target.error().ifPresent(error -> lastError = ErrorInfo.of(error, now));
      if (target.commitCount() > 0) {
        lastSynced = now;
        lastDelay = outcome.delay.orElse(lastDelay);
      }
    }
    runningLag = Optional.empty();
    waiting = false;
    return targetsWithChangedError;
  }

  /** Sets the time at which a pending registration makes the table overdue. */
  synchronized void setRegistrationDeadline(String catalogs, Instant deadline) {
    catalogEndpoint = catalogs;
    registrationDeadline = deadline;
  }

  synchronized void beginRegistration(String format) {
    getTarget(format).beginRegistration();
  }

  /** Returns whether this ends a failure. */
  synchronized boolean recordRegistration(String format, List<String> catalogEntries) {
    return getTarget(format).recordRegistration(catalogEntries);
  }

  /** Returns whether the error differs from the previous one. */
  synchronized boolean recordRegistrationFailure(
      String format, IsomerException error, Instant now) {
    lastError = ErrorInfo.of(error, now);
    return getTarget(format).recordRegistrationFailure(error, now);
  }

  private TargetSyncStatus getTarget(String format) {
    return requireNonNull(targets.get(format));
  }

  /** Forgets the targets that a run neither synced nor skipped: they are no longer stored. */
  synchronized void removeOtherTargets(TableResult result, Set<String> skippedFormats) {
    targets
        .entrySet()
        .removeIf(
            entry ->
                !skippedFormats.contains(entry.getKey())
                    && !entry.getValue().isAwaitingRegistration()
                    && result.targets().stream()
                        .noneMatch(target -> target.format().equals(entry.getKey())));
  }

  synchronized Set<String> getFormats() {
    return Set.copyOf(targets.keySet());
  }

  /** Returns the formats whose last sync to storage failed. */
  synchronized Set<String> getFailedTargets() {
    return targets.entrySet().stream()
        .filter(entry -> entry.getValue().hasSyncFailure())
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  /**
   * Returns the source, if it is in {@code format} or the last sync of that target succeeded.
   *
   * @throws IsomerException otherwise, with the reason
   */
  synchronized SourceVersion requireReadableAs(String format) {
    if (source.isPresent() && source.get().format().equals(format)) {
      return source.get();
    }
    TargetSyncStatus target = targets.get(format);
    Optional<IsomerException> error =
        targets.values().stream()
            .filter(candidate -> target == null ? source.isEmpty() : candidate.equals(target))
            .flatMap(candidate -> candidate.getSyncError().stream())
            .findFirst();
    if (error.isPresent()) {
      throw error.get();
    } else if (target == null || source.isEmpty()) {
      throw new IsomerException(
          ErrorCode.TARGET_NOT_FOUND,
          "The daemon keeps no " + format + " target of " + name + ".",
          "Add " + format + " to --to, or to the table's 'to:' in the --config file.");
    }
    return source.get();
  }

  synchronized Optional<Location> getLocation() {
    return source.map(SourceVersion::location);
  }

  synchronized TableStatus toTableStatus(Instant now, Set<String> unavailableEndpoints) {
    List<TargetStatus> targetStatuses =
        targets.values().stream().map(target -> target.toTargetStatus(runningLag, now)).toList();
    ErrorInfo error =
        missingError == null ? findOverdueError(now, unavailableEndpoints) : missingError;
    return new TableStatus(
        name,
        getState(error != null),
        source.map(SourceVersion::format).orElse(null),
        source.map(version -> version.location().toString()).orElse(null),
        source.map(SourceVersion::version).orElse(null),
        targetStatuses.stream()
            .mapToLong(TargetStatus::lagCommits)
            .max()
            .orElse(runningLag.map(SyncLag::commitCount).orElse(0L)),
        targetStatuses.stream()
            .mapToDouble(TargetStatus::lagSeconds)
            .max()
            .orElse(computeAgeSeconds(runningLag.map(SyncLag::since).orElse(now), now)),
        lastDelay == null ? null : toSeconds(lastDelay),
        lastSynced == null ? null : lastSynced.toString(),
        lastPolled == null ? null : lastPolled.toString(),
        notes,
        targetStatuses,
        error,
        lastError);
  }

  private @Nullable ErrorInfo findOverdueError(Instant now, Set<String> unavailableEndpoints) {
    if (hasTargetWithStatus(TargetResult.Status.FAILED)) {
      return null;
    } else if (unavailableEndpoints.contains(endpoint)) {
      return EndpointFailures.describeUnavailable(endpoint, now);
    } else if (runningLag.isEmpty() && now.isAfter(pollDeadline)) {
      return ErrorInfo.of(
          ErrorCode.UNAVAILABLE,
          pollDeadline,
          "A poll that was expected to end by " + pollDeadline + " has not.",
          "Check that " + endpoint + " responds. If it does, raise --concurrency or add a shard.");
    } else if (isAwaitingRegistration()
        && !hasTargetWithStatus(TargetResult.Status.REFUSED)
        && now.isAfter(registrationDeadline)) {
      return EndpointFailures.describeUnavailable(catalogEndpoint, registrationDeadline);
    }
    return null;
  }

  private TableState getState(boolean isOverdue) {
    if (missingError != null) {
      return TableState.MISSING;
    } else if (hasTargetWithStatus(TargetResult.Status.FAILED)) {
      return TableState.FAILED;
    } else if (hasTargetWithStatus(TargetResult.Status.REFUSED)) {
      return TableState.REFUSED;
    } else if (isOverdue) {
      return TableState.OVERDUE;
    } else if (runningLag.isPresent() || isAwaitingRegistration()) {
      return waiting ? TableState.WAITING : TableState.SYNCING;
    }
    return targets.isEmpty() ? TableState.STARTING : TableState.CURRENT;
  }

  private boolean hasTargetWithStatus(TargetResult.Status status) {
    return targets.values().stream().anyMatch(target -> target.getStatus() == status);
  }

  private boolean isAwaitingRegistration() {
    return targets.values().stream().anyMatch(TargetSyncStatus::isAwaitingRegistration);
  }

  static double computeAgeSeconds(Instant time, Instant now) {
    return Math.max(0, toSeconds(Duration.between(time, now)));
  }

  static double toSeconds(Duration duration) {
    return duration.toMillis() / 1000.0;
  }
}
