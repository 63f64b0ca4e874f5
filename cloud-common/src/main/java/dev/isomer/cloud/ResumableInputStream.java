package dev.isomer.cloud;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Streams an object, and resumes on the same version of it when the connection breaks. */
final class ResumableInputStream extends InputStream {
  private static final int MAX_RETRIES_WITHOUT_PROGRESS = 4;

  /** Draining up to this many bytes to reuse a connection is cheaper than a new handshake. */
  private static final int MAX_DRAIN_BYTES = 64 << 10;

  private final ObjectStorage storage;
  private final Location file;
  private final long end;
  private ObjectStorage.Download download;
  private long position;

  ResumableInputStream(ObjectStorage storage, Location file, long offset) {
    this.storage = storage;
    this.file = file;
    this.position = offset;
    this.download = storage.openDownload(file, formatOpenRange(offset), null);
    this.end = offset + download.length();
  }

  private static @Nullable String formatOpenRange(long offset) {
    return offset == 0 ? null : "bytes=" + offset + "-";
  }

  @Override
  public int read() {
    byte[] singleByte = new byte[1];
    return read(singleByte, 0, 1) < 0 ? -1 : singleByte[0] & 0xff;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    if (length == 0 || position == end) {
      return length == 0 ? 0 : -1;
    }
    for (int retryCount = 0; ; retryCount++) {
      try {
        int count = download.body().read(bytes, offset, length);
        if (count < 0) {
          throw new IOException("the response ended early");
        }
        position += count;
        return count;
      } catch (IOException | RuntimeException e) {
        download.abortAction().run();
        if (retryCount == MAX_RETRIES_WITHOUT_PROGRESS) {
          throw new IsomerException(
              ErrorCode.UNAVAILABLE,
              "Could not read " + file + ": " + IsomerException.describeFailure(e) + ".",
              "Check the network, then run the command again.",
              e);
        }
        download = storage.openDownload(file, formatOpenRange(position), download.version());
      }
    }
  }

  @Override
  public void close() {
    if (end - position > MAX_DRAIN_BYTES) {
      download.abortAction().run();
    }
    try {
      download.body().close();
    } catch (IOException | RuntimeException ignored) {
      // Only unread bytes are lost.
    }
  }
}
