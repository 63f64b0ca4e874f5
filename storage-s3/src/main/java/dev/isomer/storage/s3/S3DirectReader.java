package dev.isomer.storage.s3;

import dev.isomer.cloud.ObjectStorage;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage.TailBytes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/**
 * Reads footers using only the SDK's signer and HTTP client, because the SDK's request pipeline
 * costs more than the rest of a first sync. It reuses the endpoint and region of a read by the full
 * client, and falls back to that client on any unsuccessful response.
 */
final class S3DirectReader implements ExecutionInterceptor {
  private static final int PARTIAL_CONTENT = 206;
  private static final Pattern SIGNING_REGION = Pattern.compile("/([\\w-]+)/s3/aws4_request");

  /** The path of {@code root} is the prefix that precedes an object key. */
  private record BucketEndpoint(SdkHttpRequest root, String region) {}

  private final SdkHttpClient httpClient;
  private final AwsCredentialsProvider credentials;
  private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();
  private final Map<String, BucketEndpoint> endpointsByBucket = new ConcurrentHashMap<>();

  S3DirectReader(SdkHttpClient httpClient, AwsCredentialsProvider credentials) {
    this.httpClient = httpClient;
    this.credentials = credentials;
  }

  @Override
  public void afterExecution(Context.AfterExecution context, ExecutionAttributes attributes) {
    if (context.request() instanceof GetObjectRequest getRequest) {
      SdkHttpRequest httpRequest = context.httpRequest();
      String path = httpRequest.encodedPath();
      String key = SdkHttpUtils.urlEncodeIgnoreSlashes(getRequest.key());
      Matcher region =
          SIGNING_REGION.matcher(httpRequest.firstMatchingHeader("Authorization").orElse(""));
      if (path.endsWith("/" + key) && region.find()) {
        SdkHttpRequest.Builder root =
            SdkHttpRequest.builder()
                .method(SdkHttpMethod.GET)
                .protocol(httpRequest.protocol())
                .host(httpRequest.host())
                .port(httpRequest.port())
                .encodedPath(path.substring(0, path.length() - key.length()));
        if (getRequest.requestPayerAsString() != null) {
          root.putHeader("x-amz-request-payer", getRequest.requestPayerAsString());
        }
        endpointsByBucket.put(
            getRequest.bucket(), new BucketEndpoint(root.build(), region.group(1)));
      }
    }
  }

  /** Returns empty if the caller must fall back to the full client. */
  Optional<TailBytes> readTail(Location file, int length) {
    BucketEndpoint endpoint = endpointsByBucket.get(file.getBucket());
    if (endpoint == null) {
      return Optional.empty();
    }
    SdkHttpRequest request =
        endpoint.root().toBuilder()
            .encodedPath(
                endpoint.root().encodedPath() + SdkHttpUtils.urlEncodeIgnoreSlashes(file.getKey()))
            .putHeader("Range", "bytes=-" + length)
            .build();
    try {
      HttpExecuteResponse response =
          httpClient
              .prepareRequest(
                  HttpExecuteRequest.builder().request(signRequest(request, endpoint)).build())
              .call();
      try (InputStream body =
          response
              .responseBody()
              .map(InputStream.class::cast)
              .orElseGet(InputStream::nullInputStream)) {
        if (response.httpResponse().statusCode() != PARTIAL_CONTENT) {
          return Optional.empty();
        }
        TailBytes tail =
            createTail(
                body.readNBytes(length),
                response.httpResponse().firstMatchingHeader("Content-Range").orElse(null));
        return Optional.of(tail)
            .filter(
                candidate ->
                    candidate.bytes().remaining() == Math.min(length, candidate.fileSize()));
      }
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  static TailBytes createTail(byte[] bytes, @Nullable String contentRange) {
    return new TailBytes(
        ByteBuffer.wrap(bytes), ObjectStorage.parseObjectSize(contentRange, bytes.length));
  }

  private SdkHttpRequest signRequest(SdkHttpRequest request, BucketEndpoint endpoint) {
    return signer
        .sign(
            signing ->
                signing
                    .identity(credentials.resolveCredentials())
                    .request(request)
                    .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                    .putProperty(AwsV4HttpSigner.REGION_NAME, endpoint.region())
                    .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                    .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false))
        .request();
  }
}
