package dev.isomer.storage;

import dev.isomer.model.Cursor;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.FileAccess;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.storage.CredentialsAwareStorage;
import dev.isomer.spi.storage.CredentialsVendor;
import dev.isomer.spi.storage.CredentialsVendor.Access;
import dev.isomer.spi.storage.ForwardingStorage;
import java.io.OutputStream;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One table's directory, accessed with vended credentials. Reads and writes each fall back to the
 * process's own credentials if the catalog vends none for them.
 */
final class VendedStorage extends ForwardingStorage {
  /** A file that never exists. */
  private static final String PROBE_PATH = FormatPlugin.MANAGED_DIRECTORY + "/write-probe";

  private final CredentialsAwareStorage ownStorage;
  private final Location directory;
  private final CredentialsCache readCredentials;
  private final CredentialsCache writeCredentials;
  private volatile @Nullable Storage reader;
  private @Nullable Storage writer;

  VendedStorage(
      CredentialsAwareStorage ownStorage,
      Location directory,
      CredentialsVendor vendor,
      InstantSource clock) {
    this.ownStorage = ownStorage;
    this.directory = directory;
    this.readCredentials = new CredentialsCache(vendor, Access.READ, clock);
    this.writeCredentials = new CredentialsCache(vendor, Access.READ_WRITE, clock);
  }

  @Override
  protected Storage getDelegate(Location location) {
    if (readCredentials.findRefusal().isPresent()) {
      return ownStorage;
    }
    Storage current = reader;
    if (current == null) {
      // Views hold no resources, so a concurrent duplicate is harmless.
      current = ownStorage.withCredentials(readCredentials::getCredentials);
      reader = current;
    }
    return current;
  }

  private synchronized Storage getWriter() {
    if (readCredentials.findRefusal().isPresent() || writeCredentials.findRefusal().isPresent()) {
      return ownStorage;
    } else if (writer == null) {
      writer = selectWriter();
    }
    return writer;
  }

  /** A catalog need not say that its credentials are read-only, and a write cannot be repeated. */
  private Storage selectWriter() {
    Storage vended = ownStorage.withCredentials(writeCredentials::getCredentials);
    try {
      vended.deleteFile(directory.resolve(PROBE_PATH));
      return vended;
    } catch (IsomerException e) {
      if (e.isRetryable()) {
        throw e;
      }
      return ownStorage;
    }
  }

  /** A source's first request is a {@code stat} or a listing. */
  private <T extends @Nullable Object> T runWithRefusalDetail(Supplier<T> request) {
    try {
      return request.get();
    } catch (IsomerException e) {
      Optional<IsomerException> refusal =
          e.getCode() == ErrorCode.ACCESS_DENIED ? readCredentials.findRefusal() : Optional.empty();
      throw refusal.isEmpty()
          ? e
          : new IsomerException(
              refusal.get().getProblem() + " " + e.getProblem(),
              refusal.get().getRemedy() + " " + e.getRemedy(),
              e);
    }
  }

  @Override
  public Optional<FileEntry> stat(Location file) {
    return runWithRefusalDetail(() -> super.stat(file));
  }

  @Override
  public Cursor<FileEntry> listDirectory(Location listed, String startAfter) {
    Cursor<FileEntry> entries = runWithRefusalDetail(() -> super.listDirectory(listed, startAfter));
    return new Cursor<>() {
      @Override
      public @Nullable FileEntry next() {
        return VendedStorage.this.<@Nullable FileEntry>runWithRefusalDetail(entries::next);
      }

      @Override
      public void close() {
        entries.close();
      }
    };
  }

  @Override
  public OutputStream createFile(Location file) {
    return getWriter().createFile(file);
  }

  @Override
  public OutputStream createFile(Location file, FileAccess access) {
    return getWriter().createFile(file, access);
  }

  @Override
  public boolean createIfAbsent(Location file, ContentWriter content) {
    return getWriter().createIfAbsent(file, content);
  }

  @Override
  public void replaceFile(Location file, ContentWriter content) {
    getWriter().replaceFile(file, content);
  }

  @Override
  public void deleteFile(Location file) {
    getWriter().deleteFile(file);
  }

  @Override
  public void deleteFiles(List<Location> files) {
    getWriter().deleteFiles(files);
  }
}
