package dev.isomer.benchmarks.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.Isomer;
import dev.isomer.benchmarks.tables.BenchmarkTable.SourceChange;
import dev.isomer.benchmarks.tables.BenchmarkTable.SourceType;
import dev.isomer.table.Options;
import dev.isomer.verify.Depth;
import dev.isomer.verify.Verification;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchmarkTableTest {
  @ParameterizedTest
  @CsvSource({"DELTA,ICEBERG", "ICEBERG,DELTA", "HUDI,ICEBERG", "PAIMON,ICEBERG"})
  void generatedTableSyncsAndResets(
      SourceType layout, BenchmarkFormat target, @TempDir Path workDirectory) throws IOException {
    Path root = workDirectory.resolve("table");
    Options options = Options.to(target.toArgument());
    for (int round = 0; round < 2; round++) {
      BenchmarkTable table =
          BenchmarkTable.prepareTable(layout, 20, root, workDirectory.resolve("pool"));
      assertThat(TargetFileCounts.readCounts(target, root).liveFileCount()).isZero();
      table.commit(SourceChange.APPEND);

      assertThat(Isomer.create().sync(root.toString(), options).succeeded()).isTrue();

      assertThat(TargetFileCounts.readCounts(target, root).liveFileCount())
          .isEqualTo(30)
          .isEqualTo(table.getLiveFileCount());
      assertThat(Isomer.create().verify(root.toString(), options, Depth.ROWS).matches()).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "DELTA,ICEBERG,0,DELETE_FROM_EVERY_FILE,380",
    "DELTA,HUDI,5,COMPACT,40",
    "ICEBERG,DELTA,0,DELETE_BY_KEYS,360",
    "ICEBERG,DELTA,2000,DELETE_FROM_EVERY_FILE,380",
    "HUDI,ICEBERG,2000,COMPACT,40",
    "HUDI,DELTA,0,APPEND,600"
  })
  void tableVariantsHaveExpectedRowCount(
      SourceType layout,
      BenchmarkFormat target,
      int partitionCount,
      SourceChange change,
      long expectedRowCount,
      @TempDir Path workDirectory)
      throws IOException {
    TableSpec spec =
        TableSpec.createDefault(layout, 20)
            .withPartitions(partitionCount)
            .with(new TableSpec.FileSpec(7, 11, 20, 2));
    BenchmarkTable table =
        BenchmarkTable.prepareTable(
            spec, workDirectory.resolve("table"), workDirectory.resolve("pool"));
    table.commit(change);
    Options options = Options.to(target.toArgument());

    try (Isomer isomer = Isomer.create()) {
      assertThat(isomer.sync(table.getRoot().toString(), options).succeeded()).isTrue();

      Verification verification = isomer.verify(table.getRoot().toString(), options, Depth.ROWS);
      assertThat(verification.matches()).isTrue();
      assertThat(verification.targets().get(0).rowCount())
          .isEqualTo(expectedRowCount)
          .isEqualTo(table.getLiveRowCount());
    }
  }
}
