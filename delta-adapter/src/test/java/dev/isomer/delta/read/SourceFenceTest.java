package dev.isomer.delta.read;

import static dev.isomer.delta.read.LogFixture.formatField;
import static dev.isomer.delta.read.LogFixture.formatMetadataAction;
import static dev.isomer.delta.read.LogFixture.formatStruct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.common.json.JsonValue;
import dev.isomer.delta.log.DeltaAction;
import dev.isomer.delta.log.ProtocolAndMetadata;
import dev.isomer.spi.format.MigrationSource;
import dev.isomer.spi.format.TableAttributes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourceFenceTest {
  private static final String METADATA =
      formatMetadataAction("t", formatStruct(formatField("id", "long")), "", "");

  @TempDir Path tempDirectory;

  private static JsonValue readProtocol(LogFixture table, long version) throws IOException {
    return JsonValue.parse(Files.readAllLines(table.getLogFile(version, ".json")).get(1))
        .get("protocol");
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1, appendOnly invariants",
    "1, 2, appendOnly invariants",
    "2, 2, appendOnly invariants columnMapping",
    "1, 6, appendOnly invariants checkConstraints changeDataFeed generatedColumns identityColumns",
    "2, 5, appendOnly invariants checkConstraints changeDataFeed generatedColumns columnMapping"
  })
  void fenceListsTheFeaturesThatBothVersionsImply(
      int readerVersion, int writerVersion, String expectedFeatures) throws IOException {
    LogFixture table = new LogFixture(tempDirectory);
    table.writeCommit(
        0,
        METADATA,
        "{'protocol':{'minReaderVersion':%d,'minWriterVersion':%d}}"
            .formatted(readerVersion, writerVersion));

    table.openSource().getMigrationSource().fence();
    table.openSource().getMigrationSource().unfence();

    assertThat(readProtocol(table, 1).get("writerFeatures").asTextList())
        .containsExactlyInAnyOrder((expectedFeatures + " isomerRetired").split(" "));
    assertThat(readProtocol(table, 2)).hasToString(readProtocol(table, 0).toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ",'delta.appendOnly':'false'", ",'delta.appendOnly':'true'"})
  void fenceSetsAppendOnlyAndUnfenceRestoresTheMetadata(String appendOnlyEntry) {
    LogFixture table = new LogFixture(tempDirectory);
    String properties = "'XTABLE_METADATA':'{}'" + appendOnlyEntry;
    table.writeCommit(
        0,
        formatMetadataAction("t", formatStruct(formatField("id", "long")), "", properties)
            .replace("'id':'t'", "'id':'t','name':'orders'"),
        "{'protocol':{'minReaderVersion':1,'minWriterVersion':2}}");
    table.writeCommit(1, "{'commitInfo':{'operation':'WRITE'}}");
    DeltaAction.Metadata original = loadHead(table).metadata();
    TableAttributes attributes = openMigrationSource(table).loadAttributes();

    openMigrationSource(table).fence();

    ProtocolAndMetadata fenced = loadHead(table);
    assertThat(fenced.isEnabled("delta.appendOnly")).isTrue();
    assertThat(fenced.metadata().name()).isEqualTo("orders");
    assertThat(openMigrationSource(table).loadAttributes()).isEqualTo(attributes);

    openMigrationSource(table).unfence();

    assertThat(loadHead(table).metadata()).isEqualTo(original);
    assertThat(openMigrationSource(table).findXTableMetadata()).isEmpty();
  }

  private static ProtocolAndMetadata loadHead(LogFixture table) {
    return ((DeltaSource) table.openSource()).refreshHead().protocolAndMetadata();
  }

  private static MigrationSource openMigrationSource(LogFixture table) {
    DeltaSource source = (DeltaSource) table.openSource();
    source.refreshHead();
    return source.getMigrationSource();
  }

  @Test
  void anInvalidProtocolIsNeverCommitted() {
    LogFixture table = new LogFixture(tempDirectory);
    table.writeCommit(
        0,
        METADATA,
        "{'protocol':{'minReaderVersion':1,'minWriterVersion':7,'writerFeatures':['timestampNtz']}}");

    assertThatThrownBy(() -> table.openSource().getMigrationSource().fence())
        .hasMessageContaining("timestampNtz is listed for writers only");
    assertThat(table.getLogFile(1, ".json")).doesNotExist();
  }
}
