package dev.isomer.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.conformance.harness.HardLinkedTable;
import dev.isomer.conformance.harness.IsomerCli;
import dev.isomer.conformance.harness.SourceTable;
import dev.isomer.conformance.harness.SparkEngine;
import dev.isomer.conformance.harness.TableContents;
import dev.isomer.conformance.harness.TableFormat;
import dev.isomer.conformance.harness.TargetTable;
import dev.isomer.conformance.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Measures Spark's query planning time on a target and on a native table with the same format and
 * history. Prints the times and asserts the pruning.
 */
@Isolated
class ReaderCostTest {
  private static final int INITIAL_FILES_PER_PARTITION = 100;
  private static final int COMMIT_COUNT = 1_000;
  private static final int COMMITS_PER_SYNC = 15;
  private static final int WARMUP_RUNS = 3;
  private static final int MEASURED_RUNS = 7;
  private static final String DOUBLE_FILTER = "price < 100";
  private static final List<String> FILTERS =
      List.of(
          "true",
          "part = 7",
          "id = 4242",
          "name = 'name-04242'",
          "seen < timestamp_seconds(1700000500)",
          DOUBLE_FILTER);

  private record PlanningCost(long nanos, long fileCount) {}

  private final StringBuilder report =
      new StringBuilder(
          """
          | Target | History | Filter | Native | Target | Ratio | Files, native | Files, target |
          |---|---|---|--:|--:|--:|--:|--:|
          """);

  @Test
  void icebergNanCountsEnablePruningOnDoubles(Workspace workspace) {
    HardLinkedTable source = HardLinkedTable.create(workspace, TableFormat.ICEBERG);

    assertThat(
            measurePlanning(TableFormat.DELTA, syncTable(source, TableFormat.DELTA), DOUBLE_FILTER)
                .fileCount())
        .isEqualTo(4);
  }

  /**
   * File N holds 600 values from 1000 * N + 1 on, in several row groups and pages. Files 1 to 4
   * have a NaN first, in the middle, last and in every row; files 7 and 8 hold only 0.0 and only
   * -0.0.
   */
  @Test
  void sparkFootersEnablePruningOnFloatsWithoutLosingNans(Workspace workspace) {
    SourceTable source =
        workspace.createTable(TableFormat.DELTA, "id BIGINT, x DOUBLE, f FLOAT", "");
    source.executeSql(
        Map.of("parquet.block.size", "1024", "parquet.page.row.count.limit", "20"),
        """
        INSERT INTO $t SELECT id, x, x FROM (
          SELECT id, CASE WHEN id IN (600, 1530, 2399) OR id DIV 600 = 4 THEN double('NaN')
                          WHEN id DIV 600 = 7 THEN 0.0D
                          WHEN id DIV 600 = 8 THEN -0.0D
                          ELSE double(1000 * (id DIV 600) + id % 600 + 1) END AS x
          FROM range(0, 5400, 1, 9))""");
    TableContents expected = source.readContents();
    TargetTable target = source.createTarget(TableFormat.ICEBERG);
    target.sync().assertTargetField("files/shared", 9);

    String location = syncTable(source, TableFormat.ICEBERG);
    for (String column : List.of("x", "f")) {
      // The four files with a NaN, and file 6; file 8 has no upper bound.
      assertThat(measurePlanning(TableFormat.ICEBERG, location, column + " > 6000").fileCount())
          .isEqualTo(6);
    }
    // Both files of zeros are planned. Iceberg's dictionary filter then skips the other sign.
    for (String filter : List.of("x = 0.0D", "x = -0.0D", "f = 0.0F", "f = -0.0F")) {
      assertThat(measurePlanning(TableFormat.ICEBERG, location, filter).fileCount()).isEqualTo(6);
    }
    target.assertQueryResults(expected, "x > 6000", "f > 9000", "isnan(x)", "x < 100");
  }

