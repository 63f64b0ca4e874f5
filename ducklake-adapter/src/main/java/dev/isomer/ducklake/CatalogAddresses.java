package dev.isomer.ducklake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.jdbc.JdbcUrl;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The address of a catalog: the absolute path of a DuckDB or SQLite file, or a PostgreSQL URL. */
final class CatalogAddresses {
  private static final byte[] SQLITE_MAGIC = "SQLite format 3\0".getBytes(UTF_8);
  private static final byte[] DUCKDB_MAGIC = "DUCK".getBytes(UTF_8);
  private static final int DUCKDB_MAGIC_OFFSET = 8;
  private static final String REMEDY =
      "Give a local DuckDB or SQLite file, or jdbc:postgresql://HOST/DATABASE?user=NAME with the password in ISOMER_DUCKLAKE_PASSWORD.";

  private CatalogAddresses() {}

  /** No error quotes {@code address}, which may contain a password. */
  static String resolveAddress(String address, Location baseDirectory) {
    if (address.startsWith(JdbcUrl.Dialect.POSTGRESQL.getUrlPrefix())) {
      if (!parseServerUrl(address).secrets().isEmpty()) {
        throw new IsomerException(
            "The address of a DuckLake catalog must not hold a password, since table names are printed and stored.",
            REMEDY);
      }
      return address;
    }
    String path = address.replaceFirst("^(jdbc:)?(sqlite|duckdb):", "");
    // A driver would read what follows ? or ; as its settings.
    if (path.isEmpty() || path.matches("(?s)(?!file:)\\w+:.*|.*[?;].*")) {
      throw new IsomerException("The address of the DuckLake catalog is not supported.", REMEDY);
    }
    return (Location.isAbsolute(path) ? Location.of(path) : baseDirectory.resolve(path)).toString();
  }

  private static JdbcUrl parseServerUrl(String address) {
    try {
      return JdbcUrl.parse(address, List.of(JdbcUrl.Dialect.POSTGRESQL));
    } catch (IllegalArgumentException e) {
      throw new IsomerException("Invalid DuckLake catalog: " + e.getMessage() + ".", REMEDY);
    }
  }

  static Optional<Location> findFile(String address) {
    return address.startsWith("/") ? Optional.of(Location.of(address)) : Optional.empty();
  }

  /** A file's header, not its name, tells its database. */
  static JdbcUrl loadJdbcUrl(String address, Storage storage) {
    Location file = findFile(address).orElse(null);
    if (file == null) {
      return parseServerUrl(address);
    }
    long size =
        storage
            .stat(file)
            .orElseThrow(
                () ->
                    new IsomerException(
                        ErrorCode.TABLE_NOT_FOUND,
                        "There is no DuckLake catalog at " + file + ".",
                        REMEDY))
            .size();
    byte[] header = new byte[SQLITE_MAGIC.length];
    if (size >= header.length) {
      header = storage.readRange(file, 0, header.length);
    }
    boolean isSqlite = Arrays.equals(header, SQLITE_MAGIC);
    int magicEnd = DUCKDB_MAGIC_OFFSET + DUCKDB_MAGIC.length;
    if (!isSqlite
        && !Arrays.equals(
            Arrays.copyOfRange(header, DUCKDB_MAGIC_OFFSET, magicEnd), DUCKDB_MAGIC)) {
      throw new IsomerException(file + " is neither a DuckDB nor a SQLite database.", REMEDY);
    }
    JdbcUrl.Dialect dialect = isSqlite ? JdbcUrl.Dialect.SQLITE : JdbcUrl.Dialect.DUCKDB;
    return new JdbcUrl(dialect, dialect.getUrlPrefix() + file, Map.of());
  }
}
