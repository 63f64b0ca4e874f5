package dev.isomer.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.io.parquet.write.RowWriter;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.commit.FileChange;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type.SimpleType;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.CatalogColumn;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogPartitions;
import dev.isomer.spi.catalog.CatalogSchema;
import dev.isomer.spi.catalog.StorageFormat;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.storage.LocalStorage;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HiveTableSourceTest {
  @TempDir Path directory;
  private final Storage storage = new LocalStorage();
  private final Map<List<String>, Location> partitions = new HashMap<>();
  private final Map<String, String> parameters = new HashMap<>();

  private CatalogEntry createEntry(String dataType) {
    return new CatalogEntry(
        Optional.of(resolvePath("table")),
        new CatalogSchema(
            List.of(createColumn("userid", dataType)),
            List.of(createColumn("day", "int")),
            Optional.empty(),
            Optional.empty()),
        parameters,
        List.of(),
        new StorageFormat(
            StorageFormat.PARQUET_INPUT_FORMAT, "", StorageFormat.PARQUET_SERDE, Map.of()),
        Optional.empty(),
        Optional.of(new CatalogPartitions("", () -> partitions)));
  }

  private static CatalogColumn createColumn(String name, String type) {
    return new CatalogColumn(name, type, Optional.empty(), Map.of(), Optional.empty());
  }

  private TableSource openSource(String dataType) {
    ParquetFormat format = new ParquetFormat();
    MetadataCache cache = new MetadataCache(directory.resolve("cache"));
    return format.openSource(
        format.matchCatalogEntry(createEntry(dataType)).orElseThrow(),
        OptionValues.NONE,
        new PluginContext(storage, new ParallelExecutor(), cache, Clock.systemUTC()));
  }

  private Location resolvePath(String path) {
    return Location.of(directory.resolve(path));
  }

  /** Writes a file in the directory {@code path}, and returns that directory. */
  private Location writeFile(String path) {
    List<Field> columns =
        List.of(
            Field.of(1, "userId", SimpleType.INT, false),
            Field.of(2, "dropped", SimpleType.STRING, false));
    RowWriter.create(storage, resolvePath(path + "/000000_0"), TableDefinition.fromColumns(columns))
        .close();
    return resolvePath(path);
  }

  private static SourceCommit readSnapshot(TableSource source) {
    return source.readSnapshot(source.loadLatestPosition());
  }

  private static Map<String, List<Object>> readValuesByDirectory(SourceCommit commit) {
    Map<String, List<Object>> values = new HashMap<>();
    Split.drain(
        commit.changes(),
        change -> {
          SourceFile file = ((FileChange.Added) change).file();
          values.put(file.location().getParent().getName(), file.partition().values());
        });
    return values;
  }

  @Test
  void takesSchemaAndPartitionsFromCatalog() {
    assertThat(readValuesByDirectory(readSnapshot(openSource("bigint")))).isEmpty();
    partitions.put(List.of("1"), writeFile("table/day=7"));
    partitions.put(List.of("__HIVE_DEFAULT_PARTITION__"), writeFile("elsewhere"));
    partitions.put(List.of("3"), resolvePath("table/missing"));
    writeFile("table/day=2");

    SourceCommit commit = readSnapshot(openSource("bigint"));
    assertThat(readValuesByDirectory(commit))
        .isEqualTo(Map.of("day=7", List.of(1), "elsewhere", Collections.singletonList(null)));
    assertThat(commit.definition().getColumns())
        .containsExactly(
            Field.of(1, "userid", SimpleType.LONG, false)
                .withPhysicalNames(List.of("userId", "userid")),
            Field.of(2, "day", SimpleType.INT, false));
  }

  @Test
  void positionChangesWithPartitionValuesAndSchema() {
    partitions.put(List.of("1"), writeFile("table/a"));
    TableSource source = openSource("int");
    SourcePosition first = source.loadLatestPosition();
    assertThat(source.loadLatestPosition()).isEqualTo(first);
    assertThat(openSource("bigint").loadLatestPosition()).isNotEqualTo(first);

    partitions.put(List.of("2"), partitions.remove(List.of("1")));
    assertThat(source.replayCommits(first, source.loadLatestPosition())).isEmpty();
    assertThat(readValuesByDirectory(readSnapshot(source))).isEqualTo(Map.of("a", List.of(2)));
  }

  @Test
  void refusesTableThatNoTargetCanRepresent() {
    partitions.put(List.of("1"), writeFile("table/a"));
    assertRefusal("uniontype<int>", "userid");
    partitions.put(List.of("2"), resolvePath("table/a"));
    assertRefusal("int", "share the location");
    partitions.put(List.of("2"), writeFile("table/b/nested").getParent());
    assertRefusal("int", "not a partition in the catalog");
    parameters.put("spark.sql.sources.provider", "parquet");
    assertRefusal("int", "MSCK REPAIR");
    parameters.put("parquet.column.index.access", "true");
    assertRefusal("int", "by position");
    parameters.put("transactional", "TRUE");
    assertRefusal("int", "is transactional");

    parameters.put("spark.sql.sources.provider", "delta");
    assertThat(new ParquetFormat().matchCatalogEntry(createEntry("int"))).isEmpty();
  }

  private void assertRefusal(String dataType, String expectedText) {
    assertThatThrownBy(() -> readSnapshot(openSource(dataType))).hasMessageContaining(expectedText);
  }
}
