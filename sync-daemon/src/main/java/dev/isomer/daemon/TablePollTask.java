package dev.isomer.daemon;

import dev.isomer.daemon.TableSyncStatus.TargetOutcome;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.spi.format.ExportedMetadata;
import dev.isomer.sync.PendingRegistration;
import dev.isomer.sync.TableResult;
import dev.isomer.sync.TableSync;
import dev.isomer.sync.TargetResult;
import dev.isomer.table.ExceptionTranslator;
import dev.isomer.table.SourceVersion;
import dev.isomer.table.SyncLag;
import dev.isomer.table.TableReference;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The daemon's task for one table. Each run polls it, syncs it or skips it. */
final class TablePollTask implements ScheduledTask, CommitDirectoryWatcher.Listener {
  /** A poll does not look at the targets, so a full run is made at this interval. */
  private static final Duration FULL_RUN_INTERVAL = Duration.ofMinutes(5);

  private static final Duration IDLE_DELAY = Duration.ofDays(1);
  private static final Duration MIN_FOLLOW_UP_DELAY = Duration.ofMillis(10);

  /** What causes a run. Another shard's table is run only to answer the served catalog. */
  enum Trigger {
    POLLS_AND_LOADS,
    LOADS_ONLY
  }

  /** How a run ended. */
  private enum Outcome {
    SKIPPED,
    SYNCED,
    DEFERRED
  }

  private final String name;
  private final TableConfig tableConfig;
  private final PollingPolicy pollingPolicy;
  private final TableSync tableSync;
  private final TaskDependencies dependencies;
  private final TableSyncStatus syncStatus;
  private final Trigger trigger;
  private final boolean isCatalogTable;
  private final PendingLoads pendingLoads = new PendingLoads();
  private final AtomicBoolean hasFileEvent = new AtomicBoolean();
  private volatile boolean fullRunRequested;
  private Optional<Instant> unmatchedFileEvent = Optional.empty();
  private @Nullable RegistrationTask registrationTask;
  private Instant lastChange;
  private Instant nextFullRun = Instant.MIN;
  private Instant nextRetry = Instant.MIN;
  private Instant earliestRetry = Instant.MIN;
  private int failureCount;

  TablePollTask(
      String name,
      TableConfig tableConfig,
      TableSync tableSync,
      TaskDependencies dependencies,
      Trigger trigger) {
    this.name = name;
    this.tableConfig = tableConfig;
    this.pollingPolicy = tableConfig.pollingPolicy();
    this.tableSync = tableSync;
    this.dependencies = dependencies;
    this.trigger = trigger;
    this.isCatalogTable = TableReference.parse(name) instanceof TableReference.CatalogTable;
    this.syncStatus = new TableSyncStatus(name, resolveEndpoint(List.of()));
    this.lastChange = dependencies.clock().instant();
  }

  private String resolveEndpoint(List<Location> knownLocations) {
    return dependencies
        .endpointResolver()
        .resolveTable(TableReference.parse(name), tableConfig.options(), knownLocations);
  }

  TableConfig getTableConfig() {
    return tableConfig;
  }

  TableSyncStatus getSyncStatus() {
    return syncStatus;
  }

  /** Makes the next run a full run, including failing targets. */
  void requestFullRun() {
    fullRunRequested = true;
  }

  /** Returns the table's Iceberg metadata, as of a poll that starts after this call. */
  CompletableFuture<ExportedMetadata> requestMetadata() {
    CompletableFuture<ExportedMetadata> request = pendingLoads.addRequest();
    dependencies.scheduler().wakeWithPriority(this);
    return request;
  }

  boolean hasPendingLoads() {
    return !pendingLoads.getBatch().isEmpty();
  }

  @Override
  public void onFileWritten() {
    hasFileEvent.set(true);
    dependencies.scheduler().wake(this);
  }

  @Override
  public void onWatchStarted() {
    dependencies.scheduler().wake(this);
  }

