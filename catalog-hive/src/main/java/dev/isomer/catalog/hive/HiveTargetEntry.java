package dev.isomer.catalog.hive;

import dev.isomer.catalog.hive.FieldIds.Table;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.catalog.MetadataFile;
import dev.isomer.spi.catalog.metastore.MetastoreEntry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The entry of one target, for the duration of one registration attempt. */
final class HiveTargetEntry implements MetastoreEntry<ThriftStruct, ThriftStruct> {
  /** A registration repeats its update until it reads back what it wrote. */
  private static final int MAX_UPDATE_COUNT = 8;

  private final HiveTable table;
  private final EntryOwner owner;
  private int updateCount;

  HiveTargetEntry(HiveTable table, EntryOwner owner) {
    this.table = table;
    this.owner = owner;
  }

  @Override
  public CatalogIdentifier getIdentifier() {
    return table.identifier();
  }

  @Override
  public String describeRemoval() {
    return "without its files (as Trino's unregister_table does)";
  }

  @Override
  public Optional<ThriftStruct> loadIfPresent() {
    return table.loadIfPresent();
  }

  @Override
  public ThriftStruct toDefinition(ThriftStruct stored) {
    return stored;
  }

  @Override
  public ThriftStruct createEmptyDefinition() {
    return ThriftStruct.EMPTY
        .with(Table.NAME, table.getName())
        .with(Table.DATABASE, table.getDatabaseName())
        .with(Table.OWNER, table.client().getUserName());
  }

  @Override
  public Map<String, String> getParameters(ThriftStruct definition) {
    return definition.getStringMap(Table.PARAMETERS);
  }

  @Override
  public ThriftStruct withParameters(ThriftStruct definition, Map<String, String> parameters) {
    return definition.withStringMap(Table.PARAMETERS, parameters);
  }

  @Override
  public ThriftStruct applyEntry(
      ThriftStruct definition,
      CatalogEntry entry,
      Function<MetadataFile, Location> metadataLocator) {
    return HiveTableConverter.applyEntry(
        table.getDatabase(), definition, owner, entry, metadataLocator);
  }

  @Override
  public void createTable(ThriftStruct definition) {
    table.create(definition);
  }

  @Override
  public void updateTable(ThriftStruct base, ThriftStruct definition) {
    if (++updateCount > MAX_UPDATE_COUNT) {
      throw new IsomerException(
          ErrorCode.CONFLICT,
          "%s still differs from its target after %d updates."
              .formatted(getIdentifier(), MAX_UPDATE_COUNT),
          "Check that the character set of the metastore's database can store the table's names.");
    } else if (base.getStructs(Table.PARTITION_KEYS)
        .equals(definition.getStructs(Table.PARTITION_KEYS))) {
      table.update(base, definition);
    } else {
      table.replace(base, definition);
    }
  }

  @Override
  public void syncPartitions(
      ThriftStruct definition, Map<List<String>, Location> locationsByValues) {
    new HivePartitions(table).syncLocations(definition, locationsByValues);
  }
}
