package dev.isomer.ducklake;

import dev.isomer.model.Location;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.format.CatalogFormatPlugin;
import dev.isomer.spi.format.FormatCatalog;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionType;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.option.Secret;
import java.util.List;
import java.util.Optional;

/** DuckLake, supported only as a source. */
public final class DuckLakeFormat implements CatalogFormatPlugin {
  static final OptionKey<Secret> PASSWORD =
      OptionKey.ofProcess(
          "ducklake-password",
          OptionType.ofSecret(),
          "The password for a DuckLake catalog in PostgreSQL.");

  // The stored options are in a directory that depends on these two.
  static final OptionKey<Location> DATA_PATH =
      OptionKey.ofTable(
              "ducklake-data-path",
              OptionType.ofLocation("DIR"),
              "Where a DuckLake's data files are, in place of the catalog's data_path.")
          .withoutStorage();

  static final OptionKey<Location> TARGET_DIRECTORY =
      OptionKey.ofTable(
              "ducklake-target-directory",
              OptionType.ofLocation("DIR"),
              "Put the targets of DuckLake tables in DIR/SCHEMA/TABLE, in place of DATA_PATH.isomer.")
          .withoutStorage();

  @Override
  public String getName() {
    return "ducklake";
  }

  @Override
  public List<OptionKey<?>> getOptions() {
    return List.of(DATA_PATH, TARGET_DIRECTORY, PASSWORD);
  }

  @Override
  public Optional<String> getSourceOnlyReason() {
    return Optional.of(
        "DuckLake takes ownership of the files that are added to it, and its cleanup would delete the source's.");
  }

  @Override
  public String resolveAddress(String address, Location baseDirectory) {
    return CatalogAddresses.resolveAddress(address, baseDirectory);
  }

  @Override
  public FormatCatalog connect(String address, OptionValues options, PluginContext context) {
    return DuckLakeCatalog.connect(address, options, context);
  }
}
