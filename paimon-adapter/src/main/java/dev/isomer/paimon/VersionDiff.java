package dev.isomer.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.common.spill.SpillBuckets;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.avro.generic.GenericRecord;

/**
 * The data files that may differ between two versions, on disk. Only the manifests that one version
 * lacks are read, unless the live rows of other files in the same buckets can have changed too.
 */
final class VersionDiff implements AutoCloseable {
  /** The visible files of a bucket, or for an append table a subset of them, in both versions. */
  record FileGroup(Bucket bucket, List<DataFile> before, List<DataFile> after) {}

  /** The versions that a spill record belongs to. */
  private enum Side {
    BEFORE,
    AFTER,
    BOTH
  }

  private enum RecordKind {
    ADDITION,
    DELETION,
    VECTOR
  }

  private final ManifestReader manifests;
  private final ParallelExecutor executor;
  private final TableSchema schema;
  private final SpillBuckets records = new SpillBuckets();
  private final Set<Bucket> affectedBuckets = ConcurrentHashMap.newKeySet();

  VersionDiff(ManifestReader manifests, ParallelExecutor executor, TableSchema schema) {
    this.manifests = manifests;
    this.executor = executor;
    this.schema = schema;
  }

  /** Calls {@code action} on several threads. */
  void forEachGroup(Snapshot before, Snapshot after, Consumer<FileGroup> action) {
    spillRecords(before, after);
    executor.forEach(
        records.getBuckets(),
        ParallelExecutor.CORE_COUNT,
        split -> {
          Map<Bucket, GroupBuilder> builders = new LinkedHashMap<>();
          split
              .open()
              .drain(
                  bytes -> {
                    BinaryRecordReader in = new BinaryRecordReader(bytes);
                    builders.computeIfAbsent(Bucket.read(in), key -> new GroupBuilder()).add(in);
                  });
          builders.forEach((bucket, builder) -> action.accept(builder.build(bucket)));
        });
  }

  private void spillRecords(Snapshot before, Snapshot after) {
    Map<ManifestReader.Manifest, Side> sides = new LinkedHashMap<>();
    manifests.listManifests(before).forEach(manifest -> sides.put(manifest, Side.BEFORE));
    boolean isIncremental = !sides.isEmpty();
    manifests
        .listManifests(after)
        .forEach(manifest -> sides.merge(manifest, Side.AFTER, (left, right) -> Side.BOTH));
    boolean tracksBuckets = isIncremental && schema.options().hasPrimaryKey();
    boolean hasVectors = schema.options().hasDeletionVectors();
    int concurrency =
        Math.min(
            manifests.storage().getReadConcurrency(manifests.table()),
            2 * ParallelExecutor.CORE_COUNT);
    Map<Boolean, List<ManifestReader.Manifest>> manifestsByIsShared =
        sides.keySet().stream()
            .collect(Collectors.partitioningBy(manifest -> sides.get(manifest) == Side.BOTH));
    executor.forEach(
        manifestsByIsShared.getOrDefault(false, List.of()),
        concurrency,
        manifest ->
            spillFiles(
                manifest,
                requireNonNull(sides.get(manifest)),
                bucket -> {
                  // A file that is added again can have a vector, which both versions may list.
                  if (tracksBuckets || (isIncremental && hasVectors)) {
                    affectedBuckets.add(bucket);
                  }
                  return true;
                }));
    Set<Bucket> bucketsToComplete = new HashSet<>(tracksBuckets ? affectedBuckets : Set.of());
    if (hasVectors) {
      if (isIncremental && !before.indexManifest().equals(after.indexManifest())) {
        bucketsToComplete.addAll(findBucketsWithChangedVectors(before, after));
        affectedBuckets.addAll(bucketsToComplete);
      }
      if (!isIncremental || !affectedBuckets.isEmpty()) {
        spillVectors(before, Side.BEFORE, affectedBuckets::contains);
        spillVectors(
            after, Side.AFTER, bucket -> !isIncremental || affectedBuckets.contains(bucket));
      }
    }
    executor.forEach(
        manifestsByIsShared.getOrDefault(true, List.of()),
        concurrency,
        manifest -> {
          if (bucketsToComplete.stream()
              .anyMatch(
                  bucket ->
                      manifest.mayContain(
                          bucket.number(), bucket.decodePartition(schema).values(), schema))) {
            spillFiles(manifest, Side.BOTH, bucketsToComplete::contains);
          }
        });
  }

  private void spillFiles(ManifestReader.Manifest manifest, Side side, Predicate<Bucket> filter) {
    boolean shouldSkipLevelZero = schema.options().shouldSkipLevelZero();
    manifests.readEntries(
        manifest,
        entry -> {
          Bucket bucket = Bucket.fromEntry(entry);
          DataFile file = DataFile.fromEntry(entry);
          // A negative number marks postponed rows, which no query reads before their compaction.
          if (bucket.number() >= 0
              && !(shouldSkipLevelZero && file.level() == 0)
              && filter.test(bucket)) {
            RecordKind kind =
                ManifestReader.isAddition(entry) ? RecordKind.ADDITION : RecordKind.DELETION;
            spillRecord(bucket, file.name(), file.write(startRecord(bucket, side, kind)));
          }
        });
  }

