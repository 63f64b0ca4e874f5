package dev.isomer.common.spill;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Positional reads of local files. */
public final class FileChannels {
  private FileChannels() {}

  public static ByteBuffer readFully(FileChannel channel, long offset, int length)
      throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    readInto(channel, offset, bytes);
    return bytes.flip();
  }

  /** Fills the remaining bytes of {@code target} from {@code offset}. */
  public static void readInto(FileChannel channel, long offset, ByteBuffer target)
      throws IOException {
    long targetOffset = offset - target.position();
    while (target.hasRemaining()) {
      if (channel.read(target, targetOffset + target.position()) < 0) {
        throw new EOFException();
      }
    }
  }
}
