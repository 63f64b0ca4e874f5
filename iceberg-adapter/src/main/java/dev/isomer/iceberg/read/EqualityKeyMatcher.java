package dev.isomer.iceberg.read;

import dev.isomer.common.concurrent.MemoryBudget;
import dev.isomer.common.spill.KeyBatch;
import dev.isomer.common.spill.SpillMap;
import dev.isomer.iceberg.manifest.ContentFile;
import dev.isomer.iceberg.rows.RowReaders;
import dev.isomer.io.parquet.footer.FooterReader;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.io.parquet.page.KeyColumnReader;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.ValueCodec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Finds the rows whose keys appear in equality delete files. An off-heap map stores the highest
 * sequence number that deletes each key, so each delete file and data file is read once.
 * Thread-safe.
 */
final class EqualityKeyMatcher implements AutoCloseable {
  private static final int BATCH_SIZE = 1024;

  /** Caps the capacity reserved per file, since the row count in a manifest may be wrong. */
  private static final long MAX_KEYS_PER_BYTE = 16;

  /** Delete files with the same partition, or none, and the same key columns. */
  record KeyGroup(ScannedFile.PartitionScope scope, List<Integer> fieldIds) {
    static KeyGroup of(ScannedFile delete) {
      return new KeyGroup(delete.getScope(), delete.file().equalityIds());
    }
  }

  /** A delete file, whose keys are read when a data file first needs them. */
  static final class KeyFile {
    private final ScannedFile scannedFile;
    private final ReentrantLock loadLock = new ReentrantLock();
    private volatile boolean isLoaded;

    KeyFile(ScannedFile scannedFile) {
      this.scannedFile = scannedFile;
    }

    long getSequenceNumber() {
      return scannedFile.sequenceNumber();
    }

    Location getLocation() {
      return scannedFile.file().getLocation();
    }
  }

  private final Storage storage;
  private final MemoryBudget memoryBudget;
  private final Map<KeyGroup, Integer> keyGroupIds = new ConcurrentHashMap<>();
  private final AtomicInteger lastKeyGroupId = new AtomicInteger();

  private @Nullable SpillMap maxSequenceByKey;

  EqualityKeyMatcher(Storage storage, MemoryBudget memoryBudget) {
    this.storage = storage;
    this.memoryBudget = memoryBudget;
  }

  /**
   * Adds the positions that {@code keyGroup} deletes from {@code dataFile}.
   *
   * @param deletes the files of the group that may apply to it
   */
  void collectDeletedPositions(
      KeyGroup keyGroup,
      List<KeyFile> deletes,
      TableDefinition keyDefinition,
      ScannedFile dataFile,
      PartitionData partition,
      Roaring64NavigableMap positions) {
    int keyGroupId =
        keyGroupIds.computeIfAbsent(keyGroup, unused -> lastKeyGroupId.incrementAndGet());
    SpillMap keyMap = getOrCreateKeyMap();
    // First load the files that no other thread is loading, then block on the rest.
    for (boolean blocking : List.of(false, true)) {
      for (KeyFile delete : deletes) {
        if (!delete.isLoaded && (blocking || !delete.loadLock.isLocked())) {
          loadKeys(delete, keyGroupId, keyDefinition, keyMap);
        }
      }
    }
    long[] sequenceNumbers = new long[BATCH_SIZE];
    forEachBatch(
        dataFile.file(),
        partition,
        keyGroupId,
        keyDefinition,
        (batch, firstPosition) -> {
          keyMap.getValues(batch, sequenceNumbers);
          for (int i = 0; i < batch.getKeyCount(); i++) {
            if (sequenceNumbers[i] > dataFile.sequenceNumber()) {
              positions.addLong(firstPosition + i);
            }
          }
        });
  }

  private synchronized SpillMap getOrCreateKeyMap() {
    if (maxSequenceByKey == null) {
      maxSequenceByKey = new SpillMap();
    }
    return maxSequenceByKey;
  }

  private void loadKeys(
      KeyFile delete, int keyGroupId, TableDefinition keyDefinition, SpillMap keyMap) {
    delete.loadLock.lock();
    try {
      if (!delete.isLoaded) {
        ContentFile file = delete.scannedFile.file();
        keyMap.reserveCapacity(Math.min(file.rowCount(), MAX_KEYS_PER_BYTE * file.sizeInBytes()));
        forEachBatch(
            file,
            PartitionData.NONE,
            keyGroupId,
            keyDefinition,
            (batch, firstPosition) -> keyMap.putMax(batch, delete.scannedFile.sequenceNumber()));
        delete.isLoaded = true;
      }
    } finally {
      delete.loadLock.unlock();
    }
  }

  /**
   * Passes the keys of {@code file} to {@code action} in batches, with the row position of each
   * batch's first key.
   */
  private void forEachBatch(
      ContentFile file,
      PartitionData partition,
      int keyGroupId,
      TableDefinition keyDefinition,
      ObjLongConsumer<KeyBatch> action) {
    memoryBudget.runWithHeapBytes(
        MemoryBudget.estimateRowHeapBytes(file.sizeInBytes()),
        () -> {
          if (!file.format().equals(ContentFile.PARQUET)) {
            readRows(RowReaders.open(storage, file, keyDefinition, partition), keyGroupId, action);
            return;
          }
          Location location = file.getLocation();
          ParquetFooter footer = new FooterReader(storage).readFooter(location);
          Optional<KeyColumnReader> columns =
              KeyColumnReader.open(storage, location, footer, keyDefinition, partition);
          if (columns.isPresent()) {
            readBatches(batch -> columns.get().readKeys(keyGroupId, BATCH_SIZE, batch), action);
          } else {
            readRows(
                RowReader.open(storage, location, footer, keyDefinition, partition),
                keyGroupId,
                action);
          }
        });
  }

  private static void readRows(
      Cursor<List<@Nullable Object>> rows, int keyGroupId, ObjLongConsumer<KeyBatch> action) {
    try (rows) {
      readBatches(
          batch -> {
            List<@Nullable Object> row;
            while (batch.getKeyCount() < BATCH_SIZE && (row = rows.next()) != null) {
              batch.appendLong(keyGroupId);
              row.forEach(value -> appendValue(value, batch));
              batch.finishKey();
            }
          },
          action);
    }
  }

  /** {@code filler} appends {@link #BATCH_SIZE} keys, or fewer at the end of the file. */
  private static void readBatches(Consumer<KeyBatch> filler, ObjLongConsumer<KeyBatch> action) {
    KeyBatch batch = new KeyBatch();
    long firstPosition = 0;
    do {
      batch.clear();
      filler.accept(batch);
      action.accept(batch, firstPosition);
      firstPosition += BATCH_SIZE;
    } while (batch.getKeyCount() == BATCH_SIZE);
  }

  /** Encodes a value as {@link KeyColumnReader} does. All NaNs are equal. */
  private static void appendValue(@Nullable Object value, KeyBatch batch) {
    if (value == null) {
      batch.appendNull();
    } else if (value instanceof List<?> fields) {
      batch.appendLong(fields.size());
      fields.forEach(field -> appendValue(field, batch));
    } else if (value instanceof Long || value instanceof Integer) {
      batch.appendLong(((Number) value).longValue());
    } else if (value instanceof Double || value instanceof Float) {
      batch.appendLong(Double.doubleToLongBits(((Number) value).doubleValue()));
    } else {
      byte[] bytes = ValueCodec.encode(value);
      batch.appendBytes(bytes, 0, bytes.length);
    }
  }

  @Override
  public synchronized void close() {
    if (maxSequenceByKey != null) {
      maxSequenceByKey.close();
    }
  }
}
