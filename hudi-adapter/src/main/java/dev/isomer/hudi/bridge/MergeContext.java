package dev.isomer.hudi.bridge;

import dev.isomer.common.spill.TempDirectory;
import dev.isomer.model.Split;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.avro.HoodieAvroReaderContext;
import org.apache.hudi.common.config.HoodieReaderConfig;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieRecordMerger;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.serialization.CustomSerializer;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.log.InstantRange;
import org.apache.hudi.common.table.read.BufferedRecord;
import org.apache.hudi.common.table.read.BufferedRecordSerializer;
import org.apache.hudi.common.table.read.HoodieFileGroupReader;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.SizeEstimator;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.expression.Predicate;
import org.apache.hudi.internal.schema.InternalSchema;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePathInfo;
import org.jspecify.annotations.Nullable;

/** The context of one run of Hudi's file group reader over one file slice. */
public final class MergeContext extends HoodieAvroReaderContext {
  private final HoodieTableMetaClient table;
  private final @Nullable Split<IndexedRecord> baseRows;
  private final MergeSettings settings;

  private MergeContext(
      HoodieTableMetaClient table,
      Option<InstantRange> instants,
      Option<Predicate> keys,
      @Nullable Split<IndexedRecord> baseRows,
      MergeSettings settings) {
    super(
        table.getStorageConf(), table.getTableConfig(), instants, keys, createUncachedProperties());
    this.table = table;
    this.baseRows = baseRows;
    this.settings = settings;
    this.recordContext = new CachingRecordContext(table.getTableConfig());
  }

  /** Creates a context for a data slice whose base file rows come from {@code baseRows}. */
  public static MergeContext ofDataSlice(
      HoodieTableMetaClient table, Split<IndexedRecord> baseRows, MergeSettings settings) {
    return new MergeContext(table, Option.empty(), Option.empty(), baseRows, settings);
  }

  /** Creates a context for a metadata table slice, in which only {@code instants} are valid. */
  public static MergeContext ofMetadataSlice(
      HoodieTableMetaClient table, Set<String> instants, Option<Predicate> keys) {
    InstantRange range =
        InstantRange.builder()
            .rangeType(InstantRange.RangeType.EXACT_MATCH)
            .explicitInstants(instants)
            .build();
    return new MergeContext(
        table,
        Option.of(range),
        keys,
        null,
        new MergeSettings(Optional.empty(), Optional.empty(), byteCount -> {}));
  }

  // The library's cache of HFile blocks is global, and would outlive the sync.
  static TypedProperties createUncachedProperties() {
    TypedProperties properties = new TypedProperties();
    properties.setProperty(HoodieReaderConfig.HFILE_BLOCK_CACHE_ENABLED.key(), "false");
    return properties;
  }

  /**
   * Passes the merged records to {@code output}: first the base file's records in order, then the
   * new ones.
   */
  public void mergeSlice(
      FileSlice slice,
      String instant,
      HoodieSchema schema,
      Option<InternalSchema> internalSchema,
      Consumer<IndexedRecord> output) {
    TypedProperties properties = TypedProperties.copy(table.getTableConfig().getProps());
    properties.putAll(createUncachedProperties());
    try (TempDirectory tempDirectory = new TempDirectory();
        HoodieFileGroupReader<IndexedRecord> reader =
            HoodieFileGroupReader.<IndexedRecord>builder()
                .withReaderContext(this)
                .withHoodieTableMetaClient(table)
                .withLatestCommitTime(instant)
                // Without its bootstrap file, which baseRows has joined already.
                .withBaseFileOption(
                    slice.getBaseFile().map(base -> new HoodieBaseFile(base.getPathInfo())))
                .withLogFiles(slice.getLogFiles())
                .withPartitionPath(slice.getPartitionPath())
                .withDataSchema(schema)
                .withRequestedSchema(schema)
                .withInternalSchemaOpt(internalSchema)
                .withProps(properties)
                .withShouldUseRecordPosition(true)
                .withRecordBufferLoader(new LogBufferLoader(tempDirectory, settings))
                .build()) {
      reader.getClosableIterator().forEachRemaining(output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public ClosableIterator<IndexedRecord> getFileRecordIterator(
      StoragePathInfo baseFile,
      long start,
      long length,
      HoodieSchema writerSchema,
      HoodieSchema requiredSchema,
      HoodieStorage storage)
      throws IOException {
    return baseRows == null
        ? super.getFileRecordIterator(
            baseFile, start, length, writerSchema, requiredSchema, storage)
        : new RecordIterator(baseRows.open(), () -> {});
  }

  @Override
  public Option<HoodieRecordMerger> getRecordMerger(
      RecordMergeMode mode, String strategy, String implementations) {
    return mode == RecordMergeMode.CUSTOM
        ? super.getRecordMerger(mode, strategy, implementations)
        : Option.of(new PartialUpdateMerger(mode == RecordMergeMode.EVENT_TIME_ORDERING));
  }

  @Override
  public SizeEstimator<BufferedRecord<IndexedRecord>> getRecordSizeEstimator() {
    return buffered -> 80 + AvroValues.estimateSize(buffered.getRecord());
  }

  @Override
  public CustomSerializer<BufferedRecord<IndexedRecord>> getRecordSerializer() {
    return new BufferedRecordSerializer<>(
        new LogRecordSerializer(id -> getRecordContext().decodeAvroSchema(id).toAvroSchema()));
  }
}
