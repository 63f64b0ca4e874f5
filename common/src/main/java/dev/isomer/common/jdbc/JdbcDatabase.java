package dev.isomer.common.jdbc;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs transactions on one database. Connections to a server are reused; a file is open only during
 * a transaction, since it may be replaced and an open DuckDB file blocks writers. Thread-safe.
 */
public final class JdbcDatabase implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 8;
  private static final int VALIDATION_TIMEOUT_SECONDS = 5;
  private static final int MAX_LOCK_ATTEMPTS = 20;
  private static final Duration LOCK_RETRY_INTERVAL = Duration.ofMillis(250);

  /** The body of a transaction. */
  public interface Transaction<T> {
    T run(SqlSession session) throws SQLException;
  }

  private final JdbcUrl url;
  private final String passwordVariable;
  private final Semaphore permits = new Semaphore(MAX_CONNECTIONS);
  private final Deque<Connection> idleConnections = new ConcurrentLinkedDeque<>();

  /** Does not connect. Errors name {@code passwordVariable} as the source of the password. */
  public JdbcDatabase(JdbcUrl url, String passwordVariable) {
    this.url = url;
    this.passwordVariable = passwordVariable;
  }

  public JdbcUrl getUrl() {
    return url;
  }

  /**
   * Runs {@code transaction} on one consistent snapshot.
   *
   * @param operation completes "Could not", as in "look up sql:sales.orders"
   */
  public <T> T runQueries(String operation, Transaction<T> transaction) {
    return runTransaction(operation, Connection.TRANSACTION_REPEATABLE_READ, transaction);
  }

  /** Commits one statement, and returns the number of changed rows. */
  public int runUpdate(String operation, String sql, Object... parameters) {
    // At this level, an update that loses a race changes no row instead of failing.
    return runTransaction(
        operation,
        Connection.TRANSACTION_READ_COMMITTED,
        session -> session.executeUpdate(sql, parameters));
  }

  private <T> T runTransaction(String operation, int isolationLevel, Transaction<T> transaction) {
    boolean isServer = url.dialect() == JdbcUrl.Dialect.POSTGRESQL;
    permits.acquireUninterruptibly();
    try {
      Connection connection = acquireConnection();
      boolean isReusable = false;
      try {
        if (isServer) {
          connection.setTransactionIsolation(isolationLevel);
        }
        connection.setAutoCommit(false);
        T result = transaction.run(new SqlSession(connection, url.dialect()));
        connection.commit();
        isReusable = isServer;
        return result;
      } finally {
        if (isReusable) {
          idleConnections.push(connection);
        } else {
          closeQuietly(connection);
        }
      }
    } catch (SQLException e) {
      throw translateException(operation, e);
    } finally {
      permits.release();
    }
  }

  private Connection acquireConnection() throws SQLException {
    for (Connection idle = idleConnections.poll(); idle != null; idle = idleConnections.poll()) {
      if (idle.isValid(VALIDATION_TIMEOUT_SECONDS)) {
        return idle;
      }
      closeQuietly(idle);
    }
    for (int attempt = 1; ; attempt++) {
      try {
        return JdbcDrivers.openConnection(url);
      } catch (SQLException e) {
        if (!JdbcDrivers.isFileLocked(e) || attempt == MAX_LOCK_ATTEMPTS) {
          throw e;
        }
        LockSupport.parkNanos(LOCK_RETRY_INTERVAL.toNanos());
      }
    }
  }

  private IsomerException translateException(String operation, SQLException failure) {
    ErrorCode code = JdbcDrivers.classifyFailure(url.dialect(), failure);
    String remedy;
    if (JdbcDrivers.isFileLocked(failure)) {
      remedy = "Close the process that has the file open for writing, then run the command again.";
    } else if (code == ErrorCode.ACCESS_DENIED) {
      remedy = "Check the user, " + passwordVariable + " and the database's permissions.";
    } else if (code == ErrorCode.UNAVAILABLE) {
      remedy = "Check the address and the database's health, then run the command again.";
    } else {
      remedy = "Check that this database holds the catalog.";
    }
    String detail = IsomerException.describeFailure(failure).replaceFirst("\\.$", "");
    return new IsomerException(
        code, "Could not " + operation + " in " + url + ": " + detail + ".", remedy, failure);
  }

  private static void closeQuietly(Connection connection) {
    try {
      connection.close();
    } catch (SQLException ignored) {
      // The transaction has already committed or failed.
    }
  }

  @Override
  public void close() {
    for (Connection idle = idleConnections.poll(); idle != null; idle = idleConnections.poll()) {
      closeQuietly(idle);
    }
  }
}
