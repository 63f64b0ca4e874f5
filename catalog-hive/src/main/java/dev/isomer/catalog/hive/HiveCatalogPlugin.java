package dev.isomer.catalog.hive;

import dev.isomer.model.Location;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.Catalog;
import dev.isomer.spi.catalog.CatalogPlugin;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionType;
import dev.isomer.spi.option.OptionValues;
import java.util.List;

/** The Hive Metastore, in versions 2.3 to 4.0. */
public final class HiveCatalogPlugin implements CatalogPlugin {
  static final String NAME = "hive";

  static final OptionKey<String> DATABASE =
      OptionKey.ofTable(
          "hive-database",
          OptionType.ofString("NAME"),
          "Register each target in this Hive Metastore database.");

  static final OptionKey<String> URI =
      OptionKey.ofProcess(
          "hive-uri",
          OptionType.ofString("URI"),
          "The Hive Metastore, as thrift://HOST:PORT. Commas separate its replicas.");

  static final OptionKey<String> PRINCIPAL =
      OptionKey.ofProcess(
          "hive-principal",
          OptionType.ofString("NAME"),
          "The metastore's Kerberos principal, such as hive/_HOST@REALM.");

  static final OptionKey<String> CLIENT_PRINCIPAL =
      OptionKey.ofProcess(
          "hive-client-principal",
          OptionType.ofString("NAME"),
          "Isomer's Kerberos principal (default: that of the ticket cache).");

  static final OptionKey<Location> KEYTAB =
      OptionKey.ofProcess(
          "hive-keytab", OptionType.ofLocation("FILE"), "The keytab of --hive-client-principal.");

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public List<OptionKey<?>> getOptions() {
    return List.of(DATABASE, URI, PRINCIPAL, CLIENT_PRINCIPAL, KEYTAB);
  }

  @Override
  public OptionKey<String> getNamespaceOption() {
    return DATABASE;
  }

  @Override
  public boolean supportsFormat(String format) {
    return true;
  }

  @Override
  public Catalog connect(OptionValues options, PluginContext context) {
    return HiveCatalog.connect(options);
  }
}
