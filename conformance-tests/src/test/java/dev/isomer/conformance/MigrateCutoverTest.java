package dev.isomer.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.conformance.harness.IsomerCli;
import dev.isomer.conformance.harness.SourceTable;
import dev.isomer.conformance.harness.SparkEngine;
import dev.isomer.conformance.harness.SqlDialect;
import dev.isomer.conformance.harness.TableContents;
import dev.isomer.conformance.harness.TableFormat;
import dev.isomer.conformance.harness.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

/**
 * Tests which Spark operations succeed after a cutover. The engine's tests cover process kills and
 * races.
 */
class MigrateCutoverTest {
  private static final String COLUMNS = "id INT COMMENT 'the key', v STRING";
  private static final String INSERT = "INSERT INTO $t VALUES (1, 'a'), (2, 'b'), (3, 'c')";
  private static final String MERGE =
      "MERGE INTO $t t USING (SELECT * FROM VALUES (2, 'merged'), (9, 'new') u (id, v)) s ON t.id = s.id"
          + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

  private static IsomerCli.CommandResult runMigrate(
      SourceTable table, TableFormat targetFormat, String cutoverFlag) {
    return IsomerCli.run(
        "migrate",
        table.getLocation(),
        "--to",
        targetFormat.toString(),
        "--json",
        "--writers-stopped",
        cutoverFlag);
  }

  /** Runs a cutover, undoes it, writes to the source, and runs the cutover again. */
  private static SourceTable runCutoverTwice(SourceTable table, TableFormat targetFormat) {
    runMigrate(table, targetFormat, "--cutover").assertStatus(0);
    runMigrate(table, targetFormat, "--undo-cutover").assertStatus(0);
    table.executeSql("INSERT INTO $t VALUES (4, 'after the undo')");
    IsomerCli.CommandResult result = runMigrate(table, targetFormat, "--cutover").assertStatus(0);
    assertThat(result.parseJson().at("/tables/0/carried").toString())
        .contains(
            "ordering by id", "the table's comment", "the comment on id", "the property team");
    return new SourceTable(
        targetFormat, Path.of(result.getFirstTarget().path("location").asText()));
  }

  private static void assertTargetOwnsDataFiles(
      SourceTable table, SourceTable cutoverTarget, String cleanupStatement) {
    TableContents sourceContents = table.readContents();
    cutoverTarget.readContents().assertSameAs(sourceContents, "the new table");
    List<Path> sharedFiles =
        table.runQuery("SELECT DISTINCT input_file_name() FROM $t").stream()
            .map(row -> Path.of(row.getString(0).replaceFirst("^file:", "")))
            .toList();
    assertThat(sharedFiles).isNotEmpty().allMatch(Files::exists);

    cutoverTarget.executeSql(
        MERGE,
        "INSERT INTO $t VALUES (5, 'e')",
        SqlDialect.getCompactionStatement(cutoverTarget.getFormat()),
        cleanupStatement);

    assertThat(
            cutoverTarget.runQuery("SELECT concat(id, ' ', v) FROM $t").stream()
                .map(row -> row.getString(0)))
        .containsExactlyInAnyOrder("2 merged", "3 c", "4 after the undo", "5 e", "9 new");
    assertThat(sharedFiles)
        .as("the source's data files, after compaction")
        .noneMatch(Files::exists);
    assertThat(cutoverTarget.runQuery("SHOW TBLPROPERTIES $t (team)").get(0).getString(1))
        .isEqualTo("sales");
    IsomerCli.run("sync", table.getLocation(), "--to", cutoverTarget.getFormat().toString())
        .assertStatus(IsomerCli.EXIT_REFUSED);
    runMigrate(table, cutoverTarget.getFormat(), "--undo-cutover")
        .assertFailsWithMessage("written to");
    runMigrate(table, cutoverTarget.getFormat(), "--cutover").assertStatus(0);
  }

