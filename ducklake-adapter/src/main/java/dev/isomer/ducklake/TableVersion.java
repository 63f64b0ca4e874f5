package dev.isomer.ducklake;

import dev.isomer.common.hive.HivePaths;
import dev.isomer.model.schema.ColumnResolutionRules;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A table's definition at one snapshot. */
record TableVersion(
    Snapshot snapshot, TableDefinition definition, Map<Long, NameMapping> mappings) {
  /** The types whose partition values have an unambiguous text form. */
  private static final Set<Type.Kind> PARTITION_KINDS =
      Set.of(
          Type.Kind.BOOLEAN,
          Type.Kind.BYTE,
          Type.Kind.SHORT,
          Type.Kind.INT,
          Type.Kind.LONG,
          Type.Kind.DATE,
          Type.Kind.STRING);

  static TableVersion load(DuckLakeTable table, Snapshot snapshot) throws SQLException {
    List<Field> columns = SchemaLoader.loadColumns(table, snapshot.id());
    TreeMap<Long, NameMapping> mappings = NameMapping.loadMappings(table);
    // The first mapping never changes, so a file that can be shared under its names stays so.
    TableDefinition definition =
        new TableDefinition(
            new Type.Struct(
                mappings.isEmpty()
                    ? columns
                    : mappings.firstEntry().getValue().applyNames(columns)),
            loadPartitionColumnIds(table, snapshot.id(), columns),
            new ColumnResolutionRules(
                mappings.isEmpty()
                    ? ColumnResolutionRules.LookupMode.BY_ID
                    : ColumnResolutionRules.LookupMode.BY_ID_ELSE_NAME,
                true,
                false),
            loadComment(table, snapshot.id()),
            Map.of());
    return new TableVersion(snapshot, definition, mappings);
  }

  boolean hasSamePartitionColumns(TableVersion other) {
    return definition.partitionColumnIds().equals(other.definition.partitionColumnIds());
  }

  private static Optional<String> loadComment(DuckLakeTable table, long snapshotId)
      throws SQLException {
    return table
        .session()
        .queryRows(
            "SELECT t.value FROM ducklake_tag t WHERE t.key = 'comment' AND t.value IS NOT NULL AND object_id = %s AND %s"
                .formatted(table.id(), DuckLakeTable.formatIsLive("t", snapshotId)),
            row -> row.getString(1))
        .stream()
        .findFirst();
  }

  /**
   * Returns the identity partition columns for which every live file has a value. DuckLake's year,
   * month, day and hour are calendar fields, unlike Iceberg's, and are left to column statistics.
   */
  private static List<Integer> loadPartitionColumnIds(
      DuckLakeTable table, long snapshotId, List<Field> columns) throws SQLException {
    List<Integer> partitionColumnIds = new ArrayList<>();
    for (int columnId :
        table
            .session()
            .queryRows(
                "SELECT c.column_id FROM ducklake_partition_info i JOIN ducklake_partition_column c"
                    + " ON c.partition_id = i.partition_id AND c.table_id = i.table_id"
                    + " WHERE c.transform = 'identity' AND i.table_id = %s AND %s ORDER BY c.partition_key_index"
                        .formatted(table.id(), DuckLakeTable.formatIsLive("i", snapshotId)),
                row -> row.getInt(1))) {
      if (!partitionColumnIds.contains(columnId)
          && columns.stream()
              .anyMatch(
                  column ->
                      column.id() == columnId && PARTITION_KINDS.contains(column.type().kind()))
          && !hasFileWithoutValue(table, snapshotId, columnId)) {
        partitionColumnIds.add(columnId);
      }
    }
    return partitionColumnIds;
  }

  /** Some writers store null as one of the texts that are excluded here. */
  private static boolean hasFileWithoutValue(DuckLakeTable table, long snapshotId, int columnId)
      throws SQLException {
    return table
        .queryLong(
            "SELECT min(f.data_file_id) FROM ducklake_data_file f %s WHERE f.table_id = %s AND %s"
                    .formatted(
                        formatPartitionJoin(table, columnId),
                        table.id(),
                        DuckLakeTable.formatIsLive("f", snapshotId))
                + " AND (p%1$s.data_file_id IS NULL OR p%1$s.partition_value IN ('', 'NULL', '%2$s'))"
                    .formatted(columnId, HivePaths.NULL_PARTITION_VALUE))
        .isPresent();
  }

  /**
   * Joins each data file {@code f} with its identity partition value, under the alias {@code pID}.
   */
  static String formatPartitionJoin(DuckLakeTable table, int columnId) {
    return """
        LEFT JOIN (
          SELECT v.data_file_id, v.partition_value, c.partition_id
          FROM ducklake_file_partition_value v JOIN ducklake_partition_column c
            ON c.table_id = v.table_id AND c.partition_key_index = v.partition_key_index
          WHERE v.table_id = %1$s AND c.column_id = %2$s AND c.transform = 'identity'
        ) p%2$s ON p%2$s.data_file_id = f.data_file_id AND p%2$s.partition_id = f.partition_id
        """
        .formatted(table.id(), columnId);
  }
}
