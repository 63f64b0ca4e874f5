package dev.isomer.hudi.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.hudi.bridge.AvroRecordCursor.FieldCodec;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.RandomData;
import org.apache.hudi.avro.HoodieAvroUtils;
import org.junit.jupiter.api.Test;

class AvroRecordCursorTest {
  private static final Schema SCHEMA =
      new Schema.Parser()
          .parse(
              """
              {"type": "record", "name": "r", "fields": [
                {"name": "a", "type": ["null", "string"]}, {"name": "b", "type": ["long", "null"]},
                {"name": "c", "type": {"type": "map", "values": {"type": "array", "items": "int"}}},
                {"name": "d", "type": "float"}, {"name": "e", "type": ["null", "double"]},
                {"name": "f", "type": "bytes"}, {"name": "g", "type": "boolean"},
                {"name": "h", "type": ["null", {"type": "fixed", "name": "x", "size": 5}]},
                {"name": "i", "type": "int"}, {"name": "j", "type": "string"}]}""");

  @Test
  void readsEachFieldAsAvroDoesAfterSkippingTheEarlierOnes() throws IOException {
    for (Object random : new RandomData(SCHEMA, 30, 1L)) {
      byte[] encoded = HoodieAvroUtils.avroToBytes((GenericRecord) random);
      GenericRecord expected = HoodieAvroUtils.bytesToAvro(encoded, SCHEMA);
      for (Schema.Field field : SCHEMA.getFields()) {
        assertThat(readField(encoded, encoded.length, field.pos()))
            .isEqualTo(expected.get(field.pos()));
      }
    }
  }

  @Test
  void rejectsRecordShorterThanItsFields() {
    byte[] encoded = {2, 6, 'a', 'b', 'c'};

    assertThatThrownBy(() -> readField(encoded, 4, 0)).isInstanceOf(EOFException.class);
  }

  private static Object readField(byte[] record, int declaredLength, int position)
      throws IOException {
    ByteBuffer block = ByteBuffer.allocate(12 + record.length).putInt(3).putInt(1);
    AvroRecordCursor cursor =
        new AvroRecordCursor(block.putInt(declaredLength).put(record).array());
    cursor.startRecord();
    for (Schema.Field field : SCHEMA.getFields().subList(0, position)) {
      FieldCodec codec = new FieldCodec(field.schema());
      if (cursor.hasValue(codec)) {
        cursor.skipValue(codec);
      }
    }
    FieldCodec codec = new FieldCodec(SCHEMA.getFields().get(position).schema());
    return cursor.hasValue(codec) ? cursor.readValue(codec) : null;
  }
}
