package dev.isomer.iceberg.read;

import dev.isomer.iceberg.manifest.ManifestFile;
import dev.isomer.iceberg.rows.IcebergTypePromotion;
import dev.isomer.model.IsomerException;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * A set of equality delete files. Determines which data files they apply to and which rows they
 * delete.
 */
final class EqualityDeletes implements AutoCloseable {

  private final ManifestScanner manifestScanner;
  private final DataFileConverter fileConverter;
  private final EqualityKeyMatcher matcher;

  private final Queue<EqualityDeleteFile> globalDeletes = new ConcurrentLinkedQueue<>();
  private final Map<ScannedFile.PartitionScope, Queue<EqualityDeleteFile>> deletesByScope =
      new ConcurrentHashMap<>();

  private record EqualityDeleteFile(
      long sequenceNumber,
      EqualityKeyMatcher.KeyGroup keyGroup,
      List<ColumnBounds> bounds,
      EqualityKeyMatcher.KeyFile keyFile) {}

  EqualityDeletes(ManifestScanner manifestScanner, DataFileConverter fileConverter) {
    this.manifestScanner = manifestScanner;
    this.fileConverter = fileConverter;
    this.matcher =
        new EqualityKeyMatcher(
            manifestScanner.storage(), manifestScanner.executor().getMemoryBudget());
  }

  /** Deletes that were written without partitions apply to every partition. */
  boolean isGlobal(ScannedFile delete) {
    return fileConverter.getDefinitionConverter().getSpec(delete.specId()).isUnpartitioned();
  }

  /** Thread-safe. */
  void add(ScannedFile delete) {
    Queue<EqualityDeleteFile> scopeDeletes =
        isGlobal(delete)
            ? globalDeletes
            : deletesByScope.computeIfAbsent(
                delete.getScope(), unused -> new ConcurrentLinkedQueue<>());
    ScannedFile detachedFile = delete.copyDetached();
    EqualityKeyMatcher.KeyGroup keyGroup = EqualityKeyMatcher.KeyGroup.of(detachedFile);
    scopeDeletes.add(
        new EqualityDeleteFile(
            detachedFile.sequenceNumber(),
            keyGroup,
            getKeyBounds(detachedFile, keyGroup.fieldIds()),
            new EqualityKeyMatcher.KeyFile(detachedFile)));
  }

  /** Returns whether any delete may apply to a file of the data manifest. */
  boolean mayApplyToManifest(ManifestFile manifest) {
    Predicate<EqualityDeleteFile> isLater =
        delete -> delete.sequenceNumber() > manifest.minSequenceNumber();
    return globalDeletes.stream().anyMatch(isLater)
        || deletesByScope.entrySet().stream()
            .anyMatch(
                entry ->
                    mayContainPartition(manifest, entry.getKey())
                        && entry.getValue().stream().anyMatch(isLater));
  }

  private static boolean mayContainPartition(
      ManifestFile manifest, ScannedFile.PartitionScope scope) {
    if (manifest.specId() != scope.specId()) {
      return false;
    }
    for (int i = 0; i < Math.min(scope.values().size(), manifest.partitions().size()); i++) {
      Object value = scope.values().get(i);
      ManifestFile.PartitionFieldSummary summary = manifest.partitions().get(i);
      if (value instanceof Long || value instanceof String) {
        Type type = value instanceof Long ? Type.SimpleType.LONG : Type.SimpleType.STRING;
        Object partitionValue = decodeComparable(type, ByteBuffer.wrap(ValueCodec.encode(value)));
        if (isLessThan(partitionValue, promoteBound(summary.lowerBound(), type))
            || isLessThan(promoteBound(summary.upperBound(), type), partitionValue)) {
          return false;
        }
      }
    }
    return true;
  }

  private static @Nullable Object promoteBound(@Nullable ByteBuffer bound, Type type) {
    return bound == null
        ? null
        : decodeComparable(type, IcebergTypePromotion.promoteBound(bound, type));
  }

  private static @Nullable Object decodeComparable(Type type, @Nullable ByteBuffer bound) {
    // A truncated string bound may end inside a UTF-8 sequence.
    return bound == null
        ? null
        : ValueCodec.decode(type == Type.SimpleType.STRING ? Type.SimpleType.BINARY : type, bound);
  }

  private static boolean isLessThan(@Nullable Object left, @Nullable Object right) {
    return left != null && right != null && ValueCodec.compare(left, right) < 0;
  }

  /** Returns whether any delete may match a row of {@code dataFile}. */
  boolean mayApplyToFile(ScannedFile dataFile) {
    return findApplicableDeletes(dataFile).findAny().isPresent();
  }

