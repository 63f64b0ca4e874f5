package dev.isomer.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.spi.option.Secret;
import dev.isomer.spi.storage.CredentialsVendor.Access;
import dev.isomer.spi.storage.CredentialsVendor.VendedCredentials;
import dev.isomer.spi.storage.StorageCredentials.BearerToken;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CredentialsCacheTest {
  private Instant now = Instant.EPOCH;
  private Optional<Duration> lifetime = Optional.of(Duration.ofMinutes(60));
  private ErrorCode failureCode;
  private int requestCount;
  private final CredentialsCache cache =
      new CredentialsCache(access -> fetchCredentials(), Access.READ, () -> now);

  private VendedCredentials fetchCredentials() {
    requestCount++;
    if (failureCode != null) {
      throw new IsomerException(failureCode, "The request failed.", "Repeat it.");
    }
    return new VendedCredentials(
        new BearerToken(new Secret("token-" + requestCount)), lifetime.map(now::plus));
  }

  private String getTokenAtMinute(int minute) {
    now = Instant.EPOCH.plus(Duration.ofMinutes(minute));
    return cache.getCredentials().requireKind(BearerToken.class).token().plaintext();
  }

  @Test
  void renewsBeforeStatedOrAssumedExpiration() {
    assertThat(getTokenAtMinute(0)).isEqualTo("token-1");
    assertThat(getTokenAtMinute(54)).isEqualTo("token-1");
    lifetime = Optional.of(Duration.ofMinutes(4));
    assertThat(getTokenAtMinute(55)).isEqualTo("token-2");
    assertThat(getTokenAtMinute(56)).isEqualTo("token-2");
    lifetime = Optional.empty();
    assertThat(getTokenAtMinute(57)).isEqualTo("token-3");
    assertThat(getTokenAtMinute(66)).isEqualTo("token-3");
    assertThat(getTokenAtMinute(67)).isEqualTo("token-4");
    assertThat(cache.getCredentials().toString()).doesNotContain("token-4");
  }

  @Test
  void keepsUnexpiredCredentialsWhileCatalogIsUnavailable() {
    getTokenAtMinute(0);
    failureCode = ErrorCode.UNAVAILABLE;

    assertThat(getTokenAtMinute(59)).isEqualTo("token-1");
    assertThat(getTokenAtMinute(59)).isEqualTo("token-1");
    assertThat(requestCount).isEqualTo(2);
    assertThatThrownBy(() -> getTokenAtMinute(60)).hasMessageContaining("request failed");

    failureCode = null;
    assertThat(getTokenAtMinute(60)).isEqualTo("token-4");
  }

  @Test
  void repeatsRefusedRequestOnlyAfterAnInterval() {
    failureCode = ErrorCode.ACCESS_DENIED;
    assertThat(cache.findRefusal()).isPresent();
    failureCode = null;

    assertThatThrownBy(() -> getTokenAtMinute(4)).hasMessageContaining("request failed");
    assertThat(getTokenAtMinute(5)).isEqualTo("token-2");
  }
}
