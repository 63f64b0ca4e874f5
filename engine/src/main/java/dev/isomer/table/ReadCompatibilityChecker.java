package dev.isomer.table;

import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.model.layout.PhysicalColumn;
import dev.isomer.model.layout.ResolvedColumn;
import dev.isomer.model.schema.ColumnResolutionRules;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds columns for which a target's readers would read different values from a file than the
 * source's readers.
 */
public final class ReadCompatibilityChecker {
  private final TableDefinition source;
  private final TableDefinition target;
  private final Set<EncodingFeature> supportedFeatures;

  /** The two definitions must have the same fields in the same order. */
  public ReadCompatibilityChecker(
      TableDefinition source, TableDefinition target, Set<EncodingFeature> supportedFeatures) {
    this.source = source;
    this.target = target;
    this.supportedFeatures = supportedFeatures;
  }

  /** Returns why a Parquet file would be misread, as a clause that names the column, if any. */
  public Optional<String> findIncompatibility(FileSignature signature) {
    List<ResolvedColumn> expected = ResolvedColumn.resolveColumns(source, signature.fileSchema());
    List<ResolvedColumn> actual = ResolvedColumn.resolveColumns(target, signature.fileSchema());
    for (int i = 0; i < expected.size(); i++) {
      boolean isConstant = signature.isConstantColumn(source, expected.get(i).field().id());
      if (!isConstant || !target.partitionColumnIds().contains(actual.get(i).field().id())) {
        Optional<String> difference = compareColumns("", expected.get(i), actual.get(i));
        if (difference.isPresent()) {
          return difference;
        }
      }
    }
    for (EncodingFeature feature : findFileFeatures(signature)) {
      if (isMisread(feature)) {
        return Optional.of("the file " + feature.getDescription());
      }
    }
    return Optional.empty();
  }

  /** Returns the encoding features that the target's readers encounter in a shared file. */
  public Set<EncodingFeature> findEncodings(FileSignature signature) {
    Set<EncodingFeature> features = findFileFeatures(signature);
    for (ResolvedColumn column : ResolvedColumn.resolveColumns(target, signature.fileSchema())) {
      if (!target.partitionColumnIds().contains(column.field().id())) {
        collectEncodings(column, features);
      }
    }
    // The resolution rules decide this one, for all engines of a format.
    features.remove(EncodingFeature.LEGACY_CALENDAR);
    return features;
  }

  private Set<EncodingFeature> findFileFeatures(FileSignature signature) {
    Set<EncodingFeature> features = EnumSet.noneOf(EncodingFeature.class);
    features.addAll(signature.fileFeatures());
    if (target.rules().lookup() != ColumnResolutionRules.LookupMode.BY_NAME) {
      Set<Integer> unknownIds = new HashSet<>();
      collectFieldIds(signature.fileSchema().getColumns(), unknownIds);
      removeFieldIds(target.schema(), unknownIds);
      if (!unknownIds.isEmpty()) {
        features.add(EncodingFeature.UNKNOWN_FIELD_ID);
      }
    }
    return features;
  }

  private static void collectFieldIds(List<PhysicalColumn> columns, Set<Integer> ids) {
    for (PhysicalColumn column : columns) {
      if (column.id().isPresent()) {
        ids.add(column.id().getAsInt());
      }
      collectFieldIds(column.children(), ids);
    }
  }

  private static void removeFieldIds(Type type, Set<Integer> ids) {
    for (Field field : type.children()) {
      ids.remove(field.id());
      removeFieldIds(field.type(), ids);
    }
  }

  private static void collectEncodings(ResolvedColumn column, Set<EncodingFeature> features) {
    features.addAll(column.features());
    for (ResolvedColumn child : column.children()) {
      collectEncodings(child, features);
    }
  }

  private Optional<String> compareColumns(
      String prefix, ResolvedColumn expected, ResolvedColumn actual) {
    String path = prefix + expected.field().name();
    Optional<String> difference =
        describeDifference(expected, actual)
            .map(description -> "column " + path + " " + description);
    for (int i = 0; difference.isEmpty() && i < expected.children().size(); i++) {
      difference = compareColumns(path + ".", expected.children().get(i), actual.children().get(i));
    }
    return difference;
  }

  private Optional<String> describeDifference(ResolvedColumn expected, ResolvedColumn actual) {
    Optional<String> incompatibility = actual.incompatibility().or(expected::incompatibility);
    PhysicalColumn expectedColumn = expected.column();
    PhysicalColumn actualColumn = actual.column();
    if (incompatibility.isPresent()) {
      return incompatibility;
    } else if (actualColumn != null && expected.field().type() == Type.SimpleType.VOID) {
      return Optional.of("is always null, and is stored in another type than the target gives it");
    } else if (actualColumn != null && !actualColumn.equals(expectedColumn)) {
      return Optional.of("would be read from the file's unrelated column " + actualColumn.name());
    } else if (actualColumn == null && expectedColumn != null) {
      return Optional.of(
          target.rules().lookup() == ColumnResolutionRules.LookupMode.BY_NAME
              ? "is named '%s' in the file, but the target's readers look for '%s'"
                  .formatted(expectedColumn.name(), actual.field().getPhysicalName())
              : "is named '%s' in the file, without the field id %d by which the target's readers find it"
                  .formatted(expectedColumn.name(), actual.field().id()));
    } else if (expectedColumn == null) {
      return expected.field().initialDefault().equals(actual.field().initialDefault())
          ? Optional.empty()
          : Optional.of("has an initial default, which the file does not hold");
    }
    return actual.features().stream()
        .filter(this::isMisread)
        .sorted()
        .findFirst()
        .map(EncodingFeature::getDescription);
  }

  private boolean isMisread(EncodingFeature feature) {
    return feature == EncodingFeature.LEGACY_CALENDAR
        ? source.rules().rebasesCalendar() != target.rules().rebasesCalendar()
        : !supportedFeatures.contains(feature);
  }
}