  /** Index files are immutable, so a bucket's vectors changed if only one version lists a file. */
  private Set<Bucket> findBucketsWithChangedVectors(Snapshot before, Snapshot after) {
    Map<Bucket, Long> nameHashes = new HashMap<>();
    for (Snapshot snapshot : List.of(before, after)) {
      manifests.readVectorEntries(
          snapshot,
          entry ->
              nameHashes.merge(
                  Bucket.fromEntry(entry),
                  UUID.nameUUIDFromBytes(entry.get("_FILE_NAME").toString().getBytes(UTF_8))
                      .getLeastSignificantBits(),
                  (left, right) -> left.equals(right) ? null : left ^ right));
    }
    return nameHashes.keySet();
  }

  private void spillVectors(Snapshot snapshot, Side side, Predicate<Bucket> filter) {
    manifests.readVectorEntries(
        snapshot,
        entry -> {
          Bucket bucket = Bucket.fromEntry(entry);
          if (!filter.test(bucket)) {
            return;
          }
          Location directory =
              schema.options().isEnabled("index-file-in-data-file-dir")
                  ? bucket.resolveDirectory(manifests.table(), schema)
                  : manifests.table().resolve("index");
          Location indexFile =
              ManifestReader.getOptionalField(entry, "_EXTERNAL_PATH")
                  .map(path -> Location.of(path.toString()))
                  .orElseGet(() -> directory.resolve(entry.get("_FILE_NAME").toString()));
          for (Object element : (List<?>) entry.get("_DELETIONS_VECTORS_RANGES")) {
            GenericRecord range = (GenericRecord) element;
            String fileName = range.get("f0").toString();
            DeletionVector vector =
                new DeletionVector(
                    indexFile,
                    (Long) entry.get("_FILE_SIZE"),
                    (Integer) range.get("f1"),
                    (Integer) range.get("f2"));
            spillRecord(
                bucket,
                fileName,
                vector.write(startRecord(bucket, side, RecordKind.VECTOR).writeString(fileName)));
          }
        });
  }

  private static BinaryRecordWriter startRecord(Bucket bucket, Side side, RecordKind kind) {
    return bucket
        .write(new BinaryRecordWriter(256))
        .writeString(side.name())
        .writeString(kind.name());
  }

  /** An append table may have all its files in one bucket, but they are independent. */
  private void spillRecord(Bucket bucket, String fileName, BinaryRecordWriter content) {
    records.add(
        schema.options().hasPrimaryKey() ? bucket.hashCode() : fileName.hashCode(),
        content.toByteArray());
  }

  @Override
  public void close() {
    records.close();
  }

  /** The entries of one file at one level: additions count 1 and deletions -1, in any order. */
  private static final class FileCounts {
    final DataFile file;
    int beforeCount;
    int afterCount;

    FileCounts(DataFile file) {
      this.file = file;
    }
  }

  private final class GroupBuilder {
    private final Map<String, FileCounts> countsByIdentifier = new TreeMap<>();
    private final Map<String, DeletionVector> vectorsBefore = new HashMap<>();
    private final Map<String, DeletionVector> vectorsAfter = new HashMap<>();

    void add(BinaryRecordReader in) {
      Side side = Side.valueOf(in.readString());
      RecordKind kind = RecordKind.valueOf(in.readString());
      if (kind == RecordKind.VECTOR) {
        (side == Side.BEFORE ? vectorsBefore : vectorsAfter)
            .put(in.readString(), DeletionVector.read(in));
        return;
      }
      DataFile file = DataFile.read(in);
      FileCounts counts =
          countsByIdentifier.computeIfAbsent(
              file.name() + "/" + file.level() + "/" + file.externalPath(),
              key -> new FileCounts(file));
      int increment = kind == RecordKind.ADDITION ? 1 : -1;
      counts.beforeCount += side == Side.AFTER ? 0 : increment;
      counts.afterCount += side == Side.BEFORE ? 0 : increment;
    }

    FileGroup build(Bucket bucket) {
      List<DataFile> before = new ArrayList<>();
      List<DataFile> after = new ArrayList<>();
      for (FileCounts counts : countsByIdentifier.values()) {
        DataFile file = counts.file;
        if (counts.afterCount > 1) {
          throw IsomerException.createCorruptFileException(
              "Paimon manifest directory",
              manifests.table().resolve("manifest"),
              "the data file " + file.name() + " is added more than once");
        }
        // A negative count means that the addition is in a shared manifest that was not read.
        int unreadCount =
            !schema.options().hasPrimaryKey() && Math.min(counts.beforeCount, counts.afterCount) < 0
                ? 1
                : 0;
        if (counts.beforeCount + unreadCount > 0) {
          before.add(file.withVector(Optional.ofNullable(vectorsBefore.get(file.name()))));
        }
        if (counts.afterCount + unreadCount > 0) {
          after.add(file.withVector(Optional.ofNullable(vectorsAfter.get(file.name()))));
        }
      }
      return new FileGroup(bucket, before, after);
    }
  }
}
