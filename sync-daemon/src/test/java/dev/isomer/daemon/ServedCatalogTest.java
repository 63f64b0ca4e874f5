package dev.isomer.daemon;

import static dev.isomer.fixtures.AsyncAssertions.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.common.json.JsonValue;
import dev.isomer.daemon.http.DaemonHttpServer;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.table.Options;
import dev.isomer.testing.RecordingStorage;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Polls are a day apart, so only a load can sync a commit. The client is Iceberg's own. */
class ServedCatalogTest extends DaemonFixture {
  private static final String TABLE_PATH = "/iceberg/v1/namespaces/db/tables/t";

  private final RESTCatalog client = new RESTCatalog();
  private RecordingStorage storage;
  private Shard shard = Shard.ALL;

  @Override
  protected Storage createStorage() {
    storage = new RecordingStorage(super.createStorage());
    return storage;
  }

  @Override
  protected Daemon.DaemonSettings getSettings() {
    return new Daemon.DaemonSettings(shard, 2, LONG_INTERVAL, Set.of(), false);
  }

  @AfterEach
  void closeClient() throws IOException {
    client.close();
  }

  private void startServing(List<TableConfig> configs) {
    daemon.start(configs);
    waitUntil(() -> assertThat(daemon.getServedCatalog().listNamespaces()).isNotEmpty());
    client.initialize(
        "served",
        Map.of(
            "uri",
            httpServer.getUrl() + "/iceberg",
            "token",
            "secret",
            "io-impl",
            InMemoryFileIO.class.getName()));
  }

  private void startServing(String... formats) {
    startServing(createTableConfigs(LONG_INTERVAL, formats));
  }

  private long loadRowCount(String namespace, String table) {
    return getRowCount(client.loadTable(TableIdentifier.of(namespace, table)));
  }

  private static long getRowCount(Table table) {
    return Long.parseLong(table.currentSnapshot().summary().get("total-records"));
  }

  private void assertError(HttpResponse<String> response, int status, String type, String text) {
    JsonValue error = JsonValue.parse(response.body()).get("error");
    assertThat(response.statusCode()).isEqualTo(status).isEqualTo(error.get("code").asInt());
    assertThat(error.get("type").asText()).isEqualTo(type);
    assertThat(error.get("message").asText()).contains(text);
  }

  @Test
  void eachLoadHasEveryEarlierCommit() {
    TestSources.DeltaTestSource table = createTable("db/t");
    startServing("iceberg");

    for (long rowCount = 1; rowCount <= 20; rowCount++) {
      List<CompletableFuture<Long>> loads =
          IntStream.range(0, 3)
              .mapToObj(index -> CompletableFuture.supplyAsync(() -> loadRowCount("db", "t")))
              .toList();
      assertThat(loads).map(CompletableFuture::join).containsOnly(rowCount);
      table.appendRow();
    }
  }

  @Test
  void loadThatArrivesDuringSyncWaitsForNextPoll() {
    TestSources.DeltaTestSource table = createTable("db/t");
    CompletableFuture<Void> writeStarted = new CompletableFuture<>();
    CompletableFuture<Void> writesAllowed = blockWrites(writeStarted);
    startServing("iceberg");
    writeStarted.join();

    table.appendRow();
    var load = daemon.getServedCatalog().loadTable(new ServedName("db", "t"));
    writesAllowed.complete(null);

    assertThat(load.join().json()).contains("\"total-records\":\"2\"");
  }

  private CompletableFuture<Void> blockWrites(CompletableFuture<Void> writeStarted) {
    CompletableFuture<Void> writesAllowed = new CompletableFuture<>();
    storage.setBeforeCallHook(
        call -> {
          if (call.request().isWrite()) {
            writeStarted.complete(null);
            writesAllowed.join();
          }
        });
    return writesAllowed;
  }

  @Test
  void loadOfCurrentTableIsOnePollAndOneReadWithoutCredentials() throws Exception {
    createTable("db/t");
    startServing("iceberg");
    HttpResponse<String> response = sendRequest("GET", TABLE_PATH, "secret");
    assertThat(JsonValue.parse(response.body()).asTextMap())
        .containsOnlyKeys("metadata-location", "metadata");
    storage.reset();

    HttpRequest conditionalRequest =
        HttpRequest.newBuilder(URI.create(httpServer.getUrl() + TABLE_PATH))
            .header("Authorization", "Bearer secret")
            .header("If-None-Match", response.headers().firstValue("ETag").orElseThrow())
            .build();
    assertThat(
            HttpClient.newHttpClient()
                .send(conditionalRequest, HttpResponse.BodyHandlers.discarding())
                .statusCode())
        .isEqualTo(304);
    assertThat(storage.getCalls()).hasSize(3).noneMatch(call -> call.request().isWrite());
  }

