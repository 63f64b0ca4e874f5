package dev.isomer.catalog.hive;

import dev.isomer.catalog.hive.FieldIds.Column;
import dev.isomer.catalog.hive.FieldIds.Descriptor;
import dev.isomer.catalog.hive.FieldIds.Table;
import dev.isomer.common.hive.HiveParameters;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.catalog.MetadataFile;
import dev.isomer.spi.catalog.metastore.EntryParameters;
import java.util.List;
import java.util.Map;

/**
 * Points an entry at a cut-over table, and reverts that. A metastore keeps no history, so the
 * replaced definition is stored in a parameter.
 *
 * <p>Partition keys cannot be altered, so those of a Hive or Hudi source remain, with its
 * partitions. These get an abstract input format, because a reader that does not know the new
 * format would otherwise read the retired files.
 */
record HiveCutover(HiveTable table) {
  private static final String PREVIOUS_DEFINITION_KEY = "isomer.definition_before_cutover";

  /** The statistics and the reader of the previous table, and Hive 4's mark of its ownership. */
  private static final List<String> HIVE_PARAMETER_PREFIXES =
      List.of(
          "COLUMN_STATS_ACCURATE",
          "numFiles",
          "numRows",
          "rawDataSize",
          "totalSize",
          "storage_handler",
          "discover.partitions",
          "current-s",
          "default-partition-spec",
          "TRANSLATED_TO_EXTERNAL");

  void commitCutover(CatalogTarget target, List<String> formatParameterPrefixes) {
    ThriftStruct stored = loadTable();
    Map<String, String> parameters = stored.getStringMap(Table.PARAMETERS);
    String location = stored.getStruct(Table.DESCRIPTOR).getString(Descriptor.LOCATION);
    // A writer may have dropped PREVIOUS_DEFINITION_KEY, and its commits must not be reverted.
    if (!parameters.containsKey(PREVIOUS_DEFINITION_KEY)
        && !EntryParameters.isCutOver(parameters, location, target.getOwner())) {
      table.update(stored, convertTable(stored, target, formatParameterPrefixes));
    }
    setPartitionInputFormat(stored, HiveTableConverter.PLACEHOLDER_FORMAT.inputFormat());
  }

  private ThriftStruct convertTable(
      ThriftStruct stored, CatalogTarget target, List<String> formatParameterPrefixes) {
    Map<String, String> retainedParameters =
        HiveParameters.removeByPrefix(
            EntryParameters.removeTableParameters(
                stored.getStringMap(Table.PARAMETERS), formatParameterPrefixes),
            HIVE_PARAMETER_PREFIXES);
    List<ThriftStruct> storedColumns =
        stored.getStruct(Table.DESCRIPTOR).getStructs(Descriptor.COLUMNS);
    ThriftStruct retained =
        stored
            .withStringMap(Table.PARAMETERS, retainedParameters)
            .with(Table.DESCRIPTOR, ThriftStruct.of(ThriftStruct.toStructList(storedColumns)));
    ThriftStruct converted =
        HiveTableConverter.applyEntry(
            table.getDatabase(),
            retained,
            target.getOwner(),
            target.loadEntry(),
            MetadataFile::createIfAbsent);

    Map<String, String> parameters =
        EntryParameters.removeOwner(converted.getStringMap(Table.PARAMETERS));
    parameters.put(PREVIOUS_DEFINITION_KEY, ThriftCodec.encodeBase64(stored));
    List<ThriftStruct> partitionKeys = stored.getStructs(Table.PARTITION_KEYS);
    List<String> keyNames = partitionKeys.stream().map(key -> key.getString(Column.NAME)).toList();
    ThriftStruct descriptor = converted.getStruct(Table.DESCRIPTOR);
    List<ThriftStruct> columns =
        descriptor.getStructs(Descriptor.COLUMNS).stream()
            .filter(column -> !keyNames.contains(column.getString(Column.NAME)))
            .toList();
    return converted
        .withStringMap(Table.PARAMETERS, parameters)
        .with(Table.PARTITION_KEYS, ThriftStruct.toStructList(partitionKeys))
        .with(
            Table.DESCRIPTOR,
            descriptor.with(Descriptor.COLUMNS, ThriftStruct.toStructList(columns)));
  }

  /** The update is conditional, so it fails if a writer commits through the entry concurrently. */
  void revertCutover() {
    ThriftStruct stored = loadTable();
    Map<String, String> parameters = stored.getStringMap(Table.PARAMETERS);
    String encodedDefinition = parameters.get(PREVIOUS_DEFINITION_KEY);
    if (encodedDefinition == null) {
      return;
    }
    EntryParameters.requireNoCommitSinceCutover(table.identifier(), parameters);
    ThriftStruct previous = decodeDefinition(encodedDefinition);
    // The partitions come first, since the update removes the record of their format.
    setPartitionInputFormat(stored, HiveTableConverter.getStorageFormat(previous).inputFormat());
    table.update(
        stored,
        stored
            .with(Table.TYPE, previous.getString(Table.TYPE))
            .with(Table.DESCRIPTOR, previous.getStruct(Table.DESCRIPTOR))
            .withStringMap(Table.PARAMETERS, previous.getStringMap(Table.PARAMETERS)));
  }

  private ThriftStruct decodeDefinition(String text) {
    try {
      return ThriftCodec.decodeBase64(text);
    } catch (IllegalArgumentException e) {
      throw new IsomerException(
          "The parameter %s of %s is corrupt: %s."
              .formatted(PREVIOUS_DEFINITION_KEY, table.identifier(), e.getMessage()),
          "Register the source under that name again, without deleting files.",
          e);
    }
  }

  private void setPartitionInputFormat(ThriftStruct stored, String inputFormat) {
    if (!stored.getStructs(Table.PARTITION_KEYS).isEmpty()) {
      new HivePartitions(table).setInputFormat(inputFormat);
    }
  }

  private ThriftStruct loadTable() {
    return table
        .loadIfPresent()
        .orElseThrow(
            () ->
                new IsomerException(
                    ErrorCode.TABLE_NOT_FOUND,
                    "The Hive Metastore has no table " + table.identifier() + ".",
                    "Check the name and --hive-uri."));
  }
}
