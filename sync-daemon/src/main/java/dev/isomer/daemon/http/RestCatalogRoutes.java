package dev.isomer.daemon.http;

import static dev.isomer.common.json.JsonValue.newObjectMap;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.json.JsonValue;
import dev.isomer.daemon.ServedCatalog;
import dev.isomer.daemon.ServedName;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.spi.format.ExportedMetadata;
import dev.isomer.table.ExceptionTranslator;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The read operations of the Iceberg REST catalog protocol. Every other request is refused. */
final class RestCatalogRoutes {
  private static final String ROOT = "/" + ServedCatalog.FORMAT;
  private static final char LEVEL_SEPARATOR = '\u001f';

  // Indexes into /iceberg/v1/namespaces/{namespace}/tables/{table}, split at slashes.
  private static final int NAMESPACE_INDEX = 4;
  private static final int TABLE_INDEX = 6;

  private final ServedCatalog catalog;
  private final RequestAuthorizer authorizer;
  private final Duration loadTimeout;

  /** Without this list in the configuration, clients assume that writes are supported. */
  private final List<String> endpoints = new ArrayList<>();

  RestCatalogRoutes(ServedCatalog catalog, RequestAuthorizer authorizer, Duration loadTimeout) {
    this.catalog = catalog;
    this.authorizer = authorizer;
    this.loadTimeout = loadTimeout;
  }

  void addRoutes(RoutesConfig routes) {
    String namespace = "/namespaces/{namespace}";
    String table = namespace + "/tables/{table}";
    routes.before(ROOT + "/*", this::checkAccess);
    routes.get(ROOT + "/v1/config", this::sendConfig);
    addEndpoint(routes, HandlerType.GET, "/namespaces", this::sendNamespaces);
    addEndpoint(routes, HandlerType.GET, namespace, this::sendNamespace);
    addEndpoint(routes, HandlerType.HEAD, namespace, this::checkNamespace);
    addEndpoint(routes, HandlerType.GET, namespace + "/tables", this::sendTables);
    addEndpoint(routes, HandlerType.GET, table, this::loadTable);
    addEndpoint(routes, HandlerType.HEAD, table, this::checkTable);
    Handler unknownRouteHandler =
        context -> sendError(context, 404, "NotFoundException", "The catalog has no such route.");
    routes.get(ROOT + "/*", unknownRouteHandler);
    routes.head(ROOT + "/*", unknownRouteHandler);
  }

  private void addEndpoint(RoutesConfig routes, HandlerType method, String path, Handler handler) {
    endpoints.add(method.name() + " /v1/{prefix}" + path);
    routes.addHttpHandler(
        method,
        ROOT + "/v1" + path,
        context -> {
          try {
            handler.handle(context);
          } catch (IsomerException e) {
            sendFailure(context, e);
          }
        });
  }

  private void checkAccess(Context context) {
    Optional<String> denialReason = authorizer.findWriteDenialReason(context::header);
    if (denialReason.isPresent() && authorizer.token().isPresent()) {
      context.header("WWW-Authenticate", "Bearer");
      sendError(context, 401, "NotAuthorizedException", denialReason.get());
    } else if (denialReason.isPresent()) {
      sendError(context, 403, "ForbiddenException", denialReason.get());
    } else if (!List.of(HandlerType.GET, HandlerType.HEAD).contains(context.method())) {
      sendError(
          context,
          403,
          "ForbiddenException",
          "This catalog is read-only. Write to the source table, which Isomer follows.");
    } else {
      return;
    }
    context.skipRemainingHandlers();
  }

  private void sendConfig(Context context) {
    sendJson(
        context, newObjectMap("defaults", Map.of(), "overrides", Map.of(), "endpoints", endpoints));
  }

  private void sendNamespaces(Context context) {
    String parent = Objects.requireNonNullElse(context.queryParam("parent"), "");
    if (parent.isEmpty()) {
      sendJson(
          context, Map.of("namespaces", catalog.listNamespaces().stream().map(List::of).toList()));
    } else if (!listTablesOrSendError(context, joinLevels(parent)).isEmpty()) {
      sendJson(context, Map.of("namespaces", List.of()));
    }
  }

  private void sendNamespace(Context context) {
    String namespace = getNamespace(context);
    if (!listTablesOrSendError(context, namespace).isEmpty()) {
      sendJson(context, newObjectMap("namespace", List.of(namespace), "properties", Map.of()));
    }
  }

