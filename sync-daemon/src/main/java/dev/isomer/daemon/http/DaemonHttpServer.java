package dev.isomer.daemon.http;

import static java.util.Objects.requireNonNull;

import dev.isomer.daemon.Daemon;
import dev.isomer.daemon.DaemonStatus;
import dev.isomer.daemon.StatusQuery;
import dev.isomer.daemon.StatusQuery.SortOrder;
import dev.isomer.model.IsomerException;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.util.JavalinException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.eclipse.jetty.http.UriCompliance;

/** Serves a daemon over HTTP. */
public final class DaemonHttpServer implements AutoCloseable {
  private static final int DEFAULT_LIMIT = 100;
  private static final List<String> SCRIPT_MODULES =
      List.of(
          "status",
          "dom",
          "errors",
          "format",
          "overview",
          "sync-action",
          "table-detail",
          "table-list");
  private static final String CONTENT_SECURITY_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; frame-ancestors 'none'";

  /**
   * How the server listens.
   *
   * @param keyStore empty for plain HTTP
   * @param loadTimeout how long a load from the served catalog waits for its table's sync
   */
  public record ServerSettings(
      InetSocketAddress address,
      Optional<String> token,
      Optional<TlsKeyStore> keyStore,
      Duration loadTimeout) {}

  private final Daemon daemon;
  private final ServerSettings settings;
  private final RequestAuthorizer authorizer;
  private final String host;
  private final Javalin server;

  /** Starts listening. */
  public DaemonHttpServer(Daemon daemon, ServerSettings settings) {
    InetSocketAddress address = settings.address;
    if (address.isUnresolved()) {
      throw createBindException(address, new IOException("the host name does not resolve"));
    }
    this.daemon = daemon;
    this.settings = settings;
    this.authorizer =
        new RequestAuthorizer(address.getAddress().isLoopbackAddress(), settings.token);
    this.host = address.getAddress().getHostAddress();
    this.server = Javalin.create(this::configureServer);
    try {
      server.start(host, address.getPort());
    } catch (JavalinException e) {
      throw createBindException(address, e);
    }
  }

  private static IsomerException createBindException(InetSocketAddress address, Exception failure) {
    Throwable rootCause = failure;
    while (rootCause.getCause() != null) {
      rootCause = rootCause.getCause();
    }
    return new IsomerException(
        "Cannot listen on %s:%d: %s."
            .formatted(
                address.getHostString(),
                address.getPort(),
                IsomerException.describeFailure(rootCause)),
        "Choose another address with --listen, or none with --listen off.",
        failure);
  }

