package dev.isomer.catalog.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.spi.option.Secret;
import dev.isomer.spi.storage.CredentialsVendor.VendedCredentials;
import dev.isomer.spi.storage.StorageCredentials;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.junit.jupiter.api.Test;

class RestCredentialsTest {
  private static final Map<String, String> CONFIG =
      Map.of(
          "s3.endpoint", "http://store.invalid",
          "gcs.oauth2.token", "bearer",
          "gcs.oauth2.token-expires-at", "5",
          "adls.sas-token.other.dfs.core.windows.net", "other",
          "adls.sas-token.lake.dfs.core.windows.net", "sas",
          "adls.sas-token-expires-at-ms.lake.dfs.core.windows.net", "6");

  private static Optional<VendedCredentials> parseForLocation(String location) {
    TableMetadata metadata =
        TableMetadata.newTableMetadata(
            new Schema(), PartitionSpec.unpartitioned(), location, Map.of());
    return RestCredentials.parseResponse(
        LoadTableResponse.builder().withTableMetadata(metadata).addAllConfig(CONFIG).build());
  }

  @Test
  void selectsCredentialsByStoreAndAccount() {
    assertThat(parseForLocation("gs://lake/t"))
        .contains(
            new VendedCredentials(
                new StorageCredentials.BearerToken(new Secret("bearer")),
                Optional.of(Instant.ofEpochMilli(5))));
    assertThat(parseForLocation("abfss://data@lake.dfs.core.windows.net/t"))
        .contains(
            new VendedCredentials(
                new StorageCredentials.SasToken(new Secret("sas")),
                Optional.of(Instant.ofEpochMilli(6))));
    assertThat(parseForLocation("abfss://data@third.dfs.core.windows.net/t")).isEmpty();
    assertThat(parseForLocation("s3://lake/t")).isEmpty();
    assertThat(parseForLocation("/lake/t")).isEmpty();
  }
}
