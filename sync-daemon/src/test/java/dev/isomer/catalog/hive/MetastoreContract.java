package dev.isomer.catalog.hive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.catalog.InProcessCatalogContract;
import dev.isomer.catalog.hive.FieldIds.Column;
import dev.isomer.catalog.hive.FieldIds.Descriptor;
import dev.isomer.catalog.hive.FieldIds.Partition;
import dev.isomer.catalog.hive.FieldIds.Table;
import dev.isomer.common.hive.HiveParameters;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.StorageFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The catalog contract, and what is specific to a metastore, against a server on loopback. */
abstract class MetastoreContract extends InProcessCatalogContract {
  private final String database = "db_" + UUID.randomUUID().toString().replace('-', '_');
  private final RecordingProxy proxy;
  private final MetastoreClient client;
  private final boolean supportsConditionalAlter;
  @TempDir Path tableDirectory;

  MetastoreContract(int port, boolean supportsConditionalAlter) {
    this.proxy = new RecordingProxy(port);
    this.client = new MetastoreClient("thrift://127.0.0.1:" + port, Optional.empty());
    this.supportsConditionalAlter = supportsConditionalAlter;
  }

  @BeforeEach
  void createDatabase() {
    client.call(MetastoreMethod.of("create_database"), ThriftStruct.of(database));
  }

  @AfterEach
  void closeConnections() throws IOException {
    client.close();
    proxy.close();
  }

  @Override
  protected String getCatalogName() {
    return "hive";
  }

  @Override
  protected List<String> getSupportedFormats() {
    return List.of("iceberg", "delta", "hudi");
  }

  @Override
  protected String getNamespace() {
    return database;
  }

  @Override
  protected Map<String, String> getConnectionOptions() {
    return Map.of("hive-uri", proxy.getUri());
  }

  @Override
  protected Map<String, String> getUnreachableOptions(int port) {
    return Map.of("hive-uri", "thrift://127.0.0.1:" + port);
  }

  /** This server has no authentication, so the client's own login fails. */
  @Override
  protected Optional<Map<String, String>> getWrongPasswordOptions() {
    return Optional.of(
        Map.of(
            "hive-uri",
            proxy.getUri(),
            "hive-principal",
            "hive/localhost@EXAMPLE.COM",
            "hive-client-principal",
            "isomer@EXAMPLE.COM",
            "hive-keytab",
            HiveMetastoreServerTest.resolveKerberosFile("stale.keytab")));
  }

  @Override
  protected long getWriteCount() {
    return proxy.getWriteCount();
  }

  @Override
  protected Runnable createSourceTable(String name, Location location) {
    TestSources.DeltaTestSource source = new TestSources.DeltaTestSource(location);
    source.appendRow();
    createTable(name, location, Map.of("spark.sql.sources.provider", "delta"));
    return source::appendRow;
  }

  @Override
  protected boolean isValidName(String name) {
    return name.matches("\\w+");
  }

  private HiveTable getTable(String name) {
    return new HiveTable(client, new CatalogIdentifier("hive", database, name));
  }

  private ThriftStruct loadTable(String name) {
    return getTable(name).loadIfPresent().orElseThrow();
  }

  private ThriftStruct createTable(
      String name, Location location, Map<String, String> parameters, String... partitionKeys) {
    ThriftStruct descriptor =
        ThriftStruct.of(
                ThriftStruct.toStructList(List.of(ThriftStruct.of("id", "bigint"))),
                "file:" + location,
                StorageFormat.PARQUET_INPUT_FORMAT)
            .with(Descriptor.SERDE, ThriftStruct.of(name, StorageFormat.PARQUET_SERDE));
    List<ThriftStruct> keys =
        Stream.of(partitionKeys).map(key -> ThriftStruct.of(key, "string")).toList();
    getTable(name)
        .create(
            ThriftStruct.of(name, database)
                .with(Table.TYPE, "EXTERNAL_TABLE")
                .with(Table.DESCRIPTOR, descriptor)
                .with(Table.PARTITION_KEYS, ThriftStruct.toStructList(keys))
                .withStringMap(
                    Table.PARAMETERS,
                    HiveParameters.mergeOverrides(parameters, Map.of("EXTERNAL", "TRUE"))));
    return loadTable(name);
  }

