package dev.isomer.spi.format;

import dev.isomer.model.Location;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.option.OptionValues;
import java.util.Optional;

/**
 * A format whose metadata is in a database instead of the table's directory. Its tables are named
 * {@code NAME:ADDRESS#NAMESPACE.TABLE}, and never by a path.
 */
public interface CatalogFormatPlugin extends FormatPlugin {
  /**
   * Returns the canonical form of a catalog's address, which is printed and stored. Reads nothing.
   *
   * @throws IsomerException if {@code address} is invalid or contains a secret
   */
  String resolveAddress(String address, Location baseDirectory);

  /**
   * Called when the catalog at {@code address} is first used. The caller closes the result.
   *
   * @param options the values of the process-scoped options
   */
  FormatCatalog connect(String address, OptionValues options, PluginContext context);

  @Override
  default FormatCapabilities getCapabilities() {
    return new FormatCapabilities(true, Optional.empty());
  }

  @Override
  default boolean detectTable(TableLocator table, PluginContext context) {
    return false;
  }

  @Override
  default TableSource openSource(TableLocator table, OptionValues options, PluginContext context) {
    throw new IllegalStateException("No " + getName() + " table is detected by its location");
  }
}
