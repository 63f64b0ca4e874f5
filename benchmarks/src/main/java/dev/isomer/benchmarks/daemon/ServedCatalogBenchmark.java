package dev.isomer.benchmarks.daemon;

import static dev.isomer.benchmarks.daemon.DaemonLagBenchmark.WAREHOUSE_TABLE_COUNT;
import static dev.isomer.benchmarks.daemon.DaemonLagBenchmark.getPercentile;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;

/** Times loads of current tables from the served catalog, while the daemon polls all others. */
public record ServedCatalogBenchmark(Path launcher, Path workDirectory) {
  public static final String CASE = "daemon-catalog";

  private static final Duration P99_GOAL = Duration.ofMillis(20);

  /** Returns a Markdown table. One client loads every table twice, in random order. */
  public String run() throws IOException, InterruptedException {
    Path warehouse = new DaemonLagBenchmark(launcher, workDirectory).generateWarehouse();
    try (DaemonProcess daemon =
        new DaemonProcess(
            launcher,
            List.of(warehouse.resolve("*").toString(), "--to", "iceberg"),
            "1g",
            workDirectory.resolve(CASE))) {
      daemon.awaitUpToDate(WAREHOUSE_TABLE_COUNT);
      Random random = new Random(1);
      String rows =
          measureLoads("First load of each table", daemon, warehouse, random)
              + measureLoads("Later loads", daemon, warehouse, random);
      daemon.requireNoErrors();
      return String.format(
              Locale.ROOT,
              "%n| Served catalog, %,d tables | Loads | p50 | p99 | Worst | Goal for p99 |%n"
                  + "|---|--:|--:|--:|--:|--:|%n",
              WAREHOUSE_TABLE_COUNT)
          + rows;
    }
  }

  private static String measureLoads(
      String title, DaemonProcess daemon, Path warehouse, Random random) throws IOException {
    List<Path> tables =
        new ArrayList<>(
            IntStream.range(0, WAREHOUSE_TABLE_COUNT)
                .mapToObj(index -> DaemonLagBenchmark.getTablePath(warehouse, index))
                .toList());
    Collections.shuffle(tables, random);
    List<Duration> latencies = new ArrayList<>();
    for (Path table : tables) {
      String path =
          "/iceberg/v1/namespaces/" + warehouse.getFileName() + "/tables/" + table.getFileName();
      long startNanos = System.nanoTime();
      String response = daemon.fetchText(path);
      latencies.add(Duration.ofNanos(System.nanoTime() - startNanos));
      if (!response.contains("\"metadata-location\":\"" + table + "/")) {
        throw new IOException("The response to " + path + " is not the metadata of " + table);
      }
    }
    Collections.sort(latencies);
    return String.format(
        Locale.ROOT,
        "| %s | %,d | %.1f ms | %.1f ms | %.1f ms | %d ms |%n",
        title,
        latencies.size(),
        getPercentile(latencies, 50).toNanos() / 1e6,
        getPercentile(latencies, 99).toNanos() / 1e6,
        getPercentile(latencies, 100).toNanos() / 1e6,
        P99_GOAL.toMillis());
  }
}
