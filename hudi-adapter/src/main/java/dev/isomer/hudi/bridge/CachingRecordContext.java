package dev.isomer.hudi.bridge;

import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.avro.AvroRecordContext;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.jspecify.annotations.Nullable;

/**
 * Hudi's accessor of Avro records, without its work per record: it wraps the record's schema for
 * every field that it reads, and compares schemas to find their ids. Used by one thread.
 */
@SuppressWarnings("unchecked") // An inherited method has a raw return type.
final class CachingRecordContext extends AvroRecordContext {
  private transient @Nullable HoodieSchema lastSchema;
  private Integer lastSchemaId = 0;

  CachingRecordContext(HoodieTableConfig config) {
    super(config, config.getPayloadClass());
  }

  @Override
  public @Nullable Object getValue(IndexedRecord record, HoodieSchema schema, String fieldName) {
    // An Avro name has no dot, so a path to a nested field is not found here.
    Schema.Field field = record.getSchema().getField(fieldName);
    return field == null ? super.getValue(record, schema, fieldName) : record.get(field.pos());
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Identity only saves the lookup.
  public Integer encodeSchema(HoodieSchema schema) {
    if (schema != lastSchema) {
      lastSchemaId = super.encodeSchema(schema);
      lastSchema = schema;
    }
    return lastSchemaId;
  }
}
