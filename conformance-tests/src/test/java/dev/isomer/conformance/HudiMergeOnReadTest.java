package dev.isomer.conformance;

import static dev.isomer.conformance.harness.TableFormat.DELTA;
import static dev.isomer.conformance.harness.TableFormat.HUDI;
import static dev.isomer.conformance.harness.TableFormat.ICEBERG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.conformance.harness.CompatibilityFeature;
import dev.isomer.conformance.harness.Covers;
import dev.isomer.conformance.harness.IsomerCli;
import dev.isomer.conformance.harness.SourceTable;
import dev.isomer.conformance.harness.SparkEngine;
import dev.isomer.conformance.harness.SqlDialect;
import dev.isomer.conformance.harness.SyncScenario;
import dev.isomer.conformance.harness.TableContents;
import dev.isomer.conformance.harness.TargetTable;
import dev.isomer.conformance.harness.TestFiles;
import dev.isomer.conformance.harness.Workspace;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Merge-on-read tables that Spark writes, synced after each step to both other formats. */
@Covers(CompatibilityFeature.DELETES)
class HudiMergeOnReadTest {
  private static final String COLUMNS = "id INT, v STRING, n DECIMAL(9,2), ts BIGINT, p STRING";
  private static final String LOG_FILE_PATTERN = "\\..*\\.log\\.[\\d_-]+";
  private static final String INSERT_ROWS =
      "INSERT INTO $t SELECT int(id), concat('v', id), id + 0.5, 10, concat('p', id % 2) FROM range(8)";

  /**
   * Creates a table in which inserts are upserts to log files and inline compaction is disabled.
   */
  private static SourceTable createTable(
      Workspace workspace, String columns, int version, String extraProperties) {
    return workspace.createTable(
        HUDI,
        columns,
        "PARTITIONED BY (p) TBLPROPERTIES (type = 'mor', primaryKey = 'id',"
            + " hoodie.spark.sql.insert.into.operation = 'upsert', hoodie.compact.inline = false,"
            + " hoodie.parquet.small.file.limit = 0, hoodie.metadata.index.column.stats.enable = false,"
            + " hoodie.write.table.version = %d, %s)".formatted(version, extraProperties));
  }