  /** Takes no lock. */
  private void setParameter(String name, String key, String value) {
    ThriftStruct table = loadTable(name);
    Map<String, String> parameters = table.getStringMap(Table.PARAMETERS);
    parameters.put(key, value);
    client.call(
        MetastoreMethod.ALTER_TABLE,
        database,
        name,
        table.withStringMap(Table.PARAMETERS, parameters));
  }

  private Location resolvePath(String path) {
    return Location.of(tableDirectory).resolve(path);
  }

  private String register(int expectedExitCode, Location source, String format) {
    return runConnected(
        expectedExitCode, "sync", source.toString(), "--to", format, "--hive-database", database);
  }

  private List<String> loadColumnNames(String table) {
    return loadTable(table).getStruct(Table.DESCRIPTOR).getStructs(Descriptor.COLUMNS).stream()
        .map(column -> column.getString(Column.NAME))
        .toList();
  }

  private static String formatField(String name, String typeJson) {
    return ",{'name':'%s','type':%s,'nullable':true,'metadata':{'comment':'%s'}}"
        .formatted(name, typeJson, "é".repeat(300));
  }

  @Test
  void registersSchemasThatMetastoreRejects() {
    TestSources.DeltaTestSource source = new TestSources.DeltaTestSource(resolvePath("orders"));
    source.appendRow();
    String wideStruct =
        IntStream.range(0, 200)
            .mapToObj(index -> formatField("member_" + index, "'long'"))
            .reduce("", String::concat);
    String lastFields =
        formatField("Placed", "'date'")
            + formatField("größe", "'long'")
            + formatField("wide", "{'type':'struct','fields':[" + wideStruct.substring(1) + "]}");
    source.addColumns(formatField("paid", "'boolean'") + lastFields);
    register(0, source.root, "iceberg");
    assertThat(loadColumnNames("orders_iceberg")).containsExactly("day", "id", "paid", "placed");

    // The third column changes from boolean to date.
    source.addColumns(lastFields);
    register(0, source.root, "iceberg");
    assertThat(loadColumnNames("orders_iceberg")).containsExactly("day", "id", "placed");
    long writeCount = getWriteCount();
    register(0, source.root, "iceberg");
    assertThat(getWriteCount()).isEqualTo(writeCount);
  }

  @Test
  void followsPartitionsAndPartitionKeysOfHudiTarget() {
    Location root = resolvePath("orders");
    List<Location> files = new ArrayList<>();
    for (String directory : List.of("day=a b%2Fc", "day=y", "day=x")) {
      files.add(root.resolve(directory + "/rows.parquet"));
      writeDataFile(files.get(files.size() - 1), 1);
    }
    HivePartitions partitions = new HivePartitions(getTable("orders_hudi"));
    register(0, root, "hudi");
    getStorage().deleteFiles(List.of(files.remove(2)));
    register(0, root, "hudi");
    assertThat(partitions.loadLocations(StorageFormat.PARQUET_SERDE))
        .containsOnlyKeys(List.of("a b/c"), List.of("y"));
    assertThat(files).allMatch(file -> getStorage().stat(file).isPresent());

    getStorage().deleteFiles(files);
    writeDataFile(root.resolve("year=2027/month=1/rows.parquet"), 1);
    runConnected(0, "sync", root.toString(), "--to", "hudi", "--rebuild");
    assertThat(partitions.loadLocations(StorageFormat.PARQUET_SERDE))
        .containsOnlyKeys(List.of("2027", "1"));
  }

