package dev.isomer.ducklake;

import static dev.isomer.fixtures.CommandResult.runIsomer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.fixtures.CommandResult;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.plugin.PluginRegistry;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.format.BoundFormat;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.table.FileJoin;
import dev.isomer.table.LiveRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Engines read the targets in {@code .ci/sql-tests} and in the conformance tests. */
class DuckLakeSourceTest {
  @TempDir Path directory;
  private TestDuckLake duckLake;
  private Location targetRoot;

  @BeforeEach
  void createDuckLake() throws IOException, SQLException {
    duckLake = new TestDuckLake(directory);
    targetRoot = Location.of(directory.resolve("data.isomer/main/orders"));
  }

  @AfterEach
  void closeDuckLake() throws SQLException {
    duckLake.close();
  }

  private CommandResult runSync() {
    return runIsomer("sync " + duckLake.table + " --to iceberg,delta,hudi");
  }

  /** Syncs all targets, and checks the Iceberg target's rows and that the others have the same. */
  private CommandResult assertSyncedRows(String... expectedRows) {
    CommandResult result = runSync().assertSucceeded();
    List<String> rows = new ArrayList<>();
    readIcebergTarget(
        (source, snapshot) ->
            Split.drain(
                FileJoin.getFiles(snapshot),
                file ->
                    LiveRows.open(TestSources.STORAGE, source, file, snapshot.definition())
                        .drain(
                            row ->
                                rows.add(
                                    row.stream()
                                        .map(String::valueOf)
                                        .collect(Collectors.joining(" "))))));
    assertThat(rows).containsExactlyInAnyOrder(expectedRows);
    runIsomer("verify " + duckLake.table + " --rows").assertSucceeded();
    return result;
  }

  private void readIcebergTarget(BiConsumer<TableSource, SourceCommit> action) {
    PluginRegistry plugins = PluginRegistry.getInstalled();
    try (ParallelExecutor executor = new ParallelExecutor();
        TableSource source =
            new BoundFormat(
                    plugins.getFormats().get(plugins.getFormatNames().indexOf("iceberg")),
                    new PluginContext(
                        TestSources.STORAGE,
                        executor,
                        new MetadataCache(directory.resolve("cache")),
                        Clock.systemUTC()))
                .openSource(targetRoot.resolve("_isomer/iceberg"), OptionValues.NONE);
        SourceCommit snapshot = source.readSnapshot(source.loadLatestPosition())) {
      action.accept(source, snapshot);
    }
  }

  private void assertPartitionColumnCount(int expectedCount) {
    readIcebergTarget(
        (source, snapshot) ->
            assertThat(snapshot.definition().partitionColumnIds()).hasSize(expectedCount));
  }

  private List<Path> listDataPath() throws IOException {
    try (Stream<Path> files = Files.walk(directory.resolve("data"))) {
      return files.sorted().toList();
    }
  }

  @Test
  void replaysEveryKindOfDeleteAndReadsOnlyChangedFiles() throws IOException {
    int first = duckLake.addFile("eu", 0, 1, 2, 3);
    int second = duckLake.addFile("us", 10, 11);
    duckLake.commit("inserted_into_table:1");
    assertSyncedRows("0 eu", "1 eu", "2 eu", "3 eu", "10 us", "11 us");

    duckLake.setDeleteFile(first, Map.of(0, 3));
    duckLake.commit("deleted_from_table:1");
    assertSyncedRows("1 eu", "2 eu", "3 eu", "10 us", "11 us");

    duckLake.setDeleteFile(first, Map.of(0, 3, 1, 4));
    duckLake.commit("deleted_from_table:1");
    duckLake.execute(
        "CREATE TABLE ducklake_inlined_delete_1 (file_id BIGINT, row_id BIGINT, begin_snapshot BIGINT);"
            + " INSERT INTO ducklake_inlined_delete_1 VALUES (%s, 3, $S)",
        first);
    duckLake.commit("inlined_delete:1");
    assertSyncedRows("2 eu", "10 us", "11 us").assertSucceeded("2 commits");

    Roaring64NavigableMap positions = Roaring64NavigableMap.bitmapOf(1);
    Files.write(
        Path.of(duckLake.directory + "/vector.puffin"),
        DeletedRows.of(positions).orElseThrow().toBlob());
    duckLake.addDeleteFile(second, "vector.puffin", "puffin", 6);
    duckLake.commit("deleted_from_table:1");
    assertSyncedRows("2 eu", "10 us");

    // Neither an unchanged file nor its deletes are read again.
    Files.move(Path.of(duckLake.directory + "/vector.puffin"), directory.resolve("hidden"));
    duckLake.execute(
        "UPDATE ducklake_data_file SET end_snapshot = $S WHERE data_file_id = %s", first);
    duckLake.commit("deleted_from_table:1");
    runSync().assertSucceeded("1 removed");
    Files.move(directory.resolve("hidden"), Path.of(duckLake.directory + "/vector.puffin"));
    assertSyncedRows("10 us");
  }

