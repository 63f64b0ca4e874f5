package dev.isomer.table;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.format.BoundFormat;
import dev.isomer.spi.format.TableSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import javax.inject.Inject;

/** Finds the tables that match a {@link TableSelector}. */
public final class TableFinder {
  /** Deep enough for warehouse/zone/database/table, and shallow enough not to crawl raw data. */
  private static final int MAX_DEPTH = 4;

  private final FormatRegistry formatRegistry;
  private final Storage storage;
  private final ParallelExecutor executor;
  private final CatalogRegistry catalogRegistry;
  private final FormatCatalogRegistry formatCatalogs;

  @Inject
  TableFinder(
      FormatRegistry formatRegistry,
      Storage storage,
      ParallelExecutor executor,
      CatalogRegistry catalogRegistry,
      FormatCatalogRegistry formatCatalogs) {
    this.formatCatalogs = formatCatalogs;
    this.formatRegistry = formatRegistry;
    this.storage = storage;
    this.executor = executor;
    this.catalogRegistry = catalogRegistry;
  }

  /** Directories that match {@code isKnownTable} are treated as tables without a request. */
  public List<String> findTables(
      TableSelector selector,
      Options options,
      Predicate<String> isKnownTable,
      BiConsumer<Location, String> skipListener) {
    String table = selector.table();
    TableReference reference = selector.toReference();
    if (!reference.isPattern()) {
      return List.of(table);
    }
    Predicate<String> nameFilter = selector.createFilter();
    if (!(reference instanceof TableReference.PathPattern pattern)) {
      CatalogIdentifier wildcard = reference.toCatalogName().orElseThrow();
      List<String> names =
          wildcard.address().isPresent()
              ? formatCatalogs.expandWildcard(wildcard)
              : catalogRegistry.expandWildcard(table);
      return names.stream()
          .filter(
              name ->
                  nameFilter.test(TableReference.parse(name).toCatalogName().orElseThrow().table()))
          .toList();
    }
    Location root = pattern.directory();
    List<String> formatNames =
        options.from().map(List::of).orElseGet(formatRegistry::getTableFormatNames);
    boolean plainFilesOnly =
        formatNames.stream().noneMatch(formatRegistry.getTableFormatNames()::contains);
    Predicate<Location> isTable =
        directory ->
            isKnownTable.test(directory.toString()) || containsTable(directory, formatNames);
    List<Location> tableLocations = new ArrayList<>();
    List<Location> currentLevel = listSubdirectories(root, skipListener);
    for (int depth = 1; depth <= MAX_DEPTH && !currentLevel.isEmpty(); depth++) {
      boolean canDescend = depth < MAX_DEPTH;
      Queue<Location> tables = new ConcurrentLinkedQueue<>();
      Queue<Location> nextLevel = new ConcurrentLinkedQueue<>();
      executor.forEach(
          currentLevel,
          storage.getReadConcurrency(root),
          directory -> {
            try {
              if (plainFilesOnly && containsSourceTable(directory, options)) {
                return;
              } else if (isTable.test(directory)) {
                tables.add(directory);
              } else if (canDescend) {
                nextLevel.addAll(listSubdirectories(directory, skipListener));
              } else {
                skipListener.accept(
                    directory, "it is not a table, and the search ends at depth " + MAX_DEPTH);
              }
            } catch (IsomerException ignored) {
              // Syncing it reports the cause, and stops no other table.
              tables.add(directory);
            }
          });
      tableLocations.addAll(tables);
      currentLevel = List.copyOf(nextLevel);
    }
    return tableLocations.stream()
        .filter(directory -> nameFilter.test(directory.getRelativePath(root).orElseThrow()))
        .map(Location::toString)
        .sorted()
        .toList();
  }

  private boolean containsTable(Location directory, List<String> formatNames) {
    return formatNames.stream()
        .anyMatch(format -> formatRegistry.getFormat(format).detectTable(directory));
  }

  /**
   * A table's data files are not a table by themselves: they include replaced files and deleted
   * rows.
   */
  private boolean containsSourceTable(Location directory, Options options) {
    for (String name : formatRegistry.getTableFormatNames()) {
      BoundFormat format = formatRegistry.getFormat(name);
      if (format.detectTable(directory)) {
        try (TableSource table = format.openSource(directory, options.formatOptions())) {
          if (!table.isTarget()) {
            return true;
          }
        } catch (IsomerException ignored) {
          return true;
        }
      }
    }
    return false;
  }

  /** Leaves out hidden directories, and partitions, which hold no tables. */
  private List<Location> listSubdirectories(
      Location directory, BiConsumer<Location, String> skipListener) {
    List<Location> subdirectories = new ArrayList<>();
    storage
        .listDirectory(directory, "")
        .drain(
            entry -> {
              String name = entry.location().getName();
              if (!entry.isDirectory()) {
                return;
              } else if (name.startsWith("_") || name.startsWith(".")) {
                skipListener.accept(entry.location(), "a name that starts with _ or . is hidden");
              } else if (name.contains("=")) {
                skipListener.accept(entry.location(), "a name that contains = is a partition");
              } else {
                subdirectories.add(entry.location());
              }
            });
    return subdirectories;
  }
}
