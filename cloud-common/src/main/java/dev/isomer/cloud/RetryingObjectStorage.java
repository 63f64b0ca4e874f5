package dev.isomer.cloud;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.RetryPolicy;
import dev.isomer.cloud.http.HttpClientFactory;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.io.CloseMode;
import org.jspecify.annotations.Nullable;

/**
 * An object store whose library sends each request once. This class adds the connection pool, the
 * concurrency limit and retries with jittered exponential back-off.
 */
public abstract class RetryingObjectStorage extends ObjectStorage {
  public static final Duration INITIAL_BACKOFF = Duration.ofMillis(200);

  private static final int MAX_ATTEMPTS = 8;
  private static final int MAX_BACKOFF_FACTOR = 50;
  private static final double JITTER_FACTOR = 0.5;

  /** The most deletions in flight, which leaves permits for the commits of other tables. */
  private static final int DELETE_CONCURRENCY = 32;

  private final int concurrency;
  private final CloseableHttpClient httpClient;
  private final BucketLimiter limiter;
  private final FailsafeExecutor<Object> retryExecutor;
  private final ParallelExecutor deleteExecutor;

  protected RetryingObjectStorage(int concurrency, Duration initialBackoff) {
    super(concurrency);
    this.httpClient = HttpClientFactory.createClient(concurrency + STREAM_CONNECTIONS);
    this.limiter = new BucketLimiter(concurrency);
    this.deleteExecutor = new ParallelExecutor();
    this.concurrency = concurrency;
    this.retryExecutor =
        Failsafe.with(
            RetryPolicy.builder()
                .handleIf(e -> e instanceof RequestFailure failure && failure.isTransient())
                .withMaxAttempts(MAX_ATTEMPTS)
                .withBackoff(initialBackoff, initialBackoff.multipliedBy(MAX_BACKOFF_FACTOR))
                .withJitter(JITTER_FACTOR)
                .build());
  }

  /** Creates a view that shares the connections, threads and limits of {@code parent}. */
  protected RetryingObjectStorage(RetryingObjectStorage parent) {
    super(parent.concurrency);
    this.concurrency = parent.concurrency;
    this.httpClient = parent.httpClient;
    this.limiter = parent.limiter;
    this.retryExecutor = parent.retryExecutor;
    this.deleteExecutor = parent.deleteExecutor;
  }

  /** Classifies what the store's library threw. The result contains no credentials. */
  protected abstract RequestFailure translateFailure(
      StoreOperation operation, Location location, Exception failure);

  /** Sends one request, with the arguments of {@link #openDownload}. */
  protected abstract Download sendDownloadRequest(
      Location file, @Nullable String range, @Nullable String version) throws IOException;

  /** Sends one request. */
  protected abstract void sendDeleteRequest(Location file) throws IOException;

  protected final CloseableHttpClient getHttpClient() {
    return httpClient;
  }

  /** Throws {@link MissingFileException} if the object does not exist, but its bucket does. */
  public final <T> T send(StoreOperation operation, Location location, Callable<T> request) {
    AtomicInteger attemptCount = new AtomicInteger();
    try {
      return limiter.runWithPermit(
          location,
          () ->
              retryExecutor.get(
                  () -> {
                    attemptCount.incrementAndGet();
                    return sendOnce(operation, location, request);
                  }));
    } catch (RequestFailure | FailsafeException e) {
      RequestFailure failure =
          e instanceof RequestFailure translated ? translated : RequestFailure.ofNoResponse(e);
      throw failure.isObjectMissing() && operation != StoreOperation.WRITE
          ? new MissingFileException(location)
          : failure.toException(operation.describeRequest(location), attemptCount.get());
    }
  }

  private <T> T sendOnce(StoreOperation operation, Location location, Callable<T> request) {
    try {
      return request.call();
    } catch (IsomerException | RequestFailure e) {
      throw e;
    } catch (Exception e) {
      throw translateFailure(operation, location, e);
    }
  }

  /** Like {@link #send}, but returns empty for a missing object. */
  protected final <T> Optional<T> sendIfPresent(
      StoreOperation operation, Location location, Callable<T> request) {
    try {
      return Optional.of(send(operation, location, request));
    } catch (MissingFileException ignored) {
      return Optional.empty();
    }
  }

  @Override
  protected final Download openDownload(
      Location file, @Nullable String range, @Nullable String version) {
    return send(StoreOperation.READ, file, () -> sendDownloadRequest(file, range, version));
  }

  @Override
  protected final TailBytes fetchBytes(Location file, @Nullable String range) {
    return send(
        StoreOperation.READ,
        file,
        () -> {
          Download download = sendDownloadRequest(file, range, null);
          try (InputStream body = download.body()) {
            byte[] bytes = new byte[Math.toIntExact(download.length())];
            if (body.readNBytes(bytes, 0, bytes.length) < bytes.length) {
              throw new EOFException("the response ended early");
            }
            return new TailBytes(ByteBuffer.wrap(bytes), download.objectSize());
          }
        });
  }

  @Override
  public final void deleteFile(Location file) {
    sendIfPresent(
        StoreOperation.DELETE,
        file,
        () -> {
          sendDeleteRequest(file);
          return file;
        });
  }

  @Override
  public final void deleteFiles(List<Location> files) {
    deleteExecutor.forEach(files, DELETE_CONCURRENCY, this::deleteFile);
  }

  @Override
  protected final int getStatusCode(IsomerException failure) {
    return failure.getCause() instanceof RequestFailure cause ? cause.getStatusCode() : 0;
  }

  @Override
  protected final int getAttemptCount(IsomerException failure) {
    return failure.getCause() instanceof RequestFailure cause ? cause.getAttemptCount() : 0;
  }

  @Override
  public void close() {
    deleteExecutor.close();
    httpClient.close(CloseMode.GRACEFUL);
  }
}
