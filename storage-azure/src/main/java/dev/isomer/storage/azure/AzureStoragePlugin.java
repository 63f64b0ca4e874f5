package dev.isomer.storage.azure;

import dev.isomer.cloud.Environment;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionType;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.storage.EventSource;
import dev.isomer.spi.storage.StoragePlugin;
import java.util.List;
import java.util.Set;

/** Azure Blob Storage, ADLS Gen2 and OneLake. */
public final class AzureStoragePlugin implements StoragePlugin {
  static final OptionKey<Integer> CONCURRENCY =
      OptionKey.ofProcess(
              "azure-concurrency",
              OptionType.ofInteger(1, 1024),
              "The most Azure requests in flight to one container.")
          .withDefault(96);

  @Override
  public String getName() {
    return "abfss";
  }

  @Override
  public Set<String> getPreservedSchemes() {
    return Set.of("abfss", "abfs", "wasbs", "wasb", "az");
  }

  @Override
  public String getCanonicalAuthority(String authority) {
    return ContainerAddress.parse(authority, new AzureSettings(Environment.SYSTEM))
        .map(ContainerAddress::getCanonicalAuthority)
        .orElse(authority);
  }

  @Override
  public List<OptionKey<?>> getOptions() {
    return List.of(CONCURRENCY);
  }

  @Override
  public Storage createStorage(OptionValues options) {
    return AzureStorage.create(options, Environment.SYSTEM);
  }

  /** Accepts {@code https://ACCOUNT.queue.core.windows.net/NAME}. */
  @Override
  public boolean isQueueAddress(String queue) {
    return queue.matches("https://[a-z0-9]+(\\.z\\d+)?\\.queue\\.[a-z0-9.-]+/[a-z0-9-]+/?");
  }

  @Override
  public EventSource openEventSource(String queue) {
    return QueueEventSource.open(queue, Environment.SYSTEM);
  }
}
