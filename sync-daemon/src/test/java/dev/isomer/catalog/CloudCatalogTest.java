package dev.isomer.catalog;

import static dev.isomer.fixtures.CommandResult.runIsomer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.fixtures.TestSources;
import dev.isomer.testing.S3Server;
import dev.isomer.testing.TestStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Registration of targets on Azure and GCS, by the logic that all metastores share. */
class CloudCatalogTest {
  @ParameterizedTest
  @CsvSource({
    "AZURE, wasbs://lake@flat.blob.core.windows.net, az://lake",
    "GCS, gs://lake, gs://lake"
  })
  void entryKeepsSpellingAndIsOwnedInAnother(
      TestStore store, String firstRootUri, String secondRootUri, @TempDir Path directory)
      throws IOException {
    TestSources.DeltaTestSource table =
        new TestSources.DeltaTestSource(store.newDirectory(directory).resolve("orders"));
    S3Server.useDummyCredentials();
    try (FakeGlue glue = new FakeGlue()) {
      for (String rootUri : List.of(firstRootUri, secondRootUri)) {
        String root = rootUri + "/" + table.root.getKey();
        String arguments =
            " %s --to iceberg --glue-database lake --glue-endpoint %s"
                .formatted(root, glue.getEndpoint());
        table.appendRow();

        runIsomer("sync" + arguments).assertSucceeded("lake.orders_iceberg");
        runIsomer("verify --rows" + arguments).assertSucceeded();
        assertThat(glue.tables.get("orders_iceberg").at("/Parameters/metadata_location").asText())
            .startsWith(root + "/_isomer/iceberg/metadata/");
      }
    }
  }
}
