package dev.isomer.storage.gcs;

import com.google.api.client.http.HttpHeaders;
import com.google.api.client.http.HttpRequestInitializer;
import com.google.api.client.http.HttpResponse;
import com.google.api.client.http.HttpResponseException;
import com.google.api.client.http.apache.v5.Apache5HttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.model.Objects;
import com.google.api.services.storage.model.StorageObject;
import dev.isomer.cloud.Environment;
import dev.isomer.cloud.RequestBodyBuffer;
import dev.isomer.cloud.RequestFailure;
import dev.isomer.cloud.RetryingObjectStorage;
import dev.isomer.cloud.StoreOperation;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.storage.CredentialsAwareStorage;
import dev.isomer.spi.storage.StorageCredentials;
import dev.isomer.spi.storage.StorageCredentials.BearerToken;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Objects in any number of buckets, through the JSON API. */
final class GcsStorage extends RetryingObjectStorage implements CredentialsAwareStorage {
  static final String TOKEN_METADATA_KEY = "isomer-write";

  private static final String EMULATOR_VARIABLE = "STORAGE_EMULATOR_HOST";
  private static final String LIST_FIELDS = "items(name,size,timeCreated),prefixes,nextPageToken";

  private final Optional<String> endpoint;
  private final Storage client;
  private final @Nullable String billingProject;

  GcsStorage(
      OptionValues options,
      HttpRequestInitializer authorizer,
      Optional<String> endpoint,
      Duration initialBackoff) {
    super(options.get(GcsStoragePlugin.CONCURRENCY).orElseThrow(), initialBackoff);
    this.endpoint = endpoint;
    this.client = createClient(authorizer);
    this.billingProject = options.get(GcsStoragePlugin.BILLING_PROJECT).orElse(null);
  }

  private GcsStorage(GcsStorage parent, HttpRequestInitializer authorizer) {
    super(parent);
    this.endpoint = parent.endpoint;
    this.client = createClient(authorizer);
    this.billingProject = parent.billingProject;
  }

  private Storage createClient(HttpRequestInitializer authorizer) {
    Storage.Builder builder =
        new Storage.Builder(
            new Apache5HttpTransport(getHttpClient()), GsonFactory.getDefaultInstance(), null);
    GoogleClients.configureClient(builder, authorizer, endpoint);
    return builder.build();
  }

  @Override
  public dev.isomer.model.io.Storage withCredentials(Supplier<StorageCredentials> credentials) {
    return new GcsStorage(
        this,
        request -> {
          BearerToken bearer = credentials.get().requireKind(BearerToken.class);
          request.getHeaders().setAuthorization("Bearer " + bearer.token().plaintext());
        });
  }

  static dev.isomer.model.io.Storage create(OptionValues options, Environment environment) {
    return new GcsStorage(
        options,
        GoogleClients.createAuthorizer(environment, EMULATOR_VARIABLE),
        environment.findVariable(EMULATOR_VARIABLE),
        INITIAL_BACKOFF);
  }

  private Storage.Objects.Get newGetRequest(Location file) throws IOException {
    return client.objects().get(file.getBucket(), file.getKey()).setUserProject(billingProject);
  }

  @Override
  protected Optional<ObjectMetadata> fetchMetadata(Location file) {
    return sendIfPresent(StoreOperation.READ, file, () -> newGetRequest(file).execute())
        .map(
            object ->
                new ObjectMetadata(
                    object.getSize().longValueExact(),
                    getLastModified(object),
                    object.getMetadata() == null
                        ? null
                        : object.getMetadata().get(TOKEN_METADATA_KEY)));
  }

  @Override
  protected ListPage fetchPage(ListRequest request) {
    Objects page =
        send(
            StoreOperation.LIST,
            request.directory(),
            () ->
                client
                    .objects()
                    .list(request.directory().getBucket())
                    .setPrefix(request.prefix())
                    .setDelimiter("/")
                    .setStartOffset(request.startKey())
                    .setPageToken(request.pageToken())
                    .setMaxResults((long) request.pageSize())
                    .setFields(LIST_FIELDS)
                    .setUserProject(billingProject)
                    .execute());
    List<ListedKey> keys = new ArrayList<>();
    if (page.getItems() != null) {
      for (StorageObject object : page.getItems()) {
        keys.add(
            new ListedKey(
                object.getName(), object.getSize().longValueExact(), getLastModified(object)));
      }
    }
    if (page.getPrefixes() != null) {
      page.getPrefixes().forEach(prefix -> keys.add(ListedKey.ofPrefix(prefix)));
    }
    return new ListPage(keys, page.getNextPageToken());
  }

  /**
   * The creation time of the live generation. The update time also changes with the metadata, for
   * example with the storage class.
   */
  private static Instant getLastModified(StorageObject object) {
    return Instant.ofEpochMilli(object.getTimeCreated().getValue());
  }

  @Override
  protected Download sendDownloadRequest(
      Location file, @Nullable String range, @Nullable String version) throws IOException {
    Storage.Objects.Get request =
        newGetRequest(file).setIfGenerationMatch(version == null ? null : Long.valueOf(version));
    request.getRequestHeaders().setRange(range);
    HttpResponse response = request.executeMedia();
    HttpHeaders headers = response.getHeaders();
    // GCS ignores the range of an object that it decompresses, and its size is not the file's.
    if ("gzip".equals(headers.getFirstHeaderStringValue("x-goog-stored-content-encoding"))) {
      abortResponse(response);
      throw new RefusedException(
          file + " is stored with Content-Encoding: gzip, so its ranges cannot be read.",
          "Upload the file again without compression.");
    }
    long length =
        headers.getContentLength() != null
            ? headers.getContentLength()
            : Long.parseLong(headers.getFirstHeaderStringValue("x-goog-stored-content-length"));
    InputStream body = response.getContent();
    return new Download(
        body == null ? InputStream.nullInputStream() : body,
        length,
        parseObjectSize(headers.getContentRange(), length),
        headers.getFirstHeaderStringValue("x-goog-generation"),
        () -> abortResponse(response));
  }

  private static void abortResponse(HttpResponse response) {
    try {
      response.disconnect();
    } catch (IOException ignored) {
      // The connection is closed either way.
    }
  }

  @Override
  protected GcsUpload newUpload(Location file) {
    return new GcsUpload(this, client, file, billingProject);
  }

  @Override
  protected void putIfAbsent(Location file, RequestBodyBuffer body, String writeToken) {
    newUpload(file).putIfAbsent(body, writeToken);
  }

  @Override
  protected void sendDeleteRequest(Location file) throws IOException {
    client
        .objects()
        .delete(file.getBucket(), file.getKey())
        .setUserProject(billingProject)
        .execute();
  }

  @Override
  protected RequestFailure translateFailure(
      StoreOperation operation, Location location, Exception failure) {
    // Only its message distinguishes a missing bucket from a missing object.
    if (failure instanceof HttpResponseException rejection
        && rejection.getStatusCode() == 404
        && (operation == StoreOperation.LIST
            || GoogleClients.getErrorMessage(rejection).contains("bucket does not exist"))) {
      return RequestFailure.ofMissingResource("bucket", location.getBucket());
    }
    return GoogleClients.translateFailure(
        failure,
        switch (operation) {
          case READ -> "storage.objects.get";
          case LIST -> "storage.objects.list";
          case WRITE -> "storage.objects.create and storage.objects.delete";
          case DELETE -> "storage.objects.delete";
        });
  }
}
