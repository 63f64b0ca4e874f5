package dev.isomer.hudi.bridge;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.hudi.avro.AvroRecordSerializer;

/**
 * Serializes spilled log records as Hudi does, but caches a reader per schema, whereas Hudi
 * resolves the schema for every record. Used by one merge on one thread.
 */
final class LogRecordSerializer extends AvroRecordSerializer {
  private final transient Function<Integer, Schema> schemaById;
  private final transient Map<Integer, GenericDatumReader<IndexedRecord>> readers = new HashMap<>();

  LogRecordSerializer(Function<Integer, Schema> schemaById) {
    super(schemaById);
    this.schemaById = schemaById;
  }

  /** The last byte is 1 for the index of a {@link DeferredRecord}, and 0 for an Avro record. */
  @Override
  public byte[] serialize(IndexedRecord record) {
    if (record instanceof DeferredRecord deferred) {
      return ByteBuffer.allocate(Integer.BYTES + 1)
          .putInt(deferred.getIndex())
          .put((byte) 1)
          .array();
    }
    byte[] bytes = super.serialize(record);
    return Arrays.copyOf(bytes, bytes.length + 1);
  }

  @Override
  public IndexedRecord deserialize(byte[] bytes, int schemaId) {
    if (bytes[bytes.length - 1] == 1) {
      return new DeferredRecord(schemaById.apply(schemaId), ByteBuffer.wrap(bytes).getInt(), null);
    }
    try {
      return readers
          .computeIfAbsent(schemaId, id -> new GenericDatumReader<>(schemaById.apply(id)))
          .read(null, DecoderFactory.get().binaryDecoder(bytes, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
