package dev.isomer.iceberg.read;

import dev.isomer.common.collect.SortedLongSet;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.common.spill.SpillBuckets;
import dev.isomer.common.spill.SpillFile;
import dev.isomer.iceberg.manifest.ContentFile;
import dev.isomer.iceberg.manifest.ManifestFile;
import dev.isomer.model.Cursor;
import dev.isomer.model.Split;
import dev.isomer.model.commit.FileChange;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.file.DeletedRows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Joins data files with the deletes that apply to them. */
final class DeleteJoin implements AutoCloseable {
  private static final int ADDED_FILE = 0;
  private static final int UPDATED_FILE = 1;
  private static final int DELETE_FILE = 2;
  private static final int POSITIONS = 3;

  /** Buckets are grouped so that a small commit does not produce 256 splits. */
  private static final int FILES_PER_SPLIT = 2000;

  private final ManifestScanner manifestScanner;
  private final DataFileConverter fileConverter;
  private final EqualityDeletes equalityDeletes;
  private final SpillBuckets buckets = new SpillBuckets();
  private final SortedLongSet.Builder keys = new SortedLongSet.Builder();
  private final Map<ScannedFile.PartitionScope, Long> minSequenceByScope =
      new ConcurrentHashMap<>();

  /**
   * Deletes for one data file. {@code deletedRows} is preloaded if the delete file also covers
   * other data files.
   */
  private record FileDelete(ScannedFile scannedFile, Optional<DeletedRows> deletedRows) {}

  DeleteJoin(ManifestScanner manifestScanner, DataFileConverter fileConverter) {
    this.manifestScanner = manifestScanner;
    this.fileConverter = fileConverter;
    this.equalityDeletes = new EqualityDeletes(manifestScanner, fileConverter);
  }

  /** Thread-safe. */
  void addDataFile(ScannedFile dataFile, boolean isNew) {
    keys.add(dataFile.computeKey());
    minSequenceByScope.merge(dataFile.getScope(), dataFile.sequenceNumber(), Math::min);
    buckets.add(
        dataFile.computeKey(),
        dataFile
            .pack(new BinaryRecordWriter(1024).writeVarLong(isNew ? ADDED_FILE : UPDATED_FILE))
            .toByteArray());
  }

  /** Returns the added data files as changes, which load their deletes lazily. */
  List<Split<FileChange>> finish(List<ManifestFile> deleteManifests) {
    if (minSequenceByScope.isEmpty()) {
      return List.of();
    }
    keys.add(ScannedFile.MULTI_FILE_KEY);
    long[] requestedKeys = keys.toSortedArray();
    long minSequenceNumber = Collections.min(minSequenceByScope.values());
    try (SpillFile multiFileDeletes = new SpillFile()) {
      manifestScanner.searchByKeys(
          deleteManifests.stream()
              .filter(manifest -> manifest.sequenceNumber() >= minSequenceNumber)
              .toList(),
          requestedKeys,
          delete -> addDeleteFile(delete, minSequenceNumber, multiFileDeletes));
      List<Split<ScannedFile>> files =
          Split.map(
              multiFileDeletes.getSplits(),
              record -> ScannedFile.unpack(new BinaryRecordReader(record)));
      manifestScanner
          .executor()
          .forEachBatch(
              files,
              ParallelExecutor.CORE_COUNT,
              1,
              batch -> dispatchPositions(batch.get(0), requestedKeys));
    }
    List<Split<byte[]>> bucketSplits = buckets.getBuckets();
    int bucketsPerSplit =
        (int) Math.max(1, (long) bucketSplits.size() * FILES_PER_SPLIT / requestedKeys.length);
    List<Split<FileChange>> splits = new ArrayList<>();
    for (int start = 0; start < bucketSplits.size(); start += bucketsPerSplit) {
      List<Split<byte[]>> bucketGroup =
          bucketSplits.subList(start, Math.min(bucketSplits.size(), start + bucketsPerSplit));
      splits.add(() -> Cursor.of(joinBuckets(bucketGroup)));
    }
    return splits;
  }

