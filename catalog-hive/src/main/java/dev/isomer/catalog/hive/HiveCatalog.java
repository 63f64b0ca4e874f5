package dev.isomer.catalog.hive;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.isomer.catalog.hive.FieldIds.Table;
import dev.isomer.catalog.hive.MetastoreException.Kind;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.catalog.Catalog;
import dev.isomer.spi.catalog.CatalogCutover;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.CatalogPartitions;
import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.catalog.EntryStatus;
import dev.isomer.spi.catalog.RegisteredEntry;
import dev.isomer.spi.catalog.metastore.EntryParameters;
import dev.isomer.spi.catalog.metastore.MetastoreRegistrar;
import dev.isomer.spi.option.OptionValues;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A Hive Metastore. */
final class HiveCatalog implements Catalog, CatalogCutover {
  private static final RetryPolicy<Object> CONFLICT_RETRY_POLICY =
      RetryPolicy.builder()
          .handleIf(failure -> failure instanceof MetastoreException e && e.hasKind(Kind.CONFLICT))
          .withMaxAttempts(8)
          .withBackoff(Duration.ofMillis(50), Duration.ofSeconds(2))
          .withJitter(0.5)
          .build();

  /** A metastore's authorizers all throw MetaException, which has only a message. */
  private static final Pattern ACCESS_DENIED_MESSAGE =
      Pattern.compile("(?i)AccessControlException|AuthorizationException|permission denied");

  private final MetastoreClient client;

  private HiveCatalog(MetastoreClient client) {
    this.client = client;
  }

  static Catalog connect(OptionValues options) {
    String uris =
        options
            .get(HiveCatalogPlugin.URI)
            .orElseThrow(
                () ->
                    new IsomerException(
                        "The Hive Metastore has no address.",
                        "Give --hive-uri thrift://HOST:PORT."));
    return new HiveCatalog(new MetastoreClient(uris, KerberosLogin.fromOptions(options)));
  }

  @Override
  public Optional<RegisteredEntry> loadEntry(CatalogIdentifier identifier) {
    return callMetastore("look up", identifier, getTable(identifier)::loadIfPresent)
        .map(table -> toRegisteredEntry(identifier, table));
  }

  @Override
  public List<RegisteredEntry> listEntries(String database) {
    Function<String, CatalogIdentifier> toIdentifier =
        name -> new CatalogIdentifier(HiveCatalogPlugin.NAME, database, name);
    return callMetastore(
            "list", toIdentifier.apply("*"), new HiveDatabase(client, database)::loadTables)
        .stream()
        .map(table -> toRegisteredEntry(toIdentifier.apply(table.getString(Table.NAME)), table))
        .toList();
  }

  private RegisteredEntry toRegisteredEntry(CatalogIdentifier identifier, ThriftStruct table) {
    PartitionLoader loader =
        new PartitionLoader(
            getTable(identifier), HiveTableConverter.getStorageFormat(table).serdeLibrary());
    return new RegisteredEntry(
        identifier,
        HiveTableConverter.toEntry(table, new CatalogPartitions("", loader)),
        findOwner(table));
  }

  /** A record, so that two reads of an unchanged table give equal entries. */
  private record PartitionLoader(HiveTable table, String serdeLibrary)
      implements Supplier<Map<List<String>, Location>> {
    @Override
    public Map<List<String>, Location> get() {
      return callMetastore(
          "list the partitions of",
          table.identifier(),
          () -> new HivePartitions(table).loadLocations(serdeLibrary));
    }
  }

  private static Optional<EntryOwner> findOwner(ThriftStruct table) {
    return EntryParameters.findOwner(table.getStringMap(Table.PARAMETERS));
  }

  @Override
  public void registerTable(CatalogIdentifier identifier, CatalogTarget target) {
    runWithRetries(
        "register",
        identifier,
        isRetry -> createRegistrar(identifier, target).registerTarget(isRetry));
  }

  @Override
  public EntryStatus checkEntry(CatalogIdentifier identifier, CatalogTarget target) {
    return callMetastore("check", identifier, createRegistrar(identifier, target)::checkEntry);
  }

  private MetastoreRegistrar<?, ?> createRegistrar(
      CatalogIdentifier identifier, CatalogTarget target) {
    // Newer metastores allow more characters, but Spark could not open such a table.
    if (!HiveTableConverter.VALID_NAME.matcher(identifier.table()).matches()) {
      throw new RefusedException(
          "\"%s\" cannot name a Hive table, which takes 1 to 128 letters, digits and underscores."
              .formatted(identifier.table()),
          "Change --catalog-name.");
    }
    return new MetastoreRegistrar<>(
        new HiveTargetEntry(getTable(identifier), target.getOwner()), target);
  }

  @Override
  public boolean dropEntry(CatalogIdentifier identifier, EntryOwner owner) {
    HiveTable table = getTable(identifier);
    return callWithRetries(
        "drop",
        identifier,
        isRetry -> {
          Optional<ThriftStruct> owned =
              table.loadIfPresent().filter(stored -> findOwner(stored).equals(Optional.of(owner)));
          owned.ifPresent(table::drop);
          return owned.isPresent();
        });
  }

  @Override
  public Optional<CatalogCutover> getCutover() {
    return Optional.of(this);
  }

  /** A conflict is not retried: it may be a commit to the source that the new table lacks. */
  @Override
  public void commitCutover(
      CatalogIdentifier identifier, CatalogTarget target, List<String> formatParameterPrefixes) {
    callMetastore(
        "repoint",
        identifier,
        () -> {
          new HiveCutover(getTable(identifier)).commitCutover(target, formatParameterPrefixes);
          return identifier;
        });
  }

  @Override
  public void revertCutover(CatalogIdentifier identifier) {
    runWithRetries(
        "restore", identifier, isRetry -> new HiveCutover(getTable(identifier)).revertCutover());
  }

  private HiveTable getTable(CatalogIdentifier identifier) {
    return new HiveTable(client, identifier);
  }

  private static void runWithRetries(
      String verb, CatalogIdentifier identifier, Consumer<Boolean> operation) {
    callWithRetries(
        verb,
        identifier,
        isRetry -> {
          operation.accept(isRetry);
          return identifier;
        });
  }

  /** {@code operation} receives whether an earlier attempt ended in a conflict. */
  private static <T> T callWithRetries(
      String verb, CatalogIdentifier identifier, Function<Boolean, T> operation) {
    return callMetastore(
        verb,
        identifier,
        () ->
            Failsafe.with(CONFLICT_RETRY_POLICY)
                .get(attempt -> operation.apply(attempt.isRetry())));
  }

  private static <T> T callMetastore(
      String verb, CatalogIdentifier identifier, Supplier<T> operation) {
    try {
      return operation.get();
    } catch (MetastoreException e) {
      String message = IsomerException.describeFailure(e);
      String problem =
          "The Hive Metastore could not %s %s: %s.".formatted(verb, identifier, message);
      if (e.hasKind(Kind.CONFLICT)) {
        throw new IsomerException(ErrorCode.CONFLICT, problem, "Run the command again.", e);
      } else if (ACCESS_DENIED_MESSAGE.matcher(message).find()) {
        throw new IsomerException(
            ErrorCode.ACCESS_DENIED, problem, "Grant access to the table and its location.", e);
      }
      throw new IsomerException(problem, "The metastore's log has the details.", e);
    }
  }

  @Override
  public void close() {
    client.close();
  }
}
