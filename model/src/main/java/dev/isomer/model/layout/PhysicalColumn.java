package dev.isomer.model.layout;

import dev.isomer.model.schema.Type;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A column of a Parquet file, at any depth, with the wrapper groups of lists and maps removed.
 *
 * @param type the closest format-neutral type for a primitive; null for a group
 * @param features the encoding features that are independent of the table's declared type
 * @param firstLeafIndex the index of its first primitive among a row group's column chunks
 * @param definitionLevel the level at which it is not null
 * @param repetitionLevel the number of enclosing lists and maps
 */
public record PhysicalColumn(
    String name,
    OptionalInt id,
    Type.Kind kind,
    @Nullable Type type,
    Set<EncodingFeature> features,
    List<PhysicalColumn> children,
    int firstLeafIndex,
    int definitionLevel,
    int repetitionLevel) {

  public PhysicalColumn {
    features = Set.copyOf(features);
    children = List.copyOf(children);
  }

  public PhysicalColumn withFeaturesAndChildren(
      Set<EncodingFeature> newFeatures, List<PhysicalColumn> newChildren) {
    return new PhysicalColumn(
        name,
        id,
        kind,
        type,
        newFeatures,
        newChildren,
        firstLeafIndex,
        definitionLevel,
        repetitionLevel);
  }

  public PhysicalColumn withType(Type primitiveType) {
    return new PhysicalColumn(
        name,
        id,
        primitiveType.kind(),
        primitiveType,
        features,
        children,
        firstLeafIndex,
        definitionLevel,
        repetitionLevel);
  }

  /** Returns whether this column or any descendant has a field id. */
  public boolean hasIds() {
    return id.isPresent() || children.stream().anyMatch(PhysicalColumn::hasIds);
  }
}
