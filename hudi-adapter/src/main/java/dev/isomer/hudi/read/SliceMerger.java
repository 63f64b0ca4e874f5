package dev.isomer.hudi.read;

import dev.isomer.hudi.bridge.DeferredLogRecords;
import dev.isomer.hudi.bridge.HoodieStorageAdapter;
import dev.isomer.hudi.bridge.MergeContext;
import dev.isomer.hudi.bridge.MergeSettings;
import dev.isomer.hudi.bridge.ParquetAvroReader;
import dev.isomer.io.parquet.rewrite.ColumnarWriter;
import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.avro.HoodieAvroUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.schema.HoodieSchema;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Merges one file slice into the superseded positions of its base file and the rows that its logs
 * add.
 */
final class SliceMerger {
  /** The added rows are in a local Parquet file of {@code addedBytes} bytes. */
  record MergeResult(Optional<DeletedRows> supersededRows, long addedRowCount, long addedBytes) {}

  private static final int RECORDS_PER_PROGRESS_REPORT = 1 << 16;

  private final Storage storage;
  private final HudiVersion version;
  private final FileSlice slice;
  private final HoodieSchema schema;
  private final Optional<Set<String>> mergeColumns;
  private final Roaring64NavigableMap supersededRows = new Roaring64NavigableMap();
  // Comparing two schemas costs more than writing a record.
  private @Nullable Schema verifiedFullSchema;
  private @Nullable IndexedRecord pendingBaseRecord;
  private long position = -1;
  private long addedRowCount;
  private long outputRecordCount;

  SliceMerger(Storage storage, HudiVersion version, FileSlice slice, LogBlockHeaders logHeaders) {
    this.storage = storage;
    this.version = version;
    this.slice = slice;
    this.schema = version.getSchema().getStoredSchema(logHeaders.hasOperations());
    Optional<Set<String>> tableMergeColumns =
        MergeRules.findMergeColumns(version.getMetaClient().getTableConfig());
    this.mergeColumns = logHeaders.hasPartialUpdates() ? Optional.empty() : tableMergeColumns;
  }

  /**
   * {@code progress} receives the bytes of log blocks as they are read, and 0 during other work.
   */
  MergeResult merge(OutputStream addedRowsOutput, LongConsumer progress) {
    List<Field> columns = version.getSchema().getDefinition().getColumns();
    PartitionData partition =
        version.getSchema().getPartitioning().parsePartitionPath(slice.getPartitionPath());
    long addedBytes;
    try (ColumnarWriter writer =
            new ColumnarWriter(addedRowsOutput, TableDefinition.fromColumns(columns));
        DeferredLogRecords deferredRecords =
            new DeferredLogRecords(storage, mergeColumns.orElse(Set.of()))) {
      MergeSettings settings =
          new MergeSettings(
              version.getLegacyMergeMode(), mergeColumns.map(unused -> deferredRecords), progress);
      MergeContext.ofDataSlice(version.getMetaClient(), this::readBaseFile, settings)
          .mergeSlice(
              slice,
              version.getWatermark().getLatestInstant(),
              schema,
              version.getSchema().getInternalSchema(),
              record -> {
                if (!consumeIfBaseRecord(record)) {
                  addedRowCount++;
                  if (!deferredRecords.selectRecord(record)) {
                    writer.writeRow(HudiSchema.toRow(toFullSchema(record), columns, partition));
                  }
                }
                if (++outputRecordCount % RECORDS_PER_PROGRESS_REPORT == 0) {
                  progress.accept(0);
                }
              });
      deferredRecords.writeSelectedRecords(writer, columns, partition, () -> progress.accept(0));
      addedBytes = writer.finishFile();
    } catch (OutOfMemoryError e) {
      throw IsomerException.createOutOfMemoryException(
          "One of the log files "
              + LogBlockHeaders.getLogFiles(slice).stream()
                  .map(log -> HoodieStorageAdapter.toLocation(log.getPath()))
                  .toList(),
          e);
    }
    advanceBaseRecord(null);
    return new MergeResult(DeletedRows.of(supersededRows), addedRowCount, addedBytes);
  }

  // The reader emits a retained base record as the same instance, before it requests the next one.
  @SuppressWarnings("ReferenceEquality")
  private boolean consumeIfBaseRecord(IndexedRecord record) {
    boolean isRetained = record == pendingBaseRecord;
    if (isRetained) {
      pendingBaseRecord = null;
    }
    return isRetained;
  }

  private @Nullable IndexedRecord advanceBaseRecord(@Nullable IndexedRecord next) {
    if (pendingBaseRecord != null) {
      supersededRows.addLong(position);
    }
    position++;
    pendingBaseRecord = next;
    return next;
  }

  @SuppressWarnings("ReferenceEquality") // A fast path before the equality check.
  private IndexedRecord toFullSchema(IndexedRecord record) {
    Schema fullSchema = schema.toAvroSchema();
    if (record.getSchema() != verifiedFullSchema && !record.getSchema().equals(fullSchema)) {
      return HoodieAvroUtils.rewriteRecordWithNewSchema(record, fullSchema);
    }
    verifiedFullSchema = record.getSchema();
    return record;
  }

  private Cursor<IndexedRecord> readBaseFile() {
    Location file = HoodieStorageAdapter.toLocation(slice.getBaseFile().get().getStoragePath());
    Schema avroSchema = schema.toAvroSchema();
    List<Field> fields =
        version
            .getSchema()
            .getFieldsAtInstant(avroSchema, slice.getBaseFile().get().getCommitTime())
            .stream()
            .map(field -> isNeeded(field) ? field : field.withPhysicalNames(List.of()))
            .toList();
    return BootstrapFiles.findOriginal(slice.getBaseFile().get())
        .map(BootstrapFiles::getLocation)
        .map(original -> BootstrapFiles.openRecords(storage, file, original, avroSchema, fields))
        .orElseGet(() -> ParquetAvroReader.open(storage, file, avroSchema, fields))
        .map(this::advanceBaseRecord);
  }

  /** Whether an added row can have values from the base file. */
  boolean canCombineRecords() {
    return mergeColumns.isEmpty();
  }

  private boolean isNeeded(Field column) {
    return mergeColumns.isEmpty() || mergeColumns.get().contains(column.name());
  }
}
