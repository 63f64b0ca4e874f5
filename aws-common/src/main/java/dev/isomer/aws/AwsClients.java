package dev.isomer.aws;

import dev.isomer.cloud.http.ProxyRoutePlanner;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;
import software.amazon.awssdk.profiles.ProfileFileSupplier;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;

/** Client configuration and error translation shared by all AWS services. */
public final class AwsClients {
  private static final int MAX_ATTEMPTS = 8;
  public static final Duration INITIAL_BACKOFF = Duration.ofMillis(100);
  private static final int MAX_BACKOFF_FACTOR = 100;
  private static final Set<String> EXPIRED_CREDENTIAL_CODES =
      Set.of("ExpiredToken", "ExpiredTokenException", "TokenRefreshRequired");
  private static final Set<String> INVALID_CREDENTIAL_CODES =
      Set.of(
          "InvalidAccessKeyId",
          "InvalidToken",
          "SignatureDoesNotMatch",
          "InvalidSignatureException",
          "UnrecognizedClientException");

  private AwsClients() {}

  /** Returns the default provider chain, which also reloads keys rotated in the profile files. */
  public static AwsCredentialsProvider createCredentialsProvider() {
    return DefaultCredentialsProvider.builder()
        .profileFile(ProfileFileSupplier.defaultSupplier())
        .build();
  }

  public static SdkHttpClient.Builder<?> newHttpClientBuilder(int maxConnections) {
    Apache5HttpClient.Builder builder = Apache5HttpClient.builder().maxConnections(maxConnections);
    ProxyRoutePlanner.findPlanner()
        .ifPresent(
            planner ->
                // The SDK rejects a route planner if it finds a proxy itself.
                builder
                    .proxyConfiguration(
                        ProxyConfiguration.builder()
                            .useEnvironmentVariableValues(false)
                            .useSystemPropertyValues(false)
                            .build())
                    .httpRoutePlanner(planner)
                    .credentialsProvider(planner));
    return builder;
  }

  /** Returns the region from the SDK's default chain: environment, profile or instance metadata. */
  public static Optional<Region> findRegion() {
    try {
      return Optional.of(new DefaultAwsRegionProviderChain().getRegion());
    } catch (SdkClientException ignored) {
      return Optional.empty();
    }
  }

  /** Jittered exponential back-off, four times as long after throttling. */
  public static RetryStrategy createRetryStrategy(Duration initialBackoff) {
    Duration maxBackoff = initialBackoff.multipliedBy(MAX_BACKOFF_FACTOR);
    return AwsRetryStrategy.standardRetryStrategy().toBuilder()
        .maxAttempts(MAX_ATTEMPTS)
        // One burst of throttled footer reads would exhaust the circuit breaker's tokens and fail
        // the sync.
        .circuitBreakerEnabled(false)
        .backoffStrategy(BackoffStrategy.exponentialDelay(initialBackoff, maxBackoff))
        .throttlingBackoffStrategy(
            BackoffStrategy.exponentialDelay(initialBackoff.multipliedBy(4), maxBackoff))
        .build();
  }

  /**
   * Translates an SDK exception. Only the service's error code and message are kept, because the
   * rest of an error response can echo the request's credentials.
   *
   * @param operation the failed operation, such as "read s3://bucket/key"
   * @param permissions the IAM actions that it requires
   */
  public static IsomerException translateException(
      String operation, String permissions, SdkException failure) {
    String detail = IsomerException.describeFailure(failure);
    String remedy = "Check the endpoint and the network, then run the command again.";
    ErrorCode category = ErrorCode.UNAVAILABLE;
    if (failure instanceof AwsServiceException serviceException) {
      String code = getErrorCode(serviceException);
      String message =
          serviceException.awsErrorDetails() == null
              ? null
              : serviceException.awsErrorDetails().errorMessage();
      detail = message == null ? code : code + " (" + message.strip() + ")";
      remedy = getRemedy(serviceException, code, permissions);
      category = classifyFailure(serviceException, code);
    } else if (detail.contains("Unable to load credentials")) {
      category = ErrorCode.ACCESS_DENIED;
      detail = "no AWS credentials were found";
      remedy = "Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.";
    }
    return new IsomerException(
        category, "Could not " + operation + ": " + detail + ".", remedy, failure);
  }

  private static ErrorCode classifyFailure(AwsServiceException failure, String code) {
    if (failure.isThrottlingException()
        || failure.statusCode() >= 500
        || code.startsWith("RequestTimeout")) {
      return ErrorCode.UNAVAILABLE;
    } else if (code.equals("ConcurrentModificationException") || failure.statusCode() == 409) {
      return ErrorCode.CONFLICT;
    }
    boolean isDenied =
        failure.statusCode() == 403
            || code.startsWith("AccessDenied")
            || EXPIRED_CREDENTIAL_CODES.contains(code)
            || INVALID_CREDENTIAL_CODES.contains(code);
    return isDenied ? ErrorCode.ACCESS_DENIED : ErrorCode.FAILED;
  }

  /** The service's name for an error, or its HTTP status where the response had no body. */
  public static String getErrorCode(AwsServiceException failure) {
    String code = failure.awsErrorDetails() == null ? null : failure.awsErrorDetails().errorCode();
    return code == null ? "HTTP status " + failure.statusCode() : code;
  }

  private static String getRemedy(AwsServiceException failure, String code, String permissions) {
    if (EXPIRED_CREDENTIAL_CODES.contains(code)) {
      return "Renew the AWS credentials, which have expired, then run the command again.";
    } else if (INVALID_CREDENTIAL_CODES.contains(code)) {
      return "Check the AWS credentials and the profile in use.";
    } else if (failure.statusCode() == 403 || code.startsWith("AccessDenied")) {
      return "Allow " + permissions + " for these credentials, and check that they are current.";
    } else if (code.equals("NoSuchBucket")) {
      return "Check the bucket's name and the endpoint.";
    } else if (failure.isThrottlingException()) {
      return "Run the command again, with fewer requests at once if this persists.";
    } else if (failure.statusCode() >= 500) {
      return "Run the command again when the service has recovered.";
    }
    return "Check the region, the endpoint, and that the AWS credentials have not expired.";
  }
}
