package dev.isomer.catalog.unity;

import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.Catalog;
import dev.isomer.spi.catalog.CatalogPlugin;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionType;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.option.Secret;
import dev.isomer.spi.storage.CredentialsVendor;
import java.net.URI;
import java.util.List;

/** Unity Catalog. A namespace is {@code CATALOG.SCHEMA}. */
public final class UnityCatalogPlugin implements CatalogPlugin {
  static final String NAME = "unity";
  static final String FORMAT = "delta";

  static final OptionKey<String> SCHEMA =
      OptionKey.ofTable(
          "unity-schema",
          OptionType.ofString("CATALOG.SCHEMA"),
          "Register the target in this schema of the --unity-uri catalog.");

  static final OptionKey<URI> SERVER_URI =
      OptionKey.ofProcess(
          "unity-uri", OptionType.ofUrl(), "A Unity Catalog server, or a Databricks workspace.");

  static final OptionKey<Secret> TOKEN =
      OptionKey.ofProcess(
          "unity-token", OptionType.ofSecret(), "A bearer token for Unity Catalog.");

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public List<OptionKey<?>> getOptions() {
    return List.of(SCHEMA, SERVER_URI, TOKEN, CredentialsVendor.OPTION);
  }

  @Override
  public OptionKey<String> getNamespaceOption() {
    return SCHEMA;
  }

  @Override
  public boolean supportsFormat(String format) {
    return format.equals(FORMAT);
  }

  @Override
  public boolean supportsSecondaryEntries() {
    return false;
  }

  @Override
  public Catalog connect(OptionValues options, PluginContext context) {
    return UnityCatalog.connect(options);
  }
}
