package dev.isomer.benchmarks.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One {@code isomer daemon}, polling every 200 ms. */
final class DaemonProcess implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration TIMEOUT = Duration.ofMinutes(20);

  /** The resources in use after a full garbage collection. */
  record ResourceUsage(double heapMegabytes, double threadCount, double openFileCount) {}

  private final Process process;
  private final Path logFile;
  private final Thread shutdownHook;
  private String url = "";

  /**
   * {@code arguments} specify the tables and targets. The log and the cache are written to {@code
   * directory}.
   */
  DaemonProcess(Path launcher, List<String> arguments, String maxHeap, Path directory)
      throws IOException {
    logFile = Files.createDirectories(directory).resolve("daemon.log");
    List<String> command = new ArrayList<>(List.of(launcher.toString(), "daemon"));
    command.addAll(arguments);
    command.addAll(
        List.of("--interval", "200ms", "--listen", "127.0.0.1:0", "--log-format", "json"));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(logFile.toFile());
    builder.environment().put("JAVA_OPTS", "-Xmx" + maxHeap);
    builder.environment().put("ISOMER_CACHE_DIR", directory.resolve("cache").toString());
    process = builder.start();
    shutdownHook = new Thread(process::destroy);
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  /** Waits until the daemon reports {@code tableCount} tables, all up to date. */
  void awaitUpToDate(int tableCount) throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(TIMEOUT);
    while (!isUpToDate(tableCount)) {
      if (!process.isAlive() || Instant.now().isAfter(deadline)) {
        throw new IOException("The daemon did not catch up; see " + logFile);
      }
      Thread.sleep(500);
    }
  }

  private boolean isUpToDate(int tableCount) throws IOException {
    if (url.isEmpty()) {
      Optional<String> startupLine = findFirstLogLine("\"message\":\"started\"");
      if (startupLine.isEmpty()) {
        return false;
      }
      url = JSON.readTree(startupLine.get()).required("status").asText();
      System.err.println("The daemon's status is at " + url);
    }
    JsonNode status = JSON.readTree(fetchText("/api/status?limit=1"));
    if (status.required("failing").asInt() > 0) {
      throw new IOException("A table is failing; see " + logFile);
    }
    return status.required("total").asInt() == tableCount && status.required("behind").asInt() == 0;
  }

  /** Throws if the daemon has logged any error, even one that it recovered from. */
  void requireNoErrors() throws IOException {
    Optional<String> error = findFirstLogLine("\"level\":\"ERROR\"");
    if (error.isPresent()) {
      throw new IOException("The daemon logged " + error.get());
    }
  }

  private Optional<String> findFirstLogLine(String text) throws IOException {
    try (Stream<String> lines = Files.lines(logFile)) {
      return lines.filter(line -> line.contains(text)).findFirst();
    }
  }

  Duration getCpuTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  /** Forces a full collection, which pauses the daemon. */
  ResourceUsage measureUsage() throws IOException, InterruptedException {
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    ProcessBuilder gcCommand =
        new ProcessBuilder(jcmd.toString(), Long.toString(process.pid()), "GC.run");
    if (gcCommand.redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor() != 0) {
      throw new IOException("jcmd could not make the daemon collect garbage");
    }
    String metrics = fetchText("/metrics");
    // A full collection moves all live objects to the old generation; the young generation holds
    // only later allocations.
    return new ResourceUsage(
        parseGauge(metrics, "jvm_memory_used_bytes\\{.*(Old|Tenured) Gen.*\\}") / (1 << 20),
        parseGauge(metrics, "jvm_threads_live_threads"),
        parseGauge(metrics, "process_files_open_files"));
  }

  private static double parseGauge(String metrics, String series) throws IOException {
    Matcher line = Pattern.compile("(?m)^" + series + " (?<value>\\S+)$").matcher(metrics);
    if (!line.find()) {
      throw new IOException("The daemon's metrics lack " + series);
    }
    return Double.parseDouble(line.group("value"));
  }

  String fetchText(String path) throws IOException {
    try (InputStream in = URI.create(url).resolve(path).toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
    Runtime.getRuntime().removeShutdownHook(shutdownHook);
  }
}
