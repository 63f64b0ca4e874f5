package dev.isomer.table;

import dev.isomer.model.IsomerException;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.format.CatalogFormatPlugin;
import dev.isomer.spi.format.FormatCatalog;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.OptionValues;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.inject.Inject;
import javax.inject.Singleton;

/** Connects to the catalogs that table names carry an address of, once for each address. */
@Singleton
public final class FormatCatalogRegistry implements AutoCloseable {
  private final List<FormatPlugin> formats;
  private final OptionValues options;
  private final PluginContext context;
  private final Map<List<String>, FormatCatalog> connectedCatalogs = new ConcurrentHashMap<>();

  @Inject
  FormatCatalogRegistry(List<FormatPlugin> formats, OptionValues options, PluginContext context) {
    this.formats = formats;
    this.options = options;
    this.context = context;
  }

  /** Returns the names of the tables that {@code wildcard} matches. */
  List<String> expandWildcard(CatalogIdentifier wildcard) {
    List<String> names = getOrConnect(wildcard).listTableNames(wildcard.namespace());
    if (names.isEmpty()) {
      throw new IsomerException(wildcard + " matches no table.", "Check the schema's name.");
    }
    return names.stream().map(name -> wildcard.withTable(name).toString()).toList();
  }

  /** The caller closes it. */
  TableSource openSource(CatalogIdentifier identifier, OptionValues tableOptions) {
    return getOrConnect(identifier).openSource(identifier, tableOptions);
  }

  private FormatCatalog getOrConnect(CatalogIdentifier identifier) {
    String address = identifier.address().orElseThrow();
    CatalogFormatPlugin plugin =
        formats.stream()
            .filter(format -> format.getName().equals(identifier.catalog()))
            .map(CatalogFormatPlugin.class::cast)
            .findFirst()
            .orElseThrow();
    return connectedCatalogs.computeIfAbsent(
        List.of(plugin.getName(), address), key -> plugin.connect(address, options, context));
  }

  @Override
  public void close() {
    connectedCatalogs.values().forEach(FormatCatalog::close);
    connectedCatalogs.clear();
  }
}
