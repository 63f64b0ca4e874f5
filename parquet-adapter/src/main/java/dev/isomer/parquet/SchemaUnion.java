package dev.isomer.parquet;

import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.model.layout.PhysicalColumn;
import dev.isomer.model.schema.ColumnResolutionRules;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.Type.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Merges the schemas of all files, matching columns by case-insensitive name. */
final class SchemaUnion {
  private static final int MAX_PRECISION = 38;

  /** Within each list, a kind can represent all values of the preceding kinds. */
  private static final List<List<Kind>> WIDENINGS =
      List.of(
          List.of(Kind.BYTE, Kind.SHORT, Kind.INT, Kind.LONG),
          List.of(Kind.BYTE, Kind.SHORT, Kind.INT, Kind.DOUBLE),
          List.of(Kind.FLOAT, Kind.DOUBLE),
          List.of(Kind.TIMESTAMP, Kind.TIMESTAMP_NANOS),
          List.of(Kind.LOCAL_TIMESTAMP, Kind.LOCAL_TIMESTAMP_NANOS),
          List.of(Kind.STRING, Kind.BINARY));

  /** The signed type that can represent every value of each unsigned integer kind, as in Spark. */
  private static final Map<Kind, Type> UNSIGNED_TO_SIGNED =
      Map.of(
          Kind.BYTE,
          Type.SimpleType.SHORT,
          Kind.SHORT,
          Type.SimpleType.INT,
          Kind.INT,
          Type.SimpleType.LONG,
          Kind.LONG,
          new Type.Decimal(20, 0));

  /** A column merged from the files seen so far. */
  private static final class MergedColumn {
    final Set<String> nameVariants = new LinkedHashSet<>();
    final Map<String, MergedColumn> children = new LinkedHashMap<>();
    final Location firstFile;
    Kind kind = Kind.VOID;
    @Nullable Type primitive = Type.SimpleType.VOID;

    MergedColumn(Location firstFile) {
      this.firstFile = firstFile;
    }
  }

  private final Map<String, MergedColumn> columns = new LinkedHashMap<>();
  private int lastId;

  SchemaUnion(List<FileSchemaSampler.SchemaSample> samples) {
    for (FileSchemaSampler.SchemaSample sample : samples) {
      mergeFields("", columns, sample.fileSchema().getColumns(), sample.file().location());
    }
  }

  private static void mergeFields(
      String prefix,
      Map<String, MergedColumn> mergedColumns,
      List<PhysicalColumn> physicalColumns,
      Location file) {
    Set<String> seenNames = new HashSet<>();
    for (PhysicalColumn column : physicalColumns) {
      if (!seenNames.add(normalizeCase(column.name()))) {
        throw new RefusedException(
            "The file %s has two columns named %s, in any case."
                .formatted(file, prefix + column.name()),
            "Rewrite the file with one of them renamed.");
      }
      mergeColumn(prefix, mergedColumns, column.name(), column, file);
    }
  }

  private static void mergeColumn(
      String prefix,
      Map<String, MergedColumn> mergedColumns,
      String name,
      PhysicalColumn physicalColumn,
      Location file) {
    MergedColumn column =
        mergedColumns.computeIfAbsent(normalizeCase(name), key -> new MergedColumn(file));
    column.nameVariants.add(name);
    widenType(prefix + name, column, physicalColumn, file);
    String path = prefix + name + ".";
    if (physicalColumn.kind() == Kind.STRUCT) {
      mergeFields(path, column.children, physicalColumn.children(), file);
    } else if (physicalColumn.kind() == Kind.LIST) {
      mergeColumn(path, column.children, "element", physicalColumn.children().get(0), file);
    } else if (physicalColumn.kind() == Kind.MAP) {
      mergeColumn(path, column.children, "key", physicalColumn.children().get(0), file);
      mergeColumn(path, column.children, "value", physicalColumn.children().get(1), file);
    }
  }

