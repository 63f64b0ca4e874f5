package dev.isomer.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** Iceberg's own REST servlet on loopback, over a catalog in memory with the namespace "lake". */
final class TestRestCatalogServer {
  final List<String> requestMethods = new CopyOnWriteArrayList<>();
  final List<String> authorizationHeaders = new CopyOnWriteArrayList<>();
  final AtomicInteger purgeCount = new AtomicInteger();
  volatile Runnable beforeEachRequest = () -> {};
  volatile boolean supportsOverwrite;

  /** If set, the only valid token, which a client credentials grant returns. */
  volatile String validToken;

  /** Applies the rules of a particular server to the base and the new metadata of a commit. */
  volatile BiConsumer<TableMetadata, TableMetadata> commitValidator = (base, updated) -> {};

  final InMemoryCatalog catalog =
      new InMemoryCatalog() {
        @Override
        public Table registerTable(TableIdentifier name, String file, boolean overwrite) {
          // Lakekeeper rejects this property as a conflict.
          if (new String(TestSources.STORAGE.readAllBytes(Location.of(file)), UTF_8)
              .contains("\"write.data.path\"")) {
            throw new AlreadyExistsException("Properties contain unsupported key write.data.path");
          }
          // This catalog reads files only from memory.
          new InMemoryFileIO().addFile(file, TestSources.STORAGE.readAllBytes(Location.of(file)));
          if (overwrite && supportsOverwrite) {
            dropTable(name, false);
          }
          return super.registerTable(name, file);
        }

        @Override
        protected TableOperations newTableOps(TableIdentifier name) {
          TableOperations operations = super.newTableOps(name);
          return (TableOperations)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {TableOperations.class},
                  (proxy, method, arguments) -> {
                    if (method.getName().equals("commit") && arguments[0] != null) {
                      commitValidator.accept(
                          (TableMetadata) arguments[0], (TableMetadata) arguments[1]);
                    }
                    try {
                      return method.invoke(operations, arguments);
                    } catch (InvocationTargetException e) {
                      throw e.getCause();
                    }
                  });
        }
      };

  private final Server server =
      new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));

  TestRestCatalogServer() throws Exception {
    catalog.initialize("memory", Map.of());
    catalog.createNamespace(Namespace.of("lake"));
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(new RESTCatalogServlet(new RESTCatalogAdapter(catalog)), "/*");
    Filter recordingFilter =
        (request, response, chain) -> {
          HttpServletRequest httpRequest = (HttpServletRequest) request;
          requestMethods.add(httpRequest.getMethod());
          authorizationHeaders.add(String.valueOf(httpRequest.getHeader("Authorization")));
          // Lakekeeper purges a dropped table unless the request says otherwise.
          if (httpRequest.getMethod().equals("DELETE")
              && !"false".equals(httpRequest.getParameter("purgeRequested"))) {
            purgeCount.incrementAndGet();
          }
          if (validToken != null
              && !checkAuthorization(httpRequest, (HttpServletResponse) response)) {
            return;
          }
          beforeEachRequest.run();
          chain.doFilter(request, response);
        };
    context.addFilter(recordingFilter, "/*", EnumSet.of(DispatcherType.REQUEST));
    // By default, Jetty rejects a path with an encoded percent sign.
    context.getServletHandler().setDecodeAmbiguousURIs(true);
    server
        .getConnectors()[0]
        .getConnectionFactory(HttpConnectionFactory.class)
        .getHttpConfiguration()
        .setUriCompliance(UriCompliance.LEGACY);
    server.setHandler(context);
    server.start();
  }

  /** Returns false if it has responded, with a token or with an error. */
  private boolean checkAuthorization(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String body;
    if ("client_credentials".equals(request.getParameter("grant_type"))) {
      body = "{'access_token':'" + validToken + "','token_type':'bearer','expires_in':3600}";
    } else if (("Bearer " + validToken).equals(request.getHeader("Authorization"))) {
      return true;
    } else {
      response.setStatus(401);
      body = "{'error':{'message':'Expired','type':'NotAuthorizedException','code':401}}";
    }
    response.getWriter().write(body.replace('\'', '"'));
    return false;
  }

  URI getUri() {
    return URI.create(
        "http://127.0.0.1:" + ((ServerConnector) server.getConnectors()[0]).getLocalPort());
  }

  void stop() throws Exception {
    server.stop();
  }
}