  @Test
  void followsInlinedRowsThroughSchemaChangesAndFlush() throws IOException {
    String inlined = duckLake.createInlinedTable("id BIGINT, region VARCHAR");
    duckLake.execute(
        "INSERT INTO %s VALUES (0, $S, NULL, 0, 'eu'), (1, $S, NULL, 1, NULL), (5000, $S, NULL, 2, 'us')",
        inlined);
    duckLake.commit("inlined_insert:1");
    List<Path> dataFiles = listDataPath();
    assertSyncedRows("0 eu", "1 null", "2 us");
    assertThat(listDataPath()).isEqualTo(dataFiles);

    duckLake.execute(
        "UPDATE %1$s SET end_snapshot = $S WHERE row_id = 0; INSERT INTO %1$s VALUES (0, $S, NULL, 0, 'asia')",
        inlined);
    duckLake.commit("inlined_insert:1,inlined_delete:1");
    assertSyncedRows("0 asia", "1 null", "2 us").assertSucceeded("1 patched, 0 copied, 1 removed");

    duckLake.setColumn(2, "area", "varchar", "NULL");
    duckLake.setColumn(3, "region", "int32", "'7'");
    String later = duckLake.createInlinedTable("id BIGINT, area VARCHAR, region BIGINT");
    duckLake.execute("INSERT INTO %s VALUES (2, $S, NULL, 3, 'eu', 8)", later);
    duckLake.commit("inlined_insert:1");
    duckLake.setColumn(3, "region", "int64", "'7'");
    assertSyncedRows("0 asia 7", "1 null 7", "2 us 7", "3 eu 8");

    // A flush backdates its file, and deletes the inlined rows outright.
    int flushed = duckLake.addFile("us", 2);
    duckLake.execute(
        "DELETE FROM %s WHERE row_id = 5000; UPDATE ducklake_data_file SET begin_snapshot = 2 WHERE data_file_id = %s",
        inlined, flushed);
    duckLake.commit("inline_flush:1");
    assertSyncedRows("0 asia 7", "1 null 7", "2 us 7", "3 eu 8");
  }

  @Test
  void followsCompactionAndExpiryButNotOtherTables() {
    duckLake.addFile("eu", 0);
    duckLake.addFile("eu", 1);
    duckLake.commit("inserted_into_table:1");
    assertSyncedRows("0 eu", "1 eu");

    duckLake.createTable(11, "items");
    duckLake.commit("inserted_into_table:11");
    assertThat(runSync().assertSucceeded("up-to-date").output()).doesNotContain("synced");
    runIsomer("sync " + duckLake.table.replace("orders", "*") + " --to iceberg")
        .assertSucceeded("#main.items", "#main.orders");

    duckLake.execute("DELETE FROM ducklake_data_file");
    duckLake.addFile("eu", 0, 1);
    duckLake.execute("UPDATE ducklake_data_file SET begin_snapshot = 2");
    duckLake.commit("merge_adjacent:1");
    assertSyncedRows("0 eu", "1 eu").assertSucceeded("2 removed");

    // Only the expired snapshot said that the table had changed.
    duckLake.execute("DELETE FROM ducklake_data_file");
    duckLake.addFile("us", 5);
    duckLake.commit("inserted_into_table:1,deleted_from_table:1");
    duckLake.commit("inserted_into_table:11");
    duckLake.execute(
        "DELETE FROM ducklake_snapshot WHERE snapshot_id = 6; DELETE FROM ducklake_snapshot_changes WHERE snapshot_id = 6");
    assertSyncedRows("5 us");

    duckLake.execute("UPDATE ducklake_table SET end_snapshot = $S WHERE table_id = 1");
    duckLake.createTable(12, "orders");
    assertSyncedRows();
  }

