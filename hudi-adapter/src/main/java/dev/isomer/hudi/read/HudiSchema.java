package dev.isomer.hudi.read;

import dev.isomer.hudi.bridge.AvroTypes;
import dev.isomer.hudi.bridge.AvroValues;
import dev.isomer.hudi.bridge.HoodieStorageAdapter;
import dev.isomer.hudi.bridge.ParquetAvroReader;
import dev.isomer.hudi.table.HudiPartitioning;
import dev.isomer.hudi.table.HudiTableProperties;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.layout.FileSchema;
import dev.isomer.model.layout.ResolvedColumn;
import dev.isomer.model.schema.ColumnResolutionRules;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.internal.schema.InternalSchema;
import org.jspecify.annotations.Nullable;

/** The schema of one version, in the forms that Hudi's reader and the format-neutral model need. */
final class HudiSchema {
  private final HoodieSchema declaredSchema;
  private final HoodieTableMetaClient table;
  private final boolean hasMetaFields;
  private final boolean exposesMetaFields;
  private final SchemaHistory history;
  private final HudiPartitioning partitioning;
  private final Schema exposedSchema;
  private final TableDefinition definition;

  HudiSchema(HoodieTableMetaClient table, HudiTableProperties properties, HudiReadOptions options) {
    TableSchemaResolver resolver = new TableSchemaResolver(table);
    declaredSchema = loadDeclaredSchema(resolver, table);
    hasMetaFields = table.getTableConfig().populateMetaFields();
    exposesMetaFields = hasMetaFields && options.includeMetaFields();
    this.table = table;
    history = SchemaHistory.read(resolver, table);
    exposedSchema =
        (options.includeMetaFields() ? getStoredSchema(false) : declaredSchema).toAvroSchema();
    List<Field> columns = history.assignFieldIds(AvroTypes.toColumns(exposedSchema));
    partitioning = new HudiPartitioning(properties, columns);
    definition =
        new TableDefinition(
            new Type.Struct(columns),
            partitioning.getColumnIds(),
            new ColumnResolutionRules(
                ColumnResolutionRules.LookupMode.BY_NAME, history.current().isPresent(), true),
            Optional.empty(),
            Map.of());
  }

  private static HoodieSchema loadDeclaredSchema(
      TableSchemaResolver resolver, HoodieTableMetaClient table) {
    if (table.getCommitsTimeline().filterCompletedInstants().empty()
        && table.getTableConfig().getTableCreateSchema().isEmpty()) {
      throw new RefusedException(
          "The Hudi table has no schema yet.", "Sync it after its first commit.");
    }
    // The creation schema may contain meta fields even if they were not requested.
    return HoodieSchemaUtils.removeMetadataFields(resolver.getTableSchemaIfPresent(false).get());
  }

  TableDefinition getDefinition() {
    return definition;
  }

  boolean exposesMetaFields() {
    return exposesMetaFields;
  }

  /**
   * Refuses a bootstrapped file that lacks a partition column whose directories give no exact
   * value, since targets would read that column as null.
   */
  void checkPartitionColumnsReadable(Location original, FileSchema fileSchema) {
    List<String> names = List.of(table.getTableConfig().getPartitionFields().orElse(new String[0]));
    for (ResolvedColumn resolved : ResolvedColumn.resolveColumns(definition, fileSchema)) {
      if (resolved.column() == null
          && names.contains(resolved.field().name())
          && !partitioning.getColumnIds().contains(resolved.field().id())) {
        throw new RefusedException(
            "The bootstrapped file %s omits partition column %s, and its directory gives no exact value."
                .formatted(original, resolved.field().name()),
            "Rewrite the bootstrapped files with Hudi's clustering.");
      }
    }
  }

  HudiPartitioning getPartitioning() {
    return partitioning;
  }

  Option<InternalSchema> getInternalSchema() {
    return Option.fromJavaOptional(history.current());
  }

  /** The schema of records in files. Change-log tables mark each record with its operation. */
  HoodieSchema getStoredSchema(boolean withOperation) {
    return hasMetaFields
        ? HoodieSchemaUtils.addMetadataFields(declaredSchema, withOperation)
        : declaredSchema;
  }

  /** A schema's fields, each with the name that it has in base files of the given instant. */
  List<Field> getFieldsAtInstant(Schema schema, String instant) {
    return history.withNamesAtInstant(AvroTypes.toColumns(schema), instant);
  }

  /**
   * Returns whether the table definition's resolution rules would read a base file differently from
   * Hudi's readers.
   */
  boolean needsRemapping(FileSchema fileSchema, String instant) {
    List<ResolvedColumn> resolvedByHistory =
        ResolvedColumn.resolveColumns(
            TableDefinition.fromColumns(getFieldsAtInstant(exposedSchema, instant)), fileSchema);
    return !hasSameColumns(resolvedByHistory, ResolvedColumn.resolveColumns(definition, fileSchema))
        || ParquetAvroReader.needsPromotion(resolvedByHistory, exposedSchema);
  }

  private static boolean hasSameColumns(List<ResolvedColumn> left, List<ResolvedColumn> right) {
    if (left.size() != right.size()) {
      return false;
    }
    for (int i = 0; i < left.size(); i++) {
      if (!Objects.equals(left.get(i).column(), right.get(i).column())
          || !hasSameColumns(left.get(i).children(), right.get(i).children())) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns whether the schema has millisecond timestamps, which even files written with this
   * schema may annotate incorrectly.
   */
  boolean hasMillisTimestamps() {
    return exposedSchema.toString().contains("timestamp-millis");
  }

  /** Reads {@code columns} from a skeleton, or a file for which {@link #needsRemapping} is true. */
  Cursor<List<@Nullable Object>> readRemapped(
      Storage storage, Location file, PartitionData partition, List<Field> columns) {
    boolean isInTable =
        file.getRelativePath(HoodieStorageAdapter.toLocation(table.getBasePath())).isPresent();
    String instant = isInTable ? FSUtils.getCommitTime(file.getName()) : BootstrapFiles.INSTANT;
    List<Field> fields = getFieldsAtInstant(exposedSchema, instant);
    Cursor<IndexedRecord> records =
        isInTable && instant.equals(BootstrapFiles.INSTANT)
            ? BootstrapFiles.openRecords(
                storage,
                file,
                BootstrapFiles.loadOriginalLocation(table, file),
                exposedSchema,
                fields)
            : ParquetAvroReader.open(storage, file, exposedSchema, fields);
    return records.map(record -> toRow(record, columns, partition));
  }

  static List<@Nullable Object> toRow(
      IndexedRecord record, List<Field> columns, PartitionData partition) {
    List<@Nullable Object> row = new ArrayList<>(columns.size());
    for (Field column : columns) {
      row.add(
          partition.hasColumn(column.id())
              ? partition.getValue(column.id())
              : AvroValues.toNeutral(
                  record, record.getSchema().getField(column.name()).pos(), column.type()));
    }
    return row;
  }
}
