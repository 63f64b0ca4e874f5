package dev.isomer.io.parquet.rewrite;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.io.PositionOutputStream;

/**
 * One thread's stream for successive segments of a copy. A segment is buffered until the earlier
 * ones are complete, and blocks if the buffer is full. Positions are relative to its start.
 */
final class SegmentOutput extends PositionOutputStream {
  /** A range of the original that follows {@code bufferOffset} buffered bytes. */
  private record BufferedRange(int bufferOffset, long sourceOffset, long length) {}

  private final CopyOutput out;
  private final int maxBufferBytes;
  private final List<BufferedRange> ranges = new ArrayList<>();
  private byte[] buffer = {};
  private int bufferedBytes;
  private SegmentSequencer sequencer = new SegmentSequencer();
  private int index;
  private long position;
  private boolean isDirect;

  SegmentOutput(CopyOutput out, int maxBufferBytes) {
    this.out = out;
    this.maxBufferBytes = maxBufferBytes;
  }

  void startSegment(SegmentSequencer newSequencer, int newIndex) {
    sequencer = newSequencer;
    index = newIndex;
    position = 0;
    isDirect = false;
  }

  /** Returns the offset of the segment in the file. */
  long finishSegment() throws IOException {
    startDirectWrites();
    long fileOffset = out.getPos() - position;
    sequencer.completeSegment(index);
    return fileOffset;
  }

  @Override
  public long getPos() {
    return position;
  }

  void appendRange(long sourceOffset, long length) throws IOException {
    if (isDirect) {
      out.appendRange(sourceOffset, length);
    } else {
      ranges.add(new BufferedRange(bufferedBytes, sourceOffset, length));
    }
    position += length;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    if (isDirect || sequencer.isCurrent(index) || length > maxBufferBytes - bufferedBytes) {
      startDirectWrites();
      out.write(bytes, offset, length);
    } else {
      if (length > buffer.length - bufferedBytes) {
        buffer = Arrays.copyOf(buffer, Math.min(4 * (bufferedBytes + length), maxBufferBytes));
      }
      System.arraycopy(bytes, offset, buffer, bufferedBytes, length);
      bufferedBytes += length;
    }
    position += length;
  }

  private void startDirectWrites() throws IOException {
    if (isDirect) {
      return;
    }
    sequencer.waitUntilCurrent(index);
    int start = 0;
    for (BufferedRange range : ranges) {
      writeBuffered(start, range.bufferOffset());
      out.appendRange(range.sourceOffset(), range.length());
      start = range.bufferOffset();
    }
    writeBuffered(start, bufferedBytes);
    ranges.clear();
    bufferedBytes = 0;
    isDirect = true;
  }

  private void writeBuffered(int start, int end) throws IOException {
    // An empty write would separate adjacent ranges.
    if (end > start) {
      out.write(buffer, start, end - start);
    }
  }
}
