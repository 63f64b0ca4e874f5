package dev.isomer.catalog.glue;

import dev.isomer.aws.AwsClients;
import dev.isomer.common.hive.HiveParameters;
import dev.isomer.model.IsomerException;
import dev.isomer.spi.catalog.Catalog;
import dev.isomer.spi.catalog.CatalogCutover;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.catalog.EntryStatus;
import dev.isomer.spi.catalog.RegisteredEntry;
import dev.isomer.spi.option.OptionValues;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.GlueClientBuilder;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableOptimizerType;

/** The AWS Glue Data Catalog. */
public final class GlueCatalog implements Catalog, CatalogCutover {
  /** Glue's rate limits are low and per account, so all tables share a few connections. */
  private static final int MAX_CONNECTIONS = 8;

  private static final String PERMISSIONS = "the Glue actions listed in docs/storage.md";

  private final GlueClient glue;
  private final @Nullable String catalogId;

  private GlueCatalog(GlueClient glue, @Nullable String catalogId) {
    this.glue = glue;
    this.catalogId = catalogId;
  }

  static Catalog connect(OptionValues options) {
    GlueClientBuilder builder =
        GlueClient.builder()
            .credentialsProvider(AwsClients.createCredentialsProvider())
            .httpClientBuilder(AwsClients.newHttpClientBuilder(MAX_CONNECTIONS))
            .overrideConfiguration(
                settings ->
                    settings
                        .addExecutionInterceptor(new UnimplementedOperationInterceptor())
                        .retryStrategy(AwsClients.createRetryStrategy(AwsClients.INITIAL_BACKOFF)))
            .region(
                AwsClients.findRegion()
                    .orElseThrow(
                        () ->
                            new IsomerException(
                                "Glue needs an AWS region, and none is set.",
                                "Set AWS_REGION, or a region in the AWS profile.")));
    options.get(GlueCatalogPlugin.ENDPOINT).ifPresent(builder::endpointOverride);
    return new GlueCatalog(builder.build(), options.get(GlueCatalogPlugin.CATALOG_ID).orElse(null));
  }

  @Override
  public Optional<RegisteredEntry> loadEntry(CatalogIdentifier identifier) {
    return callGlue("look up", identifier, GlueTable::loadIfPresent)
        .map(table -> GlueTableConverter.toRegisteredEntry(identifier, table));
  }

  @Override
  public List<RegisteredEntry> listEntries(String database) {
    try {
      return glue
          .getTablesPaginator(request -> request.catalogId(catalogId).databaseName(database))
          .stream()
          .flatMap(page -> page.tableList().stream())
          .map(
              table ->
                  GlueTableConverter.toRegisteredEntry(
                      new CatalogIdentifier(GlueCatalogPlugin.NAME, database, table.name()), table))
          .toList();
    } catch (SdkException e) {
      throw translateException(
          "list", new CatalogIdentifier(GlueCatalogPlugin.NAME, database, "*"), e);
    }
  }

  @Override
  public List<String> loadSourceWarnings(CatalogIdentifier identifier) {
    GlueTable glueTable = new GlueTable(glue, catalogId, identifier);
    try {
      Table table = glueTable.load();
      if (table.parameters().containsKey(HiveParameters.METADATA_LOCATION)
          && glueTable.isOptimizerEnabled(table, TableOptimizerType.ORPHAN_FILE_DELETION)) {
        return List.of(
            identifier
                + " has Glue's orphan file deletion enabled, which deletes the files of targets in its directory."
                + " Their readers then fail until the next sync. Disable that optimizer.");
      }
    } catch (SdkException ignored) {
      // Reading a source does not require the permission glue:GetTableOptimizer.
    }
    return List.of();
  }

  @Override
  public void registerTable(CatalogIdentifier identifier, CatalogTarget target) {
    runGlue(
        "register",
        normalizeIdentifier(identifier),
        table -> new GlueRegistrar(table, target).register());
  }

  @Override
  public EntryStatus checkEntry(CatalogIdentifier identifier, CatalogTarget target) {
    return callGlue(
        "check",
        normalizeIdentifier(identifier),
        table -> new GlueRegistrar(table, target).checkEntry());
  }

  @Override
  public boolean dropEntry(CatalogIdentifier identifier, EntryOwner owner) {
    boolean isOwned =
        loadEntry(identifier).flatMap(RegisteredEntry::owner).equals(Optional.of(owner));
    if (isOwned) {
      runGlue("drop", identifier, GlueTable::delete);
    }
    return isOwned;
  }

  @Override
  public Optional<CatalogCutover> getCutover() {
    return Optional.of(this);
  }

  @Override
  public void commitCutover(
      CatalogIdentifier identifier, CatalogTarget target, List<String> formatParameterPrefixes) {
    runGlue(
        "repoint",
        identifier,
        table -> new GlueCutover(table).commitCutover(target, formatParameterPrefixes));
  }

  @Override
  public void revertCutover(CatalogIdentifier identifier) {
    runGlue("restore", identifier, table -> new GlueCutover(table).revertCutover());
  }

  private static CatalogIdentifier normalizeIdentifier(CatalogIdentifier identifier) {
    return new CatalogIdentifier(
        identifier.catalog(),
        GlueLimits.validateDatabaseName(identifier.namespace()),
        GlueLimits.validateTableName(identifier.table()));
  }

  private void runGlue(String verb, CatalogIdentifier identifier, Consumer<GlueTable> operation) {
    callGlue(
        verb,
        identifier,
        table -> {
          operation.accept(table);
          return table;
        });
  }

  private <T> T callGlue(
      String verb, CatalogIdentifier identifier, Function<GlueTable, T> operation) {
    try {
      return operation.apply(new GlueTable(glue, catalogId, identifier));
    } catch (SdkException e) {
      throw translateException(verb, identifier, e);
    }
  }

  private static IsomerException translateException(
      String verb, CatalogIdentifier name, SdkException failure) {
    IsomerException translated =
        AwsClients.translateException(verb + " " + name, PERMISSIONS, failure);
    return failure instanceof EntityNotFoundException
        ? new IsomerException(
            translated.getProblem(),
            "Check the name, the region and the catalog id. Isomer creates no databases.",
            failure)
        : translated;
  }

  @Override
  public void close() {
    glue.close();
  }
}
