package dev.isomer.catalog.glue;

import dev.isomer.common.hive.HiveParameters;
import dev.isomer.model.Location;
import dev.isomer.spi.catalog.CatalogColumn;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.CatalogSchema;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.catalog.MetadataFile;
import dev.isomer.spi.catalog.RegisteredEntry;
import dev.isomer.spi.catalog.StorageFormat;
import dev.isomer.spi.catalog.metastore.EntryParameters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.SerDeInfo;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/** Converts between catalog entries and Glue's table definitions. */
final class GlueTableConverter {
  private GlueTableConverter() {}

  static RegisteredEntry toRegisteredEntry(CatalogIdentifier identifier, Table table) {
    StorageDescriptor descriptor = getStorageDescriptor(table);
    SerDeInfo serde = getSerdeInfo(descriptor);
    CatalogEntry entry =
        new CatalogEntry(
            HiveParameters.parseLocation(descriptor.location()),
            new CatalogSchema(
                toCatalogColumns(descriptor.columns()), toCatalogColumns(table.partitionKeys()),
                Optional.empty(), Optional.ofNullable(table.description())),
            table.parameters(),
            List.of(),
            new StorageFormat(
                Objects.toString(descriptor.inputFormat(), ""),
                    Objects.toString(descriptor.outputFormat(), ""),
                Objects.toString(serde.serializationLibrary(), ""), serde.parameters()),
            HiveParameters.parseLocation(table.parameters().get(HiveParameters.METADATA_LOCATION))
                .map(MetadataFile::of),
            Optional.empty());
    return new RegisteredEntry(identifier, entry, EntryParameters.findOwner(table.parameters()));
  }

  private static List<CatalogColumn> toCatalogColumns(List<Column> columns) {
    return columns.stream()
        .map(
            column ->
                new CatalogColumn(
                    column.name(),
                    Objects.toString(column.type(), ""),
                    Optional.ofNullable(column.comment()),
                    column.parameters(),
                    Optional.empty()))
        .toList();
  }

  /** Copies every attribute of {@code table} that an update would otherwise erase. */
  static TableInput toTableInput(Table table) {
    return TableInput.builder()
        .name(table.name())
        .description(table.description())
        .owner(table.owner())
        .lastAccessTime(table.lastAccessTime())
        .lastAnalyzedTime(table.lastAnalyzedTime())
        .retention(table.retention())
        .storageDescriptor(table.storageDescriptor())
        .partitionKeys(List.copyOf(table.partitionKeys()))
        .tableType(table.tableType())
        .parameters(table.parameters())
        .build();
  }

  /**
   * Applies {@code entry} to {@code tableInput}, preserving existing comments and parameters.
   *
   * @param metadataLocator returns the path to register for the entry's metadata file
   */
  static TableInput applyEntry(
      TableInput tableInput,
      EntryOwner owner,
      CatalogEntry entry,
      Function<MetadataFile, Location> metadataLocator) {
    CatalogSchema schema = entry.schema();
    GlueLimits.requireDistinctNames(
        Stream.concat(schema.dataColumns().stream(), schema.partitionColumns().stream()).toList());
    StorageDescriptor previousDescriptor =
        Objects.requireNonNullElse(
            tableInput.storageDescriptor(), StorageDescriptor.builder().build());
    Map<String, Column> existingColumns = new HashMap<>();
    for (List<Column> columns : List.of(previousDescriptor.columns(), tableInput.partitionKeys())) {
      columns.forEach(
          column ->
              existingColumns.put(
                  getColumnKey(schema, column.name(), column.parameters()), column));
    }
    // Trino fails on an entry without a number of buckets.
    StorageDescriptor storageDescriptor =
        applyStorageFormat(previousDescriptor, entry.storageFormat())
            .location(GlueLimits.validateLocation(entry.location().orElseThrow()))
            .columns(toGlueColumns(schema, schema.dataColumns(), existingColumns))
            .numberOfBuckets(Objects.requireNonNullElse(previousDescriptor.numberOfBuckets(), 0))
            .build();
    Map<String, String> parameters =
        EntryParameters.applyEntry(
            tableInput.parameters(),
            owner,
            entry,
            entry.metadataFile().map(metadataLocator).map(GlueLimits::validateLocation));
    return tableInput.toBuilder()
        // Engines delete the files of a managed table that is dropped.
        .tableType("EXTERNAL_TABLE")
        .description(
            tableInput.description() != null
                ? tableInput.description()
                : schema.comment().map(GlueLimits::truncateDescription).orElse(null))
        .partitionKeys(toGlueColumns(schema, schema.partitionColumns(), existingColumns))
        .storageDescriptor(storageDescriptor)
        .parameters(parameters)
        .build();
  }

  private static StorageDescriptor.Builder applyStorageFormat(
      StorageDescriptor descriptor, StorageFormat format) {
    StorageDescriptor.Builder builder = descriptor.toBuilder();
    if (format.equals(StorageFormat.NONE)) {
      return builder;
    }
    SerDeInfo previousSerde = getSerdeInfo(descriptor);
    SerDeInfo.Builder serde = previousSerde.toBuilder();
    if (!format.serdeParameters().isEmpty()) {
      serde.parameters(
          HiveParameters.mergeOverrides(previousSerde.parameters(), format.serdeParameters()));
    }
    if (!format.inputFormat().isEmpty()) {
      builder.inputFormat(format.inputFormat()).outputFormat(format.outputFormat());
      serde.serializationLibrary(format.serdeLibrary());
    }
    return builder.serdeInfo(serde.build());
  }

  static TableInput removeHiveClasses(TableInput input) {
    StorageDescriptor descriptor = input.storageDescriptor();
    SerDeInfo serde = getSerdeInfo(descriptor).copy(builder -> builder.serializationLibrary(null));
    return input.toBuilder()
        .storageDescriptor(
            descriptor.copy(
                builder -> builder.inputFormat(null).outputFormat(null).serdeInfo(serde)))
        .build();
  }

  private static String getColumnKey(
      CatalogSchema schema, String name, Map<String, String> parameters) {
    return schema.columnIdParameter().map(key -> parameters.getOrDefault(key, "")).orElse(name);
  }

  private static List<Column> toGlueColumns(
      CatalogSchema schema, List<CatalogColumn> columns, Map<String, Column> existingColumns) {
    List<Column> glueColumns = new ArrayList<>();
    for (CatalogColumn column : columns) {
      String name = GlueLimits.validateColumnName(column.name().toLowerCase(Locale.ROOT));
      Column previousColumn =
          existingColumns.getOrDefault(
              getColumnKey(schema, name, column.parameters()), Column.builder().build());
      Column.Builder builder =
          previousColumn.toBuilder()
              .name(name)
              .type(GlueLimits.validateColumnType(name, column.hiveType()));
      if (previousColumn.comment() == null) {
        builder.comment(column.comment().map(GlueLimits::truncateColumnComment).orElse(null));
      }
      if (!column.parameters().isEmpty()) {
        builder.parameters(
            HiveParameters.mergeOverrides(previousColumn.parameters(), column.parameters()));
      }
      glueColumns.add(builder.build());
    }
    return glueColumns;
  }

  static StorageDescriptor getStorageDescriptor(Table table) {
    return Objects.requireNonNullElse(
        table.storageDescriptor(), StorageDescriptor.builder().build());
  }

  private static SerDeInfo getSerdeInfo(StorageDescriptor storageDescriptor) {
    return Objects.requireNonNullElse(storageDescriptor.serdeInfo(), SerDeInfo.builder().build());
  }
}
