package dev.isomer.spi.format;

import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.option.OptionValues;
import java.util.List;

/** The database that holds the tables of a {@link CatalogFormatPlugin}. Thread-safe. */
public interface FormatCatalog extends AutoCloseable {
  List<String> listTableNames(String namespace);

  /** Opens the table that has this name at each poll. The caller closes it. */
  TableSource openSource(CatalogIdentifier identifier, OptionValues options);

  @Override
  void close();
}
