package dev.isomer.io.parquet.rewrite;

import dev.isomer.io.parquet.FileOutput;
import dev.isomer.model.io.Storage.RangeCopier;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import org.apache.parquet.io.PositionOutputStream;

/** The stream of a copy. It takes bytes, and ranges of the original, merging adjacent ones. */
final class CopyOutput extends PositionOutputStream {
  private static final int BUFFER_BYTES = 64 * 1024;

  private final FileOutput out;
  private final BufferedOutputStream buffer;
  private final Optional<RangeCopier> rangeCopier;
  private long rangeBytes;
  private long pendingOffset;
  private long pendingLength;

  CopyOutput(OutputStream stream, Optional<RangeCopier> rangeCopier) {
    this.buffer = new BufferedOutputStream(stream, BUFFER_BYTES);
    this.out = new FileOutput(buffer);
    this.rangeCopier = rangeCopier;
  }

  @Override
  public long getPos() {
    return out.getPos() + rangeBytes;
  }

  /** Requires a range copier. */
  void appendRange(long sourceOffset, long length) throws IOException {
    if (sourceOffset != pendingOffset + pendingLength) {
      copyPendingRange();
      pendingOffset = sourceOffset;
    }
    pendingLength += length;
    rangeBytes += length;
  }

  private void copyPendingRange() throws IOException {
    if (pendingLength > 0) {
      buffer.flush();
      rangeCopier.orElseThrow().copyRange(pendingOffset, pendingLength);
      pendingLength = 0;
    }
  }

  @Override
  public void write(int value) throws IOException {
    copyPendingRange();
    out.write(value);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    copyPendingRange();
    out.write(bytes, offset, length);
  }

  /** A pending range is discarded, since a complete file ends with the bytes of its footer. */
  @Override
  public void close() throws IOException {
    out.close();
  }
}
