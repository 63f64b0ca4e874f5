package dev.isomer.cloud;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import java.io.OutputStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes one object with a single request or, once it exceeds the part size, in parts. */
public final class UploadOutputStream extends OutputStream {
  private static final int MAX_READ_BYTES = 4 << 20;

  private final Location file;
  private final Upload upload;
  private RequestBodyBuffer buffer = new RequestBodyBuffer();
  private boolean hasParts;
  private @Nullable IsomerException failure;
  private boolean closed;

  public UploadOutputStream(Location file, Upload upload) {
    this.file = file;
    this.upload = upload;
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    requireOpen();
    try {
      for (int writtenBytes = 0; writtenBytes < length; ) {
        if (buffer.size() == ObjectStorage.PART_SIZE) {
          sendPart();
        }
        int count = (int) Math.min(length - writtenBytes, ObjectStorage.PART_SIZE - buffer.size());
        buffer.write(bytes, offset + writtenBytes, count);
        writtenBytes += count;
      }
    } catch (IsomerException e) {
      throw abortUpload(e);
    }
  }

  private void requireOpen() {
    if (closed) {
      throw failure != null
          ? copyException(failure)
          : new IllegalStateException(file + " is closed");
    }
  }

  /** Implements {@link Storage#findRangeCopier} for the {@code storage} that has {@code source}. */
  Optional<Storage.RangeCopier> findRangeCopier(Storage storage, Location source) {
    return upload.canCopyParts(source)
        ? Optional.of((offset, length) -> copyRange(storage, source, offset, offset + length))
        : Optional.empty();
  }

  /**
   * The server copies only whole parts, and the rest is uploaded: some stores require all parts but
   * the last to have one size. The last part is always uploaded.
   */
  private void copyRange(Storage storage, Location source, long start, long end) {
    requireOpen();
    try {
      for (long position = start; position < end; ) {
        if (buffer.size() == ObjectStorage.PART_SIZE) {
          sendPart();
        }
        if (buffer.size() == 0
            && end - position > ObjectStorage.PART_SIZE
            && upload.tryCopyPart(source, position)) {
          hasParts = true;
          position += ObjectStorage.PART_SIZE;
        } else {
          long freeBytes = ObjectStorage.PART_SIZE - buffer.size();
          int count = (int) Math.min(Math.min(end - position, freeBytes), MAX_READ_BYTES);
          buffer.write(storage.readRange(source, position, count), 0, count);
          position += count;
        }
      }
    } catch (IsomerException e) {
      throw abortUpload(e);
    }
  }

  @Override
  public void close() {
    if (failure != null) {
      throw copyException(failure);
    } else if (closed) {
      return;
    }
    try {
      if (hasParts) {
        upload.complete(buffer);
      } else {
        upload.putObject(buffer);
      }
    } catch (IsomerException e) {
      throw abortUpload(e);
    }
    closed = true;
    buffer.discard();
  }

  private void sendPart() {
    hasParts = true;
    upload.putPart(buffer);
    buffer.discard();
    buffer = new RequestBodyBuffer();
  }

  /** Aborts the upload and returns {@code cause}. */
  private IsomerException abortUpload(IsomerException cause) {
    closed = true;
    failure = cause;
    buffer.discard();
    try {
      upload.abort();
    } catch (IsomerException e) {
      cause.addSuppressed(e);
    }
    return cause;
  }

  /** A new instance, since try-with-resources cannot suppress an exception in itself. */
  private static IsomerException copyException(IsomerException failure) {
    return new IsomerException(failure.getProblem(), failure.getRemedy(), failure);
  }
}
