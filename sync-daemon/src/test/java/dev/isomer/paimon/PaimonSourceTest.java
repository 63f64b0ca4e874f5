package dev.isomer.paimon;

import static dev.isomer.fixtures.CommandResult.runIsomer;
import static dev.isomer.paimon.TestTable.createRow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.fixtures.CommandResult;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Field;
import dev.isomer.plugin.PluginRegistry;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.format.BoundFormat;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.table.FileJoin;
import dev.isomer.table.LiveRows;
import dev.isomer.testing.RecordingStorage;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Paimon's library writes each table and supplies the expected rows. */
class PaimonSourceTest {
  private static final String KEYED = "primary-key=region,id partition=region bucket=2";
  private static final List<String> REGIONS = List.of("eu", "a:b {c} long name");

  @TempDir Path directory;
  private TestTable table;

  private void createTable(String options) throws Exception {
    table =
        new TestTable(
            directory.resolve("table"),
            Schema.newBuilder()
                .column("id", DataTypes.STRING())
                .column("region", DataTypes.STRING())
                .column("amount", DataTypes.INT())
                .column("revision", DataTypes.BIGINT()),
            options);
  }

  private void writeRandomRows(Random random, boolean deletesRows) throws Exception {
    int columnCount = table.load().rowType().getFieldCount();
    List<GenericRow> rows = new ArrayList<>();
    int firstId = random.nextInt(20);
    for (int i = random.nextInt(25); i >= 0; i--) {
      int id = firstId + random.nextInt(15);
      Object[] values = {
        // The UTF-16 and UTF-8 orders of these prefixes differ.
        List.of("", "\uFF21", "\uD83D\uDE00 long key ").get(id % 3) + id,
        REGIONS.get(random.nextInt(2)),
        random.nextInt(4) == 0 ? null : random.nextInt(100),
        random.nextInt(4) == 0 ? null : (long) random.nextInt(5),
        "note " + i
      };
      RowKind kind = deletesRows && random.nextInt(4) == 0 ? RowKind.DELETE : RowKind.INSERT;
      rows.add(createRow(kind, Arrays.copyOf(values, columnCount)));
    }
    table.writeRows(rows);
  }

  private CommandResult runSync(String flags) {
    return runIsomer(("sync " + table.directory + " " + flags).trim());
  }

  private void assertSyncedRows(String flags) throws IOException {
    runSync(flags).assertSucceeded();
    List<Object> rows = new ArrayList<>();
    try (ParallelExecutor executor = new ParallelExecutor();
        TableSource target =
            openSource(
                "iceberg",
                table.directory.resolve("_isomer/iceberg"),
                TestSources.STORAGE,
                executor);
        SourceCommit snapshot = target.readSnapshot(target.loadLatestPosition())) {
      Split.drain(
          FileJoin.getFiles(snapshot),
          file ->
              LiveRows.open(TestSources.STORAGE, target, file, snapshot.definition())
                  .drain(rows::add));
      assertThat(snapshot.definition().getColumns().stream().map(Field::name))
          .containsExactlyElementsOf(table.load().rowType().getFieldNames());
    }
    assertThat(rows).containsExactlyInAnyOrderElementsOf(table.readRows());
  }

  private void assertAllTargets() throws IOException {
    assertSyncedRows("--to iceberg,delta,hudi");
    runIsomer("verify " + table.directory + " --rows").assertSucceeded();
  }

