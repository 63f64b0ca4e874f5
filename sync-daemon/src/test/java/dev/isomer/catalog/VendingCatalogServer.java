package dev.isomer.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.isomer.common.json.JsonValue;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;

/** Serves one table under every name, as an Iceberg REST catalog and as a Unity Catalog. */
final class VendingCatalogServer implements AutoCloseable {
  /** The last segment of each request's path, then the access if it asks for credentials. */
  final List<String> requests = new CopyOnWriteArrayList<>();

  final List<String> authorizationHeaders = new CopyOnWriteArrayList<>();

  /** The Iceberg table's metadata file, or the Delta table's directory. */
  volatile Supplier<String> location;

  /** Maps the access to the response's members with credentials, or to null for status 403. */
  volatile Function<String, Map<String, Object>> vendor = access -> Map.of();

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  VendingCatalogServer() throws IOException {
    server.createContext("/", this::handleExchange);
    server.start();
  }

  String getUrl() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void handleExchange(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    String access =
        body.isEmpty()
            ? exchange.getRequestHeaders().getFirst("X-Iceberg-Access-Delegation")
            : JsonValue.parse(body).get("operation").asText();
    requests.add(path.replaceFirst(".*/", "") + (access == null ? "" : " " + access));
    authorizationHeaders.add(exchange.getRequestHeaders().getFirst("Authorization"));
    Map<String, Object> credentials = access == null ? Map.of() : vendor.apply(access);
    JsonValue response =
        credentials == null
            ? JsonValue.ofMember(
                "error", Map.of("message", "No grant", "type", "ForbiddenException", "code", 403))
            : describeResource(path, JsonValue.of(credentials));
    byte[] bytes = response.toString().getBytes(UTF_8);
    exchange.sendResponseHeaders(credentials == null ? 403 : 200, bytes.length);
    exchange.getResponseBody().write(bytes);
    exchange.close();
  }

  private JsonValue describeResource(String path, JsonValue credentials) {
    if (path.equals("/v1/config")) {
      return credentials.with("defaults", Map.of()).with("overrides", Map.of());
    } else if (path.startsWith("/v1/")) {
      byte[] metadata = TestSources.STORAGE.readAllBytes(Location.of(location.get()));
      return credentials
          .with("metadata-location", location.get())
          .with("metadata", JsonValue.parse(new String(metadata, UTF_8)));
    } else if (path.endsWith("/temporary-table-credentials")) {
      return credentials;
    }
    return JsonValue.ofMember("name", "orders")
        .with("table_id", "1")
        .with("table_type", "EXTERNAL")
        .with("data_source_format", "DELTA")
        .with("storage_location", location.get());
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
