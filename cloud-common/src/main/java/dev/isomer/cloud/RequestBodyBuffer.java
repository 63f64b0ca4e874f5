package dev.isomer.cloud;

import dev.isomer.common.spill.TempDirectory;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Buffers a request body so that retries can resend it: in memory while small, then in a temporary
 * file.
 */
public final class RequestBodyBuffer extends OutputStream {
  private static final int MAX_MEMORY_BYTES = 1 << 20;

  private final ByteArrayOutputStream memory = new ByteArrayOutputStream();
  private OutputStream out = memory;
  private @Nullable Path file;
  private long size;

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    try {
      if (file == null && size + length > MAX_MEMORY_BYTES) {
        file = Files.createTempFile("isomer-upload-", null);
        out = new BufferedOutputStream(Files.newOutputStream(file));
        memory.writeTo(out);
      }
      out.write(bytes, offset, length);
      size += length;
    } catch (IOException e) {
      throw TempDirectory.createException(e);
    }
  }

  public long size() {
    return size;
  }

  /**
   * Passes the content to {@code bytesConverter} or, if it is on disk, to {@code fileConverter}.
   */
  public <T> T convert(Function<byte[], T> bytesConverter, Function<Path, T> fileConverter) {
    try {
      out.flush();
    } catch (IOException e) {
      throw TempDirectory.createException(e);
    }
    return file == null ? bytesConverter.apply(memory.toByteArray()) : fileConverter.apply(file);
  }

  /**
   * Deletes the temporary file. Unlike {@link #close}, which writers may call, it invalidates the
   * buffer.
   */
  void discard() {
    try (OutputStream unused = out) {
      if (file != null) {
        Files.deleteIfExists(file);
      }
    } catch (IOException ignored) {
      // A stray temporary file must not turn a finished commit into a failure.
    }
  }
}
