package dev.isomer.io.parquet.rewrite;

import static dev.isomer.testing.FooterEditor.editFooter;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.common.spill.KeyBatch;
import dev.isomer.common.spill.SpillMap;
import dev.isomer.io.parquet.compare.ColumnarComparison;
import dev.isomer.io.parquet.compare.ColumnarComparison.FieldSummary;
import dev.isomer.io.parquet.compare.ColumnarComparison.TableFile;
import dev.isomer.io.parquet.footer.FooterReader;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.io.parquet.page.KeyColumnReader;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.ColumnResolutionRules;
import dev.isomer.model.schema.ColumnResolutionRules.LookupMode;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.Type.SimpleType;
import dev.isomer.model.schema.ValueCodec;
import dev.isomer.spi.storage.ForwardingStorage;
import dev.isomer.storage.LocalStorage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

class ChunkRewriterTest {
  private static final int SEED_COUNT = Integer.getInteger("seedCount", 200);
  private static final List<Field> EVENT_COLUMNS =
      List.of(
          Field.of(1, "id", SimpleType.LONG, false),
          Field.of(2, "time", SimpleType.TIMESTAMP, false),
          Field.of(3, "score", SimpleType.DOUBLE, false));

  @TempDir Path directory;
  private final RangeCopyingStorage storage = new RangeCopyingStorage();
  private final ParallelExecutor executor = new ParallelExecutor();
  private int threadCount = 1;
  private ChunkRewriter.Thresholds thresholds = ChunkRewriter.Thresholds.DEFAULT;
  private Path original;
  private Path copy;

  @BeforeEach
  void resolvePaths() {
    original = directory.resolve("original.parquet");
    copy = directory.resolve("copy.parquet");
  }

  @AfterEach
  void closeExecutor() {
    executor.close();
  }

