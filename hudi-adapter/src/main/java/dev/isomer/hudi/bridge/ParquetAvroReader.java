package dev.isomer.hudi.bridge;

import static java.util.Objects.requireNonNull;

import dev.isomer.io.parquet.footer.FooterReader;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.layout.PhysicalColumn;
import dev.isomer.model.layout.ResolvedColumn;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.model.HoodieRecord;
import org.jspecify.annotations.Nullable;

/** Reads a Parquet file as Avro records of a given schema, promoting types as Hudi's readers do. */
public final class ParquetAvroReader {
  /** The field to read from the file, and the conversion of its values to Avro. */
  private record FieldConverter(Field readField, UnaryOperator<Object> toAvro) {
    @Nullable Object convert(@Nullable Object value) {
      return value == null ? null : toAvro.apply(value);
    }
  }

  private ParquetAvroReader() {}

  /**
   * Opens a file.
   *
   * @param columns the fields of {@code schema} in order, with their physical names in this file; a
   *     field without names reads as null
   */
  public static Cursor<IndexedRecord> open(
      Storage storage, Location file, Schema schema, List<Field> columns) {
    ParquetFooter footer = new FooterReader(storage).readFooter(file);
    List<FieldConverter> converters =
        createConverter(
            ResolvedColumn.resolveColumns(
                TableDefinition.fromColumns(columns), footer.getFileSchema()),
            schema);
    int[] positions =
        IntStream.range(0, columns.size())
            .filter(i -> !columns.get(i).physicalNames().isEmpty())
            .toArray();
    FieldConverter[] readConverters =
        Arrays.stream(positions).mapToObj(converters::get).toArray(FieldConverter[]::new);
    TableDefinition readDefinition =
        TableDefinition.fromColumns(
            Arrays.stream(readConverters).map(FieldConverter::readField).toList());
    return RowReader.open(storage, file, footer, readDefinition, PartitionData.NONE)
        .map(
            row -> {
              IndexedRecord record = new GenericData.Record(schema);
              for (int i = 0; i < positions.length; i++) {
                record.put(positions[i], readConverters[i].convert(row.get(i)));
              }
              return record;
            });
  }

  /** Returns whether any column needs a type promotion that only Hudi's readers apply. */
  public static boolean needsPromotion(List<ResolvedColumn> resolvedColumns, Schema parent) {
    List<Schema> schemas = AvroTypes.getChildSchemas(parent);
    for (int i = 0; i < resolvedColumns.size(); i++) {
      ResolvedColumn resolvedColumn = resolvedColumns.get(i);
      PhysicalColumn column = resolvedColumn.column();
      Schema schema = AvroTypes.unwrapNullable(schemas.get(i));
      if (column != null
          && (HudiTypePromotion.findPromotion(column, resolvedColumn.field().type(), schema)
                  .isPresent()
              || needsPromotion(resolvedColumn.children(), schema))) {
        return true;
      }
    }
    return false;
  }

  private static List<FieldConverter> createConverter(
      List<ResolvedColumn> resolvedColumns, Schema parent) {
    List<Schema> schemas = AvroTypes.getChildSchemas(parent);
    List<FieldConverter> converters = new ArrayList<>();
    for (ResolvedColumn resolvedColumn : resolvedColumns) {
      converters.add(
          createConverter(
              resolvedColumn, AvroTypes.unwrapNullable(schemas.get(converters.size()))));
    }
    return converters;
  }

  private static FieldConverter createConverter(ResolvedColumn resolvedColumn, Schema schema) {
    Field field = resolvedColumn.field();
    PhysicalColumn column = resolvedColumn.column();
    if (column == null) {
      return new FieldConverter(field, UnaryOperator.identity());
    }
    if (field.type().kind() == Type.Kind.VARIANT) {
      return new FieldConverter(field, children -> toVariantRecord(schema, (List<?>) children));
    }
    if (resolvedColumn.children().isEmpty()) {
      Optional<UnaryOperator<Object>> promotion =
          HudiTypePromotion.findPromotion(column, field.type(), schema);
      UnaryOperator<Object> toAvro = AvroValues.createAvroConverter(schema);
      if (field.name().equals(HoodieRecord.RECORD_KEY_METADATA_FIELD)) {
        // Hudi converts the key of every row to a String.
        return new FieldConverter(field, key -> key instanceof String ? key : toAvro.apply(key));
      }
      UnaryOperator<Object> promote = promotion.orElse(UnaryOperator.identity());
      return new FieldConverter(
          promotion.isPresent() ? field.withType(requireNonNull(column.type())) : field,
          value -> toAvro.apply(promote.apply(value)));
    }
    List<FieldConverter> children = createConverter(resolvedColumn.children(), schema);
    return new FieldConverter(
        field.withType(
            field.type().withChildren(children.stream().map(FieldConverter::readField).toList())),
        value -> convertContainer(schema, children, (List<?>) value));
  }

  private static Object convertContainer(
      Schema schema, List<FieldConverter> converters, List<?> values) {
    if (schema.getType() == Schema.Type.RECORD) {
      return toRecord(schema, converters, values);
    }
    if (schema.getType() == Schema.Type.ARRAY) {
      List<@Nullable Object> elements = new ArrayList<>(values.size());
      values.forEach(value -> elements.add(converters.get(0).convert(value)));
      return elements;
    }
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    for (Object value : values) {
      List<?> entry = (List<?>) value;
      map.put(converters.get(0).convert(entry.get(0)), converters.get(1).convert(entry.get(1)));
    }
    return map;
  }

  private static IndexedRecord toRecord(
      Schema schema, List<FieldConverter> converters, List<?> values) {
    IndexedRecord record = new GenericData.Record(schema);
    for (int i = 0; i < converters.size(); i++) {
      record.put(i, converters.get(i).convert(values.get(i)));
    }
    return record;
  }

  private static IndexedRecord toVariantRecord(Schema schema, List<?> children) {
    GenericData.Record record = new GenericData.Record(schema);
    record.put("metadata", children.get(0));
    record.put("value", children.get(1));
    return record;
  }
}
