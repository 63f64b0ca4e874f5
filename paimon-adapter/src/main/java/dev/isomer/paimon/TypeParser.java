package dev.isomer.paimon;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the types of one schema file. */
final class TypeParser {
  /** Paimon computes the ids of list elements and map entries from this and their field's id. */
  private static final int ELEMENT_ID_BASE = Integer.MAX_VALUE / 4;

  private static final int ELEMENT_IDS_PER_FIELD = 1 << 10;
  private static final int MICROSECOND_PRECISION = 6;
  private static final String NOT_NULL = " NOT NULL";
  private static final Pattern TYPE_PATTERN =
      Pattern.compile("(\\w+)(?:\\((\\d+)(?:, *(\\d+))?\\))?( WITH LOCAL TIME ZONE)?");

  /** A field's id, its dotted path, and the number of lists and maps entered below it. */
  private record Parent(int fieldId, String path, int depth) {}

  private final Location table;
  private final Set<Integer> usedIds = new HashSet<>();
  private final Map<Integer, Integer> timestampPrecisions = new HashMap<>();

  TypeParser(Location table) {
    this.table = table;
  }

  Map<Integer, Integer> getTimestampPrecisions() {
    return Map.copyOf(timestampPrecisions);
  }

  Type.Struct parseStruct(JsonValue fieldList, String pathPrefix) {
    List<Field> fields = new ArrayList<>();
    for (JsonValue json : fieldList.asList()) {
      int id = json.get("id").asInt();
      String name = json.get("name").asText();
      Field field = parseField(id, name, json.get("type"), new Parent(id, pathPrefix + name, 0));
      fields.add(
          new Field(
              id,
              name,
              field.physicalNames(),
              field.type(),
              field.required(),
              Optional.empty(),
              json.get("description").asOptionalText()));
    }
    return new Type.Struct(fields);
  }

  private Field parseField(int id, String name, JsonValue json, Parent parent) {
    String text = json.isText() ? json.asText() : json.get("type").asText();
    String typeName = text.replace(NOT_NULL, "");
    if (!usedIds.add(id)) {
      throw createException(parent, "two fields with the id " + id);
    }
    Type type =
        switch (typeName) {
          case "ROW" -> parseStruct(json.get("fields"), parent.path() + ".");
          case "ARRAY" -> new Type.ListType(parseElement("element", 1, json, parent));
          case "MAP" ->
              new Type.MapType(
                  parseElement("key", -1, json, parent).withRequired(true),
                  parseElement("value", 1, json, parent));
          default -> parsePrimitive(id, typeName, parent);
        };
    return Field.of(id, name, type, text.endsWith(NOT_NULL));
  }

  private Field parseElement(String name, int idSign, JsonValue container, Parent parent) {
    int depth = parent.depth() + 1;
    int id = ELEMENT_ID_BASE + idSign * (parent.fieldId() * ELEMENT_IDS_PER_FIELD + depth);
    return parseField(
        id, name, container.get(name), new Parent(parent.fieldId(), parent.path(), depth));
  }

  private Type parsePrimitive(int id, String typeName, Parent parent) {
    Matcher matcher = TYPE_PATTERN.matcher(typeName);
    return switch (matcher.matches() ? matcher.group(1) : "") {
      case "BOOLEAN" -> Type.SimpleType.BOOLEAN;
      case "TINYINT" -> Type.SimpleType.BYTE;
      case "SMALLINT" -> Type.SimpleType.SHORT;
      case "INT" -> Type.SimpleType.INT;
      case "BIGINT" -> Type.SimpleType.LONG;
      case "FLOAT" -> Type.SimpleType.FLOAT;
      case "DOUBLE" -> Type.SimpleType.DOUBLE;
      case "DATE" -> Type.SimpleType.DATE;
      case "TIME" -> Type.SimpleType.TIME;
      case "CHAR", "VARCHAR", "STRING" -> Type.SimpleType.STRING;
      case "BINARY", "VARBINARY", "BYTES" -> Type.SimpleType.BINARY;
      case "DECIMAL" ->
          new Type.Decimal(Integer.parseInt(matcher.group(2)), Integer.parseInt(matcher.group(3)));
      case "TIMESTAMP" -> {
        int precision = Integer.parseInt(matcher.group(2));
        if (precision > MICROSECOND_PRECISION) {
          throw createException(parent, "the type " + typeName);
        }
        timestampPrecisions.put(id, precision);
        yield matcher.group(4) == null
            ? Type.SimpleType.LOCAL_TIMESTAMP
            : Type.SimpleType.TIMESTAMP;
      }
      default -> throw createException(parent, "the type " + typeName);
    };
  }

  private RefusedException createException(Parent parent, String feature) {
    return new RefusedException(
        "The column %s of the Paimon table %s has %s, which is not supported."
            .formatted(parent.path(), table, feature),
        "Copy the rows to a table in which that column has another type.");
  }
}
