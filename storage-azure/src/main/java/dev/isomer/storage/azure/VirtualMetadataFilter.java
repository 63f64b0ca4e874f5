package dev.isomer.storage.azure;

import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.RefusedException;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.storage.CredentialsAwareStorage;
import dev.isomer.spi.storage.ForwardingStorage;
import dev.isomer.spi.storage.StorageCredentials;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Hides the metadata that OneLake generates, a Delta log beside an Iceberg table or the reverse,
 * and refuses writes to it. Such a directory lags behind its table, and holds a conversion log.
 */
final class VirtualMetadataFilter extends ForwardingStorage implements CredentialsAwareStorage {
  private static final String CONVERSION_LOG = "latest_conversion_log.txt";

  /** Matches the key ITEM/Tables/[SCHEMA/]TABLE/DIRECTORY, and the keys below it. */
  private static final Pattern METADATA_KEY =
      Pattern.compile("([^/]+/Tables(?:/[^/]+){1,2}/(?:_delta_log|metadata))(?:/.*)?");

  /** A table can be dropped and created again in another format. */
  private static final Duration CACHE_DURATION = Duration.ofMinutes(1);

  private record CachedCheck(boolean isVirtual, Instant expiry) {}

  private final Storage storage;
  private final Predicate<Location> isFabricAccount;
  private final Map<Location, CachedCheck> checksByDirectory = new ConcurrentHashMap<>();

  VirtualMetadataFilter(Storage storage, Predicate<Location> isFabricAccount) {
    this.storage = storage;
    this.isFabricAccount = isFabricAccount;
  }

  @Override
  public Storage withCredentials(Supplier<StorageCredentials> credentials) {
    return storage instanceof CredentialsAwareStorage aware
        ? new VirtualMetadataFilter(aware.withCredentials(credentials), isFabricAccount)
        : this;
  }

  @Override
  protected Storage getDelegate(Location location) {
    return storage;
  }

  @Override
  protected void onRequest(RequestType request, Location location) {
    if (request.isWrite() && isVirtual(location)) {
      throw new RefusedException(
          location + " is in a directory of virtual metadata, which OneLake generates.",
          "Read the table through that metadata, or put the target elsewhere with --output.");
    } else if (request == RequestType.READ && isVirtual(location)) {
      throw new MissingFileException(location);
    }
  }

  @Override
  public Optional<FileEntry> stat(Location file) {
    return isVirtual(file) ? Optional.empty() : super.stat(file);
  }

  @Override
  public boolean hasEntries(Location directory) {
    return !isVirtual(directory) && super.hasEntries(directory);
  }

  @Override
  public Cursor<FileEntry> listDirectory(Location directory, String startAfter) {
    return isVirtual(directory) ? Cursor.of(List.of()) : super.listDirectory(directory, startAfter);
  }

  private Optional<Location> findMetadataDirectory(Location location) {
    if (!isFabricAccount.test(location)) {
      return Optional.empty();
    }
    Matcher matcher = METADATA_KEY.matcher(location.getKey());
    return matcher.matches()
        ? Optional.of(location.getRoot().resolve(matcher.group(1)))
        : Optional.empty();
  }

  private boolean isVirtual(Location location) {
    return findMetadataDirectory(location).filter(this::hasConversionLog).isPresent();
  }

  private boolean hasConversionLog(Location directory) {
    CachedCheck check = checksByDirectory.get(directory);
    if (check == null || check.expiry().isBefore(Instant.now())) {
      // An empty directory is not cached, since OneLake can fill it at any time.
      if (!storage.hasEntries(directory)) {
        return false;
      }
      boolean isVirtual = storage.stat(directory.resolve(CONVERSION_LOG)).isPresent();
      check = new CachedCheck(isVirtual, Instant.now().plus(CACHE_DURATION));
      checksByDirectory.put(directory, check);
    }
    return check.isVirtual();
  }

  @Override
  public void close() {
    storage.close();
  }
}
