package dev.isomer.daemon;

import dev.isomer.Isomer;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.format.ExportedMetadata;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;

/** The watched tables of all shards as a catalog of Iceberg tables. Thread-safe. */
public final class ServedCatalog {
  public static final String FORMAT = "iceberg";

  /** Bounds the heap that other shards' tables use. */
  private static final int MAX_ON_DEMAND_TASKS = 1000;

  private final Isomer isomer;
  private final TaskDependencies dependencies;
  private final Function<String, Optional<TablePollTask>> ownTaskFinder;
  private final BooleanSupplier isDiscovering;

  /** The tasks of other shards' tables, from the least to the most recently loaded. */
  private final Map<String, TablePollTask> onDemandTasks = new LinkedHashMap<>(16, 0.75f, true);

  private Map<String, TableConfig> otherShardTables = Map.of();
  private volatile Map<ServedName, List<String>> tablesByName = Map.of();

  /** {@code isDiscovering} is true while a first search may still add tables. */
  ServedCatalog(
      Isomer isomer,
      TaskDependencies dependencies,
      Function<String, Optional<TablePollTask>> ownTaskFinder,
      BooleanSupplier isDiscovering) {
    this.isomer = isomer;
    this.dependencies = dependencies;
    this.ownTaskFinder = ownTaskFinder;
    this.isDiscovering = isDiscovering;
  }

  /** {@code allTables} includes {@code newOtherShardTables}. */
  void setTables(Iterable<String> allTables, Map<String, TableConfig> newOtherShardTables) {
    Map<ServedName, List<String>> index = new HashMap<>();
    for (String table : allTables) {
      ServedName.findName(table)
          .ifPresent(name -> index.computeIfAbsent(name, key -> new ArrayList<>(1)).add(table));
    }
    synchronized (this) {
      tablesByName = index;
      otherShardTables = newOtherShardTables;
      removeOnDemandTasks(
          entry -> !entry.getValue().getTableConfig().equals(otherShardTables.get(entry.getKey())));
    }
  }

  /** Returns the namespaces that have a table, sorted. */
  public List<String> listNamespaces() {
    return tablesByName.keySet().stream().map(ServedName::namespace).distinct().sorted().toList();
  }

  /** Returns the sorted names of the tables in {@code namespace}; none if it does not exist. */
  public List<String> listTables(String namespace) {
    boolean mayBeIncomplete = isDiscovering.getAsBoolean();
    List<String> tables =
        tablesByName.keySet().stream()
            .filter(name -> name.namespace().equals(namespace))
            .map(ServedName::table)
            .sorted()
            .toList();
    if (tables.isEmpty() && mayBeIncomplete) {
      throw createDiscoveryException();
    }
    return tables;
  }

  /**
   * Returns the one watched table that has {@code name}.
   *
   * @throws IsomerException if there is none, or several
   */
  public String resolveTable(ServedName name) {
    boolean mayBeIncomplete = isDiscovering.getAsBoolean();
    List<String> tables = tablesByName.get(name);
    if (tables == null) {
      throw mayBeIncomplete ? createDiscoveryException() : createNotFoundException(name);
    } else if (tables.size() > 1) {
      throw new RefusedException(
          "Several watched tables have the name %s: %s."
              .formatted(name, String.join(", ", tables.stream().sorted().toList())),
          "Exclude all but one, or watch the others with another daemon.");
    }
    return tables.get(0);
  }

  private static IsomerException createDiscoveryException() {
    return new IsomerException(
        ErrorCode.UNAVAILABLE, "The daemon is still searching for tables.", "Try again.");
  }

  private static IsomerException createNotFoundException(ServedName name) {
    return new IsomerException(
        ErrorCode.TABLE_NOT_FOUND,
        "The daemon watches no table named " + name + ".",
        "Add it to the configuration. A pattern finds a new table within --discover-interval.");
  }

  /**
   * Returns metadata that has every commit made before this call, after a sync if one is needed.
   * The result fails with an {@link IsomerException}, and completes on the table's own thread.
   */
  public synchronized CompletableFuture<ExportedMetadata> loadTable(ServedName name) {
    try {
      String table = resolveTable(name);
      TableConfig config = otherShardTables.get(table);
      return (config == null
              ? ownTaskFinder.apply(table).orElseThrow(ServedCatalog::createDiscoveryException)
              : getOrAddOnDemandTask(table, config))
          .requestMetadata();
    } catch (IsomerException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private TablePollTask getOrAddOnDemandTask(String table, TableConfig config) {
    TablePollTask task = onDemandTasks.get(table);
    if (task == null) {
      removeOnDemandTasks(
          entry ->
              onDemandTasks.size() >= MAX_ON_DEMAND_TASKS && !entry.getValue().hasPendingLoads());
      task =
          new TablePollTask(
              table,
              config,
              isomer.open(table, config.options()),
              dependencies,
              TablePollTask.Trigger.LOADS_ONLY);
      onDemandTasks.put(table, task);
      dependencies.scheduler().add(task);
    }
    return task;
  }

  private void removeOnDemandTasks(Predicate<Map.Entry<String, TablePollTask>> predicate) {
    onDemandTasks
        .entrySet()
        .removeIf(
            entry -> {
              boolean isRemoved = predicate.test(entry);
              if (isRemoved) {
                dependencies.scheduler().remove(entry.getValue());
              }
              return isRemoved;
            });
  }
}
