package dev.isomer.hudi.write;

import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import java.util.List;

/** A top-level column of the column-statistics index. */
record IndexedColumn(String name, Type.Kind kind) {
  /** Returns those of {@code names} that {@code definition} has and the index can describe. */
  static List<IndexedColumn> selectColumns(TableDefinition definition, List<String> names) {
    return definition.getColumns().stream()
        .filter(column -> names.contains(column.name()))
        .filter(column -> ColumnStatsRecords.supportsKind(column.type().kind()))
        .filter(column -> !definition.getPartitionFields().contains(column))
        .map(column -> new IndexedColumn(column.name(), column.type().kind()))
        .toList();
  }

  Field findField(TableDefinition definition) {
    return definition.getColumns().stream()
        .filter(column -> column.name().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
