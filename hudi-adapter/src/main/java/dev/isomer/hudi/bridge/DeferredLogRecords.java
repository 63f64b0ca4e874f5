package dev.isomer.hudi.bridge;

import dev.isomer.common.spill.TempDirectory;
import dev.isomer.hudi.bridge.AvroRecordCursor.FieldCodec;
import dev.isomer.io.parquet.page.PageBuilder;
import dev.isomer.io.parquet.rewrite.ColumnarWriter;
import dev.isomer.model.Cursor;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Field;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.engine.HoodieReaderContext;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.log.block.HoodieAvroDataBlock;
import org.apache.hudi.common.table.log.block.HoodieDataBlock;
import org.apache.hudi.common.table.log.block.HoodieLogBlock;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.jspecify.annotations.Nullable;

/**
 * The Avro log records of a merge that only selects among records, and never combines two. Hudi
 * gets just the fields that it selects by. The blocks wait on local disk, and the selected records
 * are then copied from them to Parquet, in log order and without an object per value.
 */
public final class DeferredLogRecords implements AutoCloseable {
  private record StoredBlock(Path file, Schema writerSchema, int firstIndex, int endIndex) {}

  private final Storage storage;
  private final Set<String> mergeColumns;
  private final TempDirectory tempDirectory = new TempDirectory();
  private final List<StoredBlock> blocks = new ArrayList<>();
  private final Map<String, Optional<Schema>> writerSchemas = new HashMap<>();
  private final BitSet selectedRecords = new BitSet();
  private int recordCount;

  /** {@code mergeColumns} are the key and ordering columns. */
  public DeferredLogRecords(Storage storage, Set<String> mergeColumns) {
    this.storage = storage;
    this.mergeColumns = mergeColumns;
  }

  /**
   * Returns a block that yields {@link DeferredRecord}s, or {@code block} itself if it is not Avro
   * or its values need a conversion to the table's schema.
   */
  HoodieDataBlock wrapBlock(HoodieDataBlock block, Set<String> deleteColumns) {
    if (!(block instanceof HoodieAvroDataBlock) || block.containsPartialUpdates()) {
      return block;
    }
    Schema tableSchema = block.getSchema().toAvroSchema();
    Optional<Schema> writerSchema =
        writerSchemas.computeIfAbsent(
            block.getLogBlockHeader().get(HoodieLogBlock.HeaderMetadataType.SCHEMA),
            json ->
                Optional.of(HoodieSchema.parse(json).toAvroSchema())
                    .filter(schema -> needsNoConversion(schema, tableSchema)));
    if (writerSchema.isEmpty()) {
      return block;
    }
    HoodieLogBlock.HoodieLogBlockContentLocation location = block.getBlockContentLocation().get();
    byte[] content =
        storage.readRange(
            HoodieStorageAdapter.toLocation(location.getLogFile().getPath()),
            location.getContentPositionInLogFile(),
            Math.toIntExact(location.getBlockSize()));
    return new HoodieAvroDataBlock(
        null,
        Option.of(content),
        false,
        location,
        Option.of(block.getSchema()),
        block.getLogBlockHeader(),
        block.getLogBlockFooter(),
        block.getKeyFieldName()) {
      @Override
      @SuppressWarnings("unchecked") // The context is a MergeContext.
      protected <T> ClosableIterator<T> deserializeRecords(
          HoodieReaderContext<T> context, byte[] bytes) throws IOException {
        return (ClosableIterator<T>)
            storeBlock(bytes, writerSchema.get(), tableSchema, deleteColumns);
      }
    };
  }

  private static boolean needsNoConversion(Schema writerSchema, Schema readerSchema) {
    return writerSchema.getFields().stream()
            .allMatch(field -> !AvroTypes.unwrapNullable(field.schema()).isUnion())
        && readerSchema.getFields().stream()
            .allMatch(
                field -> {
                  Schema.Field written = writerSchema.getField(field.name());
                  return written == null
                      ? field.aliases().isEmpty()
                          && JsonProperties.NULL_VALUE.equals(field.defaultVal())
                      : AvroTypes.unwrapNullable(written.schema())
                          .equals(AvroTypes.unwrapNullable(field.schema()));
                });
  }

  private ClosableIterator<IndexedRecord> storeBlock(
      byte[] content, Schema writerSchema, Schema readerSchema, Set<String> deleteColumns) {
    AvroRecordCursor cursor = new AvroRecordCursor(content);
    int firstIndex = recordCount;
    recordCount = Math.addExact(recordCount, cursor.getRecordCount());
    Path file = Path.of(tempDirectory.write(String.valueOf(blocks.size()), content).toString());
    blocks.add(new StoredBlock(file, writerSchema, firstIndex, recordCount));
    Set<String> decodedColumns = new HashSet<>(mergeColumns);
    decodedColumns.addAll(deleteColumns);
    return new RecordIterator(
        new MergeFieldReader(cursor, blocks.get(blocks.size() - 1), readerSchema, decodedColumns),
        () -> {});
  }

  /** Returns false if {@code record} is not deferred, and must be written by the caller. */
  public boolean selectRecord(IndexedRecord record) {
    if (record instanceof DeferredRecord deferred) {
      selectedRecords.set(deferred.getIndex());
      return true;
    }
    return false;
  }

