package dev.isomer.storage.azure;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpPipeline;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.rest.PagedResponse;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.blob.specialized.BlockBlobClient;
import com.azure.storage.common.Utility;
import dev.isomer.cloud.ObjectStorage;
import dev.isomer.cloud.ObjectStorage.Download;
import dev.isomer.cloud.ObjectStorage.ListPage;
import dev.isomer.cloud.ObjectStorage.ListRequest;
import dev.isomer.cloud.ObjectStorage.ListedKey;
import dev.isomer.cloud.ObjectStorage.ObjectMetadata;
import dev.isomer.cloud.RequestFailure;
import dev.isomer.cloud.StoreOperation;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.jspecify.annotations.Nullable;

/**
 * Sends single requests to one container through the Blob API, which hierarchical accounts and
 * OneLake serve too. Their directories, and those of Hadoop's WASB driver, are marked empty blobs.
 */
final class AzureContainer {
  static final String TOKEN_METADATA_KEY = "isomer_write";

  private static final String DIRECTORY_METADATA_KEY = "hdi_isfolder";
  private static final HttpHeaderName RANGE_HEADER = HttpHeaderName.fromString("x-ms-range");
  private static final HttpHeaderName DIRECTORY_HEADER =
      HttpHeaderName.fromString("x-ms-meta-" + DIRECTORY_METADATA_KEY);

  private final ContainerAddress address;
  private final AccountSettings settings;
  private final HttpPipeline pipeline;
  private final BlobContainerClient client;
  private final String url;

  AzureContainer(
      ContainerAddress address,
      AccountSettings settings,
      Optional<Supplier<String>> vendedSas,
      CloseableHttpClient httpClient) {
    String endpoint = settings.getEndpoint(address.account(), "blob");
    this.address = address;
    // A failure is not to be explained with the expiry of a SAS that is not in use.
    this.settings = vendedSas.isPresent() ? new AccountSettings(Map.of()) : settings;
    this.pipeline =
        vendedSas
            .map(sas -> AzurePipelines.createPipeline(httpClient, sas))
            .orElseGet(
                () -> AzurePipelines.createPipeline(httpClient, address.account(), settings));
    this.url = endpoint + "/" + Utility.urlEncode(address.name());
    try {
      this.client =
          new BlobServiceClientBuilder()
              .endpoint(endpoint)
              .pipeline(pipeline)
              .serviceVersion(AzurePipelines.API_VERSION)
              .buildClient()
              .getBlobContainerClient(address.name());
    } catch (IllegalArgumentException e) {
      throw new IsomerException(
          "The BlobEndpoint of the Azure storage account %s is not a URL."
              .formatted(address.account().name()),
          "Correct the connection string.",
          e);
    }
  }

  boolean isFabricAccount() {
    return address.account().isFabricAccount();
  }

  BlockBlobClient getBlob(Location file) {
    return client.getBlobClient(file.getKey()).getBlockBlobClient();
  }

  /** Returns empty for a directory, and throws for a missing blob. */
  Optional<ObjectMetadata> fetchMetadata(Location file) {
    BlobProperties properties = getBlob(file).getProperties();
    Map<String, String> metadata = Objects.requireNonNullElse(properties.getMetadata(), Map.of());
    return isDirectory(metadata)
        ? Optional.empty()
        : Optional.of(
            new ObjectMetadata(
                properties.getBlobSize(),
                properties.getLastModified().toInstant(),
                findMetadataValue(metadata, TOKEN_METADATA_KEY)));
  }

  ListPage fetchPage(ListRequest request) {
    ListBlobsOptions options =
        new ListBlobsOptions()
            .setPrefix(request.prefix().isEmpty() ? null : request.prefix())
            .setMaxResultsPerPage(request.pageSize())
            .setDetails(new BlobListDetails().setRetrieveMetadata(true));
    // With startFrom, OneLake returns no entries if the workspace is addressed by its name.
    if (request.pageToken() == null && !isFabricAccount()) {
      options.setStartFrom(request.startKey());
    }
    PagedResponse<BlobItem> page =
        client
            .listBlobsByHierarchy("/", options, null)
            .iterableByPage(request.pageToken())
            .iterator()
            .next();
    List<ListedKey> keys = new ArrayList<>();
    for (BlobItem item : page.getValue()) {
      if (Boolean.TRUE.equals(item.isPrefix())) {
        keys.add(ListedKey.ofPrefix(item.getName()));
      } else if (item.getMetadata() == null || !isDirectory(item.getMetadata())) {
        keys.add(
            new ListedKey(
                item.getName(),
                item.getProperties().getContentLength(),
                item.getProperties().getLastModified().toInstant()));
      }
    }
    return new ListPage(keys, page.getContinuationToken());
  }

  /** Uses the pipeline, because the SDK's blob client cannot return a response as a stream. */
  Download openDownload(Location file, @Nullable String range, @Nullable String version) {
    HttpRequest request =
        AzurePipelines.newRequest(
                HttpMethod.GET, url + "/" + Utility.urlEncode(file.getKey()).replace("%2F", "/"))
            .setHeader(RANGE_HEADER, range)
            .setHeader(HttpHeaderName.IF_MATCH, version);
    HttpResponse response =
        AzureFailures.requireSuccess(pipeline.sendSync(request, ApacheHttpClient.STREAMING));
    if (Boolean.parseBoolean(response.getHeaders().getValue(DIRECTORY_HEADER))) {
      response.close();
      throw new MissingFileException(file);
    }
    long length = Long.parseLong(response.getHeaders().getValue(HttpHeaderName.CONTENT_LENGTH));
    return new Download(
        response.getBodyAsInputStreamSync(),
        length,
        ObjectStorage.parseObjectSize(
            response.getHeaders().getValue(HttpHeaderName.CONTENT_RANGE), length),
        response.getHeaders().getValue(HttpHeaderName.ETAG),
        response::close);
  }

  RequestFailure translateFailure(StoreOperation operation, Exception failure) {
    String sasPermissions =
        switch (operation) {
          case READ -> "r";
          case LIST -> "l";
          case WRITE -> "cw";
          case DELETE -> "d";
        };
    boolean isRead = operation == StoreOperation.READ || operation == StoreOperation.LIST;
    return AzureFailures.translate(
        failure,
        new AzureFailures.Resource(
            "container",
            address.name(),
            isRead ? "Storage Blob Data Reader" : "Storage Blob Data Contributor",
            sasPermissions),
        settings);
  }

  private static boolean isDirectory(Map<String, String> metadata) {
    return Boolean.parseBoolean(findMetadataValue(metadata, DIRECTORY_METADATA_KEY));
  }

  /** Metadata names are case-insensitive. */
  private static @Nullable String findMetadataValue(Map<String, String> metadata, String name) {
    return metadata.entrySet().stream()
        .filter(entry -> entry.getKey().equalsIgnoreCase(name))
        .findFirst()
        .map(Map.Entry::getValue)
        .orElse(null);
  }
}
