package dev.isomer.conformance;

import static dev.isomer.conformance.harness.TableFormat.DELTA;
import static dev.isomer.conformance.harness.TableFormat.HUDI;
import static dev.isomer.conformance.harness.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.conformance.harness.CompatibilityFeature;
import dev.isomer.conformance.harness.Covers;
import dev.isomer.conformance.harness.HudiColumnAdaptation;
import dev.isomer.conformance.harness.IsomerCli;
import dev.isomer.conformance.harness.SourceTable;
import dev.isomer.conformance.harness.SparkEngine;
import dev.isomer.conformance.harness.SyncScenario;
import dev.isomer.conformance.harness.TableContents;
import dev.isomer.conformance.harness.TargetTable;
import dev.isomer.conformance.harness.TestFiles;
import dev.isomer.conformance.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.model.HoodieCleaningPolicy;
import org.apache.hudi.config.HoodieCleanConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.execution.SparkPlan;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests behavior specific to Hudi targets: bounded history and fences. */
class HudiTargetTest {
  @Test
  void timeTravelIsCorrectOrRejected(Workspace workspace) {
    SourceTable table = workspace.createTable(ICEBERG, "id INT", "");
    TargetTable target = table.createTarget(HUDI);
    table.executeSql("INSERT INTO $t VALUES (0)");
    Instant expiredTime = Instant.now();
    target.sync();
    // Enough syncs to rewrite the file listing and drop replaced files from it.
    for (int id = 1; id <= 34; id++) {
      table.executeSql(
          (id % 8 == 0 ? "INSERT OVERWRITE" : "INSERT INTO") + " $t VALUES (" + id + ")");
      target.sync();
    }
    TableContents previousContents = table.readContents();
    Instant retainedTime = Instant.now();
    table.executeSql("INSERT OVERWRITE $t VALUES (99)");
    target.syncAndCompareRows();

    target.assertRowsAsOf(retainedTime, previousContents);
    assertThatThrownBy(
            () -> SparkEngine.readAsOf(HUDI, target.getLocation(), expiredTime).collectAsList())
        .hasStackTraceContaining("Cleaner cleaned up the timestamp of interest");
    assertThat(
            TestFiles.findFiles(
                target.asSourceTable().getDirectory().resolve(".hoodie"),
                "\\d{17}\\.(replace)?commit"))
        .hasSizeBetween(1, 29);
  }

  /** The source is a Parquet directory, whose partitions can have files of the same name. */
  @Test
  void columnStatisticsIndexSkipsOnlyFilesWithoutMatches(Workspace workspace) throws IOException {
    SoftAssertions softly = new SoftAssertions();
    Path table = workspace.resolve("t");
    writeFile(table, "p=a/1.parquet", "1, 1.5D, 'abc1', DATE'2024-01-01'", "2, 2.5D, 'abd', NULL");
    writeFile(
        table, "p=a/2.parquet", "11, 3D, 'x', DATE'2024-02-01'", "12, double('NaN'), 'y', NULL");
    writeFile(
        table, "p=b/3.parquet", "21, -0D, repeat('z', 99), NULL", "22, 0D, repeat('m', 99), NULL");
    String target = syncIndexedTarget(table, "id,x,s,d,ts,b,f,n");
    // The file with a NaN has no statistics.
    assertScan(softly, target, "id = 21", 2, 21);
    assertScan(softly, target, "x > 100", 1, 12);
    assertScan(softly, target, "x = 0 AND f = 0 AND s = repeat('z', 99)", 2, 21);
    assertScan(softly, target, "d IS NULL AND n > 20 AND NOT b", 2, 21);
    assertScan(softly, target, "d = DATE'2024-01-01' AND ts <= timestamp_micros(1)", 2, 1);
    assertScan(softly, target, "id != 1 AND id < 20 AND p = 'a'", 2, 2, 11, 12);

    writeFile(table, "p=b/4.parquet", "31, 4D, 'Q', NULL", "32, 5D, 'a', NULL");
    Files.delete(table.resolve("p=a/2.parquet"));
    syncIndexedTarget(table, "id,x,s,d,ts,b,f,n");
    assertScan(softly, target, "id = 31", 1, 31);
    assertScan(softly, target, "s LIKE 'abc%' AND id < 5", 1, 1);
    assertScan(softly, target, "upper(s) = 'A'", 3, 32);

    // A second file with the name 1.parquet rewrites the index without either.
    writeFile(table, "p=b/1.parquet", "41, 6D, 'r', NULL");
    syncIndexedTarget(table, "id,x,s,d,ts,b,f,n");
    assertScan(softly, target, "id IN (1, 41)", 2, 1, 41);
    assertScan(softly, target, "id = 31", 3, 31);

    writeFile(table, "p=b/5.parquet", "51, 7D, 's', NULL");
    syncIndexedTarget(table, "x");
    assertScan(softly, target, "id = 31", 5, 31);
    assertScan(softly, target, "x = 7", 3, 51);
    softly.assertAll();
  }

