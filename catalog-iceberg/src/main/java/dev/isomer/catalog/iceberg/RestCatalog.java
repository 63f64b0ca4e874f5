package dev.isomer.catalog.iceberg;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.catalog.Catalog;
import dev.isomer.spi.catalog.CatalogCutover;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.CatalogSchema;
import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.catalog.EntryStatus;
import dev.isomer.spi.catalog.MetadataFile;
import dev.isomer.spi.catalog.RegisteredEntry;
import dev.isomer.spi.catalog.SourceEntry;
import dev.isomer.spi.catalog.StorageFormat;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.storage.CredentialsVendor;
import dev.isomer.spi.storage.CredentialsVendor.VendedCredentials;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SessionCatalog.SessionContext;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/** A catalog that implements Iceberg's REST protocol. */
public final class RestCatalog implements Catalog, CatalogCutover {
  /** Reloading the entry also determines whether a commit with an unknown outcome was applied. */
  private static final RetryPolicy<Object> CONFLICT_RETRY_POLICY =
      RetryPolicy.builder()
          .handle(
              List.of(
                  CommitFailedException.class,
                  CommitStateUnknownException.class,
                  AlreadyExistsException.class))
          .withMaxAttempts(8)
          .withBackoff(Duration.ofMillis(50), Duration.ofSeconds(2))
          .withJitter(0.5)
          .build();

  private static final String SOURCE_PROPERTY = "isomer.source";

  private final SessionContext session = SessionContext.createEmpty();
  private final RestConnection connection;
  private final Storage storage;
  private final boolean setsDataPath;

  private RestCatalog(RestConnection connection, Storage storage, boolean setsDataPath) {
    this.setsDataPath = setsDataPath;
    this.connection = connection;
    this.storage = storage;
  }

  static Catalog connect(OptionValues options, Storage storage) {
    RestCatalog catalog =
        new RestCatalog(
            RestConnection.of(options), storage, options.isSet(RestCatalogPlugin.DATA_PATH));
    catalog.callCatalog(
        "connect to the catalog at " + catalog.connection.getHost(), catalog.connection::getClient);
    return catalog;
  }

  @Override
  public Optional<RegisteredEntry> loadEntry(CatalogIdentifier identifier) {
    return callCatalog("look up " + identifier, () -> loadIfPresent(identifier))
        .map(operations -> toRegisteredEntry(identifier, operations.current()));
  }

  @Override
  public Optional<SourceEntry> loadSourceEntry(CatalogIdentifier identifier) {
    try (AccessDelegation delegation = AccessDelegation.open()) {
      Optional<RegisteredEntry> entry = loadEntry(identifier);
      Optional<CredentialsVendor> vendor =
          delegation
              .findCredentials()
              .map(
                  initial -> new RestCredentialsVendor(initial, () -> loadCredentials(identifier)));
      return entry.map(registered -> new SourceEntry(registered, vendor));
    } catch (IsomerException e) {
      if (e.isRetryable() || e.getCause() instanceof NotAuthorizedException) {
        throw e;
      }
      // Polaris fails the entire request if it cannot, or may not, vend credentials.
      return loadEntry(identifier).map(SourceEntry::withoutCredentials);
    }
  }

  private VendedCredentials loadCredentials(CatalogIdentifier identifier) {
    try (AccessDelegation delegation = AccessDelegation.open()) {
      callCatalog(
          "obtain storage credentials for " + identifier, () -> loadTableOperations(identifier));
      return delegation
          .findCredentials()
          .orElseThrow(
              () ->
                  new IsomerException(
                      ErrorCode.ACCESS_DENIED,
                      "The catalog no longer vends storage credentials for " + identifier + ".",
                      "Check what the catalog grants on the table."));
    }
  }

  @Override
  public List<RegisteredEntry> listEntries(String namespace) {
    return callCatalog(
            "list " + new CatalogIdentifier(RestCatalogPlugin.NAME, namespace, "*"),
            () -> connection.getClient().listTables(session, toNamespace(namespace)))
        .stream()
        .flatMap(
            table ->
                loadEntry(new CatalogIdentifier(RestCatalogPlugin.NAME, namespace, table.name()))
                    .stream())
        .toList();
  }

