package dev.isomer.delta.write;

import static dev.isomer.delta.write.DeltaTargetFixture.ID;
import static dev.isomer.delta.write.DeltaTargetFixture.createDefinition;
import static dev.isomer.model.commit.CommitOperation.APPEND;
import static dev.isomer.model.commit.CommitOperation.METADATA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.common.json.JsonValue;
import dev.isomer.delta.DeltaKernelReader;
import dev.isomer.delta.DeltaReaders;
import dev.isomer.delta.log.ColumnMapping;
import dev.isomer.model.Location;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.layout.FileSchema;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import dev.isomer.spi.format.ReaderRequirements;
import dev.isomer.spi.format.TargetFile;
import dev.isomer.spi.format.TargetTransaction;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Column mapping and statistics. */
class DeltaWritePlanTest {
  private static Field createStringField(int id, String name) {
    return Field.of(id, name, Type.SimpleType.STRING, false);
  }

  /** Parses field ids and names from a string such as {@code 1a 2b}. */
  private static TableDefinition parseDefinition(String idsAndNames) {
    return createDefinition(
        List.of(),
        Arrays.stream(idsAndNames.split(" "))
            .map(column -> createStringField(column.charAt(0) - '0', column.substring(1)))
            .toArray(Field[]::new));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1a 2b | 1a;1a 2b    | NONE a b
          1a 2c | 1a 2b       | NAME a b
          1b 2a | 1a 2b       | NAME a b
          1a 3b | 1a 2b       | NAME a col-3
          1a=b  | 1a_x3Db     | NAME a_x3Db
          1a 2c | 1a 2b;1a 2c | ID col-1 col-2
          1a 3b | 1a 2b;1a 3b | ID col-1 col-3
          """)
  void selectsSimplestMappingCompatibleWithAllFiles(String table, String files, String expected) {
    ColumnMappingSelector.MappingChoice choice =
        new ColumnMappingSelector(parseDefinition(table), parseFileSchemas(files), List.of())
            .selectMapping(ColumnMapping.NONE, ReaderRequirements.NONE);

    assertThat(
            choice.definition().getColumns().stream()
                .map(Field::getPhysicalName)
                .collect(Collectors.joining(" ", choice.mapping() + " ", "")))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "1a 2c, true, NONE",
    "1a 2b, true, NAME",
    "1a 2b;1a 2c, true, ID",
    "1a 2c, false, ID"
  })
  void mappingByIdEndsOnlyIfDiscouragedAndNoFileNeedsIt(
      String files, boolean isDiscouraged, ColumnMapping expected) {
    ReaderRequirements readers =
        new ReaderRequirements(
            Set.of(), isDiscouraged ? Set.of(DeltaReaders.MAPPING_BY_ID) : Set.of(), Set.of());

    ColumnMappingSelector.MappingChoice choice =
        new ColumnMappingSelector(parseDefinition("1a 2c"), parseFileSchemas(files), List.of())
            .selectMapping(ColumnMapping.ID, readers);

    assertThat(choice.mapping()).isEqualTo(expected);
  }

  private static Set<FileSchema> parseFileSchemas(String files) {
    return Arrays.stream(files.split(";"))
        .map(file -> FileSchema.fromDefinition(parseDefinition(file)))
        .collect(Collectors.toSet());
  }

  @Test
  void renameRequiresFullCommitOnlyIfPhysicalNamesDiffer(@TempDir Path tempDirectory) {
    DeltaTargetFixture table = new DeltaTargetFixture(tempDirectory);
    FileSchema oldSchema = FileSchema.fromDefinition(table.definition);
    table.fileSchemas = Set.of(oldSchema);
    table.sync(APPEND, table.createAdd("a"));

    table.definition = createDefinition(List.of(), ID, createStringField(2, "area"));
    table.sync(METADATA);
    assertThat(
            DeltaKernelReader.loadLatestSnapshot(table.directory)
                .getSchema()
                .get("area")
                .getMetadata()
                .getString(ColumnMapping.PHYSICAL_NAME))
        .isEqualTo("region");

    table.fileSchemas = Set.of(oldSchema, FileSchema.fromDefinition(table.definition));
    try (TargetTransaction transaction = table.beginTransaction()) {
      assertThat(
              table
                  .planWrite(transaction, false, List.of(table.createAdd("b")))
                  .requiresFullCommit())
          .isTrue();
    }
  }

  @Test
  void localTimestampIsPartitionColumnOnlyIfMissingFromFiles(@TempDir Path tempDirectory) {
    DeltaTargetFixture table = new DeltaTargetFixture(tempDirectory);
    table.definition =
        createDefinition(List.of(2), ID, Field.of(2, "at", Type.SimpleType.LOCAL_TIMESTAMP, false));
    try (TargetTransaction transaction = table.beginTransaction()) {
      table.fileSchemas = Set.of(FileSchema.fromDefinition(table.definition));
      assertThat(table.planWrite(transaction, true, List.of()).getDefinition().partitionColumnIds())
          .isEmpty();
      table.fileSchemas = Set.of(FileSchema.fromDefinition(createDefinition(List.of(), ID)));
      assertThat(table.planWrite(transaction, true, List.of()).getDefinition().partitionColumnIds())
          .containsExactly(2);
    }
  }

  private static String writeStatsJson(
      Type type, Object lower, Object upper, long nanCount, boolean exact) {
    Field nested = Field.of(1, "s", new Type.Struct(List.of(Field.of(2, "c", type, false))), false);
    ColumnStats stats =
        new ColumnStats.Builder()
            .add(
                2,
                ColumnStats.UNKNOWN,
                nanCount,
                0,
                ByteBuffer.wrap(ValueCodec.encode(lower)),
                ByteBuffer.wrap(ValueCodec.encode(upper)),
                exact)
            .build();
    byte[] json =
        new StatsWriter(createDefinition(List.of(), nested))
            .write(
                new TargetFile(
                    Location.of("/a"),
                    1,
                    5,
                    PartitionData.NONE,
                    stats,
                    List.of(),
                    Optional.empty()),
                new HashSet<>());
    return new String(json, UTF_8);
  }

  private static String writeBounds(
      Type type, Object lower, Object upper, long nanCount, boolean exact) {
    JsonValue parsed = JsonValue.parse(writeStatsJson(type, lower, upper, nanCount, exact));
    return parsed.get("minValues").get("s").asTextMap().get("c")
        + " "
        + parsed.get("maxValues").get("s").asTextMap().get("c");
  }

  @Test
  void numericAndDateBoundsAreExactOrAbsent() {
    assertThat(writeBounds(Type.SimpleType.INT, 1, 9, 0, true)).isEqualTo("1 9");
    assertThat(writeBounds(Type.SimpleType.INT, 1, 9, 0, false)).isEqualTo("null null");
    assertThat(writeBounds(Type.SimpleType.DATE, 0, 1, 0, true)).isEqualTo("1970-01-01 1970-01-02");
    assertThat(writeBounds(Type.SimpleType.FLOAT, 1f, 1.1f, 0, true))
        .isEqualTo("1.0 1.100000023841858");
    assertThat(writeBounds(Type.SimpleType.DOUBLE, 1d, 2d, ColumnStats.UNKNOWN, true))
        .isEqualTo("null null");
  }

  @ParameterizedTest
  @CsvSource({
    "1234567890123.45, 1234567890123.45, 1234567890123.45",
    "12345678901234567.89, 12345678901234500.00, 12345678901234600.00",
    "-12345678901234567.89, -12345678901234600.00, -12345678901234500.00",
    "999999999999999999.01, 999999999999999000.00, 999999999999999999.99",
    "-999999999999999999.01, -999999999999999999.99, -999999999999999000.00"
  })
  void longDecimalBoundsAreWidenedTo15Digits(
      BigDecimal value, String expectedLower, String expectedUpper) {
    assertThat(writeStatsJson(new Type.Decimal(20, 2), value, value, 0, true))
        .contains("\"minValues\":{\"s\":{\"c\":" + expectedLower + "}")
        .contains("\"maxValues\":{\"s\":{\"c\":" + expectedUpper + "}");
  }

  @Test
  void timestampAndStringBoundsAreWidened() {
    assertThat(writeBounds(Type.SimpleType.TIMESTAMP, -1L, 1L, 0, true))
        .isEqualTo("1969-12-31T23:59:59.999Z 1970-01-01T00:00:00.001Z");
    assertThat(writeBounds(Type.SimpleType.STRING, "\"".repeat(70), "y".repeat(70), 0, true))
        .isEqualTo("\"".repeat(64) + " " + "y".repeat(63) + "z");
  }
}