  @Override
  public Duration run(TaskContext context) {
    PendingLoads.Batch loads = pendingLoads.getBatch();
    if (trigger == Trigger.LOADS_ONLY && loads.isEmpty() && !fullRunRequested) {
      return IDLE_DELAY;
    }
    Instant start = dependencies.clock().instant();
    if (nextFullRun.equals(Instant.MIN)) {
      syncStatus.setPollDeadline(start.plus(pollingPolicy.getGracePeriod()));
    }
    boolean isNotified = hasFileEvent.getAndSet(false);
    if (isNotified && isCatalogTable) {
      unmatchedFileEvent = Optional.of(start);
    }
    // A first failure may have been caused by a file that was still being written.
    if ((isNotified && failureCount == 1)
        || (!loads.isEmpty() && syncStatus.getFailedTargets().contains(ServedCatalog.FORMAT))) {
      nextRetry = earliestRetry.isBefore(nextRetry) ? earliestRetry : nextRetry;
    }
    Outcome outcome = pollOrSync(context, start);
    if (!loads.isEmpty() && outcome != Outcome.DEFERRED) {
      completeLoads(loads, outcome);
    }
    Duration delay = trigger == Trigger.LOADS_ONLY ? IDLE_DELAY : computePollDelay(start);
    syncStatus.setPollDeadline(
        dependencies.clock().instant().plus(delay).plus(pollingPolicy.getGracePeriod()));
    return delay;
  }

  private Outcome pollOrSync(TaskContext context, Instant start) {
    boolean isRetryDue = context.isRetryRequested() || !start.isBefore(nextRetry);
    boolean shouldRetry = fullRunRequested || (failureCount > 0 && isRetryDue);
    fullRunRequested = false;
    // A failing target is skipped between retries, while the others continue to sync.
    Set<String> backedOffFormats = shouldRetry ? Set.of() : syncStatus.getFailedTargets();
    if (!backedOffFormats.isEmpty() && backedOffFormats.equals(syncStatus.getFormats())) {
      return Outcome.SKIPPED;
    } else if (shouldRetry || !start.isBefore(nextFullRun) || tableSync.mayBeBehind()) {
      return runSync(backedOffFormats, context, start);
    }
    syncStatus.recordPoll(dependencies.clock().instant());
    context.reportEndpointSuccess();
    return Outcome.SKIPPED;
  }

  private Duration computePollDelay(Instant start) {
    Duration delay = pollingPolicy.getPollDelay(getPollMode(), Duration.between(lastChange, start));
    if (failureCount > 0) {
      Duration retryDelay = Duration.between(start, nextRetry);
      if (syncStatus.getFailedTargets().equals(syncStatus.getFormats())) {
        return retryDelay;
      }
      delay = PollingPolicy.getMin(delay, retryDelay);
    }
    delay = PollingPolicy.getMax(dependencies.minPollInterval().get(), delay);
    if (unmatchedFileEvent.isEmpty()) {
      return delay;
    }
    // A catalog shows a commit only after its file is written, so poll at doubling intervals.
    Duration eventAge = Duration.between(unmatchedFileEvent.get(), start);
    return PollingPolicy.getMin(delay, PollingPolicy.getMax(MIN_FOLLOW_UP_DELAY, eventAge));
  }

  private void completeLoads(PendingLoads.Batch loads, Outcome outcome) {
    try {
      SourceVersion source = syncStatus.requireReadableAs(ServedCatalog.FORMAT);
      loads.completeRequests(tableSync.exportMetadata(source, ServedCatalog.FORMAT));
    } catch (RuntimeException | VirtualMachineError | LinkageError e) {
      IsomerException error = ExceptionTranslator.translate(e);
      if (outcome == Outcome.SKIPPED
          && syncStatus.getFormats().contains(ServedCatalog.FORMAT)
          && !syncStatus.getFailedTargets().contains(ServedCatalog.FORMAT)) {
        // A poll does not see a deleted target. The full run rebuilds it, and then answers.
        requestFullRun();
        dependencies.scheduler().wakeWithPriority(this);
      } else {
        loads.failRequests(error);
      }
    }
  }

