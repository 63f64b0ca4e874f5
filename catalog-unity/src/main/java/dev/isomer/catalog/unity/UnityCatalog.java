package dev.isomer.catalog.unity;

import static dev.isomer.catalog.unity.UnityClient.encodeUrlPart;

import dev.isomer.spi.catalog.Catalog;
import dev.isomer.spi.catalog.CatalogCutover;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.catalog.EntryStatus;
import dev.isomer.spi.catalog.RegisteredEntry;
import dev.isomer.spi.catalog.SourceEntry;
import dev.isomer.spi.format.CommitCoordinator;
import dev.isomer.spi.option.OptionValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A Unity Catalog server. Only its Delta tables are sources. */
final class UnityCatalog implements Catalog, CatalogCutover {
  private final UnityClient client;

  private record Page(List<UnityEntry> entries, String nextToken) {}

  private UnityCatalog(UnityClient client) {
    this.client = client;
  }

  /** Returns the interface type, so that verifying the plugin's bytecode loads no other class. */
  static Catalog connect(OptionValues options) {
    return new UnityCatalog(new UnityClient(options));
  }

  @Override
  public Optional<RegisteredEntry> loadEntry(CatalogIdentifier identifier) {
    return getTable(identifier)
        .loadIfPresent()
        .map(entry -> entry.toRegisteredEntry(identifier.namespace()));
  }

  @Override
  public Optional<SourceEntry> loadSourceEntry(CatalogIdentifier identifier) {
    UnityTable table = getTable(identifier);
    return table
        .loadIfPresent()
        .map(
            entry ->
                new SourceEntry(
                    entry.toRegisteredEntry(identifier.namespace()),
                    Optional.of(
                        new UnityCredentialsVendor(
                            table, entry.tableId(), entry.isCatalogManaged()))));
  }

  @Override
  public List<RegisteredEntry> listEntries(String namespace) {
    UnitySchema schema = UnitySchema.parse(namespace);
    String path =
        "tables?catalog_name=%s&schema_name=%s&omit_columns=true&max_results=50"
            .formatted(encodeUrlPart(schema.catalogName()), encodeUrlPart(schema.schemaName()));
    List<RegisteredEntry> entries = new ArrayList<>();
    String pageToken = "";
    do {
      Page page =
          client.sendGet(
              "list " + new CatalogIdentifier(UnityCatalogPlugin.NAME, namespace, "*"),
              pageToken.isEmpty() ? path : path + "&page_token=" + encodeUrlPart(pageToken),
              response ->
                  new Page(
                      response.get("tables").asList().stream().map(UnityEntry::parse).toList(),
                      response.get("next_page_token").asOptionalText().orElse("")));
      page.entries().forEach(entry -> entries.add(entry.toRegisteredEntry(namespace)));
      pageToken = page.nextToken();
    } while (!pageToken.isEmpty());
    return entries;
  }

  @Override
  public Optional<CommitCoordinator> findCommitCoordinator(RegisteredEntry source) {
    return Optional.ofNullable(source.entry().parameters().get(UnityEntry.MANAGED_TABLE_ID))
        .map(tableId -> new UnityCommitCoordinator(getTable(source.identifier()), tableId));
  }

  @Override
  public void registerTable(CatalogIdentifier identifier, CatalogTarget target) {
    getRegistrar(identifier).registerTarget(target);
  }

  @Override
  public EntryStatus checkEntry(CatalogIdentifier identifier, CatalogTarget target) {
    return getRegistrar(identifier).checkEntry(target);
  }

  @Override
  public boolean dropEntry(CatalogIdentifier identifier, EntryOwner owner) {
    UnityTable table = getTable(identifier);
    boolean isOwned = table.loadIfPresent().filter(entry -> entry.isOwnedBy(owner)).isPresent();
    if (isOwned) {
      table.delete();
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
    getRegistrar(identifier).commitCutover(target);
  }

  @Override
  public void revertCutover(CatalogIdentifier identifier) {
    getRegistrar(identifier).revertCutover();
  }

  private UnityTable getTable(CatalogIdentifier identifier) {
    return new UnityTable(client, identifier);
  }

  private UnityRegistrar getRegistrar(CatalogIdentifier identifier) {
    return new UnityRegistrar(getTable(identifier));
  }

  @Override
  public void close() {
    client.close();
  }
}
