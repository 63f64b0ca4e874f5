package dev.isomer.paimon;

import static java.util.Objects.requireNonNull;

import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Merges the sorted files of a section. It returns the records of one key at a time, from the
 * oldest to the newest, and opens a file only when the merge reaches its minimum key.
 */
final class KeyGroupCursor implements Cursor<List<KeyGroupCursor.KeyValue>> {
  /**
   * One stored record.
   *
   * @param kind the byte value of Paimon's RowKind
   * @param values those of the requested columns
   */
  record KeyValue(
      List<@Nullable Object> key,
      List<@Nullable Object> sequenceFields,
      long sequenceNumber,
      int kind,
      List<@Nullable Object> values,
      int fileIndex,
      long position) {

    /** Returns false for UPDATE_BEFORE and DELETE. */
    boolean isAddition() {
      return kind % 2 == 0;
    }
  }

  private static final int KEY_ID_BASE = Integer.MAX_VALUE / 2;
  private static final Field SEQUENCE_NUMBER =
      Field.of(Integer.MAX_VALUE - 1, "_SEQUENCE_NUMBER", Type.SimpleType.LONG, false);
  private static final Field VALUE_KIND =
      Field.of(Integer.MAX_VALUE - 2, "_VALUE_KIND", Type.SimpleType.BYTE, false);

  private final Storage storage;
  private final Section section;
  private final TableSchema schema;
  private final int valueCount;
  private final List<Field> columns;
  private final List<Integer> keyIndexes = new ArrayList<>();
  private final List<Integer> keyValueIndexes = new ArrayList<>();
  private final List<Integer> sequenceIndexes = new ArrayList<>();
  private final int sequenceNumberIndex;
  private final int kindIndex;
  private final Set<FileCursor> openFiles = new HashSet<>();
  private final PriorityQueue<FileCursor> queue;
  private final boolean isSequenceDescending;
  private int nextFileIndex;

  KeyGroupCursor(Storage storage, Section section, TableSchema schema, List<Field> valueColumns) {
    this.storage = storage;
    this.section = section;
    this.schema = schema;
    this.valueCount = valueColumns.size();
    this.columns = new ArrayList<>(valueColumns);
    for (Field column : schema.keyColumns()) {
      keyValueIndexes.add(addOrderedColumn(column));
      keyIndexes.add(
          addColumn(
              Field.of(KEY_ID_BASE + column.id(), "_KEY_" + column.name(), column.type(), false)));
    }
    for (String name : schema.options().getSequenceFields()) {
      sequenceIndexes.add(
          addOrderedColumn(TableSchema.findColumn(schema.definition().schema(), name)));
    }
    this.sequenceNumberIndex = addColumn(SEQUENCE_NUMBER);
    this.kindIndex = addColumn(VALUE_KIND);
    this.isSequenceDescending = schema.options().isSequenceDescending();
    this.queue =
        new PriorityQueue<>((left, right) -> compareRecords(left.getRecord(), right.getRecord()));
  }

  private int addOrderedColumn(Field column) {
    Type type = column.type();
    if (!type.children().isEmpty()
        || type == Type.SimpleType.FLOAT
        || type == Type.SimpleType.DOUBLE) {
      throw new RefusedException(
          "The files in %s must be merged by the column %s, whose type is not supported in a primary key or sequence.field."
              .formatted(section.directory(), column.name()),
          "Run a full compaction with Paimon before each sync.");
    }
    return addColumn(column);
  }

  private int addColumn(Field column) {
    if (!columns.contains(column)) {
      columns.add(column);
    }
    return columns.indexOf(column);
  }

  private int compareRecords(KeyValue left, KeyValue right) {
    int order = BinaryRows.compareRows(left.key(), right.key());
    for (int i = 0; order == 0 && i < sequenceIndexes.size(); i++) {
      Object leftValue = left.sequenceFields().get(i);
      Object rightValue = right.sequenceFields().get(i);
      order = BinaryRows.compareValues(leftValue, rightValue);
      // Nulls are first in both directions.
      order = isSequenceDescending && leftValue != null && rightValue != null ? -order : order;
    }
    order = order != 0 ? order : Long.compare(left.sequenceNumber(), right.sequenceNumber());
    return order != 0 ? order : Boolean.compare(left.isAddition(), right.isAddition());
  }

  @Override
  public @Nullable List<KeyValue> next() {
    while (nextFileIndex < section.files().size()
        && (queue.isEmpty()
            || BinaryRows.compareRows(
                    Section.decodeKey(section.files().get(nextFileIndex).minKey(), schema),
                    queue.element().getRecord().key())
                <= 0)) {
      FileCursor file = new FileCursor(nextFileIndex++);
      openFiles.add(file);
      file.advance();
    }
    List<KeyValue> group = new ArrayList<>(2);
    while (!queue.isEmpty()
        && (group.isEmpty()
            || BinaryRows.compareRows(group.get(0).key(), queue.element().getRecord().key())
                == 0)) {
      FileCursor file = queue.remove();
      group.add(file.getRecord());
      file.advance();
    }
    return group.isEmpty() ? null : group;
  }

  @Override
  public void close() {
    openFiles.forEach(file -> file.rows.close());
  }

  private final class FileCursor {
    private final int fileIndex;
    private final Location location;
    private final Roaring64NavigableMap deletedPositions;
    private final RowReader rows;
    private long position = -1;
    private @Nullable KeyValue current;

    FileCursor(int fileIndex) {
      DataFile file = section.files().get(fileIndex);
      this.fileIndex = fileIndex;
      this.location = file.resolveLocation(section.directory());
      this.deletedPositions = file.loadDeletedPositions(storage);
      this.rows =
          RowReader.open(
              storage, location, schema.definition().selectColumns(columns), PartitionData.NONE);
    }

    KeyValue getRecord() {
      return requireNonNull(current);
    }

    /** Queues this file at its next record, or closes it. */
    void advance() {
      for (List<@Nullable Object> row = rows.next(); row != null; row = rows.next()) {
        if (!deletedPositions.contains(++position)) {
          KeyValue next = toRecord(row);
          if (current != null && BinaryRows.compareRows(current.key(), next.key()) >= 0) {
            throw new RefusedException(
                "The Paimon file "
                    + location
                    + " must be merged, but is not sorted by primary key.",
                "Run a full compaction with Paimon before each sync.");
          }
          current = next;
          queue.add(this);
          return;
        }
      }
      openFiles.remove(this);
      rows.close();
    }

    private KeyValue toRecord(List<@Nullable Object> row) {
      if (!(row.get(sequenceNumberIndex) instanceof Long sequenceNumber)
          || !(row.get(kindIndex) instanceof Integer kind)) {
        throw IsomerException.createCorruptFileException(
            "Paimon data file", location, "it has no _SEQUENCE_NUMBER or _VALUE_KIND");
      }
      List<@Nullable Object> key = new ArrayList<>(keyIndexes.size());
      for (int i = 0; i < keyIndexes.size(); i++) {
        // With data-file.thin-mode, the key is only in the value columns.
        Object value = row.get(keyIndexes.get(i));
        key.add(value == null ? row.get(keyValueIndexes.get(i)) : value);
      }
      List<@Nullable Object> sequenceFields = new ArrayList<>(sequenceIndexes.size());
      sequenceIndexes.forEach(index -> sequenceFields.add(row.get(index)));
      return new KeyValue(
          key,
          sequenceFields,
          sequenceNumber,
          kind,
          row.subList(0, valueCount),
          fileIndex,
          position);
    }
  }
}
