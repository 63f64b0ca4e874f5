package dev.isomer.catalog.hive;

import dev.isomer.catalog.hive.MetastoreException.Kind;
import dev.isomer.model.IsomerException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The requests for one database. */
record HiveDatabase(MetastoreClient client, String name) {
  private static final int BATCH_SIZE = 100;

  /** Throws IsomerException if the database does not exist. */
  String loadLocation() {
    try {
      return client
          .callForStruct(MetastoreMethod.GET_DATABASE, name)
          .getString(FieldIds.Database.LOCATION);
    } catch (MetastoreException e) {
      if (e.hasKind(Kind.NOT_FOUND)) {
        throw new IsomerException(
            "The Hive Metastore has no database " + name + ".",
            "Check the name and --hive-uri. Isomer creates no databases.");
      }
      throw e;
    }
  }

  /** Returns the database's tables and views, in order of their names. */
  List<ThriftStruct> loadTables() {
    List<String> names =
        client
            .call(MetastoreMethod.GET_TABLE_NAMES, name)
            .getStrings(MetastoreConnection.RETURN_VALUE)
            .stream()
            .sorted()
            .toList();
    if (names.isEmpty()) {
      // A missing database is listed like an empty one.
      loadLocation();
    }
    List<ThriftStruct> tables = new ArrayList<>();
    for (List<String> batch : splitIntoBatches(names)) {
      ThriftStruct request =
          ThriftStruct.of(name, ThriftStruct.toStringList(batch), HiveTable.CAPABILITIES);
      client.callForStruct(MetastoreMethod.GET_TABLES, request).getStructs(1).stream()
          .sorted(Comparator.comparing(table -> table.getString(FieldIds.Table.NAME)))
          .forEach(tables::add);
    }
    return tables;
  }

  /** Splits {@code items} so that no request exceeds a metastore's timeout or message size. */
  static <T> List<List<T>> splitIntoBatches(List<T> items) {
    List<List<T>> batches = new ArrayList<>();
    for (int start = 0; start < items.size(); start += BATCH_SIZE) {
      batches.add(items.subList(start, Math.min(start + BATCH_SIZE, items.size())));
    }
    return batches;
  }
}
