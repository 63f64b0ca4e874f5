package dev.isomer.ducklake;

import dev.isomer.common.hive.HivePaths;
import dev.isomer.model.Location;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The column names of files that were added with {@code ducklake_add_data_files}. DuckLake resolves
 * such a file by these names, and ignores its field ids.
 *
 * @param fileNames the name in the file, by field id
 * @param directoryNames the key of the {@code key=value} directory that holds the value, by field
 *     id
 */
record NameMapping(Map<Integer, String> fileNames, Map<Integer, String> directoryNames) {
  /** Returns the table's mappings in order of their ids. */
  static TreeMap<Long, NameMapping> loadMappings(DuckLakeTable table) throws SQLException {
    TreeMap<Long, NameMapping> mappings = new TreeMap<>();
    table
        .session()
        .forEachRow(
            "SELECT n.*, m.type FROM ducklake_column_mapping m JOIN ducklake_name_mapping n"
                + " ON n.mapping_id = m.mapping_id WHERE m.table_id = "
                + table.id(),
            row -> {
              if (!"map_by_name".equals(row.getString("type"))) {
                throw new SQLException(
                    "the column mapping type " + row.getString("type") + " is unknown");
              }
              NameMapping mapping =
                  mappings.computeIfAbsent(
                      row.getLong("mapping_id"),
                      id -> new NameMapping(new HashMap<>(), new TreeMap<>()));
              boolean isPartition =
                  ValueParser.parseBoolean(
                      Objects.toString(row.getString("is_partition"), "false"));
              (isPartition ? mapping.directoryNames : mapping.fileNames)
                  .put(row.getInt("target_field_id"), row.getString("source_name"));
            });
    return mappings;
  }

  /** Sets the physical names, so that a field without a mapping matches no column. */
  List<Field> applyNames(List<Field> fields) {
    return fields.stream()
        .map(
            field ->
                field.withType(applyNames(field.type())).withPhysicalNames(getPhysicalNames(field)))
        .toList();
  }

  private List<String> getPhysicalNames(Field field) {
    String fileName = fileNames.get(field.id());
    if (fileName != null) {
      return List.of(fileName);
    }
    // A copy stores a field without physical names under its name, which must not be another's.
    return fileNames.values().stream().anyMatch(field.name()::equalsIgnoreCase)
        ? List.of("ducklake_field_" + field.id())
        : List.of();
  }

  private Type applyNames(Type type) {
    // List elements and map entries are matched by position.
    return type.withChildren(
        type.kind() == Type.Kind.STRUCT
            ? applyNames(type.children())
            : type.children().stream()
                .map(child -> child.withType(applyNames(child.type())))
                .toList());
  }

  /** Adds the values that the path of {@code file} gives to the columns of {@code definition}. */
  void addDirectoryValues(
      Location file, TableDefinition definition, Map<Integer, @Nullable Object> values) {
    for (Field column : definition.getColumns()) {
      String key = directoryNames.get(column.id());
      if (key != null) {
        String text = findDirectoryValue(file, key);
        // These are the rules of DuckDB's hive_partitioning.
        boolean isNull =
            text.equals(HivePaths.NULL_PARTITION_VALUE)
                || text.equalsIgnoreCase("NULL")
                || (text.isEmpty() && column.type().kind() != Type.Kind.STRING);
        values.put(
            column.id(),
            isNull
                ? null
                : ValueParser.parseValue(column.type(), HivePaths.unescapePathName(text)));
      }
    }
  }

  private static String findDirectoryValue(Location file, String key) {
    return Stream.of(file.getParent().getKey().split("/", -1))
        .filter(segment -> segment.startsWith(key + "="))
        .map(segment -> segment.substring(key.length() + 1))
        .findFirst()
        .orElseThrow(
            () -> new IllegalArgumentException(file + " is in no directory " + key + "=VALUE"));
  }
}
