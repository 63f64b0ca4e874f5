package dev.isomer.storage.s3;

import dev.isomer.spi.storage.StorageCredentials;
import dev.isomer.spi.storage.StorageCredentials.AccessKey;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** Gives the SDK the current vended key for each request. */
record VendedAwsCredentials(Supplier<StorageCredentials> supplier)
    implements AwsCredentialsProvider {
  AccessKey getAccessKey() {
    return supplier.get().requireKind(AccessKey.class);
  }

  @Override
  public AwsCredentials resolveCredentials() {
    AccessKey key = getAccessKey();
    String keyId = key.keyId().plaintext();
    String secretKey = key.secretKey().plaintext();
    return key.sessionToken()
        .<AwsCredentials>map(
            token -> AwsSessionCredentials.create(keyId, secretKey, token.plaintext()))
        .orElseGet(() -> AwsBasicCredentials.create(keyId, secretKey));
  }
}
