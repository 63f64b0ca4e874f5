package dev.isomer.storage.azure;

import dev.isomer.cloud.Environment;
import dev.isomer.cloud.RequestBodyBuffer;
import dev.isomer.cloud.RequestFailure;
import dev.isomer.cloud.RetryingObjectStorage;
import dev.isomer.cloud.StoreOperation;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.storage.CredentialsAwareStorage;
import dev.isomer.spi.storage.StorageCredentials;
import dev.isomer.spi.storage.StorageCredentials.SasToken;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Blobs in any number of containers and storage accounts. */
final class AzureStorage extends RetryingObjectStorage implements CredentialsAwareStorage {
  private final AzureSettings settings;
  private final Optional<Supplier<String>> vendedSas;
  private final Map<String, AzureContainer> containersByAuthority = new ConcurrentHashMap<>();

  AzureStorage(OptionValues options, Environment environment, Duration initialBackoff) {
    super(options.get(AzureStoragePlugin.CONCURRENCY).orElseThrow(), initialBackoff);
    this.settings = new AzureSettings(environment);
    this.vendedSas = Optional.empty();
  }

  private AzureStorage(AzureStorage parent, Supplier<String> vendedSas) {
    super(parent);
    this.settings = parent.settings;
    this.vendedSas = Optional.of(vendedSas);
  }

  @Override
  public AzureStorage withCredentials(Supplier<StorageCredentials> credentials) {
    return new AzureStorage(
        this, () -> credentials.get().requireKind(SasToken.class).token().plaintext());
  }

  static Storage create(OptionValues options, Environment environment) {
    AzureStorage storage = new AzureStorage(options, environment, INITIAL_BACKOFF);
    return new VirtualMetadataFilter(
        storage, location -> storage.getContainer(location).isFabricAccount());
  }

  private AzureContainer getContainer(Location location) {
    return containersByAuthority.computeIfAbsent(
        location.getBucket(),
        authority -> {
          ContainerAddress address = ContainerAddress.of(location, settings);
          return new AzureContainer(
              address, settings.readSettings(address.account()), vendedSas, getHttpClient());
        });
  }

  @Override
  protected Optional<ObjectMetadata> fetchMetadata(Location file) {
    return sendIfPresent(StoreOperation.READ, file, () -> getContainer(file).fetchMetadata(file))
        .flatMap(metadata -> metadata);
  }

  @Override
  public boolean hasDirectoryObject(Location directory) {
    return !directory.getKey().isEmpty()
        && sendIfPresent(
                StoreOperation.READ,
                directory,
                () -> getContainer(directory).fetchMetadata(directory))
            .filter(Optional::isEmpty)
            .isPresent();
  }

  @Override
  protected ListPage fetchPage(ListRequest request) {
    Location directory = request.directory();
    // OneLake responds with 404 for a directory that does not exist.
    return sendIfPresent(
            StoreOperation.LIST, directory, () -> getContainer(directory).fetchPage(request))
        .orElseGet(() -> new ListPage(List.of(), null));
  }

  @Override
  protected Download sendDownloadRequest(
      Location file, @Nullable String range, @Nullable String version) {
    return getContainer(file).openDownload(file, range, version);
  }

  /** Without the size, the first request reads a small file completely, and sizes a large one. */
  @Override
  public TailBytes readTail(Location file, int length) {
    return readTail(file, length, 0);
  }

  /** Azure has no suffix ranges. A wrong {@code expectedSize} costs a second request. */
  @Override
  public TailBytes readTail(Location file, int length, long expectedSize) {
    long offset = Math.max(0, expectedSize - length);
    long size;
    try {
      TailBytes range = fetchBytes(file, formatRange(offset, length));
      size = range.fileSize();
      if (offset == Math.max(0, size - length)) {
        return range;
      }
    } catch (IsomerException e) {
      rethrowUnlessRangeNotSatisfiable(e);
      size = fetchMetadata(file).orElseThrow(() -> new MissingFileException(file)).size();
    }
    int tailLength = (int) Math.min(length, size);
    return new TailBytes(ByteBuffer.wrap(readRange(file, size - tailLength, tailLength)), size);
  }

  @Override
  protected AzureUpload newUpload(Location file) {
    return new AzureUpload(this, file, getContainer(file).getBlob(file));
  }

  @Override
  protected void putIfAbsent(Location file, RequestBodyBuffer body, String writeToken) {
    newUpload(file).putIfAbsent(body, writeToken);
  }

  @Override
  protected void sendDeleteRequest(Location file) {
    getContainer(file).getBlob(file).delete();
  }

  @Override
  protected RequestFailure translateFailure(
      StoreOperation operation, Location location, Exception failure) {
    return getContainer(location).translateFailure(operation, failure);
  }
}
