package dev.isomer.conformance.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A restartable daemon process that syncs one table. */
public final class DaemonReplica implements AutoCloseable {
  private final Path logFile;
  private final String[] arguments;
  private Process process;
  private int startCount;

  /** Starts the daemon. Every restart appends to {@code logFile}. */
  public DaemonReplica(SourceTable table, TableFormat target, Path logFile) {
    this(logFile, table.getLocation(), "--to", target.toString());
  }

  /** {@code tableArguments} name the table and its options. */
  public DaemonReplica(Path logFile, String... tableArguments) {
    this(logFile, List.of("--interval=50ms", "--listen=off"), tableArguments);
  }

  public DaemonReplica(Path logFile, List<String> daemonOptions, String... tableArguments) {
    this.logFile = logFile;
    this.arguments =
        Stream.of(List.of("daemon"), daemonOptions, List.of(tableArguments))
            .flatMap(List::stream)
            .toArray(String[]::new);
    start();
  }

  /** Returns without waiting for the daemon. */
  public void start() {
    try {
      process =
          IsomerCli.createProcessBuilder(arguments)
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile.toFile()))
              .start();
      startCount++;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void awaitStarted() {
    ConditionWaiter.waitUntil(
        () -> findLogLines("INFO started").size() == startCount, "a startup message in " + logFile);
  }

  /** Returns the URL of the listener, once the daemon has started. */
  public String awaitUrl() {
    awaitStarted();
    return findLogLines("INFO started")
        .get(startCount - 1)
        .replaceAll(".*(http:[/.:\\d]+).*", "$1");
  }

  /** Sends SIGTERM and asserts exit status 0 within the daemon's shutdown timeout. */
  public void terminate() {
    process.destroy();
    int status = process.onExit().orTimeout(30, TimeUnit.SECONDS).join().exitValue();
    assertThat(status).as("exit status of the daemon of %s", logFile).isZero();
  }

  /** Sends SIGKILL. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Returns the log lines that contain {@code text}. */
  public List<String> findLogLines(String text) {
    return new String(TestFiles.readFile(logFile), UTF_8)
        .lines()
        .filter(l -> l.contains(text))
        .toList();
  }

  @Override
  public void close() {
    kill();
  }
}