  private void addDeleteFile(
      ScannedFile delete, long minSequenceNumber, SpillFile multiFileDeletes) {
    if (delete.getDataFilePath() != null) {
      buckets.add(
          delete.computeKey(),
          delete.pack(new BinaryRecordWriter(512).writeVarLong(DELETE_FILE)).toByteArray());
      return;
    }
    long minSequenceInScope = minSequenceByScope.getOrDefault(delete.getScope(), Long.MAX_VALUE);
    if (delete.file().content() == ContentFile.FileContent.POSITION_DELETES) {
      if (minSequenceInScope <= delete.sequenceNumber()) {
        multiFileDeletes.append(delete.pack(new BinaryRecordWriter(512)).toByteArray());
      }
    } else if ((equalityDeletes.isGlobal(delete) ? minSequenceNumber : minSequenceInScope)
        < delete.sequenceNumber()) {
      equalityDeletes.add(delete);
    }
  }

  /**
   * Reads a position delete file that covers several data files once, and adds its positions to the
   * bucket of each.
   */
  private void dispatchPositions(ScannedFile delete, long[] requestedKeys) {
    PositionDeletes.readPositionDeletes(
        manifestScanner.storage(),
        delete.file(),
        (path, deletedRows) -> {
          long key = ScannedFile.computeKey(path);
          if (SortedLongSet.contains(requestedKeys, key)) {
            BinaryRecordWriter record =
                delete.pack(new BinaryRecordWriter(512).writeVarLong(POSITIONS));
            buckets.add(
                key,
                record
                    .writeString(path)
                    .writeVarLong(deletedRows.getCardinality())
                    .writeBytes(deletedRows.getSerializedBitmap())
                    .toByteArray());
          }
        });
  }

  private List<FileChange> joinBuckets(List<Split<byte[]>> bucketGroup) {
    List<FileChange> changes = new ArrayList<>();
    Map<String, List<FileDelete>> deletes = new HashMap<>();
    Split.drain(
        bucketGroup, record -> readRecord(new BinaryRecordReader(record), changes, deletes));
    return changes;
  }

  /** In a bucket, data files precede deletes because they were added first. */
  private void readRecord(
      BinaryRecordReader in, List<FileChange> changes, Map<String, List<FileDelete>> deletes) {
    int recordType = in.readVarInt();
    ScannedFile scannedFile = ScannedFile.unpack(in);
    if (recordType == ADDED_FILE || recordType == UPDATED_FILE) {
      List<FileDelete> fileDeletes = new ArrayList<>(1);
      deletes.put(scannedFile.file().path(), fileDeletes);
      SourceFile file =
          fileConverter.toSourceFile(
              scannedFile,
              () -> resolveDeletedRows(scannedFile, recordType == ADDED_FILE, fileDeletes));
      changes.add(
          recordType == ADDED_FILE ? new FileChange.Added(file) : new FileChange.Updated(file));
      return;
    }
    List<FileDelete> fileDeletes =
        deletes.get(recordType == POSITIONS ? in.readString() : scannedFile.getDataFilePath());
    if (fileDeletes != null) {
      fileDeletes.add(
          new FileDelete(
              scannedFile,
              recordType == POSITIONS
                  ? Optional.of(new DeletedRows(in.readVarLong(), in.readBytes()))
                  : Optional.empty()));
    }
  }

  private Optional<DeletedRows> resolveDeletedRows(
      ScannedFile dataFile, boolean isNew, List<FileDelete> candidates) {
    List<FileDelete> deletes = new ArrayList<>(candidates);
    deletes.removeIf(
        delete ->
            delete.scannedFile().sequenceNumber() < dataFile.sequenceNumber()
                || (delete.deletedRows().isPresent()
                    && !delete.scannedFile().getScope().equals(dataFile.getScope())));
    // A deletion vector supersedes all earlier position delete files.
    if (deletes.stream().anyMatch(DeleteJoin::isDeletionVector)) {
      deletes.removeIf(delete -> !isDeletionVector(delete));
    }
    Roaring64NavigableMap positions = new Roaring64NavigableMap();
    for (FileDelete delete : deletes) {
      if (delete.deletedRows().isPresent()) {
        positions.or(delete.deletedRows().get().toBitmap());
      } else {
        PositionDeletes.collectDeletedPositions(
            positions,
            manifestScanner.storage(),
            delete.scannedFile().file(),
            dataFile.file().path());
      }
    }
    equalityDeletes.collectDeletedPositions(positions, dataFile, isNew);
    return DeletedRows.of(positions);
  }

  private static boolean isDeletionVector(FileDelete delete) {
    return delete.scannedFile().file().format().equals(ContentFile.PUFFIN);
  }

  @Override
  public void close() {
    equalityDeletes.close();
    buckets.close();
  }
}
