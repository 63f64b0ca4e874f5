package dev.isomer.storage.gcs;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.api.client.http.HttpRequestInitializer;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.OAuth2CredentialsWithRefresh;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.option.Secret;
import dev.isomer.spi.storage.CredentialsAwareStorage;
import dev.isomer.spi.storage.StorageCredentials;
import dev.isomer.testing.FakeBucket;
import dev.isomer.testing.FakeGcs;
import dev.isomer.testing.FakeObjectServer;
import dev.isomer.testing.ObjectStorageFaultsContract;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class GcsFaultsTest extends ObjectStorageFaultsContract {
  private final FakeGcs server = new FakeGcs(new FakeBucket());
  private final Storage storage = openStorage(OptionValues.NONE, createAuthorizer(FakeGcs.TOKEN));

  private static HttpRequestInitializer createAuthorizer(String token) {
    return GoogleClients.createAuthorizer(Map.of("GOOGLE_OAUTH_ACCESS_TOKEN", token)::get, "");
  }

  private static AccessToken createToken(String value) {
    return new AccessToken(value, Date.from(Instant.now().plusSeconds(3_600)));
  }

  private Storage openStorage(OptionValues options, HttpRequestInitializer authorizer) {
    return new GcsStorage(
        options, authorizer, Optional.of(server.getEndpoint()), Duration.ofMillis(1));
  }

  @Override
  protected FakeObjectServer getServer() {
    return server;
  }

  @Override
  protected Storage getStorage() {
    return storage;
  }

  @Override
  protected String getBucketUri() {
    return "gs://" + FakeObjectServer.BUCKET;
  }

  @Test
  void deniedRequestNamesPermission() {
    server.injectFault(".", FakeObjectServer.ALWAYS, FakeObjectServer.Fault.DENY);
    assertAllCallsFail(
        storage, getFile(), ErrorCode.ACCESS_DENIED, FakeGcs.TOKEN, "Grant storage.objects.");
  }

  @Test
  void expiredTokenIsReportedAndNotPrinted() {
    try (Storage expired = openStorage(OptionValues.NONE, createAuthorizer("stale-token"))) {
      assertAllCallsFail(expired, getFile(), ErrorCode.ACCESS_DENIED, "stale-token", "Renew");
    }
  }

  @Test
  void viewSendsCurrentVendedTokenInPlaceOfOwnCredentials() {
    AtomicReference<String> token = new AtomicReference<>(FakeGcs.TOKEN);
    try (Storage own = openStorage(OptionValues.NONE, createAuthorizer("own-token"))) {
      Storage view =
          ((CredentialsAwareStorage) own)
              .withCredentials(() -> new StorageCredentials.BearerToken(new Secret(token.get())));
      assertThat(view.createIfAbsent(getFile(), out -> out.write(1))).isTrue();
      assertThat(view.readAllBytes(getFile())).containsExactly(1);

      token.set("stale-token");
      assertAllCallsFail(view, getFile(), ErrorCode.ACCESS_DENIED, "stale-token", "Renew");
    }
  }

  @Test
  void rejectedTokenIsRefreshed() {
    OAuth2CredentialsWithRefresh credentials =
        OAuth2CredentialsWithRefresh.newBuilder()
            .setAccessToken(createToken("stale-token"))
            .setRefreshHandler(() -> createToken(FakeGcs.TOKEN))
            .build();
    try (Storage refreshing =
        openStorage(OptionValues.NONE, GoogleClients.createAuthorizer(() -> credentials))) {
      assertThat(refreshing.createIfAbsent(getFile(), out -> out.write(1))).isTrue();
    }
  }

  @Test
  void missingCredentialsAreNotUnknownOutcome() {
    HttpRequestInitializer authorizer =
        GoogleClients.createAuthorizer(
            () -> {
              throw new IOException("Your default credentials were not found.");
            });
    try (Storage anonymous = openStorage(OptionValues.NONE, authorizer)) {
      assertAllCallsFail(
          anonymous,
          getFile(),
          ErrorCode.ACCESS_DENIED,
          FakeGcs.TOKEN,
          "GOOGLE_APPLICATION_CREDENTIALS");
    }
    assertThat(server.takeRequestLines()).isEmpty();
  }

  @Test
  void everyRequestNamesBillingProject() {
    try (Storage billed =
        openStorage(
            OptionValues.NONE.with(GcsStoragePlugin.BILLING_PROJECT, "payer"),
            createAuthorizer(FakeGcs.TOKEN))) {
      billed.replaceFile(getFile(), out -> out.write(1));
      billed.stat(getFile());
      billed.readAllBytes(getFile());
      billed.hasEntries(getFile().getParent());
      billed.deleteFile(getFile());
    }
    assertThat(server.takeRequestLines())
        .hasSize(5)
        .allMatch(line -> line.contains("userProject=payer"));
  }
}
