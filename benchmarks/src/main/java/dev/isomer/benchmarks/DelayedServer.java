package dev.isomer.benchmarks;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/** An object store on loopback that serves the bucket directory, with a delay on every request. */
interface DelayedServer extends AutoCloseable {
  Duration DELAY = Duration.ofMillis(30);

  String getStoreName();

  String getBucketUri();

  /** Returns environment variables that direct a process to this server only. */
  Map<String, String> getEnvironment();

  /** Returns the request counts since the last call, by request type. */
  Map<String, Integer> takeRequestCounts();

  @Override
  void close() throws IOException;
}
