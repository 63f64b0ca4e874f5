package dev.isomer.table;

import static java.util.Objects.requireNonNull;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.Catalog;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.CatalogPlugin;
import dev.isomer.spi.catalog.RegisteredEntry;
import dev.isomer.spi.catalog.SourceEntry;
import dev.isomer.spi.format.CommitCoordinator;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.format.TableLocator;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.storage.CredentialsRouter;
import dev.isomer.spi.storage.CredentialsVendor;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import javax.inject.Inject;
import javax.inject.Singleton;

/**
 * Connects to each catalog on first use, so that runs that do not use it load none of its classes.
 */
@Singleton
public final class CatalogRegistry implements AutoCloseable {
  private final Map<String, CatalogPlugin> pluginsByName = new HashMap<>();
  private final Map<String, Object> connectionLocks = new HashMap<>();
  private final List<FormatPlugin> formats;
  private final OptionValues options;
  private final PluginContext context;
  private final Map<String, Catalog> connectedCatalogs = new ConcurrentHashMap<>();

  @Inject
  public CatalogRegistry(
      List<CatalogPlugin> plugins,
      List<FormatPlugin> formats,
      OptionValues options,
      PluginContext context) {
    plugins.forEach(plugin -> pluginsByName.put(plugin.getName(), plugin));
    plugins.forEach(plugin -> connectionLocks.put(plugin.getName(), new Object()));
    this.formats = formats;
    this.options = options;
    this.context = context;
  }

  /**
   * Looks up one source, and makes the storage use its vended credentials. They stay in use after
   * the source is closed, since its targets may still be registered or removed.
   */
  public CatalogSource loadSourceTable(CatalogIdentifier identifier) {
    if (!options.get(CredentialsVendor.OPTION).orElse(true)) {
      return reloadSourceTable(identifier);
    }
    SourceEntry entry = requireEntry(identifier, Catalog::loadSourceEntry);
    CatalogSource source = requireSource(entry.registered());
    if (context.storage() instanceof CredentialsRouter router) {
      entry
          .registered()
          .entry()
          .location()
          .ifPresent(directory -> router.setCredentialsVendor(directory, entry.vendor()));
    }
    return source;
  }

  /** Looks up an open source again. */
  public CatalogSource reloadSourceTable(CatalogIdentifier identifier) {
    return requireSource(requireEntry(identifier, Catalog::loadEntry));
  }

  private <T> T requireEntry(
      CatalogIdentifier identifier, BiFunction<Catalog, CatalogIdentifier, Optional<T>> loader) {
    if (identifier.isWildcard()) {
      throw new IsomerException(
          identifier + " stands for these tables: " + expandWildcard(identifier.toString()) + ".",
          "Name one of them.");
    }
    return loader
        .apply(getOrConnect(identifier.catalog()), identifier)
        .orElseThrow(
            () ->
                new IsomerException(
                    ErrorCode.TABLE_NOT_FOUND,
                    "Could not look up " + identifier + ": the catalog has no such table.",
                    "Check the name, and the catalog's address, region or warehouse."));
  }

  private CatalogSource requireSource(RegisteredEntry registered) {
    CatalogIdentifier identifier = registered.identifier();
    if (registered.owner().isPresent()) {
      throw new RefusedException(
          identifier + " is a target that Isomer wrote.", "Name its source instead.");
    }
    return matchSource(registered)
        .orElseThrow(
            () ->
                new IsomerException(
                    identifier
                        + " is not registered as a table in a supported format, with a location.",
                    "If its directory holds one, give the directory instead."));
  }

  /** If several formats recognize the entry, the one that its table type names has precedence. */
  private Optional<CatalogSource> matchSource(RegisteredEntry registered) {
    String tableType = registered.entry().parameters().get(CatalogEntry.TABLE_TYPE);
    Optional<CommitCoordinator> coordinator =
        getOrConnect(registered.identifier().catalog()).findCommitCoordinator(registered);
    return formats.stream()
        .flatMap(
            format ->
                format
                    .matchCatalogEntry(registered.entry())
                    .map(
                        locator ->
                            new CatalogSource(
                                registered.identifier(),
                                format.getName(),
                                locator.withCoordinator(coordinator)))
                    .stream())
        .min(Comparator.comparing(source -> !source.format().equalsIgnoreCase(tableType)));
  }

  /**
   * Returns the names of the sources that match a wildcard. Any other {@code table} is returned
   * unchanged.
   */
  public List<String> expandWildcard(String table) {
    Optional<CatalogIdentifier> wildcard =
        TableReference.parse(table).toCatalogName().filter(CatalogIdentifier::isWildcard);
    if (wildcard.isEmpty()) {
      return List.of(table);
    }
    List<CatalogSource> sources = listNamespace(wildcard.get());
    if (sources.isEmpty()) {
      throw new IsomerException(
          table + " matches no table in a supported format, other than Isomer's targets.",
          "Check the name, and what the catalog lets these credentials see.");
    }
    return sources.stream().map(source -> source.identifier().toString()).toList();
  }

  /** Lists the sources in the namespace of {@code name}. */
  public List<CatalogSource> listNamespace(CatalogIdentifier identifier) {
    // A merge-on-read table has one entry per view; prefer the one without the _ro suffix.
    // A table format likewise has precedence over a plain Hive table in the same directory.
    Map<TableLocator, CatalogSource> sources = new LinkedHashMap<>();
    getOrConnect(identifier.catalog()).listEntries(identifier.namespace()).stream()
        .filter(registered -> registered.owner().isEmpty())
        .flatMap(registered -> matchSource(registered).stream())
        .forEach(
            source ->
                sources.merge(
                    new TableLocator(source.locator().location(), source.locator().properties()),
                    source,
                    (first, second) ->
                        first.identifier().table().endsWith("_ro")
                                || (first.locator().catalogEntry().isPresent()
                                    && second.locator().catalogEntry().isEmpty())
                            ? second
                            : first));
    return List.copyOf(sources.values());
  }

  /** The registry closes the result. */
  public Catalog getOrConnect(String catalog) {
    CatalogPlugin plugin = getPlugin(catalog);
    // One lock for each catalog, so that a blocked connection delays no other catalog.
    synchronized (requireNonNull(connectionLocks.get(catalog))) {
      Catalog connected = connectedCatalogs.get(catalog);
      if (connected == null) {
        connected = plugin.connect(options, context);
        connectedCatalogs.put(catalog, connected);
      }
      return connected;
    }
  }

  public CatalogPlugin getPlugin(String catalog) {
    return requireNonNull(pluginsByName.get(catalog), catalog);
  }

  @Override
  public void close() {
    connectedCatalogs.values().forEach(Catalog::close);
    connectedCatalogs.clear();
  }
}
