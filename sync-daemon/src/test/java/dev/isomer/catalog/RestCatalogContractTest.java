package dev.isomer.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;

class RestCatalogContractTest extends InProcessCatalogContract {
  private final TestRestCatalogServer restServer = new TestRestCatalogServer();

  RestCatalogContractTest() throws Exception {}

  @AfterEach
  void stopServer() throws Exception {
    restServer.stop();
    assertThat(restServer.purgeCount).hasValue(0);
  }

  @Override
  protected String getCatalogName() {
    return "rest";
  }

  @Override
  protected List<String> getSupportedFormats() {
    return List.of("iceberg");
  }

  @Override
  protected Map<String, String> getConnectionOptions() {
    return Map.of("rest-uri", restServer.getUri().toString());
  }

  @Override
  protected Map<String, String> getUnreachableOptions(int port) {
    return Map.of(
        "rest-uri", "http://127.0.0.1:" + port, "rest-property", "rest.client.max-retries=1");
  }

  @Override
  protected Optional<Map<String, String>> getWrongPasswordOptions() {
    restServer.validToken = "valid";
    return Optional.of(
        Map.of("rest-uri", restServer.getUri().toString(), "rest-token", WRONG_PASSWORD));
  }

  @Override
  protected long getWriteCount() {
    return restServer.requestMethods.stream().filter(method -> !method.equals("GET")).count();
  }

  @Override
  protected Runnable createSourceTable(String name, Location location) {
    return new TestSources.IcebergTestSource(
            restServer.catalog, TableIdentifier.of(getNamespace(), name), location)
        ::appendRow;
  }

  @Override
  protected boolean isValidName(String name) {
    return true;
  }
}
