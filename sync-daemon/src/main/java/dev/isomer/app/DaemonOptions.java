package dev.isomer.app;

import dev.isomer.cli.DurationConverter;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.daemon.Daemon;
import dev.isomer.daemon.EventReceiver;
import dev.isomer.daemon.Shard;
import dev.isomer.daemon.http.DaemonHttpServer;
import dev.isomer.daemon.http.TlsKeyStore;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The process-wide options of the daemon. Changing them requires a restart. */
final class DaemonOptions {
  static final String DEFAULT_ADDRESS = "127.0.0.1:8478";
  private static final String TOKEN_VARIABLE = "ISOMER_TOKEN";

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT|off",
      description =
          "Where to serve status, metrics and the REST catalog (default ${DEFAULT-VALUE}).")
  String listen = DEFAULT_ADDRESS;

  @Option(
      names = "--tls-keystore",
      paramLabel = "FILE",
      description =
          "Listen with TLS, using this PKCS #12 file and the password in "
              + TlsKeyStore.PASSWORD_VARIABLE
              + ".")
  @Nullable Path tlsKeyStore;

  @Option(
      names = "--load-timeout",
      paramLabel = "TIME",
      converter = DurationConverter.class,
      description = "How long a load from the catalog waits for its table's sync (default 20s).")
  Duration loadTimeout = Duration.ofSeconds(20);

  @Option(
      names = "--poll-only",
      description = "Do not use file-system notifications for local tables.")
  boolean pollOnly;

  @Option(
      names = "--shard",
      paramLabel = "I/N",
      description = "Take share I, from 0, of N of the tables.")
  @Nullable String shard;

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      description =
          "How many tables are polled or synced at once (default 8 per core, at most 64).")
  int concurrency = Math.min(8 * ParallelExecutor.CORE_COUNT, 64);

  @Option(
      names = "--discover-interval",
      paramLabel = "TIME",
      converter = DurationConverter.class,
      description = "Between searches for new and dropped tables (default 1m).")
  Duration discoverInterval = Duration.ofMinutes(1);

  @Option(
      names = "--sqs-queue",
      paramLabel = "URL",
      description = "The same as --event-queue, for one queue.")
  @Nullable String sqsQueue;

  @Option(
      names = "--event-queue",
      paramLabel = "QUEUE",
      description =
          "A store's change notifications: the URL of an SQS or Azure Storage queue, or the name of a Pub/Sub subscription. Repeatable.")
  List<String> eventQueues = new ArrayList<>();

  @Option(names = "--log-format", paramLabel = "plain|json", description = "How to write the log.")
  LogFormat logFormat = LogFormat.PLAIN;

  /** Throws IllegalArgumentException if a value is invalid. */
  void validate() {
    parseListenAddress();
    toSettings();
  }

  List<String> getEventQueues() {
    return Stream.concat(Stream.ofNullable(sqsQueue), eventQueues.stream()).toList();
  }

  Daemon.DaemonSettings toSettings() {
    if (concurrency < 1 || discoverInterval.isZero() || loadTimeout.isZero()) {
      throw new IllegalArgumentException(
          "--concurrency, --discover-interval and --load-timeout must be above zero");
    }
    return new Daemon.DaemonSettings(
        shard == null ? Shard.ALL : Shard.parse(shard),
        concurrency,
        discoverInterval,
        getEventQueues().stream()
            .map(queue -> EventReceiver.findPlugin(queue).getName())
            .collect(Collectors.toSet()),
        // On macOS the JDK emulates notifications by scanning each directory.
        !pollOnly && System.getProperty("os.name").equals("Linux"));
  }

  /** Reads the key store. Returns empty if the HTTP server is disabled. */
  Optional<DaemonHttpServer.ServerSettings> loadServerSettings(Map<String, String> environment) {
    String password = environment.getOrDefault(TlsKeyStore.PASSWORD_VARIABLE, "");
    return parseListenAddress()
        .map(
            address ->
                new DaemonHttpServer.ServerSettings(
                    address,
                    Optional.ofNullable(environment.get(TOKEN_VARIABLE))
                        .filter(text -> !text.isBlank()),
                    Optional.ofNullable(tlsKeyStore).map(file -> new TlsKeyStore(file, password)),
                    loadTimeout));
  }

  /** Returns empty if the HTTP server is disabled. */
  private Optional<InetSocketAddress> parseListenAddress() {
    if (listen.equals("off")) {
      return Optional.empty();
    }
    Matcher matcher = Pattern.compile("(?:(.+):)?(\\d{1,5})").matcher(listen);
    if (!matcher.matches()) {
      throw new IllegalArgumentException(
          "--listen takes HOST:PORT, a port or off; not '" + listen + "'");
    }
    return Optional.of(
        new InetSocketAddress(
            Objects.requireNonNullElse(matcher.group(1), "127.0.0.1"),
            Integer.parseInt(matcher.group(2))));
  }
}