  private TableSource openSource(
      String format, Path location, Storage storage, ParallelExecutor executor) {
    PluginRegistry plugins = PluginRegistry.getInstalled();
    return new BoundFormat(
            plugins.getFormats().get(plugins.getFormatNames().indexOf(format)),
            new PluginContext(
                storage,
                executor,
                new MetadataCache(directory.resolve("cache")),
                Clock.systemUTC()))
        .openSource(Location.of(location), OptionValues.NONE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          false | partition=region
          true  | KEYED
          true  | KEYED write-only=true data-file.thin-mode=true data-file.path-directory=data
          true  | KEYED sequence.field=revision
          true  | KEYED sequence.field=revision sequence.field.sort-order=descending
          true  | KEYED deletion-vectors.enabled=true
          true  | KEYED deletion-vectors.enabled=true deletion-vectors.bitmap64=true index-file-in-data-file-dir=true
          true  | KEYED deletion-vectors.enabled=true deletion-vectors.merge-on-read=true
          false | KEYED merge-engine=first-row
          true  | KEYED merge-engine=partial-update partial-update.remove-record-on-delete=true
          false | KEYED merge-engine=partial-update fields.revision.sequence-group=amount
          true  | KEYED merge-engine=aggregation fields.amount.aggregate-function=sum
          false | KEYED merge-engine=aggregation fields.amount.aggregate-function=sum changelog-producer=lookup
          """)
  void followsRandomHistory(boolean deletesRows, String options) throws Exception {
    createTable(options.replace("KEYED", KEYED) + " manifest.merge-min-count=4");
    Random random = new Random(options.hashCode());
    assertSyncedRows("--to iceberg");
    for (int step = 0; step < 8; step++) {
      switch (step) {
        case 2 ->
            table.updateSchema(
                SchemaChange.dropColumn(addTemporaryColumn()),
                SchemaChange.addColumn("note", DataTypes.STRING()));
        case 4 -> {
          if (options.contains("KEYED") && !options.contains("write-only")) {
            table.compactFully();
          }
        }
        case 6 -> table.updateSchema(SchemaChange.renameColumn("note", "label"));
        default -> {
          for (int i = random.nextInt(2); i >= 0; i--) {
            writeRandomRows(random, deletesRows);
          }
        }
      }
      assertSyncedRows(step == 1 ? "--to iceberg,delta,hudi" : "--to iceberg");
    }
    assertAllTargets();
  }

  private String addTemporaryColumn() throws Exception {
    table.updateSchema(SchemaChange.addColumn("note", DataTypes.INT()));
    return "note";
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "partition=day,instant,price,large,flag",
        "partition=day,tiny partition.legacy-name=false",
        "primary-key=tiny,day,instant,millis,price,large,bytes,flag bucket=1",
        "primary-key=tiny bucket=1 merge-engine=partial-update"
      })
  void readsEveryType(String options) throws Exception {
    table =
        new TestTable(
            directory.resolve("table"),
            Schema.newBuilder()
                .column("tiny", DataTypes.TINYINT())
                .column("day", DataTypes.DATE())
                .column("instant", DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(6))
                .column("millis", DataTypes.TIMESTAMP(3))
                .column("price", DataTypes.DECIMAL(9, 2))
                .column("large", DataTypes.DECIMAL(30, 4))
                .column("bytes", DataTypes.BYTES())
                .column("flag", DataTypes.BOOLEAN())
                .column("small", DataTypes.SMALLINT())
                .column("ratio", DataTypes.FLOAT())
                .column("time", DataTypes.TIME(3))
                .column(
                    "nested",
                    DataTypes.MAP(
                        DataTypes.STRING(),
                        DataTypes.ARRAY(
                            DataTypes.ROW(DataTypes.FIELD(0, "x", DataTypes.DOUBLE()))))),
            options);
    for (int commit = 0; commit < 2; commit++) {
      List<GenericRow> rows = new ArrayList<>();
      for (int i = commit - 2; i < commit + 2; i++) {
        rows.add(
            GenericRow.of(
                (byte) i,
                i == 0 && options.startsWith("partition") ? null : 19_724 * i,
                Timestamp.fromMicros(1_700_000_000_000_001L * i),
                Timestamp.fromEpochMillis(1001L * i),
                Decimal.fromUnscaledLong(150L * i, 9, 2),
                Decimal.fromBigDecimal(BigDecimal.valueOf(1e20 * i), 30, 4),
                new byte[] {(byte) i},
                i > 0,
                (short) commit,
                commit == 0 ? 1.5f : null,
                1000 + commit,
                new GenericMap(
                    Map.of(
                        BinaryString.fromString("k"),
                        new GenericArray(new Object[] {GenericRow.of(0.5 * commit), null})))));
      }
      table.writeRows(rows);
      assertSyncedRows("--to iceberg");
    }
  }

  @Test
  void followsExpiryRollbackTagsAndBranches() throws Exception {
    createTable(KEYED);
    Random random = new Random(1);
    writeRandomRows(random, true);
    table.load().createTag("first");
    table.load().createBranch("audit", "first");
    assertAllTargets();

    writeRandomRows(random, true);
    table.compactFully();
    table
        .load()
        .newExpireSnapshots()
        .config(ExpireConfig.builder().snapshotRetainMin(1).snapshotRetainMax(1).build())
        .expire();
    assertThat(table.directory.resolve("snapshot/snapshot-1")).doesNotExist();
    assertAllTargets();

    long compactedId = table.load().snapshotManager().latestSnapshotId();
    writeRandomRows(random, true);
    assertAllTargets();
    table.load().rollbackTo(compactedId);
    writeRandomRows(random, true);
    assertAllTargets();

    table.setDynamicOptions(Map.of("scan.tag-name", "first"));
    assertSyncedRows("--to iceberg --paimon-tag first");
    table.setDynamicOptions(Map.of("branch", "audit"));
    writeRandomRows(random, true);
    assertSyncedRows("--to iceberg --paimon-tag= --paimon-branch audit");
    // The target stores the option.
    writeRandomRows(random, true);
    assertSyncedRows("--to iceberg");
  }

  @Test
  void hidesDeleteRecordsWithNullsInRequiredColumns() throws Exception {
    table =
        new TestTable(
            directory.resolve("table"),
            Schema.newBuilder()
                .column("id", DataTypes.INT())
                .column("name", DataTypes.STRING().notNull()),
            "primary-key=id bucket=1");
    table.writeRows(List.of(createRow(RowKind.INSERT, 1, "a"), createRow(RowKind.INSERT, 2, "b")));
    table.writeRows(List.of(createRow(RowKind.DELETE, 1, null), createRow(RowKind.INSERT, 3, "c")));
    assertAllTargets();
  }

  @ParameterizedTest
  @CsvSource({"partition=region, 1, 0", "'" + KEYED + "', 2, 2"})
  void replayReadsOnlyAffectedFiles(
      String options, int expectedManifestCount, int expectedDataFileCount) throws Exception {
    createTable(options);
    for (int i = 0; i < 5; i++) {
      table.writeRows(List.of(createRow(RowKind.INSERT, "key", "region" + i, i, 1L)));
    }
    RecordingStorage storage = new RecordingStorage(TestSources.STORAGE);
    try (ParallelExecutor executor = new ParallelExecutor();
        TableSource source = openSource("paimon", table.directory, storage, executor)) {
      SourcePosition from = source.loadLatestPosition();
      table.writeRows(List.of(createRow(RowKind.INSERT, "key", "region3", 9, 1L)));
      source
          .replayCommits(from, source.loadLatestPosition())
          .orElseThrow()
          .drain(SourceCommit::close);
    }
    assertThat(storage.getCalls().stream().map(call -> call.location().getName()).distinct())
        .satisfies(
            names -> {
              assertThat(names.stream().filter(name -> name.matches("manifest-\\p{XDigit}.*")))
                  .hasSize(expectedManifestCount);
              assertThat(names.stream().filter(name -> name.endsWith(".parquet")))
                  .hasSize(expectedDataFileCount);
            });
  }

  @Test
  void migratesHistory() throws Exception {
    createTable(KEYED);
    Random random = new Random(2);
    for (int i = 0; i < 3; i++) {
      writeRandomRows(random, true);
    }
    runIsomer("migrate " + table.directory + " --to iceberg").assertSucceeded();
    assertSyncedRows("--to iceberg");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          scan.snapshot-id=1                                    | scan.snapshot-id=1
          file.format=avro                                      | is not Parquet
          data-evolution.enabled=true row-tracking.enabled=true | data-evolution.enabled=true
          """)
  void refusesUnsupportedOptions(String options, String expectedMessage) throws Exception {
    createTable(options);
    writeRandomRows(new Random(3), false);
    assertNotPublished(expectedMessage);
  }

  @Test
  void widensTypesAndRefusesCasts() throws Exception {
    createTable(KEYED);
    writeRandomRows(new Random(4), false);
    assertAllTargets();
    table.updateSchema(SchemaChange.updateColumnType("amount", DataTypes.BIGINT()));
    assertAllTargets();
    table.updateSchema(SchemaChange.updateColumnType("revision", DataTypes.INT()));
    runSync("--to iceberg").assertRefused("column revision in a previous type");
  }

  @ParameterizedTest
  @CsvSource({
    "snapshot, snapshot-",
    "schema, schema-",
    "manifest, manifest-list-",
    "manifest, manifest-\\p{XDigit}",
    "manifest, index-manifest-",
    "index, index-"
  })
  void refusesTruncatedMetadata(String subdirectory, String namePrefix) throws Exception {
    createTable(KEYED + " deletion-vectors.enabled=true");
    for (int amount : List.of(20, 1)) {
      table.writeRows(
          IntStream.range(0, amount)
              .mapToObj(id -> createRow(RowKind.INSERT, "key" + id, "eu", amount, 1L))
              .toList());
    }
    try (Stream<Path> files = Files.list(table.directory.resolve(subdirectory))) {
      for (Path file : files.toList()) {
        if (file.getFileName().toString().matches(namePrefix + ".*")) {
          byte[] bytes = Files.readAllBytes(file);
          Files.write(file, Arrays.copyOf(bytes, bytes.length - 3));
        }
      }
    }
    assertNotPublished(table.directory.resolve(subdirectory).toString());
  }

  private void assertNotPublished(String expectedMessage) {
    CommandResult result = runSync("--to iceberg");
    assertThat(result.exitCode()).isNotZero();
    assertThat(result.output()).contains(expectedMessage);
    assertThat(table.directory.resolve("_isomer/iceberg/metadata")).doesNotExist();
  }
}