  /** Each of {@code rows} has the values of id, x, s and d. */
  private static void writeFile(Path table, String path, String... rows) throws IOException {
    Path directory = table.resolveSibling("staging");
    // INT96, which is Spark's default, has no bounds.
    SparkEngine.runWithSettings(
        HUDI,
        Map.of("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS"),
        () ->
            SparkEngine.getSession(HUDI)
                .sql(
                    "SELECT id, x, s, date(d) d, timestamp_micros(id) ts, id % 2 = 0 b, float(x) f, bigint(id) n FROM VALUES ("
                        + String.join("), (", rows)
                        + ") AS t(id, x, s, d)")
                .coalesce(1)
                .write()
                .mode(SaveMode.Overwrite)
                .parquet(directory.toString()));
    Files.createDirectories(table.resolve(path).getParent());
    Files.move(TestFiles.findFiles(directory, "part.*parquet").get(0), table.resolve(path));
  }

  private static String syncIndexedTarget(Path table, String columns) {
    return IsomerCli.run(
            "sync",
            table.toString(),
            "--from",
            "parquet",
            "--to",
            "hudi",
            "--hudi-index-columns",
            columns,
            "--json")
        .assertStatus(0)
        .getFirstTarget()
        .required("location")
        .asText();
  }

  private static void assertScan(
      SoftAssertions softly,
      String target,
      String filter,
      long expectedFileCount,
      Integer... expectedIds) {
    Dataset<Row> query = SparkEngine.readTable(HUDI, target).where(filter).select("id");
    softly
        .assertThat(query.collectAsList())
        .as(filter)
        .map(row -> row.getInt(0))
        .containsExactlyInAnyOrder(expectedIds);
    SparkPlan scan = query.queryExecution().executedPlan().collectLeaves().head();
    softly
        .assertThat(scan.metrics().apply("numFiles").value())
        .as(filter)
        .isEqualTo(expectedFileCount);
  }

  @Test
  @Covers(CompatibilityFeature.TYPES)
  void syncAdaptsColumnsUnsupportedByAvro(Workspace workspace) {
    SourceTable table =
        workspace.createTable(
            DELTA,
            "`a b` INT, `1st` MAP<INT, STRUCT<`x.y`: MAP<DATE, STRING>>>, `p-q` STRING",
            "PARTITIONED BY (`p-q`) TBLPROPERTIES (delta.columnMapping.mode = 'name')");
    table.executeSql(
        "INSERT INTO $t VALUES (1, map(1, struct(map(DATE '2024-02-29', 'a')), 2, NULL), 'p'), (2, NULL, NULL)");
    table
        .createTarget(HUDI)
        .trySync()
        .assertStatus(IsomerCli.EXIT_REFUSED)
        .assertFailsWithMessage("a b", HudiColumnAdaptation.OPTION);

    TargetTable target = table.createTarget(HUDI, HudiColumnAdaptation.OPTION);
    target.sync();
    target.assertQueryResults(HudiColumnAdaptation.computeExpectedContents(table));

    // A source column named {@code a_b} takes precedence over the adapted name.
    table.executeSql(
        "ALTER TABLE $t ADD COLUMN a_b INT", "INSERT INTO $t VALUES (3, map(), 'q', 4)");
    target.sync();
    assertThat(target.read().select("a_b_2", "a_b").collectAsList())
        .map(Object::toString)
        .containsExactlyInAnyOrder("[1,null]", "[2,null]", "[3,4]");
    target.verify().assertStatus(0);
  }

  @Test
  @Covers(CompatibilityFeature.TYPES)
  void narrowIntegersAreReadable(Workspace workspace) {
    SourceTable table =
        workspace.createTable(
            DELTA,
            "b TINYINT, s SMALLINT, n STRUCT<b: TINYINT, a: ARRAY<SMALLINT>>, m MAP<STRING, TINYINT>, p TINYINT",
            "PARTITIONED BY (p)");
    table.executeSql(
        "INSERT INTO $t VALUES (-128, 32767, struct(127, array(-32768, NULL)), map('k', -1), -3),"
            + " (NULL, NULL, NULL, NULL, NULL)");
    table.createTarget(HUDI).syncAndCompare("b < 0", "p = -3");
  }

  /** Hudi takes a partition column from the path, even if the file holds it too. */
  @Test
  @Covers(CompatibilityFeature.PARTITIONS)
  void narrowIntegerPartitionsNeedNoCopy(Workspace workspace) {
    SourceTable partitioned =
        workspace.createTable(
            DELTA,
            "id INT, p TINYINT, q SMALLINT",
            "PARTITIONED BY (p, q) TBLPROPERTIES (delta.writePartitionColumnsToParquet = true)");
    partitioned.executeSql("INSERT INTO $t VALUES (1, -3, 300), (2, 4, NULL)");
    TargetTable target = partitioned.createTarget(HUDI);
    target.syncAndCompare("p = -3", "q > 0");
    assertThat(target.listDataFiles()).doesNotContain("copy");
  }

