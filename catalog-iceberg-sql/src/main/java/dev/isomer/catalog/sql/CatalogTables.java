package dev.isomer.catalog.sql;

import dev.isomer.common.jdbc.JdbcDatabase;
import dev.isomer.common.jdbc.JdbcUrl;
import dev.isomer.common.jdbc.SqlSession;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.option.OptionValues;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * The rows of one catalog in {@code iceberg_tables}. It works with and without the column {@code
 * iceberg_type}, and never changes the database's schema.
 */
final class CatalogTables implements AutoCloseable {
  private static final String IN_NAMESPACE = " WHERE catalog_name = ? AND table_namespace = ?";
  private static final String IS_UNCHANGED =
      IN_NAMESPACE + " AND table_name = ? AND metadata_location = ?";
  private static final String SELECT_NAMESPACES =
      "SELECT catalog_name, table_namespace AS namespace FROM iceberg_tables"
          + " UNION SELECT catalog_name, namespace FROM iceberg_namespace_properties";

  /**
   * An entry. The locations are spelled as stored, since an update must match that text.
   *
   * @param metadataLocation empty for a view
   */
  record Row(
      CatalogIdentifier identifier,
      Optional<String> metadataLocation,
      Optional<String> previousMetadataLocation) {
    Optional<Location> findMetadataFile() {
      return metadataLocation.map(Location::of);
    }
  }

  private final JdbcDatabase database;
  private final String catalogName;

  private CatalogTables(JdbcDatabase database, String catalogName) {
    this.database = database;
    this.catalogName = catalogName;
  }

  static CatalogTables connect(OptionValues options) {
    JdbcDatabase database =
        new JdbcDatabase(
            parseUrl(options), SqlCatalogPlugin.PASSWORD.getEnvironmentVariable().orElseThrow());
    try {
      return new CatalogTables(
          database, resolveCatalogName(database, options.get(SqlCatalogPlugin.CATALOG_NAME)));
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
  }

  private static JdbcUrl parseUrl(OptionValues options) {
    String text =
        options
            .get(SqlCatalogPlugin.URI)
            .orElseThrow(
                () ->
                    new IsomerException(
                        "No Iceberg SQL catalog is set.", "Give its JDBC URL with --sql-uri."));
    try {
      JdbcUrl url =
          JdbcUrl.parse(text, List.of(JdbcUrl.Dialect.SQLITE, JdbcUrl.Dialect.POSTGRESQL));
      return options
          .get(SqlCatalogPlugin.PASSWORD)
          .map(secret -> url.withDefaultPassword(secret.plaintext()))
          .orElse(url);
    } catch (IllegalArgumentException e) {
      throw new IsomerException(
          "Invalid value for --sql-uri: " + e.getMessage() + ".",
          "Correct it. A password can be given in ISOMER_SQL_PASSWORD.");
    }
  }

  /** An engine sees only the rows with its own catalog name, so the name is never made up. */
  private static String resolveCatalogName(JdbcDatabase database, Optional<String> requested) {
    List<String> names =
        database.runQueries(
            "list the Iceberg catalogs",
            session ->
                session.queryRows(
                    "SELECT DISTINCT catalog_name FROM (" + SELECT_NAMESPACES + ") n ORDER BY 1",
                    row -> row.getString(1)));
    if (requested.isPresent() ? names.contains(requested.get()) : names.size() == 1) {
      return requested.orElseGet(() -> names.get(0));
    } else if (names.isEmpty()) {
      throw new IsomerException(
          database.getUrl() + " has no namespace.",
          "Create one with the engine that reads the catalog. Isomer creates no namespaces.");
    }
    throw new IsomerException(
        database.getUrl()
            + " holds the catalogs "
            + names
            + requested.map(name -> ", but not '" + name + "'.").orElse("."),
        "Give one of them as --sql-catalog.");
  }

  Optional<Row> loadRow(CatalogIdentifier identifier) {
    return database
        .runQueries(
            "look up " + identifier,
            session ->
                session.queryRows(
                    "SELECT * FROM iceberg_tables" + IN_NAMESPACE + " AND table_name = ?",
                    CatalogTables::toRow,
                    catalogName,
                    identifier.namespace(),
                    identifier.table()))
        .stream()
        .findFirst();
  }

  List<Row> listRows(String namespace) {
    List<Row> rows =
        database.runQueries(
            "list the namespace " + namespace,
            session ->
                session.queryRows(
                    "SELECT * FROM iceberg_tables" + IN_NAMESPACE + " ORDER BY table_name",
                    CatalogTables::toRow,
                    catalogName,
                    namespace));
    if (rows.isEmpty()) {
      requireNamespace(namespace);
    }
    return rows;
  }

  private static Row toRow(ResultSet row) throws SQLException {
    boolean isView = "VIEW".equals(SqlSession.findString(row, "iceberg_type"));
    return new Row(
        new CatalogIdentifier(
            SqlCatalogPlugin.NAME, row.getString("table_namespace"), row.getString("table_name")),
        Optional.ofNullable(isView ? null : row.getString("metadata_location")),
        Optional.ofNullable(row.getString("previous_metadata_location")));
  }

  /** As in Iceberg's own clients, a namespace also exists if it has a table or a child. */
  private void requireNamespace(String namespace) {
    List<String> namespaces =
        database.runQueries(
            "list the namespaces",
            session ->
                session.queryRows(
                    "SELECT namespace FROM (" + SELECT_NAMESPACES + ") n WHERE catalog_name = ?",
                    row -> row.getString(1),
                    catalogName));
    if (namespaces.stream().noneMatch(name -> (name + ".").startsWith(namespace + "."))) {
      throw new IsomerException(
          "The catalog '%s' in %s has no namespace '%s'."
              .formatted(catalogName, database.getUrl(), namespace),
          "Check the name. Isomer creates no namespaces.");
    }
  }

  /** Returns false if the name is taken. A null {@code iceberg_type} means a table. */
  boolean insertRow(CatalogIdentifier identifier, Location metadataFile) {
    requireNamespace(identifier.namespace());
    return database.runUpdate(
            "register " + identifier,
            "INSERT INTO iceberg_tables (catalog_name, table_namespace, table_name, metadata_location)"
                + " VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            catalogName,
            identifier.namespace(),
            identifier.table(),
            metadataFile.toString())
        > 0;
  }

  /** Returns false if the entry is no longer {@code expected}. */
  boolean updateRow(Row expected, String metadataLocation) {
    return database.runUpdate(
            "update " + expected.identifier(),
            "UPDATE iceberg_tables SET previous_metadata_location = metadata_location, metadata_location = ?"
                + IS_UNCHANGED,
            metadataLocation,
            catalogName,
            expected.identifier().namespace(),
            expected.identifier().table(),
            expected.metadataLocation().orElseThrow())
        > 0;
  }

  /** Returns false if the entry is no longer {@code expected}. */
  boolean deleteRow(Row expected) {
    return database.runUpdate(
            "drop " + expected.identifier(),
            "DELETE FROM iceberg_tables" + IS_UNCHANGED,
            catalogName,
            expected.identifier().namespace(),
            expected.identifier().table(),
            expected.metadataLocation().orElseThrow())
        > 0;
  }

  @Override
  public void close() {
    database.close();
  }
}