  @Test
  void randomCopiesMatchRowByRowRead() throws IOException {
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      try {
        assertRandomCopy(new Random(seed * 0x9E3779B97F4A7C15L));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
      }
      Files.delete(original);
    }
    assertThat(storage.copiedRangeLengths).hasSizeGreaterThan(SEED_COUNT / 10);
  }

  private void assertRandomCopy(Random random) throws IOException {
    RandomParquetFile file = new RandomParquetFile(random, original);
    if (random.nextInt(5) == 0) {
      editFooter(original, footer -> footer.setCreated_by("unknown version 1.0"));
    }
    List<Field> columns = new ArrayList<>(file.columns);
    columns.add(Field.of(1001, "day", SimpleType.STRING, false));
    columns.add(Field.of(1002, "flag", SimpleType.BOOLEAN, false));
    columns.add(
        Field.of(
            1003,
            "tags",
            new Type.ListType(Field.of(1004, "element", SimpleType.INT, false)),
            false));
    columns.add(
        new Field(
            1005,
            "rate",
            List.of("rate"),
            new Type.Decimal(30, 1),
            false,
            Optional.of(new BigDecimal("-2.5")),
            Optional.empty()));
    Collections.shuffle(columns, random);
    columns.remove(0);
    Roaring64NavigableMap deleted = new Roaring64NavigableMap();
    double deletedFraction = List.of(0.0, 0.0, 0.005, 0.02, 0.5, 0.995).get(random.nextInt(6));
    IntStream.range(0, file.rowCount)
        .filter(index -> random.nextDouble() < deletedFraction)
        .forEach(deleted::addLong);
    if (random.nextInt(5) == 0) {
      editFooter(
          original,
          footer ->
              footer.row_groups.forEach(
                  rowGroup -> rowGroup.columns.forEach(ColumnChunk::unsetOffset_index_offset)));
    }
    if (random.nextBoolean()) {
      editFooter(original, ChunkRewriterTest::removeNanCounts);
    }
    threadCount = 1 + random.nextInt(3);
    thresholds = new ChunkRewriter.Thresholds(1 << random.nextInt(14), 1L << random.nextInt(12));
    PartitionData partition =
        new PartitionData(
            List.of(1001, 1002), Arrays.asList(random.nextBoolean() ? "monday" : null, true));

    assertCopyHasLiveRows(columns, partition, deleted);
    assertComparisonAgreesWithRows(columns, partition, deleted, random);
    assertKeysMatchRows(file.columns);

    CopyMetadataAssertions.assertMetadataMatchesValues(storage, Location.of(copy));
  }

  /**
   * The comparison proves the copy, and proves it for other deleted rows only if rows are equal.
   */
  private void assertComparisonAgreesWithRows(
      List<Field> columns, PartitionData partition, Roaring64NavigableMap deleted, Random random) {
    TableFile actual =
        openTableFile(copy, defineOutput(columns), PartitionData.NONE, new Roaring64NavigableMap());
    TableFile expected = openTableFile(original, defineInput(columns), partition, deleted);
    List<Object> copiedRows = readRows(copy, actual.definition(), PartitionData.NONE);
    Map<Integer, FieldSummary> summaries =
        ColumnarComparison.proveEqualRows(storage, expected, actual).orElseThrow();
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).type().children().isEmpty()) {
        int index = i;
        assertSummary(
            summaries.get(columns.get(i).id()),
            copiedRows.stream().<Object>map(row -> ((List<?>) row).get(index)).toList());
      }
    }
    assertThat(ColumnarComparison.proveEqualRows(storage, expected, expected)).isPresent();
    if (!deleted.isEmpty() && deleted.first() > 0) {
      Roaring64NavigableMap shifted = new Roaring64NavigableMap();
      shifted.or(deleted);
      shifted.removeLong(deleted.first());
      shifted.addLong(deleted.first() - 1 - random.nextInt((int) Math.min(3, deleted.first())));
      TableFile other = openTableFile(original, expected.definition(), partition, shifted);
      if (ColumnarComparison.proveEqualRows(storage, other, actual).isPresent()) {
        assertThat(readLiveRows(columns, partition, shifted)).isEqualTo(copiedRows);
      }
    }
  }

  /** Each row's key from the columnar reader is the one that its values give. */
  private void assertKeysMatchRows(List<Field> columns) {
    Location location = Location.of(original);
    ParquetFooter footer = new FooterReader(storage).readFooter(location);
    Function<List<Field>, Optional<KeyColumnReader>> openReader =
        fields ->
            KeyColumnReader.open(
                storage, location, footer, defineInput(fields), PartitionData.NONE);
    List<Field> keyColumns =
        columns.stream().filter(field -> openReader.apply(List.of(field)).isPresent()).toList();
    if (keyColumns.isEmpty()) {
      return;
    }
    KeyColumnReader reader = openReader.apply(keyColumns).orElseThrow();
    for (Object row : readRows(original, defineInput(keyColumns), PartitionData.NONE)) {
      KeyBatch expected = new KeyBatch();
      expected.appendLong(7);
      for (Object value : (List<?>) row) {
        if (value == null) {
          expected.appendNull();
        } else if (value instanceof Number number) {
          expected.appendLong(number.longValue());
        } else {
          byte[] bytes = ValueCodec.encode(value);
          expected.appendBytes(bytes, 0, bytes.length);
        }
      }
      expected.finishKey();
      KeyBatch actual = new KeyBatch();
      reader.readKeys(7, 1, actual);
      try (SpillMap map = new SpillMap()) {
        long[] values = new long[1];
        map.putMax(expected, 1);
        map.getValues(actual, values);
        assertThat(values).containsExactly(1);
      }
    }
  }

  /** Most writers record none. */
  private static void removeNanCounts(FileMetaData footer) {
    footer.row_groups.stream()
        .flatMap(rowGroup -> rowGroup.columns.stream())
        .filter(chunk -> chunk.meta_data.isSetStatistics())
        .forEach(chunk -> chunk.meta_data.statistics.unsetNan_count());
  }

  private static void assertSummary(FieldSummary summary, List<Object> entries) {
    assertThat(summary.nullCount()).isEqualTo(Collections.frequency(entries, null));
    List<Object> values =
        entries.stream().filter(value -> value != null && !"NaN".equals("" + value)).toList();
    assertThat(summary.minimum() == null).isEqualTo(values.isEmpty());
    for (Object value : values) {
      assertThat(ValueCodec.compare(summary.minimum(), value)).isNotPositive();
      assertThat(ValueCodec.compare(summary.maximum(), value)).isNotNegative();
    }
  }

  @Test
  void comparisonGivesNoProofForOtherValuesOrRequiredNulls() throws IOException {
    writeEvents();
    Roaring64NavigableMap none = new Roaring64NavigableMap();
    List<Field> columns = new ArrayList<>(EVENT_COLUMNS);
    columns.add(Field.of(4, "day", SimpleType.INT, false));
    PartitionData nullDay = new PartitionData(List.of(4), Collections.singletonList(null));
    assertCopyHasLiveRows(columns, nullDay, none);
    TableFile expected = openTableFile(original, defineInput(columns), nullDay, none);
    TableFile actual = openTableFile(copy, defineOutput(columns), PartitionData.NONE, none);
    assertThat(ColumnarComparison.proveEqualRows(storage, expected, actual)).isPresent();

    PartitionData otherDay = new PartitionData(List.of(4), List.of(7));
    List<Field> requiredDay = new ArrayList<>(columns);
    requiredDay.set(3, columns.get(3).withRequired(true));
    List<Field> unconvertedTime = new ArrayList<>(columns);
    unconvertedTime.set(1, columns.get(1).withType(SimpleType.LONG));
    for (TableFile different :
        List.of(
            openTableFile(copy, defineOutput(columns), otherDay, none),
            openTableFile(copy, defineOutput(requiredDay), PartitionData.NONE, none),
            openTableFile(copy, defineOutput(columns), nullDay, Roaring64NavigableMap.bitmapOf(1)),
            openTableFile(original, defineInput(columns), otherDay, none),
            openTableFile(original, defineInput(requiredDay), nullDay, none),
            openTableFile(original, defineInput(unconvertedTime), nullDay, none))) {
      assertThat(ColumnarComparison.proveEqualRows(storage, expected, different)).isEmpty();
    }
  }

  @Test
  void copyKeepsLayoutAndTransfersUnchangedPages() throws IOException {
    writeEvents();
    editFooter(
        original,
        footer ->
            footer.row_groups.forEach(
                rowGroup ->
                    rowGroup.setSorting_columns(
                        List.of(
                            new SortingColumn(1, false, true),
                            new SortingColumn(0, false, true)))));

    assertCopyHasLiveRows(EVENT_COLUMNS, PartitionData.NONE, Roaring64NavigableMap.bitmapOf(150));

    CopyMetadataAssertions.assertMetadataMatchesValues(storage, Location.of(copy));
    List<RowGroup> rowGroups = readFooter(copy).row_groups;
    assertThat(rowGroups).extracting(RowGroup::getNum_rows).containsExactly(499L, 500L);
    for (RowGroup rowGroup : rowGroups) {
      assertThat(rowGroup.sorting_columns).extracting("column_idx").containsExactly(1, 0);
      for (ColumnChunk chunk : rowGroup.columns) {
        assertThat(chunk.meta_data.codec).isEqualTo(CompressionCodec.GZIP);
        assertThat(chunk.meta_data.isSetBloom_filter_offset()).isTrue();
        assertThat(chunk.isSetColumn_index_offset()).isTrue();
      }
    }
    List<ByteBuffer> originalPages = readPages(original, 0);
    List<ByteBuffer> copiedPages = readPages(copy, 0);
    assertThat(IntStream.range(0, 5).filter(i -> !originalPages.get(i).equals(copiedPages.get(i))))
        .containsExactly(1);
  }

  @Test
  void renamingCopiesEachRowGroupAsOneRange() throws IOException {
    writeEvents();
    List<Field> columns = new ArrayList<>(EVENT_COLUMNS);
    columns.remove(1);
    thresholds = new ChunkRewriter.Thresholds(1, 1);
    threadCount = 2;
    assertCopyHasLiveRows(columns, PartitionData.NONE, new Roaring64NavigableMap());
    Files.move(copy, original, StandardCopyOption.REPLACE_EXISTING);
    storage.copiedRangeLengths.clear();

    columns.replaceAll(field -> field.withPhysicalNames(List.of("col-" + field.id())));
    assertCopyHasLiveRows(columns, PartitionData.NONE, new Roaring64NavigableMap());

    CopyMetadataAssertions.assertMetadataMatchesValues(storage, Location.of(copy));
    List<RowGroup> rowGroups = readFooter(original).row_groups;
    assertThat(storage.copiedRangeLengths)
        .containsExactly(
            4 + rowGroups.get(0).total_compressed_size, rowGroups.get(1).total_compressed_size);
  }

  @Test
  void sortOrderEndsAtDroppedColumn() throws IOException {
    writeEvents();
    List<SortingColumn> sortOrder =
        IntStream.of(1, 0, 2).mapToObj(index -> new SortingColumn(index, true, true)).toList();
    editFooter(original, footer -> footer.row_groups.get(0).setSorting_columns(sortOrder));

    assertCopyHasLiveRows(
        EVENT_COLUMNS.subList(1, 3), PartitionData.NONE, new Roaring64NavigableMap());

    assertThat(readFooter(copy).row_groups.get(0).sorting_columns)
        .containsExactly(new SortingColumn(0, true, true));
  }

  @Test
  void untrustedStatisticsAreRecomputed() throws IOException {
    writeEvents();
    editFooter(
        original,
        footer ->
            footer
                .setCreated_by("unknown version 1.0")
                .row_groups
                .get(0)
                .columns
                .get(0)
                .meta_data
                .statistics
                .setNull_count(3)
                .setMax_value(BytesUtils.longToBytes(7)));

    assertCopyHasLiveRows(EVENT_COLUMNS, PartitionData.NONE, new Roaring64NavigableMap());

    CopyMetadataAssertions.assertMetadataMatchesValues(storage, Location.of(copy));
  }

  @Test
  void transferredPageWithWrongChecksumIsReported() throws IOException {
    writeEvents();
    byte[] bytes = Files.readAllBytes(original);
    bytes[100] ^= 1;
    Files.write(original, bytes);
    ChunkRewriter rewriter =
        planRewrite(EVENT_COLUMNS, PartitionData.NONE, new Roaring64NavigableMap()).orElseThrow();

    // The threads of the later columns wait for the first, and must end with its failure.
    ChunkRewriter.Thresholds columnSegments = new ChunkRewriter.Thresholds(1, Long.MAX_VALUE);
    assertThatThrownBy(
            () ->
                rewriter.writeCopy(
                    new ByteArrayOutputStream(), executor, 3, byteCount -> {}, columnSegments))
        .isInstanceOf(IsomerException.class)
        .hasMessageContainingAll("original.parquet", "checksum");
  }

  @Test
  void nestedConstantNeedsRowByRowCopy() throws IOException {
    writeEvents();
    Type.Struct struct = new Type.Struct(List.of(Field.of(5, "x", SimpleType.INT, false)));
    Field column =
        new Field(4, "s", List.of("s"), struct, false, Optional.of(List.of(1)), Optional.empty());

    assertThat(planRewrite(List.of(column), PartitionData.NONE, new Roaring64NavigableMap()))
        .isEmpty();
  }

  /** Writes two row groups of five pages, with millisecond timestamps. */
  private void writeEvents() throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { required int64 id; optional int64 time (TIMESTAMP(MILLIS,true));"
                + " optional double score; }");
    try (ParquetWriter<Group> writer =
        RandomParquetFile.createWriterBuilder(original, schema, CompressionCodecName.GZIP)
            .withDictionaryEncoding(false)
            .withBloomFilterEnabled(true)
            .withMaxBloomFilterBytes(1024)
            .withPageRowCountLimit(100)
            .withRowGroupRowCountLimit(500)
            .build()) {
      for (long id = 0; id < 1000; id++) {
        writer.write(
            new SimpleGroup(schema).append("id", id).append("time", id).append("score", -0.5 * id));
      }
    }
  }

  private void assertCopyHasLiveRows(
      List<Field> columns, PartitionData partition, Roaring64NavigableMap deleted)
      throws IOException {
    planRewrite(columns, partition, deleted)
        .orElseThrow()
        .writeCopy(Files.newOutputStream(copy), executor, threadCount, byteCount -> {}, thresholds);
    assertThat(readRows(copy, defineOutput(columns), PartitionData.NONE))
        .isEqualTo(readLiveRows(columns, partition, deleted));
  }

  private List<Object> readLiveRows(
      List<Field> columns, PartitionData partition, Roaring64NavigableMap deleted) {
    List<Object> rows = readRows(original, defineInput(columns), partition);
    return IntStream.range(0, rows.size())
        .filter(index -> !deleted.contains(index))
        .mapToObj(rows::get)
        .toList();
  }

  private Optional<ChunkRewriter> planRewrite(
      List<Field> columns, PartitionData partition, Roaring64NavigableMap deleted) {
    TableFile source = openTableFile(original, defineInput(columns), partition, deleted);
    return ChunkRewriter.planRewrite(
        storage, source.file(), source.footer(), source.definition(), defineOutput(columns));
  }

  private TableFile openTableFile(
      Path path,
      TableDefinition definition,
      PartitionData partition,
      Roaring64NavigableMap deleted) {
    Location location = Location.of(path);
    return new TableFile(
        new SourceFile(
            location,
            SourceFile.Content.PARQUET,
            0,
            OptionalLong.empty(),
            partition,
            () -> ColumnStats.NONE,
            () -> DeletedRows.of(deleted)),
        new FooterReader(storage).readFooter(location),
        definition);
  }

  private static TableDefinition defineInput(List<Field> columns) {
    return defineTable(columns, new ColumnResolutionRules(LookupMode.BY_NAME, false, true));
  }

  /** The copy has other names, and is read by field id, without defaults. */
  private static TableDefinition defineOutput(List<Field> columns) {
    return defineTable(
        columns.stream()
            .map(field -> field.withoutDefault().withPhysicalNames(List.of("col-" + field.id())))
            .toList(),
        new ColumnResolutionRules(LookupMode.BY_ID_ELSE_NAME, true, false));
  }

  private static TableDefinition defineTable(List<Field> columns, ColumnResolutionRules rules) {
    return new TableDefinition(
        new Type.Struct(columns), List.of(), rules, Optional.empty(), Map.of());
  }

  private List<Object> readRows(Path file, TableDefinition definition, PartitionData partition) {
    List<Object> rows = new ArrayList<>();
    RowReader.open(storage, Location.of(file), definition, partition).drain(rows::add);
    return rows;
  }

  /** Returns the bodies of the data pages of one column of the first row group. */
  private static List<ByteBuffer> readPages(Path file, int columnIndex) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    ColumnChunk chunk = readFooter(file).row_groups.get(0).columns.get(columnIndex);
    List<ByteBuffer> pages = new ArrayList<>();
    for (PageLocation page :
        Util.readOffsetIndex(
                new ByteArrayInputStream(
                    bytes, (int) chunk.offset_index_offset, chunk.offset_index_length))
            .page_locations) {
      ByteArrayInputStream in =
          new ByteArrayInputStream(bytes, (int) page.offset, page.compressed_page_size);
      Util.readPageHeader(in);
      pages.add(ByteBuffer.wrap(in.readAllBytes()));
    }
    return pages;
  }

  private static int findFooterOffset(byte[] file) {
    int end = file.length - 8;
    return end - ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(end);
  }

  private static FileMetaData readFooter(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    return Util.readFileMetaData(
        new ByteArrayInputStream(bytes, findFooterOffset(bytes), bytes.length));
  }

  /** Local files, with the range copies of an object store. */
  private static final class RangeCopyingStorage extends ForwardingStorage {
    final List<Long> copiedRangeLengths = new ArrayList<>();
    private final Storage localStorage = new LocalStorage();

    @Override
    protected Storage getDelegate(Location location) {
      return localStorage;
    }

    @Override
    public Optional<RangeCopier> findRangeCopier(Location source, OutputStream destination) {
      return Optional.of(
          (offset, length) -> {
            copiedRangeLengths.add(length);
            try {
              destination.write(readRange(source, offset, (int) length));
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    }
  }
}
