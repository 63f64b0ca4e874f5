package dev.isomer.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.Isomer;
import dev.isomer.ProcessOptions;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.storage.CredentialsAwareStorage;
import dev.isomer.spi.storage.ForwardingStorage;
import dev.isomer.spi.storage.StorageCredentials;
import dev.isomer.spi.storage.StoragePlugin;
import dev.isomer.storage.RoutedStorage;
import dev.isomer.sync.TableResult;
import dev.isomer.sync.TableSync;
import dev.isomer.table.Options;
import dev.isomer.table.Progress;
import dev.isomer.testing.S3Server;
import dev.isomer.verify.Depth;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sources in a store that allows each key only what the test grants it. */
class VendedCredentialsTest {
  private static final String OWN_KEY = "own";
  private static final String REST_TABLE = "rest:lake.orders";
  private static final String UNITY_TABLE = "unity:main.lake.orders";

  private final VendingCatalogServer catalog = new VendingCatalogServer();
  private final Location root = S3Server.newDirectory();
  private final Location output = S3Server.newDirectory();
  private final Set<String> readKeys = ConcurrentHashMap.newKeySet();
  private final Set<String> writeKeys = ConcurrentHashMap.newKeySet();
  private Isomer isomer = createIsomer(ProcessOptions.defaults());

  VendedCredentialsTest() throws IOException {}

  @AfterEach
  void stopServer() {
    isomer.close();
    catalog.close();
  }

  /** Outside {@link #root}, only the process's own key is valid. */
  private final class GuardedStorage extends ForwardingStorage implements CredentialsAwareStorage {
    private final Supplier<String> keySupplier;

    GuardedStorage(Supplier<String> keySupplier) {
      this.keySupplier = keySupplier;
    }

    @Override
    public Storage withCredentials(Supplier<StorageCredentials> credentials) {
      return new GuardedStorage(
          () ->
              credentials
                  .get()
                  .requireKind(StorageCredentials.AccessKey.class)
                  .keyId()
                  .plaintext());
    }

    @Override
    protected Storage getDelegate(Location location) {
      return TestSources.STORAGE;
    }

    @Override
    protected void onRequest(RequestType request, Location location) {
      Set<String> allowedKeys = request.isWrite() ? writeKeys : readKeys;
      boolean isInTable = location.equals(root) || location.getRelativePath(root).isPresent();
      if (!(isInTable ? allowedKeys : Set.of(OWN_KEY)).contains(keySupplier.get())) {
        throw new IsomerException(
            ErrorCode.ACCESS_DENIED, "Could not access " + location + ".", "Allow it.");
      }
    }
  }

  private Isomer createIsomer(ProcessOptions options) {
    StoragePlugin plugin =
        new StoragePlugin() {
          @Override
          public String getName() {
            return "s3";
          }

          @Override
          public Storage createStorage(OptionValues values) {
            return new GuardedStorage(() -> OWN_KEY);
          }
        };
    return Isomer.create(
        new RoutedStorage(List.of(plugin), OptionValues.NONE),
        options.with("rest-uri", catalog.getUrl()).with("unity-uri", catalog.getUrl()));
  }

  private TestSources.IcebergTestSource createIcebergSource() {
    InMemoryCatalog writerCatalog = new InMemoryCatalog();
    writerCatalog.initialize("memory", Map.of());
    writerCatalog.createNamespace(Namespace.of("lake"));
    TestSources.IcebergTestSource source =
        new TestSources.IcebergTestSource(writerCatalog, TableIdentifier.of("lake", "t"), root);
    catalog.location = source::getMetadataFile;
    return source;
  }

  private void createDeltaSource() {
    new TestSources.DeltaTestSource(root).appendRow();
    catalog.location = root::toString;
  }

  private static Map<String, String> createRestConfig(String keyId, Instant expiration) {
    return Map.of(
        "s3.access-key-id",
        keyId,
        "s3.secret-access-key",
        S3Server.SECRET,
        "s3.session-token",
        "vended-session-token",
        "s3.session-token-expires-at-ms",
        String.valueOf(expiration.toEpochMilli()));
  }

  private static Map<String, Object> createUnityResponse(String keyId) {
    return Map.of(
        "aws_temp_credentials", Map.of("access_key_id", keyId, "secret_access_key", "secret"));
  }

  private static void assertSucceeded(TableResult result) {
    assertThat(result.succeeded()).as("%s", result).isTrue();
  }

  private static String getErrorMessage(TableResult result) {
    return result.targets().get(0).error().orElseThrow().getMessage();
  }

  @Test
  void openTableRenewsExpiringCredentialsAndPollsWithoutVending() throws InterruptedException {
    TestSources.IcebergTestSource source = createIcebergSource();
    readKeys.add("first");
    writeKeys.add("first");
    catalog.vendor = access -> Map.of("config", createRestConfig("first", Instant.now()));
    try (TableSync table = isomer.open(REST_TABLE, Options.to("delta"))) {
      assertSucceeded(table.run(Progress.NONE));

      readKeys.add("second");
      writeKeys.add("second");
      readKeys.remove("first");
      writeKeys.remove("first");
      Instant expiration = Instant.now().plusSeconds(3600);
      catalog.vendor =
          access ->
              Map.of(
                  "config",
                  createRestConfig("overridden", expiration),
                  "storage-credentials",
                  List.of(
                      Map.of("prefix", "s3", "config", createRestConfig("general", expiration)),
                      Map.of(
                          "prefix", root + "/", "config", createRestConfig("second", expiration)),
                      Map.of("prefix", root + "/x", "config", createRestConfig("x", expiration))));
      source.appendRow();
      // The least time for which credentials are cached.
      Thread.sleep(1_000);
      assertSucceeded(table.run(Progress.NONE));

      catalog.requests.clear();
      assertThat(table.mayBeBehind()).isFalse();
      assertThat(catalog.requests).containsExactly("orders");
    }
    assertThat(isomer.remove(REST_TABLE, Options.defaults(), Progress.NONE).succeeded()).isTrue();
    assertThat(TestSources.STORAGE.hasEntries(root.resolve("_delta_log"))).isFalse();
  }

