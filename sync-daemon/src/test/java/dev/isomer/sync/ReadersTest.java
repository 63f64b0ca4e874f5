package dev.isomer.sync;

import static dev.isomer.fixtures.CommandResult.runIsomer;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.isomer.fixtures.TestSources;
import dev.isomer.io.parquet.write.RowWriter;
import dev.isomer.model.Location;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.table.SyncState;
import dev.isomer.testing.FooterEditor;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadersTest {
  private static final Field ID = Field.of(1, "id", Type.SimpleType.LONG, false);
  private static final Field SCORE = Field.of(2, "score", Type.SimpleType.DOUBLE, false);
  private static final Field FLAG = Field.of(3, "flag", Type.SimpleType.BOOLEAN, false);
  private static final Field REGION = Field.of(4, "region", Type.SimpleType.STRING, false);
  private static final Pattern SYNC_STATE = Pattern.compile("1\\.[\\w-]{40,}\\.[\\w-]+");

  @TempDir Path table;

  private Path writeFile(String path, List<Field> columns, Object... row) {
    Path file = table.resolve(path);
    try (RowWriter writer =
        RowWriter.create(
            TestSources.STORAGE, Location.of(file), TableDefinition.fromColumns(columns))) {
      writer.write(List.of(row));
    }
    return file;
  }

  private void writeHourPartitions() {
    writeFile("hour=0/a.parquet", List.of(ID), 1L);
    writeFile("hour=1/b.parquet", List.of(ID), 2L);
    writeFile("hour=2/c.parquet", List.of(ID), 3L);
  }

  private JsonNode runOnTarget(String command, String options) throws IOException {
    String output =
        runIsomer(command + " " + table + " --json --to " + options).assertSucceeded().output();
    return new ObjectMapper()
        .readTree(output.substring(output.indexOf('{')))
        .at("/tables/0/targets/0");
  }

  private int syncAndCountCopies(String options) throws IOException {
    int copyCount = runOnTarget("sync", options).at("/files/copied").asInt(-1);
    assertThat(runOnTarget("verify", options + " --rows").get("status").asText())
        .isEqualTo("matches");
    return copyCount;
  }

  private static JsonNode findReader(JsonNode target, String engine) {
    for (JsonNode reader : target.get("readers")) {
      if (reader.get("engine").asText().equals(engine)) {
        return reader;
      }
    }
    throw new AssertionError("No reader " + engine + " in " + target);
  }

  private String readDeltaCommit(int version) throws IOException {
    return Files.readString(table.resolve("_delta_log/%020d.json".formatted(version)));
  }

  private String readIcebergMetadata(int version) throws IOException {
    return Files.readString(
        table.resolve("_isomer/iceberg/metadata/v" + version + ".metadata.json"));
  }

  /** Makes a target look as if it was written before reader profiles existed. */
  private void removeReaderState(String metadataPath) throws IOException {
    Path file = table.resolve(metadataPath);
    Files.writeString(
        file,
        SYNC_STATE
            .matcher(Files.readString(file))
            .replaceAll(
                match -> {
                  SyncState state = SyncState.decode(match.group(), Location.of(table));
                  return new SyncState(
                          state.sourceFormat(),
                          state.sourceLocation(),
                          state.position(),
                          state.time(),
                          state.copiedBytes(),
                          state.signatures(),
                          false,
                          Optional.empty(),
                          state.time())
                      .encode();
                }));
  }

  @Test
  void defaultCopiesOnlyZeroPartitionsAndNamesUnservedEngines() {
    writeHourPartitions();

    runIsomer("sync " + table + " --to iceberg")
        .assertSucceeded(
            "2 files shared, 0 patched, 1 copied",
            "serves spark, spark-4, trino",
            "pyiceberg would misread: data files lack their partition columns; --readers pyiceberg,spark,trino serves it",
            "polars would fail: data files lack field ids",
            "clickhouse would misread",
            "snowflake (from documentation, not run) would fail");
  }

  @Test
  void copyLimitBlocksUnnamedPyIcebergUntilItIsRaised() throws IOException {
    writeHourPartitions();
    runIsomer("sync " + table + " --to iceberg --copy-limit 0 --readers pyiceberg")
        .assertRefused("over the limit");

    JsonNode blocked = runOnTarget("sync", "iceberg --copy-limit 0");
    assertThat(findReader(blocked, "pyiceberg").get("status").asText()).isEqualTo("fails");
    writeFile("hour=3/d.parquet", List.of(ID), 4L);
    assertThat(syncAndCountCopies("iceberg --copy-limit 0")).isZero();
    assertThat(readIcebergMetadata(2)).contains("\"py-io-impl\"");

    assertThat(syncAndCountCopies("iceberg --copy-limit 1GiB")).isEqualTo(1);
    assertThat(readIcebergMetadata(3)).doesNotContain("\"py-io-impl\"");
  }

  @Test
  void changeOfReadersPlansTargetAgain() throws IOException {
    writeHourPartitions();
    assertThat(syncAndCountCopies("iceberg --readers spark")).isZero();

    JsonNode named = runOnTarget("sync", "iceberg --readers polars,clickhouse");
    assertThat(named.at("/files/copied").asInt()).isEqualTo(3);
    assertThat(named.get("rewriteReason").asText())
        .isEqualTo("the readers changed from spark to clickhouse,polars");
    assertThat(named.get("readers").findValuesAsText("status")).containsOnly("served");

    // An engine of another format does not count.
    assertThat(
            runOnTarget("sync", "iceberg --readers clickhouse,polars,delta-rs")
                .get("status")
                .asText())
        .isEqualTo("up-to-date");
    assertThat(syncAndCountCopies("iceberg --readers default")).isEqualTo(1);
  }

  @Test
  void inspectGivesCopiesAndOpenCallForNewAndCurrentTarget() throws IOException {
    writeHourPartitions();
    for (int run = 0; run < 2; run++) {
      JsonNode clickHouse = findReader(runOnTarget("inspect", "iceberg"), "clickhouse");

      assertThat(clickHouse.get("status").asText()).isEqualTo("misreads");
      assertThat(clickHouse.at("/copies/files").asInt()).isEqualTo(3);
      assertThat(clickHouse.get("open").asText())
          .isEqualTo("SELECT * FROM icebergLocal('" + table + "/_isomer/iceberg')");
      runOnTarget("sync", "iceberg");
    }
    runIsomer("sync " + table + " --to iceberg --dry-run")
        .assertSucceeded("serves it with copies of 3 files", "open with: polars.scan_iceberg(");
  }

  @Test
  void refusesUnknownOrUnservableEngine() {
    writeHourPartitions();

    runIsomer("sync " + table + " --to iceberg --readers sprak")
        .assertRefused("unknown engine 'sprak'", "spark");
    runIsomer("sync " + table + " --to iceberg --iceberg-version 3 --readers athena")
        .assertRefused("athena would fail on the iceberg target", "format version 3");
    runIsomer("sync " + table + " --to hudi --readers trino")
        .assertRefused("trino would misread the hudi target");
    assertThat(table.resolve("_isomer/iceberg/metadata")).doesNotExist();
  }

  @Test
  void pageEncodingsAreCopiedOnlyForTargetsWhoseReadersLackThem() throws IOException {
    // Only the footers are changed, so these files are planned and not read.
    FooterEditor.editFooter(
        writeFile("a.parquet", List.of(FLAG, SCORE), true, 1.5),
        footer -> setEncoding(footer, 0, Encoding.RLE));
    FooterEditor.editFooter(
        writeFile("b.parquet", List.of(FLAG, SCORE), true, 1.5),
        footer -> setEncoding(footer, 1, Encoding.BYTE_STREAM_SPLIT));

    assertThat(
            runOnTarget("inspect", "iceberg --readers spark")
                .get("copies")
                .findValuesAsText("reason"))
        .containsExactly("the file has booleans in the RLE encoding");
    assertThat(runOnTarget("inspect", "delta").get("copies").findValuesAsText("reason"))
        .containsExactly("the file uses the BYTE_STREAM_SPLIT encoding");
    JsonNode shared = runOnTarget("sync", "delta --readers delta-rs");
    assertThat(shared.at("/files/shared").asInt()).isEqualTo(2);
    assertThat(findReader(shared, "spark").get("status").asText()).isEqualTo("fails");
  }

  private static void setEncoding(FileMetaData footer, int columnIndex, Encoding encoding) {
    footer
        .row_groups
        .get(0)
        .columns
        .get(columnIndex)
        .meta_data
        .setEncodings(List.of(encoding))
        .setEncoding_stats(List.of(new PageEncodingStats(PageType.DATA_PAGE, encoding, 1)));
  }

  @Test
  void arrowSchemaIsRemovedOnlyForNamedPyIceberg() throws IOException {
    FooterEditor.editFooter(
        writeFile("a.parquet", List.of(ID), 1L),
        footer ->
            footer.addToKey_value_metadata(
                new KeyValue("ARROW:schema")
                    .setValue(
                        "/////5AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAEAAAAUAAAAEAAUAAgABgAHAAwAAAAQABAAAAAAAAEKEAAAABwAAAAEAAAAAAAAAAEAAAB2AAAACAAMAAYACAAIAAAAAAACAAQAAAAQAAAAQW1lcmljYS9OZXdfWW9yawAAAAA=")));

    JsonNode shared = runOnTarget("sync", "iceberg");
    assertThat(shared.at("/files/copied").asInt()).isZero();
    assertThat(findReader(shared, "pyiceberg").get("causes").toString()).contains("time zone");
    assertThat(syncAndCountCopies("iceberg --readers pyiceberg")).isEqualTo(1);
  }

  @Test
  void promotedColumnIsCopiedForDeltaUnlessOnlySpark4Reads() throws IOException {
    TestSources.writeRow(Location.of(table.resolve("long.parquet")), 1);
    writeFile("int.parquet", List.of(ID.withType(Type.SimpleType.INT)), 2);

    assertThat(syncAndCountCopies("delta --readers spark-4")).isZero();
    assertThat(syncAndCountCopies("delta --readers default")).isEqualTo(1);
  }

  @Test
  void deltaIndexesOnlyColumnsThatEveryEntryBounds() throws IOException {
    writeFile("a.parquet", List.of(ID, FLAG), 1L, true);
    runOnTarget("sync", "delta");
    assertThat(readDeltaCommit(0)).doesNotContain("dataSkipping");

    // The first entry has no statistics for region, and no entry has bounds for score.
    writeFile("b.parquet", List.of(ID, FLAG, SCORE, REGION), 2L, true, Double.NaN, "eu");
    runOnTarget("sync", "delta");
    assertThat(readDeltaCommit(1)).contains("\"delta.dataSkippingStatsColumns\":\"`id`\"");

    writeFile("c.parquet", List.of(ID, FLAG, SCORE, REGION), 3L, true, 1.5, "us");
    runOnTarget("sync", "delta");
    assertThat(readDeltaCommit(2)).doesNotContain("metaData");

    runOnTarget("sync", "delta --rebuild");
    assertThat(readDeltaCommit(3)).contains("\"delta.dataSkippingStatsColumns\":\"`id`,`region`\"");
  }

  @Test
  void partitionColumnThatFilesLackIsOptionalInIceberg() throws IOException {
    new TestSources.DeltaTestSource(Location.of(table)).appendRow();
    Path commit = table.resolve("_delta_log/%020d.json".formatted(0));
    Files.writeString(commit, Files.readString(commit).replaceFirst("true", "false"));

    runOnTarget("sync", "iceberg");

    JsonNode column = new ObjectMapper().readTree(readIcebergMetadata(1)).at("/schemas/0/fields/0");
    assertThat(column.get("name").asText()).isEqualTo("day");
    assertThat(column.get("required").asBoolean(true)).isFalse();
  }

  @Test
  void legacyIcebergTargetWithZeroPartitionIsRewrittenOnce() throws IOException {
    writeHourPartitions();
    runOnTarget("sync", "iceberg --readers spark");
    removeReaderState("_isomer/iceberg/metadata/v1.metadata.json");

    runIsomer("sync " + table + " --to iceberg --readers default")
        .assertSucceeded("1 copied", "every entry is rewritten because a partition value of zero");
    runIsomer("sync " + table + " --to iceberg").assertSucceeded("up-to-date");
  }

  @Test
  void legacyDeltaTargetWithLongDecimalBoundsIsRewrittenOnce() throws IOException {
    Field price = Field.of(2, "price", new Type.Decimal(20, 2), false);
    writeFile("a.parquet", List.of(ID, price), 1L, new BigDecimal("123456789012345678.91"));
    runOnTarget("sync", "delta");
    String commit = "_delta_log/%020d.json".formatted(0);
    removeReaderState(commit);
    Path commitFile = Path.of(table + "/" + commit);
    Files.writeString(
        commitFile,
        Files.readString(commitFile)
            .replaceAll("12345678901234[56]000\\.00", "123456789012345678.91"));

    runIsomer("sync " + table + " --to delta").assertSucceeded("the bounds of column price");
    runIsomer("sync " + table + " --to delta").assertSucceeded("up-to-date");
  }

  @Test
  void legacyDeltaTargetWithPartialBoundsIsRewrittenOnce() throws IOException {
    writeFile("a.parquet", List.of(ID, SCORE), 1L, Double.NaN);
    runOnTarget("sync", "delta");
    removeReaderState("_delta_log/%020d.json".formatted(0));

    runIsomer("sync " + table + " --to delta")
        .assertSucceeded("some entries lack bounds for column score");
    runIsomer("sync " + table + " --to delta").assertSucceeded("up-to-date");
  }
}
