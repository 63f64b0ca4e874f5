package dev.isomer.catalog.iceberg;

import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.Catalog;
import dev.isomer.spi.catalog.CatalogPlugin;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionScope;
import dev.isomer.spi.option.OptionType;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.option.Secret;
import dev.isomer.spi.storage.CredentialsVendor;
import java.net.URI;
import java.util.List;
import java.util.Map;

/** An Iceberg REST catalog. */
public final class RestCatalogPlugin implements CatalogPlugin {
  static final String NAME = "rest";
  static final String FORMAT = "iceberg";

  static final OptionKey<String> NAMESPACE =
      OptionKey.ofTable(
          "rest-namespace",
          OptionType.ofString("NAME"),
          "Commit the Iceberg target to this namespace of the --rest-uri catalog.");

  static final OptionKey<URI> SERVER_URI =
      OptionKey.ofProcess("rest-uri", OptionType.ofUrl(), "An Iceberg REST catalog.");

  static final OptionKey<Map<String, String>> PROPERTIES =
      OptionKey.ofProcess(
          "rest-property",
          OptionType.ofMap(),
          "A setting of Iceberg's REST client, such as warehouse or scope.");

  static final OptionKey<Boolean> DATA_PATH =
      OptionKey.ofFlag(
          "rest-data-path",
          OptionScope.PROCESS,
          "Set write.data.path of REST entries to the source's directory, so that Polaris vends credentials for the data files.");

  static final OptionKey<Secret> TOKEN =
      OptionKey.ofProcess(
          "rest-token", OptionType.ofSecret(), "A bearer token for the REST catalog.");

  static final OptionKey<Secret> CREDENTIAL =
      OptionKey.ofProcess(
          "rest-credential",
          OptionType.ofSecret(),
          "An OAuth2 client, as ID:SECRET, for the REST catalog.");

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public List<OptionKey<?>> getOptions() {
    return List.of(
        NAMESPACE, SERVER_URI, PROPERTIES, DATA_PATH, TOKEN, CREDENTIAL, CredentialsVendor.OPTION);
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
  public List<String> getRegistrationNotes() {
    return List.of(
        "Readers need their own storage credentials: those that a REST catalog vends cover only the"
            + " target's directory, and the data files are outside it. For Polaris, see --rest-data-path.");
  }

  @Override
  public Catalog connect(OptionValues options, PluginContext context) {
    return RestCatalog.connect(options, context.storage());
  }
}
