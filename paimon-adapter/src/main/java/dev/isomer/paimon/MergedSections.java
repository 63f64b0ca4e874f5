package dev.isomer.paimon;

import dev.isomer.common.json.JsonValue;
import dev.isomer.common.spill.TempDirectory;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The sections of one sync whose rows are merged, on local disk so that their rows can be read. */
final class MergedSections implements AutoCloseable {
  private final TempDirectory directory = new TempDirectory();

  /** The name of {@code location} is a hash of the section and the schema. */
  synchronized void addSection(Location location, Section section, TableSchema schema) {
    if (!Files.exists(directory.resolve(location.getName()))) {
      directory.write(
          location.getName(),
          section.write(new BinaryRecordWriter(256).writeString(schema.json())).toByteArray());
    }
  }

  /** Returns the columns of {@code definition}, which may be a projection. */
  Cursor<List<@Nullable Object>> readRows(
      Storage storage, Location table, Location location, TableDefinition definition) {
    BinaryRecordReader in;
    try {
      in = new BinaryRecordReader(Files.readAllBytes(directory.resolve(location.getName())));
    } catch (IOException e) {
      throw TempDirectory.createException(e);
    }
    TableSchema schema = TableSchema.parse(JsonValue.parse(in.readString()), table);
    List<Field> mergedColumns = schema.definition().getColumns();
    int[] indexes = definition.getColumns().stream().mapToInt(mergedColumns::indexOf).toArray();
    if (IntStream.of(indexes).anyMatch(index -> index < 0)) {
      throw new IllegalStateException(
          location + " is read with another schema than " + schema.id());
    }
    return new SectionMerger(storage, schema)
        .readMergedRows(Section.read(in))
        .map(
            row -> {
              List<@Nullable Object> values = new ArrayList<>(indexes.length);
              for (int index : indexes) {
                values.add(row.get(index));
              }
              return values;
            });
  }

  /** This object can be reused afterwards. */
  @Override
  public void close() {
    directory.close();
  }
}