  private Outcome runSync(Set<String> skippedFormats, TaskContext context, Instant start) {
    SyncProgressListener progress =
        new SyncProgressListener(context, syncStatus, dependencies.clock());
    Map<String, PendingRegistration> registrations = new HashMap<>();
    TableResult result =
        tableSync.runExcept(
            skippedFormats,
            progress,
            registration -> registrations.put(registration.format(), registration));
    if (progress.isDeferred()) {
      syncStatus.markWaiting();
      requestFullRun();
      return Outcome.DEFERRED;
    }
    boolean isEndpointFailure =
        result.targets().stream()
                .flatMap(target -> target.error().stream())
                .anyMatch(EndpointFailures::isEndpointFailure)
            || (context.isTimedOut()
                && !result.succeeded()
                && progress.getLastProgressTime().isEmpty());
    EndpointFailures.reportOutcome(context, isEndpointFailure);
    if (context.isTimedOut()) {
      result =
          result.mapTargets(
              target ->
                  target.error().isPresent() ? target.withError(createTimeoutException()) : target);
    }
    recordResult(result, progress, registrations.keySet(), isEndpointFailure, start);
    syncStatus.removeOtherTargets(result, skippedFormats);
    registrations.values().forEach(this::submitRegistration);

    Instant now = dependencies.clock().instant();
    nextFullRun = now.plus(PollingPolicy.addJitter(FULL_RUN_INTERVAL));
    if (result.targets().stream().anyMatch(target -> target.commitCount() > 0)) {
      lastChange = now;
      unmatchedFileEvent = Optional.empty();
    }
    if (trigger == Trigger.POLLS_AND_LOADS) {
      result
          .source()
          .filter(source -> source.location().isLocal())
          .ifPresent(source -> watchDirectories(tableSync.listCommitDirectories(source)));
    }
    if (!result.succeeded()) {
      // The time spent waiting for an endpoint is not work that a retry would repeat.
      Instant workEnd = isEndpointFailure ? progress.getLastProgressTime().orElse(start) : now;
      nextRetry =
          now.plus(
              pollingPolicy.getRetryDelay(
                  ++failureCount, Duration.between(start, workEnd), isEndpointFailure));
      earliestRetry = now.plus(PollingPolicy.getMinRetryDelay(Duration.between(start, now)));
    } else if (skippedFormats.isEmpty()) {
      failureCount = 0;
    }
    return Outcome.SYNCED;
  }

  private void watchDirectories(List<Location> directories) {
    dependencies.directoryWatcher().ifPresent(watcher -> watcher.setDirectories(this, directories));
  }

  private void recordResult(
      TableResult result,
      SyncProgressListener progress,
      Set<String> formatsToRegister,
      boolean isEndpointFailure,
      Instant start) {
    Instant now = dependencies.clock().instant();
    boolean canEstimateLag = result.source().isEmpty() && !isEndpointFailure;
    List<TargetOutcome> outcomes =
        result.targets().stream()
            .map(
                target ->
                    new TargetOutcome(
                        target,
                        findLag(target, canEstimateLag),
                        progress.computeCommitDelay(target, now),
                        formatsToRegister.contains(target.format())))
            .toList();
    List<TargetResult> targetsWithChangedError = syncStatus.recordResult(result, outcomes, now);
    dependencies
        .resultRecorder()
        .recordResult(name, outcomes, targetsWithChangedError, Duration.between(start, now), now);
    if (result.source().isPresent()) {
      syncStatus.setEndpoint(
          resolveEndpoint(
              Stream.concat(
                      result.source().map(SourceVersion::location).stream(),
                      result.targets().stream().flatMap(target -> target.location().stream()))
                  .toList()));
    }
  }

  private Optional<SyncLag> findLag(TargetResult target, boolean canEstimateLag) {
    Optional<SyncLag> lag = tableSync.lag(target.format());
    return lag.isEmpty() && canEstimateLag ? tableSync.estimateLag(target.format()) : lag;
  }

  private void submitRegistration(PendingRegistration registration) {
    if (registrationTask == null) {
      registrationTask =
          new RegistrationTask(
              name,
              EndpointResolver.resolveCatalogs(registration.catalogs()),
              pollingPolicy,
              syncStatus,
              dependencies);
      dependencies.scheduler().add(registrationTask);
    }
    registrationTask.submit(registration);
    dependencies.scheduler().wake(registrationTask);
  }

  private IsomerException createTimeoutException() {
    return new IsomerException(
        ErrorCode.UNAVAILABLE,
        "The sync of "
            + name
            + " made no progress for "
            + TableSyncStatus.toSeconds(getTimeout())
            + " seconds.",
        "Check that its storage answers, or raise its timeout.");
  }

  private PollingPolicy.PollMode getPollMode() {
    if (syncStatus.getLocation().map(Location::isLocal).orElse(true)) {
      return PollingPolicy.PollMode.LOCAL;
    }
    return dependencies
            .notifiedSchemes()
            .contains(syncStatus.getLocation().orElseThrow().toCanonical().getScheme())
        ? PollingPolicy.PollMode.NOTIFIED
        : PollingPolicy.PollMode.REMOTE;
  }

  @Override
  public String getEndpoint() {
    return syncStatus.getEndpoint();
  }

  @Override
  public Duration getTimeout() {
    return pollingPolicy.timeout();
  }

  @Override
  public void close() {
    watchDirectories(List.of());
    pendingLoads.abortRequests(name);
    if (registrationTask != null) {
      dependencies.scheduler().remove(registrationTask);
    }
    tableSync.close();
  }
}
