package dev.isomer.app;

import static java.util.Objects.requireNonNull;

import dev.isomer.Isomer;
import dev.isomer.ProcessOptions;
import dev.isomer.cli.ApplicationOptions;
import dev.isomer.cli.ConsoleText;
import dev.isomer.cli.ExitCode;
import dev.isomer.cli.TableArguments;
import dev.isomer.config.ConfigException;
import dev.isomer.daemon.Daemon;
import dev.isomer.daemon.DaemonMetrics;
import dev.isomer.daemon.EventReceiver;
import dev.isomer.daemon.TableConfig;
import dev.isomer.daemon.http.DaemonHttpServer;
import dev.isomer.model.IsomerException;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "daemon",
    description = "Keep the targets of tables up to date, until stopped.",
    sortOptions = false)
final class DaemonCommand implements Callable<Integer> {
  static final ApplicationOptions OPTIONS =
      new ApplicationOptions(DaemonOptions.class, PollingOptions.class);

  @Spec @Nullable CommandSpec spec;

  @Mixin TableArguments arguments = new TableArguments(OPTIONS);

  @Mixin PollingOptions pollingOptions = new PollingOptions();

  @Mixin DaemonOptions daemonOptions = new DaemonOptions();

  @Option(names = "--check", description = "Validate the configuration, and exit.")
  boolean checkOnly;

  @Option(
      names = {"-v", "--verbose"},
      description = "Log stack traces.")
  boolean verbose;

  @Override
  public Integer call() throws InterruptedException {
    CommandSpec command = requireNonNull(spec);
    DaemonMetrics metrics = new DaemonMetrics();
    ProcessOptions processOptions;
    DaemonOptions options;
    List<TableConfig> tableConfigs;
    try {
      TableArguments.ResolvedArguments resolvedArguments = arguments.resolve(command);
      options =
          resolvedArguments.resolveGroup(
              daemonOptions, DaemonOptions::new, DaemonOptions::validate);
      processOptions = resolvedArguments.getProcessOptions();
      tableConfigs = resolveTableConfigs(resolvedArguments);
    } catch (IllegalArgumentException | ConfigException e) {
      throw new ParameterException(command.commandLine(), e.getMessage(), e);
    }
    if (checkOnly) {
      tableConfigs.forEach(
          tableConfig ->
              command
                  .commandLine()
                  .getOut()
                  .println(ConsoleText.toPrintable(describeTableConfig(tableConfig))));
      return ExitCode.getMostSevereStatus(Stream.empty());
    }
    Logger log =
        new DaemonLogger(
            command.commandLine().getErr(), options.logFormat, verbose, Clock.systemUTC());
    try (Isomer isomer =
        Isomer.create(
            metrics.wrapWithRequestCounters(processOptions.createStorage()), processOptions)) {
      Daemon daemon = new Daemon(isomer, options.toSettings(), metrics, log, Clock.systemUTC());
      runDaemon(daemon, options, tableConfigs, log, () -> reloadConfig(daemon, log));
      return ExitCode.getMostSevereStatus(Stream.empty());
    } catch (IsomerException e) {
      log.atError().addKeyValue("error", e).log("cannot start");
      return ExitCode.getMostSevereStatus(Stream.of(ExitCode.FAILED));
    }
  }

  private static String describeTableConfig(TableConfig tableConfig) {
    List<String> formats = tableConfig.options().to();
    return tableConfig.selector().table()
        + ": to "
        + (formats.isEmpty() ? "the stored targets" : String.join(", ", formats))
        + ", every "
        + tableConfig.pollingPolicy().interval().toMillis()
        + " ms";
  }

  private List<TableConfig> resolveTableConfigs(
      TableArguments.ResolvedArguments resolvedArguments) {
    return resolvedArguments
        .resolveTables(
            overrides ->
                resolvedArguments
                    .resolveGroup(
                        pollingOptions,
                        PollingOptions::new,
                        overrides,
                        PollingOptions::toPollingPolicy)
                    .toPollingPolicy())
        .stream()
        .map(table -> new TableConfig(table.selector(), table.options(), table.settings()))
        .toList();
  }

  @SuppressWarnings(
      "try") // The HTTP server and the event receiver run for as long as they are open.
  private static void runDaemon(
      Daemon daemon,
      DaemonOptions options,
      List<TableConfig> tableConfigs,
      Logger log,
      Runnable reloadAction)
      throws InterruptedException {
    CountDownLatch terminated = new CountDownLatch(1);
    SignalHandlers.registerHandler("TERM", terminated::countDown);
    SignalHandlers.registerHandler("INT", terminated::countDown);
    SignalHandlers.registerHandler("HUP", reloadAction);
    try (DaemonHttpServer httpServer =
            options
                .loadServerSettings(System.getenv())
                .map(settings -> new DaemonHttpServer(daemon, settings))
                .orElse(null);
        EventReceiver eventReceiver =
            EventReceiver.listen(options.getEventQueues(), daemon::onFilesChanged, log)) {
      log.atInfo()
          .addKeyValue("shard", options.toSettings().shard())
          .addKeyValue("status", httpServer == null ? "off" : httpServer.getUrl())
          .log("started");
      daemon.start(tableConfigs);
      terminated.await();
      daemon.stop();
    }
  }

  private synchronized void reloadConfig(Daemon daemon, Logger log) {
    try {
      TableArguments.ResolvedArguments resolvedArguments = arguments.resolve(requireNonNull(spec));
      resolvedArguments.resolveGroup(daemonOptions, DaemonOptions::new, DaemonOptions::validate);
      daemon.setTableConfigs(resolveTableConfigs(resolvedArguments));
      log.atInfo().log("reloaded");
    } catch (IllegalArgumentException | ConfigException e) {
      log.atError()
          .addKeyValue("error", IsomerException.describeFailure(e))
          .log("kept the old configuration");
    }
  }
}
