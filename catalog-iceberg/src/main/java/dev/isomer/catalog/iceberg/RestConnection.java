package dev.isomer.catalog.iceberg;

import dev.isomer.cloud.http.ProxySettings;
import dev.isomer.model.IsomerException;
import dev.isomer.spi.option.OptionValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.jspecify.annotations.Nullable;

/** Configures Iceberg's REST client, and replaces it when the server rejects its token. */
final class RestConnection implements AutoCloseable {
  private static final String CREDENTIAL = "credential";
  private static final String PROXY_PREFIX = "rest.client.proxy.";

  private final URI uri;
  private final Map<String, String> properties;
  private @Nullable RESTSessionCatalog client;
  // Stays open until the next replacement, because other threads may have requests in flight.
  private @Nullable RESTSessionCatalog replacedClient;

  private RestConnection(URI uri, Map<String, String> properties) {
    this.uri = uri;
    this.properties = new ConcurrentHashMap<>(properties);
  }

  /** Makes no request. */
  static RestConnection of(OptionValues options) {
    URI uri =
        options
            .get(RestCatalogPlugin.SERVER_URI)
            .orElseThrow(
                () ->
                    new IsomerException(
                        "No Iceberg REST catalog is set.", "Give its address with --rest-uri."));
    Map<String, String> properties =
        new HashMap<>(options.get(RestCatalogPlugin.PROPERTIES).orElse(Map.of()));
    options
        .get(RestCatalogPlugin.TOKEN)
        .ifPresent(secret -> properties.putIfAbsent("token", secret.plaintext()));
    options
        .get(RestCatalogPlugin.CREDENTIAL)
        .ifPresent(secret -> properties.putIfAbsent(CREDENTIAL, secret.plaintext()));
    if (properties.containsKey(CREDENTIAL)) {
      // Many servers grant only client credentials, and the client stops after one failed refresh.
      properties.putIfAbsent("token-exchange-enabled", "false");
    }
    if ("https".equals(uri.getScheme()) && !properties.containsKey(PROXY_PREFIX + "hostname")) {
      ProxySettings.SYSTEM
          .findProxy("https", Objects.toString(uri.getHost(), ""))
          .ifPresent(proxy -> putProxy(proxy, properties));
    }
    properties.put(CatalogProperties.URI, uri.toString());
    return new RestConnection(uri, properties);
  }

  private static void putProxy(ProxySettings.Proxy proxy, Map<String, String> properties) {
    properties.put(PROXY_PREFIX + "hostname", proxy.host());
    properties.put(PROXY_PREFIX + "port", String.valueOf(proxy.port()));
    if (!proxy.username().isEmpty()) {
      properties.put(PROXY_PREFIX + "username", proxy.username());
      properties.put(PROXY_PREFIX + "password", proxy.password());
    }
  }

  String getHost() {
    return uri.getHost();
  }

  boolean isGlueEndpoint() {
    return "glue".equals(properties.get("rest.signing-name"));
  }

  /** Connects if there is no client. */
  synchronized RESTSessionCatalog getClient() {
    if (client == null) {
      RESTSessionCatalog newClient =
          new RESTSessionCatalog(
              config ->
                  new NonPurgingClient(
                      HTTPClient.builder(config)
                          .uri(config.get(CatalogProperties.URI))
                          .withHeaders(RESTUtil.configHeaders(config))
                          .build()),
              // Files are read through Storage, regardless of the FileIO that the server
              // configures.
              (context, config) -> new InMemoryFileIO());
      newClient.initialize("isomer", Map.copyOf(properties));
      client = newClient;
    }
    return client;
  }

  /** After a 401, repeats {@code request} once with a new token, if a credential can obtain one. */
  <T> T callWithReauthentication(Supplier<T> request) {
    RESTSessionCatalog usedClient = getClient();
    try {
      return request.get();
    } catch (NotAuthorizedException e) {
      if (!properties.containsKey(CREDENTIAL)) {
        throw e;
      }
      discardClient(usedClient);
      return request.get();
    }
  }

  private synchronized void discardClient(RESTSessionCatalog rejectedClient) {
    if (rejectedClient.equals(client)) {
      closeClient(replacedClient);
      replacedClient = client;
      client = null;
      // An initial token has precedence over the credential, and is no longer valid.
      properties.remove("token");
    }
  }

  @Override
  public synchronized void close() {
    closeClient(replacedClient);
    closeClient(client);
  }

  private static void closeClient(@Nullable RESTSessionCatalog client) {
    try {
      if (client != null) {
        client.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
