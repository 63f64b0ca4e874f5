package dev.isomer.benchmarks;

import dev.isomer.benchmarks.tables.BenchmarkFormat;
import dev.isomer.benchmarks.tables.BenchmarkTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Times Delta to Iceberg on S3, and on Azure and GCS for comparison, with a delay on every request,
 * and counts the requests.
 */
final class S3LatencyBenchmark {
  static final String CASE = "s3";
  private static final String HEAP = "256m";
  private static final int FILE_COUNT = 10_000;
  private static final int WARM_RUNS = 7;
  private static final int SERVER_WARMUP_RUNS = 3;
  private static final String TABLE_NAME = "orders";
  private static final String FIRST_SYNC = "First sync, 10,000 files, whole process | 10 s";

  private record SyncSample(double seconds, Map<String, Integer> requests) {}

  private final Path launcher;
  private final Path workDirectory;

  /** By row label, and then by store name, with S3 first. */
  private final Map<String, Map<String, List<SyncSample>>> samples = new LinkedHashMap<>();

  S3LatencyBenchmark(Path launcher, Path workDirectory) {
    this.launcher = launcher;
    this.workDirectory = workDirectory;
  }

  /** Returns a Markdown table. A peer is timed on S3 only. */
  String run(int runCount, @Nullable String peerCommand, int peerRunCount) throws Exception {
    try (DelayedServer s3 = new DelayedS3Server(workDirectory);
        DelayedServer azure = DelayedFakeServer.startAzure(workDirectory);
        DelayedServer gcs = DelayedFakeServer.startGcs(workDirectory)) {
      List<DelayedServer> servers = List.of(s3, azure, gcs);
      // The first runs are untimed: the servers share the CPUs, so their JIT compilation must end.
      for (int run = -SERVER_WARMUP_RUNS; run < runCount; run++) {
        for (DelayedServer server : servers) {
          SyncSample sample = measureFirstSync(server);
          if (run >= 0) {
            addSample(FIRST_SYNC, server.getStoreName(), sample);
          }
        }
      }
      for (int run = 0; peerCommand != null && run < peerRunCount; run++) {
        List<String> command = List.of(peerCommand, "delta", "iceberg", getTableUri(s3));
        addSample(FIRST_SYNC, "S3, peer", measureFirstSync(command, s3.getEnvironment(), s3));
      }
      for (DelayedServer server : servers) {
        measureWarmSyncs(server);
      }
    }
    return toMarkdown();
  }

  private static String getTableUri(DelayedServer server) {
    return server.getBucketUri() + "/" + TABLE_NAME;
  }

  private BenchmarkTable prepareTable() throws IOException {
    return BenchmarkTable.prepareTable(
        BenchmarkTable.SourceType.DELTA,
        FILE_COUNT,
        DelayedS3Server.getBucketDirectory(workDirectory).resolve(TABLE_NAME),
        workDirectory.resolve("pool"));
  }

  private static Map<String, String> buildEnvironment(DelayedServer server, Path cache) {
    Map<String, String> environment = new HashMap<>(server.getEnvironment());
    environment.putAll(BenchmarkTool.IsomerTool.buildEnvironment(HEAP, cache));
    return environment;
  }

  private SyncSample measureFirstSync(DelayedServer server)
      throws IOException, InterruptedException {
    return measureFirstSync(
        List.of(launcher.toString(), "sync", getTableUri(server), "--to", "iceberg"),
        buildEnvironment(server, ScenarioRunner.resetCache(workDirectory.resolve("isomer"))),
        server);
  }

  private SyncSample measureFirstSync(
      List<String> command, Map<String, String> environment, DelayedServer server)
      throws IOException, InterruptedException {
    BenchmarkTable table = prepareTable();
    ProcessUsage usage =
        ProcessUsage.measureCommand(command, environment, workDirectory.resolve("s3.log"));
    TargetVerifier.verifyFileCount(table, BenchmarkFormat.ICEBERG);
    return new SyncSample(usage.wallSeconds(), server.takeRequestCounts());
  }

  private void measureWarmSyncs(DelayedServer server) throws IOException {
    BenchmarkTable table = prepareTable();
    String store = server.getStoreName();
    try (WarmSyncProcess sync =
        new WarmSyncProcess(
            getTableUri(server),
            BenchmarkFormat.ICEBERG,
            HEAP,
            buildEnvironment(server, ScenarioRunner.resetCache(workDirectory.resolve("isomer"))),
            workDirectory.resolve("s3.log"))) {
      measureSync(sync, server);
      table.commit(BenchmarkTable.SourceChange.APPEND);
      measureSync(sync, server);
      for (int run = 0; run < WARM_RUNS; run++) {
        table.commit(BenchmarkTable.SourceChange.APPEND);
        addSample("One 10-file commit, warm | 1 s", store, measureSync(sync, server));
        TargetVerifier.verifyFileCount(table, BenchmarkFormat.ICEBERG);
        measureSync(sync, server);
        addSample("An idle poll, warm |", store, measureSync(sync, server));
      }
    }
  }

  private static SyncSample measureSync(WarmSyncProcess sync, DelayedServer server)
      throws IOException {
    return new SyncSample(sync.measureSync(), server.takeRequestCounts());
  }

  private void addSample(String rowLabel, String store, SyncSample sample) {
    samples
        .computeIfAbsent(rowLabel, key -> new LinkedHashMap<>())
        .computeIfAbsent(store, key -> new ArrayList<>())
        .add(sample);
  }

  private static SyncSample findMedian(List<SyncSample> rowSamples) {
    return rowSamples.stream()
        .sorted(Comparator.comparingDouble(SyncSample::seconds))
        .toList()
        .get(rowSamples.size() / 2);
  }

  private String toMarkdown() {
    StringBuilder table =
        new StringBuilder(
            "| Delta → Iceberg, 30 ms added to each request | Goal | Store | Time | Relative to S3 | Requests |\n|---|--:|---|--:|--:|---|\n");
    samples.forEach(
        (rowLabel, samplesByStore) -> {
          double s3Seconds = findMedian(samplesByStore.values().iterator().next()).seconds();
          samplesByStore.forEach(
              (store, rowSamples) ->
                  table.append(formatRow(rowLabel, store, findMedian(rowSamples), s3Seconds)));
        });
    return table.toString();
  }

  private static String formatRow(
      String rowLabel, String store, SyncSample sample, double s3Seconds) {
    String requests =
        sample.requests().entrySet().stream()
            .map(entry -> String.format(Locale.ROOT, "%,d %s", entry.getValue(), entry.getKey()))
            .collect(Collectors.joining(", "));
    return String.format(
        Locale.ROOT,
        "| %s | %s | %.2f s | %.2f× | %s |%n",
        rowLabel,
        store,
        sample.seconds(),
        sample.seconds() / s3Seconds,
        requests);
  }
}
