package dev.isomer.hudi.bridge;

import dev.isomer.io.parquet.page.PageBuilder;
import dev.isomer.model.schema.Type;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of an Avro data block field by field. Avro's generic reader would create every
 * value, and look up its schema for each.
 */
final class AvroRecordCursor {
  /** How one field is encoded. */
  static final class FieldCodec {
    private final Schema schema;
    private final Schema.Type type;
    // The union branch that holds a value, or -1 if the field is not a union.
    private final int valueBranch;
    private final GenericDatumReader<Object> reader;

    /** {@code fieldSchema} is not a union, or is a union of null and one type. */
    FieldCodec(Schema fieldSchema) {
      schema = AvroTypes.unwrapNullable(fieldSchema);
      type = schema.getType();
      valueBranch = fieldSchema.isUnion() ? fieldSchema.getTypes().indexOf(schema) : -1;
      reader = new GenericDatumReader<>(schema);
    }
  }

  private final byte[] bytes;
  private final ByteBuffer block;
  private final int recordCount;
  private @Nullable BinaryDecoder decoder;
  private int position;
  private int recordEnd;

  /** {@code content} has a version, a record count, and each record after its length. */
  AvroRecordCursor(byte[] content) {
    bytes = content;
    block = ByteBuffer.wrap(content);
    recordCount = block.getInt(Integer.BYTES);
    recordEnd = 2 * Integer.BYTES;
  }

  int getRecordCount() {
    return recordCount;
  }

  /** Moves to the first field of the next record. */
  void startRecord() {
    int length = block.getInt(recordEnd);
    position = Objects.checkFromIndexSize(recordEnd + Integer.BYTES, length, bytes.length);
    recordEnd = position + length;
  }

  /** Fails if the fields that were read extend beyond their record. */
  void endRecord() throws IOException {
    if (position > recordEnd) {
      throw new EOFException("a log record is shorter than its fields");
    }
  }

  /** Reads the field's union branch, if any. Unless it is null, one call must consume its value. */
  boolean hasValue(FieldCodec field) throws IOException {
    if (field.valueBranch < 0) {
      return true;
    }
    int encodedBranch = bytes[position++];
    if ((encodedBranch & ~2) != 0) {
      throw new IOException("a log record has an invalid union branch");
    }
    return (encodedBranch >> 1) == field.valueBranch;
  }

  void skipValue(FieldCodec field) throws IOException {
    switch (field.type) {
      case INT, LONG -> readLong();
      case STRING, BYTES -> consumeBytes(readLong());
      case FLOAT -> consumeBytes(Float.BYTES);
      case DOUBLE -> consumeBytes(Double.BYTES);
      default -> {
        BinaryDecoder in = openDecoder();
        GenericDatumReader.skip(field.schema, in);
        position = recordEnd - in.inputStream().available();
      }
    }
  }

  /** Returns the value as Avro's generic reader does. */
  @Nullable Object readValue(FieldCodec field) throws IOException {
    return switch (field.type) {
      case INT -> readInt();
      case LONG -> readLong();
      case STRING -> new Utf8(Arrays.copyOfRange(bytes, consumeBytes(readLong()), position));
      default -> {
        BinaryDecoder in = openDecoder();
        Object value = field.reader.read(null, in);
        position = recordEnd - in.inputStream().available();
        yield value;
      }
    };
  }

  @Nullable Object readNeutralValue(FieldCodec field, Type type) throws IOException {
    return AvroValues.toNeutral(readValue(field), field.schema, type);
  }

  /** Whether Parquet stores the values of {@code schema} as Avro does. */
  static boolean isCopyable(Schema schema) {
    return switch (schema.getType()) {
      case BOOLEAN, FLOAT, DOUBLE, STRING -> true;
      case INT, LONG -> !AvroTypes.hasMillisPrecision(schema);
      case BYTES -> schema.getLogicalType() == null;
      default -> false;
    };
  }

  /** Adds the value, for whose schema {@link #isCopyable} is true, to {@code page}. */
  void copyValue(FieldCodec field, PageBuilder page) throws IOException {
    switch (field.type) {
      case BOOLEAN -> page.addSlot(bytes[position++] == 1 ? 1 : 0);
      case INT -> page.addSlot(readInt());
      case LONG -> page.addSlot(readLong());
      case FLOAT -> page.addSlot(Integer.reverseBytes(block.getInt(consumeBytes(Float.BYTES))));
      case DOUBLE -> page.addSlot(Long.reverseBytes(block.getLong(consumeBytes(Double.BYTES))));
      default -> {
        int offset = consumeBytes(readLong());
        page.addBytes(bytes, offset, position - offset);
      }
    }
  }

  private int readInt() {
    return Math.toIntExact(readLong());
  }

  private long readLong() {
    int offset = position;
    long zigzag = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[offset++];
      zigzag |= (next & 0x7FL) << shift;
      if (next >= 0) {
        position = offset;
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
  }

  /** Returns the offset of the {@code length} bytes that it moves past. */
  private int consumeBytes(long length) throws IOException {
    if (length < 0 || length > recordEnd - position) {
      throw new EOFException("a value of " + length + " bytes exceeds its log record");
    }
    position += (int) length;
    return position - (int) length;
  }

  /** Returns Avro's decoder of the rest of the record. */
  private BinaryDecoder openDecoder() {
    decoder = DecoderFactory.get().binaryDecoder(bytes, position, recordEnd - position, decoder);
    return decoder;
  }
}
