package dev.isomer.testing;

import dev.isomer.model.Location;
import dev.isomer.testing.FakeAzure.AccountKind;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The stores that this JVM's tests share. Each server starts on loopback at its first use, and sets
 * the system properties through which the plugins find it.
 */
public enum TestStore {
  LOCAL,
  S3,
  /**
   * A fake, or the account whose connection string is in the property {@code isomer.test.azure}.
   */
  AZURE,
  AZURE_HIERARCHICAL,
  GCS;

  private static final String CONNECTION_STRING = "AZURE_STORAGE_CONNECTION_STRING";
  private static final Map<AccountKind, String> CONTAINER_URIS = new ConcurrentHashMap<>();

  private static final class SharedGcs {
    static final String BUCKET_URI = "gs://" + FakeObjectServer.BUCKET;

    static {
      System.setProperty("STORAGE_EMULATOR_HOST", new FakeGcs(new FakeBucket()).getEndpoint());
      System.setProperty("GOOGLE_OAUTH_ACCESS_TOKEN", FakeGcs.TOKEN);
    }

    static String getBucketUri() {
      return BUCKET_URI;
    }
  }

  /** Selects a store round-robin by {@code seed}, unless {@code isomer.test.store} names one. */
  public static TestStore fromSeed(long seed) {
    String name = System.getProperty("isomer.test.store");
    return name == null ? values()[Math.floorMod(seed, values().length)] : valueOf(name);
  }

  /** Returns a directory that no other test uses; for {@link #LOCAL}, in {@code tempDirectory}. */
  public Location newDirectory(Path tempDirectory) {
    String name = UUID.randomUUID().toString();
    return switch (this) {
      case LOCAL -> Location.of(tempDirectory.resolve(name));
      case S3 -> S3Server.newDirectory();
      case AZURE -> Location.of(getContainerUri(AccountKind.FLAT) + "/" + name);
      case AZURE_HIERARCHICAL ->
          Location.of(getContainerUri(AccountKind.HIERARCHICAL) + "/" + name);
      case GCS -> Location.of(SharedGcs.getBucketUri() + "/" + name);
    };
  }

  /** The account of kind {@link AccountKind#FLAT} is the default one. */
  public static String getContainerUri(AccountKind kind) {
    return CONTAINER_URIS.computeIfAbsent(kind, TestStore::startAzure);
  }

  private static String startAzure(AccountKind kind) {
    FakeAzure server = new FakeAzure(kind, new FakeBucket());
    if (kind == AccountKind.FLAT) {
      System.setProperty(
          CONNECTION_STRING, System.getProperty("isomer.test.azure", server.getConnectionString()));
    } else {
      System.setProperty(CONNECTION_STRING + "_" + kind, server.getConnectionString());
    }
    return server.getContainerUri();
  }

  /** Returns the JVM options that direct another process to the servers that have started. */
  public static List<String> getJvmOptions() {
    return System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.matches("(aws\\.|AZURE_|GOOGLE_|STORAGE_EMULATOR_).*"))
        .map(name -> "-D" + name + "=" + System.getProperty(name))
        .toList();
  }
}
