package dev.isomer.parquet;

import static java.util.Objects.requireNonNull;

import dev.isomer.common.hive.HivePaths;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Discovers partition columns from the directory names of data files. */
final class PartitionDiscovery {

  // How some writers name the directory of a null. In a string column these are values.
  private static final Set<String> NULL_SPELLINGS = Set.of("", "NULL", "null", "None");

  private record PathSegment(String name, @Nullable String value) {}

  private final Location root;
  private final PartitionTypes partitionTypes;
  private final List<String> names = new ArrayList<>();
  private final List<Type> inferredTypes = new ArrayList<>();
  private @Nullable Location lastFile;

  PartitionDiscovery(Location root, PartitionTypes partitionTypes) {
    this.root = root;
    this.partitionTypes = partitionTypes;
  }

  void addFile(Location file) {
    if (lastFile != null && lastFile.getParent().equals(file.getParent())) {
      return;
    }
    if (lastFile != null) {
      requireSameDepth(lastFile, file);
    }
    List<PathSegment> segments = parseSegments(file);
    List<String> segmentNames = segments.stream().map(PathSegment::name).toList();
    if (lastFile == null) {
      names.addAll(segmentNames);
      inferredTypes.addAll(Collections.nCopies(segmentNames.size(), Type.SimpleType.VOID));
    }
    if (!normalizeCase(segmentNames).equals(normalizeCase(names))
        || Set.copyOf(normalizeCase(segmentNames)).size() < segmentNames.size()) {
      throw new RefusedException(
          lastFile == null
              ? "The path of " + file + " names one partition column twice."
              : "The file %s is partitioned by %s, but %s by %s."
                  .formatted(file, segmentNames, lastFile, names),
          "Move the files so that all are under the same levels of column=value directories.");
    }
    for (int i = 0; i < segments.size(); i++) {
      // Listing order is unspecified, so choose the letter case of the name deterministically.
      names.set(i, Collections.min(List.of(names.get(i), segmentNames.get(i))));
      inferredTypes.set(i, PartitionTypes.widenType(inferredTypes.get(i), segments.get(i).value()));
    }
    lastFile = file;
  }

  /**
   * A subdirectory beside data files, such as a backup, is part of the table for some engines only.
   */
  private void requireSameDepth(Location file, Location otherFile) {
    if (countUnnamedLevels(file) != countUnnamedLevels(otherFile)) {
      throw new RefusedException(
          "The files %s and %s are below different numbers of directories that are not named column=value, and engines disagree on which of them belong to %s."
              .formatted(file, otherFile, root),
          "Move the files into the table or out of it, or start a directory's name with _ to hide it.");
    }
  }

  private long countUnnamedLevels(Location file) {
    return listDirectories(file).stream()
        .filter(
            directory ->
                !DataFileLister.isPartitionDirectory(directory)
                    && !DataFileLister.isUnionDirectory(directory))
        .count();
  }

  /** Returns the directories between the root and {@code file}, outermost first. */
  private List<Location> listDirectories(Location file) {
    List<Location> directories = new ArrayList<>();
    for (Location directory = file.getParent();
        !directory.equals(root);
        directory = directory.getParent()) {
      directories.add(0, directory);
    }
    return directories;
  }

  private static List<String> normalizeCase(List<String> names) {
    return names.stream().map(SchemaUnion::normalizeCase).toList();
  }

  List<String> getColumnNames() {
    partitionTypes.checkDeclared(normalizeCase(names), root);
    return names;
  }

  boolean hasSameTypes(PartitionDiscovery other) {
    return names.equals(other.names) && inferredTypes.equals(other.inferredTypes);
  }

  /**
   * Returns the declared type of the column, else its type in the files, else the type inferred
   * from its values.
   */
  Type resolveType(String name, Optional<Type> storedType) {
    Type inferredType = inferredTypes.get(names.indexOf(name));
    return partitionTypes
        .findDeclaredType(name)
        .or(() -> storedType.filter(PartitionTypes::canParse))
        .orElse(inferredType == Type.SimpleType.VOID ? Type.SimpleType.STRING : inferredType);
  }

  /** Thread-safe. */
  List<@Nullable Object> parseValues(Location file, List<Field> columns) {
    List<@Nullable Object> values = new ArrayList<>();
    for (PathSegment segment : parseSegments(file)) {
      Field column = columns.get(values.size());
      try {
        String text = segment.value();

        boolean isNull =
            text == null
                || (NULL_SPELLINGS.contains(text) && column.type() != Type.SimpleType.STRING);
        values.add(isNull ? null : partitionTypes.parse(requireNonNull(text), column.type()));
      } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
        throw new IsomerException(
            "The directory of %s gives '%s' for the %s column %s."
                .formatted(file, segment.value(), column.type(), column.name()),
            "Rename the directory, or give another type with --"
                + ParquetOptions.PARTITION_TYPES.name()
                + ".",
            e);
      }
    }
    return values;
  }

  List<String> getNotes(TableDefinition definition) {
    List<String> inferredColumns =
        definition.getPartitionFields().stream()
            .filter(column -> partitionTypes.findDeclaredType(column.name()).isEmpty())
            .map(column -> column.name() + "=" + column.type())
            .toList();
    return inferredColumns.isEmpty()
        ? List.of()
        : List.of(
            "Partition types were inferred as %s; --%s sets others."
                .formatted(
                    String.join(",", inferredColumns), ParquetOptions.PARTITION_TYPES.name()));
  }

  private List<PathSegment> parseSegments(Location file) {
    List<PathSegment> segments = new ArrayList<>();
    for (Location directory : listDirectories(file)) {
      if (!DataFileLister.isPartitionDirectory(directory)) {
        continue;
      }
      String[] parts = directory.getName().split("=", 2);
      boolean isNull = parts[1].equals(HivePaths.NULL_PARTITION_VALUE);
      segments.add(
          new PathSegment(
              HivePaths.unescapePathName(parts[0]),
              isNull ? null : HivePaths.unescapePathName(parts[1])));
    }
    return segments;
  }
}
