package dev.isomer.paimon;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.apache.paimon.types.TimeType;
import org.apache.paimon.utils.InternalRowUtils;

/** A table that Paimon's own library writes and reads. */
final class TestTable {
  final Path directory;
  private final org.apache.paimon.fs.Path path;
  private final Map<String, String> dynamicOptions = new HashMap<>();
  private long commitCount;

  /**
   * {@code options} are separated by spaces, and include {@code primary-key} and {@code partition}.
   */
  TestTable(Path directory, Schema.Builder columns, String options) throws Exception {
    this.directory = directory;
    this.path = new org.apache.paimon.fs.Path(directory.toString());
    for (String option : options.split(" ", -1)) {
      String[] parts = option.split("=", 2);
      columns.option(parts[0], parts[1]);
    }
    new FileSystemSchemaManager(LocalFileIO.create(), path).createTable(columns.build());
  }

  FileStoreTable load() {
    FileStoreTable table = FileStoreTableFactory.create(LocalFileIO.create(), path);
    return dynamicOptions.containsKey("branch")
        ? table.switchToBranch(dynamicOptions.get("branch"))
        : table.copy(dynamicOptions);
  }

  void setDynamicOptions(Map<String, String> options) {
    dynamicOptions.clear();
    dynamicOptions.putAll(options);
  }

  void updateSchema(SchemaChange... changes) throws Exception {
    load().schemaManager().commitChanges(changes);
  }

  static GenericRow createRow(RowKind kind, Object... values) {
    return GenericRow.ofKind(
        kind,
        Stream.of(values)
            .map(value -> value instanceof String text ? BinaryString.fromString(text) : value)
            .toArray());
  }

  void writeRows(List<GenericRow> rows) throws Exception {
    commitChanges(rows, List.of());
  }

  void compactFully() throws Exception {
    commitChanges(List.of(), load().newSnapshotReader().read().dataSplits());
  }

  private void commitChanges(List<GenericRow> rows, List<DataSplit> splitsToCompact)
      throws Exception {
    FileStoreTable table = load();
    try (IOManager ioManager = IOManager.create(directory.getParent().toString());
        TableWriteImpl<?> write = table.newWrite("test").withIOManager(ioManager);
        TableCommitImpl commit = table.newCommit("test")) {
      for (GenericRow row : rows) {
        write.write(row);
      }
      for (DataSplit split : splitsToCompact) {
        write.compact(split.partition(), split.bucket(), true);
      }
      commitCount++;
      commit.commit(commitCount, write.prepareCommit(true, commitCount));
    }
  }

  /** Returns the result of a batch query, as format-neutral values. */
  List<Object> readRows() throws IOException {
    FileStoreTable table = load();
    ReadBuilder builder = table.newReadBuilder();
    List<Object> rows = new ArrayList<>();
    builder
        .newRead()
        .createReader(builder.newScan().plan())
        .forEachRemaining(row -> rows.add(toNeutralValue(row, table.rowType())));
    return rows;
  }

  private static Object readValue(DataGetters container, int index, DataType type) {
    return toNeutralValue(InternalRowUtils.get(container, index, type), type);
  }

  private static Object toNeutralValue(Object value, DataType type) {
    if (value instanceof InternalRow row) {
      return IntStream.range(0, row.getFieldCount())
          .mapToObj(i -> readValue(row, i, ((RowType) type).getTypeAt(i)))
          .toList();
    } else if (value instanceof InternalArray array) {
      return IntStream.range(0, array.size())
          .mapToObj(i -> readValue(array, i, ((ArrayType) type).getElementType()))
          .toList();
    } else if (value instanceof InternalMap map) {
      return IntStream.range(0, map.size())
          .mapToObj(
              i ->
                  Arrays.asList(
                      readValue(map.keyArray(), i, ((MapType) type).getKeyType()),
                      readValue(map.valueArray(), i, ((MapType) type).getValueType())))
          .toList();
    } else if (value instanceof BinaryString) {
      return value.toString();
    } else if (value instanceof Decimal decimal) {
      return decimal.toBigDecimal();
    } else if (value instanceof Timestamp timestamp) {
      return timestamp.toMicros();
    } else if (type instanceof TimeType && value instanceof Integer millis) {
      return millis * 1000L;
    } else if (value instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes.clone());
    }
    return value instanceof Byte || value instanceof Short ? ((Number) value).intValue() : value;
  }
}
