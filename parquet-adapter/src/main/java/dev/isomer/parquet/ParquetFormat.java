package dev.isomer.parquet;

import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.format.FormatCapabilities;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.format.TableLocator;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionValues;
import java.util.List;
import java.util.Optional;

/** Plain Parquet directories and Hive tables, supported only as a source. */
public final class ParquetFormat implements FormatPlugin {
  @Override
  public String getName() {
    return "parquet";
  }

  @Override
  public List<OptionKey<?>> getOptions() {
    return ParquetOptions.KEYS;
  }

  @Override
  public FormatCapabilities getCapabilities() {
    return FormatCapabilities.PLAIN_FILES;
  }

  @Override
  public boolean detectTable(TableLocator table, PluginContext context) {
    return table.catalogEntry().isPresent()
        || new DataFileLister(context.storage(), context.executor(), table.location())
            .hasDataFiles();
  }

  /** Only the user can tell a table with arbitrary subdirectories from a directory of tables. */
  @Override
  public boolean detectNamedTable(TableLocator table, PluginContext context) {
    return table.catalogEntry().isPresent()
        || new DataFileLister(context.storage(), context.executor(), table.location())
            .hasDataFilesAtAnyDepth();
  }

  @Override
  public TableSource openSource(TableLocator table, OptionValues options, PluginContext context) {
    return new ParquetSource(
        context.storage(), context.executor(), context.metadataCache(), table, options);
  }

  @Override
  public Optional<TableLocator> matchCatalogEntry(CatalogEntry entry) {
    return CatalogLayout.isHiveTable(entry)
        ? entry.findTableDirectory().map(root -> TableLocator.of(root).withCatalogEntry(entry))
        : Optional.empty();
  }
}
