package dev.isomer.daemon;

import dev.isomer.Isomer;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.daemon.DaemonStatus.PatternStatus;
import dev.isomer.daemon.DaemonStatus.TableState;
import dev.isomer.daemon.DaemonStatus.TableStatus;
import dev.isomer.model.Location;
import dev.isomer.table.ExceptionTranslator;
import java.nio.file.FileSystems;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.slf4j.Logger;

/** Keeps the targets of many tables current, until it is stopped. */
public final class Daemon {
  private static final Duration GRACEFUL_STOP_TIMEOUT = Duration.ofSeconds(20);
  private static final Duration INTERRUPT_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration MAX_STALL_DURATION = Duration.ofMinutes(1);
  private static final Duration MIN_POLL_INTERVAL_PER_TABLE = Duration.ofNanos(300_000);
  private static final Duration SLOW_RUN_THRESHOLD = Duration.ofSeconds(5);
  private static final long HEAP_PER_HEAVY_SYNC = 384L << 20;

  /**
   * The process-wide settings.
   *
   * @param concurrency the number of concurrent ordinary syncs and polls that endpoints share
   * @param notifiedSchemes the canonical schemes whose changes are delivered through {@link
   *     Daemon#onFilesChanged}
   * @param fileEventsEnabled whether local tables are also watched with file-system notifications
   */
  public record DaemonSettings(
      Shard shard,
      int concurrency,
      Duration discoverInterval,
      Set<String> notifiedSchemes,
      boolean fileEventsEnabled) {}

  private final DaemonSettings settings;
  private final DaemonMetrics metrics;
  private final Logger log;
  private final Clock clock;
  private final Scheduler scheduler;
  private final TableRegistry tableRegistry;
  private final Optional<CommitDirectoryWatcher> directoryWatcher;
  private final LagHistory lagHistory = new LagHistory();
  private final ScheduledExecutorService timerExecutor =
      Executors.newSingleThreadScheduledExecutor();
  private volatile boolean started;

  public Daemon(
      Isomer isomer, DaemonSettings settings, DaemonMetrics metrics, Logger log, Clock clock) {
    long heavySlotCount =
        Math.min(
            Runtime.getRuntime().maxMemory() / HEAP_PER_HEAVY_SYNC,
            ParallelExecutor.CORE_COUNT / 2);
    this.settings = settings;
    this.metrics = metrics;
    this.log = log;
    this.clock = clock;
    this.scheduler =
        new Scheduler(settings.concurrency, (int) Math.max(1, heavySlotCount), SLOW_RUN_THRESHOLD);
    this.directoryWatcher =
        settings.fileEventsEnabled
            ? Optional.of(
                new CommitDirectoryWatcher(FileSystems.getDefault()::newWatchService, log))
            : Optional.empty();
    TaskDependencies taskDependencies =
        new TaskDependencies(
            clock,
            scheduler,
            EndpointResolver.load(),
            new SyncResultRecorder(log, metrics, lagHistory),
            settings.notifiedSchemes,
            directoryWatcher,
            this::getMinPollInterval);
    this.tableRegistry = new TableRegistry(isomer, settings, taskDependencies, log);
  }

  private Duration getMinPollInterval() {
    return MIN_POLL_INTERVAL_PER_TABLE.multipliedBy(tableRegistry.size());
  }