  /** Returns the URL of the status page. */
  public String getUrl() {
    return (settings.keyStore.isPresent() ? "https://" : "http://")
        + (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + server.port();
  }

  private void configureServer(JavalinConfig config) {
    config.startup.showJavalinBanner = false;
    config.startup.startupWatcherEnabled = false;
    config.http.prefer405over404 = true;
    // Table names contain any character, and no path is resolved against a directory.
    config.jetty.modifyHttpConfiguration(
        http ->
            http.setUriCompliance(
                UriCompliance.DEFAULT.with(
                    "TABLE_NAMES",
                    UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
                    UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
                    UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS)));
    config.jetty.modifyServletContextHandler(
        handler -> handler.getServletHandler().setDecodeAmbiguousURIs(true));
    settings.keyStore.ifPresent(
        keyStore ->
            config.jetty.addConnector(
                (jetty, http) ->
                    keyStore.createConnector(jetty, http, host, settings.address.getPort())));
    RoutesConfig routes = config.routes;
    routes.before(this::checkReadAccess);
    new RestCatalogRoutes(daemon.getServedCatalog(), authorizer, settings.loadTimeout)
        .addRoutes(routes);
    routes.exception(
        IllegalArgumentException.class,
        (e, context) -> sendText(context, 400, "The query is malformed: " + e.getMessage()));
    routes.post("/api/sync", this::handleSync);
    addReadRoute(routes, "/api/status", this::handleStatus);
    addReadRoute(routes, "/api/table", this::handleTable);
    addReadRoute(routes, "/healthz", this::handleHealth);
    addReadRoute(routes, "/readyz", this::handleReadiness);
    addReadRoute(
        routes,
        "/metrics",
        context ->
            context
                .contentType("text/plain; version=0.0.4; charset=utf-8")
                .result(daemon.scrapeMetrics()));
    addAssetRoute(routes, "/", "status.html", "text/html");
    for (String module : SCRIPT_MODULES) {
      addAssetRoute(routes, "/" + module + ".js", module + ".js", "text/javascript");
    }
    addAssetRoute(routes, "/status.css", "status.css", "text/css");
  }

  /** Without a handler of its own, Javalin answers every HEAD request with 200. */
  private static void addReadRoute(RoutesConfig routes, String path, Handler handler) {
    routes.get(path, handler);
    routes.head(path, handler);
  }

  private static void addAssetRoute(
      RoutesConfig routes, String path, String resourceName, String contentType) {
    addReadRoute(
        routes,
        path,
        context ->
            context
                .contentType(contentType + "; charset=utf-8")
                .result(requireNonNull(DaemonHttpServer.class.getResourceAsStream(resourceName))));
  }

  private void checkReadAccess(Context context) {
    context
        .header("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        .header("X-Content-Type-Options", "nosniff")
        .header("Cache-Control", "no-store");
    if (!authorizer.isReadAllowed(context::header)) {
      sendText(context, 403, "Use localhost or 127.0.0.1 as the host name.");
      context.skipRemainingHandlers();
    }
  }

  private void handleHealth(Context context) {
    boolean healthy = daemon.isHealthy();
    sendText(context, healthy ? 200 : 503, healthy ? "ok" : "the scheduler has stalled");
  }

  private void handleReadiness(Context context) {
    Optional<String> reason = daemon.findUnreadyReason();
    sendText(context, reason.isEmpty() ? 200 : 503, reason.orElse("ok"));
  }

  private void handleStatus(Context context) throws IOException {
    SortOrder sortOrder =
        switch (getText(context, "sort")) {
          case "", "severity" -> SortOrder.SEVERITY;
          case "name" -> SortOrder.NAME;
          default -> throw new IllegalArgumentException("sort must be severity or name");
        };
    StatusQuery query =
        new StatusQuery(
            getText(context, "search"),
            sortOrder,
            getCount(context, "offset", 0),
            getCount(context, "limit", DEFAULT_LIMIT));
    sendJson(context, daemon.getStatus(query));
  }

  private void handleTable(Context context) throws IOException {
    Optional<DaemonStatus.TableStatus> table = daemon.findTableStatus(getText(context, "table"));
    if (table.isPresent()) {
      sendJson(context, table.get());
    } else {
      sendUnknownTable(context);
    }
  }

  private void handleSync(Context context) {
    Optional<String> denialReason = authorizer.findWriteDenialReason(context::header);
    if (denialReason.isPresent()) {
      sendText(context, authorizer.token().isPresent() ? 401 : 403, denialReason.get());
    } else if (daemon.syncNow(getText(context, "table"))) {
      sendText(context, 202, "The sync will start at once.");
    } else {
      sendUnknownTable(context);
    }
  }

  private static String getText(Context context, String parameter) {
    return Objects.requireNonNullElse(context.queryParam(parameter), "");
  }

  private static int getCount(Context context, String parameter, int defaultValue) {
    String text = getText(context, parameter);
    return text.isEmpty() ? defaultValue : Integer.parseInt(text);
  }

  private static void sendUnknownTable(Context context) {
    sendText(context, 404, "This daemon watches no table of that name.");
  }

  private static void sendText(Context context, int status, String text) {
    context.status(status).contentType("text/plain; charset=utf-8").result(text + "\n");
  }

  private static void sendJson(Context context, Object document) throws IOException {
    context.contentType("application/json").result(StatusJson.write(document));
  }

  @Override
  public void close() {
    server.stop();
  }
}
