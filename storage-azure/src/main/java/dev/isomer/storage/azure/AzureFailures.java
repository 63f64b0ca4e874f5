package dev.isomer.storage.azure;

import com.azure.core.exception.ClientAuthenticationException;
import com.azure.core.exception.HttpResponseException;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpResponse;
import dev.isomer.cloud.RequestFailure;
import dev.isomer.model.IsomerException;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Classifies failures by status and error code; the body of an error can echo the signature. */
final class AzureFailures {
  private static final HttpHeaderName ERROR_CODE = HttpHeaderName.fromString("x-ms-error-code");
  private static final Set<String> MISSING_RESOURCE_CODES =
      Set.of("ContainerNotFound", "FilesystemNotFound", "WorkspaceNotFound", "QueueNotFound");
  private static final int FORBIDDEN = 403;

  private AzureFailures() {}

  /** What a request addressed, and the role and the SAS permissions that it needs. */
  record Resource(String kind, String name, String role, String sasPermissions) {}

  static HttpResponse requireSuccess(HttpResponse response) {
    if (response.getStatusCode() / 100 != 2) {
      throw new HttpResponseException("HTTP status " + response.getStatusCode(), response);
    }
    return response;
  }

  static RequestFailure translate(Exception failure, Resource resource, AccountSettings settings) {
    if (failure instanceof ClientAuthenticationException) {
      return RequestFailure.ofCredentials(
          "no Azure credentials were found or accepted ("
              + IsomerException.describeFailure(failure)
              + ")",
          "Set AZURE_STORAGE_CONNECTION_STRING, or sign in with az login or a managed identity.");
    }
    if (!(failure instanceof HttpResponseException rejection) || rejection.getResponse() == null) {
      return RequestFailure.ofNoResponse(failure);
    }
    int status = rejection.getResponse().getStatusCode();
    String code =
        Objects.requireNonNullElse(
            rejection.getResponse().getHeaders().getValue(ERROR_CODE), "HTTP status " + status);
    Optional<Instant> sasExpiry = settings.findPastSasExpiry();
    if (MISSING_RESOURCE_CODES.contains(code)) {
      return RequestFailure.ofMissingResource(resource.kind(), resource.name());
    } else if (status == FORBIDDEN && sasExpiry.isPresent()) {
      return RequestFailure.ofResponse(
          status,
          "the SAS expired at " + sasExpiry.get(),
          "Set a new SAS, then run the command again.");
    }
    return RequestFailure.ofResponse(
        status,
        code,
        "Check that the credentials are current and have the role %s, or the SAS permissions %s, and that the account's firewall allows this host."
            .formatted(resource.role(), resource.sasPermissions()));
  }
}
