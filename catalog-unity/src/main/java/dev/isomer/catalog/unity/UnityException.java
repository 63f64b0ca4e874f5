package dev.isomer.catalog.unity;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;

/** An error response of the server. */
final class UnityException extends IsomerException {
  private final int status;
  private final String errorType;

  /** {@code errorType} is empty if the response is not in either API's error format. */
  UnityException(String operation, int status, String errorType, String message) {
    super(
        classifyStatus(status, errorType),
        "Could not %s: %s.".formatted(operation, message.replaceFirst("\\.$", "")),
        selectRemedy(classifyStatus(status, errorType), status, errorType));
    this.status = status;
    this.errorType = errorType;
  }

  private static ErrorCode classifyStatus(int status, String errorType) {
    // The REST API reports an existing table with status 400.
    if (status == 409 || errorType.endsWith("ALREADY_EXISTS")) {
      return ErrorCode.CONFLICT;
    } else if (status == 401 || status == 403) {
      return ErrorCode.ACCESS_DENIED;
    }
    return status == 429 || (status >= 500 && status != 501)
        ? ErrorCode.UNAVAILABLE
        : ErrorCode.FAILED;
  }

  private static String selectRemedy(ErrorCode code, int status, String errorType) {
    if (code == ErrorCode.ACCESS_DENIED) {
      return "Check ISOMER_UNITY_TOKEN, and the privileges that the catalog grants it.";
    } else if (status == 404 && !errorType.isEmpty()) {
      return "Check the name. Isomer creates no catalogs or schemas.";
    }
    return "Check --unity-uri and the catalog's health, then run the command again.";
  }

  /** False for the 404 of a server that is not a Unity Catalog, or lacks the endpoint. */
  boolean isMissingObject() {
    return status == 404 && !isMissingEndpoint();
  }

  boolean isMissingEndpoint() {
    return status == 501
        || (status == 404 && (errorType.isEmpty() || errorType.equals("ENDPOINT_NOT_FOUND")));
  }

  boolean isInvalidRequest() {
    return status == 400 && getCode() == ErrorCode.FAILED;
  }
}
