package dev.isomer.catalog;

import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.testing.S3Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;

class GlueCatalogContractTest extends InProcessCatalogContract {
  private final FakeGlue glue = new FakeGlue();

  GlueCatalogContractTest() throws IOException {
    S3Server.useDummyCredentials();
  }

  @AfterEach
  void stopGlue() {
    glue.close();
  }

  @Override
  protected String getCatalogName() {
    return "glue";
  }

  @Override
  protected List<String> getSupportedFormats() {
    return List.of("iceberg", "delta", "hudi");
  }

  @Override
  protected Map<String, String> getConnectionOptions() {
    return Map.of("glue-endpoint", glue.getEndpoint().toString());
  }

  @Override
  protected Map<String, String> getUnreachableOptions(int port) {
    return Map.of("glue-endpoint", "http://127.0.0.1:" + port);
  }

  /** The credentials are not options, so the fake rejects the request's signature instead. */
  @Override
  protected Optional<Map<String, String>> getWrongPasswordOptions() {
    glue.rejectNext("GetTable", "UnrecognizedClientException");
    return Optional.of(getConnectionOptions());
  }

  @Override
  protected long getWriteCount() {
    return glue.getWriteCalls().size();
  }

  @Override
  protected Runnable createSourceTable(String name, Location location) {
    TestSources.DeltaTestSource source = new TestSources.DeltaTestSource(location);
    source.appendRow();
    try {
      glue.putTable(
          name,
          "{'Parameters':{'table_type':'delta'},'StorageDescriptor':{'Location':'%s'}}"
              .formatted(location));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return source::appendRow;
  }

  @Override
  protected boolean isValidName(String name) {
    return name.matches("[a-z0-9_]+");
  }
}
