package dev.isomer.hudi.bridge;

import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.io.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hudi.common.model.HoodiePartitionMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.io.SeekableDataInputStream;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathFilter;
import org.apache.hudi.storage.StoragePathInfo;
import org.apache.hudi.storage.inline.InLineFSUtils;

/** Adapts Isomer's storage for hudi-common. Read-only, so the library cannot write. */
public final class HoodieStorageAdapter extends HoodieStorage {
  private static final String PARTITION_MARKER =
      HoodiePartitionMetadata.HOODIE_PARTITION_METAFILE_PREFIX;
  private static final int BUFFER_BYTES = 128 * 1024;

  /** Listings in {@code pinnedListings} are returned instead of the current storage contents. */
  record StorageContext(
      Storage storage, Location root, Map<Location, List<StoragePathInfo>> pinnedListings) {}

  private final StorageContext context;

  /** Called by hudi-common through reflection. */
  public HoodieStorageAdapter(StoragePath unusedPath, StorageConfiguration<?> configuration) {
    super(configuration);
    this.context = ((HoodieConfigAdapter) configuration).getContext();
  }

  /**
   * Opens a table in which each directory of {@code pinnedListings} appears to contain exactly the
   * given files.
   */
  public static HoodieTableMetaClient openTable(
      Storage storage, Location root, Map<Location, List<StoragePathInfo>> pinnedListings) {
    HoodieConfigAdapter configuration =
        new HoodieConfigAdapter(new StorageContext(storage, root, pinnedListings));
    return HoodieTableMetaClient.builder()
        .setStorage(new HoodieStorageAdapter(toStoragePath(root), configuration))
        .setBasePath(toStoragePath(root))
        .build();
  }

  public static StoragePath toStoragePath(Location location) {
    return new StoragePath(location.isLocal() ? "file:" + location : location.toString());
  }

  public static Location toLocation(StoragePath path) {
    return Location.of(path.toString());
  }

  public static StoragePathInfo toPathInfo(Location file, long size, long modificationTime) {
    return new StoragePathInfo(
        toStoragePath(file), size, false, (short) 1, BUFFER_BYTES, modificationTime);
  }

  private static StoragePathInfo toPathInfo(Storage.FileEntry entry) {
    return new StoragePathInfo(
        toStoragePath(entry.location()),
        entry.size(),
        entry.isDirectory(),
        (short) 1,
        BUFFER_BYTES,
        entry.lastModified().toEpochMilli());
  }

  /** Returns the bytes of a log block if {@code path} is an inline path, otherwise empty. */
  Optional<byte[]> readInline(StoragePath path) {
    if (!InLineFSUtils.SCHEME.equals(path.toUri().getScheme())) {
      return Optional.empty();
    }
    Location logFile = toLocation(InLineFSUtils.getOuterFilePathFromInlinePath(path));
    return Optional.of(
        getDelegate()
            .readRange(
                logFile,
                InLineFSUtils.startOffset(path),
                Math.toIntExact(InLineFSUtils.length(path))));
  }

  Storage getDelegate() {
    return context.storage();
  }

  @Override
  public InputStream open(StoragePath path) throws IOException {
    try {
      return getDelegate().openStream(toLocation(path), 0);
    } catch (MissingFileException e) {
      throw createFileNotFoundException(e);
    }
  }

  @Override
  public SeekableDataInputStream openSeekable(StoragePath path, int bufferSize, boolean wrap) {
    return SeekableFile.open(getDelegate(), toLocation(path), BUFFER_BYTES);
  }

  @Override
  public boolean exists(StoragePath path) {
    Location location = toLocation(path);
    List<StoragePathInfo> siblings = context.pinnedListings().get(location.getParent());
    if (siblings != null && siblings.isEmpty() && location.getName().startsWith(PARTITION_MARKER)) {
      return false;
    }
    return context.pinnedListings().containsKey(location)
        || getDelegate().stat(location).isPresent()
        || getDelegate().hasEntries(location);
  }

