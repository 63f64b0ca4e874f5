package dev.isomer.benchmarks;

import dev.isomer.model.Location;
import dev.isomer.storage.LocalStorage;
import dev.isomer.testing.FakeAzure;
import dev.isomer.testing.FakeBucket;
import dev.isomer.testing.FakeGcs;
import dev.isomer.testing.FakeObjectServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** The tests' fake of Azure or GCS behind a {@link LatencyProxy}. */
record DelayedFakeServer(
    String storeName,
    String bucketUri,
    Map<String, String> environment,
    FakeObjectServer server,
    LatencyProxy proxy)
    implements DelayedServer {

  static DelayedServer startAzure(Path workDirectory) throws IOException {
    FakeAzure server = new FakeAzure(FakeAzure.AccountKind.FLAT, createBucket(workDirectory));
    LatencyProxy proxy = new LatencyProxy(server.getPort(), DELAY);
    String connectionString =
        server.formatConnectionString(proxy.getEndpoint(), "AccountKey=" + FakeAzure.KEY);
    return new DelayedFakeServer(
        "Azure",
        server.getContainerUri(),
        Map.of("AZURE_STORAGE_CONNECTION_STRING", connectionString),
        server,
        proxy);
  }

  static DelayedServer startGcs(Path workDirectory) throws IOException {
    FakeGcs server = new FakeGcs(createBucket(workDirectory));
    LatencyProxy proxy = new LatencyProxy(server.getPort(), DELAY);
    return new DelayedFakeServer(
        "GCS",
        "gs://" + FakeObjectServer.BUCKET,
        Map.of(
            "STORAGE_EMULATOR_HOST",
            proxy.getEndpoint(),
            "GOOGLE_OAUTH_ACCESS_TOKEN",
            FakeGcs.TOKEN,
            "NO_GCE_CHECK",
            "true"),
        server,
        proxy);
  }

  private static FakeBucket createBucket(Path workDirectory) {
    return new FakeBucket(
        new LocalStorage(), Location.of(DelayedS3Server.getBucketDirectory(workDirectory)));
  }

  @Override
  public String getStoreName() {
    return storeName;
  }

  @Override
  public String getBucketUri() {
    return bucketUri;
  }

  @Override
  public Map<String, String> getEnvironment() {
    return environment;
  }

  @Override
  public Map<String, Integer> takeRequestCounts() {
    return proxy.takeRequestCounts();
  }

  @Override
  public void close() throws IOException {
    proxy.close();
    server.close();
  }
}