  /** Omits the columns, which are in the metadata file. */
  private static RegisteredEntry toRegisteredEntry(
      CatalogIdentifier identifier, TableMetadata metadata) {
    Location location = Location.of(metadata.location());
    CatalogEntry entry =
        CatalogEntry.of(
            location,
            CatalogSchema.EMPTY,
            Map.of(CatalogEntry.TABLE_TYPE, RestCatalogPlugin.FORMAT),
            StorageFormat.NONE);
    if (metadata.metadataFileLocation() != null) {
      entry = entry.withMetadataFile(MetadataFile.of(Location.of(metadata.metadataFileLocation())));
    }
    return new RegisteredEntry(
        identifier,
        entry,
        SnapshotReplicator.isTarget(metadata)
            ? Optional.of(new EntryOwner(RestCatalogPlugin.FORMAT, location))
            : Optional.empty());
  }

  @Override
  public void registerTable(CatalogIdentifier identifier, CatalogTarget target) {
    if (connection.isGlueEndpoint()) {
      throw new RefusedException(
          "Glue's REST endpoint cannot register tables.",
          "Give --glue-database instead of --rest-namespace.");
    }
    callCatalog(
        "register " + identifier,
        () -> {
          Failsafe.with(CONFLICT_RETRY_POLICY).run(() -> syncEntry(identifier, target));
          return identifier;
        });
  }

  @Override
  public EntryStatus checkEntry(CatalogIdentifier identifier, CatalogTarget target) {
    TableMetadata metadata =
        callCatalog("check " + identifier, () -> loadIfPresent(identifier))
            .map(TableOperations::current)
            .orElse(null);
    if (metadata == null) {
      return EntryStatus.MISSING;
    } else if (!toRegisteredEntry(identifier, metadata)
        .owner()
        .equals(Optional.of(target.getOwner()))) {
      return EntryStatus.FOREIGN;
    } else if (SnapshotReplicator.hasExternalCommit(metadata)) {
      return EntryStatus.MODIFIED;
    }
    Location file = target.loadEntry().metadataFile().orElseThrow().committedLocation();
    return SnapshotReplicator.isCurrent(metadata, MetadataFiles.readMetadata(storage, file))
        ? EntryStatus.CURRENT
        : EntryStatus.STALE;
  }

  @Override
  public boolean dropEntry(CatalogIdentifier identifier, EntryOwner owner) {
    return loadEntry(identifier).flatMap(RegisteredEntry::owner).equals(Optional.of(owner))
        && callCatalog(
            "drop " + identifier,
            () -> connection.getClient().dropTable(session, toTableIdentifier(identifier)));
  }

  @Override
  public Optional<CatalogCutover> getCutover() {
    return Optional.of(this);
  }

  @Override
  public void commitCutover(
      CatalogIdentifier identifier, CatalogTarget target, List<String> formatParameterPrefixes) {
    runCutoverOperation(identifier, "repoint ", cutover -> cutover.commitCutover(target));
  }

  @Override
  public void revertCutover(CatalogIdentifier identifier) {
    runCutoverOperation(identifier, "restore ", RestCutover::revertCutover);
  }

  @Override
  public void setSourceFenced(CatalogIdentifier identifier, boolean fenced) {
    callCatalog(
        "change gc.enabled of " + identifier,
        () -> {
          loadIfPresent(identifier).ifPresent(entry -> RestSourceFence.setFenced(entry, fenced));
          return identifier;
        });
  }

  private void runCutoverOperation(
      CatalogIdentifier identifier, String verb, Consumer<RestCutover> operation) {
    callCatalog(
        verb + identifier,
        () -> {
          operation.accept(
              new RestCutover(storage, identifier, loadTableOperations(identifier), setsDataPath));
          return identifier;
        });
  }

