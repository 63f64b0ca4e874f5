package dev.isomer.ducklake;

import dev.isomer.model.RefusedException;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a table's columns at one snapshot. A column's id is its field id in Parquet files. */
final class SchemaLoader {
  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d{1,2}), ?(\\d{1,2})\\)");
  private static final long NO_PARENT = -1;

  private record Column(
      int id, String name, String type, @Nullable String initialDefault, boolean isRequired) {}

  private final Map<Long, List<Column>> columnsByParent = new HashMap<>();
  private final Map<Integer, String> comments = new HashMap<>();

  private SchemaLoader() {}

  static List<Field> loadColumns(DuckLakeTable table, long snapshotId) throws SQLException {
    SchemaLoader loader = new SchemaLoader();
    String condition =
        " c WHERE table_id = " + table.id() + " AND " + DuckLakeTable.formatIsLive("c", snapshotId);
    table
        .session()
        .forEachRow(
            "SELECT * FROM ducklake_column" + condition + " ORDER BY column_order",
            loader::addColumn);
    table
        .session()
        .forEachRow(
            "SELECT * FROM ducklake_column_tag" + condition + " AND c.key = 'comment'",
            row -> loader.comments.put(row.getInt("column_id"), row.getString("value")));
    List<Field> columns = loader.buildFields(NO_PARENT, 0);
    if (columns.isEmpty()) {
      throw new SQLException("the table has no columns at snapshot " + snapshotId);
    }
    return columns;
  }

  private void addColumn(ResultSet row) throws SQLException {
    long parentId =
        row.getString("parent_column") == null ? NO_PARENT : row.getLong("parent_column");
    String allowsNulls = row.getString("nulls_allowed");
    columnsByParent
        .computeIfAbsent(parentId, id -> new ArrayList<>())
        .add(
            new Column(
                row.getInt("column_id"),
                row.getString("column_name"),
                row.getString("column_type").toLowerCase(Locale.ROOT),
                row.getString("initial_default"),
                allowsNulls != null && !ValueParser.parseBoolean(allowsNulls)));
  }

  private List<Field> buildFields(long parentId, int depth) {
    if (depth > TableDefinition.MAX_NESTING_DEPTH) {
      throw new IllegalArgumentException("the column " + parentId + " is nested too deeply");
    }
    List<Field> fields = new ArrayList<>();
    for (Column column : columnsByParent.getOrDefault(parentId, List.of())) {
      Type type = toType(column, buildFields(column.id, depth + 1));
      fields.add(
          new Field(
              column.id,
              column.name,
              List.of(column.name),
              type,
              column.isRequired,
              Optional.ofNullable(column.initialDefault)
                  .filter(text -> type.kind() == Type.Kind.STRING || !text.equals("NULL"))
                  .map(text -> ValueParser.parseValue(type, text)),
              Optional.ofNullable(comments.get(column.id))));
    }
    return fields;
  }

  private static Type toType(Column column, List<Field> children) {
    Matcher decimal = DECIMAL.matcher(column.type);
    if (decimal.matches()) {
      return new Type.Decimal(
          Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
    } else if (column.type.equals("struct") && !children.isEmpty()) {
      return new Type.Struct(children);
    } else if (column.type.equals("list") && children.size() == 1) {
      return new Type.ListType(renameField(children.get(0), "element"));
    } else if (column.type.equals("map") && children.size() == 2) {
      return new Type.MapType(
          renameField(children.get(0), "key").withRequired(true),
          renameField(children.get(1), "value"));
    }
    return switch (column.type) {
      case "boolean" -> Type.SimpleType.BOOLEAN;
      case "int8" -> Type.SimpleType.BYTE;
      case "int16", "uint8" -> Type.SimpleType.SHORT;
      case "int32", "uint16" -> Type.SimpleType.INT;
      case "int64", "uint32" -> Type.SimpleType.LONG;
      case "uint64" -> new Type.Decimal(20, 0);
      case "float32" -> Type.SimpleType.FLOAT;
      case "float64" -> Type.SimpleType.DOUBLE;
      case "date" -> Type.SimpleType.DATE;
      case "time" -> Type.SimpleType.TIME;
      case "timestamp", "timestamp_us", "timestamp_ms", "timestamp_s" ->
          Type.SimpleType.LOCAL_TIMESTAMP;
      case "timestamp_ns" -> Type.SimpleType.LOCAL_TIMESTAMP_NANOS;
      case "timestamptz" -> Type.SimpleType.TIMESTAMP;
      case "timestamptz_ns" -> Type.SimpleType.TIMESTAMP_NANOS;
      case "varchar", "json" -> Type.SimpleType.STRING;
      case "blob" -> Type.SimpleType.BINARY;
      case "uuid" -> Type.SimpleType.UUID;
      case "variant" -> Type.SimpleType.VARIANT;
      default ->
          throw new RefusedException(
              "The column %s has DuckLake's type %s, which Isomer cannot translate."
                  .formatted(column.name, column.type),
              "Cast the column to another type in a copy of the table.");
    };
  }

  private static Field renameField(Field field, String name) {
    return Field.of(field.id(), name, field.type(), field.required());
  }
}
