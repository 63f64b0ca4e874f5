package dev.isomer.benchmarks;

import static dev.isomer.benchmarks.tables.BenchmarkFormat.DELTA;
import static dev.isomer.benchmarks.tables.BenchmarkFormat.HUDI;
import static dev.isomer.benchmarks.tables.BenchmarkFormat.ICEBERG;

import dev.isomer.benchmarks.tables.BenchmarkFormat;
import dev.isomer.benchmarks.tables.BenchmarkTable.SourceChange;
import dev.isomer.benchmarks.tables.BenchmarkTable.SourceType;
import java.util.Collections;
import java.util.List;

/** A source table, a target format and a sequence of timed syncs. */
record BenchmarkScenario(
    String name,
    SourceType source,
    int fileCount,
    BenchmarkFormat target,
    List<String> options,
    List<BenchmarkStep> steps) {
  /** How the peer takes part in a step. */
  enum PeerMode {
    RUNS,
    /**
     * The peer has no equivalent option, so its default first sync of the same table is used for
     * comparison.
     */
    BY_PLAIN_RUN,
    /**
     * The peer does not support this step, or is too slow. Valid only for the last steps of a
     * scenario.
     */
    ABSENT
  }

  /** The source commits before one timed sync, and the speedup goal (0 for none). */
  record BenchmarkStep(
      String title, List<SourceChange> changes, PeerMode peerMode, int speedupGoal) {}

  static final List<BenchmarkScenario> ALL =
      List.of(
          createWithDefaults(
              "delta-iceberg-1k",
              SourceType.DELTA,
              1_000,
              ICEBERG,
              createFirstSyncStep("Delta → Iceberg, first sync, 1,000 files", 10)),
          createWithDefaults(
              "delta-iceberg",
              SourceType.DELTA,
              100_000,
              ICEBERG,
              createFirstSyncStep("Delta → Iceberg, first sync, 100,000 files", 8),
              new BenchmarkStep("… an idle sync", List.of(), PeerMode.RUNS, 0),
              new BenchmarkStep(
                  "… one more 10-file commit", List.of(SourceChange.APPEND), PeerMode.RUNS, 12),
              new BenchmarkStep(
                  "… 100 more such commits",
                  Collections.nCopies(100, SourceChange.APPEND),
                  PeerMode.RUNS,
                  25)),
          new BenchmarkScenario(
              "delta-iceberg-trusted",
              SourceType.DELTA,
              100_000,
              ICEBERG,
              List.of("--trust-metadata"),
              List.of(
                  new BenchmarkStep(
                      "Delta → Iceberg, 100,000 files, `--trust-metadata`",
                      List.of(),
                      PeerMode.BY_PLAIN_RUN,
                      8))),
          createWithDefaults(
              "iceberg-delta",
              SourceType.ICEBERG,
              100_000,
              DELTA,
              createFirstSyncStep("Iceberg → Delta, first sync, 100,000 files", 4),
              new BenchmarkStep(
                  "… a commit that removes one file",
                  List.of(SourceChange.REMOVE_FILE),
                  PeerMode.RUNS,
                  0),
              new BenchmarkStep(
                  "… a commit that deletes a row of one file",
                  List.of(SourceChange.CHANGE_ROWS),
                  PeerMode.ABSENT,
                  0)),
          createWithDefaults(
              "delta-hudi",
              SourceType.DELTA,
              100_000,
              HUDI,
              createFirstSyncStep("Delta → Hudi, first sync, 100,000 files", 20)),
          createWithDefaults(
              "iceberg-hudi",
              SourceType.ICEBERG,
              100_000,
              HUDI,
              createFirstSyncStep("Iceberg → Hudi, first sync, 100,000 files", 0)),
          createWithDefaults(
              "hudi-iceberg",
              SourceType.HUDI,
              100_000,
              ICEBERG,
              createFirstSyncStep("Hudi → Iceberg, first sync, 100,000 files", 0)),
          createWithDefaults(
              "hudi-delta",
              SourceType.HUDI,
              100_000,
              DELTA,
              createFirstSyncStep("Hudi → Delta, first sync, 100,000 files", 0)),
          createWithDefaults(
              "paimon-iceberg",
              SourceType.PAIMON,
              100_000,
              ICEBERG,
              createFirstSyncStep("Paimon → Iceberg, first sync, 100,000 files", 4)),
          createWithDefaults(
              "hudi-mor",
              SourceType.HUDI_MOR,
              4,
              ICEBERG,
              new BenchmarkStep(
                  "Hudi merge-on-read → Iceberg, four 100 MB base files with logs",
                  List.of(),
                  PeerMode.ABSENT,
                  0),
              new BenchmarkStep(
                  "… a new log file in one file group",
                  List.of(SourceChange.CHANGE_ROWS),
                  PeerMode.ABSENT,
                  0)),
          createWithDefaults(
              "million",
              SourceType.DELTA,
              1_000_000,
              ICEBERG,
              new BenchmarkStep(
                  "Delta → Iceberg, first sync, 1,000,000 files", List.of(), PeerMode.ABSENT, 0)));

  /** Returns Isomer's maximum heap size. The peer has no limit. */
  String getMaxHeap() {
    return source == SourceType.HUDI_MOR ? "512m" : "256m";
  }

  /** Returns whether one run, with the deletion of a Hudi target's links, is too long to repeat. */
  boolean isLongRunning() {
    return source == SourceType.HUDI_MOR || fileCount > 100_000 || target == HUDI;
  }

  boolean isDefaultRunOf(BenchmarkScenario other) {
    return options.isEmpty()
        && source == other.source
        && fileCount == other.fileCount
        && target == other.target;
  }

  private static BenchmarkScenario createWithDefaults(
      String name,
      SourceType source,
      int fileCount,
      BenchmarkFormat target,
      BenchmarkStep... steps) {
    return new BenchmarkScenario(name, source, fileCount, target, List.of(), List.of(steps));
  }

  private static BenchmarkStep createFirstSyncStep(String title, int speedupGoal) {
    return new BenchmarkStep(title, List.of(), PeerMode.RUNS, speedupGoal);
  }
}
