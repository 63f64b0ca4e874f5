package dev.isomer.benchmarks.tables;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.paimon.data.BinaryArray;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.parquet.schema.MessageType;

/** Writes a partitioned append table of ten commits through Paimon's library. */
final class PaimonTableWriter implements BenchmarkTable.TableWriter {
  private final Path root;
  private final org.apache.paimon.fs.Path tablePath;
  private final TableSpec spec;
  private final Schema schema;
  private final DataFilePool filePool;
  private final Map<Integer, SimpleStats> statsByPartition = new HashMap<>();

  PaimonTableWriter(Path root, TableSpec spec, Path poolDirectory) {
    if (!spec.isPartitionColumnStored()) {
      throw new IllegalArgumentException("Paimon's data files must store the partition column");
    }
    this.root = root;
    this.tablePath = new org.apache.paimon.fs.Path(root.toString());
    this.spec = spec;
    Schema.Builder builder = Schema.newBuilder().partitionKeys(ColumnSpec.PARTITION.name());
    spec.getTableColumns().forEach(column -> builder.column(column.name(), toDataType(column)));
    this.schema = builder.build();
    MessageType fileSchema = SchemaConverters.toParquet(spec.getTableColumns());
    this.filePool =
        new DataFilePool(
            poolDirectory,
            spec,
            new MessageType(
                fileSchema.getName(),
                IntStream.range(0, fileSchema.getFieldCount())
                    .mapToObj(id -> fileSchema.getType(id).withId(id))
                    .toList()),
            (group, row) -> {});
  }

  private static DataType toDataType(ColumnSpec column) {
    return switch (column.kind()) {
      case LONG -> DataTypes.BIGINT();
      case STRING -> DataTypes.STRING();
      case DOUBLE -> DataTypes.DOUBLE();
      case INTEGER -> DataTypes.INT();
      case DATE -> DataTypes.DATE();
      case TIMESTAMP -> DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(6);
      case STRUCT, LIST, MAP -> throw new IllegalArgumentException(column.name() + " is nested");
    };
  }

  @Override
  public void create() throws IOException {
    try {
      new FileSystemSchemaManager(LocalFileIO.create(), tablePath).createTable(schema);
    } catch (Exception e) {
      throw new IOException(e);
    }
    for (int commit = 0; commit < INITIAL_COMMIT_COUNT; commit++) {
      replaceFiles(
          List.of(),
          BenchmarkTable.createRange(
              spec.fileCount() * commit / INITIAL_COMMIT_COUNT,
              spec.fileCount() * (commit + 1) / INITIAL_COMMIT_COUNT));
    }
  }

  @Override
  public void replaceFiles(List<Integer> removed, List<Integer> added) throws IOException {
    if (!removed.isEmpty()) {
      throw new IllegalArgumentException("The Paimon table supports only appends");
    }
    List<CommitMessage> messages = new ArrayList<>();
    for (Map.Entry<Integer, List<Integer>> partition :
        added.stream().collect(Collectors.groupingBy(spec::getPartition)).entrySet()) {
      List<DataFileMeta> files = new ArrayList<>();
      for (int fileIndex : partition.getValue()) {
        files.add(linkFile(fileIndex));
      }
      messages.add(
          new CommitMessageImpl(
              BinaryRow.singleColumn(partition.getKey()),
              0,
              -1,
              new DataIncrement(files, List.of(), List.of()),
              CompactIncrement.emptyIncrement()));
    }
    try (BatchTableCommit commit =
        FileStoreTableFactory.create(LocalFileIO.create(), tablePath)
            .newBatchWriteBuilder()
            .newCommit()) {
      commit.commit(messages);
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  private DataFileMeta linkFile(int fileIndex) throws IOException {
    String name = "data-" + DataFilePool.generateUuid(fileIndex) + "-0.parquet";
    return DataFileMeta.forAppend(
        name,
        filePool.linkFile(fileIndex, root.resolve(spec.getFilePath(fileIndex, "bucket-0/" + name))),
        spec.fileSpec().rowCount(),
        statsByPartition.computeIfAbsent(
            spec.getPartition(fileIndex), key -> createStats(fileIndex)),
        0,
        spec.fileSpec().rowCount() - 1,
        0,
        List.of(),
        null,
        FileSource.APPEND,
        null,
        null,
        null,
        null);
  }

  private SimpleStats createStats(int fileIndex) {
    return new SimpleStats(
        createRow(fileIndex, filePool.getFirstRow(fileIndex)),
        createRow(fileIndex, filePool.getLastRow(fileIndex)),
        BinaryArray.fromLongArray(schema.fields().stream().map(field -> 0L).toArray(Long[]::new)));
  }

  private BinaryRow createRow(int fileIndex, long rowNumber) {
    List<Object> values = new ArrayList<>();
    for (ColumnSpec column : spec.getDataColumns()) {
      Object value = column.getValue(rowNumber);
      if (column.kind() == ColumnSpec.ColumnType.TIMESTAMP) {
        values.add(Timestamp.fromMicros((Long) value));
      } else {
        values.add(value instanceof String text ? BinaryString.fromString(text) : value);
      }
    }
    values.add(spec.getPartition(fileIndex));
    return new InternalRowSerializer(schema.rowType()).toBinaryRow(GenericRow.of(values.toArray()));
  }

  @Override
  public void restore() throws IOException {
    Files.writeString(root.resolve("snapshot/LATEST"), Integer.toString(INITIAL_COMMIT_COUNT));
  }

  @Override
  public void changeRows(List<Integer> fileIndexes) {
    throw new IllegalArgumentException("The Paimon table supports only appends");
  }
}
