package dev.isomer.benchmarks.daemon;

import dev.isomer.benchmarks.tables.BenchmarkFormat;
import dev.isomer.benchmarks.tables.BenchmarkTable;
import dev.isomer.benchmarks.tables.BenchmarkTable.SourceType;
import dev.isomer.benchmarks.tables.TargetFileCounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Times Delta commits until a daemon has made them visible in Iceberg. */
public record DaemonLagBenchmark(Path launcher, Path workDirectory) {
  public static final String SINGLE_TABLE_CASE = "daemon-lag";
  public static final String WAREHOUSE_CASE = "daemon-lake";

  private static final String HEADER =
      "%n| Daemon | Commits | p50 | p99 | Worst | Goal for p99 | Start | Cores used | Live heap |%n"
          + "|---|--:|--:|--:|--:|--:|--:|--:|--:|%n";
  private static final int SMALL_FILE_COUNT = 10;
  static final int WAREHOUSE_TABLE_COUNT = 10_000;

  /** The workload parameters and the goal for the 99th percentile latency. */
  private record Workload(
      String maxHeap, int commitCount, Duration period, Duration pollInterval, Duration p99Goal) {}

  /** Returns a Markdown table. */
  public String runSingleTableCase() throws IOException, InterruptedException, ExecutionException {
    return HEADER.formatted()
        + measureSingleTable("One table", SMALL_FILE_COUNT, 200, Duration.ofSeconds(20))
        + measureSingleTable("One table", 100_000, 200, Duration.ofSeconds(20))
        + measureSingleTable("One mostly idle table", SMALL_FILE_COUNT, 5, Duration.ofSeconds(40));
  }

  private String measureSingleTable(String name, int fileCount, int commitCount, Duration period)
      throws IOException, InterruptedException, ExecutionException {
    BenchmarkTable table =
        BenchmarkTable.prepareTable(
            SourceType.DELTA,
            fileCount,
            workDirectory.resolve("isomer/delta-" + fileCount),
            getPoolDirectory());
    return measureWorkload(
        String.format(Locale.ROOT, "%s of %,d files", name, fileCount),
        SINGLE_TABLE_CASE,
        table.getRoot(),
        1,
        () -> table,
        new Workload("256m", commitCount, period, Duration.ofMillis(5), Duration.ofMillis(100)));
  }

  /** Returns a Markdown table. The tables and their targets are retained for the next run. */
  public String runWarehouseCase(Duration period)
      throws IOException, InterruptedException, ExecutionException {
    Path warehouse = generateWarehouse();
    Random random = new Random(1);
    Supplier<BenchmarkTable> randomTableSupplier =
        () ->
            BenchmarkTable.resumeDelta(
                SMALL_FILE_COUNT,
                getTablePath(warehouse, random.nextInt(WAREHOUSE_TABLE_COUNT)),
                getPoolDirectory());
    Workload workload =
        new Workload(
            "1g",
            20 * (int) period.toSeconds(),
            period,
            Duration.ofMillis(100),
            Duration.ofSeconds(10));
    String title = String.format(Locale.ROOT, "%,d tables in a 1 GB heap", WAREHOUSE_TABLE_COUNT);
    return HEADER.formatted()
        + measureWorkload(
            title,
            WAREHOUSE_CASE,
            warehouse.resolve("*"),
            WAREHOUSE_TABLE_COUNT,
            randomTableSupplier,
            workload);
  }

  Path generateWarehouse() throws IOException {
    Path directory = workDirectory.resolve(WAREHOUSE_CASE);
    Path warehouse = directory.resolve("tables");
    if (!Files.exists(warehouse)) {
      Path templateTable =
          BenchmarkTable.prepareTable(
                  SourceType.DELTA,
                  SMALL_FILE_COUNT,
                  directory.resolve("model"),
                  getPoolDirectory())
              .getRoot();
      List<Path> paths;
      try (Stream<Path> walk = Files.walk(templateTable)) {
        paths = walk.toList();
      }
      Path tempDirectory = directory.resolve("unfinished");
      BenchmarkTable.deleteRecursively(tempDirectory);
      Files.createDirectory(tempDirectory);
      for (int i = 0; i < WAREHOUSE_TABLE_COUNT; i++) {
        for (Path path : paths) {
          Path copy = getTablePath(tempDirectory, i).resolve(templateTable.relativize(path));
          if (Files.isDirectory(path)) {
            Files.createDirectory(copy);
          } else {
            Files.createLink(copy, path);
          }
        }
      }
      Files.move(tempDirectory, warehouse);
    }
    return warehouse;
  }

  static Path getTablePath(Path warehouse, int index) {
    return warehouse.resolve(String.format(Locale.ROOT, "orders_%04d", index));
  }

  private Path getPoolDirectory() {
    return workDirectory.resolve("pool");
  }

  private String measureWorkload(
      String title,
      String name,
      Path tablePattern,
      int tableCount,
      Supplier<BenchmarkTable> tableSupplier,
      Workload workload)
      throws IOException, InterruptedException, ExecutionException {
    Instant launchTime = Instant.now();
    try (DaemonProcess daemon =
        new DaemonProcess(
            launcher,
            List.of(tablePattern.toString(), "--to", "iceberg"),
            workload.maxHeap,
            workDirectory.resolve(name))) {
      daemon.awaitUpToDate(tableCount);
      Duration startupDuration = Duration.between(launchTime, Instant.now());
      // Also loads the classes used for polling, whose load time would otherwise count as lag.
      BenchmarkTable sample = tableSupplier.get();
      if (TargetFileCounts.readCounts(BenchmarkFormat.ICEBERG, sample.getRoot()).liveFileCount()
          != sample.getLiveFileCount()) {
        throw new IOException("The target of " + sample.getRoot() + " is incomplete");
      }
      Duration cpuBefore = daemon.getCpuTime();
      Instant startTime = Instant.now();
      List<Duration> latencies =
          CommitLatencyProbe.measureLatencies(
              tableSupplier, workload.commitCount, workload.period, workload.pollInterval);
      double cores =
          (double) daemon.getCpuTime().minus(cpuBefore).toMillis()
              / Duration.between(startTime, Instant.now()).toMillis();
      daemon.requireNoErrors();
      return String.format(
          Locale.ROOT,
          "| %s | %,d | %,d ms | %,d ms | %,d ms | %,d ms | %.1f s | %.2f | %.0f MB |%n",
          title,
          latencies.size(),
          getPercentile(latencies, 50).toMillis(),
          getPercentile(latencies, 99).toMillis(),
          getPercentile(latencies, 100).toMillis(),
          workload.p99Goal.toMillis(),
          startupDuration.toMillis() / 1000.0,
          cores,
          daemon.measureUsage().heapMegabytes());
    }
  }

  /** Returns the nearest-rank percentile. */
  static Duration getPercentile(List<Duration> sortedLatencies, int percent) {
    return sortedLatencies.get((sortedLatencies.size() * percent + 99) / 100 - 1);
  }
}
