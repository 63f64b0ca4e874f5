package dev.isomer.table;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.plugin.PluginRegistry;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.CatalogPlugin;
import dev.isomer.spi.format.CatalogFormatPlugin;
import dev.isomer.spi.format.FormatPlugin;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A parsed TABLE argument. {@code toString} returns its normalized form, in which a location keeps
 * a preserved scheme. All spellings of one location are equal.
 */
public sealed interface TableReference {
  /** A table's root directory, or an Iceberg metadata file. */
  record Path(Location location) implements TableReference {
    @Override
    public String toString() {
      return location.toString();
    }
  }

  /** {@code DIR/*}: every table below a directory. */
  record PathPattern(Location directory) implements TableReference {
    @Override
    public String toString() {
      return directory.resolve("*").toString();
    }
  }

  /** {@code glue:DATABASE.TABLE} or {@code ducklake:ADDRESS#SCHEMA.TABLE}. */
  record CatalogTable(String catalog, Optional<String> address, String identifier)
      implements TableReference {
    @Override
    public String toString() {
      return CatalogIdentifier.formatPrefix(catalog, address) + identifier;
    }
  }

  /** {@code glue:DATABASE.*} or {@code rest:NAMESPACE.*}: every table in a namespace. */
  record CatalogPattern(String catalog, Optional<String> address, String namespace)
      implements TableReference {
    @Override
    public String toString() {
      return CatalogIdentifier.formatPrefix(catalog, address) + namespace + ".*";
    }
  }

  /** Resolves a relative path against the working directory. */
  static TableReference parse(String text) {
    return parse(text, Location.of("."));
  }

  /**
   * Resolves a relative path against {@code baseDirectory}.
   *
   * @throws IsomerException if {@code text} is {@code NAME.*} without a known catalog prefix
   */
  static TableReference parse(String text, Location baseDirectory) {
    boolean isNamespacePattern = text.endsWith(".*") && !text.contains("/");
    List<CatalogPlugin> catalogs = PluginRegistry.getInstalled().getCatalogs();
    for (CatalogPlugin plugin : catalogs) {
      String catalog = plugin.getName();
      if (text.startsWith(catalog + ":")) {
        return createCatalogReference(
            catalog, Optional.empty(), text.substring(catalog.length() + 1));
      }
    }
    for (FormatPlugin format : PluginRegistry.getInstalled().getFormats()) {
      if (format instanceof CatalogFormatPlugin plugin && text.startsWith(plugin.getName() + ":")) {
        return parseWithAddress(
            plugin, text.substring(plugin.getName().length() + 1), baseDirectory);
      }
    }
    if (isNamespacePattern) {
      String pattern = text.substring(text.indexOf(':') + 1);
      throw new IsomerException(
          "The pattern '" + text + "' has no known catalog prefix.",
          catalogs.stream()
              .map(plugin -> plugin.getName() + ":" + pattern)
              .collect(
                  Collectors.joining(
                      " or ", "Write ", " for a catalog's tables, or DIR/* for a directory's.")));
    }
    Location location = Location.isAbsolute(text) ? Location.of(text) : baseDirectory.resolve(text);
    return location.getName().equals("*") && !location.getBucket().equals("*")
        ? new PathPattern(location.getParent())
        : new Path(location);
  }

  /** No error quotes {@code text}, whose address may hold a password. */
  private static TableReference parseWithAddress(
      CatalogFormatPlugin plugin, String text, Location baseDirectory) {
    int quoteIndex = text.indexOf(".`");
    int separatorIndex = text.lastIndexOf('#', quoteIndex < 0 ? text.length() : quoteIndex);
    String identifier = text.substring(separatorIndex + 1);
    if (separatorIndex < 0 || !identifier.contains(".")) {
      throw new IsomerException(
          "The name of a " + plugin.getName() + " table lacks its schema or table.",
          "Write " + plugin.getName() + ":CATALOG#SCHEMA.TABLE, with * as TABLE for all of them.");
    }
    String address = plugin.resolveAddress(text.substring(0, separatorIndex), baseDirectory);
    return createCatalogReference(plugin.getName(), Optional.of(address), identifier);
  }

  private static TableReference createCatalogReference(
      String catalog, Optional<String> address, String identifier) {
    return identifier.endsWith(".*") && !identifier.contains("/")
        ? new CatalogPattern(catalog, address, identifier.substring(0, identifier.lastIndexOf('.')))
        : new CatalogTable(catalog, address, identifier);
  }

  default boolean isPattern() {
    return this instanceof PathPattern || this instanceof CatalogPattern;
  }

  /**
   * Empty for a path or a path pattern.
   *
   * @throws IsomerException if the identifier lacks a namespace or a table name
   */
  default Optional<CatalogIdentifier> toCatalogName() {
    if (this instanceof CatalogTable table) {
      return Optional.of(
          CatalogIdentifier.of(table.catalog(), table.identifier()).withAddress(table.address()));
    } else if (this instanceof CatalogPattern pattern) {
      return Optional.of(
          CatalogIdentifier.of(pattern.catalog(), pattern.namespace() + ".*")
              .withAddress(pattern.address()));
    }
    return Optional.empty();
  }
}
