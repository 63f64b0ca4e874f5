package dev.isomer.delta.write;

import static java.util.Objects.requireNonNull;

import dev.isomer.delta.DeltaReaders;
import dev.isomer.delta.log.ColumnMapping;
import dev.isomer.model.layout.FileSchema;
import dev.isomer.model.layout.PhysicalColumn;
import dev.isomer.model.layout.ResolvedColumn;
import dev.isomer.model.schema.ColumnResolutionRules;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.spi.format.ReaderRequirements;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Selects the column mapping mode under which Delta readers resolve the same columns as the
 * source's readers.
 */
final class ColumnMappingSelector {
  /** Without column mapping, Delta forbids these in a name. */
  private static final String FORBIDDEN_CHARACTERS = " ,;{}()\n\t=";

  private static final int ROOT_ID = Integer.MIN_VALUE;

  private final TableDefinition sourceDefinition;
  private final List<Integer> partitionColumns;
  private final Map<FileSchema, List<ResolvedColumn>> resolvedColumnsBySchema = new HashMap<>();

  /** The physical names of each field in the data files, by field id. */
  private final Map<Integer, NavigableSet<String>> storedNames = new HashMap<>();

  /** The lower-case names of the physical columns of each struct, including dropped columns. */
  private final Map<Integer, Set<String>> namesInUse = new HashMap<>();

  record MappingChoice(ColumnMapping mapping, TableDefinition definition) {}

  ColumnMappingSelector(
      TableDefinition sourceDefinition,
      Set<FileSchema> fileSchemas,
      List<Integer> partitionColumns) {
    this.sourceDefinition = sourceDefinition;
    this.partitionColumns = partitionColumns;
    for (FileSchema fileSchema : fileSchemas) {
      List<ResolvedColumn> resolvedColumns =
          ResolvedColumn.resolveColumns(sourceDefinition, fileSchema);
      resolvedColumnsBySchema.put(fileSchema, resolvedColumns);
      collectNames(ROOT_ID, resolvedColumns, fileSchema.getColumns());
    }
  }

  private void collectNames(
      int parentId, List<ResolvedColumn> fields, List<PhysicalColumn> columns) {
    Set<String> usedNames = namesInUse.computeIfAbsent(parentId, id -> new HashSet<>());
    columns.forEach(column -> usedNames.add(normalizeCase(column.name())));
    for (ResolvedColumn resolvedColumn : fields) {
      PhysicalColumn column = resolvedColumn.column();
      if (column != null) {
        int id = resolvedColumn.field().id();

        storedNames.computeIfAbsent(id, key -> new TreeSet<>()).add(column.name());
        collectNames(id, resolvedColumn.children(), column.children());
      }
    }
  }

  /**
   * Returns the mapping with the fewest incompatible file schemas; files with those schemas are
   * copied. Ties go to {@code current}, since a change stops streaming readers, and then to the
   * most widely supported mode. If a reader misreads mapping by id, that mode ends as soon as
   * another one needs no copies.
   */
  MappingChoice selectMapping(ColumnMapping current, ReaderRequirements readers) {
    Set<ColumnMapping> candidates = new LinkedHashSet<>(List.of(current));
    candidates.addAll(List.of(ColumnMapping.values()));
    if (!hasValidUnmappedNames()) {
      candidates.remove(ColumnMapping.NONE);
    }
    if (!sourceDefinition.rules().stableIds() || readers.isForbidden(DeltaReaders.MAPPING_BY_ID)) {
      candidates.remove(ColumnMapping.ID);
    }
    if (candidates.contains(ColumnMapping.NONE)
        && readers.isForbidden(DeltaReaders.COLUMN_MAPPING)) {
      candidates.retainAll(List.of(ColumnMapping.NONE));
    }
    if (current == ColumnMapping.ID && readers.shouldAvoid(DeltaReaders.MAPPING_BY_ID)) {
      for (ColumnMapping mapping : candidates) {
        MappingChoice choice = applyMapping(mapping);
        if (mapping != ColumnMapping.ID && countIncompatibleSchemas(choice.definition) == 0) {
          return choice;
        }
      }
    }
    MappingChoice best = null;
    long minIncompatibleCount = Long.MAX_VALUE;
    for (ColumnMapping mapping : candidates) {
      if (minIncompatibleCount > 0) {
        MappingChoice choice = applyMapping(mapping);
        long incompatibleCount = countIncompatibleSchemas(choice.definition);
        if (incompatibleCount < minIncompatibleCount) {
          best = choice;
          minIncompatibleCount = incompatibleCount;
        }
      }
    }
    return requireNonNull(best);
  }

