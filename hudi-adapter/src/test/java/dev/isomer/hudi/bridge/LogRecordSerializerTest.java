package dev.isomer.hudi.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.generic.IndexedRecord;
import org.junit.jupiter.api.Test;

class LogRecordSerializerTest {
  @Test
  void keepsOnlyTheIndexOfADeferredRecord() {
    Schema schema = SchemaBuilder.record("r").fields().optionalString("name").endRecord();
    LogRecordSerializer serializer = new LogRecordSerializer(id -> schema);

    byte[] bytes = serializer.serialize(new DeferredRecord(schema, 70_000, new Object[] {"a"}));

    assertThat(((DeferredRecord) serializer.deserialize(bytes, 0)).getIndex()).isEqualTo(70_000);
  }

  @Test
  void roundTripsRecordsAndResolvesEachSchemaOnce() {
    List<Schema> schemas =
        List.of(
            SchemaBuilder.record("r").fields().optionalString("name").endRecord(),
            SchemaBuilder.record("r")
                .fields()
                .optionalLong("id")
                .optionalString("name")
                .endRecord());
    List<Integer> resolvedSchemaIds = new ArrayList<>();
    LogRecordSerializer serializer =
        new LogRecordSerializer(
            id -> {
              resolvedSchemaIds.add(id);
              return schemas.get(id);
            });

    for (int i = 0; i < 4; i++) {
      IndexedRecord record =
          new GenericRecordBuilder(schemas.get(i % 2)).set("name", "n" + i).build();
      assertThat(serializer.deserialize(serializer.serialize(record), i % 2)).isEqualTo(record);
    }
    assertThat(resolvedSchemaIds).containsExactly(0, 1);
  }
}
