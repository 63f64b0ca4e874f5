package dev.isomer.app;

import dev.isomer.cli.DurationConverter;
import dev.isomer.daemon.PollingPolicy;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that control how often the daemon polls a table. */
final class PollingOptions {
  private static final Duration MIN_DURATION = Duration.ofMillis(10);

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      converter = DurationConverter.class,
      description = "Between polls of a busy table (default 5s).")
  Duration interval = Duration.ofSeconds(5);

  @Option(
      names = "--max-interval",
      paramLabel = "TIME",
      converter = DurationConverter.class,
      description =
          "Between polls of an idle table (default 5s on disk, 1m on object stores, 5m with events).")
  @Nullable Duration maxInterval;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = DurationConverter.class,
      description = "Abandon a sync that makes no progress for this long (default 15m).")
  Duration timeout = Duration.ofMinutes(15);

  PollingPolicy toPollingPolicy() {
    if (interval.compareTo(MIN_DURATION) < 0 || timeout.compareTo(MIN_DURATION) < 0) {
      throw new IllegalArgumentException("--interval and --timeout must be at least 10ms");
    }
    return new PollingPolicy(interval, Optional.ofNullable(maxInterval), timeout);
  }
}
