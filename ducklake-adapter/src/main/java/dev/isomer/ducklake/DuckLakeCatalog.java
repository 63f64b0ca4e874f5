package dev.isomer.ducklake;

import dev.isomer.common.jdbc.JdbcDatabase;
import dev.isomer.common.jdbc.JdbcUrl;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.format.FormatCatalog;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.OptionValues;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One DuckLake's catalog database. */
record DuckLakeCatalog(String address, JdbcDatabase database, PluginContext context)
    implements FormatCatalog {
  /** The coarsest resolution of file modification times. */
  private static final Duration MODIFICATION_TIME_RESOLUTION = Duration.ofSeconds(2);

  static FormatCatalog connect(String address, OptionValues options, PluginContext context) {
    JdbcUrl url = CatalogAddresses.loadJdbcUrl(address, context.storage());
    return new DuckLakeCatalog(
        address,
        new JdbcDatabase(
            options
                .get(DuckLakeFormat.PASSWORD)
                .map(secret -> url.withDefaultPassword(secret.plaintext()))
                .orElse(url),
            DuckLakeFormat.PASSWORD.getEnvironmentVariable().orElseThrow()),
        context);
  }

  @Override
  public List<String> listTableNames(String namespace) {
    return database.runQueries(
        "list the DuckLake schema " + namespace,
        session -> {
          DuckLakeSettings.load(session, address);
          return DuckLakeTable.listTableNames(session, namespace);
        });
  }

  @Override
  public TableSource openSource(CatalogIdentifier identifier, OptionValues options) {
    return new DuckLakeSource(this, identifier, options);
  }

  /**
   * Returns a value that changes with every write to a DuckDB file, so that an idle poll need not
   * take the lock that excludes writers. Empty for other databases, and just after a write.
   */
  Optional<List<Storage.FileEntry>> loadFileState() {
    if (database.getUrl().dialect() != JdbcUrl.Dialect.DUCKDB) {
      return Optional.empty();
    }
    Instant limit = context.clock().instant().minus(MODIFICATION_TIME_RESOLUTION);
    List<Storage.FileEntry> files =
        Stream.of(address, address + ".wal")
            .flatMap(file -> context.storage().stat(Location.of(file)).stream())
            .toList();
    return files.stream().allMatch(file -> file.lastModified().isBefore(limit))
        ? Optional.of(files)
        : Optional.empty();
  }

  @Override
  public void close() {
    database.close();
  }
}
