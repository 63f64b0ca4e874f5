package dev.isomer.benchmarks;

import dev.isomer.benchmarks.tables.LargeFileTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Times copies and {@code verify --rows} on one production-size file.
 *
 * @param python an interpreter with PyArrow, whose time for the same work is the baseline
 */
record DataPathBenchmark(Path launcher, Path workDirectory, @Nullable String python) {
  static final String CASE = "data-path";

  private static final Path BASELINE_SCRIPT =
      Path.of(System.getProperty("isomer.root", "."), "benchmarks", "pyarrow_baseline.py");

  /** {@code operation} names the same work in the baseline script. */
  private enum Step {
    CAST("Copy that changes one column", LargeFileTable.MILLISECONDS, "iceberg", "cast"),
    OMIT("Copy that omits one row", LargeFileTable.DELETED_ROW, "hudi", "omit"),
    VERIFY_SHARED(
        "`verify --rows`, shared file", LargeFileTable.SHARED, "iceberg", "verify-shared"),
    VERIFY_COPY("`verify --rows`, copy", LargeFileTable.DELETED_ROW, "hudi", "verify-omitted");

    final String title;
    final LargeFileTable table;
    final String format;
    final String operation;

    Step(String title, LargeFileTable table, String format, String operation) {
      this.title = title;
      this.table = table;
      this.format = format;
      this.operation = operation;
    }

    boolean isCopy() {
      return this == CAST || this == OMIT;
    }
  }

  /** Returns a Markdown table of the median CPU times of {@code runCount} runs. */
  String run(int runCount) throws IOException, InterruptedException {
    StringBuilder rows =
        new StringBuilder(
            """

            | Case | Isomer CPU | Wall | PyArrow CPU | Ratio | Goal | Size of the copy over the original's |
            |---|--:|--:|--:|--:|--:|--:|
            """);
    for (Step step : Step.values()) {
      rows.append(measureStep(step, runCount));
    }
    return rows.toString();
  }

  private String measureStep(Step step, int runCount) throws IOException, InterruptedException {
    Path directory = workDirectory.resolve(CASE);
    Path table = step.table.prepareTable(directory);
    Path original = table.resolve(LargeFileTable.FILE_NAME);
    List<ProcessUsage> usages = new ArrayList<>();
    List<Double> baselineSeconds = new ArrayList<>();
    for (int run = 0; run < runCount; run++) {
      if (step.isCopy() || run == 0) {
        step.table.prepareTable(directory);
      }
      if (!step.isCopy() && run == 0) {
        runIsomer("sync", table.toString(), "--to", step.format);
      }
      usages.add(
          step.isCopy()
              ? runIsomer("sync", table.toString(), "--to", step.format)
              : runIsomer("verify", table.toString(), "--to", step.format, "--rows"));
      if (python != null) {
        Path other =
            step.isCopy()
                ? directory.resolve("pyarrow.parquet")
                : step == Step.VERIFY_COPY ? findCopy(table) : original;
        baselineSeconds.add(runBaseline(python, step, original, other));
      }
    }
    double cpuSeconds = computeMedian(usages.stream().map(ProcessUsage::cpuSeconds).toList());
    return String.format(
        Locale.ROOT,
        "| %s | %.2f s | %.2f s | %s | %s | %s |%n",
        step.title,
        cpuSeconds,
        ProcessUsage.computeMedian(usages).wallSeconds(),
        python == null
            ? "|"
            : String.format(
                Locale.ROOT,
                "%.2f s | %.2f",
                computeMedian(baselineSeconds),
                cpuSeconds / computeMedian(baselineSeconds)),
        step.isCopy() ? "0.5" : "1.0",
        step.isCopy()
            ? String.format(
                Locale.ROOT, "%.2f", (double) Files.size(findCopy(table)) / Files.size(original))
            : "");
  }

  private ProcessUsage runIsomer(String... arguments) throws IOException, InterruptedException {
    return ProcessUsage.measureCommand(
        Stream.concat(Stream.of(launcher.toString()), Stream.of(arguments)).toList(),
        BenchmarkTool.IsomerTool.buildEnvironment("256m", workDirectory.resolve("isomer/cache")),
        workDirectory.resolve(CASE + ".log"));
  }

  /** Returns the CPU seconds that the script reports, which exclude Python's start-up. */
  private double runBaseline(String interpreter, Step step, Path original, Path other)
      throws IOException, InterruptedException {
    Path log = workDirectory.resolve(CASE + "-pyarrow.log");
    ProcessUsage unused =
        ProcessUsage.measureCommand(
            List.of(
                interpreter,
                BASELINE_SCRIPT.toString(),
                step.operation,
                original.toString(),
                other.toString()),
            Map.of(),
            log);
    List<String> lines = Files.readAllLines(log);
    return Double.parseDouble(lines.get(lines.size() - 1));
  }

  private static Path findCopy(Path table) throws IOException {
    try (Stream<Path> files = Files.walk(table)) {
      return files
          .filter(file -> file.toString().matches(".*/isomer-[^/]*\\.parquet"))
          .filter(file -> !Files.isSymbolicLink(file))
          .findFirst()
          .orElseThrow(() -> new IOException("The target of " + table + " has no copy."));
    }
  }

  private static double computeMedian(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
