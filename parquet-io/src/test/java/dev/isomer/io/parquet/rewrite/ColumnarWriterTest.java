package dev.isomer.io.parquet.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.io.parquet.footer.FooterReader;
import dev.isomer.io.parquet.footer.RowGroupStats;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.Location;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.Type.SimpleType;
import dev.isomer.storage.LocalStorage;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ColumnarWriterTest {
  private static final Type POINT =
      new Type.Struct(
          List.of(
              Field.of(20, "x", SimpleType.INT, true),
              Field.of(
                  21,
                  "tags",
                  new Type.ListType(Field.of(22, "element", SimpleType.STRING, false)),
                  false)));
  private static final TableDefinition DEFINITION =
      TableDefinition.fromColumns(
          List.of(
              Field.of(1, "id", SimpleType.LONG, true),
              Field.of(2, "real", SimpleType.DOUBLE, false),
              Field.of(3, "flag", SimpleType.BOOLEAN, false),
              Field.of(4, "amount", new Type.Decimal(30, 2), false),
              Field.of(
                  5, "points", new Type.ListType(Field.of(10, "element", POINT, false)), false),
              Field.of(
                  6,
                  "attributes",
                  new Type.MapType(
                      Field.of(11, "key", SimpleType.STRING, true),
                      Field.of(12, "value", SimpleType.FLOAT, false)),
                  true)));

  @TempDir Path directory;

  /** Values are from a small set in the first page, so that later pages end their dictionaries. */
  @Test
  void parquetJavaReadsNestedRowsOfSeveralPages() throws IOException {
    Random random = new Random(1);
    List<List<Object>> rows =
        IntStream.range(0, 45_000)
            .mapToObj(
                i -> createChildren(DEFINITION.getColumns(), random, i < 30_000 ? 300 : 1 << 30))
            .toList();

    Location file = writeRows(DEFINITION, rows);

    assertThat(readRows(file, DEFINITION).equals(rows)).isTrue();
    RowGroupStats stats = new FooterReader(new LocalStorage()).readFooter(file).getRowGroupStats();
    assertThat(stats.getNullCount(1))
        .isEqualTo(rows.stream().filter(row -> row.get(1) == null).count());
    assertThat(stats.getNanCount(1))
        .isPositive()
        .isEqualTo(
            rows.stream().filter(row -> Double.valueOf(Double.NaN).equals(row.get(1))).count());
    assertThat(stats.isBounded(1)).isFalse();
  }

  @Test
  void splitsLargeRowsIntoRowGroups() throws IOException {
    TableDefinition definition =
        TableDefinition.fromColumns(List.of(Field.of(1, "payload", SimpleType.BINARY, true)));
    Random random = new Random(1);
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      byte[] payload = new byte[200_000];
      random.nextBytes(payload);
      rows.add(List.of(ByteBuffer.wrap(payload)));
    }

    Location file = writeRows(definition, rows);

    assertThat(readRows(file, definition).equals(rows)).isTrue();
    assertThat(new FooterReader(new LocalStorage()).readFooter(file).getSplitOffsets()).hasSize(2);
  }

  @Test
  void rejectsNullInRequiredColumn() {
    try (ColumnarWriter writer = new ColumnarWriter(OutputStream.nullOutputStream(), DEFINITION)) {
      assertThatThrownBy(() -> writer.writeValue(0, null))
          .hasMessageContaining("required field id");
    }
  }

  private Location writeRows(TableDefinition definition, List<List<Object>> rows)
      throws IOException {
    Path file = directory.resolve("data.parquet");
    try (ColumnarWriter writer = new ColumnarWriter(Files.newOutputStream(file), definition)) {
      rows.forEach(writer::writeRow);
      writer.finishFile();
    }
    return Location.of(file);
  }

  private static List<List<Object>> readRows(Location file, TableDefinition definition) {
    List<List<Object>> rows = new ArrayList<>();
    RowReader.open(new LocalStorage(), file, definition, PartitionData.NONE).drain(rows::add);
    return rows;
  }

  private static List<Object> createChildren(List<Field> fields, Random random, int bound) {
    return Arrays.asList(fields.stream().map(field -> createValue(field, random, bound)).toArray());
  }

  private static Object createValue(Field field, Random random, int bound) {
    if (!field.required() && random.nextInt(5) == 0) {
      return null;
    }
    int number = random.nextInt(bound) - 100;
    List<Field> children = field.type().children();
    return switch (field.type().kind()) {
      case BOOLEAN -> number % 2 == 0;
      case INT -> number;
      case LONG -> (long) number;
      case FLOAT -> (float) number;
      case DOUBLE -> number == 0 ? Double.NaN : (double) number;
      case DECIMAL -> BigDecimal.valueOf(number, 2);
      case STRUCT -> createChildren(children, random, bound);
      case LIST ->
          IntStream.range(0, random.nextInt(3))
              .mapToObj(i -> createValue(children.get(0), random, bound))
              .toList();
      case MAP ->
          IntStream.range(0, random.nextInt(3))
              .mapToObj(i -> createChildren(children, random, bound))
              .toList();
      default -> "text " + number;
    };
  }
}
