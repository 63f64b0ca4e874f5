package dev.isomer.io.parquet.footer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.io.parquet.read.FooterStats;
import dev.isomer.io.parquet.write.RowWriter;
import dev.isomer.model.Location;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.layout.ResolvedColumn;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import dev.isomer.storage.LocalStorage;
import dev.isomer.testing.FooterEditor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.Statistics;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriterTrustTest {
  private static final TableDefinition DEFINITION =
      TableDefinition.fromColumns(
          List.of(
              Field.of(1, "number", Type.SimpleType.INT, false),
              Field.of(2, "text", Type.SimpleType.STRING, false)));

  private Path file;

  @BeforeEach
  void createFileLocation(@TempDir Path directory) {
    file = directory.resolve("data.parquet");
  }

  /** The rows have 1 null and the maximum 9; the footer claims 2 nulls and the maximum 5. */
  @ParameterizedTest
  @CsvSource({
    "parquet-mr version 1.15.2 (build abc), 2 5, 2 5",
    "parquet-mr-trino version 476 (build n/a), 2 5, 2 5",
    "parquet-mr compatible Photon version 0.2 (build 18.3), 2 5, 2 5",
    "parquet-cpp-arrow version 25.0.0, 2 5, 2 5",
    "parquet-cpp-arrow version 10.0.1, 2 5, 1 9",
    "parquet-cpp version 1.5.1-SNAPSHOT, 2 5, 1 9",
    "parquet-rs version 55.1.0, 2 5, 2 5",
    "parquet-rs version 5.0.0, 2 5, 1 9",
    "delta-rs version py-1.5.0, 2 5, 2 5",
    "DuckDB version v1.5.1 (build c5a1be0), 2 5, 2 5",
    "DuckDB, 2 5, 1 9",
    "ClickHouse version 25.3.1, 2 5, 1 9",
    "Polars, 1 9, 1 9",
    "another-writer version 99.0, 1 9, 1 9",
    ", 1 9, 1 9"
  })
  void recomputesUntrustedStatistics(String createdBy, String expectedNumber, String expectedText)
      throws IOException {
    writeRows(1, null, 5, 9);
    FooterEditor.editFooter(
        file,
        footer -> {
          footer.setCreated_by(createdBy);
          var columns = footer.row_groups.get(0).columns;
          falsifyStatistics(columns.get(0).meta_data.statistics, 5);
          falsifyStatistics(columns.get(1).meta_data.statistics, "5");
        });

    ColumnStats stats = readStats();

    assertThat(describeStats(stats, 1)).isEqualTo(expectedNumber);
    assertThat(describeStats(stats, 2)).isEqualTo(expectedText);
  }

  @Test
  void omitsUntrustedStatisticsOfLargeColumnsDespiteTableMetadata() throws IOException {
    writeRows(1, null, 5, 9);
    FooterEditor.editFooter(
        file,
        footer -> {
          footer.setCreated_by("another-writer");
          footer.row_groups.get(0).columns.get(0).meta_data.setTotal_compressed_size(1L << 30);
        });

    assertThat(describeStats(readStats(), 1)).isEqualTo("-1 none");
  }

  @Test
  void keepsPolarsBoundsUnlessAMultipliedNullCountHidesARowGroup() throws IOException {
    writeRows(1, 2, 3, 4, 9, null, null, 8);
    FooterEditor.editFooter(
        file,
        footer -> {
          footer.setCreated_by("Polars");
          var columns = footer.row_groups.get(1).columns;
          columns.forEach(column -> column.meta_data.setTotal_compressed_size(1L << 30));
          columns.get(0).meta_data.statistics.setNull_count(4);
        });

    ColumnStats stats = readStats();

    assertThat(describeStats(stats, 1)).isEqualTo("-1 none");
    assertThat(describeStats(stats, 2)).isEqualTo("-1 9");
  }

  /** The file has two row groups; {@code maximum} is the footer's maximum for the second. */
  @ParameterizedTest
  @CsvSource({
    "parquet-mr version 1.10.0 (build abc), , 2.0, 0",
    "parquet-mr version 1.12.3-databricks-0002 (build abc), , Infinity, 0",
    "parquet-mr version 1.17.1 (build abc), , 2.0, 0",
    "parquet-mr version 1.17.1 (build abc), , NaN, -1",
    "parquet-mr version 1.15.2 (build abc), original.created.by, 2.0, -1",
    "parquet-mr version 1.15.2 (build abc), ARROW:schema, 2.0, -1",
    "parquet-mr version 1.9.0 (build abc), , 2.0, -1",
    "parquet-mr version 1.18.0 (build abc), , 2.0, -1",
    "parquet-mr-trino version 476 (build n/a), , 2.0, -1",
    "parquet-cpp-arrow version 25.0.0, , 2.0, -1",
    "delta-rs version py-1.5.0, , 2.0, -1"
  })
  void infersAbsenceOfNansOnlyIfTheWriterOrdersThemHighest(
      String createdBy, String metadataKey, double maximum, long expectedNanCount)
      throws IOException {
    TableDefinition definition =
        TableDefinition.fromColumns(List.of(Field.of(1, "real", Type.SimpleType.DOUBLE, false)));
    try (RowWriter writer = RowWriter.to(Files.newOutputStream(file), definition, 1)) {
      writer.write(List.of(1.0));
      writer.write(List.of(maximum));
    }
    FooterEditor.editFooter(
        file,
        footer -> {
          footer.setCreated_by(createdBy);
          if (metadataKey != null) {
            footer.addToKey_value_metadata(new KeyValue(metadataKey));
          }
          for (int i = 0; i < 2; i++) {
            footer
                .row_groups
                .get(i)
                .columns
                .get(0)
                .meta_data
                .setStatistics(
                    new Statistics()
                        .setNull_count(0)
                        .setMin_value(ValueCodec.encode(1.0))
                        .setMax_value(ValueCodec.encode(i == 0 ? 1.0 : maximum)));
          }
        });

    ParquetFooter footer = new FooterReader(new LocalStorage()).readFooter(Location.of(file));

    assertThat(footer.getRowGroupStats().getNanCount(0)).isEqualTo(expectedNanCount);
  }

  private static void falsifyStatistics(Statistics statistics, Object maximum) {
    statistics.setNull_count(2).setMax_value(ValueCodec.encode(maximum)).unsetMax();
  }

  private void writeRows(Integer... numbers) throws IOException {
    try (RowWriter writer = RowWriter.to(Files.newOutputStream(file), DEFINITION, 4)) {
      for (Integer number : numbers) {
        writer.write(Arrays.asList(number, number == null ? null : number.toString()));
      }
    }
  }

  /** The table's own metadata has wrong statistics for field 1. */
  private ColumnStats readStats() {
    LocalStorage storage = new LocalStorage();
    ParquetFooter footer = new FooterReader(storage).readFooter(Location.of(file));
    ByteBuffer bound = ByteBuffer.wrap(ValueCodec.encode(7));
    ColumnStats metadata = new ColumnStats.Builder().add(1, 3, -1, -1, bound, bound, true).build();
    return new FooterStats(
            ResolvedColumn.resolveColumns(DEFINITION, footer.getFileSchema()), List.of(), footer)
        .readStats(storage, Location.of(file), footer, () -> metadata, false);
  }

  /** The null count and the upper bound. */
  private static String describeStats(ColumnStats stats, int fieldId) {
    ColumnStats.Reader column = stats.findField(fieldId).orElseThrow();
    Type type = DEFINITION.getColumn(fieldId).type();
    return column.getNullCount()
        + " "
        + (column.getUpperBound() == null
            ? "none"
            : ValueCodec.decode(type, column.getUpperBound()));
  }
}
