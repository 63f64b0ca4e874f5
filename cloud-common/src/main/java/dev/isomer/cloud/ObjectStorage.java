package dev.isomer.cloud;

import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Implements {@link Storage} with the requests of an object store, which a subclass sends. */
public abstract class ObjectStorage implements Storage {
  /** A multiple of 256 KiB, as GCS requires. With S3's 10,000 parts, it allows files of 156 GiB. */
  public static final int PART_SIZE = 16 << 20;

  /** Open streams hold a connection but no permit, so that they cannot starve other requests. */
  protected static final int STREAM_CONNECTIONS = 1_024;

  protected static final int RANGE_NOT_SATISFIABLE = 416;

  private static final int PAGE_SIZE = 1_000;

  /** {@code writeToken} is the one given to {@link #putIfAbsent}, if that created the object. */
  public record ObjectMetadata(long size, Instant lastModified, @Nullable String writeToken) {}

  /**
   * A listing of the keys that start with {@code prefix}, with "/" as the delimiter.
   *
   * @param startKey a hint that this key and those before it are not needed
   */
  public record ListRequest(
      Location directory,
      String prefix,
      @Nullable String startKey,
      @Nullable String pageToken,
      int pageSize) {}

  /** An object or, if {@code key} ends with a slash, a common prefix. */
  public record ListedKey(String key, long size, Instant lastModified) {
    public static ListedKey ofPrefix(String prefix) {
      return new ListedKey(prefix, 0, Instant.EPOCH);
    }
  }

  /** {@code nextPageToken} is null on the last page. */
  public record ListPage(List<ListedKey> keys, @Nullable String nextPageToken) {}

  /**
   * An open response with {@code length} bytes of an object.
   *
   * @param version the object's ETag or generation
   * @param abortAction closes the connection without reading the rest of {@code body}
   */
  public record Download(
      InputStream body, long length, long objectSize, String version, Runnable abortAction) {}

  private final int concurrency;

  protected ObjectStorage(int concurrency) {
    this.concurrency = concurrency;
  }

  /** Returns empty if {@code file} does not exist or is a directory. */
  protected abstract Optional<ObjectMetadata> fetchMetadata(Location file);

  protected abstract ListPage fetchPage(ListRequest request);

  /** Reads the value of a Range header, or the whole object if {@code range} is null. */
  protected abstract TailBytes fetchBytes(Location file, @Nullable String range);

  /** Fails if {@code version} is not null and is no longer the object's. */
  protected abstract Download openDownload(
      Location file, @Nullable String range, @Nullable String version);

  /** Sends no request. */
  protected abstract Upload newUpload(Location file);

  /** Stores {@code writeToken} in the object's metadata. Fails if the object exists. */
  protected abstract void putIfAbsent(Location file, RequestBodyBuffer body, String writeToken);

  /** Returns the HTTP status of a failed request, or 0 if there was no response. */
  protected abstract int getStatusCode(IsomerException failure);

  /** Returns how often a failed request was tried; 0 if it failed before the first attempt. */
  protected abstract int getAttemptCount(IsomerException failure);

  /** Returns the size in a Content-Range header, without which a response is the whole object. */
  public static long parseObjectSize(@Nullable String contentRange, long contentLength) {
    return contentRange == null
        ? contentLength
        : Long.parseLong(contentRange.substring(contentRange.lastIndexOf('/') + 1));
  }

  protected static String formatRange(long offset, int length) {
    return "bytes=" + offset + "-" + (offset + length - 1);
  }

  @Override
  public Optional<FileEntry> stat(Location file) {
    return file.getKey().isEmpty()
        ? Optional.empty()
        : fetchMetadata(file)
            .map(metadata -> new FileEntry(file, false, metadata.size(), metadata.lastModified()));
  }

  @Override
  public boolean hasEntries(Location directory) {
    // Two keys, since the first may be the directory's own marker.
    return new ObjectListCursor(this, directory, "", 2).next() != null;
  }

  @Override
  public Cursor<FileEntry> listDirectory(Location directory, String startAfter) {
    return new ObjectListCursor(this, directory, startAfter, PAGE_SIZE);
  }

  @Override
  public InputStream openStream(Location file, long offset) {
    try {
      return new ResumableInputStream(this, file, offset);
    } catch (IsomerException e) {
      rethrowUnlessRangeNotSatisfiable(e);
      return InputStream.nullInputStream();
    }
  }

  @Override
  public byte[] readAllBytes(Location file) {
    return fetchArray(file, null);
  }

  @Override
  public byte[] readRange(Location file, long offset, int length) {
    byte[] bytes = new byte[0];
    try {
      if (length > 0) {
        bytes = fetchArray(file, formatRange(offset, length));
      }
    } catch (IsomerException e) {
      rethrowUnlessRangeNotSatisfiable(e);
    }
    if (bytes.length != length) {
      throw IsomerException.createCorruptFileException(
          "file", file, "it ends before byte " + (offset + length));
    }
    return bytes;
  }

  @SuppressWarnings("ByteBufferBackingArray") // fetchBytes wraps a whole array.
  private byte[] fetchArray(Location file, @Nullable String range) {
    return fetchBytes(file, range).bytes().array();
  }

  @Override
  public TailBytes readTail(Location file, int length) {
    try {
      return fetchBytes(file, "bytes=-" + length);
    } catch (IsomerException e) {
      rethrowUnlessRangeNotSatisfiable(e);
      return new TailBytes(ByteBuffer.allocate(0), 0);
    }
  }

  protected final void rethrowUnlessRangeNotSatisfiable(IsomerException failure) {
    if (getStatusCode(failure) != RANGE_NOT_SATISFIABLE) {
      throw failure;
    }
  }

  @Override
  public OutputStream createFile(Location file) {
    return new UploadOutputStream(file, newUpload(file));
  }

  @Override
  public Optional<RangeCopier> findRangeCopier(Location source, OutputStream destination) {
    return destination instanceof UploadOutputStream upload
        ? upload.findRangeCopier(this, source)
        : Optional.empty();
  }

  @Override
  public boolean createIfAbsent(Location file, ContentWriter content) {
    return putBuffered(file, content, body -> createObjectIfAbsent(file, body));
  }

  protected boolean createObjectIfAbsent(Location file, RequestBodyBuffer body) {
    return new ConditionalWriter(this).createIfAbsent(file, body);
  }

  @Override
  public void replaceFile(Location file, ContentWriter content) {
    putBuffered(
        file,
        content,
        body -> {
          newUpload(file).putObject(body);
          return true;
        });
  }

  /** Buffers the entire content first, so that nothing is published if {@code content} fails. */
  private static boolean putBuffered(
      Location file, ContentWriter content, Predicate<RequestBodyBuffer> put) {
    RequestBodyBuffer buffer = new RequestBodyBuffer();
    try {
      content.writeTo(buffer);
      return put.test(buffer);
    } catch (IOException e) {
      throw IsomerException.findInCauseChain(e)
          .orElseGet(
              () ->
                  new IsomerException(
                      "Could not write " + file + ": " + IsomerException.describeFailure(e) + ".",
                      "Run the command again.",
                      e));
    } finally {
      buffer.discard();
    }
  }

  @Override
  public int getReadConcurrency(Location location) {
    return concurrency;
  }
}