  @Test
  void slowSyncFailsLoadAtTimeoutInsteadOfServingOldVersion() throws Exception {
    TestSources.DeltaTestSource table = createTable("db/t");
    startServing("iceberg");
    assertThat(loadRowCount("db", "t")).isOne();
    DaemonHttpServer defaultServer = httpServer;
    CompletableFuture<Void> writesAllowed = blockWrites(new CompletableFuture<>());
    table.appendRow();

    try (DaemonHttpServer shortTimeoutServer =
        new DaemonHttpServer(daemon, createServerSettings(0, Duration.ofMillis(50)))) {
      httpServer = shortTimeoutServer;
      assertError(
          sendRequest("GET", TABLE_PATH, "secret"), 503, "ServiceUnavailableException", "50 ms");
    } finally {
      httpServer = defaultServer;
      writesAllowed.complete(null);
    }
    assertThat(loadRowCount("db", "t")).isEqualTo(2);
  }

  @Test
  void failingTableIsNotServedUntilRepaired() throws Exception {
    TestSources.DeltaTestSource table = createTable("db/t");
    startServing("iceberg");
    assertThat(loadRowCount("db", "t")).isOne();

    Path commitFile = directory.resolve("db/t/_delta_log/%020d.json".formatted(2));
    Files.writeString(commitFile, "{\"add\":");
    for (int attempt = 0; attempt < 2; attempt++) {
      assertError(sendRequest("GET", TABLE_PATH, "secret"), 400, "BadRequestException", "corrupt");
    }

    table.appendRow();
    waitUntil(
        () -> assertThat(sendRequest("GET", TABLE_PATH, "secret").statusCode()).isEqualTo(200));
    assertThat(loadRowCount("db", "t")).isEqualTo(2);
  }

  @Test
  void loadRebuildsDeletedTargetAndIgnoresOtherFailingTarget() throws IOException {
    TestSources.DeltaTestSource table = createTable("db/t");
    Files.createDirectories(directory.resolve("db/t/_isomer"));
    Files.writeString(directory.resolve("db/t/_isomer/hudi"), "not a directory");
    startServing("hudi", "iceberg");
    assertThat(loadRowCount("db", "t")).isOne();
    assertThat(getTableStatus(table.root).state().isFailing()).isTrue();
    table.appendRow();
    assertThat(loadRowCount("db", "t")).isEqualTo(2);

    Files.move(directory.resolve("db/t/_isomer/iceberg"), directory.resolve(".deleted"));

    assertThat(loadRowCount("db", "t")).isEqualTo(2);
  }

  @Test
  void namesAreText() {
    List<String> names =
        List.of("a b", "a+b", "a.b", "100%", "%41", "q?x#y;z&", "'\"`", "注文", "A B", "a\\b");
    names.forEach(name -> createTable(name + "/" + name));
    startServing("iceberg");

    assertThat(client.listNamespaces()).map(Namespace::toString).hasSameElementsAs(names);
    for (String name : names) {
      assertThat(client.listTables(Namespace.of(name)))
          .containsExactly(TableIdentifier.of(name, name));
      assertThat(client.listNamespaces(Namespace.of(name))).isEmpty();
      assertThat(client.loadNamespaceMetadata(Namespace.of(name))).isEmpty();
      assertThat(client.loadTable(TableIdentifier.of(name, name)).location())
          .isEqualTo(directory + "/" + name + "/" + name + "/_isomer/iceberg");
    }
    assertThat(client.tableExists(TableIdentifier.of("a", "b", "a.b"))).isTrue();
    assertThat(client.tableExists(TableIdentifier.of("a b", "a+b"))).isFalse();
    assertThat(client.tableExists(TableIdentifier.of("a b", "../a+b/a+b"))).isFalse();
    assertThat(client.namespaceExists(Namespace.of("a"))).isFalse();
    assertThat(client.loadTable(TableIdentifier.of("a b", "a b", "snapshots")).name())
        .endsWith(".snapshots");
  }

  @Test
  void nameIsThatOfSourceAndItsDatabaseOrDirectory() {
    assertThat(
            List.of(
                "glue:sales.orders",
                "rest:eu.sales.orders",
                "s3://bucket/orders",
                "/orders",
                "/lake/sales/orders/metadata/v3.metadata.json"))
        .map(table -> ServedName.findName(table).orElseThrow())
        .containsExactly(
            new ServedName("sales", "orders"),
            new ServedName("eu.sales", "orders"),
            new ServedName("bucket", "orders"),
            new ServedName("default", "orders"),
            new ServedName("sales", "orders"));
  }

