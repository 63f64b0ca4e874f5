package dev.isomer.cloud;

import static java.util.Objects.requireNonNull;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import java.io.UncheckedIOException;
import java.util.Set;

/**
 * A failed request to a cloud service. It replaces the library's exception instead of wrapping it,
 * because that can hold the request's URL and a response that echoes the credentials.
 */
public final class RequestFailure extends RuntimeException {
  private static final Set<Integer> TRANSIENT_STATUSES = Set.of(408, 429, 500, 502, 503, 504);
  private static final Set<Integer> THROTTLING_STATUSES = Set.of(429, 503);
  private static final Set<Integer> DENIED_STATUSES = Set.of(401, 403);
  private static final int UNAUTHORIZED = 401;
  private static final int NOT_FOUND = 404;

  private final int statusCode;
  private final ErrorCode code;
  private final String detail;
  private final String remedy;
  private int attemptCount;

  private RequestFailure(int statusCode, ErrorCode code, String detail, String remedy) {
    super(detail);
    this.statusCode = statusCode;
    this.code = code;
    this.detail = detail;
    this.remedy = remedy;
  }

  /** {@code deniedRemedy} applies to the statuses 401 and 403; 404 means a missing object. */
  public static RequestFailure ofResponse(int statusCode, String detail, String deniedRemedy) {
    if (DENIED_STATUSES.contains(statusCode)) {
      return new RequestFailure(statusCode, ErrorCode.ACCESS_DENIED, detail, deniedRemedy);
    } else if (TRANSIENT_STATUSES.contains(statusCode)) {
      return new RequestFailure(
          statusCode,
          ErrorCode.UNAVAILABLE,
          detail,
          THROTTLING_STATUSES.contains(statusCode)
              ? "Run the command again, with fewer requests at once if this persists."
              : "Run the command again when the service has recovered.");
    }
    return new RequestFailure(
        statusCode,
        statusCode == NOT_FOUND ? ErrorCode.FILE_MISSING : ErrorCode.FAILED,
        detail,
        "Check the address and the endpoint.");
  }

  /** For a missing bucket, container or queue, which must not be taken for a missing object. */
  public static RequestFailure ofMissingResource(String kind, String name) {
    return new RequestFailure(
        NOT_FOUND,
        ErrorCode.FAILED,
        "the " + kind + " " + name + " does not exist",
        "Check the " + kind + "'s name and the endpoint.");
  }

  /** For credentials that could not be obtained, so that no request was sent. */
  public static RequestFailure ofCredentials(String detail, String remedy) {
    return new RequestFailure(UNAUTHORIZED, ErrorCode.ACCESS_DENIED, detail, remedy);
  }

  /** For a connection failure or a timeout. Query strings are removed, since a SAS is one. */
  public static RequestFailure ofNoResponse(Exception failure) {
    Throwable cause = failure instanceof UncheckedIOException ? failure.getCause() : failure;
    return new RequestFailure(
        0,
        ErrorCode.UNAVAILABLE,
        IsomerException.describeFailure(requireNonNull(cause)).replaceAll("\\?\\S.*", ""),
        "Check the endpoint and the network, then run the command again.");
  }

  boolean isTransient() {
    return code == ErrorCode.UNAVAILABLE;
  }

  boolean isObjectMissing() {
    return code == ErrorCode.FILE_MISSING;
  }

  int getStatusCode() {
    return statusCode;
  }

  int getAttemptCount() {
    return attemptCount;
  }

  /** {@code request} is a clause such as "read gs://bucket/key". */
  public IsomerException toException(String request, int attemptCount) {
    this.attemptCount = attemptCount;
    return new IsomerException(
        isObjectMissing() ? ErrorCode.FAILED : code,
        "Could not " + request + ": " + detail + ".",
        remedy,
        this);
  }
}