  @Override
  public StoragePathInfo getPathInfo(StoragePath path) throws IOException {
    Location location = toLocation(path);
    Optional<Storage.FileEntry> file = getDelegate().stat(location);
    if (file.isEmpty() && !getDelegate().hasEntries(location)) {
      throw createFileNotFoundException(new MissingFileException(location));
    }
    return toPathInfo(file.orElse(new Storage.FileEntry(location, true, 0, Instant.EPOCH)));
  }

  private static FileNotFoundException createFileNotFoundException(MissingFileException cause) {
    FileNotFoundException failure = new FileNotFoundException(cause.getFile().toString());
    failure.initCause(cause);
    return failure;
  }

  @Override
  public List<StoragePathInfo> listDirectEntries(StoragePath path) {
    return listDirectEntries(path, any -> true);
  }

  @Override
  public List<StoragePathInfo> listDirectEntries(StoragePath path, StoragePathFilter filter) {
    List<StoragePathInfo> entries = new ArrayList<>();
    List<StoragePathInfo> pinnedListings = context.pinnedListings().get(toLocation(path));
    if (pinnedListings == null) {
      getDelegate()
          .listDirectory(toLocation(path), "")
          .drain(entry -> entries.add(toPathInfo(entry)));
    } else {
      entries.addAll(pinnedListings);
    }
    entries.removeIf(entry -> !filter.accept(entry.getPath()));
    return entries;
  }

  @Override
  public HoodieStorage newInstance(StoragePath path, StorageConfiguration<?> configuration) {
    return new HoodieStorageAdapter(path, configuration);
  }

  @Override
  public String getScheme() {
    // Hudi rejects schemes that it does not know, such as az.
    return context.root().toCanonical().getScheme();
  }

  @Override
  public URI getUri() {
    return URI.create(context.root().getScheme() + "://" + context.root().getBucket() + "/");
  }

  @Override
  public int getDefaultBlockSize(StoragePath path) {
    return BUFFER_BYTES;
  }

  @Override
  public int getDefaultBufferSize() {
    return BUFFER_BYTES;
  }

  @Override
  public short getDefaultReplication(StoragePath path) {
    return 1;
  }

  @Override
  public Object getFileSystem() {
    return getDelegate();
  }

  @Override
  public HoodieStorage getRawStorage() {
    return this;
  }

  @Override
  public void close() {}

  @Override
  public List<StoragePathInfo> listFiles(StoragePath path) {
    throw createUnsupportedOperationException("list recursively", path);
  }

  @Override
  public List<StoragePathInfo> globEntries(StoragePath pattern, StoragePathFilter filter) {
    throw createUnsupportedOperationException("expand", pattern);
  }

  @Override
  public OutputStream create(StoragePath path, boolean overwrite) {
    throw createUnsupportedOperationException("create", path);
  }

  @Override
  public OutputStream create(
      StoragePath path, boolean overwrite, Integer bufferSize, Short replication, Long threshold) {
    throw createUnsupportedOperationException("create", path);
  }

  @Override
  public OutputStream append(StoragePath path) {
    throw createUnsupportedOperationException("append to", path);
  }

  @Override
  public boolean createDirectory(StoragePath path) {
    throw createUnsupportedOperationException("create", path);
  }

  @Override
  public void setModificationTime(StoragePath path, long time) {
    throw createUnsupportedOperationException("touch", path);
  }

  @Override
  public boolean rename(StoragePath from, StoragePath to) {
    throw createUnsupportedOperationException("rename", from);
  }

  @Override
  public boolean deleteDirectory(StoragePath path) {
    throw createUnsupportedOperationException("delete", path);
  }

  @Override
  public boolean deleteFile(StoragePath path) {
    throw createUnsupportedOperationException("delete", path);
  }

  private static UnsupportedOperationException createUnsupportedOperationException(
      String operation, StoragePath path) {
    return new UnsupportedOperationException("Hudi's library may not " + operation + " " + path);
  }
}
