package dev.isomer.catalog.hive;

import dev.isomer.catalog.hive.FieldIds.Column;
import dev.isomer.catalog.hive.FieldIds.Descriptor;
import dev.isomer.catalog.hive.FieldIds.Serde;
import dev.isomer.catalog.hive.FieldIds.Table;
import dev.isomer.common.hive.HiveParameters;
import dev.isomer.model.Location;
import dev.isomer.spi.catalog.CatalogColumn;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogPartitions;
import dev.isomer.spi.catalog.CatalogSchema;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.catalog.MetadataFile;
import dev.isomer.spi.catalog.StorageFormat;
import dev.isomer.spi.catalog.metastore.EntryParameters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Converts between catalog entries and the metastore's table structs. */
final class HiveTableConverter {
  /** Iceberg's Hive catalog writes these. They are abstract, so a reader of plain tables fails. */
  static final StorageFormat PLACEHOLDER_FORMAT =
      new StorageFormat(
          "org.apache.hadoop.mapred.FileInputFormat",
          "org.apache.hadoop.mapred.FileOutputFormat",
          "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
          Map.of());

  /** The names that every version of the metastore accepts. */
  static final Pattern VALID_NAME = Pattern.compile("\\w{1,128}");

  private static final String COMMENT = "comment";
  private static final int MAX_COMMENT_LENGTH = 256;
  private static final int MAX_TYPE_LENGTH = 2_000;

  private HiveTableConverter() {}

  static CatalogEntry toEntry(ThriftStruct table, CatalogPartitions partitions) {
    ThriftStruct descriptor = table.getStruct(Table.DESCRIPTOR);
    Map<String, String> parameters = table.getStringMap(Table.PARAMETERS);
    return new CatalogEntry(
        HiveParameters.parseLocation(descriptor.getString(Descriptor.LOCATION)),
        new CatalogSchema(
            toCatalogColumns(descriptor.getStructs(Descriptor.COLUMNS)),
            toCatalogColumns(table.getStructs(Table.PARTITION_KEYS)),
            Optional.empty(),
            Optional.ofNullable(parameters.get(COMMENT))),
        parameters,
        List.of(),
        getStorageFormat(table),
        HiveParameters.parseLocation(parameters.get(HiveParameters.METADATA_LOCATION))
            .map(MetadataFile::of),
        Optional.of(partitions));
  }

  static StorageFormat getStorageFormat(ThriftStruct table) {
    ThriftStruct descriptor = table.getStruct(Table.DESCRIPTOR);
    ThriftStruct serde = descriptor.getStruct(Descriptor.SERDE);
    return new StorageFormat(
        descriptor.getString(Descriptor.INPUT_FORMAT),
        descriptor.getString(Descriptor.OUTPUT_FORMAT),
        serde.getString(Serde.LIBRARY),
        serde.getStringMap(Serde.PARAMETERS));
  }

  private static List<CatalogColumn> toCatalogColumns(List<ThriftStruct> columns) {
    return columns.stream()
        .map(
            column ->
                new CatalogColumn(
                    column.getString(Column.NAME),
                    column.getString(Column.TYPE),
                    column.findString(Column.COMMENT).filter(comment -> !comment.isEmpty()),
                    Map.of(),
                    Optional.empty()))
        .toList();
  }

  /**
   * Applies {@code entry} to {@code table}, preserving existing comments and parameters.
   *
   * @param metadataLocator returns the path to register for the entry's metadata file
   */
  static ThriftStruct applyEntry(
      HiveDatabase database,
      ThriftStruct table,
      EntryOwner owner,
      CatalogEntry entry,
      Function<MetadataFile, Location> metadataLocator) {
    Map<String, String> parameters =
        EntryParameters.applyEntry(
            table.getStringMap(Table.PARAMETERS),
            owner,
            entry,
            entry.metadataFile().map(metadataLocator).map(Location::toString));
    // With it, DROP TABLE deletes the directory of an external table too.
    parameters.remove("external.table.purge");
    entry.schema().comment().ifPresent(comment -> parameters.putIfAbsent(COMMENT, comment));

    ThriftStruct descriptor = table.getStruct(Table.DESCRIPTOR);
    Location location = entry.location().orElseThrow();
    if (!HiveLocations.isSameLocation(descriptor.getString(Descriptor.LOCATION), location)) {
      descriptor =
          descriptor.with(
              Descriptor.LOCATION, HiveLocations.formatLocation(location, database::loadLocation));
    }
    ThriftStruct updated =
        table
            .with(Table.TYPE, "EXTERNAL_TABLE")
            .withStringMap(Table.PARAMETERS, parameters)
            .with(Table.DESCRIPTOR, applyStorageFormat(descriptor, entry.storageFormat()));
    return applyColumns(updated, entry);
  }

