package dev.isomer;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.migrate.MigrationOptions;
import dev.isomer.migrate.MigrationResult;
import dev.isomer.migrate.Migrator;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.plugin.EngineOptions;
import dev.isomer.removal.RemovalResult;
import dev.isomer.removal.TableRemover;
import dev.isomer.sync.SyncEngine;
import dev.isomer.sync.TableResult;
import dev.isomer.sync.TableSync;
import dev.isomer.table.CatalogRegistry;
import dev.isomer.table.FormatCatalogRegistry;
import dev.isomer.table.FormatRegistry;
import dev.isomer.table.Options;
import dev.isomer.table.Progress;
import dev.isomer.table.TableFinder;
import dev.isomer.table.TableSelector;
import dev.isomer.verify.Depth;
import dev.isomer.verify.Inspector;
import dev.isomer.verify.Verification;
import dev.isomer.verify.Verifier;
import dev.isomer.verify.jdbc.JdbcOptions;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import javax.inject.Inject;
import javax.inject.Provider;

/**
 * Translates tables between the formats of the installed plugins. One instance serves any number of
 * tables and threads.
 *
 * <pre>{@code
 * try (Isomer isomer = Isomer.create()) {
 *   TableResult result = isomer.sync("/data/orders", Options.to("iceberg"));
 * }
 * }</pre>
 *
 * <p>A table is named as on the command line. What goes wrong with a table is reported in the
 * result and never thrown.
 */
public final class Isomer implements AutoCloseable {
  private final FormatRegistry formatRegistry;
  private final SyncEngine engine;
  private final Verifier verifier;
  private final Provider<Migrator> migratorProvider;
  private final Provider<Inspector> inspectorProvider;
  private final Provider<TableRemover> removerProvider;
  private final TableFinder tableFinder;
  private final Storage storage;
  private final ParallelExecutor executor;
  private final CatalogRegistry catalogRegistry;
  private final FormatCatalogRegistry formatCatalogs;

  @Inject
  Isomer(
      FormatRegistry formatRegistry,
      SyncEngine engine,
      Verifier verifier,
      TableFinder tableFinder,
      Provider<Migrator> migratorProvider,
      Provider<Inspector> inspectorProvider,
      Provider<TableRemover> removerProvider,
      Storage storage,
      ParallelExecutor executor,
      CatalogRegistry catalogRegistry,
      FormatCatalogRegistry formatCatalogs) {
    this.tableFinder = tableFinder;
    this.formatRegistry = formatRegistry;
    this.engine = engine;
    this.verifier = verifier;
    this.migratorProvider = migratorProvider;
    this.inspectorProvider = inspectorProvider;
    this.removerProvider = removerProvider;
    this.storage = storage;
    this.executor = executor;
    this.catalogRegistry = catalogRegistry;
    this.formatCatalogs = formatCatalogs;
  }

  /** Creates an instance with all plugins on the class path. */
  public static Isomer create() {
    return create(ProcessOptions.defaults());
  }

  /** Creates an instance that connects to storage and catalogs with {@code options}. */
  public static Isomer create(ProcessOptions options) {
    return create(options.createStorage(), options);
  }

  /** Creates an instance that uses {@code storage} and takes ownership of it. */
  public static Isomer create(Storage storage) {
    return create(storage, ProcessOptions.defaults());
  }

  /** Like {@link #create(Storage)}, and connects to catalogs with {@code options}. */
  public static Isomer create(Storage storage, ProcessOptions options) {
    return DaggerIsomerComponent.factory()
        .create(storage, options.values(), new ParallelExecutor())
        .getIsomer();
  }

  /** Returns the executor that runs this instance's parallel work. It is closed with it. */
  public ParallelExecutor getExecutor() {
    return executor;
  }

  /**
   * Returns the tables that match a selector such as {@code s3://lake/*} or {@code glue:sales.*}.
   *
   * @param isKnownTable matches directories already known to be tables, which are not inspected
   * @throws IsomerException if the directory or catalog cannot be listed
   */
  public List<String> findTables(
      TableSelector selector, Options options, Predicate<String> isKnownTable) {
    return findTables(selector, options, isKnownTable, (directory, reason) -> {});
  }

  /**
   * Also passes each directory that is not searched, with the reason, to a thread-safe listener.
   */
  public List<String> findTables(
      TableSelector selector,
      Options options,
      Predicate<String> isKnownTable,
      BiConsumer<Location, String> skipListener) {
    return tableFinder.findTables(selector, options, isKnownTable, skipListener);
  }

  /** The names of the formats. */
  public List<String> formats() {
    return formatRegistry.getNames();
  }

  /** Brings a table's targets up to date. */
  public TableResult sync(String table, Options options) {
    return sync(table, options, Progress.NONE);
  }

  public TableResult sync(String table, Options options, Progress progress) {
    try (TableSync sync = open(table, options)) {
      return sync.run(progress);
    }
  }

  /** Opens a table for repeated syncs without reloading it each time. The caller closes it. */
  public TableSync open(String table, Options options) {
    return engine.open(table, options);
  }

  /** Reports each target's state and what a sync would do, without writing. */
  public TableResult inspect(String table, Options options, Progress progress) {
    TableResult dryRun =
        sync(table, options.withDryRun(true).with(EngineOptions.ALL_FORMATS, true), progress);
    return inspectorProvider.get().addProblems(dryRun, options);
  }

  /** Deletes a table's targets, with their copies, catalog entries and stored options. */
  public RemovalResult remove(String table, Options options, Progress progress) {
    return removerProvider.get().removeTargets(table, options, progress);
  }

  /** Reads a table's targets and compares each with the source version that it records. */
  public Verification verify(String table, Options options, Depth depth) {
    return verify(table, options, depth, Progress.NONE);
  }

  public Verification verify(String table, Options options, Depth depth, Progress progress) {
    return verifier.verify(table, options, depth, Optional.empty(), progress);
  }

  /** Also queries the table's one target through a JDBC engine, and compares its answers. */
  public Verification verify(
      String table, Options options, Depth depth, JdbcOptions jdbcOptions, Progress progress) {
    return verifier.verify(table, options, depth, Optional.of(jdbcOptions), progress);
  }

  /**
   * Migrates a table, with its history, to the single format in {@code options}, and verifies it.
   */
  public MigrationResult migrate(
      String table, Options options, MigrationOptions migrationOptions, Progress progress) {
    return migratorProvider.get().migrate(table, options, migrationOptions, progress);
  }

  /** Closes the connections to storage and catalogs, and ends the worker threads. */
  @Override
  public void close() {
    try (executor;
        storage) {
      catalogRegistry.close();
      formatCatalogs.close();
    }
  }
}
