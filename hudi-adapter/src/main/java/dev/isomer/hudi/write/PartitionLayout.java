package dev.isomer.hudi.write;

import dev.isomer.spi.format.FormatPlugin;
import java.util.List;

/**
 * The partitioning and the indexed columns of a Hudi target, which its properties declare.
 *
 * @param columns the names of the target's partition columns
 * @param sourceColumns the source's partition columns when the layout was selected. The layout is
 *     kept until they change or a new value is incompatible with it, since a change requires
 *     listing every file again.
 * @param hasEscapedValues whether any directory name has had an escaped character. If so, the table
 *     properties must declare URL encoding, or equality filters miss that partition.
 * @param hasDefaultPartition whether any partition value has been null or the string {@code
 *     default}. With URL encoding declared, readers filter partitions in Hudi's own code, which
 *     fails on null and reads {@code default} as null.
 */
record PartitionLayout(
    List<String> columns,
    List<String> sourceColumns,
    boolean hasEscapedValues,
    boolean hasDefaultPartition,
    List<IndexedColumn> indexedColumns) {
  /** Creates a layout for which no partition has been seen yet. */
  static PartitionLayout of(List<String> columns, List<String> sourceColumns) {
    return new PartitionLayout(columns, sourceColumns, false, false, List.of());
  }

  PartitionLayout withIndexedColumns(List<IndexedColumn> newColumns) {
    return new PartitionLayout(
        columns, sourceColumns, hasEscapedValues, hasDefaultPartition, newColumns);
  }

  /** Returns whether both layouts produce the same table properties. */
  boolean hasSameTableProperties(PartitionLayout other) {
    return columns.equals(other.columns)
        && hasEscapedValues == other.hasEscapedValues
        && indexedColumns.equals(other.indexedColumns);
  }

  /** Returns the path prefix of replacement files within a partition directory. */
  static String getReplacementPrefix(String partition) {
    // Hudi derives partition values from the parent directories of a file, so replacement files go
    // below them.
    return FormatPlugin.MANAGED_DIRECTORY + (partition.isEmpty() ? "/hudi/" : "/");
  }
}
