package dev.isomer.parquet;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A table whose schema is that of its files, and whose partitions are its subdirectories. */
record DirectoryLayout(Location root, DataFileLister lister, PartitionTypes partitionTypes)
    implements TableLayout {
  @Override
  public FileSetDigest loadLatestDigest() {
    FileSetDigest digest = new FileSetDigest();
    forEachFile(digest::addFile);
    if (digest.isEmpty()) {
      throw new IsomerException(
          "The directory " + root + " holds no Parquet file, so it has no schema.",
          "Write to it, then sync again.");
    }
    return digest;
  }

  @Override
  public void forEachFile(Consumer<DataFile> action) {
    lister.forEachFile(action);
  }

  @Override
  public String describeSettings() {
    return partitionTypes.describeSettings();
  }

  @Override
  public boolean hasSamePartitionTypes(DirectorySnapshot snapshot, Predicate<DataFile> filter) {
    return discoverPartitions(snapshot, filter)
        .hasSameTypes(discoverPartitions(snapshot, file -> true));
  }

  @Override
  public Description describeTable(
      DirectorySnapshot snapshot, Supplier<List<FileSchemaSampler.SchemaSample>> sampler) {
    PartitionDiscovery discovery = discoverPartitions(snapshot, file -> true);
    TableDefinition definition = new SchemaUnion(sampler.get()).toDefinition(discovery);
    List<Field> columns = definition.getPartitionFields();
    return new Description(
        definition, file -> discovery.parseValues(file, columns), discovery.getNotes(definition));
  }

  private PartitionDiscovery discoverPartitions(
      DirectorySnapshot snapshot, Predicate<DataFile> filter) {
    PartitionDiscovery discovery = new PartitionDiscovery(root, partitionTypes);
    snapshot.forEachFile(filter, file -> discovery.addFile(file.location()));
    return discovery;
  }
}
