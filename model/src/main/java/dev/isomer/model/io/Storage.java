package dev.isomer.model.io;

import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.UnknownOutcomeException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A thread-safe file system or object store. Directories are created implicitly. Reading a missing
 * file throws {@link MissingFileException}; any other failure throws an {@link IsomerException}
 * that names the file. The same applies to the returned streams.
 */
public interface Storage extends AutoCloseable {
  /** A file or, in a listing, a directory. */
  record FileEntry(Location location, boolean isDirectory, long size, Instant lastModified) {}

  /** The last bytes of a file, and the file's total size. */
  record TailBytes(ByteBuffer bytes, long fileSize) {}

  /** Writes a file's bytes. It need not close the stream, and is called at most once. */
  @FunctionalInterface
  interface ContentWriter {
    void writeTo(OutputStream out) throws IOException;

    static ContentWriter of(byte[] bytes) {
      return out -> out.write(bytes);
    }
  }

  /** Returns the file's metadata, or empty if {@code file} does not exist or is a directory. */
  Optional<FileEntry> stat(Location file);

  /**
   * Returns whether an object store keeps an entry for {@code directory} even when it is empty,
   * which {@link #deleteFile} then deletes.
   */
  default boolean hasDirectoryObject(Location directory) {
    return false;
  }

  /** Returns whether {@code directory} exists and is not empty. */
  boolean hasEntries(Location directory);

  /**
   * Lists the direct children of {@code directory} whose names sort after {@code startAfter}, in
   * name order. A missing directory has no children.
   */
  Cursor<FileEntry> listDirectory(Location directory, String startAfter);

  /** Streams a file from an offset to its end. The caller closes the stream. */
  InputStream openStream(Location file, long offset);

  /** Reads an entire file. */
  byte[] readAllBytes(Location file);

  /**
   * Reads exactly {@code length} bytes at {@code offset}; a shorter file is reported as corrupt.
   */
  byte[] readRange(Location file, long offset, int length);

  /** Like {@link #readRange}, into the remaining bytes of {@code target}. */
  default void readRangeInto(Location file, long offset, ByteBuffer target) {
    target.put(readRange(file, offset, target.remaining()));
  }

  /** Reads up to {@code length} last bytes, into a buffer backed by an array. */
  TailBytes readTail(Location file, int length);

  /**
   * Like {@link #readTail(Location, int)}, and with one request even on a store without suffix
   * ranges, unless {@code expectedSize} is not the file's size.
   */
  default TailBytes readTail(Location file, int length, long expectedSize) {
    return readTail(file, length);
  }

  /**
   * Creates a file whose name the caller guarantees to be unique. The file is complete and durable
   * once the stream is closed; before that, or after a failure, it may be missing or partial.
   */
  OutputStream createFile(Location file);

  /** Like {@link #createFile(Location)}, with the {@code access} of the file it is derived from. */
  default OutputStream createFile(Location file, FileAccess access) {
    return createFile(file);
  }

  /** Appends ranges of one file to a stream from {@link #createFile}. */
  @FunctionalInterface
  interface RangeCopier {
    void copyRange(long offset, long length);
  }

  /**
   * Returns a copier with which the server transfers large ranges of {@code source} to {@code
   * destination}, a stream from {@link #createFile}; empty if the store cannot do that.
   */
  default Optional<RangeCopier> findRangeCopier(Location source, OutputStream destination) {
    return Optional.empty();
  }

  /**
   * Reads the access of {@code file}; a directory is evaluated by one of the files in it. Ancestor
   * directories count, except those that also contain {@code counterpart}, as they restrict both.
   *
   * @return empty if {@code file} does not exist, or if this storage's options override its access
   */
  default Optional<FileAccess> readAccess(Location file, Location counterpart) {
    return Optional.empty();
  }

  /** Ends an {@link #openAccessScope} when closed. */
  @FunctionalInterface
  interface AccessScope extends AutoCloseable {
    @Override
    void close();
  }

  /**
   * Sets the default access of local files and directories that are created in {@code directory}
   * until the result is closed. The supplier is called on any thread, and only for a write.
   */
  default AccessScope openAccessScope(
      Location directory, Supplier<Optional<FileAccess.Posix>> access) {
    return () -> {};
  }

  /** False if {@code directory} may be absent or empty only because its volume is not mounted. */
  default boolean isMounted(Location directory) {
    return true;
  }

  /**
   * Creates a complete file atomically unless it exists. Commits are built on this operation.
   *
   * @return false if another writer's file exists
   * @throws UnknownOutcomeException if it cannot be determined which write succeeded
   */
  boolean createIfAbsent(Location file, ContentWriter content);

  /** Writes a complete file atomically, overwriting any existing file. */
  void replaceFile(Location file, ContentWriter content);

  /** Deletes a file if it exists. */
  void deleteFile(Location file);

  /**
   * Creates symbolic links in a local directory. An existing file of the same name is replaced
   * atomically. The links are durable only after {@link #syncDirectory} of {@code directory} and of
   * its new ancestors. {@link #deleteFile} removes a link, never the file that it points to.
   */
  default void createLinks(Location directory, Map<String, String> targetsByName) {
    throw new UnsupportedOperationException("No symbolic links at " + directory);
  }

  /** Makes the entries of a local directory durable. */
  default void syncDirectory(Location directory) {}

  /** The target of a symbolic link; empty if {@code link} is absent or is not a link. */
  default Optional<String> readLink(Location link) {
    return Optional.empty();
  }

  /**
   * The symbolic links in a directory, including dangling ones, which {@link #listDirectory} omits.
   */
  default List<Location> listLinks(Location directory) {
    return List.of();
  }

  /**
   * Deletes those of {@code files} that exist, in any order and with as few requests as the store
   * allows. After a failure, any subset of them may have been deleted.
   */
  default void deleteFiles(List<Location> files) {
    files.forEach(this::deleteFile);
  }

  /** Returns {@code location} with symbolic links resolved. It need not exist. */
  default Location resolveSymlinks(Location location) {
    return location;
  }

  /**
   * Returns the optimal number of concurrent reads for the store that contains {@code location}.
   */
  int getReadConcurrency(Location location);

  /**
   * Returns how many values one task should process if each may need a request near {@code
   * location}. The default suits an object store, where batching would serialize the requests.
   */
  default int getBatchSize(Location location) {
    return 1;
  }

  /**
   * Returns the minimum number of bytes to request for the footer of {@code file}. The default
   * suits an object store, where a second request costs more than the extra bytes.
   */
  default int getFooterReadSize(Location file) {
    return 64 * 1024;
  }

  /** Closes the connections that this instance opened. */
  @Override
  default void close() {}
}
