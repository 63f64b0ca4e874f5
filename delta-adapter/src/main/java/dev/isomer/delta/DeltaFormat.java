package dev.isomer.delta;

import dev.isomer.delta.log.DeltaLog;
import dev.isomer.delta.read.DeltaSource;
import dev.isomer.delta.write.DeltaTarget;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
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
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.storage.WriteRestrictedStorage;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** The Delta Lake format plugin. */
public final class DeltaFormat implements FormatPlugin, TargetFactory {
  @Override
  public String getName() {
    return "delta";
  }

  @Override
  public List<OptionKey<?>> getOptions() {
    return DeltaOptions.KEYS;
  }

  @Override
  public FormatCapabilities getCapabilities() {
    return FormatCapabilities.ofMetadataDirectory("_delta_log");
  }

  @Override
  public boolean detectTable(TableLocator table, PluginContext context) {
    return new DeltaLog(context.storage(), table.location()).exists();
  }

  @Override
  public TableSource openSource(TableLocator table, OptionValues options, PluginContext context) {
    return new DeltaSource(
        new DeltaLog(context.storage(), table.location(), table.coordinator()),
        context.executor(),
        context.metadataCache(),
        options,
        OptionalLong.empty());
  }

  @Override
  public Optional<TableLocator> matchCatalogEntry(CatalogEntry entry) {
    return entry.hasFormatName(getName())
        ? entry.findTableDirectory().map(TableLocator::of)
        : Optional.empty();
  }

  @Override
  public Optional<String> getSecondaryEntrySuffix() {
    return Optional.of("_symlink");
  }

  @Override
  public List<String> getCatalogParameterPrefixes() {
    return List.of("delta.");
  }

  @Override
  public Optional<TargetFactory> getTargetFactory() {
    return Optional.of(this);
  }

  @Override
  public List<ReaderProfile> getReaderProfiles(OptionValues options) {
    return DeltaReaders.getProfiles(options);
  }

  @Override
  public TableTarget openTarget(Location table, OptionValues options, PluginContext context) {
    Location root = options.isSet(DeltaOptions.IN_OUTPUT) ? requireOutput(table, options) : table;
    Storage restrictedStorage =
        new WriteRestrictedStorage(context.storage(), root, DeltaTarget::isManagedPath, options);
    return new DeltaTarget(
        new DeltaLog(restrictedStorage, root),
        context.executor(),
        context.metadataCache(),
        options);
  }

  private static Location requireOutput(Location table, OptionValues options) {
    return options
        .get(CommonOptions.OUTPUT)
        .filter(output -> !output.equals(table) && table.getRelativePath(output).isEmpty())
        .orElseThrow(
            () ->
                new RefusedException(
                    "--delta-in-output needs an --output that does not hold the source table.",
                    "Give --output a directory of its own."));
  }
}
