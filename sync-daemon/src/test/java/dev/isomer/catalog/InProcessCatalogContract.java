package dev.isomer.catalog;

import dev.isomer.app.Main;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.testing.CatalogContract;
import java.io.PrintWriter;

/**
 * Runs {@link CatalogContract} against the product in this JVM. A subclass supplies the catalog.
 */
public abstract class InProcessCatalogContract extends CatalogContract {
  @Override
  protected Storage getStorage() {
    return TestSources.STORAGE;
  }

  @Override
  protected void writeDataFile(Location file, long id) {
    TestSources.writeRow(file, id);
  }

  @Override
  protected int runMain(String[] arguments, PrintWriter output) {
    return Main.run(arguments, output, output);
  }
}
