package dev.isomer.daemon;

import dev.isomer.Isomer;
import dev.isomer.daemon.DaemonStatus.PatternStatus;
import dev.isomer.daemon.DaemonStatus.TableStatus;
import dev.isomer.table.TableReference;
import dev.isomer.table.TableSelector;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;

/** The tables that the daemon watches, kept consistent with its table configs. Thread-safe. */
final class TableRegistry {
  /** How long a table that vanished from discovery is reported. */
  private static final Duration MISSING_TABLE_RETENTION = Duration.ofDays(1);

  private record MissingTable(TableConfig config, TableSyncStatus syncStatus, Instant since) {}

  private final Isomer isomer;
  private final Shard shard;
  private final TaskDependencies dependencies;
  private final DiscoveryTask.DiscoveryDependencies discoveryDependencies;
  private final ServedCatalog servedCatalog;
  private final Logger log;
  private final Map<String, TablePollTask> tasksByTable = new ConcurrentHashMap<>();
  private final Map<String, MissingTable> missingTables = new ConcurrentHashMap<>();
  private volatile Map<TableConfig, DiscoveryTask> discoveryTasks = Map.of();
  private volatile Map<String, TableConfig> otherShardTables = Map.of();
  private volatile boolean configured;
  private List<TableConfig> tableConfigs = List.of();

  TableRegistry(
      Isomer isomer, Daemon.DaemonSettings settings, TaskDependencies dependencies, Logger log) {
    this.isomer = isomer;
    this.shard = settings.shard();
    this.dependencies = dependencies;
    this.discoveryDependencies =
        new DiscoveryTask.DiscoveryDependencies(
            isomer, settings.discoverInterval(), this::isKnownTable, this::reconcileTasks, log);
    this.servedCatalog =
        new ServedCatalog(isomer, dependencies, this::findTask, this::isDiscovering);
    this.log = log;
  }

  ServedCatalog getServedCatalog() {
    return servedCatalog;
  }

  private boolean isDiscovering() {
    return !configured || discoveryTasks.values().stream().anyMatch(DiscoveryTask::isInFirstSearch);
  }

  /**
   * Replaces the configs, forgets missing tables and starts a search of each pattern. Tables whose
   * options are unchanged keep their cached state.
   */
  synchronized void setTableConfigs(List<TableConfig> newConfigs) {
    Map<TableConfig, DiscoveryTask> unusedTasks = new HashMap<>(discoveryTasks);
    Map<TableConfig, DiscoveryTask> newTasks = new LinkedHashMap<>();
    for (TableConfig config : newConfigs.stream().distinct().toList()) {
      if (config.selector().toReference().isPattern()) {
        DiscoveryTask task = unusedTasks.remove(config);
        if (task == null) {
          task = new DiscoveryTask(config, discoveryDependencies, dependencies);
          dependencies.scheduler().add(task);
        } else {
          dependencies.scheduler().wake(task);
        }
        newTasks.put(config, task);
      }
    }
    unusedTasks.values().forEach(dependencies.scheduler()::remove);
    tableConfigs = newConfigs;
    discoveryTasks = newTasks;
    missingTables.clear();
    reconcileTasks();
    configured = true;
  }

  private synchronized void reconcileTasks() {
    // Read first: a search that ends meanwhile must not count as finished without its tables.
    List<DiscoveryTask> pendingSearches =
        discoveryTasks.values().stream().filter(task -> !task.hasResult()).toList();
    Map<String, TableConfig> desiredTables =
        TableSelector.resolveTables(tableConfigs, TableConfig::selector, this::getTables);
    retainUndecidedTables(desiredTables, pendingSearches);
    List<String> allTables = List.copyOf(desiredTables.keySet());
    otherShardTables =
        desiredTables.entrySet().stream()
            .filter(entry -> !shard.containsTable(TableReference.parse(entry.getKey()).toString()))
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    desiredTables.keySet().removeAll(otherShardTables.keySet());
    int removedCount = 0;
    for (Map.Entry<String, TablePollTask> entry : List.copyOf(tasksByTable.entrySet())) {
      if (!entry.getValue().getTableConfig().equals(desiredTables.get(entry.getKey()))) {
        removeTask(entry.getKey(), entry.getValue());
        removedCount++;
      }
    }
    desiredTables.keySet().removeAll(tasksByTable.keySet());
    desiredTables.forEach(this::addTask);
    servedCatalog.setTables(allTables, otherShardTables);
    if (removedCount > 0 || !desiredTables.isEmpty()) {
      log.atInfo()
          .addKeyValue("tables", tasksByTable.size())
          .addKeyValue("added", desiredTables.size())
          .addKeyValue("dropped", removedCount)
          .log("watching");
    }
  }