  @Test
  void keepsIdentityPartitionsWhileEveryFileHasOne() {
    int unpartitioned = duckLake.addFile("eu", 0);
    duckLake.execute(
        "INSERT INTO ducklake_partition_info VALUES (5, 1, $S, NULL);"
            + " INSERT INTO ducklake_partition_column VALUES (5, 1, 0, 1, 'bucket(4)'), (5, 1, 1, 2, 'identity')");
    for (String region : Arrays.asList("a/b", null)) {
      duckLake.execute(
          "UPDATE ducklake_data_file SET partition_id = 5 WHERE data_file_id = %1$s;"
              + " INSERT INTO ducklake_file_partition_value VALUES (%1$s, 1, 0, '3'), (%1$s, 1, 1, %2$s)",
          duckLake.addFile(region, 1), region == null ? "NULL" : "'" + region + "'");
    }
    duckLake.execute(
        "INSERT INTO %s VALUES (7, $S, NULL, 2, 'eu'), (8, $S, NULL, 3, 'us')",
        duckLake.createInlinedTable("id BIGINT, region VARCHAR"));
    duckLake.commit("inserted_into_table:1,altered_table:1,inlined_insert:1");
    assertSyncedRows("0 eu", "1 a/b", "1 null", "2 eu", "3 us");
    assertPartitionColumnCount(0);

    duckLake.execute(
        "UPDATE ducklake_data_file SET end_snapshot = $S WHERE data_file_id = %s", unpartitioned);
    duckLake.commit("deleted_from_table:1");
    assertSyncedRows("1 a/b", "1 null", "2 eu", "3 us");
    assertPartitionColumnCount(1);

    duckLake.execute("UPDATE ducklake_partition_info SET end_snapshot = $S");
    duckLake.addFile("asia", 4);
    duckLake.commit("altered_table:1,inserted_into_table:1");
    assertSyncedRows("1 a/b", "1 null", "2 eu", "3 us", "4 asia");
    assertPartitionColumnCount(0);
  }

  @Test
  void resolvesAddedFilesByTheirNameMappings() {
    duckLake.addFile("eu", 0);
    duckLake.commit("inserted_into_table:1");
    assertSyncedRows("0 eu");

    duckLake.execute(
        """
        INSERT INTO ducklake_column_mapping VALUES (7, 1, 'map_by_name'), (8, 1, 'map_by_name');
        INSERT INTO ducklake_name_mapping VALUES (7, 0, 'ID', 1, NULL, 0), (7, 1, 'region', 2, NULL, 0),
          (8, 0, 'id', 1, NULL, 0), (8, 1, 'region', 2, NULL, 1)
        """);
    String setMapping = "UPDATE ducklake_data_file SET mapping_id = %s WHERE data_file_id = %s";
    duckLake.execute(
        setMapping,
        7,
        duckLake.addFile(
            "a.parquet",
            TestDuckLake.createDefinition("ID", "region", false),
            List.of(List.of(1L, "us"))));
    // This file's field id 2 is another column's.
    duckLake.execute(
        setMapping,
        8,
        duckLake.addFile(
            "region=a%20b/b.parquet",
            TestDuckLake.createDefinition("id", "other", true), List.of(List.of(2L, "x"))));
    duckLake.commit("inserted_into_table:1");
    assertSyncedRows("0 eu", "1 us", "2 a b");

    duckLake.setColumn(2, "area", "varchar", "NULL");
    duckLake.setColumn(3, "region", "varchar", "NULL");
    assertSyncedRows("0 eu null", "1 us null", "2 a b null");
  }

