package dev.isomer.daemon;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.spi.format.ExportedMetadata;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The served catalog's requests that wait for a run of one table. Thread-safe. */
final class PendingLoads {
  /** The requests that preceded a run, and so may be answered with what it finds. */
  record Batch(List<CompletableFuture<ExportedMetadata>> requests) {
    boolean isEmpty() {
      return requests.isEmpty();
    }

    void completeRequests(ExportedMetadata metadata) {
      requests.forEach(request -> request.complete(metadata));
    }

    void failRequests(IsomerException error) {
      requests.forEach(request -> request.completeExceptionally(error));
    }
  }

  private final Set<CompletableFuture<ExportedMetadata>> requests = ConcurrentHashMap.newKeySet(1);

  /** The request is pending until anyone completes the result, as its timeout does. */
  // The caller handles the failure, and requests are compared by identity.
  @SuppressWarnings({"FutureReturnValueIgnored", "CollectionUndefinedEquality"})
  CompletableFuture<ExportedMetadata> addRequest() {
    CompletableFuture<ExportedMetadata> request = new CompletableFuture<>();
    requests.add(request);
    request.whenComplete((metadata, failure) -> requests.remove(request));
    return request;
  }

  Batch getBatch() {
    return new Batch(List.copyOf(requests));
  }

  /** Fails the requests of a table that is being closed. */
  void abortRequests(String table) {
    if (!requests.isEmpty()) {
      getBatch()
          .failRequests(
              new IsomerException(
                  ErrorCode.UNAVAILABLE,
                  "The daemon closed " + table + " during the load.",
                  "Try again."));
    }
  }
}