  @Test
  @EnabledIfSystemProperty(named = "readers", matches = "true")
  void targetsPruneLikeNativeTables(Workspace workspace) throws IOException {
    HardLinkedTable delta = HardLinkedTable.create(workspace, TableFormat.DELTA);
    HardLinkedTable iceberg = HardLinkedTable.create(workspace, TableFormat.ICEBERG);
    List<HardLinkedTable> tables = List.of(delta, iceberg);
    List<Integer> initialPartitions =
        IntStream.range(0, HardLinkedTable.PARTITION_COUNT * INITIAL_FILES_PER_PARTITION)
            .mapToObj(file -> file / INITIAL_FILES_PER_PARTITION)
            .toList();
    tables.forEach(table -> table.appendFiles(initialPartitions));
    comparePlanningCost("First sync", iceberg, delta);
    comparePlanningCost("First sync", delta, iceberg);

    for (int commit = 1; commit <= COMMIT_COUNT; commit++) {
      int firstPartition = commit * 10 % HardLinkedTable.PARTITION_COUNT;
      tables.forEach(
          table ->
              table.appendFiles(
                  IntStream.range(firstPartition, firstPartition + 10).boxed().toList()));
      if (commit % COMMITS_PER_SYNC == 0) {
        syncTable(delta, TableFormat.ICEBERG);
        syncTable(iceberg, TableFormat.DELTA);
      }
    }
    comparePlanningCost("1,000 more commits", iceberg, delta);
    comparePlanningCost("1,000 more commits", delta, iceberg);

    Files.writeString(workspace.resolve("report.md"), report);
    System.out.print(report);
  }

  private static String syncTable(HardLinkedTable source, TableFormat target) {
    return syncTable(source.getTable(), target);
  }

  private static String syncTable(SourceTable source, TableFormat target) {
    return IsomerCli.run("sync", source.getLocation(), "--to", target.toString(), "--json")
        .assertStatus(0)
        .getFirstTarget()
        .required("location")
        .asText();
  }

  private void comparePlanningCost(
      String historyLabel, HardLinkedTable nativeTable, HardLinkedTable source) {
    nativeTable.runMaintenance();
    source.runMaintenance();
    TableFormat format = nativeTable.getTable().getFormat();
    String target = syncTable(source, format);
    for (String filter : FILTERS) {
      List<PlanningCost> nativeCosts = new ArrayList<>();
      List<PlanningCost> targetCosts = new ArrayList<>();
      // Alternate the two tables, so that machine load affects both equally.
      for (int run = 0; run < WARMUP_RUNS + MEASURED_RUNS; run++) {
        nativeCosts.add(measurePlanning(format, nativeTable.getTable().getLocation(), filter));
        targetCosts.add(measurePlanning(format, target, filter));
      }
      report.append(
          String.format(
              Locale.ROOT,
              "| %s | %s | `%s` | %,.0f ms | %,.0f ms | %.2f× | %,d | %,d |%n",
              format,
              historyLabel,
              filter,
              computeMedianMillis(nativeCosts),
              computeMedianMillis(targetCosts),
              computeMedianMillis(targetCosts) / computeMedianMillis(nativeCosts),
              nativeCosts.get(0).fileCount(),
              targetCosts.get(0).fileCount()));
      assertThat(targetCosts.get(0).fileCount())
          .as("%s", report)
          .isPositive()
          .isLessThanOrEqualTo(nativeCosts.get(0).fileCount());
    }
  }

  private static double computeMedianMillis(List<PlanningCost> runs) {
    return runs.stream()
            .skip(WARMUP_RUNS)
            .mapToLong(PlanningCost::nanos)
            .sorted()
            .toArray()[MEASURED_RUNS / 2]
        / 1e6;
  }

  /** Measures the time from loading an uncached table to listing the scan tasks. */
  private static PlanningCost measurePlanning(TableFormat format, String location, String filter) {
    DeltaLog.clearCache();
    long startNanos = System.nanoTime();
    Dataset<Row> query = SparkEngine.readTable(format, location).where(filter);
    query.queryExecution().toRdd().partitions();
    long nanos = System.nanoTime() - startNanos;
    SparkPlan scan = query.queryExecution().executedPlan().collectLeaves().head();
    String fileCountMetric = format == TableFormat.DELTA ? "numFiles" : "resultDataFiles";
    return new PlanningCost(nanos, scan.metrics().apply(fileCountMetric).value());
  }
}