  private static void widenType(
      String path, MergedColumn column, PhysicalColumn physicalColumn, Location file) {
    if (physicalColumn.features().contains(EncodingFeature.UNSUPPORTED_ANNOTATION)) {
      throw new RefusedException(
          "Column %s in %s %s, such as INTERVAL."
              .formatted(path, file, EncodingFeature.UNSUPPORTED_ANNOTATION.getDescription()),
          "Rewrite the file with the column as a number, a string or plain binary.");
    }
    Type type = getTableType(physicalColumn);
    Kind kind = type == null ? physicalColumn.kind() : type.kind();
    if (type instanceof Type.Decimal decimal && decimal.precision() > MAX_PRECISION) {
      throw new RefusedException(
          "Column %s is %s in %s, and table formats allow %d digits."
              .formatted(path, type, file, MAX_PRECISION),
          "Rewrite the file with fewer digits, or with text.");
    }
    if (column.primitive instanceof Type.Decimal existingDecimal
        && type instanceof Type.Decimal newDecimal) {
      int scale = Math.max(existingDecimal.scale(), newDecimal.scale());
      int precision =
          scale
              + Math.max(
                  existingDecimal.precision() - existingDecimal.scale(),
                  newDecimal.precision() - newDecimal.scale());
      if (precision <= MAX_PRECISION) {
        column.primitive = new Type.Decimal(precision, scale);
        return;
      }
    } else if (canWiden(column.kind, kind)) {
      column.kind = kind;
      column.primitive = type;
      return;
    } else if (canWiden(kind, column.kind)
        || (column.kind == kind && Objects.equals(column.primitive, type))) {
      return;
    }
    throw new RefusedException(
        "Column %s is %s in %s but %s in %s, and no type holds both."
            .formatted(
                path,
                describeType(column.kind, column.primitive),
                column.firstFile,
                describeType(kind, type),
                file),
        "Rewrite one of the two kinds of file with the other's type.");
  }

  /** The type that holds every value of a primitive column; null for a group. */
  private static @Nullable Type getTableType(PhysicalColumn stored) {
    if (stored.features().contains(EncodingFeature.FLOAT16)) {
      return Type.SimpleType.FLOAT;
    }
    return stored.features().contains(EncodingFeature.UNSIGNED)
        ? UNSIGNED_TO_SIGNED.getOrDefault(stored.kind(), stored.type())
        : stored.type();
  }

  private static boolean canWiden(Kind from, Kind to) {
    return from == Kind.VOID
        || WIDENINGS.stream()
            .anyMatch(chain -> chain.contains(from) && chain.indexOf(from) < chain.indexOf(to));
  }

  private static String describeType(Kind kind, @Nullable Type primitive) {
    return normalizeCase(String.valueOf(primitive == null ? kind : primitive));
  }

  static String normalizeCase(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** Partition columns come last, unless the files hold them too. */
  TableDefinition toDefinition(PartitionDiscovery discovery) {
    Map<String, Field> fields = new LinkedHashMap<>();
    columns.forEach((key, column) -> fields.put(key, toField(column, false)));
    List<Integer> partitionColumns = new ArrayList<>();
    for (String name : discovery.getColumnNames()) {
      Field existingField = fields.get(normalizeCase(name));
      Type type = discovery.resolveType(name, Optional.ofNullable(existingField).map(Field::type));
      Field field =
          existingField == null
              ? Field.of(++lastId, name, type, false)
              : existingField.withType(type);
      fields.put(normalizeCase(name), field);
      partitionColumns.add(field.id());
    }
    return new TableDefinition(
        new Type.Struct(List.copyOf(fields.values())),
        partitionColumns,
        new ColumnResolutionRules(ColumnResolutionRules.LookupMode.BY_NAME, false, true),
        Optional.empty(),
        Map.of());
  }

  // Only map keys are required: the next file may lack any other column.
  private Field toField(MergedColumn column, boolean required) {
    int id = ++lastId;
    List<Field> children = new ArrayList<>();
    for (MergedColumn child : column.children.values()) {
      children.add(toField(child, column.kind == Kind.MAP && children.isEmpty()));
    }
    Type type = column.primitive;
    if (column.kind == Kind.STRUCT) {
      type = new Type.Struct(children);
    } else if (column.kind == Kind.LIST) {
      type = new Type.ListType(children.get(0));
    } else if (column.kind == Kind.MAP) {
      type = new Type.MapType(children.get(0), children.get(1));
    }
    List<String> names = List.copyOf(column.nameVariants);
    return Field.of(id, names.get(0), type == null ? Type.SimpleType.VARIANT : type, required)
        .withPhysicalNames(names);
  }
}
