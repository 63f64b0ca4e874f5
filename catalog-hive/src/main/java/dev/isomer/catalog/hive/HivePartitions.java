package dev.isomer.catalog.hive;

import dev.isomer.catalog.hive.FieldIds.Descriptor;
import dev.isomer.catalog.hive.FieldIds.Partition;
import dev.isomer.catalog.hive.FieldIds.Serde;
import dev.isomer.catalog.hive.FieldIds.Table;
import dev.isomer.catalog.hive.MetastoreException.Kind;
import dev.isomer.common.hive.HiveParameters;
import dev.isomer.common.hive.HivePaths;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The requests for the partitions of one table. */
record HivePartitions(HiveTable table) {
  /**
   * Returns each partition's location, keyed by its values.
   *
   * @throws RefusedException if a partition's SerDe is not {@code serdeLibrary}
   */
  Map<List<String>, Location> loadLocations(String serdeLibrary) {
    Map<List<String>, Location> locationsByValues = new HashMap<>();
    forEachPartition(
        partition -> {
          List<String> values = partition.getStrings(Partition.VALUES);
          String library =
              partition
                  .getStruct(Partition.DESCRIPTOR)
                  .getStruct(Descriptor.SERDE)
                  .getString(Serde.LIBRARY);
          Optional<Location> location = findLocation(partition);
          if (location.isEmpty() || !library.equals(serdeLibrary)) {
            throw new RefusedException(
                "The partition %s of %s has %s."
                    .formatted(
                        values,
                        table.identifier(),
                        location.isEmpty()
                            ? "no absolute location"
                            : "the SerDe " + library + ", unlike its table"),
                "Rewrite that partition with INSERT OVERWRITE, or drop it.");
          }
          locationsByValues.put(values, location.get());
        });
    return locationsByValues;
  }

  /** Makes the partitions of the table {@code definition} equal to {@code locationsByValues}. */
  void syncLocations(ThriftStruct definition, Map<List<String>, Location> locationsByValues) {
    Map<List<String>, Location> missingPartitions = new HashMap<>();
    // A metastore has one name for the null and the empty value, and would reject the second.
    locationsByValues.forEach(
        (values, location) ->
            missingPartitions.merge(
                values.stream()
                    .map(value -> value.isEmpty() ? HivePaths.NULL_PARTITION_VALUE : value)
                    .toList(),
                location,
                (first, second) -> first.compareTo(second) > 0 ? first : second));
    forEachPartition(
        partition -> {
          List<String> values = partition.getStrings(Partition.VALUES);
          if (!missingPartitions.remove(values, findLocation(partition).orElse(null))) {
            dropPartition(values);
          }
        });
    for (List<Map.Entry<List<String>, Location>> batch :
        HiveDatabase.splitIntoBatches(List.copyOf(missingPartitions.entrySet()))) {
      List<ThriftStruct> partitions =
          batch.stream()
              .map(entry -> createPartition(definition, entry.getKey(), entry.getValue()))
              .toList();
      boolean ifNotExists = true;
      boolean needResult = false;
      ThriftStruct request =
          ThriftStruct.of(
              table.getDatabaseName(),
              table.getName(),
              ThriftStruct.toStructList(partitions),
              ifNotExists,
              needResult);
      table.client().call(MetastoreMethod.ADD_PARTITIONS, request);
    }
  }

  /** Sets the input format of every partition that has another one. */
  void setInputFormat(String inputFormat) {
    forEachBatch(
        batch -> {
          List<ThriftStruct> changed = new ArrayList<>();
          for (ThriftStruct partition : batch) {
            ThriftStruct descriptor = partition.getStruct(Partition.DESCRIPTOR);
            if (!descriptor.getString(Descriptor.INPUT_FORMAT).equals(inputFormat)) {
              changed.add(
                  partition.with(
                      Partition.DESCRIPTOR, descriptor.with(Descriptor.INPUT_FORMAT, inputFormat)));
            }
          }
          if (!changed.isEmpty()) {
            table
                .client()
                .call(
                    MetastoreMethod.ALTER_PARTITIONS,
                    table.getDatabaseName(),
                    table.getName(),
                    ThriftStruct.toStructList(changed),
                    ThriftStruct.of(ThriftStruct.toStringMap(HiveTable.SKIP_STATISTICS)));
          }
        });
  }

  private ThriftStruct createPartition(
      ThriftStruct definition, List<String> values, Location location) {
    ThriftStruct descriptor = definition.getStruct(Table.DESCRIPTOR);
    String locationText =
        HiveLocations.formatLocation(location, () -> descriptor.getString(Descriptor.LOCATION));
    return ThriftStruct.EMPTY
        .with(Partition.VALUES, ThriftStruct.toStringList(values))
        .with(Partition.DATABASE, table.getDatabaseName())
        .with(Partition.TABLE, table.getName())
        .with(Partition.DESCRIPTOR, descriptor.with(Descriptor.LOCATION, locationText))
        .with(Partition.PARAMETERS, ThriftStruct.toStringMap(Map.of()));
  }

  private void dropPartition(List<String> values) {
    try {
      boolean deleteData = false;
      table
          .client()
          .call(
              MetastoreMethod.DROP_PARTITION,
              table.getDatabaseName(),
              table.getName(),
              ThriftStruct.toStringList(values),
              deleteData);
    } catch (MetastoreException e) {
      if (!e.hasKind(Kind.NOT_FOUND)) {
        throw e;
      }
    }
  }

  private static Optional<Location> findLocation(ThriftStruct partition) {
    return HiveParameters.parseLocation(
        partition.getStruct(Partition.DESCRIPTOR).getString(Descriptor.LOCATION));
  }

  private void forEachPartition(Consumer<ThriftStruct> action) {
    forEachBatch(batch -> batch.forEach(action));
  }

  private void forEachBatch(Consumer<List<ThriftStruct>> action) {
    MetastoreClient client = table.client();
    short noLimit = -1;
    List<String> names =
        client
            .call(
                MetastoreMethod.GET_PARTITION_NAMES,
                table.getDatabaseName(),
                table.getName(),
                noLimit)
            .getStrings(MetastoreConnection.RETURN_VALUE);
    for (List<String> batch : HiveDatabase.splitIntoBatches(names)) {
      action.accept(
          client
              .call(
                  MetastoreMethod.GET_PARTITIONS,
                  table.getDatabaseName(),
                  table.getName(),
                  ThriftStruct.toStringList(batch))
              .getStructs(MetastoreConnection.RETURN_VALUE));
    }
  }
}
