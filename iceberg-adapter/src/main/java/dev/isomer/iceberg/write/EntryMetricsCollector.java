package dev.isomer.iceberg.write;

import dev.isomer.common.stats.StringBounds;
import dev.isomer.iceberg.manifest.FileMetrics;
import dev.isomer.iceberg.manifest.MetricsBuilder;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import dev.isomer.spi.format.TargetFile;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Selects the metrics of new data entries, omitting any that could make a reader return wrong
 * results.
 */
final class EntryMetricsCollector {
  private static final ByteBuffer FLOAT_ZERO = ByteBuffer.wrap(ValueCodec.encode(0f));
  private static final ByteBuffer FLOAT_NEGATIVE_ZERO = ByteBuffer.wrap(ValueCodec.encode(-0f));
  private static final ByteBuffer DOUBLE_ZERO = ByteBuffer.wrap(ValueCodec.encode(0d));
  private static final ByteBuffer DOUBLE_NEGATIVE_ZERO = ByteBuffer.wrap(ValueCodec.encode(-0d));
  private static final int MAX_BOUND_LENGTH = 64;

  private final Map<Integer, Type.Kind> kindsById = new HashMap<>();
  private final List<Field> partitionFields;
  private final InexactBounds inexactBounds;
  private final MetricsBuilder metrics = new MetricsBuilder();

  EntryMetricsCollector(TargetSchemaState schemaState, InexactBounds inexactBounds) {
    this.partitionFields = schemaState.partitionFields();
    this.inexactBounds = inexactBounds;
    TargetSchemaState.forEachField(
        schemaState.schema(), field -> kindsById.put(field.id(), field.type().kind()));
    // The partition value takes precedence over the column stored in the file.
    partitionFields.forEach(field -> kindsById.remove(field.id()));
  }

  /** The result is valid until the next call. */
  FileMetrics collectMetrics(TargetFile file) {
    metrics.clear();
    ColumnStats.Reader stats = file.stats().newReader();
    while (stats.next()) {
      Type.Kind kind = kindsById.get(stats.getFieldId());
      if (kind != null) {
        long nanCount = isFloatingPoint(kind) ? stats.getNanCount() : ColumnStats.UNKNOWN;
        metrics.addCounts(
            stats.getFieldId(),
            stats.getSizeInBytes(),
            file.rowCount(),
            stats.getNullCount(),
            nanCount);
        addBounds(kind, stats);
      }
    }
    for (int i = 0; i < partitionFields.size(); i++) {
      addPartitionValue(partitionFields.get(i), file.partition().values().get(i), file.rowCount());
    }
    return metrics;
  }

  private static boolean isFloatingPoint(Type.Kind kind) {
    return kind == Type.Kind.FLOAT || kind == Type.Kind.DOUBLE;
  }

  private void addBounds(Type.Kind kind, ColumnStats.Reader stats) {
    ByteBuffer lower = stats.getLowerBound();
    ByteBuffer upper = stats.getUpperBound();
    if (lower == null || upper == null) {
      return;
    }
    if (!isFloatingPoint(kind)) {
      addBounds(stats.getFieldId(), kind, lower, upper, stats.isExact());
    } else if (stats.isExact() && stats.getNanCount() == 0) {
      // Readers skip a file by its bounds even where a NaN in it matches, or a zero of the other
      // sign: Iceberg orders -0.0 below 0.0, which are equal in SQL.
      if (!(kind == Type.Kind.FLOAT ? FLOAT_ZERO : DOUBLE_ZERO).equals(lower)) {
        metrics.addLowerBound(stats.getFieldId(), lower);
      }
      if (!(kind == Type.Kind.FLOAT ? FLOAT_NEGATIVE_ZERO : DOUBLE_NEGATIVE_ZERO).equals(upper)) {
        metrics.addUpperBound(stats.getFieldId(), upper);
      }
    }
  }

  private void addBounds(
      int id, Type.Kind kind, ByteBuffer lower, ByteBuffer upper, boolean exact) {
    if (kind == Type.Kind.STRING) {
      // Iceberg truncates string bounds itself, so no reader treats them as exact.
      ByteBuffer truncatedUpper = StringBounds.truncateUpperBound(upper, MAX_BOUND_LENGTH);
      if (truncatedUpper != null) {
        metrics.addBounds(
            id, StringBounds.truncateLowerBound(lower, MAX_BOUND_LENGTH), truncatedUpper);
      }
    } else if (exact && kind == Type.Kind.DECIMAL && isMisreadDecimalRange(lower, upper)) {
      metrics.addUpperBound(id, upper);
    } else if (exact && Math.max(lower.remaining(), upper.remaining()) <= MAX_BOUND_LENGTH) {
      metrics.addBounds(id, lower, upper);
    } else if (kind == Type.Kind.TIMESTAMP || kind == Type.Kind.LOCAL_TIMESTAMP) {
      inexactBounds.add(id);
      metrics.addBounds(id, lower, upper);
    }
  }

  /**
   * Returns whether a reader would skip a matching file because it decodes a negative lower bound
   * wrongly: Polars if both bounds are equal, and ClickHouse if it has eight bytes.
   */
  static boolean isMisreadDecimalRange(ByteBuffer lower, ByteBuffer upper) {
    return lower.get(lower.position()) < 0
        && (lower.equals(upper) || lower.remaining() == Long.BYTES);
  }

  private void addPartitionValue(Field column, @Nullable Object value, long rowCount) {
    metrics.addCounts(
        column.id(),
        ColumnStats.UNKNOWN,
        rowCount,
        value == null ? rowCount : 0,
        ColumnStats.UNKNOWN);
    if (value != null && rowCount > 0 && !isFloatingPoint(column.type().kind())) {
      ByteBuffer bound = ByteBuffer.wrap(ValueCodec.encode(value));
      addBounds(column.id(), column.type().kind(), bound, bound, true);
    }
  }
}