  @Test
  void migratesHistoryCutsOverAndRemoves() throws IOException {
    int file = duckLake.addFile("eu", 0, 1, 2);
    duckLake.commit("inserted_into_table:1");
    duckLake.commit("deleted_from_table:1");
    duckLake.setDeleteFile(file, Map.of(0, 3, 1, 4));
    duckLake.addFile("us", 3);
    duckLake.commit("deleted_from_table:1,inserted_into_table:1");
    List<Path> dataFiles = listDataPath();
    String migrate = "migrate " + duckLake.table + " --to iceberg";

    runIsomer(migrate + " --cutover").assertRefused("--writers-stopped");
    runIsomer(migrate + " --cutover --writers-stopped").assertSucceeded("cut-over");
    assertThat(Path.of(targetRoot + "/_isomer/iceberg/metadata"))
        .isDirectoryContaining(
            path ->
                path.toString().endsWith(".json")
                    && new String(TestSources.STORAGE.readAllBytes(Location.of(path)), UTF_8)
                        .contains("\"total-position-deletes\":\"1\""));
    runSync().assertRefused();
    runIsomer(migrate + " --undo-cutover").assertSucceeded();
    assertSyncedRows("2 eu", "3 us");
    runIsomer("inspect " + duckLake.table).assertSucceeded("ducklake version 4");

    runIsomer("remove " + duckLake.table).assertSucceeded();
    try (Stream<Path> files = Files.walk(directory.resolve("data.isomer"))) {
      assertThat(files).allMatch(Files::isDirectory);
    }
    assertThat(listDataPath()).isEqualTo(dataFiles);
  }

  @Test
  void unreadableCatalogLeavesTargetsIntact() {
    duckLake.execute(
        "INSERT INTO %s VALUES (0, $S, NULL, 0, 'eu')",
        duckLake.createInlinedTable("id BIGINT, region VARCHAR"));
    duckLake.commit("inlined_insert:1");
    assertSyncedRows("0 eu");
    Map<String, String> problemsByStatement =
        Map.of(
            "UPDATE ducklake_metadata SET value = '2.0' WHERE key = 'version'", "version 2.0",
            "INSERT INTO ducklake_metadata (key, value) VALUES ('encrypted', 'true')",
                "is encrypted");
    problemsByStatement.forEach(
        (statement, problem) -> {
          duckLake.execute(statement);
          runSync().assertRefused(problem);
          duckLake.execute(
              "DELETE FROM ducklake_metadata WHERE key = 'encrypted'; UPDATE ducklake_metadata SET value = '1.0' WHERE key = 'version'");
        });
    // Its directory has no metadata of the source, which must not count as a dropped table.
    runIsomer("sync " + targetRoot + " --to iceberg").assertRefused();
    assertSyncedRows("0 eu");

    duckLake.execute("INSERT INTO ducklake_inlined_data_1_1 VALUES (1, $S, NULL, 'one', 'eu')");
    duckLake.commit("inlined_insert:1");
    runSync().assertRefused("column id", "ducklake_flush_inlined_data");
    duckLake.execute("DELETE FROM ducklake_inlined_data_1_1 WHERE row_id = 1");
    duckLake.setColumn(3, "wait", "interval", "NULL");
    runSync().assertRefused("column wait", "interval");
  }

  @Test
  void reportsInvalidNamesAndOptions() throws IOException {
    String sync = "sync --to iceberg ";
    runIsomer(sync + duckLake.table + "s").assertFailed("no such table");
    runIsomer(sync + duckLake.table.replace("lake.db", "absent.db"))
        .assertFailed("no DuckLake catalog");
    runIsomer(sync + duckLake.table.replace("#main.orders", ""))
        .assertExitCode(2, "CATALOG#SCHEMA.TABLE");
    runIsomer(sync + duckLake.table + " --output " + directory.resolve("data/out"))
        .assertRefused("its cleanup deletes");
    for (String address :
        List.of("jdbc:postgresql://127.0.0.1/db?password=hush", "postgres:password=hush")) {
      assertThat(
              runIsomer(sync + "ducklake:" + address + "#main.t")
                  .assertExitCode(2, "ISOMER_DUCKLAKE_PASSWORD")
                  .output())
          .doesNotContain("hush");
    }
    Path duckDbFile = Files.writeString(directory.resolve("other.db"), "checksumDUCK and more");
    runIsomer(sync + "ducklake:" + duckDbFile + "#main.t")
        .assertFailed("dependency:copy -Dartifact=org.duckdb:duckdb_jdbc");

    TestSources.writeRow(Location.of(directory.resolve("plain/0.parquet")), 0);
    runIsomer("sync --to ducklake " + directory.resolve("plain"))
        .assertRefused("only be a source", "would delete");
  }
}
