package dev.isomer.catalog.iceberg;

import dev.isomer.spi.storage.CredentialsVendor.VendedCredentials;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.jspecify.annotations.Nullable;

/**
 * While open, makes the current thread's table loads ask for credentials, and keeps the response.
 * Iceberg's client has only headers for all requests, with which a catalog would issue new
 * credentials at every poll.
 */
final class AccessDelegation implements AutoCloseable {
  private static final ThreadLocal<AccessDelegation> CURRENT = new ThreadLocal<>();

  private @Nullable LoadTableResponse response;

  private AccessDelegation() {}

  static AccessDelegation open() {
    AccessDelegation delegation = new AccessDelegation();
    CURRENT.set(delegation);
    return delegation;
  }

  /** Calls {@code request} with {@code headers}, amended if it is a delegated table load. */
  static <T extends RESTResponse> T sendRequest(
      Class<T> responseType,
      Map<String, String> headers,
      Function<Map<String, String>, T> request) {
    AccessDelegation delegation = CURRENT.get();
    if (delegation == null || responseType != LoadTableResponse.class) {
      return request.apply(headers);
    }
    Map<String, String> amendedHeaders = new HashMap<>(headers);
    amendedHeaders.put("X-Iceberg-Access-Delegation", "vended-credentials");
    // A 304 response has no credentials.
    amendedHeaders.keySet().removeIf("If-None-Match"::equalsIgnoreCase);
    T response = request.apply(amendedHeaders);
    delegation.response = (LoadTableResponse) response;
    return response;
  }

  Optional<VendedCredentials> findCredentials() {
    return Optional.ofNullable(response).flatMap(RestCredentials::parseResponse);
  }

  @Override
  public void close() {
    CURRENT.remove();
  }
}
