package dev.isomer.storage.gcs;

import dev.isomer.cloud.Environment;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionType;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.storage.EventSource;
import dev.isomer.spi.storage.StoragePlugin;
import java.util.List;

/** Google Cloud Storage. */
public final class GcsStoragePlugin implements StoragePlugin {
  static final OptionKey<String> BILLING_PROJECT =
      OptionKey.ofProcess(
          "gcs-billing-project",
          OptionType.ofString("PROJECT"),
          "The project that pays for requests to requester-pays buckets on GCS.");

  static final OptionKey<Integer> CONCURRENCY =
      OptionKey.ofProcess(
              "gcs-concurrency",
              OptionType.ofInteger(1, 1024),
              "The most GCS requests in flight to one bucket.")
          .withDefault(96);

  @Override
  public String getName() {
    return "gs";
  }

  @Override
  public List<OptionKey<?>> getOptions() {
    return List.of(BILLING_PROJECT, CONCURRENCY);
  }

  @Override
  public Storage createStorage(OptionValues options) {
    return GcsStorage.create(options, Environment.SYSTEM);
  }

  /** Accepts the name of a Pub/Sub subscription. */
  @Override
  public boolean isQueueAddress(String queue) {
    return queue.matches("projects/[^/]+/subscriptions/[^/]+");
  }

  @Override
  public EventSource openEventSource(String queue) {
    return PubSubEventSource.open(queue, Environment.SYSTEM);
  }
}
