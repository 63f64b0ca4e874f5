package dev.isomer.table;

import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.model.layout.FileSchema;
import dev.isomer.model.schema.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The properties that determine whether a target can share a file, other than its location and
 * deleted rows.
 *
 * @param fileSchema for non-Parquet content, the schema of the rows that the source returns
 * @param constantColumnIds the file's partition columns, if ids are stable; see {@link
 *     #isConstantColumn}
 * @param fileFeatures the encoding features that belong to the whole file
 */
public record FileSignature(
    SourceFile.Content content,
    FileSchema fileSchema,
    List<Integer> constantColumnIds,
    Set<EncodingFeature> fileFeatures) {
  /** In {@code constants}, which the sync state stores; no field has this id. */
  private static final int NULL_IN_REQUIRED_CONSTANT = -1;

  public FileSignature(
      SourceFile.Content content, FileSchema fileSchema, List<Integer> constantColumnIds) {
    this(content, fileSchema, constantColumnIds, Set.of());
  }

  public static FileSignature of(
      SourceFile file, FileSchema fileSchema, TableDefinition definition) {
    PartitionData partition = file.partition();
    List<Integer> constantColumnIds =
        definition.rules().stableIds() ? partition.columnIds() : List.of();
    for (int i = 0; i < partition.columnIds().size(); i++) {
      if (partition.values().get(i) == null
          && definition.getColumn(partition.columnIds().get(i)).required()) {
        constantColumnIds = new ArrayList<>(constantColumnIds);
        constantColumnIds.add(NULL_IN_REQUIRED_CONSTANT);
        break;
      }
    }
    return new FileSignature(file.content(), fileSchema, constantColumnIds);
  }

  public FileSignature withFileFeatures(Set<EncodingFeature> features) {
    return features.isEmpty()
        ? this
        : new FileSignature(content, fileSchema, constantColumnIds, features);
  }

  /** Whether such files have a null partition value in a column that the source requires. */
  boolean hasNullInRequiredConstant() {
    return constantColumnIds.contains(NULL_IN_REQUIRED_CONSTANT);
  }

  /** Whether metadata gives such files the value of this top-level column. */
  public boolean isConstantColumn(TableDefinition definition, int columnId) {
    return constantColumnIds.contains(columnId)
        || definition.partitionColumnIds().contains(columnId);
  }

  // Signatures are looked up several times per file, and the generated methods are slow under C1.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FileSignature that
        && content == that.content
        && fileSchema.equals(that.fileSchema)
        && constantColumnIds.equals(that.constantColumnIds)
        && fileFeatures.equals(that.fileFeatures);
  }

  @Override
  public int hashCode() {
    return 31 * fileSchema.hashCode() + fileFeatures.size();
  }
}