  @Test
  void cutoverOfPartitionedHiveTableIsReverted() {
    ThriftStruct created = createTable("events", resolvePath("events"), Map.of("team", "a"), "day");
    writeDataFile(resolvePath("events/custom/rows"), 1);
    new HivePartitions(getTable("events"))
        .syncLocations(created, Map.of(List.of("d1"), resolvePath("events/custom")));
    String source = "hive:" + database + ".events";

    for (String format : List.of("iceberg", "delta")) {
      runConnected(0, "migrate", source, "--to", format, "--cutover", "--writers-stopped");
      assertThat(loadTable("events").getStringMap(Table.PARAMETERS))
          .containsEntry("team", "a")
          .hasEntrySatisfying("table_type", type -> assertThat(type).isEqualToIgnoringCase(format));
      assertThat(loadPartitionInputFormat("events")).endsWith(".FileInputFormat");

      runConnected(0, "migrate", source, "--to", format, "--undo-cutover");
      assertThat(loadTable("events").getStruct(Table.DESCRIPTOR))
          .isEqualTo(created.getStruct(Table.DESCRIPTOR));
      assertThat(loadPartitionInputFormat("events")).isEqualTo(StorageFormat.PARQUET_INPUT_FORMAT);
      runConnected(0, "verify", source, "--to", format, "--rows");
    }
  }

  private String loadPartitionInputFormat(String table) {
    return client
        .call(
            MetastoreMethod.GET_PARTITIONS,
            database,
            table,
            ThriftStruct.toStringList(List.of("day=d1")))
        .getStructs(MetastoreConnection.RETURN_VALUE)
        .get(0)
        .getStruct(Partition.DESCRIPTOR)
        .getString(Descriptor.INPUT_FORMAT);
  }

  @Test
  void waitsForLockAndExpiresThatOfKilledProcess() {
    createTable("orders", resolvePath("orders"), Map.of());
    HiveTableLock lock = new HiveTableLock(getTable("orders"), Duration.ofSeconds(6));
    assertThat(lock.requestLock()).isPresent();
    long startNanos = System.nanoTime();
    lock.runLocked(isLocked -> assertThat(isLocked).isTrue());
    assertThat(Duration.ofNanos(System.nanoTime() - startNanos))
        .isGreaterThan(Duration.ofSeconds(1));
    assertThat(
            client
                .callForStruct(MetastoreMethod.SHOW_LOCKS, ThriftStruct.of(database))
                .getStructs(1))
        .isEmpty();
  }

  /** The engine takes no lock where the metastore checks the condition of an alter. */
  @Test
  void refusesEngineCommitThatRacesWithUpdate() {
    TestSources.DeltaTestSource source = new TestSources.DeltaTestSource(resolvePath("orders"));
    source.appendRow();
    register(0, source.root, "iceberg");
    String engineFile = resolvePath("engine.metadata.json").toString();
    if (supportsConditionalAlter) {
      setParameter("orders_iceberg", HiveTable.LOCK_ENABLED_KEY, "false");
    }
    proxy.runBeforeNextCall(
        supportsConditionalAlter ? MetastoreMethod.ALTER_TABLE : MetastoreMethod.LOCK,
        () -> setParameter("orders_iceberg", "metadata_location", engineFile));
    source.appendRow();
    assertThat(register(3, source.root, "iceberg")).contains("Another writer committed");
    assertThat(loadTable("orders_iceberg").getStringMap(Table.PARAMETERS))
        .containsEntry("metadata_location", engineFile);
  }

  @Test
  void reconnectsAndNamesMissingDatabase() throws IOException {
    RecordingProxy stoppedReplica = new RecordingProxy(0);
    stoppedReplica.close();
    try (MetastoreClient replicated =
        new MetastoreClient(stoppedReplica.getUri() + "," + proxy.getUri(), Optional.empty())) {
      assertThat(new HiveDatabase(replicated, database).loadTables()).isEmpty();
      proxy.closeConnections();
      assertThatThrownBy(new HiveDatabase(replicated, "o'x\"; --заказы")::loadTables)
          .hasMessageContaining("has no database o'x\"; --заказы");
    }
    writeDataFile(resolvePath("orders/rows.parquet"), 1);
    assertThat(
            runConnected(
                1,
                "sync",
                resolvePath("orders").toString(),
                "--to",
                "delta",
                "--hive-database",
                "absent"))
        .contains("has no database absent");
  }
}
