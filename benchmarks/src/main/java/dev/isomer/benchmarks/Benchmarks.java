package dev.isomer.benchmarks;

import dev.isomer.benchmarks.daemon.DaemonLagBenchmark;
import dev.isomer.benchmarks.daemon.ServedCatalogBenchmark;
import dev.isomer.benchmarks.daemon.SoakBenchmark;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The entry point of {@code benchmarks/run}. */
@Command(
    name = "benchmarks/run",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    description = "Times whole processes on generated tables, and prints a Markdown table.")
public final class Benchmarks implements Callable<Integer> {
  private static final Path ROOT = Path.of(System.getProperty("isomer.root", "."));

  @Parameters(
      paramLabel = "CASE",
      completionCandidates = CaseNames.class,
      description =
          "Any of ${COMPLETION-CANDIDATES}. Without one, all but the soak and ten-million.")
  private List<String> caseNames = new ArrayList<>();

  @Option(
      names = "--peer",
      paramLabel = "COMMAND",
      description =
          "Another tool to time: an executable that takes SOURCE_FORMAT TARGET_FORMAT TABLE.")
  private @Nullable String peerCommand;

  @Option(
      names = "--pyarrow",
      paramLabel = "PYTHON",
      description = "An interpreter with PyArrow, to time beside Isomer in data-path.")
  private @Nullable String python;

  @Option(names = "--runs", description = "Runs of Isomer per case. The longest cases run once.")
  private int runCount = 3;

  @Option(names = "--peer-runs", description = "Runs of the peer per case.")
  private int peerRunCount = 1;

  @Option(names = "--work", description = "Where generated tables and logs are kept.")
  private Path workDirectory = ROOT.resolve("benchmarks/target/work");

  @Option(names = "--isomer", description = "The launcher to time.")
  private Path launcher = ROOT.resolve("isomer");

  @Option(
      names = "--generate",
      description = "Only generate or reset the tables, and print their paths.")
  private boolean generateOnly;

  @Option(
      names = "--only",
      paramLabel = "REGEX",
      description = "The rows of the wide table whose shape and direction contain a match.")
  private Pattern rowFilter = Pattern.compile("");

  @Option(names = "--lake-seconds", description = "How long daemon-lake commits.")
  private int warehouseSeconds = 60;

  @Option(names = "--soak-minutes", description = "How long daemon-soak commits.")
  private int soakMinutes = 15;