  @Test
  void readOnlyCredentialsNeedOutputOrOwnCredentials() {
    TestSources.IcebergTestSource source = createIcebergSource();
    readKeys.add("reader");
    catalog.vendor =
        access -> Map.of("config", createRestConfig("reader", Instant.now().plusSeconds(3600)));
    assertThat(getErrorMessage(isomer.sync(REST_TABLE, Options.to("delta"))))
        .contains("give --output DIR --delta-in-output");

    Options relocated =
        Options.to("delta").with("output", output.toString()).with("delta-in-output", "true");
    assertSucceeded(isomer.sync(REST_TABLE, relocated));
    source.removeFile(source.appendFile(TestSources::writeRow));
    source.appendRow();
    assertSucceeded(isomer.sync(REST_TABLE, relocated));
    assertThat(isomer.verify(REST_TABLE, relocated, Depth.ROWS).matches()).isTrue();
    assertThat(isomer.remove(REST_TABLE, relocated, Progress.NONE).succeeded()).isTrue();
    assertThat(TestSources.STORAGE.hasEntries(output)).isFalse();

    writeKeys.add(OWN_KEY);
    assertSucceeded(isomer.sync(REST_TABLE, Options.to("delta")));
  }

  @Test
  void ownCredentialsApplyWithoutVendingAndCostNoRequest() {
    createIcebergSource();
    readKeys.add(OWN_KEY);
    writeKeys.add(OWN_KEY);
    assertSucceeded(isomer.sync(REST_TABLE, Options.to("delta")));
    assertThat(catalog.requests).containsExactly("config", "orders vended-credentials", "orders");

    // Polaris rejects the request if it cannot vend.
    catalog.vendor = access -> null;
    assertSucceeded(isomer.sync(REST_TABLE, Options.to("delta")));

    isomer.close();
    isomer = createIsomer(ProcessOptions.defaults().with("vended-credentials", "false"));
    catalog.requests.clear();
    assertSucceeded(isomer.sync(REST_TABLE, Options.to("delta")));
    assertThat(catalog.requests).containsExactly("config", "orders", "orders");
  }

  @Test
  void unityIsAskedForWriteAccessOnlyByAWrite() {
    createDeltaSource();
    readKeys.add("READ");
    writeKeys.add("READ_WRITE");
    catalog.vendor = access -> access.equals("READ") ? createUnityResponse(access) : null;
    assertThat(getErrorMessage(isomer.sync(UNITY_TABLE, Options.to("iceberg"))))
        .contains("give --output DIR.");
    assertSucceeded(
        isomer.sync(UNITY_TABLE, Options.to("iceberg").with("output", output.toString())));

    catalog.vendor = VendedCredentialsTest::createUnityResponse;
    assertSucceeded(isomer.sync(UNITY_TABLE, Options.to("iceberg")));
    catalog.requests.clear();
    assertSucceeded(isomer.sync(UNITY_TABLE, Options.to("iceberg")));
    assertThat(catalog.requests)
        .filteredOn(request -> request.contains("credentials"))
        .containsExactly("temporary-table-credentials READ");
  }

  @Test
  void unityRefusalIsReportedOnlyIfOwnCredentialsFail() {
    createDeltaSource();
    catalog.vendor = access -> null;
    assertThat(getErrorMessage(isomer.sync(UNITY_TABLE, Options.to("iceberg"))))
        .contains("obtain storage credentials for " + UNITY_TABLE + ": No grant", "Allow it.");

    readKeys.add(OWN_KEY);
    writeKeys.add(OWN_KEY);
    assertSucceeded(isomer.sync(UNITY_TABLE, Options.to("iceberg")));
  }

  /** As under Lake Formation, the process's own key is valid only for the catalog. */
  @Test
  void signsCatalogRequestsWithOwnKeyAndS3RequestsWithVendedKey(@TempDir Path home)
      throws Exception {
    createIcebergSource();
    catalog.vendor =
        access -> Map.of("config", createRestConfig(S3Server.KEY, Instant.now().plusSeconds(3600)));

    String printed =
        IsolatedProcess.runIsomer(
                home,
                Map.of(
                    "AWS_ACCESS_KEY_ID", "catalog-key",
                    "AWS_SECRET_ACCESS_KEY", "catalog-secret",
                    "AWS_REGION", "us-east-1",
                    "AWS_ENDPOINT_URL_S3", System.getProperty("aws.endpointUrlS3")),
                "sync %s --to delta --json --rest-uri %s --rest-property rest.auth.type=sigv4 --rest-property rest.signing-name=glue"
                    .formatted(REST_TABLE, catalog.getUrl()))
            .assertSucceeded("\"synced\"")
            .output();

    assertThat(catalog.authorizationHeaders)
        .allMatch(header -> header.startsWith("AWS4-HMAC-SHA256 Credential=catalog-key/"));
    for (String file : List.of("_isomer/options.json", "_delta_log/%020d.json".formatted(0))) {
      assertThat(printed + new String(TestSources.STORAGE.readAllBytes(root.resolve(file)), UTF_8))
          .doesNotContain(S3Server.KEY, S3Server.SECRET, "vended-session-token");
    }
  }
}