  private Stream<EqualityDeleteFile> findApplicableDeletes(ScannedFile dataFile) {
    Queue<EqualityDeleteFile> partitionDeletes =
        deletesByScope.isEmpty() ? null : deletesByScope.get(dataFile.getScope());
    if (partitionDeletes == null && globalDeletes.isEmpty()) {
      return Stream.empty();
    }
    // Every data file is compared with every delete file, so the bounds of each side are decoded
    // only once.
    Map<List<Integer>, List<ColumnBounds>> boundsByFieldIds = new HashMap<>();
    Function<List<Integer>, List<ColumnBounds>> boundsDecoder =
        fieldIds -> getKeyBounds(dataFile, fieldIds);
    return Stream.concat(
            globalDeletes.stream(),
            partitionDeletes == null ? Stream.empty() : partitionDeletes.stream())
        .filter(
            delete ->
                delete.sequenceNumber() > dataFile.sequenceNumber()
                    && ColumnBounds.overlaps(
                        delete.bounds(),
                        boundsByFieldIds.computeIfAbsent(
                            delete.keyGroup().fieldIds(), boundsDecoder)));
  }

  /** Returns the bounds of each key column that supports pruning, in schema order. */
  private List<ColumnBounds> getKeyBounds(ScannedFile file, List<Integer> fieldIds) {
    ColumnStats stats = fileConverter.readStats(file);
    List<ColumnBounds> bounds = new ArrayList<>(fieldIds.size());
    for (Field column : fileConverter.getDefinition().getColumns()) {
      Type type = column.type();
      // NaN equals NaN in equality deletes, and bounds do not cover NaN.
      if (fieldIds.contains(column.id())
          && type != Type.SimpleType.FLOAT
          && type != Type.SimpleType.DOUBLE) {
        bounds.add(
            stats
                .findField(column.id())
                .map(
                    columnStats ->
                        new ColumnBounds(
                            columnStats.getNullCount() == 0,
                            decodeComparable(type, columnStats.getLowerBound()),
                            decodeComparable(type, columnStats.getUpperBound())))
                .orElse(ColumnBounds.UNKNOWN));
      }
    }
    return bounds;
  }

  /**
   * Adds the deleted positions of {@code dataFile} to {@code positions}. Thread-safe.
   *
   * @param isNew true for every file of a whole snapshot, which is thus never read from the cache
   */
  void collectDeletedPositions(
      Roaring64NavigableMap positions, ScannedFile dataFile, boolean isNew) {
    findApplicableDeletes(dataFile)
        .collect(
            Collectors.groupingBy(
                EqualityDeleteFile::keyGroup,
                Collectors.mapping(EqualityDeleteFile::keyFile, Collectors.toList())))
        .forEach(
            (keyGroup, files) -> {
              if (keyGroup.fieldIds().isEmpty()) {
                throw IsomerException.createCorruptFileException(
                    "delete file", files.get(0).getLocation(), "its manifest names no key columns");
              }
              TableDefinition keyDefinition =
                  fileConverter
                      .getDefinitionConverter()
                      .projectFields(fileConverter.getDefinition(), keyGroup.fieldIds());
              PartitionData partition =
                  IdentityColumns.of(
                          fileConverter.getDefinitionConverter().getSpec(dataFile.specId()),
                          keyDefinition.schema())
                      .toPartitionData(dataFile.file().partition());
              EqualityMatchCache cache =
                  new EqualityMatchCache(manifestScanner, dataFile, keyGroup, keyDefinition);
              Roaring64NavigableMap matched = new Roaring64NavigableMap();
              List<EqualityKeyMatcher.KeyFile> unmatchedFiles =
                  isNew ? files : cache.loadPositions(files, matched);
              if (!unmatchedFiles.isEmpty()) {
                matcher.collectDeletedPositions(
                    keyGroup, unmatchedFiles, keyDefinition, dataFile, partition, matched);
                cache.storePositions(files, matched);
              }
              positions.or(matched);
            });
  }

  @Override
  public void close() {
    matcher.close();
  }

  private record ColumnBounds(boolean hasNoNulls, @Nullable Object lower, @Nullable Object upper) {
    static final ColumnBounds UNKNOWN = new ColumnBounds(false, null, null);

    static boolean overlaps(List<ColumnBounds> keyBounds, List<ColumnBounds> valueBounds) {
      for (int i = 0; i < keyBounds.size(); i++) {
        if (keyBounds.get(i).isDisjointFrom(valueBounds.get(i))) {
          return false;
        }
      }
      return true;
    }

    /** Null equals null in equality deletes, so one side must be known to have no nulls. */
    private boolean isDisjointFrom(ColumnBounds other) {
      return (hasNoNulls || other.hasNoNulls)
          && (isLessThan(upper, other.lower) || isLessThan(other.upper, lower));
    }
  }
}
