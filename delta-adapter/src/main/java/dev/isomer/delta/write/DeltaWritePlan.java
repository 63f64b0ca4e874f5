package dev.isomer.delta.write;

import dev.isomer.delta.DeltaReaders;
import dev.isomer.delta.log.ColumnMapping;
import dev.isomer.delta.log.Protocols;
import dev.isomer.model.Location;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.spi.format.SharedFile;
import dev.isomer.spi.format.TableFeature;
import dev.isomer.spi.format.TargetCommit;
import dev.isomer.spi.format.WritePlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The write plan of one Delta commit.
 *
 * @param readerFeatures the reader features of the protocol after the commit
 * @param hasHiddenVectors whether any deletion vector is outside the directory that Trino accepts
 */
record DeltaWritePlan(
    DeltaSchemaMapping schemaMapping,
    List<Field> partitionFields,
    boolean restatesFiles,
    Location root,
    Set<String> readerFeatures,
    boolean hasHiddenVectors,
    boolean isInOutput,
    Consumer<TargetCommit> stageCallback)
    implements WritePlan {

  @Override
  public TableDefinition getDefinition() {
    return schemaMapping.definition();
  }

  @Override
  public boolean supportsRowDeletes() {
    return true;
  }

  @Override
  public Optional<String> findIncompatibility(Location file, PartitionData partition) {
    return Optional.empty();
  }

  @Override
  public Location getReplacementDirectory(PartitionData partition) {
    return root.resolve(DeltaManagedFiles.REPLACEMENT_DIRECTORY);
  }

  @Override
  public List<TableFeature> getTableFeatures() {
    List<TableFeature> features = new ArrayList<>();
    for (TableFeature feature :
        List.of(
            DeltaReaders.DELETION_VECTORS,
            DeltaReaders.COLUMN_MAPPING,
            DeltaReaders.TIMESTAMP_NTZ,
            DeltaReaders.VARIANT)) {
      if (readerFeatures.contains(feature.getName())) {
        features.add(feature);
      }
    }
    if (schemaMapping.mapping() == ColumnMapping.ID) {
      features.add(DeltaReaders.MAPPING_BY_ID);
    }
    if (schemaMapping.hasSpecialNames()) {
      features.add(DeltaReaders.SPECIAL_COLUMN_NAMES);
    }
    if (hasHiddenVectors) {
      features.add(DeltaReaders.HIDDEN_VECTORS);
    }
    if (isInOutput) {
      features.add(DeltaReaders.ABSOLUTE_PATHS);
    }
    if (!schemaMapping.writesSymlinkManifests()) {
      features.add(DeltaReaders.NO_SYMLINK_MANIFESTS);
    }
    return features;
  }

  @Override
  public List<TableFeature> findFileFeatures(SharedFile file) {
    List<TableFeature> features = new ArrayList<>();
    if (file.hasDeletedRows()) {
      features.add(DeltaReaders.DELETION_VECTORS);
    }
    if (file.hasFieldIds()) {
      features.add(DeltaReaders.FIELD_IDS);
    }
    TableFeature pathFeature =
        partitionFields.isEmpty()
            ? null
            : PartitionPaths.findFeature(
                PartitionPaths.getPath(file.location(), root),
                partitionFields,
                file.partition(),
                file.metadataOnlyValues().isEmpty());
    if (pathFeature != null) {
      features.add(pathFeature);
    }
    return features;
  }

  @Override
  public List<TableFeature> getReplacementFeatures() {
    List<TableFeature> features = new ArrayList<>();
    if (getDefinition().rules().stableIds()) {
      features.add(DeltaReaders.FIELD_IDS);
    }
    if (!partitionFields.isEmpty()) {
      features.add(DeltaReaders.PARTITION_PATH_LAYOUT);
    }
    return features;
  }

  @Override
  public List<String> getNotes() {
    List<String> notes = new ArrayList<>();
    notes.add(
        readerFeatures.isEmpty()
            ? "Delta readers need reader version 1."
            : "Delta readers need reader version %d, with %s."
                .formatted(
                    Protocols.getReaderVersion(readerFeatures), String.join(", ", readerFeatures)));
    if (!schemaMapping.keyScheme().demotedColumns().isEmpty()) {
      notes.add(
          "A partition column of the source is a plain column here, because Delta cannot express"
              + " one of its values, such as an empty string, or Polars would misparse its directories.");
    }
    return notes;
  }

  @Override
  public void stageCommit(TargetCommit commit) {
    stageCallback.accept(commit);
  }

  @Override
  public boolean requiresFullCommit() {
    return restatesFiles;
  }
}
