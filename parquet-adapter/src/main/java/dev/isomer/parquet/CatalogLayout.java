package dev.isomer.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.isomer.common.hive.HivePaths;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.spi.catalog.CatalogColumn;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.StorageFormat;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Hive table: its catalog declares the schema, and each partition's values and location. */
final class CatalogLayout implements TableLayout {
  private static final Set<String> PROVIDERS = Set.of("hive", "parquet");

  private final Location root;
  private final CatalogEntry entry;
  private final DataFileLister lister;
  private final PartitionTypes partitionTypes;

  /** The partitions at the latest position; null until they are first needed. */
  private volatile @Nullable Map<Location, List<String>> valuesByDirectory;

  CatalogLayout(
      Location root, CatalogEntry entry, DataFileLister lister, PartitionTypes partitionTypes) {
    this.root = root;
    this.entry = entry;
    this.lister = lister;
    this.partitionTypes = partitionTypes;
  }

  /** Returns whether {@code entry} is a Parquet table whose partitions the catalog can list. */
  static boolean isHiveTable(CatalogEntry entry) {
    String provider = entry.parameters().getOrDefault(CatalogEntry.SPARK_PROVIDER, "hive");
    return entry.partitions().isPresent()
        && entry.storageFormat().inputFormat().equals(StorageFormat.PARQUET_INPUT_FORMAT)
        && !entry.parameters().containsKey(CatalogEntry.TABLE_TYPE)
        && PROVIDERS.contains(SchemaUnion.normalizeCase(provider));
  }

  @Override
  public FileSetDigest loadLatestDigest() {
    valuesByDirectory = null;
    FileSetDigest digest = new FileSetDigest();
    forEachFile(digest::addFile);
    return digest;
  }

  @Override
  public void forEachFile(Consumer<DataFile> action) {
    lister.forEachFile(getPartitions(), action);
  }

  private Map<Location, List<String>> getPartitions() {
    Map<Location, List<String>> partitions = valuesByDirectory;
    if (partitions == null) {
      requireSupportedSettings();
      partitions =
          entry.schema().partitionColumns().isEmpty() ? Map.of(root, List.of()) : loadPartitions();
      valuesByDirectory = partitions;
    }
    return partitions;
  }

  private Map<Location, List<String>> loadPartitions() {
    Map<Location, List<String>> partitions = new HashMap<>();
    entry
        .partitions()
        .orElseThrow()
        .loader()
        .get()
        .forEach(
            (values, directory) -> {
              List<String> otherValues = partitions.put(directory, values);
              if (otherValues != null) {
                throw new RefusedException(
                    "The partitions %s and %s of %s share the location %s, and a table format lists a file only once."
                        .formatted(otherValues, values, root, directory),
                    "Give each partition its own location.");
              }
            });
    return partitions;
  }

  private void requireSupportedSettings() {
    Map<String, String> parameters = new HashMap<>(entry.storageFormat().serdeParameters());
    parameters.putAll(entry.parameters());
    if (Boolean.parseBoolean(parameters.get("transactional"))) {
      throw new RefusedException(
          "The Hive table at %s is transactional, so only its metastore's transactions say which files are committed."
              .formatted(root),
          "Copy it into an external table.");
    } else if (Boolean.parseBoolean(parameters.get("parquet.column.index.access"))) {
      throw new RefusedException(
          "The Hive table at %s has parquet.column.index.access=true, so Hive matches its columns by position and Spark by name."
              .formatted(root),
          "Unset that property if the files have the table's column names.");
    } else if ("parquet".equalsIgnoreCase(parameters.get(CatalogEntry.SPARK_PROVIDER))
        && !entry.schema().partitionColumns().isEmpty()
        && !"catalog".equals(parameters.get("spark.sql.partitionProvider"))) {
      throw new RefusedException(
          "Spark does not keep the partitions of the table at %s in the metastore.".formatted(root),
          "Run MSCK REPAIR TABLE in Spark, or name the table's directory instead.");
    }
  }

  private List<CatalogColumn> getColumns() {
    return Stream.concat(
            entry.schema().dataColumns().stream(), entry.schema().partitionColumns().stream())
        .toList();
  }

  @Override
  public String describeSettings() {
    StringBuilder schema = new StringBuilder(entry.schema().comment().orElse(""));
    for (CatalogColumn column : getColumns()) {
      schema.append(List.of(column.name(), column.hiveType(), column.comment().orElse("")));
    }
    return partitionTypes.describeSettings()
        + " "
        + UUID.nameUUIDFromBytes(schema.toString().getBytes(UTF_8));
  }

  @Override
  public boolean hasSamePartitionTypes(DirectorySnapshot snapshot, Predicate<DataFile> filter) {
    return true;
  }

  @Override
  public Description describeTable(
      DirectorySnapshot snapshot, Supplier<List<FileSchemaSampler.SchemaSample>> sampler) {
    TableDefinition definition =
        new DeclaredSchema(root, entry.schema())
            .toDefinition(
                sampler.get().stream()
                    .flatMap(sample -> sample.fileSchema().getColumns().stream())
                    .toList());
    List<Field> columns = definition.getPartitionFields();
    Map<Location, List<String>> partitions = getPartitions();
    List<String> notes =
        getColumns().stream()
            .filter(column -> column.hiveType().matches("(?i).*\\bchar\\(.*"))
            .map(
                column ->
                    "The CHAR column %s is a string in targets, whose readers do not pad it."
                        .formatted(column.name()))
            .toList();
    return new Description(
        definition,
        file -> parseValues(requireNonNull(partitions.get(getPartitionDirectory(file))), columns),
        notes);
  }

  private static Location getPartitionDirectory(Location file) {
    Location directory = file.getParent();
    return DataFileLister.isUnionDirectory(directory) ? directory.getParent() : directory;
  }

  private List<@Nullable Object> parseValues(List<String> texts, List<Field> columns) {
    List<@Nullable Object> values = new ArrayList<>();
    for (Field column : columns) {
      String text = texts.get(values.size());
      try {
        boolean isNull = text.equals(HivePaths.NULL_PARTITION_VALUE);
        values.add(isNull ? null : partitionTypes.parse(text, column.type()));
      } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
        throw new IsomerException(
            "The partition %s of %s gives '%s' for the %s column %s."
                .formatted(texts, root, text, column.type(), column.name()),
            "Rename that partition, or drop it.",
            e);
      }
    }
    return values;
  }
}
