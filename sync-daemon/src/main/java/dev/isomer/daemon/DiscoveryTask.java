package dev.isomer.daemon;

import dev.isomer.Isomer;
import dev.isomer.daemon.DaemonStatus.ErrorInfo;
import dev.isomer.daemon.DaemonStatus.PatternStatus;
import dev.isomer.daemon.DaemonStatus.SkippedDirectory;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.table.ExceptionTranslator;
import dev.isomer.table.TableReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Repeatedly finds the tables of one pattern, so that a blocked listing delays no other. */
final class DiscoveryTask implements ScheduledTask {
  private static final int MAX_LISTED_SKIPS = 100;
  private static final Duration RESPONSE_TIMEOUT = Duration.ofSeconds(30);

  /**
   * The dependencies shared by all patterns.
   *
   * @param changeListener called when a search finds other tables than the previous one
   */
  record DiscoveryDependencies(
      Isomer isomer,
      Duration interval,
      Predicate<String> isKnownTable,
      Runnable changeListener,
      Logger log) {}

  private record DiscoveryResult(
      Instant time, List<String> tables, int skippedCount, List<SkippedDirectory> skipped) {}

  private final TableConfig config;
  private final TableReference pattern;
  private final String endpoint;
  private final DiscoveryDependencies discovery;
  private final TaskDependencies dependencies;
  private volatile @Nullable DiscoveryResult result;
  private volatile @Nullable ErrorInfo error;
  private volatile Instant responseDeadline = Instant.MAX;
  private volatile boolean hasReportedTables;
  private int failureCount;

  DiscoveryTask(
      TableConfig config, DiscoveryDependencies discovery, TaskDependencies dependencies) {
    this.config = config;
    this.pattern = config.selector().toReference();
    this.endpoint =
        dependencies.endpointResolver().resolveTable(pattern, config.options(), List.of());
    this.discovery = discovery;
    this.dependencies = dependencies;
  }

  @Override
  public Duration run(TaskContext context) {
    DiscoveryResult previous = result;
    DiscoveryResult latest;
    try {
      latest = findTables(context);
    } catch (RuntimeException e) {
      // A failed listing does not imply that the tables were dropped.
      return recordFailure(ExceptionTranslator.translate(e), context);
    } finally {
      responseDeadline = Instant.MAX;
    }
    context.reportEndpointSuccess();
    result = latest;
    error = null;
    failureCount = 0;
    if (previous == null || !previous.tables.equals(latest.tables)) {
      if (latest.tables.isEmpty()) {
        discovery.log.atInfo().addKeyValue("in", getName()).log("no table matches");
      }
      discovery.changeListener.run();
      hasReportedTables = true;
    }
    return discovery.interval;
  }

  private DiscoveryResult findTables(TaskContext context) {
    extendResponseDeadline();
    // Storage lists an absent directory as empty, as if all its tables had been dropped.
    if (pattern instanceof TableReference.PathPattern path
        && path.directory().isLocal()
        && !Files.isDirectory(Path.of(path.directory().toString()))) {
      throw new IsomerException(
          ErrorCode.FILE_MISSING,
          path.directory() + " does not exist, or is not a readable directory.",
          "Mount its volume, create it, or correct the pattern.");
    }
    Queue<SkippedDirectory> skipped = new ConcurrentLinkedQueue<>();
    List<String> tables =
        discovery.isomer.findTables(
            config.selector(),
            config.options(),
            directory -> {
              extendResponseDeadline();
              context.reportProgress();
              return discovery.isKnownTable.test(directory);
            },
            (directory, reason) -> skipped.add(new SkippedDirectory(directory.toString(), reason)));
    return new DiscoveryResult(
        dependencies.clock().instant(),
        tables,
        skipped.size(),
        skipped.stream()
            .sorted(Comparator.comparing(SkippedDirectory::directory))
            .limit(MAX_LISTED_SKIPS)
            .toList());
  }

  private void extendResponseDeadline() {
    responseDeadline = dependencies.clock().instant().plus(RESPONSE_TIMEOUT);
  }

  private Duration recordFailure(IsomerException failure, TaskContext context) {
    ErrorInfo previous = error;
    error = ErrorInfo.of(failure, dependencies.clock().instant());
    if (previous == null || !previous.problem().equals(failure.getProblem())) {
      discovery
          .log
          .atError()
          .addKeyValue("in", getName())
          .addKeyValue("error", failure)
          .log("cannot look for tables");
    }
    boolean isEndpointFailure = EndpointFailures.reportFailure(context, failure);
    return PollingPolicy.getMin(
        discovery.interval,
        config.pollingPolicy().getRetryDelay(++failureCount, Duration.ZERO, isEndpointFailure));
  }

  private String getName() {
    return config.selector().table();
  }

  boolean hasResult() {
    return result != null;
  }

  /** Whether the first search has neither failed nor had its tables added to the registry. */
  boolean isInFirstSearch() {
    return !hasReportedTables && error == null;
  }

  /** Returns the tables of the last successful search. */
  List<String> getTables() {
    DiscoveryResult latest = result;
    return latest == null ? List.of() : latest.tables;
  }

  /** Returns whether {@code table} is in this pattern's directory or namespace. */
  boolean mayMatch(TableReference table) {
    String patternText = pattern.toString();
    return table.toString().startsWith(patternText.substring(0, patternText.length() - 1));
  }

  PatternStatus toPatternStatus(
      Instant now, Set<String> unavailableEndpoints, boolean hasMissingTables) {
    DiscoveryResult latest = result;
    ErrorInfo currentError = error;
    if (currentError == null
        && (now.isAfter(responseDeadline) || unavailableEndpoints.contains(endpoint))) {
      currentError = EndpointFailures.describeUnavailable(endpoint, now);
    } else if (currentError == null && hasMissingTables && getTables().isEmpty()) {
      currentError =
          ErrorInfo.of(
              ErrorCode.TABLE_NOT_FOUND,
              now,
              "All tables of " + getName() + " have vanished.",
              "Check that its volume is mounted. If they were dropped, send the daemon SIGHUP.");
    }
    return latest == null
        ? new PatternStatus(getName(), 0, null, currentError, 0, List.of())
        : new PatternStatus(
            getName(),
            latest.tables.size(),
            latest.time.toString(),
            currentError,
            latest.skippedCount,
            latest.skipped);
  }

  @Override
  public String getEndpoint() {
    return endpoint;
  }

  @Override
  public Duration getTimeout() {
    return config.pollingPolicy().timeout();
  }

  @Override
  public void close() {}
}