  public static void main(String[] args) {
    System.setOut(new PrintStream(System.out, true, StandardCharsets.UTF_8));
    System.setErr(new PrintStream(System.err, true, StandardCharsets.UTF_8));
    System.exit(new CommandLine(new Benchmarks()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (!CaseNames.ALL.containsAll(caseNames)) {
      System.err.println("The cases are: " + String.join(", ", CaseNames.ALL));
      return CommandLine.ExitCode.USAGE;
    }
    List<BenchmarkScenario> scenarios =
        BenchmarkScenario.ALL.stream()
            .filter(s -> caseNames.isEmpty() || caseNames.contains(s.name()))
            .toList();
    Path directory = workDirectory.toAbsolutePath().normalize();
    ResultTable results = new ResultTable();
    BenchmarkTool isomer = new BenchmarkTool.IsomerTool(launcher.toAbsolutePath());
    ScenarioRunner isomerRunner = new ScenarioRunner(isomer, directory, results);
    List<ScalingScenario> scalingScenarios = new ArrayList<>();
    if (caseNames.isEmpty() || caseNames.contains(ScalingBenchmark.CASE)) {
      ScalingScenarios.ALL.stream()
          .filter(s -> rowFilter.matcher(ScalingBenchmark.formatTitle(s)).find())
          .forEach(scalingScenarios::add);
    }
    if (caseNames.contains(ScalingBenchmark.TEN_MILLION_CASE)) {
      scalingScenarios.addAll(ScalingScenarios.TEN_MILLION);
    }
    if (generateOnly) {
      for (ScalingScenario scalingScenario : scalingScenarios) {
        for (int size : scalingScenario.getSizes()) {
          System.out.println(ScalingRun.prepareTable(scalingScenario, size, directory).getRoot());
        }
      }
      for (BenchmarkScenario scenario : scenarios) {
        System.out.println(isomerRunner.prepareTable(scenario).getRoot());
      }
      return CommandLine.ExitCode.OK;
    }
    if (runCount > 0) {
      // Untimed: the launcher builds the program and its class-data archive on first use.
      new ScenarioRunner(isomer, directory, new ResultTable())
          .runScenario(BenchmarkScenario.ALL.get(0));
    }
    for (BenchmarkScenario scenario : scenarios) {
      for (int run = 0;
          run < (scenario.isLongRunning() ? Math.min(runCount, 1) : runCount);
          run++) {
        isomerRunner.runScenario(scenario);
      }
      for (int run = 0; peerCommand != null && run < peerRunCount; run++) {
        new ScenarioRunner(new BenchmarkTool.PeerTool(peerCommand), directory, results)
            .runScenario(scenario);
      }
    }
    if (!scenarios.isEmpty()) {
      System.out.println(results.toMarkdown(scenarios));
    }
    if (runCount > 0 && (caseNames.isEmpty() || caseNames.contains(S3LatencyBenchmark.CASE))) {
      System.out.print(
          new S3LatencyBenchmark(launcher.toAbsolutePath(), directory)
              .run(runCount, peerCommand, peerRunCount));
    }
    if (runCount > 0 && (caseNames.isEmpty() || caseNames.contains(DataPathBenchmark.CASE))) {
      System.out.print(
          new DataPathBenchmark(launcher.toAbsolutePath(), directory, python).run(runCount));
    }
    boolean complete = true;
    if (runCount > 0 && !scalingScenarios.isEmpty()) {
      ScalingBenchmark scalingBenchmark =
          new ScalingBenchmark(launcher.toAbsolutePath(), directory);
      complete = scalingBenchmark.run(scalingScenarios);
      System.out.print(scalingBenchmark.measureHelpCommand());
    }
    MigrationBenchmark migrationBenchmark =
        new MigrationBenchmark(launcher.toAbsolutePath(), directory);
    if (runCount > 0
        && (caseNames.isEmpty() || caseNames.contains(MigrationBenchmark.WAREHOUSE_CASE))) {
      System.out.print(migrationBenchmark.runWarehouseCase());
    }
    if (runCount > 0
        && (caseNames.isEmpty() || caseNames.contains(MigrationBenchmark.HISTORY_CASE))) {
      System.out.print(migrationBenchmark.runHistoryCase());
    }
    boolean stable = runCount == 0 || runDaemonCases(directory);
    return results.hasFailures() || !stable || !complete
        ? CommandLine.ExitCode.SOFTWARE
        : CommandLine.ExitCode.OK;
  }

  /** Returns false if the soak benchmark detected growth in resource usage. */
  private boolean runDaemonCases(Path directory) throws Exception {
    DaemonLagBenchmark lagBenchmark = new DaemonLagBenchmark(launcher.toAbsolutePath(), directory);
    if (caseNames.isEmpty() || caseNames.contains(DaemonLagBenchmark.SINGLE_TABLE_CASE)) {
      System.out.print(lagBenchmark.runSingleTableCase());
    }
    if (caseNames.isEmpty() || caseNames.contains(DaemonLagBenchmark.WAREHOUSE_CASE)) {
      System.out.print(lagBenchmark.runWarehouseCase(Duration.ofSeconds(warehouseSeconds)));
    }
    if (caseNames.isEmpty() || caseNames.contains(ServedCatalogBenchmark.CASE)) {
      System.out.print(new ServedCatalogBenchmark(launcher.toAbsolutePath(), directory).run());
    }
    if (!caseNames.contains(SoakBenchmark.CASE)) {
      return true;
    }
    SoakBenchmark.SoakReport soakReport =
        new SoakBenchmark(launcher.toAbsolutePath(), directory)
            .run(Duration.ofMinutes(soakMinutes));
    System.out.print(soakReport.toMarkdown());
    return soakReport.isStable();
  }

  static final class CaseNames implements Iterable<String> {
    static final List<String> ALL =
        Stream.concat(
                BenchmarkScenario.ALL.stream().map(BenchmarkScenario::name),
                Stream.of(
                    S3LatencyBenchmark.CASE,
                    DataPathBenchmark.CASE,
                    ScalingBenchmark.CASE,
                    ScalingBenchmark.TEN_MILLION_CASE,
                    MigrationBenchmark.WAREHOUSE_CASE,
                    MigrationBenchmark.HISTORY_CASE,
                    DaemonLagBenchmark.SINGLE_TABLE_CASE,
                    DaemonLagBenchmark.WAREHOUSE_CASE,
                    ServedCatalogBenchmark.CASE,
                    SoakBenchmark.CASE))
            .toList();

    @Override
    public Iterator<String> iterator() {
      return ALL.iterator();
    }
  }
}