  @Test
  void ambiguousNameAndMissingIcebergTargetAreErrorsThatNameTheCause() {
    Location first = createTable("eu/db/t").root;
    Location second = createTable("us/db/t").root;
    Location hudiOnly = createTable("eu/db/hudi_only").root;
    startServing(
        List.of(
            createTableConfig(first, LONG_INTERVAL, Options.to("iceberg")),
            createTableConfig(second, LONG_INTERVAL, Options.to("iceberg")),
            createTableConfig(hudiOnly, LONG_INTERVAL, Options.to("hudi"))));

    assertThatThrownBy(() -> loadRowCount("db", "t"))
        .isInstanceOf(BadRequestException.class)
        .hasMessageContainingAll(first.toString(), second.toString());
    assertThatThrownBy(() -> loadRowCount("db", "hudi_only"))
        .isInstanceOf(BadRequestException.class)
        .hasMessageContaining("Add iceberg to --to");
    assertThat(directory.resolve("eu/db/hudi_only/_isomer/iceberg")).doesNotExist();
  }

  @Test
  void icebergSourceIsServedFencedAndWithAnotherLocation() throws IOException {
    Path root = directory.resolve("db/t");
    try (InMemoryCatalog sourceCatalog = new InMemoryCatalog()) {
      sourceCatalog.initialize("source", Map.of());
      sourceCatalog.createNamespace(Namespace.of("n"));
      TestSources.IcebergTestSource source =
          new TestSources.IcebergTestSource(
              sourceCatalog, TableIdentifier.of("n", "t"), Location.of(root));
      publishIcebergVersion(source, 1);
      startServing("delta");
      assertThat(loadRowCount("db", "t")).isOne();
      source.appendRow();
      publishIcebergVersion(source, 2);
    }

    Table served = client.loadTable(TableIdentifier.of("db", "t"));

    assertThat(getRowCount(served)).isEqualTo(2);
    assertThat(served.location()).isEqualTo(root + "/_isomer/read-only");
    assertThat(served.properties()).containsEntry("gc.enabled", "false");
  }

  private static void publishIcebergVersion(TestSources.IcebergTestSource source, int version)
      throws IOException {
    Path file = Path.of(source.getMetadataFile());
    Files.move(file, file.resolveSibling("v" + version + ".metadata.json"));
    Files.writeString(file.resolveSibling("version-hint.text"), Integer.toString(version));
  }

  @Test
  void replicaAnswersForTablesOfOtherShardsWithoutWatchingThem() throws InterruptedException {
    stopDaemon();
    shard = new Shard(0, 2);
    createDaemon();
    List<TestSources.DeltaTestSource> tables =
        IntStream.iterate(0, index -> index + 1)
            .mapToObj(index -> "db/t" + index)
            .filter(name -> !shard.containsTable(directory.resolve(name).toString()))
            .limit(2)
            .map(this::createTable)
            .toList();
    startServing("iceberg");
    TestSources.DeltaTestSource loadedTable = tables.get(0);

    assertThat(client.listTables(Namespace.of("db"))).hasSize(2);
    assertThat(loadRowCount("db", loadedTable.root.getName())).isOne();
    loadedTable.appendRow();
    assertThat(loadRowCount("db", loadedTable.root.getName())).isEqualTo(2);
    assertThat(getStatus().tables()).isEmpty();
    assertThat(Path.of(tables.get(1).root.resolve("_isomer").toString())).doesNotExist();
  }

  @Test
  void writesAreRefusedAndEveryRouteNeedsToken() throws Exception {
    assertError(
        sendRequest("GET", TABLE_PATH, "secret"), 503, "ServiceUnavailableException", "searching");
    createTable("db/t");
    startServing("iceberg");

    for (String request :
        List.of(
            "POST " + TABLE_PATH,
            "DELETE " + TABLE_PATH + "?purgeRequested=true",
            "DELETE /iceberg/v1/namespaces/db",
            "POST /iceberg/v1/namespaces",
            "POST /iceberg/v1/namespaces/db/register",
            "POST /iceberg/v1/tables/rename",
            "POST /iceberg/v1/transactions/commit",
            "PUT /iceberg/v1/config")) {
      String[] parts = request.split(" ", 2);
      assertError(
          sendRequest(parts[0], parts[1], "secret"), 403, "ForbiddenException", "read-only");
    }
    for (String path : List.of("/iceberg/v1/config", "/iceberg/v1/namespaces/", TABLE_PATH)) {
      assertError(sendRequest("GET", path, "wrong"), 401, "NotAuthorizedException", "token");
    }
    assertThat(sendRequest("HEAD", TABLE_PATH, "wrong").statusCode()).isEqualTo(401);
    assertError(
        sendRequest("GET", TABLE_PATH + "/credentials", "secret"),
        404,
        "NotFoundException",
        "route");
    assertError(
        sendRequest("GET", TABLE_PATH + "2", "secret"), 404, "NoSuchTableException", "db.t2");
    assertThat(loadRowCount("db", "t")).isOne();
  }
}
