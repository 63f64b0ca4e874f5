package dev.isomer.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.io.parquet.write.RowWriter;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.Split;
import dev.isomer.model.commit.FileChange;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.Type.SimpleType;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.format.BoundFormat;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.storage.ForwardingStorage.RequestType;
import dev.isomer.storage.LocalStorage;
import dev.isomer.testing.RecordingStorage;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetSourceTest {
  private static final Field ID = Field.of(1, "id", SimpleType.INT, true);

  @TempDir Path directory;
  @TempDir Path cacheDirectory;
  private final RecordingStorage storage = new RecordingStorage(new LocalStorage());
  private long modificationTime = 1000;

  private BoundFormat createPlugin() {
    return new BoundFormat(
        new ParquetFormat(),
        new PluginContext(
            storage, new ParallelExecutor(), new MetadataCache(cacheDirectory), Clock.systemUTC()));
  }

  private TableSource openSource(OptionValues options) {
    return createPlugin().openSource(Location.of(directory), options);
  }

  private void writeFile(String path, Field... columns) throws IOException {
    Files.deleteIfExists(directory.resolve(path));
    RowWriter.create(
            storage,
            Location.of(directory.resolve(path)),
            TableDefinition.fromColumns(List.of(columns)))
        .close();
    Files.setLastModifiedTime(
        directory.resolve(path), FileTime.fromMillis(modificationTime += 1000));
  }

  private SourceCommit readSnapshot(OptionValues options) {
    TableSource source = openSource(options);
    return source.readSnapshot(source.loadLatestPosition());
  }

  private static List<List<Object>> readPartitionValues(SourceCommit commit) {
    List<List<Object>> values = new ArrayList<>();
    for (Split<FileChange> split : commit.changes()) {
      split
          .open()
          .drain(change -> values.add(((FileChange.Added) change).file().partition().values()));
    }
    return values;
  }

  private static List<String> describeColumns(SourceCommit commit) {
    return commit.definition().getColumns().stream()
        .map(column -> column.name() + " " + column.type())
        .toList();
  }

  @Test
  void readsAnEmptyPartitionValueAsTheEmptyString() throws IOException {
    writeFile("s=/f.parquet", ID);
    writeFile("s=__HIVE_DEFAULT_PARTITION__/f.parquet", ID);

    assertThat(readPartitionValues(readSnapshot(OptionValues.NONE)))
        .containsExactlyInAnyOrder(List.of(""), Arrays.asList((Object) null));
  }

  @Test
  void decodesPartitionsAndSkipsHiddenFiles() throws IOException {
    writeFile("s=a%2Fb+c%3D%C3%A9 5%/n=7/d=2024-02-29/f", ID);
    writeFile("s=__HIVE_DEFAULT_PARTITION__/n=9000000000/d=/f.parquet", ID);
    writeFile("_temporary/0/f.parquet", ID);
    writeFile(".staging/f.parquet", ID);
    Files.writeString(directory.resolve("_SUCCESS"), "{}");
    Files.writeString(directory.resolve("s=x_$folder$"), "");

    assertThat(createPlugin().detectTable(Location.of(directory))).isTrue();
    SourceCommit commit = readSnapshot(OptionValues.NONE);
    assertThat(describeColumns(commit)).containsExactly("id int", "s string", "n long", "d date");
    assertThat(readPartitionValues(commit))
        .containsExactlyInAnyOrder(
            List.of("a/b+c=é 5%", 7L, 19782), Arrays.asList(null, 9000000000L, null));
  }

  @Test
  void usesDeclaredPartitionTypes() throws IOException {
    writeFile("zip=01234/price=1.5/f", ID);
    OptionValues typedOptions =
        OptionValues.NONE.with(ParquetOptions.PARTITION_TYPES, "zip=string,price=decimal(4,2)");

    assertThat(readPartitionValues(readSnapshot(OptionValues.NONE)))
        .containsExactly(List.of(1234, 1.5));
    assertThat(readPartitionValues(readSnapshot(typedOptions)))
        .containsExactly(List.of("01234", new BigDecimal("1.50")));
    assertThat(openSource(typedOptions).loadLatestPosition())
        .isNotEqualTo(openSource(OptionValues.NONE).loadLatestPosition());
    assertThatThrownBy(
            () ->
                readPartitionValues(
                    readSnapshot(typedOptions.with(ParquetOptions.PARTITION_TYPES, "price=date"))))
        .hasMessageContaining("'1.5' for the date column price");
  }

  @Test
  void mergesSchemasOldestFirst() throws IOException {
    writeFile("z", ID, Field.of(2, "d", new Type.Decimal(5, 2), false));
    writeFile(
        "a",
        Field.of(1, "new", SimpleType.STRING, true),
        Field.of(2, "ID", SimpleType.LONG, true),
        Field.of(3, "d", new Type.Decimal(6, 0), false));
    assertThat(describeColumns(readSnapshot(OptionValues.NONE)))
        .containsExactly("id long", "d decimal(8,2)", "new string");

    writeFile("b", Field.of(1, "id", SimpleType.STRING, true));
    assertThatThrownBy(() -> readSnapshot(OptionValues.NONE))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("Column id", "long", "string");
  }

  @Test
  void opensOnlyNewFilesAndOneOfEachSchemaAfterAnAppend() throws IOException {
    for (int i = 0; i < 10; i++) {
      writeFile("p=1/" + i, ID);
    }
    SourcePosition before = readSnapshot(OptionValues.NONE).info().position();
    writeFile("p=2/new", Field.of(1, "v", SimpleType.INT, false));
    storage.reset();

    TableSource source = openSource(OptionValues.NONE);
    SourceCommit commit =
        source.replayCommits(before, source.loadLatestPosition()).orElseThrow().next();
    assertThat(readPartitionValues(commit)).containsExactly(List.of(2));
    assertThat(describeColumns(commit)).containsExactly("id int", "v int", "p int");
    assertThat(storage.getCalls())
        .filteredOn(call -> call.request() == RequestType.READ)
        .hasSize(2);
    assertThat(readPartitionValues(source.readSnapshot(before))).hasSize(10);
  }

  @Test
  void replayReturnsEmptyAfterOverwriteOrPartitionTypeChange() throws IOException {
    writeFile("p=1/a", ID);
    TableSource source = openSource(OptionValues.NONE);
    SourcePosition first = source.loadLatestPosition();
    writeFile("p=1/a", ID);
    SourcePosition second = source.loadLatestPosition();
    assertThat(source.replayCommits(first, second)).isEmpty();

    writeFile("p=x/a", ID);
    assertThat(source.replayCommits(second, source.loadLatestPosition())).isEmpty();
  }

  private List<String> listFiles() {
    List<String> paths = new ArrayList<>();
    try (SourceCommit commit = readSnapshot(OptionValues.NONE)) {
      Split.drain(
          commit.changes(),
          change ->
              paths.add(change.location().getRelativePath(Location.of(directory)).orElseThrow()));
    }
    return paths;
  }

  private void writeText(String path, String text) throws IOException {
    Files.createDirectories(directory.resolve(path).getParent());
    Files.writeString(directory.resolve(path), text);
  }

  private void writeValues(String path, Type type, Object... values) {
    try (RowWriter out =
        RowWriter.create(
            storage,
            Location.of(directory.resolve(path)),
            TableDefinition.fromColumns(List.of(Field.of(1, "v", type, false))))) {
      Arrays.stream(values).forEach(value -> out.write(List.of(value)));
    }
  }

  @Test
  void readsDirectoriesWithoutColumnNames() throws IOException {
    writeFile("2024/01/p=a/f.parquet", ID);
    writeFile("2024/02/p=b/HIVE_UNION_SUBDIR_1/000000_0", ID);
    writeText("docs/README.md", "not data");

    assertThat(createPlugin().detectTable(Location.of(directory))).isTrue();
    assertThat(readPartitionValues(readSnapshot(OptionValues.NONE)))
        .containsExactlyInAnyOrder(List.of("a"), List.of("b"));

    writeFile("2024/01/p=a/backup/f.parquet", ID);
    assertThatThrownBy(this::listFiles)
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("backup");
  }

  @ParameterizedTest
  @CsvSource({
    "1/_delta_log/0.json, Delta",
    "1/.hoodie/hoodie.properties, Hudi",
    "1/_spark_metadata/0, Spark stream",
    "1/metadata/v1.metadata.json, Iceberg",
    "1/delete_delta_0000002_0000002_0000/bucket_00000, transactional Hive",
    "1/base_0000005_v0000012/bucket_00000, transactional Hive",
    "1/bucket-0/data.parquet, Paimon",
    "1/ducklake-0197f2a4-0000-7000-8000-000000000000-delete.parquet, DuckLake"
  })
  void rejectsNestedLayoutsWithTheirOwnRules(String marker, String layout) throws IOException {
    writeFile("1/data/f.parquet", ID);
    writeText(marker, "x");

    assertThatThrownBy(this::listFiles)
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(layout);
  }

  @Test
  void skipsZeroRowFileBesidePartitions() throws IOException {
    writeFile("part-0.parquet", ID);
    assertThat(listFiles()).containsExactly("part-0.parquet");

    writeFile("p=a/f.parquet", ID);
    assertThat(listFiles()).containsExactly("p=a/f.parquet");

    writeValues("part-1.parquet", SimpleType.INT, 1);
    assertThatThrownBy(this::listFiles).hasMessageContaining("is partitioned by");
  }

  @Test
  void readsNullLiteralAsNullUnlessColumnIsString() throws IOException {
    writeFile("n=NULL/s=NULL/f.parquet", ID);

    assertThat(
            readPartitionValues(
                readSnapshot(OptionValues.NONE.with(ParquetOptions.PARTITION_TYPES, "n=int"))))
        .containsExactly(Arrays.asList(null, "NULL"));
  }

  private void writeBatch(String name, String... paths) throws IOException {
    StringBuilder log = new StringBuilder("v1");
    for (String path : paths) {
      log.append(
          "\n{\"path\":\"%s\",\"size\":1,\"modificationTime\":1,\"action\":\"add\"}"
              .formatted(directory.resolve(path).normalize().toUri()));
    }
    writeText("_spark_metadata/" + name, log.toString());
  }

  @Test
  void listsOnlyCommittedFilesOfStream() throws IOException {
    for (String path : List.of("p=a b%3A/expired", "p=a b%3A/kept", "p=c/new", "p=c/uncommitted")) {
      writeFile(path, ID);
    }
    writeBatch("8", "p=a b%3A/expired");
    writeBatch("9.compact", "p=a b%3A/kept");
    writeBatch("10", "p=c/new");
    writeBatch(".11.tmp", "p=c/uncommitted");
    assertThat(listFiles()).containsExactly("p=a b%3A/kept", "p=c/new");

    writeBatch("12");
    assertThatThrownBy(this::listFiles).hasMessageContaining("lacks batch 11");
    writeBatch("11", "../moved");
    assertThatThrownBy(this::listFiles).hasMessageContaining("is not below");
    writeText("_spark_metadata/11", "v1\n{\"path\":");
    assertThatThrownBy(this::listFiles).hasMessageContaining("_spark_metadata/11");
  }

  @Test
  void skipsFilesThatDatabricksDidNotCommitOrRemoved() throws IOException {
    for (int id = 1; id <= 3; id++) {
      writeFile("part-0-tid-%d-x.parquet".formatted(id), ID);
      writeText("_started_" + id, "");
    }
    writeText("_committed_1", "{\"added\":[\"part-0-tid-1-x.parquet\"],\"removed\":[]}");
    writeText(
        "_committed_2",
        "{\"added\":[\"part-0-tid-2-x.parquet\"],\"removed\":[\"part-0-tid-1-x.parquet\"]}");

    assertThat(listFiles()).containsExactly("part-0-tid-2-x.parquet");
  }

  @Test
  void narrowsNanosecondsOnlyIfNoValueChanges() {
    writeValues("a.parquet", SimpleType.TIMESTAMP_NANOS, -2000L, 0L, 5000L);
    assertThat(readSnapshot(OptionValues.NONE).definition().getColumns().get(0).type())
        .isEqualTo(SimpleType.TIMESTAMP);
    assertThat(
            readSnapshot(OptionValues.NONE.with(CommonOptions.KEEP_NANOSECONDS, true))
                .definition()
                .getColumns()
                .get(0)
                .type())
        .isEqualTo(SimpleType.TIMESTAMP_NANOS);

    writeValues("b.parquet", SimpleType.TIMESTAMP_NANOS, 0L, 1001L, 5000L);
    assertThat(readSnapshot(OptionValues.NONE).definition().getColumns().get(0).type())
        .isEqualTo(SimpleType.TIMESTAMP_NANOS);
  }

  @Test
  void rejectsDirectoriesThatAreNotOneTable() throws IOException {
    writeFile("orders/f.parquet", ID);
    assertThat(createPlugin().detectTable(Location.of(directory))).isFalse();

    writeFile("p=1/f.parquet", ID);
    assertThatThrownBy(() -> readSnapshot(OptionValues.NONE))
        .hasMessageContaining("not named column=value");
    Files.delete(directory.resolve("orders/f.parquet"));

    Files.writeString(directory.resolve("p=1/notes.txt"), "some words about the table");
    assertThatThrownBy(() -> readSnapshot(OptionValues.NONE))
        .hasMessageContaining("notes.txt is not Parquet");

    writeFile("q=1/f.parquet", ID);
    assertThatThrownBy(() -> readSnapshot(OptionValues.NONE))
        .hasMessageContaining("is partitioned by");
  }
}
