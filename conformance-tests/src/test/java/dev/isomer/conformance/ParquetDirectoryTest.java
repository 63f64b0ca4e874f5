package dev.isomer.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.conformance.harness.IsomerCli;
import dev.isomer.conformance.harness.SparkEngine;
import dev.isomer.conformance.harness.TableContents;
import dev.isomer.conformance.harness.TableFormat;
import dev.isomer.conformance.harness.TestFiles;
import dev.isomer.conformance.harness.Workspace;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Compares the targets of plain Parquet directories with the results of Spark's Parquet reader. */
class ParquetDirectoryTest {
  private static void writeParquet(
      Path directory, String mode, String query, String... partitionColumns) {
    SparkEngine.getSession(TableFormat.DELTA)
        .sql(query)
        .write()
        .mode(mode)
        .option("partitionOverwriteMode", "dynamic")
        .partitionBy(partitionColumns)
        .parquet(directory.toString());
  }

  private static void assertAllTargetsMatch(Path directory, String mode, String... filters) {
    for (TableFormat format : TableFormat.getEnabledFormats()) {
      IsomerCli.CommandResult result =
          IsomerCli.run("sync", directory.toString(), "--to", format.toString(), "--json")
              .assertStatus(0)
              .assertTargetField("mode", mode);
      Dataset<Row> source =
          SparkEngine.getSession(TableFormat.DELTA)
              .read()
              .option("mergeSchema", true)
              .parquet(directory.toString());
      Dataset<Row> target =
          SparkEngine.readTable(format, result.getFirstTarget().path("location").asText());
      assertThat(target.columns()).containsExactlyInAnyOrder(source.columns());
      for (String filter : filters) {
        TableContents expected =
            TableContents.of(source.where(filter).selectExpr(target.columns()));
        assertThat(expected.rows()).as(filter).isNotEmpty();
        TableContents.of(target.where(filter)).assertSameAs(expected, format + " where " + filter);
      }
      assertThat(target.count()).isEqualTo(source.count());
    }
    IsomerCli.run("verify", directory.toString(), "--rows").assertStatus(0);
  }

  @Test
  void syncFollowsAppendsNewColumnsAndOverwrites(Workspace workspace) {
    Path directory = workspace.resolve("t");
    String[] partitionColumns = {"s", "n", "d"};
    writeParquet(
        directory,
        "append",
        "SELECT *, named_struct('a', id) r, array(id) l, TIMESTAMP '2024-01-01 00:00:00.000900' ts FROM VALUES"
            + " (1, 'a b/c=d:5%+é', 7, DATE '2024-02-29'), (2, NULL, NULL, NULL), (3, 'x', -1, DATE '1999-12-31') u (id, s, n, d)",
        partitionColumns);
    TestFiles.writeFile(directory.resolve("_staging/0/part-0.parquet"), new byte[] {1});
    assertAllTargetsMatch(directory, "full", "true", "n IS NULL", "s LIKE 'a b%'");

    writeParquet(
        directory,
        "append",
        "SELECT 4 id, named_struct('a', 4, 'b', 'new') r, map('k', 1.5) m, 'x' s, 8 n, DATE '2000-01-01' d",
        partitionColumns);
    assertAllTargetsMatch(directory, "incremental", "true", "r.b = 'new'");

    writeParquet(
        directory, "overwrite", "SELECT 5 id, 'x' s, -1 n, DATE '1999-12-31' d", partitionColumns);
    assertAllTargetsMatch(directory, "full", "true");
  }

  @Test
  void syncDetectsFileOverwrittenInPlace(Workspace workspace) {
    Path directory = workspace.resolve("t");
    // The second file is as large as the first, and the third much larger.
    for (int id : List.of(1, 2, 5000)) {
      writeParquet(
          workspace.resolve("scratch"),
          "overwrite",
          "SELECT id FROM range(%d, %d)".formatted(id, id < 5000 ? id + 1 : 2 * id));
      TestFiles.writeFile(
          directory.resolve("000000_0"),
          TestFiles.readFile(TestFiles.findFiles(workspace.resolve("scratch"), "part.*").get(0)));
      assertAllTargetsMatch(directory, "full", "id = " + id);
    }
  }
}
