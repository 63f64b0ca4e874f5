package dev.isomer.storage.s3;

import dev.isomer.aws.AwsClients;
import dev.isomer.cloud.ObjectStorage;
import dev.isomer.cloud.RequestBodyBuffer;
import dev.isomer.cloud.StoreOperation;
import dev.isomer.cloud.Upload;
import dev.isomer.cloud.UploadOutputStream;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.UnknownOutcomeException;
import dev.isomer.model.io.FileAccess;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.storage.CredentialsAwareStorage;
import dev.isomer.spi.storage.StorageCredentials;
import java.io.OutputStream;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.S3ServiceClientConfiguration;
import software.amazon.awssdk.services.s3.endpoints.S3EndpointProvider;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Objects in any number of buckets, through one client. */
public final class S3Storage extends ObjectStorage implements CredentialsAwareStorage {
  private static final String TOKEN_METADATA_KEY = "isomer-write";
  private static final int NOT_IMPLEMENTED = 501;

  private final SdkHttpClient httpClient;
  private final S3DirectReader directReader;
  private final S3Client client;
  private final S3RequestExecutor requestExecutor;
  private final Set<String> verifiedBuckets;
  private final OptionValues options;
  private final Duration initialBackoff;

  /** Takes credentials, region and endpoint from the AWS SDK's standard settings. */
  public S3Storage(OptionValues options) {
    this(
        options,
        AwsClients.newHttpClientBuilder(
                options.get(S3StoragePlugin.CONCURRENCY).orElseThrow() + STREAM_CONNECTIONS)
            .build(),
        AwsClients.createCredentialsProvider(),
        AwsClients.INITIAL_BACKOFF);
  }

  S3Storage(
      OptionValues options,
      SdkHttpClient httpClient,
      AwsCredentialsProvider credentials,
      Duration initialBackoff) {
    super(options.get(S3StoragePlugin.CONCURRENCY).orElseThrow());
    this.httpClient = httpClient;
    this.directReader = new S3DirectReader(httpClient, credentials);
    this.options = options;
    this.initialBackoff = initialBackoff;
    this.verifiedBuckets = ConcurrentHashMap.newKeySet();
    this.client =
        newClientBuilder(credentials)
            .region(AwsClients.findRegion().orElse(Region.US_EAST_1))
            .build();
    this.requestExecutor = new S3RequestExecutor(client, options);
  }

  private S3Storage(S3Storage parent, VendedAwsCredentials credentials) {
    super(parent.options.get(S3StoragePlugin.CONCURRENCY).orElseThrow());
    this.httpClient = parent.httpClient;
    this.directReader = new S3DirectReader(httpClient, credentials);
    this.options = parent.options;
    this.initialBackoff = parent.initialBackoff;
    S3ServiceClientConfiguration defaults = parent.client.serviceClientConfiguration();
    StorageCredentials.AccessKey key = credentials.getAccessKey();
    S3ClientBuilder builder =
        newClientBuilder(credentials)
            .region(key.region().map(Region::of).orElse(defaults.region()));
    // The user's endpoint has precedence: the catalog may reach the store through another network.
    Optional<URI> endpoint = key.endpoint().filter(unused -> defaults.endpointOverride().isEmpty());
    endpoint.ifPresent(builder::endpointOverride);
    this.verifiedBuckets =
        endpoint.isPresent() ? ConcurrentHashMap.newKeySet() : parent.verifiedBuckets;
    this.client = builder.build();
    this.requestExecutor = parent.requestExecutor.withClient(client);
  }

  @Override
  public Storage withCredentials(Supplier<StorageCredentials> credentials) {
    return new S3Storage(this, new VendedAwsCredentials(credentials));
  }

  private S3ClientBuilder newClientBuilder(AwsCredentialsProvider credentials) {
    S3EndpointProvider endpoints = S3EndpointProvider.defaultProvider();
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClient(httpClient)
            .credentialsProvider(credentials)
            .overrideConfiguration(
                ClientOverrideConfiguration.builder()
                    .retryStrategy(AwsClients.createRetryStrategy(initialBackoff))
                    .addExecutionInterceptor(new GcsEndpointGuard())
                    .addExecutionInterceptor(directReader)
                    .build())
            // Any initial region works: S3 responds with the bucket's region, and the client
            // redirects.
            .crossRegionAccessEnabled(true)
            .endpointProvider(
                request ->
                    endpoints.resolveEndpoint(
                        request.endpoint() == null
                            ? request
                            : request.toBuilder().forcePathStyle(true).build()));
    if (options.isSet(S3StoragePlugin.LEGACY_CHECKSUMS)) {
      builder
          .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
          .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
          .addPlugin(LegacyMd5Plugin.create());
    }
    return builder;
  }

  @Override
  protected Optional<ObjectMetadata> fetchMetadata(Location file) {
    return requestExecutor
        .fetchObjectMetadata(file)
        .map(
            head ->
                new ObjectMetadata(
                    head.contentLength(),
                    head.lastModified(),
                    head.metadata().get(TOKEN_METADATA_KEY)));
  }

