package dev.isomer.delta.write;

import dev.isomer.delta.DeltaOptions;
import dev.isomer.delta.log.ColumnMapping;
import dev.isomer.delta.log.DeltaAction;
import dev.isomer.delta.log.ProtocolAndMetadata;
import dev.isomer.delta.log.Protocols;
import dev.isomer.model.RefusedException;
import dev.isomer.model.layout.FileSchema;
import dev.isomer.model.layout.PhysicalColumn;
import dev.isomer.model.layout.ResolvedColumn;
import dev.isomer.model.schema.TableDefinition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Keeps a column that is added after a cutover from resolving to the data of a dropped column,
 * which shared files still contain.
 */
final class DroppedColumns {
  /** Iceberg reserves the field ids above this one for metadata columns. */
  private static final int MAX_DATA_FIELD_ID = Integer.MAX_VALUE - 200;

  /** Columns that writers store in data files, and that were never part of the table's schema. */
  private static final Pattern METADATA_COLUMN_NAME =
      Pattern.compile("_hoodie_.*|_row_id|_last_updated_sequence_number");

  private DroppedColumns() {}

  /**
   * Returns {@code target} with a maximum column id that covers {@code fileSchemas}. If it has no
   * column mapping and a file has a dropped column, enables mapping by name, under which writers
   * give each new column a random physical name.
   */
  static ProtocolAndMetadata reserveNamesAndIds(
      ProtocolAndMetadata target, TableDefinition definition, Set<FileSchema> fileSchemas) {
    DeltaAction.Metadata metadata = target.metadata();
    Map<String, String> properties = new TreeMap<>(metadata.configuration());
    List<String> features = new ArrayList<>(target.protocol().writerFeatures());
    String schema = metadata.schema();
    List<Integer> ids = new ArrayList<>();
    if (target.getColumnMapping() == ColumnMapping.NONE) {
      Optional<String> droppedColumn = findDroppedColumn(definition, fileSchemas);
      if (droppedColumn.isEmpty()) {
        return target;
      }
      requireNoSymlinkManifests(target, droppedColumn.get());
      features.add(Protocols.COLUMN_MAPPING);
      properties.put(ProtocolAndMetadata.MAPPING_MODE, "name");
      schema = SchemaWriter.write(definition, ColumnMapping.NAME);
      definition.forEachField((path, field) -> ids.add(field.id()));
    }
    ids.add(
        Integer.valueOf(properties.getOrDefault(ProtocolAndMetadataBuilder.MAX_COLUMN_ID, "0")));
    fileSchemas.forEach(fileSchema -> collectFieldIds(fileSchema.getColumns(), ids));
    properties.put(ProtocolAndMetadataBuilder.MAX_COLUMN_ID, Collections.max(ids).toString());
    return new ProtocolAndMetadata(
        Protocols.buildMinimal(features.stream().distinct().toList()),
        new DeltaAction.Metadata(
            metadata.id(),
            metadata.name(),
            metadata.description(),
            metadata.provider(),
            schema,
            metadata.partitionColumns(),
            properties,
            metadata.createdTime()));
  }

  private static void requireNoSymlinkManifests(ProtocolAndMetadata target, String droppedColumn) {
    if (target.isEnabled(ProtocolAndMetadataBuilder.SYMLINK_MANIFESTS)) {
      throw new RefusedException(
          "Data files still contain the dropped column "
              + droppedColumn
              + ", so the new table needs column mapping, which symlink manifests do not support.",
          "Rewrite those files in the source and sync with --rebuild, or sync with --no-"
              + DeltaOptions.SYMLINK_MANIFEST.name()
              + ".");
    }
  }

  private static Optional<String> findDroppedColumn(
      TableDefinition definition, Set<FileSchema> fileSchemas) {
    List<String> names = new ArrayList<>();
    for (FileSchema fileSchema : fileSchemas) {
      collectUnresolvedNames(
          ResolvedColumn.resolveColumns(definition, fileSchema), fileSchema.getColumns(), names);
    }
    return names.stream().filter(METADATA_COLUMN_NAME.asMatchPredicate().negate()).findFirst();
  }

  private static void collectUnresolvedNames(
      List<ResolvedColumn> fields, List<PhysicalColumn> columns, List<String> names) {
    List<PhysicalColumn> unresolvedColumns = new ArrayList<>(columns);
    for (ResolvedColumn field : fields) {
      PhysicalColumn column = field.column();
      if (column != null) {
        unresolvedColumns.remove(column);
        // A variant has child columns in a file, and no child fields.
        if (!field.children().isEmpty()) {
          collectUnresolvedNames(field.children(), column.children(), names);
        }
      }
    }
    unresolvedColumns.forEach(column -> names.add(column.name()));
  }

  private static void collectFieldIds(List<PhysicalColumn> columns, List<Integer> ids) {
    for (PhysicalColumn column : columns) {
      column.id().stream().filter(id -> id <= MAX_DATA_FIELD_ID).forEach(ids::add);
      collectFieldIds(column.children(), ids);
    }
  }
}
