package dev.isomer.common.io;

import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A seekable stream over ranged reads, which buffers the last range. Its initial range is the
 * file's tail, which is often the entire file.
 */
public final class RangeInputStream extends InputStream {
  public static final int MAX_READ_AHEAD_BYTES = 4 << 20;

  private static final int MAX_RANGES_PER_READ = 64;

  private final Storage storage;
  private final Location file;
  private final int rangeBytes;
  private final long fileSize;
  private ByteBuffer buffer;
  private byte @Nullable [] reusedBytes;
  private long bufferStart;
  private long position;
  private long readAheadEnd;

  /** {@code rangeBytes} is the minimum length of a request. */
  public RangeInputStream(Storage storage, Location file, Storage.TailBytes tail, int rangeBytes) {
    this.storage = storage;
    this.file = file;
    this.rangeBytes = rangeBytes;
    this.fileSize = tail.fileSize();
    this.buffer = tail.bytes().slice();
    this.bufferStart = fileSize - buffer.limit();
  }

  public long getPosition() {
    return position;
  }

  public void setPosition(long newPosition) {
    setPosition(newPosition, 0);
  }

  /** Moves to the start of a range that will be read up to {@code endOffset}, in large requests. */
  public void setPosition(long newPosition, long endOffset) {
    position = newPosition;
    readAheadEnd = endOffset;
  }

  /**
   * Reads all further ranges into one array, so a slice is valid only until the next read. Touching
   * new heap pages costs more than reading a cached file.
   */
  public RangeInputStream enableBufferReuse() {
    reusedBytes = new byte[0];
    return this;
  }

  /** Reads exactly {@code length} bytes, a number that may come from a corrupt file. */
  public byte[] readBytes(int length) throws IOException {
    requireRemaining(length);
    byte[] bytes = new byte[length];
    readNBytes(bytes, 0, length);
    return bytes;
  }

  /** Like {@link #readBytes}, without a copy. */
  public ByteBuffer readCheckedSlice(int length) throws IOException {
    requireRemaining(length);
    return readSlice(length);
  }

  private void requireRemaining(int length) throws EOFException {
    if (length < 0 || length > getRemainingBytes()) {
      throw new EOFException("it is shorter than its metadata says");
    }
  }

  /** Negative if the position is after the end of the file. */
  public long getRemainingBytes() {
    return fileSize - position;
  }

  @Override
  public int read() {
    return position >= fileSize ? -1 : readSlice(1).get() & 0xFF;
  }

  /** Makes a request only if no byte at the position is buffered. */
  @Override
  public int read(byte[] target, int offset, int length) {
    if (length == 0) {
      return 0;
    } else if (position >= fileSize) {
      return -1;
    } else if (!isBuffered(1)) {
      loadRange(Math.min(length, MAX_RANGES_PER_READ * rangeBytes));
    }
    int count = (int) Math.min(length, bufferStart + buffer.limit() - position);
    readSlice(count).get(target, offset, count);
    return count;
  }

  /** Reads exactly {@code length} of the remaining bytes, with at most one request. */
  public ByteBuffer readSlice(int length) {
    if (!isBuffered(length)) {
      loadRange(length);
    }
    ByteBuffer bytes = buffer.slice((int) (position - bufferStart), length);
    position += length;
    return bytes;
  }

  private boolean isBuffered(int length) {
    return position >= bufferStart && position + length <= bufferStart + buffer.limit();
  }

  private void loadRange(int minLength) {
    long readAhead = Math.max(rangeBytes, Math.min(readAheadEnd - position, MAX_READ_AHEAD_BYTES));
    int length = (int) Math.min(Math.max(minLength, readAhead), getRemainingBytes());
    if (reusedBytes == null) {
      buffer = ByteBuffer.wrap(storage.readRange(file, position, length));
    } else {
      if (reusedBytes.length < length) {
        reusedBytes = new byte[Math.max(length, Math.min(2 * length, MAX_READ_AHEAD_BYTES))];
      }
      ByteBuffer range = ByteBuffer.wrap(reusedBytes, 0, length);
      if (isBuffered(1)) {
        range.put(buffer.position((int) (position - bufferStart)));
      }
      // After a failed request, nothing is buffered.
      buffer = ByteBuffer.allocate(0);
      storage.readRangeInto(file, position + range.position(), range);
      buffer = range.rewind();
    }
    bufferStart = position;
  }
}
