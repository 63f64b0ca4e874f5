package dev.isomer.catalog.unity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.option.Secret;
import dev.isomer.spi.storage.CredentialsVendor.Access;
import dev.isomer.spi.storage.CredentialsVendor.VendedCredentials;
import dev.isomer.spi.storage.StorageCredentials;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Responses that the tests cannot obtain from a real server. Bodies use single quotes. */
class UnityResponsesTest {
  private static final Secret VENDED = new Secret("vended");

  private final Queue<Map.Entry<Integer, String>> responses = new ConcurrentLinkedQueue<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private HttpServer server;
  private UnityTable table;

  @BeforeEach
  void startServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.add(
              exchange.getRequestURI() + " " + exchange.getRequestHeaders().get("Authorization"));
          Map.Entry<Integer, String> response = responses.remove();
          byte[] body = response.getValue().replace('\'', '"').getBytes(UTF_8);
          exchange.sendResponseHeaders(response.getKey(), body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
    URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/?o=1");
    OptionValues options =
        OptionValues.NONE
            .with(UnityCatalogPlugin.SERVER_URI, uri)
            .with(UnityCatalogPlugin.TOKEN, new Secret("hush\n"));
    table = new UnityTable(new UnityClient(options), new CatalogIdentifier("unity", "c.s", "ж?'"));
  }

  @AfterEach
  void stopServer() {
    table.client().close();
    server.stop(0);
  }

  private void enqueueResponse(int status, String body) {
    responses.add(Map.entry(status, body));
  }

  private StorageCredentials fetchCredentials(boolean isCatalogManaged, String body) {
    enqueueResponse(200, body);
    VendedCredentials vended =
        new UnityCredentialsVendor(table, "id", isCatalogManaged).fetchCredentials(Access.READ);
    assertThat(vended.expiration()).contains(Instant.ofEpochMilli(7));
    return vended.credentials();
  }

  private StorageCredentials fetchFromDeltaApi(String config) {
    return fetchCredentials(
        true,
        "{'storage-credentials':[{'prefix':'p','expiration-time-ms':7,'config':{%s}}]}"
            .formatted(config));
  }

  @Test
  void parsesCredentialsOfEachStoreInBothApis() {
    assertThat(
            fetchCredentials(
                false, "{'expiration_time':7,'azure_user_delegation_sas':{'sas_token':'vended'}}"))
        .isEqualTo(fetchFromDeltaApi("'s3.access-key-id':null,'azure.sas-token':'vended'"))
        .isEqualTo(new StorageCredentials.SasToken(VENDED));
    assertThat(
            fetchCredentials(
                false, "{'expiration_time':7,'gcp_oauth_token':{'oauth_token':'vended'}}"))
        .isEqualTo(fetchFromDeltaApi("'gcs.oauth-token':'vended'"))
        .isEqualTo(new StorageCredentials.BearerToken(VENDED));
    assertThat(
            fetchFromDeltaApi(
                "'s3.access-key-id':'id','s3.secret-access-key':'key','s3.session-token':'vended'"))
        .isEqualTo(
            new StorageCredentials.AccessKey(
                new Secret("id"),
                new Secret("key"),
                Optional.of(VENDED),
                Optional.empty(),
                Optional.empty()));
    assertThat(requests)
        .endsWith(
            "/api/2.1/unity-catalog/delta/v1/catalogs/c/schemas/s/tables/%D0%B6%3F%27/credentials?operation=READ [Bearer hush]");
  }

  @Test
  void retriesThrottlingAndServerErrors() {
    enqueueResponse(429, "slow down");
    enqueueResponse(503, "<html/>");
    enqueueResponse(404, "{'error_code':'TABLE_DOES_NOT_EXIST','message':'Absent'}");

    assertThat(table.loadIfPresent()).isEmpty();
    assertThat(requests).hasSize(3);
  }

  @Test
  void errorsOmitTokenAndMalformedCredentials() {
    enqueueResponse(403, "{'error_code':403,'message':'Invalid token hush'}");
    assertThatThrownBy(table::loadIfPresent)
        .hasMessageContaining("Invalid token ***. Check ISOMER_UNITY_TOKEN");

    assertThatThrownBy(() -> fetchCredentials(false, "{'oauth_token':vended"))
        .hasMessageContaining("not JSON")
        .hasMessageNotContaining("vended")
        .hasNoCause();
  }

  @Test
  void reportsReplacedTableAndMissingDeltaApi() {
    enqueueResponse(200, "{'metadata':{'table-uuid':'new'},'latest-table-version':0}");
    assertThatThrownBy(new UnityCommitCoordinator(table, "old")::loadCommits)
        .hasMessageContaining("was replaced by another table");

    enqueueResponse(404, "Not Found");
    assertThatThrownBy(table::loadEtag).hasMessageContaining("lacks the Delta API");
  }
}
