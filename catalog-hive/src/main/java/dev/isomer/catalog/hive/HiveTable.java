package dev.isomer.catalog.hive;

import dev.isomer.catalog.hive.FieldIds.Column;
import dev.isomer.catalog.hive.FieldIds.Descriptor;
import dev.isomer.catalog.hive.FieldIds.Table;
import dev.isomer.catalog.hive.MetastoreException.Kind;
import dev.isomer.common.hive.HiveParameters;
import dev.isomer.spi.catalog.CatalogIdentifier;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.thrift.protocol.TType;

/**
 * The requests for one table. A write throws a {@link MetastoreException} of kind {@code CONFLICT}
 * unless the stored table is still its {@code base}.
 */
record HiveTable(MetastoreClient client, CatalogIdentifier identifier) {
  /** Without {@code INSERT_ONLY_TABLES}, one such table would fail the listing of its database. */
  static final ThriftStruct CAPABILITIES =
      ThriftStruct.of(new ThriftStruct.ListValue(TType.LIST, TType.I32, List.of(2)));

  /** Keeps the metastore from listing the files of a table or partition that is written. */
  static final Map<String, String> SKIP_STATISTICS = Map.of("DO_NOT_UPDATE_STATS", "true");

  /** False if the table's Iceberg writers take no lock. */
  static final String LOCK_ENABLED_KEY = "engine.hive.lock-enabled";

  String getDatabaseName() {
    return identifier.namespace().toLowerCase(Locale.ROOT);
  }

  String getName() {
    return identifier.table().toLowerCase(Locale.ROOT);
  }

  HiveDatabase getDatabase() {
    return new HiveDatabase(client, getDatabaseName());
  }

  Optional<ThriftStruct> loadIfPresent() {
    try {
      ThriftStruct request = ThriftStruct.of(getDatabaseName(), getName(), CAPABILITIES);
      return Optional.of(client.callForStruct(MetastoreMethod.GET_TABLE, request).getStruct(1));
    } catch (MetastoreException e) {
      if (e.hasKind(Kind.NOT_FOUND)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  void create(ThriftStruct definition) {
    Map<String, String> parameters =
        HiveParameters.mergeOverrides(definition.getStringMap(Table.PARAMETERS), SKIP_STATISTICS);
    try {
      client.call(
          MetastoreMethod.CREATE_TABLE, definition.withStringMap(Table.PARAMETERS, parameters));
    } catch (MetastoreException e) {
      // Concurrent creations can also collide on a unique key of the metastore's database.
      if (loadIfPresent().isPresent()) {
        throw createConflictException();
      }
      getDatabase().loadLocation();
      throw e;
    }
  }

  /** {@code definition} must have the partition keys of {@code base}. */
  void update(ThriftStruct base, ThriftStruct definition) {
    runIfUnchanged(
        base,
        isLocked -> {
          // As in Iceberg, the condition replaces the lock. On Derby, 4.0.1 fails every conditional
          // alter.
          boolean isConditional =
              !isLocked
                  || "false"
                      .equalsIgnoreCase(base.getStringMap(Table.PARAMETERS).get(LOCK_ENABLED_KEY));
          try {
            sendAlterRequest(base, definition, isConditional);
          } catch (MetastoreException e) {
            if (!e.hasKind(Kind.INVALID)) {
              throw e;
            }
            // A metastore compares column types by position, so it rejects most dropped columns.
            // It accepts any shorter list, and then any longer one.
            ThriftStruct truncated = truncateColumns(definition, base);
            sendAlterRequest(base, truncated, isConditional);
            sendAlterRequest(truncated, definition, isConditional);
          }
        });
  }

  /** Drops and creates the table, since no metastore can alter partition keys. Not atomic. */
  void replace(ThriftStruct base, ThriftStruct definition) {
    runIfUnchanged(
        base,
        isLocked -> {
          dropTable();
          create(definition);
        });
  }

  void drop(ThriftStruct base) {
    runIfUnchanged(base, isLocked -> dropTable());
  }

  /** {@code write} receives whether the table is locked. */
  private void runIfUnchanged(ThriftStruct base, Consumer<Boolean> write) {
    new HiveTableLock(this, HiveTableLock.DEFAULT_TIMEOUT)
        .runLocked(
            isLocked -> {
              if (!loadIfPresent().equals(Optional.of(base))) {
                throw createConflictException();
              }
              write.accept(isLocked);
            });
  }

  /** Only Hive 2.3.10 and 4.0 check the condition. */
  private void sendAlterRequest(ThriftStruct base, ThriftStruct definition, boolean isConditional) {
    Map<String, String> context = new HashMap<>(SKIP_STATISTICS);
    String metadataFile = base.getStringMap(Table.PARAMETERS).get(HiveParameters.METADATA_LOCATION);
    // The condition is an update of the parameter's row, so the parameter must remain.
    if (isConditional
        && metadataFile != null
        && definition
            .getStringMap(Table.PARAMETERS)
            .containsKey(HiveParameters.METADATA_LOCATION)) {
      context.put("expected_parameter_key", HiveParameters.METADATA_LOCATION);
      context.put("expected_parameter_value", metadataFile);
    }
    try {
      client.call(
          MetastoreMethod.ALTER_TABLE,
          getDatabaseName(),
          getName(),
          definition,
          ThriftStruct.of(ThriftStruct.toStringMap(context)));
    } catch (MetastoreException e) {
      throw String.valueOf(e.getMessage()).contains("The table has been modified")
          ? createConflictException()
          : e;
    }
  }

  private void dropTable() {
    try {
      boolean deleteData = false;
      client.call(MetastoreMethod.DROP_TABLE, getDatabaseName(), getName(), deleteData);
    } catch (MetastoreException e) {
      // A concurrent request, or an attempt whose response was lost, has dropped it.
      if (!e.hasKind(Kind.NOT_FOUND)) {
        throw e;
      }
    }
  }

  /** Retains the leading columns that have the same types as in {@code base}. */
  private static ThriftStruct truncateColumns(ThriftStruct definition, ThriftStruct base) {
    ThriftStruct descriptor = definition.getStruct(Table.DESCRIPTOR);
    List<ThriftStruct> columns = descriptor.getStructs(Descriptor.COLUMNS);
    List<ThriftStruct> baseColumns =
        base.getStruct(Table.DESCRIPTOR).getStructs(Descriptor.COLUMNS);
    int count = 0;
    while (count < Math.min(columns.size(), baseColumns.size())
        && columns
            .get(count)
            .getString(Column.TYPE)
            .equals(baseColumns.get(count).getString(Column.TYPE))) {
      count++;
    }
    return definition.with(
        Table.DESCRIPTOR,
        descriptor.with(Descriptor.COLUMNS, ThriftStruct.toStructList(columns.subList(0, count))));
  }

  private static MetastoreException createConflictException() {
    return new MetastoreException(Kind.CONFLICT, "another client has changed the table");
  }
}
