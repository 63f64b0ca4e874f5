package dev.isomer.catalog;

import static dev.isomer.fixtures.CommandResult.runIsomer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.model.Location;
import dev.isomer.table.TableReference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableReferenceTest {
  @ParameterizedTest
  @CsvSource({
    "orders, Path, /base/orders",
    "./sales.*, Path, /base/sales.*",
    "file:///data/orders/, Path, /data/orders",
    "s3a://bucket/orders, Path, s3://bucket/orders",
    "*, PathPattern, /base/*",
    "../warehouse/*, PathPattern, /warehouse/*",
    "s3://bucket/*, PathPattern, s3://bucket/*",
    "glue:sales.orders, CatalogTable, glue:sales.orders",
    "rest:eu.sales.*, CatalogPattern, rest:eu.sales.*"
  })
  void parsesTypeAndCanonicalForm(String text, String expectedType, String expectedText) {
    TableReference reference = TableReference.parse(text, Location.of("/base"));

    assertThat(reference.getClass().getSimpleName()).isEqualTo(expectedType);
    assertThat(reference).hasToString(expectedText);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sales.*", "unknown:sales.*"})
  void rejectsNamespacePatternWithoutKnownCatalog(String pattern, @TempDir Path directory)
      throws IOException {
    // A regression would select the tables below the working directory, so nothing may be written.
    runIsomer("inspect " + pattern).assertExitCode(2, "glue:sales.*");

    Path config = directory.resolve("isomer.yaml");
    Files.writeString(config, "tables:\n  - " + pattern + "\n");
    runIsomer("inspect --config " + config).assertExitCode(2, "isomer.yaml:2", "glue:sales.*");
  }
}
