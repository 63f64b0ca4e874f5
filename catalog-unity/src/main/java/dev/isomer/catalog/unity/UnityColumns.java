package dev.isomer.catalog.unity;

import dev.isomer.common.hive.SparkSchema;
import dev.isomer.common.json.JsonValue;
import dev.isomer.spi.catalog.CatalogColumn;
import dev.isomer.spi.catalog.CatalogSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A target's columns in the forms of the REST API and of the Delta API. */
final class UnityColumns {
  private final List<CatalogColumn> columns;
  private final List<String> partitionNames;

  /** The fields of Spark's JSON schema, in the order of {@link #columns}. */
  private final List<JsonValue> fields;

  UnityColumns(CatalogSchema schema) {
    this.columns =
        Stream.concat(schema.dataColumns().stream(), schema.partitionColumns().stream()).toList();
    this.partitionNames = schema.partitionColumns().stream().map(CatalogColumn::name).toList();
    JsonValue struct =
        SparkSchema.toJson(
            columns.stream().map(column -> column.field().orElseThrow()).toList(),
            field -> JsonValue.of(Map.of()));
    this.fields = JsonValue.parse(struct.toString()).get("fields").asList();
  }

  /** Returns the {@code columns} of a creation request. */
  List<JsonValue> toColumnInfos() {
    List<JsonValue> infos = new ArrayList<>();
    for (int position = 0; position < columns.size(); position++) {
      CatalogColumn column = columns.get(position);
      JsonValue field = fields.get(position);
      String comment = column.comment().orElse(null);
      int partitionIndex = partitionNames.indexOf(column.name());
      infos.add(
          JsonValue.ofMember("name", column.name())
              .with("type_name", toTypeName(field.get("type")))
              .with("type_text", toTypeText(field.get("type")))
              .with("type_json", convertField(field, comment, key -> key).toString())
              .with("position", position)
              .with("nullable", field.get("nullable"))
              .with("comment", comment)
              .with("partition_index", partitionIndex < 0 ? null : partitionIndex));
    }
    return infos;
  }

  /** Returns the updates that replace the columns of {@code entry} and keep their comments. */
  List<JsonValue> toUpdates(UnityEntry entry) {
    Map<String, String> comments = new HashMap<>();
    for (JsonValue stored : entry.columns()) {
      stored
          .get("comment")
          .asOptionalText()
          .ifPresent(comment -> comments.put(stored.get("name").asText(), comment));
    }
    columns.forEach(
        column -> column.comment().ifPresent(text -> comments.putIfAbsent(column.name(), text)));
    List<JsonValue> newFields =
        fields.stream()
            .map(
                field ->
                    convertField(
                        field, comments.get(field.get("name").asText()), UnityColumns::toKebabCase))
            .toList();
    return List.of(
        JsonValue.ofMember("action", "set-columns")
            .with("columns", JsonValue.ofMember("type", "struct").with("fields", newFields)),
        JsonValue.ofMember("action", "set-partition-columns")
            .with("partition-columns", partitionNames));
  }

  /** Compares names, types, nullability and partitioning. An engine may reorder the columns. */
  boolean matchesEntry(UnityEntry entry) {
    return describeColumns(toColumnInfos()).equals(describeColumns(entry.columns()));
  }

  private static List<String> describeColumns(List<JsonValue> columnInfos) {
    return columnInfos.stream()
        .map(
            info ->
                convertField(JsonValue.parse(info.get("type_json").asText()), null, key -> key)
                    .with("partition", info.get("partition_index").asLong(-1))
                    .toString())
        .sorted()
        .toList();
  }

  /** Returns a canonical copy of a field, whose only metadata is {@code comment}. */
  private static JsonValue convertField(
      JsonValue field, @Nullable String comment, UnaryOperator<String> keyMapper) {
    return JsonValue.ofMember("name", field.get("name"))
        .with("type", convertType(field.get("type"), keyMapper))
        .with("nullable", field.get("nullable"))
        .with("metadata", JsonValue.ofMember("comment", comment));
  }

  private static Object convertType(JsonValue type, UnaryOperator<String> keyMapper) {
    if (type.isText()) {
      return getKind(type);
    }
    JsonValue converted = JsonValue.ofMember("type", getKind(type));
    for (String key : List.of("elementType", "keyType", "valueType")) {
      if (type.get(key).isPresent()) {
        converted = converted.with(keyMapper.apply(key), convertType(type.get(key), keyMapper));
      }
    }
    for (String key : List.of("containsNull", "valueContainsNull")) {
      if (type.get(key).isPresent()) {
        converted = converted.with(keyMapper.apply(key), type.get(key));
      }
    }
    List<JsonValue> members =
        type.get("fields").asList().stream()
            .map(field -> convertField(field, null, keyMapper))
            .toList();
    return converted.with("fields", type.get("fields").isPresent() ? members : null);
  }

  /** The server rejects {@code void}. Readers take the real type from the table's log. */
  private static String getKind(JsonValue type) {
    String kind = type.isText() ? type.asText() : type.get("type").asText();
    return kind.equals("void") ? "string" : kind;
  }

  private static String toKebabCase(String camelCaseKey) {
    return camelCaseKey.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
  }

  private static String toTypeName(JsonValue type) {
    String kind = getKind(type);
    return kind.equals("integer") ? "INT" : kind.replaceFirst("\\(.*", "").toUpperCase(Locale.ROOT);
  }

  /** Returns Spark's SQL name, which differs from Hive's for timestamps and variants. */
  private static String toTypeText(JsonValue type) {
    return switch (getKind(type)) {
      case "byte" -> "tinyint";
      case "short" -> "smallint";
      case "integer" -> "int";
      case "long" -> "bigint";
      case "array" -> "array<" + toTypeText(type.get("elementType")) + ">";
      case "map" ->
          "map<%s,%s>"
              .formatted(toTypeText(type.get("keyType")), toTypeText(type.get("valueType")));
      case "struct" ->
          type.get("fields").asList().stream()
              .map(field -> field.get("name").asText() + ":" + toTypeText(field.get("type")))
              .collect(Collectors.joining(",", "struct<", ">"));
      default -> getKind(type);
    };
  }
}