  boolean hasValidUnmappedNames() {
    List<String> names = new ArrayList<>();
    sourceDefinition.forEachField((path, field) -> names.add(field.name()));
    return names.stream()
        .flatMapToInt(String::chars)
        .allMatch(c -> FORBIDDEN_CHARACTERS.indexOf(c) < 0);
  }

  MappingChoice applyMapping(ColumnMapping mapping) {
    return new MappingChoice(
        mapping,
        new TableDefinition(
            (Type.Struct) toDeltaType(sourceDefinition.schema(), ROOT_ID, mapping),
            partitionColumns,
            new ColumnResolutionRules(
                mapping.toColumnLookup(), sourceDefinition.rules().stableIds(), false),
            sourceDefinition.comment(),
            sourceDefinition.properties()));
  }

  private Type toDeltaType(Type type, int parentId, ColumnMapping mapping) {
    if (type.kind() == Type.Kind.FIXED || type.kind() == Type.Kind.UUID) {
      return Type.SimpleType.BINARY;
    } else if (type.kind() == Type.Kind.VOID) {
      // Spark hides a void column, and other readers reject it.
      return Type.SimpleType.STRING;
    }
    Map<Integer, String> names =
        type.kind() == Type.Kind.STRUCT
            ? assignPhysicalNames(type.children(), parentId, mapping)
            : Map.of();
    List<Field> children = new ArrayList<>();
    for (Field field : type.children()) {
      children.add(
          field
              .withoutDefault()
              .withType(toDeltaType(field.type(), field.id(), mapping))
              .withPhysicalNames(List.of(names.getOrDefault(field.id(), field.name()))));
    }
    return type.withChildren(children);
  }

  private Map<Integer, String> assignPhysicalNames(
      List<Field> fields, int parentId, ColumnMapping mapping) {
    Map<Integer, String> names = new HashMap<>();
    if (mapping == ColumnMapping.NONE) {
      return names;
    }
    if (mapping == ColumnMapping.NAME) {
      Set<String> assignedNames = new HashSet<>();
      for (Field field : fields) {
        NavigableSet<String> fileNames = storedNames.get(field.id());
        if (fileNames != null) {
          String name =
              fileNames.contains(field.getPhysicalName())
                  ? field.getPhysicalName()
                  : fileNames.first();
          if (assignedNames.add(normalizeCase(name))) {
            names.put(field.id(), name);
          }
        }
      }
      // A field that is not yet in any file must not resolve to a dropped column.
      assignedNames.addAll(namesInUse.getOrDefault(parentId, Set.of()));
      for (Field field : fields) {
        if (!names.containsKey(field.id())
            && assignedNames.add(normalizeCase(field.getPhysicalName()))) {
          names.put(field.id(), field.getPhysicalName());
        }
      }
    }
    // Spark pushes filters down by physical name even in id mode, so it must match no column.
    fields.forEach(field -> names.putIfAbsent(field.id(), "col-" + field.id()));
    return names;
  }

  private long countIncompatibleSchemas(TableDefinition targetDefinition) {
    return resolvedColumnsBySchema.entrySet().stream()
        .filter(
            entry ->
                !matchesResolution(
                    entry.getValue(),
                    ResolvedColumn.resolveColumns(targetDefinition, entry.getKey())))
        .count();
  }

  @SuppressWarnings(
      "ReferenceEquality") // Both lists are resolved against the same file schema instance.
  private boolean matchesResolution(List<ResolvedColumn> expected, List<ResolvedColumn> actual) {
    for (int i = 0; i < Math.min(expected.size(), actual.size()); i++) {
      ResolvedColumn expectedColumn = expected.get(i);
      ResolvedColumn actualColumn = actual.get(i);
      boolean isRelevant =
          expectedColumn.incompatibility().isEmpty()
              && !partitionColumns.contains(expectedColumn.field().id());
      if (isRelevant
          && (expectedColumn.column() != actualColumn.column()
              || actualColumn.incompatibility().isPresent()
              || !matchesResolution(expectedColumn.children(), actualColumn.children()))) {
        return false;
      }
    }
    return true;
  }

  static String normalizeCase(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
