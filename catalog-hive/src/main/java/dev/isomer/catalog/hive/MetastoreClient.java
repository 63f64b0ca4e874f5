package dev.isomer.catalog.hive;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** A thread-safe pool of connections to the replicas of one metastore. */
final class MetastoreClient implements AutoCloseable {
  /** A metastore dedicates a thread to each connection. */
  private static final int MAX_CONNECTIONS = 8;

  private static final int DEFAULT_PORT = 9083;

  private final List<URI> uris;
  private final Optional<KerberosLogin> login;
  private final Semaphore permits = new Semaphore(MAX_CONNECTIONS);
  private final Deque<MetastoreConnection> idleConnections = new ConcurrentLinkedDeque<>();

  /** {@code uris} is the value of {@code --hive-uri}. */
  MetastoreClient(String uris, Optional<KerberosLogin> login) {
    this.uris = Stream.of(uris.split(",", -1)).map(MetastoreClient::parseUri).toList();
    this.login = login;
  }

  /** The error does not repeat {@code text}, which may hold a password. */
  private static URI parseUri(String text) {
    try {
      URI uri = new URI(text.strip());
      if ("thrift".equalsIgnoreCase(uri.getScheme())
          && uri.getHost() != null
          && uri.getPort() <= 0xFFFF
          && uri.getUserInfo() == null) {
        int port = uri.getPort() < 0 ? DEFAULT_PORT : uri.getPort();
        return new URI("thrift", null, uri.getHost(), port, null, null, null);
      }
    } catch (URISyntaxException ignored) {
      // Reported below.
    }
    throw new IsomerException(
        "--hive-uri is not of the form thrift://HOST:PORT.",
        "Give the value of hive.metastore.uris, without credentials.");
  }

  /**
   * Returns the method's result struct. The call may reach the metastore twice.
   *
   * @param arguments values of {@link ThriftStruct}, in the order of the method's parameters
   * @throws MetastoreException if the metastore rejects the call
   */
  ThriftStruct call(MetastoreMethod method, Object... arguments) {
    ThriftStruct request = ThriftStruct.of(arguments);
    permits.acquireUninterruptibly();
    try {
      MetastoreConnection idleConnection = idleConnections.poll();
      if (idleConnection != null) {
        try {
          return callAndRelease(idleConnection, method, request);
        } catch (TException e) {
          // Restarts and firewalls close idle connections. After a timeout, the call may still run.
          if (e.getCause() instanceof SocketTimeoutException) {
            throw e;
          }
        }
      }
      return callAndRelease(openConnection(), method, request);
    } catch (TException e) {
      throw new IsomerException(
          ErrorCode.UNAVAILABLE,
          "The Hive Metastore did not answer %s: %s.".formatted(method.name(), describeCause(e)),
          "Check its log, and run the command again.",
          e);
    } finally {
      permits.release();
    }
  }

  /** Returns the short name of the user as which the metastore sees this client. */
  String getUserName() {
    return login.flatMap(KerberosLogin::findShortName).orElseGet(MetastoreConnection::getUserName);
  }

  /** Calls a method that returns a struct. */
  ThriftStruct callForStruct(MetastoreMethod method, Object... arguments) {
    return call(method, arguments).getStruct(MetastoreConnection.RETURN_VALUE);
  }

  private ThriftStruct callAndRelease(
      MetastoreConnection connection, MetastoreMethod method, ThriftStruct request)
      throws TException {
    boolean isUsable = false;
    try {
      ThriftStruct result = connection.call(method, request);
      isUsable = true;
      return result;
    } catch (MetastoreException e) {
      isUsable = true;
      throw e;
    } finally {
      if (isUsable) {
        idleConnections.push(connection);
      } else {
        connection.close();
      }
    }
  }

  private MetastoreConnection openConnection() {
    List<String> failures = new ArrayList<>();
    @Nullable TException lastFailure = null;
    for (URI uri : uris) {
      try {
        return MetastoreConnection.open(uri, login);
      } catch (TException e) {
        failures.add(uri + " (" + describeCause(e) + ")");
        lastFailure = e;
      }
    }
    throw new IsomerException(
        ErrorCode.UNAVAILABLE,
        "Could not connect to the Hive Metastore at " + String.join(" or ", failures) + ".",
        "Check --hive-uri. A metastore with Kerberos needs --hive-principal.",
        lastFailure);
  }

  private static String describeCause(TException failure) {
    return IsomerException.describeFailure(
        failure.getCause() == null ? failure : failure.getCause());
  }

  @Override
  public void close() {
    idleConnections.forEach(MetastoreConnection::close);
    idleConnections.clear();
  }
}
