package dev.isomer.cloud;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.UnknownOutcomeException;
import java.util.Optional;
import java.util.UUID;

/**
 * Creates objects with a precondition. Each object carries a unique token, because the response
 * alone does not identify the writer: after a lost response, a retry collides with this client's
 * own write.
 */
record ConditionalWriter(ObjectStorage storage) {
  private static final int MAX_ATTEMPTS = 3;
  private static final int CONFLICT = 409;
  private static final int PRECONDITION_FAILED = 412;
  private static final int NOT_IMPLEMENTED = 501;

  boolean createIfAbsent(Location file, RequestBodyBuffer body) {
    String token = UUID.randomUUID().toString();
    for (int attempt = 1; ; attempt++) {
      try {
        storage.putIfAbsent(file, body, token);
        return true;
      } catch (IsomerException failure) {
        if (attempt == 1 && isDefinitelyNotWritten(failure)) {
          throw failure;
        }
        Optional<ObjectStorage.ObjectMetadata> existingObject = readBack(file);
        if (existingObject.isPresent()) {
          return token.equals(existingObject.get().writeToken());
        } else if (attempt == MAX_ATTEMPTS) {
          // A request without a response may still be applied.
          throw new UnknownOutcomeException(file, failure);
        }
      }
    }
  }

  private Optional<ObjectStorage.ObjectMetadata> readBack(Location file) {
    try {
      return storage.fetchMetadata(file);
    } catch (IsomerException e) {
      throw new UnknownOutcomeException(file, e);
    }
  }

  /** Returns whether no request was sent, or the store rejected the only attempt. */
  private boolean isDefinitelyNotWritten(IsomerException failure) {
    int status = storage.getStatusCode(failure);
    int attemptCount = storage.getAttemptCount(failure);
    boolean rejected = status / 100 == 4 && status != CONFLICT && status != PRECONDITION_FAILED;
    return attemptCount == 0 || status == NOT_IMPLEMENTED || (rejected && attemptCount == 1);
  }
}
