package dev.isomer.storage.s3;

import dev.isomer.aws.AwsClients;
import dev.isomer.cloud.BucketLimiter;
import dev.isomer.cloud.StoreOperation;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.RefusedException;
import dev.isomer.model.io.FileAccess;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.option.OptionValues;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * Sends S3 requests under a concurrency limit for each bucket, applies the user's options, and
 * translates errors.
 */
final class S3RequestExecutor {
  private final S3Client client;
  private final OptionValues options;
  private final BucketLimiter limiter;
  private final Optional<FileAccess.KmsEncrypted> writeKey;

  S3RequestExecutor(S3Client client, OptionValues options) {
    this(
        client,
        options,
        new BucketLimiter(options.get(S3StoragePlugin.CONCURRENCY).orElseThrow()),
        options
            .get(S3StoragePlugin.KMS_KEY)
            .map(keyId -> new FileAccess.KmsEncrypted("aws:kms", keyId)));
  }

  private S3RequestExecutor(
      S3Client client,
      OptionValues options,
      BucketLimiter limiter,
      Optional<FileAccess.KmsEncrypted> writeKey) {
    this.client = client;
    this.options = options;
    this.limiter = limiter;
    this.writeKey = writeKey;
  }

  <T> T send(StoreOperation operation, Location location, Function<S3Client, T> request) {
    if (location.getBucket().endsWith("--x-s3")) {
      throw new RefusedException(
          location.getBucket() + " is a directory bucket, which cannot list keys in order.",
          "Keep the table in a general purpose bucket.");
    }
    if (location.getBucket().endsWith("--table-s3")) {
      checkTableBucketRequest(operation, location);
    }
    try {
      return limiter.runWithPermit(location, () -> request.apply(client));
    } catch (SdkException e) {
      throw operation == StoreOperation.READ && e instanceof NoSuchKeyException
          ? new MissingFileException(location)
          : AwsClients.translateException(
              operation.describeRequest(location), getPermissions(operation), e);
    }
  }

  /** S3 Tables has no listing or deletion, and removes the files that its table does not list. */
  private static void checkTableBucketRequest(StoreOperation operation, Location location) {
    if (operation != StoreOperation.READ) {
      throw new IsomerException(
          ErrorCode.ACCESS_DENIED,
          "Could not " + operation.describeRequest(location) + ": it is in S3 Tables.",
          "Name the table in its REST catalog, and keep its targets in a general purpose bucket.");
    } else if (location.getKey().startsWith(FormatPlugin.MANAGED_DIRECTORY + "/")) {
      // Without permission to list, a missing file can be reported as a denied one.
      throw new MissingFileException(location);
    }
  }

  /** Requests under the same limit through another client. */
  S3RequestExecutor withClient(S3Client newClient) {
    return new S3RequestExecutor(newClient, options, limiter, writeKey);
  }

  private static String getPermissions(StoreOperation operation) {
    return switch (operation) {
      case READ -> "s3:GetObject and s3:ListBucket";
      case LIST -> "s3:ListBucket";
      case WRITE -> "s3:PutObject";
      case DELETE -> "s3:DeleteObject";
    };
  }

  /** Returns the HTTP status of an exception from {@link #send}, or 0 if there was no response. */
  static int getStatusCode(IsomerException failure) {
    return failure.getCause() instanceof S3Exception s3Exception ? s3Exception.statusCode() : 0;
  }

  Optional<HeadObjectResponse> fetchObjectMetadata(Location file) {
    try {
      return Optional.of(
          send(
              StoreOperation.READ,
              file,
              s3 ->
                  s3.headObject(
                      builder ->
                          builder
                              .bucket(file.getBucket())
                              .key(file.getKey())
                              .requestPayer(getRequestPayer()))));
    } catch (MissingFileException ignored) {
      return Optional.empty();
    }
  }

  void deleteObject(Location file) {
    send(
        StoreOperation.DELETE,
        file,
        s3 ->
            s3.deleteObject(
                builder ->
                    builder
                        .bucket(file.getBucket())
                        .key(file.getKey())
                        .requestPayer(getRequestPayer())));
  }

  GetObjectRequest.Builder newGetRequest(Location file) {
    return GetObjectRequest.builder()
        .bucket(file.getBucket())
        .key(file.getKey())
        .requestPayer(getRequestPayer());
  }

  PutObjectRequest.Builder newPutRequest(Location file) {
    return PutObjectRequest.builder()
        .bucket(file.getBucket())
        .key(file.getKey())
        .requestPayer(getRequestPayer())
        .serverSideEncryption(getServerSideEncryption())
        .ssekmsKeyId(writeKey.map(FileAccess.KmsEncrypted::keyId).orElse(null));
  }

  CreateMultipartUploadRequest.Builder newMultipartUploadRequest(Location file) {
    return CreateMultipartUploadRequest.builder()
        .bucket(file.getBucket())
        .key(file.getKey())
        .requestPayer(getRequestPayer())
        .serverSideEncryption(getServerSideEncryption())
        .ssekmsKeyId(writeKey.map(FileAccess.KmsEncrypted::keyId).orElse(null));
  }

  /** Empty without a request if the options name a key, since that key applies to every write. */
  Optional<FileAccess> readAccess(Location file) {
    if (options.get(S3StoragePlugin.KMS_KEY).isPresent()) {
      return Optional.empty();
    }
    return fetchObjectMetadata(file)
        .map(
            head ->
                head.ssekmsKeyId() == null
                    ? new FileAccess.BucketDefault()
                    : new FileAccess.KmsEncrypted(
                        head.serverSideEncryptionAsString(), head.ssekmsKeyId()));
  }

  /** Requests under the same limit whose writes use {@code key}, unless the options name one. */
  S3RequestExecutor withEncryption(FileAccess.KmsEncrypted key) {
    return options.get(S3StoragePlugin.KMS_KEY).isPresent()
        ? this
        : new S3RequestExecutor(client, options, limiter, Optional.of(key));
  }

  @Nullable String getRequestPayer() {
    return options.isSet(S3StoragePlugin.REQUESTER_PAYS) ? "requester" : null;
  }

  private @Nullable String getServerSideEncryption() {
    return writeKey.map(FileAccess.KmsEncrypted::algorithm).orElse(null);
  }
}