  /** Writes the selected records as rows of {@code columns}; calls {@code onBlock} per block. */
  public void writeSelectedRecords(
      ColumnarWriter writer, List<Field> columns, PartitionData partition, Runnable onBlock) {
    for (StoredBlock block : blocks) {
      int nextIndex = selectedRecords.nextSetBit(block.firstIndex());
      if (nextIndex >= 0 && nextIndex < block.endIndex()) {
        try {
          writeBlock(block, writer, columns, partition);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
        onBlock.run();
      }
    }
  }

  private void writeBlock(
      StoredBlock block, ColumnarWriter writer, List<Field> columns, PartitionData partition)
      throws IOException {
    FieldCodec[] codecs = createCodecs(block.writerSchema());
    int[] columnIndexes = new int[codecs.length];
    Arrays.fill(columnIndexes, -1);
    @Nullable PageBuilder[] pages = new PageBuilder[codecs.length];
    List<Integer> constantIndexes = new ArrayList<>();
    List<@Nullable Object> constants = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      int id = columns.get(i).id();
      Schema.Field field = block.writerSchema().getField(columns.get(i).name());
      if (field == null || partition.hasColumn(id)) {
        constantIndexes.add(i);
        constants.add(partition.hasColumn(id) ? partition.getValue(id) : null);
      } else {
        columnIndexes[field.pos()] = i;
        if (AvroRecordCursor.isCopyable(AvroTypes.unwrapNullable(field.schema()))) {
          pages[field.pos()] = writer.getPageBuilder(i);
        }
      }
    }
    AvroRecordCursor cursor = new AvroRecordCursor(Files.readAllBytes(block.file()));
    for (int index = block.firstIndex(); index < block.endIndex(); index++) {
      cursor.startRecord();
      if (selectedRecords.get(index)) {
        writeFields(cursor, codecs, columnIndexes, pages, writer, columns);
        cursor.endRecord();
        for (int i = 0; i < constantIndexes.size(); i++) {
          writer.writeValue(constantIndexes.get(i), constants.get(i));
        }
        writer.endRow();
      }
    }
  }

  private static void writeFields(
      AvroRecordCursor cursor,
      FieldCodec[] codecs,
      int[] columnIndexes,
      @Nullable PageBuilder[] pages,
      ColumnarWriter writer,
      List<Field> columns)
      throws IOException {
    for (int i = 0; i < codecs.length; i++) {
      PageBuilder page = pages[i];
      int columnIndex = columnIndexes[i];
      if (!cursor.hasValue(codecs[i])) {
        if (columnIndex >= 0) {
          writer.writeValue(columnIndex, null);
        }
      } else if (page != null) {
        cursor.copyValue(codecs[i], page);
      } else if (columnIndex < 0) {
        cursor.skipValue(codecs[i]);
      } else {
        writer.writeValue(
            columnIndex, cursor.readNeutralValue(codecs[i], columns.get(columnIndex).type()));
      }
    }
  }

  private static FieldCodec[] createCodecs(Schema writerSchema) {
    return writerSchema.getFields().stream()
        .map(field -> new FieldCodec(field.schema()))
        .toArray(FieldCodec[]::new);
  }

  @Override
  public void close() {
    tempDirectory.close();
  }

  /** Decodes the fields that a merge reads. Those of a record are valid until the next one. */
  private static final class MergeFieldReader implements Cursor<IndexedRecord> {
    private final AvroRecordCursor cursor;
    private final Schema readerSchema;
    private final FieldCodec[] codecs;
    // By writer position, up to the last decoded field: the reader position, or -1 to skip it.
    private final int[] readerPositions;
    private final @Nullable Object[] values;
    private final int endIndex;
    private int nextIndex;
    private @Nullable DeferredRecord currentRecord;

    MergeFieldReader(
        AvroRecordCursor cursor, StoredBlock block, Schema readerSchema, Set<String> columns) {
      this.cursor = cursor;
      this.readerSchema = readerSchema;
      this.codecs = createCodecs(block.writerSchema());
      this.nextIndex = block.firstIndex();
      this.endIndex = block.endIndex();
      values = new Object[readerSchema.getFields().size()];
      int[] positions = new int[codecs.length];
      Arrays.fill(positions, -1);
      int fieldCount = 0;
      for (Schema.Field field : readerSchema.getFields()) {
        Schema.Field written = block.writerSchema().getField(field.name());
        if (!columns.contains(field.name())) {
          values[field.pos()] = DeferredRecord.SKIPPED;
        } else if (written != null) {
          positions[written.pos()] = field.pos();
          fieldCount = Math.max(fieldCount, written.pos() + 1);
        }
      }
      readerPositions = Arrays.copyOf(positions, fieldCount);
    }

    @Override
    public @Nullable IndexedRecord next() {
      if (currentRecord != null) {
        currentRecord.releaseValues();
      }
      if (nextIndex == endIndex) {
        return null;
      }
      cursor.startRecord();
      try {
        for (int i = 0; i < readerPositions.length; i++) {
          boolean hasValue = cursor.hasValue(codecs[i]);
          if (readerPositions[i] >= 0) {
            values[readerPositions[i]] = hasValue ? cursor.readValue(codecs[i]) : null;
          } else if (hasValue) {
            cursor.skipValue(codecs[i]);
          }
        }
        cursor.endRecord();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      currentRecord = new DeferredRecord(readerSchema, nextIndex++, values);
      return currentRecord;
    }
  }
}
