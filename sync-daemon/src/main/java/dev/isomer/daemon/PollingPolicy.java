package dev.isomer.daemon;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * How often one table is polled.
 *
 * @param interval the poll interval of an active table
 * @param maxInterval the poll interval of a table that has been idle for long
 * @param timeout how long a sync may run without progress
 */
public record PollingPolicy(Duration interval, Optional<Duration> maxInterval, Duration timeout) {
  private static final Duration MAX_LOCAL_INTERVAL = Duration.ofSeconds(5);
  private static final Duration MAX_REMOTE_INTERVAL = Duration.ofMinutes(1);
  private static final Duration MAX_NOTIFIED_INTERVAL = Duration.ofMinutes(5);
  private static final Duration MAX_RETRY_DELAY = Duration.ofMinutes(1);
  private static final Duration MAX_SLOW_RETRY_DELAY = Duration.ofHours(1);
  private static final Duration MAX_ENDPOINT_RETRY_DELAY = Duration.ofSeconds(15);
  private static final Duration MIN_GRACE_PERIOD = Duration.ofSeconds(2);
  private static final Duration MAX_GRACE_PERIOD = Duration.ofSeconds(15);
  private static final int IDLE_TIME_DIVISOR = 60;

  /** How a table's changes are detected, which determines the cost and purpose of a poll. */
  enum PollMode {
    LOCAL,
    REMOTE,
    NOTIFIED
  }

  Duration getPollDelay(PollMode pollMode, Duration idleTime) {
    Duration maxDelay =
        maxInterval.orElse(
            switch (pollMode) {
              case LOCAL -> MAX_LOCAL_INTERVAL;
              case REMOTE -> MAX_REMOTE_INTERVAL;
              case NOTIFIED -> MAX_NOTIFIED_INTERVAL;
            });
    return getMax(
        interval,
        addJitter(
            pollMode == PollMode.NOTIFIED
                ? maxDelay
                : getMin(idleTime.dividedBy(IDLE_TIME_DIVISOR), maxDelay)));
  }

  /** Returns how late a poll may end before its table is overdue. */
  Duration getGracePeriod() {
    return getMin(getMax(interval.multipliedBy(2), MIN_GRACE_PERIOD), MAX_GRACE_PERIOD);
  }

  /**
   * Doubles with each failure, and grows with {@code lastAttemptDuration} so that slow failing
   * attempts do not run continuously. After an endpoint's failure the limit is lower, since its
   * circuit breaker bounds the requests.
   */
  Duration getRetryDelay(
      int failureCount, Duration lastAttemptDuration, boolean isEndpointFailure) {
    Duration backoff =
        getMin(
            interval.multipliedBy(1L << Math.min(failureCount, 20)),
            isEndpointFailure ? MAX_ENDPOINT_RETRY_DELAY : MAX_RETRY_DELAY);
    Duration delay = getMax(getMax(interval, backoff), getMinRetryDelay(lastAttemptDuration));
    return addJitter(delay);
  }

  /** Returns the delay that even a load or a file event does not shorten. */
  static Duration getMinRetryDelay(Duration lastAttemptDuration) {
    return getMin(lastAttemptDuration.multipliedBy(5), MAX_SLOW_RETRY_DELAY);
  }

  /** Randomizes {@code delay} so that tables do not poll in lockstep. */
  static Duration addJitter(Duration delay) {
    return Duration.ofNanos(
        (long) (delay.toNanos() * ThreadLocalRandom.current().nextDouble(0.75, 1)));
  }

  static Duration getMax(Duration left, Duration right) {
    return left.compareTo(right) > 0 ? left : right;
  }

  static Duration getMin(Duration left, Duration right) {
    return left.compareTo(right) < 0 ? left : right;
  }
}
