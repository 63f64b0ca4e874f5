package dev.isomer.storage;

import dev.isomer.model.IsomerException;
import dev.isomer.spi.storage.CredentialsVendor;
import dev.isomer.spi.storage.CredentialsVendor.Access;
import dev.isomer.spi.storage.CredentialsVendor.VendedCredentials;
import dev.isomer.spi.storage.StorageCredentials;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Holds vended credentials, and renews them on demand before they expire. Thread-safe. */
final class CredentialsCache {
  /** The shortest session that AWS issues. */
  private static final Duration ASSUMED_LIFETIME = Duration.ofMinutes(15);

  private static final Duration REFRESH_MARGIN = Duration.ofMinutes(5);
  private static final Duration MIN_REFRESH_INTERVAL = Duration.ofSeconds(1);
  private static final Duration RETRY_INTERVAL = Duration.ofSeconds(30);

  private sealed interface State {
    Instant refreshTime();
  }

  private record Granted(StorageCredentials credentials, Instant expiration, Instant refreshTime)
      implements State {}

  private record Refused(IsomerException refusal, Instant refreshTime) implements State {}

  private final CredentialsVendor vendor;
  private final Access access;
  private final InstantSource clock;
  private volatile @Nullable State state;

  CredentialsCache(CredentialsVendor vendor, Access access, InstantSource clock) {
    this.vendor = vendor;
    this.access = access;
    this.clock = clock;
  }

  /** Throws the catalog's refusal if there are none. */
  StorageCredentials getCredentials() {
    State current = getState();
    if (current instanceof Granted granted) {
      return granted.credentials();
    }
    IsomerException refusal = ((Refused) current).refusal();
    throw new IsomerException(refusal.getProblem(), refusal.getRemedy(), refusal);
  }

  /** Returns empty if there are credentials. Throws if the catalog is unavailable. */
  Optional<IsomerException> findRefusal() {
    return getState() instanceof Refused refused
        ? Optional.of(refused.refusal())
        : Optional.empty();
  }

  private State getState() {
    State current = state;
    return current != null && isFresh(current) ? current : refreshState();
  }

  private boolean isFresh(State candidate) {
    return clock.instant().isBefore(candidate.refreshTime());
  }

  private synchronized State refreshState() {
    State current = state;
    if (current == null || !isFresh(current)) {
      current = loadState(current);
      state = current;
    }
    return current;
  }

  private State loadState(@Nullable State previous) {
    try {
      VendedCredentials vended = vendor.fetchCredentials(access);
      Instant now = clock.instant();
      Instant expiration = vended.expiration().orElse(now.plus(ASSUMED_LIFETIME));
      // A catalog may return the same credentials until they expire, so the margin shrinks.
      Duration lifetime = Duration.between(now, expiration);
      Duration interval =
          Collections.max(
              List.of(lifetime.minus(REFRESH_MARGIN), lifetime.dividedBy(2), MIN_REFRESH_INTERVAL));
      return new Granted(vended.credentials(), expiration, now.plus(interval));
    } catch (IsomerException e) {
      Instant now = clock.instant();
      if (!e.isRetryable()) {
        return new Refused(e, now.plus(REFRESH_MARGIN));
      } else if (previous instanceof Granted granted && now.isBefore(granted.expiration())) {
        Instant retryTime =
            Collections.min(List.of(now.plus(RETRY_INTERVAL), granted.expiration()));
        return new Granted(granted.credentials(), granted.expiration(), retryTime);
      }
      throw e;
    }
  }
}
