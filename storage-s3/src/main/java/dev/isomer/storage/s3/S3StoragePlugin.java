package dev.isomer.storage.s3;

import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionScope;
import dev.isomer.spi.option.OptionType;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.storage.EventSource;
import dev.isomer.spi.storage.StoragePlugin;
import java.util.List;

/** Amazon S3 and compatible stores. Its options are those that the AWS SDK's settings lack. */
public final class S3StoragePlugin implements StoragePlugin {
  static final OptionKey<String> KMS_KEY =
      OptionKey.ofProcess(
          "s3-kms-key",
          OptionType.ofString("KEY"),
          "Encrypt what is written to S3 with this KMS key.");

  static final OptionKey<Boolean> REQUESTER_PAYS =
      OptionKey.ofFlag(
          "s3-requester-pays",
          OptionScope.PROCESS,
          "Accept the charges of requester-pays buckets.");

  static final OptionKey<Boolean> LEGACY_CHECKSUMS =
      OptionKey.ofFlag(
          "s3-legacy-checksums",
          OptionScope.PROCESS,
          "For stores that reject the AWS SDK's CRC checksums.");

  static final OptionKey<Integer> CONCURRENCY =
      OptionKey.ofProcess(
              "s3-concurrency",
              OptionType.ofInteger(1, 1024),
              "The most S3 requests in flight to one bucket.")
          .withDefault(96);

  @Override
  public String getName() {
    return "s3";
  }

  @Override
  public List<OptionKey<?>> getOptions() {
    return List.of(KMS_KEY, REQUESTER_PAYS, LEGACY_CHECKSUMS, CONCURRENCY);
  }

  @Override
  public Storage createStorage(OptionValues options) {
    return new S3Storage(options);
  }

  /** The path of an SQS queue's URL is an account id and a name. */
  @Override
  public boolean isQueueAddress(String queue) {
    return queue.matches("https?://[^/]+/[^/]+/.+");
  }

  @Override
  public EventSource openEventSource(String queue) {
    return SqsEventSource.open(queue);
  }
}
