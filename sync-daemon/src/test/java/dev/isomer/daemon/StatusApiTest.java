package dev.isomer.daemon;

import static dev.isomer.fixtures.AsyncAssertions.waitUntil;
import static dev.isomer.fixtures.CommandResult.runIsomer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.isomer.daemon.http.DaemonHttpServer;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.IsomerException;
import dev.isomer.table.Options;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatusApiTest extends DaemonFixture {
  private JsonNode fetchJson(String path) throws Exception {
    return new ObjectMapper().readTree(sendRequest("GET", path, "").body());
  }

  private List<String> fetchTableNames(String query) throws Exception {
    return fetchJson("/api/status?" + query).get("tables").findValuesAsText("table").stream()
        .map(name -> name.substring(directory.toString().length() + 1))
        .toList();
  }

  @Test
  void searchIsNormalizedAndPagesCoverAllTables() throws Exception {
    String decomposedName = "cafe\u0301";
    List.of("a", "b", decomposedName, "d").forEach(this::createTable);
    daemon.start(createTableConfigs(LONG_INTERVAL, "iceberg"));
    waitUntil(() -> assertThat(getStatus().current()).isEqualTo(4));

    assertThat(fetchTableNames("search=" + URLEncoder.encode("  CAF\u00c9 ", UTF_8)))
        .containsExactly(decomposedName);
    assertThat(fetchTableNames("sort=name&limit=3")).containsExactly("a", "b", decomposedName);
    assertThat(fetchTableNames("sort=name&limit=3&offset=3")).containsExactly("d");
    assertThat(fetchJson("/api/status?offset=9").get("matching").asInt()).isEqualTo(4);
    for (String query : List.of("offset=-1", "limit=-1", "sort=size")) {
      assertThat(sendRequest("GET", "/api/status?" + query, "").statusCode())
          .as(query)
          .isEqualTo(400);
    }
  }

  @Test
  void eachTargetHasItsOwnErrorAndRemedy() throws Exception {
    TestSources.DeltaTestSource table = createTable("t");
    table.addColumns(",{'name':'unit price','type':'long','nullable':true,'metadata':{}}");
    Path managedDirectory = Files.createDirectories(directory.resolve("t/_isomer"));
    Files.writeString(managedDirectory.resolve("iceberg"), "a file instead of a directory");
    daemon.start(
        List.of(createTableConfig(table.root, LONG_INTERVAL, Options.to("hudi", "iceberg"))));
    awaitTables("t failed [null, null]");

    JsonNode status = fetchJson("/api/table?table=" + table.root);
    assertThat(status.at("/targets/0/error/problem").asText()).contains("unit price");
    assertThat(status.at("/targets/0/error/code").asText()).isEqualTo("refused");
    assertThat(status.at("/targets/0/error/retryable").asText()).isEqualTo("false");
    assertThat(status.at("/targets/1/error/problem").asText()).contains("_isomer");
    assertThat(status.at("/targets/1/error/remedy").asText()).isNotEmpty();
    assertThat(sendRequest("GET", "/api/table?table=t", "").statusCode()).isEqualTo(404);
    runIsomer("status --url " + httpServer.getUrl()).assertSucceeded("  hudi: ", "  iceberg: ");
  }

  @Test
  void addressInUseIsReportedWithItsCause() {
    URI url = URI.create(httpServer.getUrl());

    assertThatThrownBy(
            () -> new DaemonHttpServer(daemon, createServerSettings(url.getPort(), LOAD_TIMEOUT)))
        .isInstanceOf(IsomerException.class)
        .hasMessageContaining("Address already in use");
  }
}
