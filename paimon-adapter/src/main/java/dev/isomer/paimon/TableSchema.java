package dev.isomer.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.Location;
import dev.isomer.model.schema.ColumnResolutionRules;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * The content of a schema file.
 *
 * @param timestampPrecisions by field id; they determine the encoding in manifests
 * @param keyColumns the primary key without the partition columns; empty for an append table
 */
record TableSchema(
    long id,
    Instant time,
    String json,
    TableDefinition definition,
    Map<Integer, Integer> timestampPrecisions,
    List<Field> keyColumns,
    TableOptions options) {

  static TableSchema parse(JsonValue json, Location table) {
    TypeParser typeParser = new TypeParser(table);
    Type.Struct struct = typeParser.parseStruct(json.get("fields"), "");
    List<String> partitionKeys = json.get("partitionKeys").asTextList();
    List<String> primaryKeys = json.get("primaryKeys").asTextList();
    return new TableSchema(
        json.get("id").asLong(),
        Instant.ofEpochMilli(json.get("timeMillis").asLong(0)),
        json.toString(),
        new TableDefinition(
            struct,
            partitionKeys.stream().map(name -> findColumn(struct, name).id()).toList(),
            new ColumnResolutionRules(ColumnResolutionRules.LookupMode.BY_ID, true, false),
            json.get("comment").asOptionalText().filter(comment -> !comment.isEmpty()),
            Map.of()),
        typeParser.getTimestampPrecisions(),
        primaryKeys.stream()
            .filter(name -> !partitionKeys.contains(name))
            .map(name -> findColumn(struct, name))
            .toList(),
        new TableOptions(json.get("options").asTextMap(), !primaryKeys.isEmpty()));
  }

  static Field findColumn(Type.Struct struct, String name) {
    return struct.children().stream()
        .filter(column -> column.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("there is no column " + name));
  }

  static String computeHash(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }

  /** Returns whether the files that are live under both schemas have the same live rows. */
  boolean hasSameRowSelection(TableSchema previous) {
    // The result of a merge function depends on every column and on many options.
    return json.equals(previous.json)
        || (!options.hasCombiningEngine()
            && options.getRowSelection().equals(previous.options.getRowSelection())
            && findCastColumn(previous).isEmpty());
  }

  /** Returns a column whose values Paimon changes when it reads a file of {@code fileSchema}. */
  Optional<String> findCastColumn(TableSchema fileSchema) {
    Map<Integer, Type> storedTypes = new HashMap<>();
    fileSchema.definition.forEachField((path, field) -> storedTypes.put(field.id(), field.type()));
    List<String> castColumns = new ArrayList<>();
    definition.forEachField(
        (path, field) -> {
          Type storedType = storedTypes.get(field.id());
          if (storedType != null
              && (!isLosslessCast(storedType, field.type())
                  || timestampPrecisions.getOrDefault(field.id(), 0)
                      < fileSchema.timestampPrecisions.getOrDefault(field.id(), 0))) {
            castColumns.add(path);
          }
        });
    return castColumns.stream().findFirst();
  }

  private static boolean isLosslessCast(Type from, Type to) {
    if (from instanceof Type.Decimal fromDecimal && to instanceof Type.Decimal toDecimal) {
      return fromDecimal.scale() <= toDecimal.scale()
          && fromDecimal.precision() - fromDecimal.scale()
              <= toDecimal.precision() - toDecimal.scale();
    }
    List<Type.Kind> integerKinds =
        List.of(Type.Kind.BYTE, Type.Kind.SHORT, Type.Kind.INT, Type.Kind.LONG);
    return from.kind() == to.kind()
        || (from.kind() == Type.Kind.FLOAT && to.kind() == Type.Kind.DOUBLE)
        || (integerKinds.contains(from.kind())
            && integerKinds.indexOf(from.kind()) < integerKinds.indexOf(to.kind()));
  }
}
