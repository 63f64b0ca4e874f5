package dev.isomer.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.common.json.JsonValue;
import dev.isomer.fixtures.CommandResult;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.testing.S3Server;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.S3Client;

@EnabledIfSystemProperty(named = UnitySchemaFixture.SERVER_PROPERTY, matches = ".+")
class UnityServerContractTest extends InProcessCatalogContract {
  private final UnitySchemaFixture schema = new UnitySchemaFixture();

  @Override
  protected String getCatalogName() {
    return "unity";
  }

  @Override
  protected List<String> getSupportedFormats() {
    return List.of("delta");
  }

  @Override
  protected String getNamespace() {
    return schema.namespace;
  }

  @Override
  protected Map<String, String> getConnectionOptions() {
    return Map.of("unity-uri", schema.serverUrl);
  }

  @Override
  protected Map<String, String> getUnreachableOptions(int port) {
    return Map.of("unity-uri", "http://127.0.0.1:" + port);
  }

  @Override
  protected Optional<Map<String, String>> getWrongPasswordOptions() {
    String securedUrl = System.getProperty(UnitySchemaFixture.SERVER_PROPERTY + ".secured");
    return Optional.of(Map.of("unity-uri", securedUrl, "unity-token", WRONG_PASSWORD));
  }

  @Override
  protected long getWriteCount() {
    return schema.listTables().stream()
        .map(table -> table.get("table_id").asText() + table.get("updated_at").asLong())
        .toList()
        .hashCode();
  }

  @Override
  protected Runnable createSourceTable(String name, Location location) {
    TestSources.DeltaTestSource source = new TestSources.DeltaTestSource(location);
    source.appendRow();
    schema.createExternalTable(name, "DELTA", Path.of(location.toString()).toUri().toString());
    return source::appendRow;
  }

  @Override
  protected boolean isValidName(String name) {
    return name.matches("[\\w@-]+");
  }

  @Test
  void listsDeltaSourcesOnEveryPage(@TempDir Path directory) {
    for (int index = 0; index < 60; index++) {
      schema.createExternalTable("files" + index, "PARQUET", "file://" + directory + "/" + index);
    }
    createSourceTable("orders", Location.of(directory.resolve("a b%20c")));

    assertThat(runConnected(0, "sync", "unity:" + schema.namespace + ".*", "--to", "iceberg"))
        .contains("unity:" + schema.namespace + ".orders")
        .doesNotContain(".files");
    assertThat(runConnected(1, "inspect", "unity:" + schema.namespace + ".files0"))
        .contains("not registered as a table in a supported format");
  }

  @Test
  void updatesColumnsAndKeepsEntryIdAndComments(@TempDir Path directory) {
    TestSources.writeRow(Location.of(directory.resolve("orders/day=a/rows.parquet")), 1);
    String root = directory.resolve("orders").toString();
    String schemaOption = "--unity-schema=" + schema.namespace;
    runConnected(0, "sync", root, "--to=delta", "--symlink-manifest", schemaOption);
    String tableId = schema.listTables().get(0).get("table_id").asText();
    String columns =
        "{'type':'struct','fields':[{'name':'day','type':'string','nullable':true,'metadata':{'comment':'Local'}}]}";
    schema.updateTable(
        "orders_delta",
        JsonValue.ofMember("action", "set-columns")
            .with("columns", JsonValue.parse(columns.replace('\'', '"'))));

    runConnected(0, "sync", root);

    assertThat(schema.listTables()).hasSize(1);
    JsonValue table = schema.listTables().get(0);
    assertThat(table.get("table_id").asText()).isEqualTo(tableId);
    assertThat(
            table.get("columns").asList().stream()
                .sorted(Comparator.comparing(column -> column.get("position").asInt())))
        .map(
            column ->
                "%s %s %s %s"
                    .formatted(
                        column.get("name").asText(),
                        column.get("type_text").asText(),
                        column.get("partition_index"),
                        column.get("comment")))
        .containsExactly("id bigint null null", "day string 0 \"Local\"");
  }

  @Test
  void syncsSourceOnS3WithOnlyVendedCredentials(@TempDir Path home) throws Exception {
    // The bucket for which the server has credentials. S3Server starts before the client is built.
    Location root = Location.of("s3://vended").resolve(S3Server.newDirectory().getName());
    try (S3Client client = S3Client.builder().forcePathStyle(true).build()) {
      client.createBucket(request -> request.bucket(root.getBucket()));
    }
    new TestSources.DeltaTestSource(root).appendRow();
    schema.createExternalTable("orders", "DELTA", root.toString());
    Map<String, String> environment =
        Map.of(
            "AWS_REGION",
            "us-east-1",
            "AWS_ENDPOINT_URL_S3",
            System.getProperty("aws.endpointUrlS3"));
    String sync =
        "sync unity:%s.orders --to iceberg --unity-uri %s"
            .formatted(schema.namespace, schema.serverUrl);

    IsolatedProcess.runIsomer(home, environment, sync + " --no-vended-credentials")
        .assertFailed("no AWS credentials");
    assertThat(
            IsolatedProcess.runIsomer(home, environment, sync).assertSucceeded("synced").output())
        .doesNotContain(S3Server.SECRET, "dummy-session-token");
  }

  @Test
  void reportsMissingSchemaAndWrongAddress(@TempDir Path directory) {
    TestSources.writeRow(Location.of(directory.resolve("rows.parquet")), 1);
    String root = directory.toString();

    assertThat(runConnected(1, "sync", root, "--to=delta", "--unity-schema=absent.lake"))
        .contains("creates no catalogs or schemas");
    assertThat(runConnected(1, "sync", root, "--to=delta", "--unity-schema=lake"))
        .contains("CATALOG.SCHEMA");
    CommandResult.runIsomer("inspect unity:a.b.c --unity-uri " + schema.serverUrl + "/other")
        .assertFailed("Check --unity-uri");
  }
}
