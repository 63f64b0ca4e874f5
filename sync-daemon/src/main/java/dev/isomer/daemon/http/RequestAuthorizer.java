package dev.isomer.daemon.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Authorizes read and write requests.
 *
 * @param loopback whether the server listens only on loopback
 */
record RequestAuthorizer(boolean loopback, Optional<String> token) {
  private static final Pattern LOCAL_HOST =
      Pattern.compile("(localhost|127(\\.\\d+){3}|\\[::1])(:\\d+)?", Pattern.CASE_INSENSITIVE);

  /**
   * Checks the Host header, because DNS rebinding lets a web page reach loopback under its own host
   * name.
   */
  boolean isReadAllowed(Function<String, @Nullable String> headers) {
    String host = headers.apply("Host");
    return !loopback || host == null || LOCAL_HOST.matcher(host).matches();
  }

  /** Returns why a request that can start a sync is denied, or empty if it is allowed. */
  Optional<String> findWriteDenialReason(Function<String, @Nullable String> headers) {
    if (token.isPresent()) {
      String authorization = Objects.requireNonNullElse(headers.apply("Authorization"), "");
      return MessageDigest.isEqual(
              authorization.getBytes(UTF_8), ("Bearer " + token.get()).getBytes(UTF_8))
          ? Optional.empty()
          : Optional.of("This needs the daemon's token, as 'Authorization: Bearer TOKEN'.");
    } else if (!loopback) {
      return Optional.of(
          "Beyond loopback this needs a token: start the daemon with ISOMER_TOKEN set.");
    }
    String origin = headers.apply("Origin");
    return origin == null || origin.replaceFirst("^https?://", "").equals(headers.apply("Host"))
        ? Optional.empty()
        : Optional.of("Pages from elsewhere may not do this.");
  }
}
