package dev.isomer.catalog.unity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.isomer.cloud.http.HttpClientFactory;
import dev.isomer.common.json.JsonValue;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.option.Secret;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;
import org.apache.hc.core5.io.CloseMode;
import org.jspecify.annotations.Nullable;

/**
 * Sends JSON requests, and retries those that fail with {@link ErrorCode#UNAVAILABLE}. It follows
 * no redirect, so the token reaches only the configured server. In each method, {@code operation}
 * completes the sentence "Could not ...", and {@code path} is percent-encoded.
 */
final class UnityClient implements AutoCloseable {
  private static final String API_PATH = "/api/2.1/unity-catalog";
  private static final int MAX_CONNECTIONS = 64;

  // Repeating a write is safe: each is a creation, a deletion or conditional.
  private static final RetryPolicy<Object> RETRY_POLICY =
      RetryPolicy.builder()
          .handleIf(
              failure ->
                  failure instanceof IsomerException e && e.getCode() == ErrorCode.UNAVAILABLE)
          .withMaxAttempts(5)
          .withBackoff(Duration.ofMillis(100), Duration.ofSeconds(2))
          .withJitter(0.5)
          .build();

  private final String baseUrl;
  private final Optional<Secret> token;
  private final CloseableHttpClient httpClient;

  /** Makes no request. */
  UnityClient(OptionValues options) {
    URI uri =
        options
            .get(UnityCatalogPlugin.SERVER_URI)
            .orElseThrow(
                () ->
                    new IsomerException(
                        "No Unity Catalog is set.", "Give its address with --unity-uri."));
    // A workspace's address in a browser has a query.
    String serverUrl = uri.toString().replaceFirst("/*([?#].*)?$", "");
    this.baseUrl = serverUrl.endsWith(API_PATH) ? serverUrl : serverUrl + API_PATH;
    this.token =
        options
            .get(UnityCatalogPlugin.TOKEN)
            .map(secret -> new Secret(secret.plaintext().strip()))
            .filter(secret -> !secret.plaintext().isEmpty());
    this.httpClient = HttpClientFactory.createClient(MAX_CONNECTIONS);
  }

  <T> T sendGet(String operation, String path, Function<JsonValue, T> parser) {
    return parseResponse(operation, send(operation, "GET", path, null), parser);
  }

  <T> T sendPost(String operation, String path, JsonValue body, Function<JsonValue, T> parser) {
    return parseResponse(operation, send(operation, "POST", path, body), parser);
  }

  void delete(String operation, String path) {
    send(operation, "DELETE", path, null);
  }

  static String encodeUrlPart(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private String send(String operation, String method, String path, @Nullable JsonValue body) {
    ClassicRequestBuilder request =
        ClassicRequestBuilder.create(method)
            .setUri(baseUrl + "/" + path)
            .setHeader("Accept", "application/json");
    token.ifPresent(secret -> request.setHeader("Authorization", "Bearer " + secret.plaintext()));
    if (body != null) {
      request.setEntity(body.toString(), ContentType.APPLICATION_JSON);
    }
    return Failsafe.with(RETRY_POLICY).get(() -> sendOnce(operation, request.build()));
  }

  private String sendOnce(String operation, ClassicHttpRequest request) {
    try {
      return httpClient.execute(
          request,
          response -> {
            String body =
                response.getEntity() == null
                    ? ""
                    : EntityUtils.toString(response.getEntity(), UTF_8);
            if (response.getCode() / 100 != 2) {
              throw translateError(operation, response.getCode(), body);
            }
            return body;
          });
    } catch (IOException e) {
      throw new IsomerException(
          ErrorCode.UNAVAILABLE,
          "Could not %s: %s.".formatted(operation, IsomerException.describeFailure(e)),
          "Check --unity-uri and the network, then run the command again.",
          e);
    }
  }

  /** Keeps only the error's type and message, since a proxy's page can echo the request. */
  private UnityException translateError(String operation, int status, String body) {
    String type = "";
    String message = "HTTP status " + status;
    try {
      JsonValue document = JsonValue.parse(body);
      JsonValue error = document.get("error").withFallback(document);
      message = error.get("message").asOptionalText().orElse(message);
      JsonValue typeName = error.get("error_code").withFallback(error.get("type"));
      type = typeName.isText() ? typeName.asText() : "";
    } catch (IllegalArgumentException ignored) {
      // The status alone describes a body that is not JSON.
    }
    if (token.isPresent()) {
      message = message.replace(token.get().plaintext(), token.get().toString());
    }
    return new UnityException(operation, status, type, message.lines().findFirst().orElse(""));
  }

  private static <T> T parseResponse(String operation, String body, Function<JsonValue, T> parser) {
    String detail = "it is not JSON";
    try {
      JsonValue document = JsonValue.parse(body);
      try {
        return parser.apply(document);
      } catch (IllegalArgumentException e) {
        detail = IsomerException.describeFailure(e);
      }
    } catch (IllegalArgumentException ignored) {
      // The JSON parser's message quotes the body, which may hold credentials.
    }
    throw new IsomerException(
        "Could not %s: the response is invalid: %s.".formatted(operation, detail),
        "Check that --unity-uri is the address of a Unity Catalog.");
  }

  @Override
  public void close() {
    httpClient.close(CloseMode.GRACEFUL);
  }
}