  private List<String> getTables(TableConfig config) {
    DiscoveryTask discovery = discoveryTasks.get(config);
    return discovery == null ? List.of(config.selector().table()) : discovery.getTables();
  }

  /**
   * Leaves a table as it is while a pattern that may decide its options has no result yet.
   * Otherwise it could be synced with the options of a later pattern, or closed by a reload.
   */
  private void retainUndecidedTables(
      Map<String, TableConfig> desiredTables, List<DiscoveryTask> pendingSearches) {
    if (pendingSearches.isEmpty()) {
      return;
    }
    for (String name :
        Stream.concat(desiredTables.keySet().stream(), tasksByTable.keySet().stream()).toList()) {
      TableConfig desired = desiredTables.get(name);
      TableReference table = TableReference.parse(name);
      if ((desired == null || discoveryTasks.containsKey(desired))
          && pendingSearches.stream().anyMatch(search -> search.mayMatch(table))) {
        desiredTables.remove(name);
        findTask(name).ifPresent(task -> desiredTables.put(name, task.getTableConfig()));
      }
    }
  }

  private void addTask(String name, TableConfig config) {
    TablePollTask task =
        new TablePollTask(
            name,
            config,
            isomer.open(name, config.options()),
            dependencies,
            TablePollTask.Trigger.POLLS_AND_LOADS);
    missingTables.remove(name);
    tasksByTable.put(name, task);
    dependencies.scheduler().add(task);
  }

  private void removeTask(String name, TablePollTask task) {
    dependencies.scheduler().remove(task);
    tasksByTable.remove(name);
    TableConfig config = task.getTableConfig();
    if (discoveryTasks.containsKey(config) && !getTables(config).contains(name)) {
      Instant now = dependencies.clock().instant();
      task.getSyncStatus().markMissing(config.selector().table(), now);
      missingTables.put(name, new MissingTable(config, task.getSyncStatus(), now));
      log.atError()
          .addKeyValue("table", name)
          .addKeyValue("in", config.selector().table())
          .log("missing");
    }
  }

  void expireMissingTables() {
    Instant cutoff = dependencies.clock().instant().minus(MISSING_TABLE_RETENTION);
    missingTables.values().removeIf(table -> table.since.isBefore(cutoff));
  }

  /** Returns whether a directory is a table with no failed target, or belongs to another shard. */
  private boolean isKnownTable(String name) {
    TablePollTask task = tasksByTable.get(name);
    return task == null
        ? otherShardTables.containsKey(name)
        : task.getSyncStatus().getFailedTargets().isEmpty();
  }

  /** Starts a full run, or a search for a missing table. Returns false for an unknown name. */
  boolean requestSync(String name) {
    TablePollTask task = tasksByTable.get(name);
    if (task != null) {
      task.requestFullRun();
      dependencies.scheduler().wake(task);
      return true;
    }
    Optional<DiscoveryTask> search =
        Optional.ofNullable(missingTables.get(name)).map(table -> discoveryTasks.get(table.config));
    search.ifPresent(dependencies.scheduler()::wake);
    return search.isPresent();
  }

  int size() {
    return tasksByTable.size();
  }

  private Optional<TablePollTask> findTask(String name) {
    return Optional.ofNullable(tasksByTable.get(name));
  }

  Collection<TablePollTask> getTasks() {
    return tasksByTable.values();
  }

  Optional<TableStatus> findTableStatus(String name) {
    return findTask(name)
        .map(TablePollTask::getSyncStatus)
        .or(() -> Optional.ofNullable(missingTables.get(name)).map(MissingTable::syncStatus))
        .flatMap(status -> toTableStatuses(Stream.of(status)).stream().findFirst());
  }

  List<TableStatus> getTableStatuses() {
    return toTableStatuses(
        Stream.concat(
            tasksByTable.values().stream().map(TablePollTask::getSyncStatus),
            missingTables.values().stream().map(MissingTable::syncStatus)));
  }

  private List<TableStatus> toTableStatuses(Stream<TableSyncStatus> statuses) {
    Instant now = dependencies.clock().instant();
    Set<String> unavailableEndpoints = dependencies.scheduler().getUnavailableEndpoints();
    return statuses.map(status -> status.toTableStatus(now, unavailableEndpoints)).toList();
  }

  List<PatternStatus> getPatternStatuses() {
    Instant now = dependencies.clock().instant();
    Set<String> unavailableEndpoints = dependencies.scheduler().getUnavailableEndpoints();
    return discoveryTasks.entrySet().stream()
        .map(
            entry ->
                entry
                    .getValue()
                    .toPatternStatus(now, unavailableEndpoints, hasMissingTables(entry.getKey())))
        .toList();
  }

  private boolean hasMissingTables(TableConfig config) {
    return missingTables.values().stream().anyMatch(table -> table.config.equals(config));
  }
}