  private void syncEntry(CatalogIdentifier identifier, CatalogTarget target) {
    Optional<TableOperations> operations = loadIfPresent(identifier);
    MetadataFile file = target.loadEntry().metadataFile().orElseThrow();
    if (operations.isEmpty()) {
      connection
          .getClient()
          .registerTable(session, toTableIdentifier(identifier), file.createIfAbsent().toString());
      addDataPathIfRequested(identifier);
      return;
    }
    SnapshotReplicator.requireManagedEntry(
        identifier, operations.get().current(), target.getOwner().targetLocation());
    TableMetadata targetMetadata = MetadataFiles.readMetadata(storage, file.committedLocation());
    if (!SnapshotReplicator.commitMissingSnapshots(
        operations.get(), setsDataPath ? withDataPath(targetMetadata) : targetMetadata)) {
      replaceEntry(identifier, file.createIfAbsent());
      addDataPathIfRequested(identifier);
    }
  }

  /** The registered file lacks the property, which other catalogs reject. */
  private void addDataPathIfRequested(CatalogIdentifier identifier) {
    if (setsDataPath) {
      TableOperations operations = loadTableOperations(identifier);
      operations.commit(operations.current(), withDataPath(operations.current()));
    }
  }

  private static TableMetadata withDataPath(TableMetadata metadata) {
    String sourceRoot = metadata.properties().get(SOURCE_PROPERTY);
    return sourceRoot == null
        ? metadata
        : TableMetadata.buildFrom(metadata)
            .setProperties(Map.of(TableProperties.WRITE_DATA_LOCATION, sourceRoot))
            .build();
  }

  /** Never drops the entry, because some catalogs purge a dropped table's files. */
  private void replaceEntry(CatalogIdentifier identifier, Location metadataFile) {
    try {
      connection
          .getClient()
          .registerTable(session, toTableIdentifier(identifier), metadataFile.toString(), true);
    } catch (RuntimeException e) {
      throw new IsomerException(
          "The target's snapshots cannot be committed to "
              + identifier
              + ", and the catalog would not replace the entry: "
              + IsomerException.describeFailure(e)
              + ".",
          "Remove the entry without purging its files, then sync again.",
          e);
    }
  }

  private Optional<TableOperations> loadIfPresent(CatalogIdentifier identifier) {
    try {
      return Optional.of(loadTableOperations(identifier));
    } catch (NoSuchTableException ignored) {
      return Optional.empty();
    }
  }

  private TableOperations loadTableOperations(CatalogIdentifier identifier) {
    return ((HasTableOperations)
            connection.getClient().loadTable(session, toTableIdentifier(identifier)))
        .operations();
  }

  private static TableIdentifier toTableIdentifier(CatalogIdentifier identifier) {
    return TableIdentifier.of(toNamespace(identifier.namespace()), identifier.table());
  }

  private static Namespace toNamespace(String namespace) {
    return Namespace.of(namespace.split("\\.", -1));
  }

  private <T> T callCatalog(String operation, Supplier<T> request) {
    try {
      return connection.callWithReauthentication(request);
    } catch (RuntimeException e) {
      String remedy = "Check --rest-uri and the catalog's health, then run the command again.";
      if (e instanceof NotAuthorizedException || e instanceof ForbiddenException) {
        remedy =
            "Check ISOMER_REST_TOKEN or ISOMER_REST_CREDENTIAL, and what the catalog grants them.";
      } else if (e instanceof NoSuchTableException || e instanceof NoSuchNamespaceException) {
        remedy = "Check the name and the warehouse. Isomer creates no namespaces.";
      }
      throw e instanceof IsomerException isomerException
          ? isomerException
          : new IsomerException(
              classifyFailure(e),
              // A response without a body leaves the library's message ending in a colon.
              "Could not "
                  + operation
                  + ": "
                  + IsomerException.describeFailure(e).replaceFirst("[:.]$", "")
                  + ".",
              remedy,
              e);
    }
  }

  private static ErrorCode classifyFailure(RuntimeException failure) {
    if (failure instanceof NotAuthorizedException || failure instanceof ForbiddenException) {
      return ErrorCode.ACCESS_DENIED;
    }
    boolean isUnavailable =
        failure instanceof ServiceUnavailableException
            || failure instanceof ServiceFailureException
            || failure instanceof CommitStateUnknownException
            || (failure instanceof RESTException && failure.getCause() instanceof IOException);
    return isUnavailable ? ErrorCode.UNAVAILABLE : ErrorCode.FAILED;
  }

  @Override
  public void close() {
    connection.close();
  }
}
