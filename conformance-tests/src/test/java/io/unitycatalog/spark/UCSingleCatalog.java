package io.unitycatalog.spark;

import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.delta.catalog.DeltaCatalog;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Takes the place of Unity Catalog's Spark connector. Delta Spark contains the client that loads,
 * creates and commits Delta tables, and enables it for a catalog class with this name.
 */
public class UCSingleCatalog extends DeltaCatalog {
  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    setDelegateCatalog(new EmptyCatalog(name));
    super.initialize(name, options);
  }

  /** Holds no table, so every table that Spark finds was resolved by the server. */
  private record EmptyCatalog(String name) implements TableCatalog {
    @Override
    public void initialize(String catalogName, CaseInsensitiveStringMap options) {}

    @Override
    public Identifier[] listTables(String[] namespace) {
      return new Identifier[0];
    }

    @Override
    public Table loadTable(Identifier identifier) throws NoSuchTableException {
      throw new NoSuchTableException(identifier);
    }

    @Override
    public Table alterTable(Identifier identifier, TableChange... changes) {
      throw new UnsupportedOperationException("Delta Spark did not alter " + identifier);
    }

    @Override
    public boolean dropTable(Identifier identifier) {
      return false;
    }

    @Override
    public void renameTable(Identifier oldIdentifier, Identifier newIdentifier) {
      throw new UnsupportedOperationException("Delta Spark did not rename " + oldIdentifier);
    }
  }
}
