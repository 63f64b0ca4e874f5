package dev.isomer.daemon;

import static dev.isomer.fixtures.AsyncAssertions.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.Isomer;
import dev.isomer.ProcessOptions;
import dev.isomer.daemon.DaemonStatus.TableStatus;
import dev.isomer.daemon.http.DaemonHttpServer;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.storage.LocalStorage;
import dev.isomer.table.Options;
import dev.isomer.table.TableSelector;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.SubstituteLogger;

/** A daemon with two workers and an HTTP server, which each test starts with its own tables. */
public abstract class DaemonFixture {
  protected static final Duration SHORT_INTERVAL = Duration.ofMillis(20);
  protected static final Duration LONG_INTERVAL = Duration.ofDays(1);
  protected static final Duration LOAD_TIMEOUT = Duration.ofMinutes(1);

  @TempDir protected Path directory;
  protected final Queue<SubstituteLoggingEvent> logEvents = new ConcurrentLinkedQueue<>();
  protected Isomer isomer;
  protected Daemon daemon;
  protected DaemonHttpServer httpServer;

  protected Storage createStorage() {
    return new LocalStorage();
  }

  protected ProcessOptions getProcessOptions() {
    return ProcessOptions.defaults();
  }

  @BeforeEach
  protected void createDaemon() {
    DaemonMetrics metrics = new DaemonMetrics();
    isomer = Isomer.create(metrics.wrapWithRequestCounters(createStorage()), getProcessOptions());
    daemon =
        new Daemon(
            isomer,
            getSettings(),
            metrics,
            new SubstituteLogger("daemon", logEvents, false),
            Clock.systemUTC());
    httpServer = new DaemonHttpServer(daemon, createServerSettings(0, LOAD_TIMEOUT));
  }

  /** File events are off, so that a test decides when a commit is synced. */
  protected Daemon.DaemonSettings getSettings() {
    return new Daemon.DaemonSettings(Shard.ALL, 2, Duration.ofMillis(50), Set.of(), false);
  }

  protected static DaemonHttpServer.ServerSettings createServerSettings(
      int port, Duration loadTimeout) {
    return new DaemonHttpServer.ServerSettings(
        new InetSocketAddress(InetAddress.getLoopbackAddress(), port),
        Optional.of("secret"),
        Optional.empty(),
        loadTimeout);
  }

  @AfterEach
  protected void stopDaemon() throws InterruptedException {
    httpServer.close();
    daemon.stop();
    isomer.close();
  }

  protected TestSources.DeltaTestSource createTable(String name) {
    TestSources.DeltaTestSource table =
        new TestSources.DeltaTestSource(Location.of(directory).resolve(name));
    table.appendRow();
    return table;
  }

  protected static TableConfig createTableConfig(Object table, Duration interval, Options options) {
    return new TableConfig(
        new TableSelector(table.toString(), List.of(), List.of()),
        options,
        new PollingPolicy(interval, Optional.of(interval), LONG_INTERVAL));
  }

  /** Selects all tables in {@link #directory}. */
  protected List<TableConfig> createTableConfigs(Duration interval, String... formats) {
    return List.of(
        createTableConfig(
            directory + "/*", interval, Options.defaults().withTargets(List.of(formats))));
  }

  protected DaemonStatus getStatus() {
    return daemon.getStatus(new StatusQuery("", StatusQuery.SortOrder.SEVERITY, 0, 1000));
  }

  protected TableStatus getTableStatus(Object table) {
    return daemon.findTableStatus(table.toString()).orElseThrow(AssertionError::new);
  }

  /** Each of {@code expected} is a table's name, its state and its targets' versions. */
  protected void awaitTables(String... expected) {
    waitUntil(
        () ->
            assertThat(getStatus().tables())
                .map(DaemonFixture::describeTable)
                .containsExactly(expected));
  }

  protected static String describeTable(TableStatus table) {
    return Location.of(table.table()).getName()
        + " "
        + table.state()
        + " "
        + table.targets().stream().map(DaemonStatus.TargetStatus::version).toList();
  }

  protected HttpResponse<String> sendRequest(String method, String path, String token)
      throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create(httpServer.getUrl() + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .header("Authorization", "Bearer " + token)
                .build(),
            HttpResponse.BodyHandlers.ofString());
  }

  protected Path moveFileAway(TestSources.DeltaTestSource table, String file) throws IOException {
    return Files.move(Path.of(table.root.resolve(file).toString()), directory.resolve(".hidden"));
  }
}
