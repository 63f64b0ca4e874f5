package dev.isomer.iceberg;

import dev.isomer.iceberg.metadata.MetadataDirectory;
import dev.isomer.iceberg.read.IcebergSource;
import dev.isomer.iceberg.write.IcebergTarget;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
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

/** Apache Iceberg, in format versions 1 to 3 as a source and 2 or 3 as a target. */
public final class IcebergFormat implements FormatPlugin, TargetFactory {
  @Override
  public String getName() {
    return "iceberg";
  }

  @Override
  public boolean storesNanoseconds(OptionValues options) {
    return options.get(IcebergOptions.FORMAT_VERSION).orElse(2) >= 3;
  }

  @Override
  public List<OptionKey<?>> getOptions() {
    return IcebergOptions.KEYS;
  }

  @Override
  public FormatCapabilities getCapabilities() {
    return FormatCapabilities.ofMetadataDirectory(MetadataDirectory.NAME);
  }

  @Override
  public boolean detectTable(TableLocator table, PluginContext context) {
    Location location = table.location();
    if (MetadataDirectory.isMetadataFile(location.getName())) {
      return context.storage().stat(location).isPresent();
    }
    // Other table formats and tools also use a directory with this name.
    try (Cursor<Storage.FileEntry> entries =
        context.storage().listDirectory(location.resolve(MetadataDirectory.NAME), "")) {
      return entries
              .map(
                  entry ->
                      MetadataDirectory.isMetadataFile(entry.location().getName()) ? entry : null)
              .next()
          != null;
    }
  }

  @Override
  public TableSource openSource(TableLocator table, OptionValues options, PluginContext context) {
    return new IcebergSource(
        context.storage(), context.executor(), context.metadataCache(), table.location(), options);
  }

  @Override
  public Optional<TableLocator> matchCatalogEntry(CatalogEntry entry) {
    return entry.hasFormatName(getName())
        ? entry.metadataFile().map(file -> TableLocator.of(file.location()))
        : Optional.empty();
  }

  @Override
  public Optional<TargetFactory> getTargetFactory() {
    return Optional.of(this);
  }

  @Override
  public List<ReaderProfile> getReaderProfiles(OptionValues options) {
    return IcebergReaders.getProfiles();
  }

  @Override
  public TableTarget openTarget(Location table, OptionValues options, PluginContext context) {
    return new IcebergTarget(
        context.storage(),
        context.executor(),
        context.metadataCache(),
        context.clock(),
        table,
        options,
        file -> openSource(TableLocator.of(file), OptionValues.NONE, context));
  }
}
