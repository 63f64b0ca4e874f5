package dev.isomer.spi.storage;

import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.io.FileAccess;
import dev.isomer.model.io.Storage;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Forwards each call to the delegate that a subclass selects, after calling {@link #onRequest}. */
public abstract class ForwardingStorage implements Storage, CredentialsRouter {
  /** The types of storage request. */
  public enum RequestType {
    STAT,
    LIST,
    READ,
    CREATE,
    CREATE_IF_ABSENT,
    REPLACE,
    DELETE;

    public boolean isWrite() {
      return compareTo(CREATE) >= 0;
    }
  }

  /** Returns the storage that serves {@code location}. */
  protected abstract Storage getDelegate(Location location);

  /** Called before each request. */
  protected void onRequest(RequestType request, Location location) {}

  private Storage routeRequest(RequestType request, Location location) {
    onRequest(request, location);
    return getDelegate(location);
  }

  @Override
  public void setCredentialsVendor(Location directory, Optional<CredentialsVendor> vendor) {
    if (getDelegate(directory) instanceof CredentialsRouter router) {
      router.setCredentialsVendor(directory, vendor);
    }
  }

  @Override
  public Optional<FileEntry> stat(Location file) {
    return routeRequest(RequestType.STAT, file).stat(file);
  }

  @Override
  public boolean hasDirectoryObject(Location directory) {
    return getDelegate(directory).hasDirectoryObject(directory);
  }

  @Override
  public boolean hasEntries(Location directory) {
    return routeRequest(RequestType.LIST, directory).hasEntries(directory);
  }

  @Override
  public Cursor<FileEntry> listDirectory(Location directory, String startAfter) {
    return routeRequest(RequestType.LIST, directory).listDirectory(directory, startAfter);
  }

  @Override
  public InputStream openStream(Location file, long offset) {
    return routeRequest(RequestType.READ, file).openStream(file, offset);
  }

  @Override
  public byte[] readAllBytes(Location file) {
    return routeRequest(RequestType.READ, file).readAllBytes(file);
  }

  @Override
  public byte[] readRange(Location file, long offset, int length) {
    return routeRequest(RequestType.READ, file).readRange(file, offset, length);
  }

  @Override
  public void readRangeInto(Location file, long offset, ByteBuffer target) {
    routeRequest(RequestType.READ, file).readRangeInto(file, offset, target);
  }

  @Override
  public TailBytes readTail(Location file, int length) {
    return routeRequest(RequestType.READ, file).readTail(file, length);
  }

  @Override
  public TailBytes readTail(Location file, int length, long expectedSize) {
    return routeRequest(RequestType.READ, file).readTail(file, length, expectedSize);
  }

  @Override
  public OutputStream createFile(Location file) {
    return routeRequest(RequestType.CREATE, file).createFile(file);
  }

  @Override
  public OutputStream createFile(Location file, FileAccess access) {
    return routeRequest(RequestType.CREATE, file).createFile(file, access);
  }

  @Override
  public Optional<RangeCopier> findRangeCopier(Location source, OutputStream destination) {
    return getDelegate(source).findRangeCopier(source, destination);
  }

  @Override
  public Optional<FileAccess> readAccess(Location file, Location counterpart) {
    return (file.isLocal() ? getDelegate(file) : routeRequest(RequestType.STAT, file))
        .readAccess(file, counterpart);
  }

  @Override
  public AccessScope openAccessScope(
      Location directory, Supplier<Optional<FileAccess.Posix>> access) {
    return directory.isLocal()
        ? getDelegate(directory).openAccessScope(directory, access)
        : () -> {};
  }

  @Override
  public boolean isMounted(Location directory) {
    return getDelegate(directory).isMounted(directory);
  }

  @Override
  public boolean createIfAbsent(Location file, ContentWriter content) {
    return routeRequest(RequestType.CREATE_IF_ABSENT, file).createIfAbsent(file, content);
  }

  @Override
  public void replaceFile(Location file, ContentWriter content) {
    routeRequest(RequestType.REPLACE, file).replaceFile(file, content);
  }

  @Override
  public void deleteFile(Location file) {
    routeRequest(RequestType.DELETE, file).deleteFile(file);
  }

  @Override
  public void createLinks(Location directory, Map<String, String> targetsByName) {
    targetsByName.keySet().stream()
        .findFirst()
        .map(name -> routeRequest(RequestType.REPLACE, directory.resolve(name)))
        .ifPresent(storage -> storage.createLinks(directory, targetsByName));
  }

  @Override
  public void syncDirectory(Location directory) {
    getDelegate(directory).syncDirectory(directory);
  }

  @Override
  public Optional<String> readLink(Location link) {
    return routeRequest(RequestType.STAT, link).readLink(link);
  }

  @Override
  public List<Location> listLinks(Location directory) {
    return routeRequest(RequestType.LIST, directory).listLinks(directory);
  }

  @Override
  public void deleteFiles(List<Location> files) {
    Map<Storage, List<Location>> filesByDelegate = new HashMap<>();
    for (Location file : files) {
      filesByDelegate
          .computeIfAbsent(routeRequest(RequestType.DELETE, file), delegate -> new ArrayList<>())
          .add(file);
    }
    filesByDelegate.forEach(Storage::deleteFiles);
  }

  @Override
  public Location resolveSymlinks(Location location) {
    return location.isLocal() ? getDelegate(location).resolveSymlinks(location) : location;
  }

  @Override
  public int getReadConcurrency(Location location) {
    return getDelegate(location).getReadConcurrency(location);
  }

  @Override
  public int getBatchSize(Location location) {
    return getDelegate(location).getBatchSize(location);
  }

  @Override
  public int getFooterReadSize(Location file) {
    return getDelegate(file).getFooterReadSize(file);
  }
}
