package dev.isomer.io.parquet.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.io.parquet.footer.RowGroupStats;
import dev.isomer.model.Location;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.io.Storage;
import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.model.layout.PhysicalColumn;
import dev.isomer.model.layout.ResolvedColumn;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Extracts column statistics from the footers of files that share one file schema. Thread-safe. */
public final class FooterStats {
  /**
   * Limits the work of recomputing one file's untrusted statistics, as the sum of compressed bytes
   * and values over its columns, so that a sync does not become a table scan.
   */
  private static final long MAX_SCAN_COST = 4 << 20;

  /** With these, the order of the stored bytes is not the order of the values that readers see. */
  private static final Set<EncodingFeature> UNORDERED =
      Set.of(
          EncodingFeature.UNSIGNED,
          EncodingFeature.LEGACY_CALENDAR,
          EncodingFeature.FLOAT16,
          EncodingFeature.GEOSPATIAL);

  /**
   * A primitive outside lists and maps; {@code converter} is null if the bound's bytes need no
   * conversion.
   */
  private record StatsColumn(
      Field field,
      int leafIndex,
      boolean hasOrderedBounds,
      @Nullable UnaryOperator<Object> converter) {}

  private final List<StatsColumn> physicalColumns = new ArrayList<>();
  private final List<Integer> absentFieldIds = new ArrayList<>();

  /**
   * A partition column is included only if the file contains it: when absent, its value is not
   * null.
   */
  public FooterStats(
      List<ResolvedColumn> resolvedColumns,
      List<Integer> partitionColumnIds,
      ParquetFooter sampleFooter) {
    for (ResolvedColumn resolvedColumn : resolvedColumns) {
      boolean readable =
          resolvedColumn.column() != null && resolvedColumn.incompatibility().isEmpty();
      if (readable || !partitionColumnIds.contains(resolvedColumn.field().id())) {
        collectColumns(resolvedColumn, sampleFooter);
      }
    }
  }

  private void collectColumns(ResolvedColumn resolvedColumn, ParquetFooter sampleFooter) {
    Field field = resolvedColumn.field();
    PhysicalColumn column = resolvedColumn.column();
    Type.Kind kind = field.type().kind();
    if (kind == Type.Kind.STRUCT) {
      resolvedColumn.children().forEach(child -> collectColumns(child, sampleFooter));
    } else if (!field.type().children().isEmpty()
        || kind == Type.Kind.VARIANT
        || kind == Type.Kind.VOID) {
      return;
    } else if (column != null) {
      Set<EncodingFeature> features = resolvedColumn.features();
      int leafIndex = column.firstLeafIndex();
      boolean hasOrderedBounds = Collections.disjoint(features, UNORDERED);
      boolean verbatim = features.isEmpty() && kind != Type.Kind.DECIMAL;
      physicalColumns.add(
          new StatsColumn(
              field,
              leafIndex,
              hasOrderedBounds,
              verbatim
                  ? null
                  : PhysicalValueConverter.createConverter(
                      sampleFooter.getLeaves().get(leafIndex), field.type())));
    } else if (field.initialDefault().isEmpty()) {
      absentFieldIds.add(field.id());
    }
  }

