package dev.isomer.delta.log;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Defines the schema of a Parquet checkpoint and converts between its rows and actions. */
public final class CheckpointRowCodec {
  private static final Type STRING = Type.SimpleType.STRING;
  private static final Type STRING_LIST = new Type.ListType(createField("element", STRING));
  private static final Type STRING_MAP =
      new Type.MapType(Field.of(0, "key", STRING, true), createField("value", STRING));
  private static final Field DELETION_VECTOR =
      createStructField(
          "deletionVector",
          createField("storageType", STRING),
          createField("pathOrInlineDv", STRING),
          createField("offset", Type.SimpleType.INT),
          createField("sizeInBytes", Type.SimpleType.INT),
          createField("cardinality", Type.SimpleType.LONG));
  private static final Field ADD =
      createStructField(
          "add",
          createField("path", STRING),
          createField("partitionValues", STRING_MAP),
          createField("size", Type.SimpleType.LONG),
          createField("modificationTime", Type.SimpleType.LONG),
          createField("dataChange", Type.SimpleType.BOOLEAN),
          DELETION_VECTOR,
          createField("stats", STRING));
  private static final int STATS_INDEX = 6;
  private static final Field METADATA =
      createStructField(
          "metaData",
          createField("id", STRING),
          createField("name", STRING),
          createField("description", STRING),
          createStructField(
              "format", createField("provider", STRING), createField("options", STRING_MAP)),
          createField("schemaString", STRING),
          createField("partitionColumns", STRING_LIST),
          createField("configuration", STRING_MAP),
          createField("createdTime", Type.SimpleType.LONG));
  private static final Field PROTOCOL =
      createStructField(
          "protocol",
          createField("minReaderVersion", Type.SimpleType.INT),
          createField("minWriterVersion", Type.SimpleType.INT),
          createField("readerFeatures", STRING_LIST),
          createField("writerFeatures", STRING_LIST));
  private static final Field DOMAIN =
      createStructField(
          "domainMetadata",
          createField("domain", STRING),
          createField("configuration", STRING),
          createField("removed", Type.SimpleType.BOOLEAN));
  private static final Field SIDECAR =
      createStructField(
          "sidecar", createField("path", STRING), createField("sizeInBytes", Type.SimpleType.LONG));

  private static final Field REMOVE =
      createStructField(
          "remove",
          createField("path", STRING),
          createField("deletionTimestamp", Type.SimpleType.LONG),
          createField("dataChange", Type.SimpleType.BOOLEAN),
          createField("extendedFileMetadata", Type.SimpleType.BOOLEAN),
          createField("partitionValues", STRING_MAP),
          createField("size", Type.SimpleType.LONG),
          DELETION_VECTOR);

  // Isomer writes no such rows, but some readers need the columns.
  private static final Field TRANSACTION =
      createStructField(
          "txn",
          createField("appId", STRING),
          createField("version", Type.SimpleType.LONG),
          createField("lastUpdated", Type.SimpleType.LONG));

  private CheckpointRowCodec() {}

  private static Field createField(String name, Type type) {
    return Field.of(0, name, type, false);
  }

  private static Field createStructField(String name, Field... fields) {
    return createField(name, new Type.Struct(List.of(fields)));
  }

  /** Returns the schema of the rows that {@link #encode} produces. */
  public static TableDefinition getWriteSchema() {
    return buildSchema(ADD, METADATA, PROTOCOL, DOMAIN, REMOVE, TRANSACTION);
  }

  /**
   * Returns the columns of add actions or, for {@link ActionProjection#NO_FILES}, of the non-file
   * actions.
   */
  static TableDefinition getReadSchema(ActionProjection projection) {
    return switch (projection) {
      case NO_FILES -> buildSchema(METADATA, PROTOCOL, DOMAIN);
      case NO_STATS ->
          buildSchema(ADD.withType(new Type.Struct(ADD.type().children().subList(0, STATS_INDEX))));
      case ALL -> {
        List<Field> fields = new ArrayList<>(ADD.type().children());
        fields.set(STATS_INDEX, fields.get(STATS_INDEX).withType(Type.SimpleType.BINARY));
        yield buildSchema(ADD.withType(new Type.Struct(fields)));
      }
    };
  }

  static TableDefinition getSidecarSchema() {
    return buildSchema(SIDECAR);
  }

  private static TableDefinition buildSchema(Field... columns) {
    return TableDefinition.fromColumns(assignFieldIds(List.of(columns), new AtomicInteger()));
  }

  private static List<Field> assignFieldIds(List<Field> fields, AtomicInteger lastFieldId) {
    List<Field> result = new ArrayList<>();
    for (Field field : fields) {
      Type type = field.type().withChildren(assignFieldIds(field.type().children(), lastFieldId));
      result.add(field.withType(type).withId(lastFieldId.incrementAndGet()));
    }
    return result;
  }

  /** Returns the action in {@code row}, or null if all of {@code columns} are absent. */
  static @Nullable DeltaAction decode(TableDefinition columns, List<?> row) {
    for (int i = 0; i < row.size(); i++) {
      // Some writers store an absent action as a struct of nulls.
      if (row.get(i) instanceof List<?> values && values.get(0) != null) {
        return decode(columns.getColumns().get(i).name(), values);
      }
    }
    return null;
  }

