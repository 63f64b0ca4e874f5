package dev.isomer.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.conformance.harness.ForklessFileSystem;
import dev.isomer.conformance.harness.IsomerCli;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Spark writes and reads tables by name through the metastore 2.3 that {@code .ci/hive-tests}
 * starts. It needs its own JVM, since the other tests' Spark context has no metastore.
 */
@EnabledIfEnvironmentVariable(named = "ISOMER_TEST_HIVE_DIRECTORY", matches = ".+")
@Execution(ExecutionMode.SAME_THREAD)
class HiveSparkServerTest {
  private static final String METASTORE_URI = "thrift://127.0.0.1:9023";

  @TempDir static Path directory;
  private static SparkSession spark;

  @BeforeAll
  static void startSpark() {
    spark =
        SparkSession.builder()
            .master("local[1]")
            .enableHiveSupport()
            .config("spark.hadoop.hive.metastore.uris", METASTORE_URI)
            .config("spark.hadoop.hive.exec.dynamic.partition.mode", "nonstrict")
            .config("spark.hadoop.hive.exec.scratchdir", directory.resolve("scratch").toString())
            .config("spark.hadoop.fs.file.impl", ForklessFileSystem.class.getName())
            .config("spark.delta.logStore.file.impl", "io.delta.storage.LocalLogStore")
            .config("spark.sql.warehouse.dir", directory.resolve("warehouse").toString())
            .config(
                "spark.sql.extensions",
                "io.delta.sql.DeltaSparkSessionExtension,org.apache.spark.sql.hudi.HoodieSparkSessionExtension")
            .config(
                "spark.sql.catalog.spark_catalog",
                "org.apache.spark.sql.delta.catalog.DeltaCatalog")
            .config("spark.sql.catalog.iceberg", "org.apache.iceberg.spark.SparkCatalog")
            .config("spark.sql.catalog.iceberg.type", "hive")
            .config("spark.sql.catalog.iceberg.cache-enabled", "false")
            .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .config("spark.sql.shuffle.partitions", "1")
            .config("spark.databricks.delta.snapshotPartitions", "1")
            .config("spark.sql.codegen.wholeStage", "false")
            .config("spark.sql.codegen.factoryMode", "NO_CODEGEN")
            .config("spark.sql.adaptive.enabled", "false")
            .getOrCreate();
    spark.sql("CREATE DATABASE targets");
  }

  @AfterAll
  static void stopSpark() {
    spark.stop();
  }

  @Test
  void targetsInAllFormatsFollowHiveTable() {
    spark.sql("CREATE DATABASE plain");
    spark.sql(
        "CREATE TABLE plain.orders (orderId BIGINT, amount DECIMAL(9, 2), placed TIMESTAMP,"
            + " tags ARRAY<STRUCT<tagName: STRING>>) PARTITIONED BY (region STRING, day INT) STORED AS PARQUET");
    spark.sql(
        "ALTER TABLE plain.orders ADD PARTITION (region = 'eu', day = 1) LOCATION '%s'"
            .formatted(directory.resolve("elsewhere")));
    String insert =
        "INSERT INTO plain.orders SELECT id, id / 4, timestamp_seconds(id), array(struct('t')), %s"
            + " CASE id %% 3 WHEN 0 THEN 'eu' WHEN 1 THEN 'a/b c' END, 1 FROM range(%d, %d)";
    List<List<String>> statementBatches =
        List.of(
            List.of(insert.formatted("", 0, 9)),
            List.of(
                "ALTER TABLE plain.orders ADD COLUMN note STRING",
                insert.formatted("'new',", 9, 12),
                "ALTER TABLE plain.orders DROP PARTITION (region = 'a/b c', day = 1)"));
    for (List<String> statements : statementBatches) {
      statements.forEach(spark::sql);
      runIsomer(
          "sync",
          "hive:plain.*",
          "--to",
          "iceberg,delta,hudi",
          "--hive-database",
          "targets",
          "--allow-copy-from",
          directory.toString());
      for (String target :
          List.of(
              "iceberg.targets.orders_iceberg", "targets.orders_delta", "targets.orders_hudi")) {
        assertSameRows("plain.orders", target, "true");
        assertSameRows("plain.orders", target, "region = 'eu' AND orderId > 0");
      }
    }

    List<Row> expectedRows = readRows("plain.orders", "true");
    for (String format : List.of("delta", "hudi")) {
      spark.sql("DROP TABLE targets.orders_" + format);
    }
    assertThat(readRows("plain.orders", "true")).containsExactlyInAnyOrderElementsOf(expectedRows);
  }

  @Test
  void followsDeltaAndIcebergSources() {
    spark.sql("CREATE DATABASE lake");
    spark.sql("CREATE TABLE lake.clicks (id BIGINT) USING delta");
    spark.sql("CREATE TABLE iceberg.lake.views (id BIGINT) USING iceberg");
    for (int id = 0; id < 2; id++) {
      spark.sql("INSERT INTO lake.clicks VALUES (%d)".formatted(id));
      spark.sql("INSERT INTO iceberg.lake.views VALUES (%d)".formatted(id));
      runIsomer("sync", "hive:lake.*", "--to", "iceberg,delta", "--hive-database", "targets");
      assertSameRows("lake.clicks", "iceberg.targets.clicks_iceberg", "true");
      assertSameRows("iceberg.lake.views", "targets.views_delta", "true");
    }
  }

  @Test
  void cutoverKeepsNameOfHiveTable() {
    spark.sql("CREATE TABLE events (id BIGINT) PARTITIONED BY (day INT) STORED AS PARQUET");
    spark.sql("INSERT INTO events VALUES (1, 1), (2, 2)");
    runIsomer(
        "migrate", "hive:default.events", "--to", "iceberg", "--cutover", "--writers-stopped");
    spark.sql("INSERT INTO iceberg.default.events VALUES (3, 3)");
    assertThat(readRows("iceberg.default.events", "true"))
        .extracting(row -> row.getLong(0))
        .containsExactlyInAnyOrder(1L, 2L, 3L);
    // A session that does not know Iceberg must not read the retired partitions.
    assertThatThrownBy(() -> readRows("default.events", "true"))
        .hasStackTraceContaining("InstantiationException");
  }

  private static void runIsomer(String... arguments) {
    List<String> command = new ArrayList<>(List.of(arguments));
    command.addAll(List.of("--hive-uri", METASTORE_URI));
    IsomerCli.run(command.toArray(String[]::new)).assertStatus(0);
  }

  private static List<Row> readRows(String table, String filter) {
    spark.catalog().refreshTable(table);
    return spark.table(table).where(filter).collectAsList();
  }

  private static void assertSameRows(String source, String target, String filter) {
    assertThat(readRows(target, filter))
        .as("%s where %s", target, filter)
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(readRows(source, filter));
  }
}
