package dev.isomer.storage.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.aws.AwsClients;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.option.Secret;
import dev.isomer.spi.storage.StorageCredentials;
import dev.isomer.testing.S3Server;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.http.SdkHttpRequest;

/** The HTTP client answers every request itself. */
class S3VendedCredentialsTest {
  private static final String ENDPOINT_PROPERTY = "aws.endpointUrlS3";

  private final Location file = S3Server.newDirectory().resolve("file");
  private final FaultInjectingHttpClient httpClient = new FaultInjectingHttpClient();
  private String keyId = "first";

  @BeforeEach
  void interceptRequests() {
    httpClient.injectFault(
        ".*", FaultInjectingHttpClient.ALWAYS, FaultInjectingHttpClient.respondWithXml("<a/>"));
  }

  @AfterEach
  void closeClient() {
    httpClient.close();
  }

  private S3Storage openStorage() {
    return new S3Storage(
        OptionValues.NONE,
        httpClient,
        AwsClients.createCredentialsProvider(),
        Duration.ofMillis(1));
  }

  private StorageCredentials createKey() {
    return new StorageCredentials.AccessKey(
        new Secret(keyId),
        new Secret("secret"),
        Optional.of(new Secret(keyId + "-token")),
        Optional.of("eu-north-1"),
        Optional.of(URI.create("http://vended.invalid")));
  }

  @Test
  void signsEachRequestWithCurrentKeyAndPrefersOwnEndpoint() {
    try (S3Storage own = openStorage()) {
      Storage view = own.withCredentials(this::createKey);
      view.readAllBytes(file);
      keyId = "second";
      view.readTail(file, 4);
    }

    assertThat(httpClient.sentRequests).hasSizeGreaterThan(1);
    for (int index = 0; index < httpClient.sentRequests.size(); index++) {
      SdkHttpRequest request = httpClient.sentRequests.get(index);
      String expectedKeyId = index == 0 ? "first" : "second";
      assertThat(request.firstMatchingHeader("Authorization").orElseThrow())
          .contains("Credential=" + expectedKeyId + "/", "/eu-north-1/");
      assertThat(request.firstMatchingHeader("X-Amz-Security-Token"))
          .contains(expectedKeyId + "-token");
      assertThat(request.host()).isNotEqualTo("vended.invalid");
    }
  }

  @Test
  void usesVendedEndpointIfNoneIsSet() {
    String ownEndpoint = System.clearProperty(ENDPOINT_PROPERTY);
    try (S3Storage own = openStorage()) {
      own.withCredentials(this::createKey).readAllBytes(file);
    } finally {
      System.setProperty(ENDPOINT_PROPERTY, ownEndpoint);
    }

    assertThat(httpClient.sentRequests).map(SdkHttpRequest::host).containsExactly("vended.invalid");
  }

  @Test
  void onlyReadsTheFilesOfATableInS3Tables() {
    Location table = Location.of("s3://1f2e--table-s3");
    try (S3Storage storage = openStorage()) {
      assertThat(storage.stat(table.resolve("_isomer/options.json"))).isEmpty();
      assertThatThrownBy(() -> storage.hasEntries(table.resolve("_delta_log")))
          .hasMessageContaining("S3 Tables");
      assertThatThrownBy(() -> storage.replaceFile(table.resolve("a"), out -> out.write(1)))
          .hasMessageContaining("S3 Tables");
      assertThat(httpClient.sentRequests).isEmpty();
      assertThat(storage.readAllBytes(table.resolve("metadata/1.json"))).isNotEmpty();
    }
  }
}