  private static DeltaAction decode(String column, List<?> values) {
    return switch (column) {
      case "add" ->
          new DeltaAction.Add(
              decodeString(values.get(0)),
              decodeStringMap(values.get(1)),
              decodeLong(values.get(2)),
              values.get(3) instanceof Long time ? time : 0,
              false,
              values.size() > STATS_INDEX && values.get(STATS_INDEX) instanceof ByteBuffer stats
                  ? ValueCodec.copyBytes(stats)
                  : null,
              decodeDeletionVector(values.get(5)));
      case "metaData" ->
          new DeltaAction.Metadata(
              decodeString(values.get(0)),
              (String) values.get(1),
              (String) values.get(2),
              values.get(3) instanceof List<?> format ? decodeString(format.get(0)) : "parquet",
              Objects.toString(values.get(4), ""),
              JsonValue.of(values.get(5)).asTextList(),
              JsonValue.of(decodeStringMap(values.get(6))).asTextMap(),
              values.get(7) instanceof Long time ? time : 0);
      case "protocol" ->
          new DeltaAction.Protocol(
              (int) decodeLong(values.get(0)),
              (int) decodeLong(values.get(1)),
              JsonValue.of(values.get(2)).asTextList(),
              JsonValue.of(values.get(3)).asTextList());
      case "domainMetadata" ->
          new DeltaAction.DomainMetadata(
              decodeString(values.get(0)), Objects.toString(values.get(1), ""));
      default ->
          new DeltaAction.Sidecar(
              decodeString(values.get(0)), JsonValue.of(values.get(1)).asLong(0));
    };
  }

  private static @Nullable DeletionVector decodeDeletionVector(@Nullable Object column) {
    if (!(column instanceof List<?> values) || values.get(0) == null || "".equals(values.get(0))) {
      return null;
    }
    return new DeletionVector(
        decodeString(values.get(0)),
        decodeString(values.get(1)),
        values.get(2) instanceof Integer offset ? OptionalInt.of(offset) : OptionalInt.empty(),
        (int) decodeLong(values.get(3)),
        decodeLong(values.get(4)));
  }

  private static String decodeString(@Nullable Object value) {
    return JsonValue.of(value).asText();
  }

  private static long decodeLong(@Nullable Object value) {
    return JsonValue.of(value).asLong();
  }

  private static Map<String, @Nullable String> decodeStringMap(@Nullable Object column) {
    if (!(column instanceof List<?> entries) || entries.isEmpty()) {
      return Map.of();
    }
    Map<String, @Nullable String> map = new LinkedHashMap<>(4);
    for (Object entry : entries) {
      List<?> pair = (List<?>) entry;
      map.put(decodeString(pair.get(0)), pair.get(1) == null ? null : decodeString(pair.get(1)));
    }
    return map;
  }

  /**
   * A row of the {@link #getWriteSchema} columns, for an add, tombstone, metadata, protocol or
   * domain.
   */
  public static List<@Nullable Object> encode(DeltaAction action) {
    return createRow(
        action instanceof DeltaAction.Add add ? encodeAdd(add) : null,
        action instanceof DeltaAction.Metadata metadata ? encodeMetadata(metadata) : null,
        action instanceof DeltaAction.Protocol protocol ? encodeProtocol(protocol) : null,
        action instanceof DeltaAction.DomainMetadata domain
            ? createRow(domain.name(), domain.configuration(), false)
            : null,
        action instanceof DeltaAction.Tombstone tombstone ? encodeTombstone(tombstone) : null,
        null);
  }

  private static Object encodeAdd(DeltaAction.Add add) {
    return createRow(
        add.path(),
        encodeMapEntries(add.partitionValues()),
        add.size(),
        add.modificationTime(),
        false,
        encodeVector(add.vector()),
        add.stats() == null ? null : ByteBuffer.wrap(add.stats()));
  }

  private static Object encodeTombstone(DeltaAction.Tombstone tombstone) {
    DeltaAction.Remove remove = tombstone.remove();
    return createRow(
        remove.path(),
        tombstone.deletionTimestamp(),
        false,
        true,
        encodeMapEntries(remove.partitionValues()),
        remove.size(),
        encodeVector(remove.vector()));
  }

  private static @Nullable Object encodeVector(@Nullable DeletionVector vector) {
    return vector == null
        ? null
        : createRow(
            vector.storageType(),
            vector.pathOrInline(),
            vector.offset().isPresent() ? vector.offset().getAsInt() : null,
            vector.sizeInBytes(),
            vector.cardinality());
  }

  private static Object encodeMetadata(DeltaAction.Metadata metadata) {
    return createRow(
        metadata.id(),
        metadata.name(),
        metadata.description(),
        createRow(metadata.provider(), List.of()),
        metadata.schema(),
        metadata.partitionColumns(),
        encodeMapEntries(metadata.configuration()),
        metadata.createdTime());
  }

  private static Object encodeProtocol(DeltaAction.Protocol protocol) {
    return createRow(
        protocol.readerVersion(),
        protocol.writerVersion(),
        protocol.readerFeatures().isEmpty() ? null : protocol.readerFeatures(),
        protocol.writerFeatures());
  }

  private static List<Object> encodeMapEntries(Map<String, ? extends @Nullable String> map) {
    List<Object> entries = new ArrayList<>(map.size());
    map.forEach((key, value) -> entries.add(createRow(key, value)));
    return entries;
  }

  private static List<@Nullable Object> createRow(@Nullable Object... values) {
    return Arrays.asList(values);
  }
}