  @Test
  void cutoverFromDeltaToIceberg(Workspace workspace) {
    SourceTable table =
        workspace.createTable(
            TableFormat.DELTA,
            COLUMNS,
            "CLUSTER BY (id) COMMENT 'orders' TBLPROPERTIES (team = 'sales', "
                + SqlDialect.DELETION_VECTORS
                + ")");
    table.executeSql(INSERT, "DELETE FROM $t WHERE id = 1");
    SourceTable cutoverTarget = runCutoverTwice(table, TableFormat.ICEBERG);

    assertThat(cutoverTarget.loadIcebergTable().sortOrder().toString()).contains("identity(1) ASC");
    assertThatThrownBy(() -> table.executeSql("DELETE FROM $t"))
        .hasMessageContaining("DELTA_CANNOT_MODIFY_APPEND_ONLY");
    for (String statement : List.of(INSERT, "OPTIMIZE $t", "VACUUM $t RETAIN 0 HOURS")) {
      assertThatThrownBy(() -> table.executeSql(statement))
          .as(statement)
          .hasMessageContaining("isomerRetired");
    }
    assertTargetOwnsDataFiles(
        table,
        cutoverTarget,
        "CALL system.expire_snapshots(table => '$t', older_than => TIMESTAMP '2999-01-01', retain_last => 1)");
  }

  @Test
  void cutoverFromIcebergToDelta(Workspace workspace) {
    SourceTable table =
        workspace.createTable(
            TableFormat.ICEBERG,
            COLUMNS,
            "COMMENT 'orders' TBLPROPERTIES (team = 'sales', " + SqlDialect.MERGE_ON_READ + ")");
    table.executeSql("ALTER TABLE $t WRITE ORDERED BY id", INSERT, "DELETE FROM $t WHERE id = 1");
    SourceTable cutoverTarget = runCutoverTwice(table, TableFormat.DELTA);

    Row detail = cutoverTarget.runQuery("DESCRIBE DETAIL $t").get(0);
    assertThat(detail.<String>getList(detail.fieldIndex("clusteringColumns")))
        .containsExactly("id");
    assertThatThrownBy(() -> table.executeSql(INSERT)).hasStackTraceContaining("RetiredTable");
    assertThatThrownBy(() -> table.executeSql("CALL system.expire_snapshots('$t')"))
        .hasMessageContaining("GC is disabled");
    assertTargetOwnsDataFiles(table, cutoverTarget, "VACUUM $t RETAIN 0 HOURS");
  }

  @Test
  void cutoverFencesActiveWriterAndUndoRestoresProtocol(Workspace workspace) {
    SourceTable table =
        workspace.createTable(
            TableFormat.DELTA, COLUMNS, "TBLPROPERTIES (delta.columnMapping.mode = 'name')");
    table.executeSql(INSERT);
    String protocol = table.getDeltaLog().readActions(0, "protocol").toString();
    String location = table.getLocation();
    UDF0<Integer> cutoverFunction =
        () -> IsomerCli.run("migrate", location, "--to", "iceberg", "--cutover").status();
    SparkEngine.getSession(TableFormat.DELTA)
        .udf()
        .register("cut_over", cutoverFunction, DataTypes.IntegerType);

    // The cutover runs while this statement is writing its data file.
    assertThatThrownBy(
            () -> table.executeSql("INSERT INTO $t SELECT cut_over(), 'racing' FROM range(1)"))
        .hasMessageContaining("isomerRetired");
    assertThatThrownBy(() -> table.executeSql(INSERT)).hasMessageContaining("isomerRetired");
    assertThat(table.readContents().rows()).hasSize(3);
    runMigrate(table, TableFormat.ICEBERG, "--undo-cutover").assertStatus(0);
    assertThat(table.getDeltaLog().readActions(3, "protocol")).hasToString(protocol);
    table.executeSql(INSERT, "DELETE FROM $t WHERE id = 1");
    String target =
        IsomerCli.run("sync", table.getLocation(), "--to", "iceberg", "--json")
            .assertStatus(0)
            .getFirstTarget()
            .path("location")
            .asText();
    new SourceTable(TableFormat.ICEBERG, Path.of(target))
        .readContents()
        .assertSameAs(table.readContents(), "the target");
  }
}