  @Test
  @Covers(CompatibilityFeature.TYPES)
  void columnNamedAsMetaFieldIsRefusedOrRenamed(Workspace workspace) {
    SourceTable table = workspace.createTable(DELTA, "_hoodie_record_key STRING, id INT", "");
    table.executeSql("INSERT INTO $t VALUES ('k', 1)");
    table
        .createTarget(HUDI)
        .trySync()
        .assertStatus(IsomerCli.EXIT_REFUSED)
        .assertFailsWithMessage("_hoodie_record_key", HudiColumnAdaptation.OPTION);

    TargetTable target = table.createTarget(HUDI, HudiColumnAdaptation.OPTION);
    target.sync();
    assertThat(target.read().select("_hoodie_record_key_2", "id").collectAsList())
        .map(Object::toString)
        .containsExactly("[k,1]");
  }

  /**
   * Each new kind of partition path changes the reader configuration or forces an unpartitioned
   * layout.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {"NULL | 'default' | 'x/y'", "'x/y' | '5%' | NULL"})
  @Covers(CompatibilityFeature.PARTITIONS)
  void filtersMatchSpecialPartitionValues(
      String first, String second, String third, Workspace workspace) {
    SourceTable table =
        workspace.createTable(DELTA, "p STRING, n INT, id INT", "PARTITIONED BY (p, n)");
    TargetTable target = table.createTarget(HUDI);
    table.executeSql("INSERT INTO $t VALUES ('a', 1, 0)");
    target.sync();
    for (String value : List.of(first, second, third)) {
      table.executeSql("INSERT INTO $t VALUES (" + value + ", 2, 1)");
      IsomerCli.CommandResult result = target.sync();
      assertThat(result.getFileCount("copied") > 0)
          .as("copies for %s", value)
          .isEqualTo(value.equals(third));
      target.assertQueryResults(table.readContents(), "p IS NOT NULL", "p > '0' AND n < 3");
    }
  }

  @Test
  @Covers(CompatibilityFeature.MAINTENANCE)
  void fenceRejectsWritersAndCleaners(Workspace workspace) {
    SourceTable table = workspace.createTable(DELTA, "id INT, p INT", "PARTITIONED BY (p)");
    TargetTable target = table.createTarget(HUDI);
    SyncScenario scenario = new SyncScenario(target).runStep("INSERT INTO $t VALUES (1, 1)");
    scenario.runStep("INSERT OVERWRITE $t VALUES (2, 1)").runStep("INSERT INTO $t VALUES (3, 1)");
    Map<Path, String> sourceChecksums = table.computeChecksums();
    SourceTable targetAsSource =
        target.asSourceTable().executeSql("CREATE TABLE $t USING hudi LOCATION '$path'");

    assertThatThrownBy(() -> targetAsSource.executeSql("INSERT INTO $t VALUES (4, 1)"))
        .hasMessageContaining("record keys");
    assertThatThrownBy(
            () -> targetAsSource.executeSql("CALL run_clean(table => '$t', retain_commits => 1)"))
        .hasStackTraceContaining("ThisTableIsReadOnly");
    assertThatThrownBy(
            () ->
                target
                    .read()
                    .write()
                    .format("hudi")
                    .option("hoodie.datasource.write.recordkey.field", "id")
                    .option("hoodie.embed.timeline.server", "false")
                    .mode(SaveMode.Append)
                    .save(target.getLocation()))
        .hasMessageContaining("Config conflict");
    assertThatThrownBy(() -> cleanWithoutTableProperties(target.getLocation()))
        .hasStackTraceContaining("version");

    assertThat(TestFiles.computeChecksums(table.getDirectory()))
        .containsAllEntriesOf(sourceChecksums);
    scenario.runStep("INSERT INTO $t VALUES (5, 2)");
  }

  private static void cleanWithoutTableProperties(String location) {
    HoodieWriteConfig config =
        HoodieWriteConfig.newBuilder()
            .withPath(location)
            .forTable("t")
            .withProps(Map.of("hoodie.datasource.write.partitionpath.field", "p"))
            .withEmbeddedTimelineServerEnabled(false)
            .withWriteTableVersion(6)
            .withPopulateMetaFields(false)
            .withCleanConfig(
                HoodieCleanConfig.newBuilder()
                    .withCleanerPolicy(HoodieCleaningPolicy.KEEP_LATEST_FILE_VERSIONS)
                    .retainFileVersions(1)
                    .build())
            .build();
    JavaSparkContext spark =
        JavaSparkContext.fromSparkContext(SparkEngine.getSession(HUDI).sparkContext());
    try (SparkRDDWriteClient<?> client =
        new SparkRDDWriteClient<>(new HoodieSparkEngineContext(spark), config)) {
      client.clean();
    }
  }
}
