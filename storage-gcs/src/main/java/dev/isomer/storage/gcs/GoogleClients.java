package dev.isomer.storage.gcs;

import com.google.api.client.googleapis.json.GoogleJsonResponseException;
import com.google.api.client.googleapis.services.AbstractGoogleClient;
import com.google.api.client.http.HttpRequest;
import com.google.api.client.http.HttpRequestInitializer;
import com.google.api.client.http.HttpResponseException;
import com.google.auth.Credentials;
import com.google.auth.Retryable;
import com.google.auth.http.HttpCredentialsAdapter;
import com.google.auth.oauth2.GoogleCredentials;
import dev.isomer.cloud.Environment;
import dev.isomer.cloud.RequestFailure;
import dev.isomer.cloud.http.HttpClientFactory;
import dev.isomer.model.IsomerException;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Client configuration and error translation shared by Cloud Storage and Pub/Sub. */
final class GoogleClients {
  private static final String SCOPE = "https://www.googleapis.com/auth/cloud-platform";
  private static final String CREDENTIALS_REMEDY =
      "Set GOOGLE_APPLICATION_CREDENTIALS, or run gcloud auth application-default login.";
  private static final int UNAUTHORIZED = 401;

  private GoogleClients() {}

  /**
   * Returns a fixed token if one is set, no credentials for an emulator, and otherwise Application
   * Default Credentials, which are looked up at the first request.
   */
  static HttpRequestInitializer createAuthorizer(Environment environment, String emulatorVariable) {
    Optional<String> token = environment.findVariable("GOOGLE_OAUTH_ACCESS_TOKEN");
    if (token.isPresent()) {
      return request -> request.getHeaders().setAuthorization("Bearer " + token.get());
    } else if (environment.findVariable(emulatorVariable).isPresent()) {
      return request -> {};
    }
    return createAuthorizer(() -> GoogleCredentials.getApplicationDefault().createScoped(SCOPE));
  }

  /** Loads credentials, for example from a file or the metadata server. */
  interface CredentialsLoader {
    Credentials loadCredentials() throws IOException;
  }

  static HttpRequestInitializer createAuthorizer(CredentialsLoader loader) {
    return new HttpRequestInitializer() {
      private @Nullable HttpCredentialsAdapter adapter;

      @Override
      public void initialize(HttpRequest request) throws IOException {
        try {
          getAdapter().initialize(request);
        } catch (IOException e) {
          if (e instanceof Retryable retryable && retryable.isRetryable()) {
            throw e;
          }
          throw RequestFailure.ofCredentials(
              "no Google credentials were found or accepted ("
                  + IsomerException.describeFailure(e)
                  + ")",
              CREDENTIALS_REMEDY);
        }
      }

      private synchronized HttpCredentialsAdapter getAdapter() throws IOException {
        if (adapter == null) {
          adapter = new HttpCredentialsAdapter(loader.loadCredentials());
        }
        return adapter;
      }
    };
  }

  /** {@code endpoint} is a URL, or the host and port of an emulator without TLS. */
  static void configureClient(
      AbstractGoogleClient.Builder builder,
      HttpRequestInitializer authorizer,
      Optional<String> endpoint) {
    endpoint.ifPresent(url -> builder.setRootUrl(url.contains("://") ? url : "http://" + url));
    builder
        .setApplicationName("isomer")
        .setHttpRequestInitializer(
            request -> {
              // The one retry repeats a request with a new token after a 401.
              request
                  .setNumberOfRetries(1)
                  .setFollowRedirects(false)
                  .setLoggingEnabled(false)
                  .setConnectTimeout((int) HttpClientFactory.CONNECT_TIMEOUT.toMillis())
                  .setReadTimeout((int) HttpClientFactory.READ_TIMEOUT.toMillis());
              authorizer.initialize(request);
            });
  }

  /** Returns the service's message, without the request's URL that the exception's own contains. */
  static String getErrorMessage(HttpResponseException failure) {
    String message =
        failure instanceof GoogleJsonResponseException json && json.getDetails() != null
            ? json.getDetails().getMessage()
            : failure.getContent();
    String status = "HTTP status " + failure.getStatusCode();
    return message == null || message.isBlank()
        ? status
        : status + " (" + message.strip().lines().findFirst().orElseThrow() + ")";
  }

  static RequestFailure translateFailure(Exception failure, String permissions) {
    if (!(failure instanceof HttpResponseException rejection)) {
      return RequestFailure.ofNoResponse(failure);
    }
    return RequestFailure.ofResponse(
        rejection.getStatusCode(),
        getErrorMessage(rejection),
        rejection.getStatusCode() == UNAUTHORIZED
            ? "Renew the Google credentials, which are invalid or have expired."
            : "Grant " + permissions + " to these credentials.");
  }
}
