package dev.isomer.catalog.hive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.model.Location;
import dev.isomer.spi.option.OptionValues;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No test here connects: a catalog opens its first connection at its first request. */
class HiveOptionsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "localhost:9083",
        "http://localhost",
        "thrift://user:s3cret@localhost",
        "thrift://localhost:99999",
        "thrift://localhost,"
      })
  void rejectsMalformedUriWithoutRepeatingIt(String uri) {
    assertThatThrownBy(
            () -> HiveCatalog.connect(OptionValues.NONE.with(HiveCatalogPlugin.URI, uri)))
        .hasMessageContaining("thrift://HOST:PORT")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void namesMissingOption() {
    assertThatThrownBy(() -> HiveCatalog.connect(OptionValues.NONE))
        .hasMessageContaining("--hive-uri");
    OptionValues keytab = OptionValues.NONE.with(HiveCatalogPlugin.KEYTAB, Location.of("/keytab"));
    assertThatThrownBy(() -> KerberosLogin.fromOptions(keytab))
        .hasMessageContaining("--hive-principal");
    assertThatThrownBy(
            () -> KerberosLogin.fromOptions(keytab.with(HiveCatalogPlugin.PRINCIPAL, "hive/_HOST")))
        .hasMessageContaining("--hive-client-principal");
  }

  @ParameterizedTest
  @CsvSource({
    "/lake/a b, hdfs://node/db, file:/lake/a b",
    "s3://lake/t, hdfs://node/db, s3a://lake/t",
    "s3://lake/t, s3a://lake/db, s3a://lake/t",
    "s3://lake/t, s3://lake/db, s3://lake/t"
  })
  void formatsLocationWithSchemeOfDatabase(String location, String database, String expected) {
    assertThat(HiveLocations.formatLocation(Location.of(location), () -> database))
        .isEqualTo(expected);
    assertThat(HiveLocations.isSameLocation(expected, Location.of(location))).isTrue();
  }
}
