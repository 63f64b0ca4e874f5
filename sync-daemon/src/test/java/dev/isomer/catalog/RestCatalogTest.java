package dev.isomer.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.Isomer;
import dev.isomer.ProcessOptions;
import dev.isomer.fixtures.CommandResult;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.sync.TableSync;
import dev.isomer.sync.TargetResult;
import dev.isomer.table.Options;
import dev.isomer.table.Progress;
import dev.isomer.table.TableSelector;
import dev.isomer.testing.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestCatalogTest {
  private static final TableIdentifier TABLE_ID = TableIdentifier.of("lake", "orders_iceberg");
  private static final FileIO STORAGE_FILE_IO =
      new InMemoryFileIO() {
        @Override
        public InputFile newInputFile(String file) {
          return new InMemoryInputFile(file, TestSources.STORAGE.readAllBytes(Location.of(file)));
        }
      };

  @TempDir Path directory;
  private TestRestCatalogServer restServer;
  private TestSources.DeltaTestSource orders;

  @BeforeEach
  void startServer() throws Exception {
    restServer = new TestRestCatalogServer();
    orders = new TestSources.DeltaTestSource(Location.of(directory.resolve("orders")));
    orders.appendRow();
  }

  @AfterEach
  void stopServer() throws Exception {
    restServer.stop();
  }

  private CommandResult runIsomer(String arguments) {
    return CommandResult.runIsomer(arguments + " --rest-uri " + restServer.getUri());
  }

  private CommandResult runSync(String... options) {
    return runIsomer(
        String.join(
                " ",
                "sync",
                orders.root.toString(),
                "--to iceberg --rest-namespace lake",
                String.join(" ", options))
            .strip());
  }

  /** The entry as an engine sees it: the catalog's metadata, and the target's manifests. */
  private Table loadCatalogTable() {
    TableMetadata metadata =
        ((BaseTable) restServer.catalog.loadTable(TABLE_ID)).operations().current();
    return new BaseTable(new StaticTableOperations(metadata, STORAGE_FILE_IO), "entry");
  }

  private List<String> listPartitionDays() {
    List<String> days = new ArrayList<>();
    loadCatalogTable()
        .newScan()
        .planFiles()
        .forEach(task -> days.add(task.partition().get(0, String.class)));
    return days;
  }

  @ParameterizedTest
  @ValueSource(strings = {"--iceberg-version 2", "--iceberg-version 3"})
  void commitsEachChangeToCatalog(String versionOption) {
    runSync(versionOption)
        .assertSucceeded(
            "registered as rest:lake.orders_iceberg", "Readers need their own storage credentials");
    assertThat(listPartitionDays()).containsExactly("d1");

    orders.appendRow();
    orders.appendRow();
    orders.removePartitions(List.of("d1"));
    runSync(versionOption).assertSucceeded();
    assertThat(listPartitionDays()).containsExactlyInAnyOrder("d2", "d3");
    assertThat(loadCatalogTable().history()).hasSize(4);

    orders.addColumns(",{'name':'note','type':'string','nullable':true,'metadata':{}}");
    orders.appendRow();
    runSync(versionOption).assertSucceeded();
    assertThat(listPartitionDays()).containsExactlyInAnyOrder("d2", "d3", "d6");
    assertThat(loadCatalogTable().schema().findField("note")).isNotNull();
    assertThat(loadCatalogTable().properties().get("schema.name-mapping.default")).contains("note");
    assertThat(loadCatalogTable().properties()).containsEntry("gc.enabled", "false");
    assertThat(loadCatalogTable().snapshots().iterator().next().summary())
        .containsKey("isomer.purge-guard");
  }

  @Test
  void rebuiltTargetReplacesEntryIfCatalogSupportsOverwrite() throws IOException {
    runSync().assertSucceeded();
    String firstLocation =
        ((BaseTable) loadCatalogTable()).operations().current().metadataFileLocation();
    Files.move(directory.resolve("orders/_isomer"), directory.resolve("lost"));
    orders.appendRow();
    runSync().assertFailed("without purging");
    assertThat(restServer.requestMethods).doesNotContain("DELETE");

    restServer.supportsOverwrite = true;
    runSync().assertSucceeded();
    assertThat(listPartitionDays()).containsExactlyInAnyOrder("d1", "d2");
    assertThat(((BaseTable) loadCatalogTable()).operations().current().metadataFileLocation())
        .isNotEqualTo(firstLocation);
  }

  @Test
  void nextCommitRemovesLocationProviderFenceFromEntry() {
    runSync().assertSucceeded();
    restServer
        .catalog
        .loadTable(TABLE_ID)
        .updateProperties()
        .set("write.location-provider.impl", "missing.Class")
        .set("owner", "sales")
        .commit();
    orders.appendRow();

    runSync().assertSucceeded();

    assertThat(loadCatalogTable().properties())
        .containsKey("owner")
        .doesNotContainKey("write.location-provider.impl");
  }

  @Test
  void refusesEntryAfterExternalCommit() {
    orders = new TestSources.DeltaTestSource(Location.of(directory.resolve("empty/orders")));
    runSync().assertSucceeded();
    Table entry = restServer.catalog.loadTable(TABLE_ID);
    String manifestList = entry.currentSnapshot().manifestListLocation();
    new InMemoryFileIO()
        .addFile(manifestList, TestSources.STORAGE.readAllBytes(Location.of(manifestList)));
    entry.updateProperties().remove("commit.retry.total-timeout-ms").commit();
    entry.newFastAppend().commit();
    orders.appendRow();
    runSync().assertRefused("Another writer committed");
  }

  @Test
  void syncsSourceByCatalogName() {
    TestSources.IcebergTestSource items =
        new TestSources.IcebergTestSource(
            restServer.catalog,
            TableIdentifier.of("lake", "items"),
            Location.of(directory.resolve("i")));
    runSync().assertSucceeded();
    Isomer isomer =
        Isomer.create(
            TestSources.STORAGE,
            ProcessOptions.defaults().with("rest-uri", restServer.getUri().toString()));
    assertThat(
            isomer.findTables(
                new TableSelector("rest:lake.*", List.of(), List.of()),
                Options.defaults(),
                name -> false))
        .containsExactly("rest:lake.items");

    try (TableSync table = isomer.open("rest:lake.items", Options.to("delta"))) {
      assertThat(table.run(Progress.NONE).targets().get(0).status())
          .isEqualTo(TargetResult.Status.SYNCED);
      items.appendRow();
      TargetResult second = table.run(Progress.NONE).targets().get(0);
      assertThat(second.incremental()).isTrue();
      assertThat(second.fileCounts().sharedCount()).isEqualTo(1);
    }
    runIsomer("verify rest:lake.items --rows").assertSucceeded();
    CommandResult.runIsomer("sync rest:lake.items --to delta").assertFailed("--rest-uri");
  }

  /** Polaris vends credentials for a table's location and its write.data.path. */
  @Test
  void declaresSourceDirectoryAsDataPathOnlyOnRequest() {
    Map.Entry<String, String> dataPath = Map.entry("write.data.path", orders.root.toString());
    runSync("--rest-data-path").assertSucceeded();
    assertThat(loadCatalogTable().properties()).contains(dataPath);
    restServer.requestMethods.clear();
    runSync("--rest-data-path").assertSucceeded();
    assertThat(restServer.requestMethods).containsOnly("GET");
    runSync().assertSucceeded();
    assertThat(loadCatalogTable().properties()).doesNotContainKey(dataPath.getKey());

    orders.appendRow();
    runIsomer(
            "migrate " + orders.root + " --to iceberg --cutover --history latest --rest-data-path")
        .assertSucceeded("now names the new table");
    assertThat(loadCatalogTable().properties()).contains(dataPath);
    assertThat(listPartitionDays()).containsExactlyInAnyOrder("d1", "d2");
  }

  @Test
  void sendsTokenWithoutPrintingIt() {
    assertThat(runSync("--rest-property token=hush --json").assertSucceeded().output())
        .doesNotContain("hush");
    assertThat(restServer.authorizationHeaders).containsOnly("Bearer hush");
  }

  @Test
  void signsRequestsForGlueEndpoint() {
    S3Server.useDummyCredentials();
    runSync("--rest-property rest.auth.type=sigv4 --rest-property rest.signing-name=glue")
        .assertRefused("cannot register tables", "--glue-database");
    assertThat(restServer.requestMethods).containsOnly("GET");
    assertThat(restServer.authorizationHeaders)
        .allSatisfy(
            header ->
                assertThat(header).startsWith("AWS4-HMAC-SHA256").contains("/us-east-1/glue/"));
  }

  @Test
  void obtainsNewTokenAfterExpiry() {
    restServer.validToken = "first";
    ProcessOptions processOptions =
        ProcessOptions.defaults()
            .with("rest-uri", restServer.getUri().toString())
            .with("rest-credential", "id:secret");
    Options options = Options.to("iceberg").with("rest-namespace", "lake");
    try (Isomer isomer = Isomer.create(processOptions)) {
      for (String nextToken : List.of("second", "third", "fourth")) {
        orders.appendRow();
        assertThat(isomer.sync(orders.root.toString(), options).targets().get(0).error()).isEmpty();
        restServer.validToken = nextToken;
      }
    }
    assertThat(listPartitionDays()).hasSize(4);
    runSync("--rest-property token=first").assertFailed("Check ISOMER_REST_TOKEN");
  }

  /** The rule of Lakekeeper, and of servers on Iceberg 1.10 or older. */
  @Test
  void raisesTimestampsIfCatalogRejectsBackdatedSnapshots() throws IOException {
    setCommitTimes(Instant.now().minus(Duration.ofHours(2)));
    runSync().assertSucceeded();
    orders.appendRow();
    orders.appendRow();
    setCommitTimes(Instant.now().minus(Duration.ofHours(1)));
    List<Long> rejectedSnapshotIds = new ArrayList<>();
    restServer.commitValidator =
        (base, updated) -> {
          if (updated.currentSnapshot().timestampMillis() < base.lastUpdatedMillis() - 60_000) {
            rejectedSnapshotIds.add(updated.currentSnapshot().snapshotId());
            throw new IllegalArgumentException("Invalid snapshot timestamp");
          }
        };

    runSync().assertSucceeded();

    assertThat(rejectedSnapshotIds).hasSize(1);
    assertThat(listPartitionDays()).containsExactlyInAnyOrder("d1", "d2", "d3");
    runIsomer(
            "migrate "
                + orders.root
                + " --to iceberg --rest-namespace lake --cutover --history latest")
        .assertSucceeded("now names the new table");
  }

  private void setCommitTimes(Instant time) throws IOException {
    try (Stream<Path> files = Files.list(directory.resolve("orders/_delta_log"))) {
      for (Path file : files.toList()) {
        Files.setLastModifiedTime(file, FileTime.from(time));
      }
    }
  }

  @Test
  void replacesEntryIfCatalogRejectsEveryCommit() {
    runSync().assertSucceeded();
    orders.appendRow();
    restServer.supportsOverwrite = true;
    restServer.commitValidator =
        (base, updated) -> {
          throw new IllegalArgumentException("Invalid update");
        };

    runSync().assertSucceeded();

    assertThat(listPartitionDays()).containsExactlyInAnyOrder("d1", "d2");
  }

  /** Nessie's rule. Each change of a plain Parquet source expires the previous snapshot. */
  @Test
  void commitsSnapshotIfCatalogRejectsExpiry() throws IOException {
    List<String> rejectedCommits = new ArrayList<>();
    restServer.commitValidator =
        (base, updated) -> {
          if (!updated.snapshots().containsAll(base.snapshots())) {
            rejectedCommits.add(base.metadataFileLocation());
            throw new IllegalArgumentException(
                "Nessie does not allow external snapshot management");
          }
        };
    Path files = Files.createDirectories(directory.resolve("plain/orders"));
    for (int id = 0; id < 3; id++) {
      TestSources.writeRow(Location.of(files.resolve(id + ".parquet")), id);
      runIsomer("sync " + files + " --to iceberg --rest-namespace lake").assertSucceeded();
    }

    assertThat(rejectedCommits).isNotEmpty();
    assertThat(loadCatalogTable().newScan().planFiles()).hasSize(3);
  }
}
