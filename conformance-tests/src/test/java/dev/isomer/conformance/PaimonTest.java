package dev.isomer.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.isomer.conformance.harness.IsomerCli;
import dev.isomer.conformance.harness.SparkEngine;
import dev.isomer.conformance.harness.TableContents;
import dev.isomer.conformance.harness.TableFormat;
import dev.isomer.conformance.harness.Workspace;
import java.util.Random;
import org.apache.paimon.spark.SparkCatalog;
import org.apache.paimon.spark.extensions.PaimonSparkSessionExtensions;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** Paimon's Spark connector writes the sources, and each target must return its rows to Spark. */
class PaimonTest {
  private static final String COLUMNS =
      "(id BIGINT, region STRING, amount BIGINT, tags ARRAY<BIGINT>) PARTITIONED BY (region)";

  private static SparkSession createSession(Workspace workspace) {
    SparkSession session =
        org.apache.spark.sql.classic.SparkSession.builder()
            .sparkContext(SparkEngine.getSession(TableFormat.DELTA).sparkContext())
            .withExtensions(new PaimonSparkSessionExtensions())
            .create();
    // The check reads spark.sql.extensions, which would apply to the sessions of all formats.
    session.conf().set("spark.paimon.requiredSparkConfsCheck.enabled", "false");
    session.conf().set("spark.sql.catalog.paimon", SparkCatalog.class.getName());
    session.conf().set("spark.sql.catalog.paimon.warehouse", workspace.directory().toString());
    session.conf().set("spark.sql.catalog.paimon.cache-enabled", "false");
    return session;
  }

  private static Dataset<Row> executeSql(SparkSession session, String statement) {
    SparkSession.setActiveSession(session);
    return session.sql(statement.replace("{table}", "paimon.default.t"));
  }

  private static void insertRows(SparkSession session, int firstId, int amount) {
    executeSql(
        session,
        "INSERT INTO {table} SELECT id, IF(id %% 2 = 0, 'eu', 'a/b c'), id + %d, array(id) FROM range(%d, %d)"
            .formatted(amount, firstId, firstId + 20));
  }

  private static JsonNode syncTable(Workspace workspace) {
    return IsomerCli.run(
            "sync",
            workspace.resolve("default.db/t").toString(),
            "--to",
            "delta,iceberg,hudi",
            "--json")
        .assertStatus(0)
        .parseJson()
        .findPath("targets");
  }

  private static void assertTargetsMatch(SparkSession session, Workspace workspace) {
    TableContents expected = TableContents.of(executeSql(session, "SELECT * FROM {table}"));
    assertThat(expected.rows()).isNotEmpty();
    JsonNode targets = syncTable(workspace);
    assertThat(targets).hasSize(3);
    for (JsonNode target : targets) {
      TableFormat format = TableFormat.fromName(target.path("format").asText());
      TableContents.of(
              SparkEngine.readTable(format, target.path("location").asText())
                  .selectExpr(expected.schema().fieldNames()))
          .assertSameAs(expected, format.toString());
    }
  }

  @Test
  void primaryKeyTableFollowsRandomHistory(Workspace workspace) {
    SparkSession session = createSession(workspace);
    executeSql(
        session,
        "CREATE TABLE {table} "
            + COLUMNS
            + " TBLPROPERTIES ('primary-key' = 'region,id', 'bucket' = '1')");
    Random random = new Random(19);
    insertRows(session, 0, 0);
    for (int step = 1; step <= 6; step++) {
      syncTable(workspace);
      int value = random.nextInt(15);
      switch (step == 3 ? -1 : random.nextInt(3)) {
        case 0 -> insertRows(session, value, 100 * step);
        case 1 -> executeSql(session, "DELETE FROM {table} WHERE amount % 15 = " + value);
        case 2 -> executeSql(session, "UPDATE {table} SET amount = amount + 1 WHERE id > " + value);
        default -> executeSql(session, "CALL paimon.sys.compact(table => 'default.t')");
      }
    }
    assertTargetsMatch(session, workspace);
  }

  @Test
  void appendTableHasDeletionVectorsAndRenamedColumn(Workspace workspace) {
    SparkSession session = createSession(workspace);
    executeSql(
        session,
        "CREATE TABLE {table} " + COLUMNS + " TBLPROPERTIES ('deletion-vectors.enabled' = 'true')");
    insertRows(session, 0, 0);
    syncTable(workspace);
    executeSql(session, "DELETE FROM {table} WHERE id % 5 = 3");
    executeSql(session, "ALTER TABLE {table} RENAME COLUMN amount TO total");
    insertRows(session, 20, 0);
    executeSql(session, "DELETE FROM {table} WHERE id IN (4, 25)");
    assertTargetsMatch(session, workspace);
  }
}
