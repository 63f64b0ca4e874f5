package dev.isomer.hudi.write;

import dev.isomer.hudi.table.PartitionPathCodec;
import dev.isomer.model.Cursor;
import dev.isomer.model.Split;
import dev.isomer.model.layout.FileSchema;
import dev.isomer.model.layout.ResolvedColumn;
import dev.isomer.model.schema.ColumnResolutionRules;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.spi.format.WritePlanRequest;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;

/**
 * Selects either the source's partitioning or none, whichever allows files to be shared, provided
 * that Hudi's readers return correct partition values.
 */
final class PartitionLayoutSelector {
  private final TargetLayout layout;
  private final TableDefinition sourceDefinition;
  private final WritePlanRequest request;
  private final List<String> sourceColumns;
  private final List<Field> candidateColumns;

  PartitionLayoutSelector(
      TargetLayout layout, TableDefinition sourceDefinition, WritePlanRequest request) {
    this.layout = layout;
    this.sourceDefinition = sourceDefinition;
    this.request = request;
    this.sourceColumns = sourceDefinition.getPartitionFields().stream().map(Field::name).toList();
    this.candidateColumns =
        sourceDefinition.getPartitionFields().stream()
            .map(column -> column.withType(HudiSchemaMapping.toHudiType(column.type())))
            .filter(column -> PartitionPathCodec.supportsType(column.type()))
            .toList();
  }

  /**
   * Returns the layout after the requested commit. {@code currentLayout} is that of the retained
   * files.
   */
  PartitionLayout selectLayout(Optional<PartitionLayout> currentLayout) {
    return applyAddedFiles(
        currentLayout
            .filter(layout -> layout.sourceColumns().equals(sourceColumns))
            .orElseGet(this::selectInitialLayout));
  }

  private PartitionLayout selectInitialLayout() {
    // No files are known yet. Tables that resolve columns by id usually keep their files in a
    // separate data directory.
    boolean expectsSeparateDataDirectory =
        request.fileSchemas().isEmpty()
            && sourceDefinition.rules().lookup()
                == ColumnResolutionRules.LookupMode.BY_ID_ELSE_NAME;
    // Files that lack the columns can only get their values from a partition.
    boolean requiresPartitioning =
        request.fileSchemas().stream().anyMatch(this::isMissingCandidateColumn);
    PartitionPathResolver pathResolver = new PartitionPathResolver(layout, candidateColumns);
    return candidateColumns.isEmpty()
            || expectsSeparateDataDirectory
            || (!requiresPartitioning
                && hasMatchingAddedFile(
                    file ->
                        pathResolver
                            .findIncompatibility(file.location(), file.partition())
                            .isPresent()))
        ? createUnpartitionedLayout()
        : PartitionLayout.of(candidateColumns.stream().map(Field::name).toList(), sourceColumns);
  }

  private PartitionLayout applyAddedFiles(PartitionLayout previousLayout) {
    List<Field> columns =
        candidateColumns.stream()
            .filter(column -> previousLayout.columns().contains(column.name()))
            .toList();
    // Only strings are escaped.
    if (columns.stream().noneMatch(column -> column.type() == Type.SimpleType.STRING)) {
      return previousLayout;
    }
    boolean hasEscapedValues = previousLayout.hasEscapedValues();
    boolean hasDefaultPartition = previousLayout.hasDefaultPartition();
    for (Split<WritePlanRequest.AddedFile> addedFiles : request.addedFiles()) {
      try (Cursor<WritePlanRequest.AddedFile> cursor = addedFiles.open()) {
        for (WritePlanRequest.AddedFile file = cursor.next(); file != null; file = cursor.next()) {
          for (Field column : columns) {
            Object value = file.partition().getValue(column.id());
            hasEscapedValues |= PartitionPathCodec.format(column.type(), value).contains("%");
            hasDefaultPartition |=
                value == null
                    || value.equals(PartitionPathEncodeUtils.DEPRECATED_DEFAULT_PARTITION_PATH);
            if ((hasEscapedValues && hasDefaultPartition)
                || !PartitionPathResolver.canFormatValue(column, value)) {
              return createUnpartitionedLayout();
            }
          }
        }
      }
    }
    return new PartitionLayout(
        previousLayout.columns(), sourceColumns, hasEscapedValues, hasDefaultPartition, List.of());
  }

  private boolean hasMatchingAddedFile(Predicate<WritePlanRequest.AddedFile> predicate) {
    for (Split<WritePlanRequest.AddedFile> addedFiles : request.addedFiles()) {
      try (Cursor<WritePlanRequest.AddedFile> matches =
          addedFiles.open().map(file -> predicate.test(file) ? file : null)) {
        if (matches.next() != null) {
          return true;
        }
      }
    }
    return false;
  }

  private PartitionLayout createUnpartitionedLayout() {
    return PartitionLayout.of(List.of(), sourceColumns);
  }

  private boolean isMissingCandidateColumn(FileSchema fileSchema) {
    return ResolvedColumn.resolveColumns(
            sourceDefinition.selectColumns(candidateColumns), fileSchema)
        .stream()
        .anyMatch(resolvedColumn -> resolvedColumn.column() == null);
  }
}
