package dev.isomer.catalog.sql;

import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.Catalog;
import dev.isomer.spi.catalog.CatalogPlugin;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionType;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.option.Secret;
import java.util.List;

/** Iceberg's SQL catalog, in SQLite or PostgreSQL. */
public final class SqlCatalogPlugin implements CatalogPlugin {
  static final String NAME = "sql";
  static final String FORMAT = "iceberg";

  static final OptionKey<String> NAMESPACE =
      OptionKey.ofTable(
          "sql-namespace",
          OptionType.ofString("NAME"),
          "Register the Iceberg target in this namespace of the --sql-uri catalog.");

  static final OptionKey<String> URI =
      OptionKey.ofProcess(
          "sql-uri",
          OptionType.ofString("JDBC_URL"),
          "An Iceberg SQL catalog in SQLite or PostgreSQL.");

  static final OptionKey<String> CATALOG_NAME =
      OptionKey.ofProcess(
          "sql-catalog",
          OptionType.ofString("NAME"),
          "The name that engines give the --sql-uri catalog, if its database holds several.");

  static final OptionKey<Secret> PASSWORD =
      OptionKey.ofProcess(
          "sql-password", OptionType.ofSecret(), "The password for the SQL catalog's database.");

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public List<OptionKey<?>> getOptions() {
    return List.of(NAMESPACE, URI, CATALOG_NAME, PASSWORD);
  }

  @Override
  public OptionKey<String> getNamespaceOption() {
    return NAMESPACE;
  }

  @Override
  public boolean supportsFormat(String format) {
    return format.equals(FORMAT);
  }

  @Override
  public Catalog connect(OptionValues options, PluginContext context) {
    return SqlCatalog.connect(options, context);
  }
}
