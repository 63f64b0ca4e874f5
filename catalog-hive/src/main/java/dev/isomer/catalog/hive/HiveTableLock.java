package dev.isomer.catalog.hive;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.isomer.catalog.hive.FieldIds.Lock;
import dev.isomer.catalog.hive.FieldIds.LockRequest;
import dev.isomer.catalog.hive.MetastoreException.Kind;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The exclusive table lock that Iceberg's Hive clients also take for a commit. It is held for one
 * read and one write, so it needs no heartbeat.
 *
 * @param timeout how long to wait for the lock. Another Isomer's lock that has had no heartbeat for
 *     two thirds of it is released, since not every metastore expires the locks of dead clients.
 */
record HiveTableLock(HiveTable table, Duration timeout) {
  static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(90);

  private static final Logger LOGGER = LoggerFactory.getLogger(HiveTableLock.class);
  private static final String AGENT = "Isomer";
  private static final int TYPE_EXCLUSIVE = 3;
  private static final int LEVEL_TABLE = 2;
  private static final int STATE_ACQUIRED = 1;

  /**
   * The table must exist: Hive 2.3 puts the names of a lock request into SQL without escaping.
   *
   * @param action receives false if the metastore has no locks
   */
  void runLocked(Consumer<Boolean> action) {
    Optional<ThriftStruct> response = requestLock();
    try {
      response.filter(lock -> !isAcquired(lock)).ifPresent(this::waitUntilAcquired);
      action.accept(response.isPresent());
    } finally {
      response.ifPresent(this::releaseLock);
    }
  }

  /** Returns empty if the metastore has no lock tables, as after {@code autoCreateAll}. */
  Optional<ThriftStruct> requestLock() {
    ThriftStruct component =
        ThriftStruct.of(TYPE_EXCLUSIVE, LEVEL_TABLE, table.getDatabaseName(), table.getName());
    ThriftStruct request =
        ThriftStruct.EMPTY
            .with(LockRequest.COMPONENTS, ThriftStruct.toStructList(List.of(component)))
            .with(LockRequest.USER, replaceUnsafeCharacters(table.client().getUserName()))
            .with(
                LockRequest.HOST,
                replaceUnsafeCharacters(
                    Objects.requireNonNullElse(System.getenv("HOSTNAME"), "unknown")))
            .with(LockRequest.AGENT, AGENT);
    try {
      return Optional.of(table.client().callForStruct(MetastoreMethod.LOCK, request));
    } catch (MetastoreException e) {
      LOGGER.debug("The Hive Metastore cannot lock {}: {}", table.identifier(), e.getMessage());
      return Optional.empty();
    }
  }

  private static String replaceUnsafeCharacters(String name) {
    return name.replaceAll("[^\\w.@-]", "_");
  }

  private static boolean isAcquired(ThriftStruct response) {
    return response.getLong(Lock.RESPONSE_STATE) == STATE_ACQUIRED;
  }

  private void waitUntilAcquired(ThriftStruct response) {
    long lockId = response.getLong(Lock.ID);
    RetryPolicy<Boolean> policy =
        RetryPolicy.<Boolean>builder()
            .handleResult(false)
            .abortOn(RuntimeException.class)
            .withMaxAttempts(-1)
            .withMaxDuration(timeout)
            .withBackoff(Duration.ofMillis(20), Duration.ofSeconds(2))
            .build();
    if (!Failsafe.with(policy).get(() -> pollLock(lockId))) {
      throw new IsomerException(
          ErrorCode.CONFLICT,
          "Another client has held a lock on %s for %d seconds."
              .formatted(table.identifier(), timeout.toSeconds()),
          "Run the command again. If that client has died, remove its lock; SHOW LOCKS lists it.");
    }
  }

  /** Returns whether the lock is acquired. Each poll is also its heartbeat. */
  private boolean pollLock(long lockId) {
    MetastoreClient client = table.client();
    if (isAcquired(client.callForStruct(MetastoreMethod.CHECK_LOCK, ThriftStruct.of(lockId)))) {
      return true;
    }
    ThriftStruct request = ThriftStruct.of(table.getDatabaseName(), table.getName());
    List<ThriftStruct> locks =
        client.callForStruct(MetastoreMethod.SHOW_LOCKS, request).getStructs(1);
    // The latest heartbeat gives the metastore's time, from which the local clock may differ.
    long now = locks.stream().mapToLong(lock -> lock.getLong(Lock.LAST_HEARTBEAT)).max().orElse(0);
    long expiryTime = now - timeout.toMillis() * 2 / 3;
    locks.stream()
        .filter(lock -> lock.getString(Lock.AGENT).equals(AGENT))
        .filter(lock -> lock.getLong(Lock.LAST_HEARTBEAT) < expiryTime)
        .forEach(this::releaseLock);
    return false;
  }

  /** A failure must not hide the outcome of the write, and the next writer expires the lock. */
  private void releaseLock(ThriftStruct lock) {
    try {
      table.client().call(MetastoreMethod.UNLOCK, ThriftStruct.of(lock.getLong(Lock.ID)));
    } catch (MetastoreException | IsomerException e) {
      if (!(e instanceof MetastoreException rejection && rejection.hasKind(Kind.NOT_FOUND))) {
        LOGGER.warn("Could not release a lock on {}: {}", table.identifier(), e.getMessage());
      }
    }
  }
}
