package dev.isomer.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.isomer.Isomer;
import dev.isomer.ProcessOptions;
import dev.isomer.fixtures.CommandResult;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.sync.TableSync;
import dev.isomer.table.Options;
import dev.isomer.table.Progress;
import dev.isomer.testing.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GlueCatalogTest {
  private FakeGlue glue;
  private Location directory;
  private TestSources.DeltaTestSource orders;

  @BeforeEach
  void startGlue(@TempDir Path tempDirectory) throws IOException {
    S3Server.useDummyCredentials();
    glue = new FakeGlue();
    directory = Location.of(tempDirectory);
    orders = new TestSources.DeltaTestSource(directory.resolve("Orders"));
    orders.appendRow();
  }

  @AfterEach
  void stopGlue() {
    glue.close();
  }

  private CommandResult runIsomer(String arguments) {
    return CommandResult.runIsomer(arguments + " --glue-endpoint " + glue.getEndpoint());
  }

  private CommandResult runSync(String format) {
    return runIsomer("sync " + orders.root + " --glue-database lake --to " + format);
  }

  private String getTableParameter(String table, String key) {
    return glue.tables.get(table).path("Parameters").path(key).asText();
  }

  private void assertPointsAtLatestMetadata() {
    Location metadata = orders.root.resolve("_isomer/iceberg/metadata");
    String hint =
        new String(TestSources.STORAGE.readAllBytes(metadata.resolve("version-hint.text")), UTF_8)
            .strip();
    assertThat(Path.of(getTableParameter("orders_iceberg", "metadata_location")))
        .hasParent(Path.of(metadata.toString()))
        .hasSameBinaryContentAs(Path.of(metadata + "/v" + hint + ".metadata.json"));
  }

  @Test
  void rebuiltTargetGetsANewMetadataLocation() throws IOException {
    runSync("iceberg").assertSucceeded();
    String firstLocation = getTableParameter("orders_iceberg", "metadata_location");
    Path source = Path.of(orders.root.toString());
    Files.move(source.resolve("_isomer"), source.resolveSibling("deleted"));
    orders.appendRow();

    runSync("iceberg").assertSucceeded();

    assertThat(getTableParameter("orders_iceberg", "metadata_location"))
        .isNotEqualTo(firstLocation);
    assertPointsAtLatestMetadata();
  }

  @Test
  void registersIcebergTargetLikeIcebergGlueCatalog() {
    orders.addColumns(
        ",{'name':'Tags','nullable':true,'metadata':{'comment':'two\\nlines "
            + "é".repeat(200)
            + "'},'type':"
            + "{'type':'map','keyType':'string','valueContainsNull':true,'valueType':{'type':'struct','fields':"
            + "[{'name':'a','type':'decimal(9,2)','nullable':true,'metadata':{}}]}}}");
    runSync("iceberg").assertSucceeded("registered as glue:lake.orders_iceberg");

    JsonNode table = glue.tables.get("orders_iceberg");
    assertPointsAtLatestMetadata();
    assertThat(getTableParameter("orders_iceberg", "table_type")).isEqualTo("ICEBERG");
    assertThat(table.path("TableType").asText()).isEqualTo("EXTERNAL_TABLE");
    assertThat(table.path("PartitionKeys").toString()).isEqualTo("[]");
    assertThat(table.at("/StorageDescriptor/Location").asText())
        .isEqualTo(orders.root + "/_isomer/iceberg");
    JsonNode columns = table.at("/StorageDescriptor/Columns");
    assertThat(columns.findValuesAsText("Name")).containsExactly("day", "id", "tags");
    assertThat(columns.findValuesAsText("Type"))
        .containsExactly("string", "bigint", "map<string,struct<a:decimal(9,2)>>");
    assertThat(columns.findValuesAsText("iceberg.field.id")).hasSize(3).doesNotHaveDuplicates();
    assertThat(columns.at("/2/Comment").asText()).isEqualTo("two lines " + "é".repeat(122));
  }

  @Test
  void updatePreservesUserAttributesAndIdleSyncWritesNothing() {
    runSync("iceberg").assertSucceeded();
    String firstMetadataLocation = getTableParameter("orders_iceberg", "metadata_location");
    ObjectNode table =
        glue.tables.get("orders_iceberg").put("Description", "mine").put("Owner", "sales");
    table.withObject("/Parameters").put("team", "mine");
    table.withObject("/StorageDescriptor/Parameters").put("team", "mine");
    table
        .withObject("/StorageDescriptor/Columns/1")
        .put("Comment", "mine")
        .withObject("/Parameters")
        .put("team", "mine");

    runSync("iceberg").assertSucceeded();
    assertThat(glue.getWriteCalls()).containsExactly("CreateTable");

    orders.addColumns(",{'name':'note','type':'string','nullable':true,'metadata':{}}");
    runSync("iceberg").assertSucceeded();
    table = glue.tables.get("orders_iceberg");
    assertPointsAtLatestMetadata();
    assertThat(getTableParameter("orders_iceberg", "previous_metadata_location"))
        .isEqualTo(firstMetadataLocation);
    assertThat(table.findValuesAsText("team")).containsExactly("mine", "mine", "mine");
    assertThat(
            List.of(
                table.path("Description").asText(),
                table.at("/StorageDescriptor/Columns/1/Comment").asText()))
        .containsOnly("mine");
    assertThat(table.path("Owner").asText()).isEqualTo("sales");
    assertThat(table.at("/StorageDescriptor/Columns").size()).isEqualTo(3);
    assertThat(glue.archivedVersionCount).isZero();
  }

  @Test
  void retriesAfterThrottlingTimeoutsAndLostResponses() {
    glue.rejectNext("GetTable", "ThrottlingException");
    glue.dropNextResponse("CreateTable");
    runSync("iceberg").assertSucceeded();
    orders.appendRow();
    glue.rejectNext("UpdateTable", "OperationTimeoutException");
    runSync("iceberg").assertSucceeded();
    orders.appendRow();
    glue.dropNextResponse("UpdateTable");
    runSync("iceberg").assertSucceeded();

    assertPointsAtLatestMetadata();
    assertThat(glue.tables.get("orders_iceberg").path("VersionId").asText()).isEqualTo("2");
  }

  @Test
  void nextRunCompletesFailedRegistration() {
    glue.rejectNext("CreateTable", "ExpiredTokenException");
    runSync("iceberg").assertFailed("Renew the AWS credentials");
    assertThat(glue.tables).isEmpty();

    runSync("iceberg").assertSucceeded("up-to-date");
    assertPointsAtLatestMetadata();
  }

  @Test
  void refusesEntryAfterExternalCommit() {
    runSync("iceberg").assertSucceeded();
    glue.tables
        .get("orders_iceberg")
        .withObject("/Parameters")
        .put("metadata_location", "/t/00001-x.metadata.json");
    orders.appendRow();
    runSync("iceberg").assertRefused("Another writer committed");
    assertThat(glue.getWriteCalls()).containsExactly("CreateTable");
  }

  @Test
  void deletesNewEntryThatInheritsOptimizer() {
    glue.enabledOptimizers.add("retention");
    runSync("iceberg").assertRefused("retention optimizer");
    assertThat(glue.tables).isEmpty();
  }

  @Test
  void refusesEveryOptimizerType() {
    runSync("iceberg").assertSucceeded();
    for (String type : List.of("retention", "compaction", "orphan_file_deletion")) {
      glue.enabledOptimizers.clear();
      glue.enabledOptimizers.add(type);
      orders.appendRow();
      runSync("iceberg").assertRefused(type + " optimizer");
    }
    assertThat(glue.getWriteCalls()).containsExactly("CreateTable");
  }

  @Test
  void reportsInvalidNames() {
    runIsomer("sync " + orders.root + " --to iceberg --glue-database absent --reset catalog-name")
        .assertFailed("creates no databases");
    runSync("iceberg --glue-catalog-id 999").assertFailed("Allow the Glue actions");
    runIsomer("sync glue:orders --to iceberg").assertFailed("glue:NAMESPACE.TABLE");
    runIsomer("sync glue:lake.* --to iceberg").assertFailed("matches no");
  }

  @Test
  void dryRunAndIdlePollMakeNoGlueCalls() {
    runSync("iceberg --dry-run").assertSucceeded();
    assertThat(glue.calls).isEmpty();

    Isomer isomer =
        Isomer.create(
            TestSources.STORAGE,
            ProcessOptions.defaults().with("glue-endpoint", glue.getEndpoint().toString()));
    try (TableSync table =
        isomer.open(orders.root.toString(), Options.to("iceberg").with("glue-database", "lake"))) {
      assertThat(table.run(Progress.NONE).succeeded()).isTrue();
      glue.calls.clear();
      assertThat(table.run(Progress.NONE).succeeded()).isTrue();
      assertThat(glue.calls).isEmpty();
    }
  }

  @Test
  void syncsHudiPartitionsWithinBatchLimits() {
    List<String> days = IntStream.range(0, 130).mapToObj(day -> "x" + day).toList();
    orders.addPartitions(days);
    glue.failingPartitionValues.add("x7");
    runSync("hudi").assertFailed("rejected the partition [x7]");

    glue.failingPartitionValues.clear();
    runSync("hudi").assertSucceeded();
    assertThat(glue.partitions.get("orders_hudi")).hasSize(131);
    JsonNode table = glue.tables.get("orders_hudi");
    assertThat(table.path("PartitionKeys").findValuesAsText("Name")).containsExactly("day");
    assertThat(table.at("/StorageDescriptor/InputFormat").asText())
        .endsWith("HoodieParquetInputFormat");
    assertThat(getTableParameter("orders_hudi", "spark.sql.sources.schema.part.0"))
        .containsSubsequence("\"id\"", "\"day\"");
    assertThat(getTableParameter("orders_hudi", "hudi.metadata-listing-enabled")).isEqualTo("TRUE");

    orders.removePartitions(days);
    runSync("hudi").assertSucceeded();
    assertThat(glue.partitions.get("orders_hudi").values())
        .singleElement()
        .satisfies(
            partition -> {
              assertThat(partition.path("Values").toString()).isEqualTo("[\"d1\"]");
              assertThat(partition.at("/StorageDescriptor/Location").asText())
                  .isEqualTo(orders.root + "/_isomer/hudi/day=d1");
            });

    glue.calls.clear();
    runSync("hudi").assertSucceeded();
    assertThat(glue.calls).containsExactly("GetTable");
  }

  @Test
  void syncsDatabaseWithSourcesInAllFormats() throws IOException {
    InMemoryCatalog memoryCatalog = new InMemoryCatalog();
    memoryCatalog.initialize("memory", Map.of());
    memoryCatalog.createNamespace(Namespace.of("lake"));
    TestSources.IcebergTestSource items =
        new TestSources.IcebergTestSource(
            memoryCatalog, TableIdentifier.of("lake", "items"), directory.resolve("i"));
    new TestSources.HudiTestSource(directory.resolve("h")).appendRow();
    glue.putTable("csv", "{'StorageDescriptor':{'Location':'/nowhere'}}");
    glue.putTable("a_view", "{'TableType':'VIRTUAL_VIEW'}");
    glue.putTable(
        "items",
        "{'Parameters':{'table_type':'ICEBERG','metadata_location':'"
            + items.getMetadataFile()
            + "'}}");
    glue.putTable(
        "sales",
        "{'Parameters':{'spark.sql.sources.provider':'delta'},'StorageDescriptor':"
            + "{'Location':'/sales-__PLACEHOLDER__','SerdeInfo':{'Parameters':{'path':'file:"
            + orders.root
            + "'}}}}");
    for (String view : List.of("events_ro", "events_rt")) {
      glue.putTable(
          view,
          "{'StorageDescriptor':{'InputFormat':'org.apache.hudi.hadoop.HoodieParquetInputFormat','Location':'"
              + directory
              + "/h'}}");
    }

    // A target in the source's own format is skipped.
    runIsomer("sync glue:lake.* --to iceberg,delta --glue-database lake")
        .assertSucceeded("that format is skipped");
    assertThat(glue.tables)
        .containsKeys("sales_iceberg", "items_delta", "events_rt_iceberg", "events_rt_delta")
        .hasSize(10);
    assertThat(
            runIsomer("verify glue:lake.* --rows")
                .assertSucceeded("glue:lake.items", "glue:lake.sales")
                .output())
        .doesNotContain("items_delta");
    runIsomer("sync glue:lake.items_delta --to hudi").assertRefused("a target that Isomer wrote");
    runIsomer("sync glue:lake.csv --to hudi")
        .assertFailed("not registered as a table in a supported format");

    JsonNode delta = glue.tables.get("items_delta");
    assertThat(delta.at("/StorageDescriptor/SerdeInfo/Parameters/path").asText())
        .isEqualTo(directory + "/i");
    assertThat(delta.at("/StorageDescriptor/NumberOfBuckets").toString()).isEqualTo("0");
    assertThat(
            List.of(
                getTableParameter("items_delta", "table_type"),
                getTableParameter("items_delta", "spark.sql.sources.provider")))
        .containsOnly("delta");
  }

  private void createIcebergSource() throws IOException {
    InMemoryCatalog memoryCatalog = new InMemoryCatalog();
    memoryCatalog.initialize("memory", Map.of());
    memoryCatalog.createNamespace(Namespace.of("lake"));
    TestSources.IcebergTestSource items =
        new TestSources.IcebergTestSource(
            memoryCatalog, TableIdentifier.of("lake", "items"), directory.resolve("i"));
    glue.putTable(
        "items",
        "{'Parameters':{'table_type':'ICEBERG','metadata_location':'"
            + items.getMetadataFile()
            + "'}}");
  }

  @Test
  void warnsOfOrphanFileDeletionOnSource() throws IOException {
    createIcebergSource();
    glue.enabledOptimizers.add("orphan_file_deletion");
    runIsomer("sync glue:lake.items --to delta").assertSucceeded("orphan file deletion enabled");

    glue.rejectNext("GetTableOptimizer", "AccessDeniedException");
    assertThat(runIsomer("sync glue:lake.items --to delta").assertSucceeded().output())
        .doesNotContain("orphan file deletion");
  }

  @Test
  void addsHiveClassesToExistingEntryWithNextCommit() throws IOException {
    createIcebergSource();
    String command = "sync glue:lake.items --to delta --glue-database lake";
    runIsomer(command).assertSucceeded();
    ObjectNode descriptor = glue.tables.get("items_delta").withObject("/StorageDescriptor");
    JsonNode expectedDescriptor = descriptor.deepCopy();
    descriptor
        .remove(List.of("InputFormat", "OutputFormat"))
        .withObject("/SerdeInfo")
        .remove("SerializationLibrary");

    runIsomer(command).assertSucceeded("up-to-date");
    assertThat(glue.getWriteCalls()).containsExactly("CreateTable");

    runIsomer(command + " --symlink-manifest").assertSucceeded();
    assertThat(glue.tables.get("items_delta").path("StorageDescriptor"))
        .isEqualTo(expectedDescriptor);
  }

  @Test
  void registersSymlinkTableWhileManifestsAreEnabled() {
    Location files = directory.resolve("events");
    String command = "sync " + files + " --to delta --glue-database lake";
    TestSources.writeRow(files.resolve("day=a%3Ab/0.parquet"), 0);
    runIsomer(command + " --symlink-manifest").assertSucceeded("glue:lake.events_delta_symlink");
    TestSources.writeRow(files.resolve("day=__HIVE_DEFAULT_PARTITION__/1.parquet"), 1);
    runIsomer(command).assertSucceeded();

    JsonNode table = glue.tables.get("events_delta_symlink");
    assertThat(table.at("/StorageDescriptor/InputFormat").asText())
        .endsWith(".SymlinkTextInputFormat");
    assertThat(table.at("/StorageDescriptor/Location").asText())
        .isEqualTo(files + "/_symlink_format_manifest");
    assertThat(table.path("Parameters").has("table_type")).isFalse();
    assertThat(glue.partitions.get("events_delta_symlink").values())
        .allSatisfy(
            partition ->
                assertThat(
                        Path.of(partition.at("/StorageDescriptor/Location").asText(), "manifest"))
                    .isNotEmptyFile())
        .extracting(partition -> partition.at("/Values/0").asText())
        .containsExactlyInAnyOrder("a:b", "__HIVE_DEFAULT_PARTITION__");

    runIsomer(command + " --no-symlink-manifest").assertSucceeded();
    assertThat(glue.tables).containsOnlyKeys("events_delta");
  }

  @Test
  void replacesStatisticsCommitButNotDataCommit() throws IOException {
    runSync("iceberg").assertSucceeded();
    commitExternalMetadata(metadata -> metadata.putArray("statistics"));
    orders.appendRow();
    runSync("iceberg").assertSucceeded();
    assertPointsAtLatestMetadata();

    commitExternalMetadata(
        metadata ->
            metadata
                .path("snapshots")
                .forEach(
                    snapshot ->
                        ((ObjectNode) snapshot).putObject("summary").put("operation", "append")));
    orders.appendRow();
    runSync("iceberg").assertRefused("Another writer committed");
  }

  private void commitExternalMetadata(Consumer<ObjectNode> change) throws IOException {
    Path file = Path.of(getTableParameter("orders_iceberg", "metadata_location"));
    ObjectNode metadata = (ObjectNode) new ObjectMapper().readTree(file.toFile());
    change.accept(metadata);
    Path newFile =
        Files.writeString(
            file.resolveSibling("00009-" + UUID.randomUUID() + ".metadata.json"),
            metadata.toString());
    glue.tables
        .get("orders_iceberg")
        .withObject("/Parameters")
        .put("metadata_location", newFile.toString());
  }

  @Test
  void registersInCatalogWithoutOptimizersButFailsOnOtherErrors() {
    glue.respondsLikeMoto = true;
    runSync("iceberg").assertSucceeded();
    assertThat(glue.calls).filteredOn("GetTableOptimizer"::equals).hasSize(3);

    glue.respondsLikeMoto = false;
    glue.rejectNext("GetTableOptimizer", "UnknownOperationException");
    runSync("iceberg").assertSucceeded();
    glue.rejectNext("GetTableOptimizer", "AccessDeniedException");
    runSync("iceberg").assertFailed("Allow the Glue actions");
  }
}