  @Override
  protected ListPage fetchPage(ListRequest request) {
    ListObjectsV2Request pageRequest =
        ListObjectsV2Request.builder()
            .bucket(request.directory().getBucket())
            .prefix(request.prefix())
            .delimiter("/")
            .startAfter(request.pageToken() == null ? request.startKey() : null)
            .continuationToken(request.pageToken())
            .maxKeys(request.pageSize())
            // Keys may hold characters that XML cannot; the SDK decodes them again.
            .encodingType(EncodingType.URL)
            .requestPayer(requestExecutor.getRequestPayer())
            .build();
    ListObjectsV2Response response =
        requestExecutor.send(
            StoreOperation.LIST, request.directory(), s3 -> s3.listObjectsV2(pageRequest));
    List<ListedKey> keys = new ArrayList<>();
    for (S3Object object : response.contents()) {
      keys.add(new ListedKey(object.key(), object.size(), object.lastModified()));
    }
    for (CommonPrefix child : response.commonPrefixes()) {
      keys.add(ListedKey.ofPrefix(child.prefix()));
    }
    return new ListPage(
        keys,
        Boolean.TRUE.equals(response.isTruncated()) ? response.nextContinuationToken() : null);
  }

  @Override
  protected TailBytes fetchBytes(Location file, @Nullable String range) {
    ResponseBytes<GetObjectResponse> response =
        requestExecutor.send(
            StoreOperation.READ,
            file,
            s3 -> s3.getObjectAsBytes(requestExecutor.newGetRequest(file).range(range).build()));
    return S3DirectReader.createTail(
        response.asByteArrayUnsafe(), response.response().contentRange());
  }

  @Override
  protected Download openDownload(Location file, @Nullable String range, @Nullable String version) {
    ResponseInputStream<GetObjectResponse> body =
        requestExecutor.send(
            StoreOperation.READ,
            file,
            s3 ->
                s3.getObject(
                    requestExecutor.newGetRequest(file).range(range).ifMatch(version).build()));
    GetObjectResponse response = body.response();
    return new Download(
        body,
        response.contentLength(),
        parseObjectSize(response.contentRange(), response.contentLength()),
        response.eTag(),
        body::abort);
  }

  @Override
  public TailBytes readTail(Location file, int length) {
    return requestExecutor
        .send(StoreOperation.READ, file, unused -> directReader.readTail(file, length))
        .orElseGet(() -> super.readTail(file, length));
  }

  @Override
  protected Upload newUpload(Location file) {
    return new S3Upload(requestExecutor, file);
  }

  @Override
  public OutputStream createFile(Location file, FileAccess access) {
    return access instanceof FileAccess.KmsEncrypted key
        ? new UploadOutputStream(file, new S3Upload(requestExecutor.withEncryption(key), file))
        : createFile(file);
  }

  @Override
  public Optional<FileAccess> readAccess(Location file, Location counterpart) {
    return requestExecutor.readAccess(file);
  }

  @Override
  protected void putIfAbsent(Location file, RequestBodyBuffer body, String writeToken) {
    requestExecutor.send(
        StoreOperation.WRITE,
        file,
        s3 ->
            s3.putObject(
                requestExecutor
                    .newPutRequest(file)
                    .ifNoneMatch("*")
                    .metadata(Map.of(TOKEN_METADATA_KEY, writeToken))
                    .build(),
                S3Upload.toRequestBody(body)));
  }

  @Override
  protected boolean createObjectIfAbsent(Location file, RequestBodyBuffer body) {
    if (!verifiedBuckets.contains(file.getBucket())) {
      verifyConditionalWriteSupport(file.getParent());
      verifiedBuckets.add(file.getBucket());
    }
    return super.createObjectIfAbsent(file, body);
  }

  /** Some stores ignore If-None-Match, which would let two concurrent writers both succeed. */
  private void verifyConditionalWriteSupport(Location directory) {
    Location probeFile = directory.resolve(".isomer-probe-" + UUID.randomUUID());
    RequestBodyBuffer emptyBody = new RequestBodyBuffer();
    boolean enforced;
    try {
      enforced =
          super.createObjectIfAbsent(probeFile, emptyBody)
              && !super.createObjectIfAbsent(probeFile, emptyBody);
    } catch (UnknownOutcomeException e) {
      // The commit itself was not tried, so its outcome is known.
      throw IsomerException.findInCauseChain(e.getCause() == null ? e : e.getCause()).orElse(e);
    } catch (IsomerException e) {
      if (getStatusCode(e) != NOT_IMPLEMENTED) {
        throw e;
      }
      enforced = false;
    }
    deleteFile(probeFile);
    if (!enforced) {
      throw new RefusedException(
          "The store that holds "
              + directory
              + " does not enforce conditional writes (If-None-Match), so two writers could overwrite each other's commits.",
          "Upgrade the store, or use one that does.");
    }
  }

  @Override
  protected int getStatusCode(IsomerException failure) {
    return S3RequestExecutor.getStatusCode(failure);
  }

  @Override
  protected int getAttemptCount(IsomerException failure) {
    return failure.getCause() instanceof SdkException cause
        ? Objects.requireNonNullElse(cause.numAttempts(), Integer.MAX_VALUE)
        : 0;
  }

  @Override
  public void deleteFile(Location file) {
    requestExecutor.deleteObject(file);
  }

  @Override
  public void deleteFiles(List<Location> files) {
    new S3BulkDeleter(requestExecutor).deleteObjects(files);
  }

  @Override
  public void close() {
    client.close();
    httpClient.close();
  }
}
