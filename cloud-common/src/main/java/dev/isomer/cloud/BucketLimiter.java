package dev.isomer.cloud;

import dev.isomer.model.Location;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * Limits the requests in flight for each bucket, so that one that does not respond cannot take the
 * permits of the others.
 */
public final class BucketLimiter {
  private final Map<String, Semaphore> permitsByBucket = new ConcurrentHashMap<>();
  private final int concurrency;

  public BucketLimiter(int concurrency) {
    this.concurrency = concurrency;
  }

  public <T> T runWithPermit(Location location, Supplier<T> request) {
    Semaphore permits =
        permitsByBucket.computeIfAbsent(location.getBucket(), bucket -> new Semaphore(concurrency));
    permits.acquireUninterruptibly();
    try {
      return request.get();
    } finally {
      permits.release();
    }
  }
}
