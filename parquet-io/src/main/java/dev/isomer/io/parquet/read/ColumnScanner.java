package dev.isomer.io.parquet.read;

import dev.isomer.io.parquet.footer.FooterSchema;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Computes the statistics of one column outside lists and maps from its data pages. */
final class ColumnScanner {
  /**
   * Compressed bytes in the heap at once, over all tables. An object store has many footers read in
   * parallel, and the caller may already hold a share of the budget for rows.
   */
  private static final int MAX_BUFFERED_BYTES = 32 << 20;

  private static final Semaphore AVAILABLE_BYTES = new Semaphore(MAX_BUFFERED_BYTES);

  private final int leaf;
  private final UnaryOperator<Object> convert;
  long nullCount;
  long nanCount;
  @Nullable Object minimum;
  @Nullable Object maximum;

  ColumnScanner(FooterSchema.LeafColumn leaf, Type type) {
    this.leaf = leaf.column().firstLeafIndex();
    // Strings are ordered by their bytes, so they are not decoded.
    this.convert =
        PhysicalValueConverter.createConverter(
            leaf, type == Type.SimpleType.STRING ? Type.SimpleType.BINARY : type);
  }

  /** Reads the columns of all {@code scanners} in one pass over {@code file}. */
  static void scanColumns(
      Storage storage, Location file, ParquetFooter footer, List<ColumnScanner> scanners)
      throws IOException {
    int permits =
        acquirePermits(
            scanners.stream()
                .mapToLong(each -> footer.getRowGroupStats().getSizeInBytes(each.leaf))
                .sum());
    try (ColumnChunkReader chunks = new ColumnChunkReader(storage, file, footer)) {
      List<ColumnChunkReader.ColumnCursor> columns = new ArrayList<>();
      scanners.forEach(scanner -> columns.add(chunks.selectColumn(scanner.leaf)));
      while (chunks.nextRowGroup() > 0) {
        for (int i = 0; i < scanners.size(); i++) {
          for (long remaining = columns.get(i).getValueCount(); remaining > 0; remaining--) {
            scanners.get(i).addValue(columns.get(i).next());
          }
        }
      }
    } finally {
      AVAILABLE_BYTES.release(permits);
    }
  }

  /**
   * Returns whether a physical value of the column at {@code leafIndex} matches {@code predicate}.
   */
  static boolean hasMatchingValue(
      Storage storage,
      Location file,
      ParquetFooter footer,
      int leafIndex,
      Predicate<Object> predicate) {
    int permits = acquirePermits(footer.getRowGroupStats().getSizeInBytes(leafIndex));
    try (ColumnChunkReader chunks = new ColumnChunkReader(storage, file, footer)) {
      ColumnChunkReader.ColumnCursor column = chunks.selectColumn(leafIndex);
      while (chunks.nextRowGroup() > 0) {
        for (long remainingCount = column.getValueCount(); remainingCount > 0; remainingCount--) {
          Object value = column.next();
          if (value != null && predicate.test(value)) {
            return true;
          }
        }
      }
      return false;
    } catch (IOException | RuntimeException e) {
      throw IsomerException.createCorruptFileException("data file", file, e);
    } finally {
      AVAILABLE_BYTES.release(permits);
    }
  }

  private static int acquirePermits(long sizeInBytes) {
    int permits = (int) Math.min(Math.max(sizeInBytes, 0), MAX_BUFFERED_BYTES);
    AVAILABLE_BYTES.acquireUninterruptibly(permits);
    return permits;
  }

  private void addValue(@Nullable Object physicalValue) {
    if (physicalValue == null) {
      nullCount++;
      return;
    }
    Object value = convert.apply(physicalValue);
    if ((value instanceof Double real && real.isNaN())
        || (value instanceof Float single && single.isNaN())) {
      nanCount++;
      return;
    }
    if (minimum == null || ValueCodec.compare(value, minimum) < 0) {
      minimum = value;
    }
    if (maximum == null || ValueCodec.compare(value, maximum) > 0) {
      maximum = value;
    }
  }
}