  private static SyncScenario createScenario(SourceTable table) {
    return new SyncScenario(table.createTarget(DELTA), table.createTarget(ICEBERG));
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void syncAppliesEventTimeOrdering(int version, Workspace workspace) {
    SourceTable table =
        createTable(
            workspace,
            COLUMNS,
            version,
            "orderingFields = 'ts', hoodie.record.merge.mode = 'EVENT_TIME_ORDERING'");
    TargetTable iceberg = table.createTarget(ICEBERG);
    SyncScenario scenario =
        new SyncScenario(table.createTarget(DELTA), iceberg).runStep(INSERT_ROWS);
    // An update with an older ordering value is ignored; one with an equal or newer value is
    // applied.
    scenario.runStep(
        "INSERT INTO $t VALUES (0, 'late', 0, 5, 'p0'), (2, 'tie', 1, 10, 'p0'), (1, 'new', 2, 20, 'p1')");
    table.executeSql("DELETE FROM $t WHERE id = 4");
    scenario.recordVersion();
    table.executeSql("DELETE FROM $t WHERE id = 1");
    iceberg.sync().assertTargetField("mode", "incremental").assertTargetField("commits", 2);
    scenario.runStep().assertTimeTravel();
    String restore = SqlDialect.createRestoreStatement(table);
    scenario.runStep("UPDATE $t SET n = 7 WHERE id = 3").runStep(restore);

    // The first of two writes completes last.
    table.executeSql("INSERT INTO $t VALUES (4, 'again', 3, 30, 'p0')");
    Path delayedCommitFile = findLatestDeltaCommit(table);
    table.executeSql(
        "MERGE INTO $t t USING (SELECT 3 id, 'partial' v, 40L ts, 'p1' p) s ON t.id = s.id"
            + " WHEN MATCHED THEN UPDATE SET id = s.id, v = s.v, ts = s.ts");
    byte[] commitBytes = TestFiles.readFile(delayedCommitFile);
    TestFiles.deleteRecursively(delayedCommitFile);
    scenario.runStep();
    assertThat(table.read().where("id = 4").count()).isZero();
    TestFiles.writeFile(delayedCommitFile, commitBytes);
    scenario.runFullStep();
    assertThat(table.read().where("id = 4").count()).isOne();

    table.executeSql(
        Map.of("hoodie.compact.inline.max.delta.commits", "1"),
        "CALL run_compaction(op => 'schedule', table => '$t')",
        "DELETE FROM $t WHERE id = 6");
    assertThat(TestFiles.findFiles(table.getDirectory(), "\\d+\\.compaction\\.requested"))
        .isNotEmpty();
    scenario.runStep();
    assertThat(iceberg.listDataFiles()).contains("copy");
    scenario
        .runFullStep("CALL run_compaction(op => 'run', table => '$t')")
        .assertSyncIsNoOp()
        .assertFullSyncMatches();
    assertThat(iceberg.listDataFiles()).doesNotContain("copy");
  }

  private static Path findLatestDeltaCommit(SourceTable table) {
    return TestFiles.findFiles(table.getDirectory().resolve(".hoodie"), "[\\d_]+\\.deltacommit")
        .stream()
        .filter(file -> !file.startsWith(table.getDirectory().resolve(".hoodie/metadata")))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  /** Without a metadata table, Hudi lists the directories that contain the targets' files. */
  @Test
  @Covers(CompatibilityFeature.MAINTENANCE)
  void syncHandlesLogOnlyFileGroupsWithBothTargets(Workspace workspace) {
    SourceTable table =
        createTable(
            workspace,
            COLUMNS,
            8,
            "hoodie.metadata.enable = false, hoodie.index.type = 'INMEMORY', "
                + " hoodie.logfile.data.block.format = 'parquet', hoodie.clean.commits.retained = 1,"
                + " hoodie.keep.min.commits = 3, hoodie.keep.max.commits = 4");
    TargetTable delta = table.createTarget(DELTA);
    TargetTable iceberg = table.createTarget(ICEBERG);
    SyncScenario scenario = new SyncScenario(delta, iceberg).runStep(INSERT_ROWS);
    assertThat(TestFiles.findFiles(table.getDirectory().resolve("p=p0"), ".*\\.parquet")).isEmpty();
    Map<String, String> compactionSettings =
        Map.of("hoodie.compact.inline", "true", "hoodie.compact.inline.max.delta.commits", "4");
    for (int round = 1; round <= 10; round++) {
      table.executeSql(
          compactionSettings,
          "INSERT INTO $t VALUES (%d, 'round', %d, 1, 'p0')".formatted(2 * round, round));
      delta.sync();
      iceberg.sync();
    }
    assertThat(
            TestFiles.findFiles(
                table.getDirectory().resolve("_delta_log"), ".*checkpoint.*parquet"))
        .isNotEmpty();
    assertThat(TestFiles.findFiles(table.getDirectory().resolve(".hoodie"), "[\\d_]+\\.clean"))
        .isNotEmpty();
    scenario.runFullStep("DELETE FROM $t WHERE id IN (1, 2)").assertFullSyncMatches();
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void syncRejectsCorruptLogsAndSupportsViews(int version, Workspace workspace) {
    SourceTable table = createTable(workspace, COLUMNS, version, "hoodie.metadata.enable = false");
    TableContents baseContents = table.executeSql(INSERT_ROWS).readContents();
    table.executeSql("DELETE FROM $t WHERE id = 1");
    TargetTable target = table.createTarget(ICEBERG);
    Path log = TestFiles.findFiles(table.getDirectory(), LOG_FILE_PATTERN).get(0);
    String name = log.getFileName().toString();
    byte[] originalBytes = TestFiles.readFile(log);
    TestFiles.writeFile(log, Arrays.copyOf(originalBytes, originalBytes.length - 9));
    target.trySync().assertFailsWithMessage(name, "corrupt");
    TestFiles.deleteRecursively(log);
    target.trySync().assertFailsWithMessage(name, "missing");
    TestFiles.writeFile(log, originalBytes);
    target.syncAndCompareRows();

    assertThat(target.sync("--hudi-view", "read-optimized").out()).contains("read-optimized view");
    target.assertRows(baseContents);
    target.sync("--hudi-meta-fields", "--reset", "hudi-view");
    assertThat(target.read().select("_hoodie_record_key").distinct().count()).isEqualTo(7);
  }

  @Test
  void syncSupportsOnlyBuiltInPayloadClasses(Workspace workspace) {
    String payload = "org.apache.hudi.common.model.PartialUpdateAvroPayload";
    SourceTable table =
        createTable(
            workspace,
            COLUMNS,
            6,
            "hoodie.metadata.enable = false, orderingFields = 'ts', payloadClass = '"
                + payload
                + "'");
    createScenario(table)
        .runStep(
            INSERT_ROWS,
            "INSERT INTO $t VALUES (0, NULL, 9, 20, 'p0'), (2, 'late', NULL, 5, 'p0')");
    assertThat(table.read().where("id = 0 AND v = 'v0' AND n = 9").count()).isOne();

    Path properties = table.getDirectory().resolve(".hoodie/hoodie.properties");
    String text = new String(TestFiles.readFile(properties), UTF_8);
    TestFiles.writeFile(
        properties, text.replace(payload, "com.example.OwnPayload").getBytes(UTF_8));
    table
        .createTarget(DELTA)
        .trySync()
        .assertStatus(IsomerCli.EXIT_REFUSED)
        .assertFailsWithMessage("com.example.OwnPayload");
  }

  @Test
  @Covers(CompatibilityFeature.SCHEMA_EVOLUTION)
  void syncSupportsSchemaOnRead(Workspace workspace) {
    SparkEngine.runWithSettings(
        HUDI,
        Map.of(
            "hoodie.schema.on.read.enable",
            "true",
            "hoodie.datasource.write.schema.allow.auto.evolution.column.drop",
            "true"),
        () -> {
          SourceTable table =
              createTable(
                  workspace,
                  "id INT, a STRING, b INT, f FLOAT, s STRUCT<x: INT, y: STRING>, p STRING",
                  9,
                  "hoodie.metadata.enable = false");
          createScenario(table)
              .runStep(
                  "INSERT INTO $t SELECT int(id), 'a', 7, 1.1f, named_struct('x', 1, 'y', 'y'), concat('p', id % 2) FROM range(6)",
                  "UPDATE $t SET a = 'logged' WHERE id = 0")
              .runStep(
                  "ALTER TABLE $t RENAME COLUMN a TO c", "ALTER TABLE $t RENAME COLUMN s.y TO z")
              .runStep("UPDATE $t SET c = 'renamed' WHERE id = 2")
              .runStep("ALTER TABLE $t DROP COLUMN b", "ALTER TABLE $t ADD COLUMNS (b STRING)")
              .runFullStep(
                  "ALTER TABLE $t ALTER COLUMN f TYPE double", "DELETE FROM $t WHERE id = 4");
        });
  }

  @Test
  void syncSharesTheOriginalsOfAMetadataOnlyBootstrap(Workspace workspace) {
    String originals = workspace.resolve("originals").toString();
    SparkSession spark = SparkEngine.getSession(HUDI);
    spark
        .sql(
            "SELECT int(id) id, concat('v', id) v, 10L ts, concat('p', id % 2) p FROM range(0, 8, 1, 1)")
        .write()
        .partitionBy("p")
        .parquet(originals);
    SourceTable table = workspace.getTable(HUDI, "t");
    Map<String, String> options =
        Map.of(
            "hoodie.table.name", "t",
            "hoodie.datasource.write.table.type", "MERGE_ON_READ",
            "hoodie.datasource.write.recordkey.field", "id",
            "hoodie.datasource.write.precombine.field", "ts",
            "hoodie.datasource.write.partitionpath.field", "p",
            "hoodie.datasource.write.hive_style_partitioning", "true",
            "hoodie.embed.timeline.server", "false",
            "hoodie.metadata.index.column.stats.enable", "false",
            "hoodie.bootstrap.parallelism", "1");
    // A bootstrap turns this setting off in the session, which later tests share.
    SparkEngine.runWithSettings(
        HUDI,
        Map.of("spark.sql.sources.partitionColumnTypeInference.enabled", "true"),
        () ->
            spark
                .emptyDataFrame()
                .write()
                .format("hudi")
                .options(options)
                .option("hoodie.datasource.write.operation", "bootstrap")
                .option("hoodie.bootstrap.base.path", originals)
                .mode("overwrite")
                .save(table.getDirectory().toString()));
    TargetTable delta = table.createTarget(DELTA);
    delta.syncAndCompareRows().assertTargetField("files/shared", 2);

    spark
        .sql(
            "SELECT * FROM VALUES (1, 'new', 11L, 'p1'), (3, 'stale', 9L, 'p1') AS t(id, v, ts, p)")
        .write()
        .format("hudi")
        .options(options)
        .mode("append")
        .save(table.getDirectory().toString());

    delta.syncAndCompareRows();
    delta.verify().assertStatus(0);
    TargetTable iceberg =
        table.createTarget(ICEBERG, "--hudi-meta-fields", "--allow-copy-from", originals);
    iceberg.sync();
    IsomerCli.run("verify", table.getLocation(), "--rows", "--allow-copy-from", originals)
        .assertStatus(0);
    assertThat(
            iceberg.read().selectExpr("concat_ws(' ', _hoodie_record_key, v, p)").collectAsList())
        .map(row -> row.getString(0))
        .hasSize(8)
        .contains("0 v0 p0", "1 new p1", "3 v3 p1");
  }
}
