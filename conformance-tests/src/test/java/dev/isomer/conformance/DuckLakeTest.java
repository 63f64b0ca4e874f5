package dev.isomer.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.conformance.harness.IsomerCli;
import dev.isomer.conformance.harness.SparkEngine;
import dev.isomer.conformance.harness.TableFormat;
import dev.isomer.conformance.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.MetadataBuilder;
import org.junit.jupiter.api.Test;

/** Spark reads the targets of a DuckLake whose SQLite catalog is built from the specification. */
class DuckLakeTest {
  /** Writes one Parquet file with field ids, and returns its path relative to the table. */
  private static String writeFile(Path table, String name, String query) throws IOException {
    Dataset<Row> rows = SparkEngine.getSession(TableFormat.DELTA).sql(query);
    String[] columns = rows.columns();
    for (int index = 0; index < columns.length; index++) {
      rows =
          rows.withMetadata(
              columns[index], new MetadataBuilder().putLong("parquet.field.id", index + 1).build());
    }
    rows.coalesce(1).write().parquet(table.resolve(name).toString());
    try (Stream<Path> files = Files.list(table.resolve(name))) {
      return table
          .relativize(
              files.filter(file -> file.toString().endsWith(".parquet")).findFirst().orElseThrow())
          .toString();
    }
  }

  @Test
  void targetsHaveDeletesInlinedRowsRenamesAndPartitions(Workspace workspace)
      throws IOException, SQLException {
    Path table = workspace.resolve("data/main/orders");
    String deletedFrom =
        writeFile(table, "region=eu", "SELECT id, 'eu' region, id * 10 amount FROM range(4)");
    String intact = writeFile(table, "region=us", "SELECT 4L id, 'us' region, 40L total");
    String deletes = writeFile(table, "deletes", "SELECT 'any' file_path, 1L pos");
    Path catalog = workspace.resolve("lake.db");
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + catalog);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(
          Files.readString(
                  Workspace.PROJECT_ROOT.resolve("testing/src/main/resources/ducklake-schema.sql"))
              + """
              INSERT INTO ducklake_snapshot VALUES (1, '2026-01-02 00:00:00+00', 1, 3, 3), (2, '2026-01-03 00:00:00+00', 2, 3, 3);
              INSERT INTO ducklake_snapshot_changes VALUES (1, 'inserted_into_table:1'), (2, 'altered_table:1');
              INSERT INTO ducklake_table VALUES (1, 'orders-uuid', 1, NULL, 0, 'orders', 'orders/', 1);
              INSERT INTO ducklake_column VALUES (1, 1, NULL, 1, 1, 'id', 'int64', NULL, 1, NULL),
                (2, 1, NULL, 1, 2, 'region', 'varchar', NULL, 1, NULL),
                (3, 1, 2, 1, 3, 'amount', 'int64', NULL, 1, NULL), (3, 2, NULL, 1, 3, 'total', 'int64', NULL, 1, NULL);
              INSERT INTO ducklake_partition_info VALUES (2, 1, 1, NULL);
              INSERT INTO ducklake_partition_column VALUES (2, 1, 0, 2, 'identity');
              INSERT INTO ducklake_data_file VALUES (0, 1, 1, NULL, '%s', 1, 'parquet', 4, %s, 2, NULL, NULL, NULL),
                (1, 1, 2, NULL, '%s', 1, 'parquet', 1, %s, 2, NULL, NULL, NULL);
              INSERT INTO ducklake_file_partition_value VALUES (0, 1, 0, 'eu'), (1, 1, 0, 'us');
              INSERT INTO ducklake_delete_file VALUES (2, 1, 2, NULL, 0, '%s', 1, 'parquet', NULL, NULL);
              CREATE TABLE ducklake_inlined_delete_1 AS SELECT 0 file_id, 3 row_id, 2 begin_snapshot;
              INSERT INTO ducklake_inlined_data_tables VALUES (1, 'inlined', 1);
              CREATE TABLE inlined AS SELECT 5 row_id, 1 begin_snapshot, NULL end_snapshot, 5 id, 'us' region, 50 amount;
              """
                  .formatted(
                      deletedFrom,
                      Files.size(table.resolve(deletedFrom)),
                      intact,
                      Files.size(table.resolve(intact)),
                      deletes));
    }

    for (TableFormat format : TableFormat.getEnabledFormats()) {
      IsomerCli.CommandResult result =
          IsomerCli.run(
                  "sync",
                  "ducklake:" + catalog + "#main.orders",
                  "--to",
                  format.toString(),
                  "--json")
              .assertStatus(0);
      assertThat(result.getFileCount("shared")).as("%s", format).isEqualTo(1);
      Dataset<Row> target =
          SparkEngine.readTable(format, result.getFirstTarget().path("location").asText())
              .select("id", "region", "total");
      assertThat(target.collectAsList())
          .map(Row::toString)
          .containsExactlyInAnyOrder("[0,eu,0]", "[2,eu,20]", "[4,us,40]", "[5,us,50]");
      assertThat(target.where("region = 'us' AND total > 40").collectAsList())
          .map(Row::toString)
          .containsExactly("[5,us,50]");
    }
  }
}
