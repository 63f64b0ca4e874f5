package dev.isomer.iceberg.manifest;

import dev.isomer.model.file.ColumnStats;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.avro.io.BinaryData;
import org.apache.avro.io.Encoder;

/** Encodes the statistics of a new entry as they are added. It can be cleared and used again. */
public final class MetricsBuilder implements FileMetrics {
  private final MapEncoder columnSizes = new MapEncoder();
  private final MapEncoder valueCounts = new MapEncoder();
  private final MapEncoder nullCounts = new MapEncoder();
  private final MapEncoder nanCounts = new MapEncoder();
  private final MapEncoder lowerBounds = new MapEncoder();
  private final MapEncoder upperBounds = new MapEncoder();
  private final MapEncoder[] maps = {
    columnSizes, valueCounts, nullCounts, nanCounts, lowerBounds, upperBounds
  };

  /** Adds a field's counts, leaving out those that are {@link ColumnStats#UNKNOWN}. */
  public void addCounts(
      int fieldId, long sizeInBytes, long valueCount, long nullCount, long nanCount) {
    columnSizes.putCount(fieldId, sizeInBytes);
    valueCounts.putCount(fieldId, valueCount);
    nullCounts.putCount(fieldId, nullCount);
    nanCounts.putCount(fieldId, nanCount);
  }

  public void addBounds(int fieldId, ByteBuffer lower, ByteBuffer upper) {
    addLowerBound(fieldId, lower);
    addUpperBound(fieldId, upper);
  }

  public void addLowerBound(int fieldId, ByteBuffer lower) {
    lowerBounds.putBound(fieldId, lower);
  }

  public void addUpperBound(int fieldId, ByteBuffer upper) {
    upperBounds.putBound(fieldId, upper);
  }

  public void clear() {
    for (MapEncoder map : maps) {
      map.size = 0;
      map.entryCount = 0;
    }
  }

  @Override
  public void writeTo(Encoder out) throws IOException {
    for (MapEncoder map : maps) {
      out.writeIndex(1);
      out.setItemCount(map.entryCount);
      out.writeFixed(map.bytes, 0, map.size);
      out.writeArrayEnd();
    }
  }

  private static final class MapEncoder {
    private static final int MAX_ENTRY_HEADER_BYTES = 16;

    byte[] bytes = new byte[64];
    int size;
    int entryCount;

    void putCount(int fieldId, long count) {
      if (count >= 0) {
        startEntry(fieldId, count, 0);
      }
    }

    void putBound(int fieldId, ByteBuffer bound) {
      int length = bound.remaining();
      startEntry(fieldId, length, length);
      bound.get(bound.position(), bytes, size, length);
      size += length;
    }

    private void startEntry(int fieldId, long number, int payloadLength) {
      if (size + MAX_ENTRY_HEADER_BYTES + payloadLength > bytes.length) {
        bytes = Arrays.copyOf(bytes, 2 * (size + MAX_ENTRY_HEADER_BYTES + payloadLength));
      }
      size += BinaryData.encodeInt(fieldId, bytes, size);
      size += BinaryData.encodeLong(number, bytes, size);
      entryCount++;
    }
  }
}