  /** Starts the background threads and returns immediately. */
  public void start(List<TableConfig> initialConfigs) {
    scheduler.start();
    tableRegistry.setTableConfigs(initialConfigs);
    started = true;
    schedulePeriodic(Duration.ofSeconds(1), scheduler::interruptTimedOutRuns);
    schedulePeriodic(Duration.ofMinutes(1), tableRegistry::expireMissingTables);
    schedulePeriodic(Duration.ofSeconds(LagHistory.PERIOD_SECONDS), this::sampleLag);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  private void schedulePeriodic(Duration period, Runnable task) {
    timerExecutor.scheduleWithFixedDelay(
        () -> {
          try {
            task.run();
          } catch (RuntimeException | VirtualMachineError | LinkageError e) {
            log.atError()
                .addKeyValue("error", ExceptionTranslator.translate(e))
                .log("housekeeping failed");
          }
        },
        0,
        period.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  private void sampleLag() {
    lagHistory.recordLag(
        tableRegistry.getTableStatuses().stream()
            .mapToDouble(TableStatus::lagSeconds)
            .max()
            .orElse(0),
        clock.instant());
  }

  /** Replaces the set of watched tables, and forgets those that are missing. */
  public void setTableConfigs(List<TableConfig> newConfigs) {
    tableRegistry.setTableConfigs(newConfigs);
  }

  /** Schedules an immediate full run of a table. Returns false if the table is not watched. */
  public boolean syncNow(String name) {
    return tableRegistry.requestSync(name);
  }

  /** Schedules an immediate poll of the tables that contain any of {@code files}. */
  public void onFilesChanged(Collection<Location> files) {
    Set<Location> directories = new HashSet<>();
    for (Location file : files) {
      Location directory = file.getParent();
      while (directories.add(directory)) {
        directory = directory.getParent();
      }
    }
    for (TablePollTask table : tableRegistry.getTasks()) {
      if (table.getSyncStatus().getLocation().filter(directories::contains).isPresent()) {
        scheduler.wake(table);
      }
    }
  }

  /** Returns why the daemon may not be watching all its tables, or empty if it is. */
  public Optional<String> findUnreadyReason() {
    if (!started || timerExecutor.isShutdown()) {
      return Optional.of("starting or stopping");
    }
    for (PatternStatus pattern : tableRegistry.getPatternStatuses()) {
      if (pattern.error() != null) {
        return Optional.of(
            "discovery of " + pattern.pattern() + " fails: " + pattern.error().problem());
      } else if (pattern.lastDiscovered() == null) {
        return Optional.of("discovery of " + pattern.pattern() + " has not finished");
      }
    }
    return Optional.empty();
  }

  /** Whether the scheduler is running. A failing table or endpoint does not count. */
  public boolean isHealthy() {
    return scheduler.getStallDuration().compareTo(MAX_STALL_DURATION) < 0;
  }

  /** Returns the totals, and the page of tables that {@code query} selects. */
  public DaemonStatus getStatus(StatusQuery query) {
    List<TableStatus> tables = tableRegistry.getTableStatuses();
    List<TableStatus> matching = query.filterTables(tables);
    return new DaemonStatus(
        clock.instant().toString(),
        settings.shard.toString(),
        tables.size(),
        countTables(tables, table -> table.state() == TableState.CURRENT),
        countTables(tables, TableStatus::isBehind),
        countTables(tables, table -> table.state() == TableState.OVERDUE),
        countTables(tables, table -> table.state().isFailing()),
        matching.size(),
        query.offset(),
        LagHistory.PERIOD_SECONDS,
        lagHistory.getRecentLags(),
        tableRegistry.getPatternStatuses(),
        query.selectPage(matching));
  }

  private static int countTables(List<TableStatus> tables, Predicate<TableStatus> predicate) {
    return (int) tables.stream().filter(predicate).count();
  }

  /** Returns the status of the table that the status lists under exactly this name. */
  public Optional<TableStatus> findTableStatus(String name) {
    return tableRegistry.findTableStatus(name);
  }

  public ServedCatalog getServedCatalog() {
    return tableRegistry.getServedCatalog();
  }

  /** In Prometheus's text format. */
  public String scrapeMetrics() {
    return metrics.scrape(
        tableRegistry.getTableStatuses(),
        tableRegistry.getPatternStatuses(),
        scheduler.getUnavailableEndpoints());
  }

  /** Returns within 30 seconds. An interrupted sync leaves its target unchanged. */
  public void stop() throws InterruptedException {
    timerExecutor.shutdownNow();
    directoryWatcher.ifPresent(CommitDirectoryWatcher::close);
    log.atInfo()
        .addKeyValue("abandoned", scheduler.stop(GRACEFUL_STOP_TIMEOUT, INTERRUPT_TIMEOUT))
        .log("stopped");
  }
}
