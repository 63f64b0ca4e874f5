package dev.isomer.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.common.json.JsonValue;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.UUID;

/** A new schema in the server that {@code .ci/unity-tests} starts. */
final class UnitySchemaFixture {
  static final String SERVER_PROPERTY = "isomer.test.unity";
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final String serverUrl = System.getProperty(SERVER_PROPERTY);
  private final String catalog = "c" + UUID.randomUUID().toString().replace("-", "");
  final String namespace = catalog + ".lake";

  UnitySchemaFixture() {
    sendPost("catalogs", JsonValue.ofMember("name", catalog));
    sendPost("schemas", JsonValue.ofMember("name", "lake").with("catalog_name", catalog));
  }

  void createExternalTable(String name, String format, String url) {
    sendPost(
        "tables",
        JsonValue.ofMember("name", name)
            .with("catalog_name", catalog)
            .with("schema_name", "lake")
            .with("table_type", "EXTERNAL")
            .with("data_source_format", format)
            .with("columns", List.of())
            .with("storage_location", url));
  }

  /** Returns the first page of tables, with their ids and modification times. */
  List<JsonValue> listTables() {
    return send(newRequest("tables?schema_name=lake&catalog_name=" + catalog))
        .get("tables")
        .asList();
  }

  void updateTable(String name, JsonValue update) {
    String path = "delta/v1/catalogs/" + catalog + "/schemas/lake/tables/" + name;
    JsonValue tableId = send(newRequest(path)).get("metadata").get("table-uuid");
    JsonValue requirement = JsonValue.ofMember("type", "assert-table-uuid").with("uuid", tableId);
    sendPost(
        path,
        JsonValue.ofMember("requirements", List.of(requirement)).with("updates", List.of(update)));
  }

  private void sendPost(String path, JsonValue body) {
    send(
        newRequest(path)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body.toString())));
  }

  private HttpRequest.Builder newRequest(String path) {
    return HttpRequest.newBuilder(URI.create(serverUrl + "/api/2.1/unity-catalog/" + path));
  }

  private static JsonValue send(HttpRequest.Builder request) {
    HttpResponse<String> response =
        CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return JsonValue.parse(response.body());
  }
}
