package dev.isomer.hudi.bridge;

import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/**
 * A log record that stays encoded in {@link DeferredLogRecords}. Hudi reads its key, ordering and
 * delete fields when it buffers the record; afterwards only the index is kept.
 */
final class DeferredRecord implements IndexedRecord {
  /** Marks the fields that were not decoded. */
  static final Object SKIPPED = new Object();

  private final Schema schema;
  private final int index;
  private @Nullable Object @Nullable [] values;

  DeferredRecord(Schema schema, int index, @Nullable Object @Nullable [] values) {
    this.schema = schema;
    this.index = index;
    this.values = values;
  }

  /** The index among the deferred records of the file slice. */
  int getIndex() {
    return index;
  }

  void releaseValues() {
    values = null;
  }

  @Override
  public @Nullable Object get(int position) {
    if (values == null || values[position] == SKIPPED) {
      throw new IllegalStateException(
          "field " + schema.getFields().get(position).name() + " of a log record was not decoded");
    }
    return values[position];
  }

  @Override
  public void put(int position, Object value) {
    throw new UnsupportedOperationException("a deferred log record is read-only");
  }

  @Override
  public Schema getSchema() {
    return schema;
  }
}