  /**
   * The fallback is asked only if the footer lacks a bound or a null count, or a count of NaNs that
   * the fallback may have. No target publishes a float's bounds without that count. Statistics that
   * the footer's writer is not trusted for are recomputed from {@code file} or omitted. They never
   * come from the fallback, since table formats copy theirs from footers.
   */
  public ColumnStats readStats(
      Storage storage,
      Location file,
      ParquetFooter footer,
      Supplier<ColumnStats> fallback,
      boolean fallbackHasNanCounts) {
    if (physicalColumns.isEmpty() && absentFieldIds.isEmpty()) {
      return ColumnStats.NONE;
    }
    RowGroupStats rowGroupStats = footer.getRowGroupStats();
    ColumnStats.Builder stats = new ColumnStats.Builder();
    Map<Integer, StatsColumn> columnsWithoutBounds = null;
    Map<Integer, Long> fallbackNanCounts = null;
    Set<Integer> recomputed = recomputeUntrusted(stats, storage, file, footer);
    for (StatsColumn column : physicalColumns) {
      boolean untrusted = rowGroupStats.isUntrusted(column.leafIndex);
      if (untrusted && recomputed.contains(column.field.id())) {
        continue;
      }
      long nanCount = getNanCount(column, rowGroupStats);
      if (fallbackHasNanCounts
          && nanCount == ColumnStats.UNKNOWN
          && isFloatingPoint(column.field.type())) {
        fallbackNanCounts =
            fallbackNanCounts == null ? getNanCounts(fallback.get()) : fallbackNanCounts;
        nanCount = fallbackNanCounts.getOrDefault(column.field.id(), nanCount);
      }
      if (addFromFooter(stats, column, footer, nanCount)) {
        continue;
      }
      if (untrusted) {
        addCounts(stats, column, rowGroupStats);
      } else {
        columnsWithoutBounds =
            columnsWithoutBounds == null ? new HashMap<>() : columnsWithoutBounds;
        columnsWithoutBounds.put(column.field.id(), column);
      }
    }
    if (columnsWithoutBounds != null) {
      addFromFallback(stats, columnsWithoutBounds, rowGroupStats, fallback.get());
    }
    for (int id : absentFieldIds) {
      stats.add(
          id, footer.getRowCount(), ColumnStats.UNKNOWN, ColumnStats.UNKNOWN, null, null, false);
    }
    return stats.build();
  }

  /** Adds the untrusted columns that fit in {@link #MAX_SCAN_COST}, and returns their field ids. */
  private Set<Integer> recomputeUntrusted(
      ColumnStats.Builder stats, Storage storage, Location file, ParquetFooter footer) {
    RowGroupStats rowGroupStats = footer.getRowGroupStats();
    Map<StatsColumn, ColumnScanner> scanners = null;
    long remainingCost = MAX_SCAN_COST;
    for (StatsColumn column : physicalColumns) {
      long cost = rowGroupStats.getSizeInBytes(column.leafIndex) + footer.getRowCount();
      if (rowGroupStats.isUntrusted(column.leafIndex) && cost <= remainingCost) {
        remainingCost -= cost;
        scanners = scanners == null ? new LinkedHashMap<>() : scanners;
        scanners.put(
            column,
            new ColumnScanner(footer.getLeaves().get(column.leafIndex), column.field.type()));
      }
    }
    if (scanners == null) {
      return Set.of();
    }
    try {
      ColumnScanner.scanColumns(storage, file, footer, List.copyOf(scanners.values()));
    } catch (IOException | RuntimeException e) {
      // Statistics are optional: a file with a codec that Isomer lacks can still be shared.
      return Set.of();
    }
    Set<Integer> fieldIds = new HashSet<>();
    scanners.forEach(
        (column, scanner) -> {
          fieldIds.add(column.field.id());
          addScanned(stats, column, scanner, rowGroupStats.getSizeInBytes(column.leafIndex));
        });
    return fieldIds;
  }

  private static void addScanned(
      ColumnStats.Builder stats, StatsColumn column, ColumnScanner scanner, long sizeInBytes) {
    Type type = column.field.type();
    long nanCount = isFloatingPoint(type) ? scanner.nanCount : ColumnStats.UNKNOWN;
    ByteBuffer lower = null;
    ByteBuffer upper = null;
    if (column.hasOrderedBounds && scanner.minimum != null && scanner.maximum != null) {
      lower = ByteBuffer.wrap(ValueCodec.encode(scanner.minimum));
      upper = ByteBuffer.wrap(ValueCodec.encode(scanner.maximum));
      if (type.kind() == Type.Kind.STRING && !(isValidUtf8(lower) && isValidUtf8(upper))) {
        lower = null;
        upper = null;
      }
    }
    stats.add(
        column.field.id(), scanner.nullCount, nanCount, sizeInBytes, lower, upper, lower != null);
  }

  private static Map<Integer, Long> getNanCounts(ColumnStats fallbackStats) {
    Map<Integer, Long> nanCounts = new HashMap<>();
    for (ColumnStats.Reader reader = fallbackStats.newReader(); reader.next(); ) {
      nanCounts.put(reader.getFieldId(), reader.getNanCount());
    }
    return nanCounts;
  }

