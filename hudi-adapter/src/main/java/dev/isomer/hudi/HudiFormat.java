package dev.isomer.hudi;

import dev.isomer.hudi.read.HudiSource;
import dev.isomer.hudi.table.HudiPaths;
import dev.isomer.hudi.write.HudiTarget;
import dev.isomer.hudi.write.TargetLayout;
import dev.isomer.model.Location;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.format.FormatCapabilities;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.format.ReaderProfile;
import dev.isomer.spi.format.TableLocator;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.format.TargetFactory;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionValues;
import java.util.List;
import java.util.Optional;

/** Apache Hudi: table versions 6, 8 and 9 are read, and version 6 is written. */
public final class HudiFormat implements FormatPlugin, TargetFactory {
  @Override
  public String getName() {
    return "hudi";
  }

  @Override
  public List<OptionKey<?>> getOptions() {
    return HudiOptions.KEYS;
  }

  @Override
  public FormatCapabilities getCapabilities() {
    return FormatCapabilities.ofMetadataDirectory(".hoodie");
  }

  @Override
  public List<String> getCommitDirectories() {
    return List.of(".hoodie", ".hoodie/timeline");
  }

  @Override
  public boolean detectTable(TableLocator table, PluginContext context) {
    HudiPaths paths = new HudiPaths(table.location());
    return context.storage().stat(paths.getPropertiesFile()).isPresent()
        || context.storage().stat(paths.getPropertiesBackupFile()).isPresent();
  }

  @Override
  public TableSource openSource(TableLocator table, OptionValues options, PluginContext context) {
    return new HudiSource(
        context.storage(), context.executor(), new HudiPaths(table.location()), options);
  }

  @Override
  public Optional<TableLocator> matchCatalogEntry(CatalogEntry entry) {
    return entry.hasFormatName(getName())
            || entry.storageFormat().inputFormat().startsWith("org.apache.hudi.")
        ? entry.findTableDirectory().map(TableLocator::of)
        : Optional.empty();
  }

  @Override
  public List<String> getCatalogParameterPrefixes() {
    return List.of("hoodie.", "hudi.", "last_commit_");
  }

  @Override
  public Optional<TargetFactory> getTargetFactory() {
    return Optional.of(this);
  }

  @Override
  public List<ReaderProfile> getReaderProfiles(OptionValues options) {
    return HudiReaders.getProfiles();
  }

  @Override
  public TableTarget openTarget(Location table, OptionValues options, PluginContext context) {
    TargetLayout layout = TargetLayout.select(context.storage(), table, options);
    return new HudiTarget(
        layout.restrictWrites(context.storage(), options),
        context.executor(),
        context.metadataCache(),
        context.clock(),
        layout,
        options);
  }
}
