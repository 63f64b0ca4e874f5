package dev.isomer.conformance;

import static dev.isomer.conformance.harness.TableFormat.DELTA;
import static dev.isomer.conformance.harness.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.conformance.harness.DaemonReplica;
import dev.isomer.conformance.harness.SourceTable;
import dev.isomer.conformance.harness.SparkEngine;
import dev.isomer.conformance.harness.TestFiles;
import dev.isomer.conformance.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Spark reads through the daemon's Iceberg REST catalog, and cannot change anything through it. */
class ServedCatalogReadTest {
  private static final int ROUND_COUNT = Integer.getInteger("isomer.served.rounds", 5);
  private static final String CATALOG = "spark.sql.catalog.served";

  /** The catalog's list of endpoints stops a statement, unless the target's fence does so first. */
  private static final String REFUSAL_PATTERN =
      "does not support endpoint|ReadOnlyTable|9999999999|GC is disabled";

  private static final List<String> REFUSED_STATEMENTS =
      List.of(
          "INSERT INTO served.lake.t VALUES (2)",
          "DELETE FROM served.lake.t",
          "ALTER TABLE served.lake.t SET TBLPROPERTIES ('gc.enabled' = 'true')",
          "CREATE OR REPLACE TABLE served.lake.t USING iceberg AS SELECT 2L AS id",
          "CREATE TABLE served.lake.other (id BIGINT) USING iceberg",
          "CALL served.system.expire_snapshots('lake.t', TIMESTAMP '2100-01-01 00:00:00')",
          "CALL served.system.remove_orphan_files('lake.t')",
          "DROP TABLE served.lake.t PURGE",
          "DROP TABLE served.lake.t",
          "DROP NAMESPACE served.lake CASCADE");

  @Test
  void queriesSeeEachCommitAndStatementsChangeNothing(Workspace workspace) throws IOException {
    SourceTable table = workspace.createTable(DELTA, "lake/t", "id BIGINT", "");
    table.executeSql("INSERT INTO $t VALUES (1)");
    // The daemon polls once a day, so only a load syncs a commit.
    try (DaemonReplica daemon =
        new DaemonReplica(
            workspace.resolve("daemon.log"),
            List.of("--interval=24h", "--poll-only", "--listen=0", "--load-timeout=100s"),
            table.getLocation(),
            "--to=iceberg")) {
      Map.of(
              CATALOG,
              SparkCatalog.class.getName(),
              CATALOG + ".type",
              "rest",
              CATALOG + ".uri",
              daemon.awaitUrl() + "/iceberg",
              CATALOG + ".cache-enabled",
              "false")
          .forEach(SparkEngine.getSession(ICEBERG).conf()::set);
      Path dataFile = TestFiles.findFiles(table.getDirectory(), "part-.*\\.parquet").get(0);
      for (int round = 1; round <= ROUND_COUNT; round++) {
        table
            .getDeltaLog()
            .commitDataFile(Files.copy(dataFile, dataFile.resolveSibling(round + ".parquet")));
        assertThat(readIdSum()).isEqualTo(round + 1);
      }
      assertThat(executeSql("SHOW TABLES IN served.lake"))
          .map(row -> row.getString(1))
          .containsExactly("t");
      assertThat(executeSql("SELECT * FROM served.lake.t.files")).hasSize(ROUND_COUNT + 1);

      Map<Path, String> expectedChecksums = TestFiles.computeChecksums(table.getDirectory());
      for (String statement : REFUSED_STATEMENTS) {
        assertThatThrownBy(() -> executeSql(statement), statement)
            .hasMessageFindingMatch(REFUSAL_PATTERN);
      }
      assertThat(TestFiles.computeChecksums(table.getDirectory())).isEqualTo(expectedChecksums);
      assertThat(readIdSum()).isEqualTo(ROUND_COUNT + 1);
    }
  }

  private static long readIdSum() {
    return executeSql("SELECT sum(id) FROM served.lake.t").get(0).getLong(0);
  }

  private static List<Row> executeSql(String statement) {
    return SparkEngine.executeSql(ICEBERG, statement);
  }
}