  private static boolean addFromFooter(
      ColumnStats.Builder stats, StatsColumn column, ParquetFooter footer, long nanCount) {
    RowGroupStats rowGroupStats = footer.getRowGroupStats();
    int leafIndex = column.leafIndex;
    if (!column.hasOrderedBounds || !rowGroupStats.isBounded(leafIndex)) {
      boolean allNull = rowGroupStats.getNullCount(leafIndex) == footer.getRowCount();
      if (allNull) {
        addCounts(stats, column, rowGroupStats);
      }
      return allNull;
    }
    ByteBuffer lower = convertBound(column, footer, rowGroupStats.getLowerBound(leafIndex));
    ByteBuffer upper = convertBound(column, footer, rowGroupStats.getUpperBound(leafIndex));
    Type type = column.field.type();
    if (type.kind() == Type.Kind.STRING && !(isValidUtf8(lower) && isValidUtf8(upper))) {
      return false;
    }
    // Most writers round a zero to whichever sign makes the wider bound.
    boolean hasRoundedZero =
        isFloatingPoint(type)
            && !rowGroupStats.preservesZeroSign()
            && (isZero(type, lower) || isZero(type, upper));
    if (hasRoundedZero
        && nanCount == 0
        && getNanCount(column, rowGroupStats) == ColumnStats.UNKNOWN) {
      // The fallback counted NaNs, so its bounds come from the values and have the true sign.
      return false;
    }
    boolean exact = rowGroupStats.isExact(leafIndex) && !hasRoundedZero;
    stats.add(
        column.field.id(),
        rowGroupStats.getNullCount(leafIndex),
        nanCount,
        rowGroupStats.getSizeInBytes(leafIndex),
        lower,
        upper,
        exact);
    return true;
  }

  private static ByteBuffer convertBound(
      StatsColumn column, ParquetFooter footer, ByteBuffer plainValue) {
    if (column.converter == null) {
      return plainValue;
    }
    Object value = footer.getLeaves().get(column.leafIndex).physicalType().decode(plainValue);
    return ByteBuffer.wrap(ValueCodec.encode(column.converter.apply(value)));
  }

  private static void addFromFallback(
      ColumnStats.Builder stats,
      Map<Integer, StatsColumn> columnsWithoutBounds,
      RowGroupStats rowGroupStats,
      ColumnStats fallbackStats) {
    for (ColumnStats.Reader reader = fallbackStats.newReader(); reader.next(); ) {
      StatsColumn column = columnsWithoutBounds.remove(reader.getFieldId());
      if (column != null) {
        long nullCount = rowGroupStats.getNullCount(column.leafIndex);
        stats.add(
            reader.getFieldId(),
            nullCount == ColumnStats.UNKNOWN ? reader.getNullCount() : nullCount,
            reader.getNanCount(),
            rowGroupStats.getSizeInBytes(column.leafIndex),
            reader.getLowerBound(),
            reader.getUpperBound(),
            reader.isExact());
      }
    }
    columnsWithoutBounds.values().forEach(column -> addCounts(stats, column, rowGroupStats));
  }

  private static void addCounts(
      ColumnStats.Builder stats, StatsColumn column, RowGroupStats rowGroupStats) {
    stats.add(
        column.field.id(),
        rowGroupStats.getNullCount(column.leafIndex),
        getNanCount(column, rowGroupStats),
        rowGroupStats.getSizeInBytes(column.leafIndex),
        null,
        null,
        false);
  }

  private static long getNanCount(StatsColumn column, RowGroupStats rowGroupStats) {
    return isFloatingPoint(column.field.type())
        ? rowGroupStats.getNanCount(column.leafIndex)
        : ColumnStats.UNKNOWN;
  }

  private static boolean isFloatingPoint(Type type) {
    return type == Type.SimpleType.FLOAT || type == Type.SimpleType.DOUBLE;
  }

  private static boolean isZero(Type type, ByteBuffer bound) {
    return ((Number) ValueCodec.decode(type, bound)).doubleValue() == 0;
  }

  // A bound cut in the middle of a character would crash readers that decode it.
  @SuppressWarnings("ByteBufferBackingArray") // The offset, position and limit are all applied.
  private static boolean isValidUtf8(ByteBuffer bound) {
    byte[] bytes = bound.array();
    int end = bound.arrayOffset() + bound.limit();
    for (int i = bound.arrayOffset() + bound.position(); i < end; i++) {
      if (bytes[i] < 0) {
        return UTF_8.encode(UTF_8.decode(bound.slice())).equals(bound);
      }
    }
    return true;
  }
}