  private static ThriftStruct applyStorageFormat(ThriftStruct descriptor, StorageFormat format) {
    if (format.equals(StorageFormat.NONE)) {
      // Retains the classes that a user has set for Hive's own Iceberg reader.
      return descriptor.getString(Descriptor.INPUT_FORMAT).isEmpty()
          ? applyStorageFormat(descriptor, PLACEHOLDER_FORMAT)
          : descriptor;
    }
    ThriftStruct serde = descriptor.getStruct(Descriptor.SERDE);
    Map<String, String> parameters =
        HiveParameters.mergeOverrides(
            serde.getStringMap(Serde.PARAMETERS), format.serdeParameters());
    if (format.serdeParameters().containsKey(StorageFormat.PATH)) {
      parameters.put(StorageFormat.PATH, descriptor.getString(Descriptor.LOCATION));
    }
    return descriptor
        .with(Descriptor.INPUT_FORMAT, format.inputFormat())
        .with(Descriptor.OUTPUT_FORMAT, format.outputFormat())
        .with(
            Descriptor.SERDE,
            serde
                .with(Serde.LIBRARY, format.serdeLibrary())
                .with(Serde.PARAMETERS, ThriftStruct.toStringMap(parameters)));
  }

  /** Partition keys cannot be altered, so only an entry with partitions declares any. */
  private static ThriftStruct applyColumns(ThriftStruct table, CatalogEntry entry) {
    ThriftStruct descriptor = table.getStruct(Table.DESCRIPTOR);
    Map<String, ThriftStruct> existingColumns = new HashMap<>();
    for (List<ThriftStruct> columns :
        List.of(
            descriptor.getStructs(Descriptor.COLUMNS), table.getStructs(Table.PARTITION_KEYS))) {
      columns.forEach(column -> existingColumns.put(column.getString(Column.NAME), column));
    }
    List<ThriftStruct> columns = new ArrayList<>();
    List<ThriftStruct> partitionKeys = new ArrayList<>();
    for (CatalogColumn column : entry.schema().dataColumns()) {
      columns.add(toHiveColumn(column, existingColumns));
    }
    for (CatalogColumn column : entry.schema().partitionColumns()) {
      (entry.partitions().isPresent() ? partitionKeys : columns)
          .add(toHiveColumn(column, existingColumns));
    }
    // The readers of a table format take the schema from its metadata, so a column that a metastore
    // may reject is omitted instead of blocking the registration.
    if (entry.parameters().containsKey(CatalogEntry.TABLE_TYPE)
        || entry.parameters().containsKey(CatalogEntry.SPARK_PROVIDER)) {
      Set<String> names = new HashSet<>();
      columns.removeIf(
          column -> !isValidColumn(column) || !names.add(column.getString(Column.NAME)));
    }
    return table
        .with(Table.PARTITION_KEYS, ThriftStruct.toStructList(partitionKeys))
        .with(
            Table.DESCRIPTOR,
            descriptor.with(Descriptor.COLUMNS, ThriftStruct.toStructList(columns)));
  }

  private static boolean isValidColumn(ThriftStruct column) {
    String type = column.getString(Column.TYPE);
    return VALID_NAME.matcher(column.getString(Column.NAME)).matches()
        && type.length() <= MAX_TYPE_LENGTH
        && !type.contains("`");
  }

  private static ThriftStruct toHiveColumn(
      CatalogColumn column, Map<String, ThriftStruct> existingColumns) {
    String name = column.name().toLowerCase(Locale.ROOT);
    ThriftStruct existing = existingColumns.getOrDefault(name, ThriftStruct.of(name));
    ThriftStruct typed = existing.with(Column.TYPE, column.hiveType().toLowerCase(Locale.ROOT));
    // The comment of an existing partition key cannot be altered either.
    return existingColumns.containsKey(name)
        ? typed
        : column
            .comment()
            .map(comment -> typed.with(Column.COMMENT, truncateComment(comment)))
            .orElse(typed);
  }

  private static String truncateComment(String comment) {
    if (comment.length() <= MAX_COMMENT_LENGTH) {
      return comment;
    }
    boolean splitsPair = Character.isLowSurrogate(comment.charAt(MAX_COMMENT_LENGTH));
    return comment.substring(0, splitsPair ? MAX_COMMENT_LENGTH - 1 : MAX_COMMENT_LENGTH);
  }
}