  private void checkNamespace(Context context) {
    if (!listTablesOrSendError(context, getNamespace(context)).isEmpty()) {
      context.status(204);
    }
  }

  private void sendTables(Context context) {
    String namespace = getNamespace(context);
    List<Map<String, Object>> identifiers =
        listTablesOrSendError(context, namespace).stream()
            .map(table -> newObjectMap("namespace", List.of(namespace), "name", table))
            .toList();
    if (!identifiers.isEmpty()) {
      sendJson(context, Map.of("identifiers", identifiers));
    }
  }

  private List<String> listTablesOrSendError(Context context, String namespace) {
    List<String> tables = catalog.listTables(namespace);
    if (tables.isEmpty()) {
      sendError(
          context,
          404,
          "NoSuchNamespaceException",
          "The daemon watches no table in the namespace " + namespace + ".");
    }
    return tables;
  }

  private void checkTable(Context context) {
    catalog.resolveTable(getTableName(context));
    context.status(204);
  }

  /** No thread waits for the sync, and the table's thread never writes to a slow client. */
  private void loadTable(Context context) {
    ServedName name = getTableName(context);
    Executor serverExecutor = action -> context.req().getAsyncContext().start(action);
    context.future(
        () ->
            catalog
                .loadTable(name)
                .orTimeout(loadTimeout.toMillis(), TimeUnit.MILLISECONDS)
                .handleAsync(
                    (metadata, failure) -> sendLoadResult(context, name, metadata, failure),
                    serverExecutor));
  }

  private Context sendLoadResult(
      Context context, ServedName name, ExportedMetadata metadata, @Nullable Throwable failure) {
    if (failure instanceof TimeoutException) {
      sendFailure(
          context,
          new IsomerException(
              ErrorCode.UNAVAILABLE,
              "%s was not brought up to date within %d ms.".formatted(name, loadTimeout.toMillis()),
              "The sync continues: try again, see 'isomer status', or raise --load-timeout."));
    } else if (failure != null) {
      sendFailure(context, ExceptionTranslator.translate(failure));
    } else {
      sendMetadata(context, metadata);
    }
    return context;
  }

  private static void sendMetadata(Context context, ExportedMetadata metadata) {
    byte[] body =
        ("{\"metadata-location\":"
                + JsonValue.of(metadata.file())
                + ",\"metadata\":"
                + metadata.json()
                + "}")
            .getBytes(UTF_8);
    // From the content, since a rebuilt target reuses the names of its metadata files.
    String entityTag = "\"" + UUID.nameUUIDFromBytes(body) + "\"";
    context.header("ETag", entityTag);
    if (entityTag.equals(context.header("If-None-Match"))) {
      context.status(304);
    } else {
      context.contentType("application/json").result(body);
    }
  }

  private static ServedName getTableName(Context context) {
    return new ServedName(getNamespace(context), decodePathSegment(context, TABLE_INDEX));
  }

  private static String getNamespace(Context context) {
    return joinLevels(decodePathSegment(context, NAMESPACE_INDEX));
  }

  /** Namespaces have one level, but Trino and PyIceberg split a name at its dots. */
  private static String joinLevels(String namespace) {
    return namespace.replace(LEVEL_SEPARATOR, '.');
  }

  /** Unlike Javalin, reads {@code +} as a space, which is how Iceberg's Java client encodes one. */
  private static String decodePathSegment(Context context, int index) {
    return URLDecoder.decode(context.req().getRequestURI().split("/", -1)[index], UTF_8);
  }

  /** Clients retry a status of 500 or above, so a lasting failure has 400. */
  private static void sendFailure(Context context, IsomerException failure) {
    String message = failure.getProblem() + " " + failure.getRemedy();
    if (failure.getCode() == ErrorCode.TABLE_NOT_FOUND) {
      sendError(context, 404, "NoSuchTableException", message);
    } else if (failure.isRetryable()) {
      sendError(context, 503, "ServiceUnavailableException", message);
    } else {
      sendError(context, 400, "BadRequestException", message);
    }
  }

  private static void sendError(Context context, int status, String type, String message) {
    sendJson(
        context.status(status),
        Map.of("error", newObjectMap("message", message, "type", type, "code", status)));
  }

  private static void sendJson(Context context, Map<String, ?> document) {
    context
        .contentType("application/json")
        .result(JsonValue.of(document).toString().getBytes(UTF_8));
  }
}
