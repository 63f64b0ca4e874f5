package dev.isomer.delta.write;

import dev.isomer.delta.log.ColumnMapping;
import dev.isomer.delta.log.DeltaAction;
import dev.isomer.delta.log.DeltaMarkers;
import dev.isomer.delta.log.ProtocolAndMetadata;
import dev.isomer.delta.log.Protocols;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;

/** Builds the metadata and the minimum protocol for a schema mapping. */
final class ProtocolAndMetadataBuilder {
  static final String SYMLINK_MANIFESTS = "delta.compatibility.symlinkFormatManifest.enabled";
  static final String DELETION_VECTORS_FEATURE = "deletionVectors";
  static final String MAX_COLUMN_ID = "delta.columnMapping.maxColumnId";

  /** By default, readers use the statistics of this many columns. */
  private static final int DEFAULT_INDEXED_COLUMNS = 32;

  /** The features that only the fence and the sync need. */
  private static final List<String> TARGET_FEATURES =
      List.of(
          DeltaMarkers.READ_ONLY_FEATURE,
          Protocols.DOMAIN_METADATA,
          "inCommitTimestamp",
          Protocols.APPEND_ONLY,
          Protocols.CHECK_CONSTRAINTS);

  private static final Map<String, String> TARGET_PROPERTIES =
      Map.of(
          ProtocolAndMetadata.IN_COMMIT_TIMESTAMPS,
          "true",
          // With this retention, a VACUUM that ignores the fence deletes nothing.
          ProtocolAndMetadata.FILE_RETENTION,
          "interval 36500 days",
          // Expiring commits tell Isomer which of its files to delete, so nobody else may remove
          // them.
          "delta.enableExpiredLogCleanup",
          "false",
          // Spark checks writer features only at the commit, after it has written its files into
          // the source's directory. It resolves constraints before it starts a write job. Reads
          // parse them too, so this one is valid SQL that calls an undefined function.
          "delta.constraints.isomer_read_only",
          DeltaMarkers.READ_ONLY_FEATURE + "_write_to_the_source_table()",
          // REPLACE TABLE drops constraints, and DELETE writes deletion vectors without resolving
          // them. Both check this property first.
          ProtocolAndMetadata.APPEND_ONLY,
          "true");

  private ProtocolAndMetadataBuilder() {}

  /**
   * {@code features} are the reader features, and {@code statsProperties} come from {@link
   * IndexedColumns}.
   */
  static ProtocolAndMetadata build(
      DeltaSchemaMapping schemaMapping,
      Set<String> features,
      Map<String, String> statsProperties,
      Optional<ProtocolAndMetadata> previous,
      long createdTime) {
    Map<String, String> configuration = buildConfiguration(schemaMapping, features, previous);
    configuration.putAll(statsProperties);
    List<String> writerFeatures = new ArrayList<>(TARGET_FEATURES);
    writerFeatures.add(Protocols.INVARIANTS);
    writerFeatures.addAll(features);
    TableDefinition tableDefinition = schemaMapping.definition();
    return new ProtocolAndMetadata(
        Protocols.buildMinimal(writerFeatures),
        new DeltaAction.Metadata(
            previous
                .map(existing -> existing.metadata().id())
                .orElseGet(() -> UUID.randomUUID().toString()),
            null,
            tableDefinition.comment().orElse(null),
            "parquet",
            schemaMapping.schemaJson(),
            tableDefinition.getPartitionFields().stream().map(Field::name).toList(),
            configuration,
            previous.map(existing -> existing.metadata().createdTime()).orElse(createdTime)));
  }

  /**
   * The definition of an ordinary table with the columns and files of {@code target}. A writer must
   * implement every listed feature, and neither Trino nor delta-rs implements the target's.
   */
  static ProtocolAndMetadata buildReleased(
      ProtocolAndMetadata target, boolean clustered, Map<String, String> addedProperties) {
    List<String> features = new ArrayList<>(target.protocol().writerFeatures());
    features.removeAll(TARGET_FEATURES);
    if (clustered) {
      features.addAll(List.of(Protocols.DOMAIN_METADATA, ColumnMapping.CLUSTERING));
    }
    Map<String, String> properties = new TreeMap<>(target.metadata().configuration());
    properties.keySet().removeAll(TARGET_PROPERTIES.keySet());
    properties.putAll(addedProperties);
    return new ProtocolAndMetadata(
        Protocols.buildMinimal(features), target.metadata().withConfiguration(properties));
  }

  static Set<String> getReaderFeatures(Optional<ProtocolAndMetadata> version) {
    Set<String> features = new TreeSet<>();
    version.ifPresent(existing -> features.addAll(existing.protocol().writerFeatures()));
    features.retainAll(Protocols.READER_FEATURES);
    return features;
  }

  /** {@code retainedFeatures} are those of the previous version, on which its entries rely. */
  static Set<String> computeReaderFeatures(
      DeltaSchemaMapping schemaMapping, boolean hasDeletionVectors, Set<String> retainedFeatures) {
    Set<String> features = new TreeSet<>(retainedFeatures);
    if (hasDeletionVectors) {
      features.add(DELETION_VECTORS_FEATURE);
    }
    if (schemaMapping.mapping() != ColumnMapping.NONE) {
      features.add(Protocols.COLUMN_MAPPING);
    }
    schemaMapping
        .definition()
        .forEachField(
            (path, field) -> {
              if (field.type() == Type.SimpleType.LOCAL_TIMESTAMP) {
                features.add("timestampNtz");
              } else if (field.type() == Type.SimpleType.VARIANT) {
                features.add("variantType");
              }
            });
    return features;
  }

  private static Map<String, String> buildConfiguration(
      DeltaSchemaMapping schemaMapping,
      Set<String> features,
      Optional<ProtocolAndMetadata> previous) {
    Map<String, String> properties = new TreeMap<>(schemaMapping.definition().properties());
    properties
        .keySet()
        .removeIf(name -> ColumnMappingSelector.normalizeCase(name).startsWith("delta."));
    properties.putAll(TARGET_PROPERTIES);
    if (features.contains(DELETION_VECTORS_FEATURE)) {
      properties.put("delta.enableDeletionVectors", "true");
    }
    if (schemaMapping.writesSymlinkManifests()) {
      properties.put(SYMLINK_MANIFESTS, "true");
    }
    List<Integer> ids = new ArrayList<>();
    schemaMapping.definition().forEachField((path, field) -> ids.add(field.id()));
    if (ids.size() > DEFAULT_INDEXED_COLUMNS) {
      properties.put("delta.dataSkippingNumIndexedCols", Integer.toString(StatsWriter.MAX_COLUMNS));
    }
    if (schemaMapping.mapping() != ColumnMapping.NONE) {
      previous
          .flatMap(existing -> existing.getProperty(MAX_COLUMN_ID))
          .map(Integer::valueOf)
          .ifPresent(ids::add);
      properties.put(
          ProtocolAndMetadata.MAPPING_MODE,
          ColumnMappingSelector.normalizeCase(schemaMapping.mapping().name()));
      properties.put(MAX_COLUMN_ID, Collections.max(ids).toString());
    }
    return properties;
  }
}
