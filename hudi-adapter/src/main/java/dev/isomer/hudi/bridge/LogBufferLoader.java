package dev.isomer.hudi.bridge;

import dev.isomer.common.spill.TempDirectory;
import dev.isomer.hudi.table.LegacyMergeMode;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.HoodieReaderContext;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.log.HoodieMergedLogRecordReader;
import org.apache.hudi.common.table.log.KeySpec;
import org.apache.hudi.common.table.log.block.HoodieDataBlock;
import org.apache.hudi.common.table.read.BaseFileUpdateCallback;
import org.apache.hudi.common.table.read.BufferedRecord;
import org.apache.hudi.common.table.read.DeleteContext;
import org.apache.hudi.common.table.read.HoodieReadStats;
import org.apache.hudi.common.table.read.InputSplit;
import org.apache.hudi.common.table.read.ReaderParameters;
import org.apache.hudi.common.table.read.UpdateProcessor;
import org.apache.hudi.common.table.read.buffer.FileGroupRecordBufferLoader;
import org.apache.hudi.common.table.read.buffer.HoodieFileGroupRecordBuffer;
import org.apache.hudi.common.table.read.buffer.PositionBasedFileGroupRecordBuffer;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ExternalSpillableMap;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.storage.HoodieStorage;

/**
 * Fills Hudi's log record buffer, with a custom size estimator: Hudi's estimator uses a library
 * that attaches an agent to the JVM and prints to standard output.
 */
final class LogBufferLoader implements FileGroupRecordBufferLoader<IndexedRecord> {
  private static final long MEMORY_BYTES =
      Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8);
  private static final int STREAM_BUFFER_BYTES = 1 << 20;

  private final TempDirectory tempDirectory;
  private final MergeSettings settings;

  LogBufferLoader(TempDirectory tempDirectory, MergeSettings settings) {
    this.settings = settings;
    this.tempDirectory = tempDirectory;
  }

  @Override
  public Pair<HoodieFileGroupRecordBuffer<IndexedRecord>, List<String>> getRecordBuffer(
      HoodieReaderContext<IndexedRecord> context,
      HoodieStorage storage,
      InputSplit slice,
      List<String> orderingFields,
      HoodieTableMetaClient table,
      TypedProperties properties,
      ReaderParameters parameters,
      HoodieReadStats stats,
      Option<BaseFileUpdateCallback<IndexedRecord>> callback) {
    Optional<LegacyMergeMode> legacyMergeMode = settings.legacyMergeMode();
    // Both of these rewrite every record, and so read all of its fields.
    Optional<DeferredLogRecords> deferredRecords =
        settings
            .deferredRecords()
            .filter(
                unused ->
                    context.getSchemaHandler().getInternalSchema().isEmptySchema()
                        && context.getSchemaHandler().getOutputConverter().isEmpty());
    // This buffer merges by key if there is no Parquet base file or a block has no positions.
    PositionBasedFileGroupRecordBuffer<IndexedRecord> buffer =
        new PositionBasedFileGroupRecordBuffer<>(
            context,
            table,
            legacyMergeMode.isPresent()
                ? RecordMergeMode.EVENT_TIME_ORDERING
                : context.getMergeMode(),
            table.getTableConfig().getPartialUpdateMode(),
            slice.getBaseFileOption().map(HoodieBaseFile::getCommitTime).orElse(""),
            properties,
            legacyMergeMode.isPresent()
                ? table.getTableConfig().getOrderingFields()
                : orderingFields,
            UpdateProcessor.create(stats, context, false, callback, properties)) {
          {
            if (legacyMergeMode.isPresent()) {
              bufferedRecordMerger =
                  new LegacyRecordMerger(legacyMergeMode.get(), bufferedRecordMerger);
            }
          }

          @Override
          public void processDataBlock(HoodieDataBlock block, Option<KeySpec> keys)
              throws IOException {
            super.processDataBlock(
                deferredRecords
                    .map(deferred -> deferred.wrapBlock(block, getDeleteColumns(deleteContext)))
                    .orElse(block),
                keys);
            settings.progress().accept(block.getBlockContentLocation().get().getBlockSize());
          }

          @Override
          protected ExternalSpillableMap<Serializable, BufferedRecord<IndexedRecord>>
              initializeRecordsMap(String unusedDirectory) throws IOException {
            return new ExternalSpillableMap<>(
                MEMORY_BYTES,
                tempDirectory.resolve("spill").toString(),
                AvroValues::estimateSize,
                context.getRecordSizeEstimator(),
                ExternalSpillableMap.DiskMapType.BITCASK,
                context.getRecordSerializer(),
                false,
                "log records");
          }
        };
    try (HoodieMergedLogRecordReader<IndexedRecord> logReader =
        HoodieMergedLogRecordReader.<IndexedRecord>newBuilder()
            .withHoodieReaderContext(context)
            .withStorage(storage)
            .withLogFiles(slice.getLogFiles())
            .withReverseReader(false)
            .withBufferSize(STREAM_BUFFER_BYTES)
            .withInstantRange(context.getInstantRange())
            .withPartition(slice.getPartitionPath())
            .withRecordBuffer(buffer)
            .withAllowInflightInstants(false)
            .withMetaClient(table)
            .build()) {
      return Pair.of(buffer, logReader.getValidBlockInstants());
    } catch (RuntimeException e) {
      buffer.close();
      throw e;
    }
  }

  /** Returns the top-level columns by which a record can be a delete. */
  private static Set<String> getDeleteColumns(DeleteContext deleteContext) {
    Set<String> columns =
        new HashSet<>(
            List.of(HoodieRecord.HOODIE_IS_DELETED_FIELD, HoodieRecord.OPERATION_METADATA_FIELD));
    deleteContext
        .getCustomDeleteMarkerKeyValue()
        .ifPresent(marker -> columns.add(marker.getLeft().split("\\.", 2)[0]));
    return columns;
  }
}
