package dev.isomer.spi.catalog;

import dev.isomer.spi.Plugin;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionValues;
import java.util.List;

/** One kind of catalog. Its name is the prefix in {@code NAME:NAMESPACE.TABLE}. */
public interface CatalogPlugin extends Plugin {
  /**
   * Returns the table-scoped option that names the namespace in which targets are registered. It is
   * one of {@link #getOptions}.
   */
  OptionKey<String> getNamespaceOption();

  /** Returns whether tables of {@code format} can be registered in this kind of catalog. */
  boolean supportsFormat(String format);

  /** Returns whether it can hold a target's secondary entry, which is a plain Hive table. */
  default boolean supportsSecondaryEntries() {
    return true;
  }

  /** Returns what the readers of a target that is registered in this catalog must know. */
  default List<String> getRegistrationNotes() {
    return List.of();
  }

  /**
   * Called when the catalog is first used. The caller closes the result.
   *
   * @param options the values of the process-scoped options
   */
  Catalog connect(OptionValues options, PluginContext context);
}
