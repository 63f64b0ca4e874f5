package dev.isomer.parquet;

import dev.isomer.common.hive.HiveTypeParser;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.layout.PhysicalColumn;
import dev.isomer.model.schema.ColumnResolutionRules;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.spi.catalog.CatalogColumn;
import dev.isomer.spi.catalog.CatalogSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Converts the columns that a catalog declares for the table at {@code root}. */
record DeclaredSchema(Location root, CatalogSchema schema) {
  /** {@code fileColumns} are the top-level columns of each distinct file schema. */
  TableDefinition toDefinition(List<PhysicalColumn> fileColumns) {
    HiveTypeParser parser = new HiveTypeParser();
    List<Field> fields = new ArrayList<>();
    for (CatalogColumn column : schema.dataColumns()) {
      Field field = parseColumn(parser, column);
      fields.add(addPhysicalNames(field, selectByName(fileColumns, field)));
    }
    List<Integer> partitionColumnIds = new ArrayList<>();
    for (CatalogColumn column : schema.partitionColumns()) {
      Field field = parseColumn(parser, column);
      if (!PartitionTypes.canParse(field.type())) {
        throw createTypeException(column, "it cannot be a partition type");
      }
      fields.add(addPhysicalNames(field, selectByName(fileColumns, field)));
      partitionColumnIds.add(field.id());
    }
    return new TableDefinition(
        new Type.Struct(fields),
        partitionColumnIds,
        new ColumnResolutionRules(ColumnResolutionRules.LookupMode.BY_NAME, false, true),
        schema.comment(),
        Map.of());
  }

  private Field parseColumn(HiveTypeParser parser, CatalogColumn column) {
    try {
      Field field = parser.parseColumn(column.name(), column.hiveType());
      return new Field(
          field.id(),
          field.name(),
          field.physicalNames(),
          field.type(),
          false,
          Optional.empty(),
          column.comment());
    } catch (IllegalArgumentException e) {
      throw createTypeException(column, String.valueOf(e.getMessage()));
    }
  }

  private RefusedException createTypeException(CatalogColumn column, String reason) {
    return new RefusedException(
        "The catalog declares the column %s of %s as %s, and %s."
            .formatted(column.name(), root, column.hiveType(), reason),
        "Change the column's type, or drop the column.");
  }

  /** A metastore stores names in lower case, and a target may match those in files exactly. */
  private static Field addPhysicalNames(Field field, List<PhysicalColumn> matches) {
    List<String> names =
        Stream.concat(matches.stream().map(PhysicalColumn::name), Stream.of(field.name()))
            .distinct()
            .toList();
    return addChildNames(field, matches).withPhysicalNames(names);
  }

  private static Field addChildNames(Field field, List<PhysicalColumn> matches) {
    Type type = field.type();
    List<List<PhysicalColumn>> childLists =
        matches.stream()
            .filter(match -> match.kind() == type.kind())
            .map(PhysicalColumn::children)
            .toList();
    List<Field> children = new ArrayList<>();
    for (Field child : type.children()) {
      int index = children.size();
      children.add(
          type.kind() == Type.Kind.STRUCT
              ? addPhysicalNames(
                  child, selectByName(childLists.stream().flatMap(List::stream).toList(), child))
              : addChildNames(child, childLists.stream().map(list -> list.get(index)).toList()));
    }
    return field.withType(type.withChildren(children));
  }

  private static List<PhysicalColumn> selectByName(List<PhysicalColumn> columns, Field field) {
    return columns.stream().filter(column -> column.name().equalsIgnoreCase(field.name())).toList();
  }
}
