package dev.isomer.spi.catalog.metastore;

import dev.isomer.model.Location;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.MetadataFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The operations on one target's entry that {@link MetastoreRegistrar} needs from a catalog. A
 * write that conflicts with another throws an exception of the catalog's choice.
 *
 * @param <S> a stored table, as the catalog returns it
 * @param <D> a table definition, as the catalog accepts it; immutable, and compared by value
 */
public interface MetastoreEntry<S, D> {
  CatalogIdentifier getIdentifier();

  /** Completes the sentence "Remove the entry ...". */
  String describeRemoval();

  Optional<S> loadIfPresent();

  D toDefinition(S table);

  D createEmptyDefinition();

  Map<String, String> getParameters(D definition);

  D withParameters(D definition, Map<String, String> parameters);

  /**
   * Returns a definition equal to {@code definition} if that already describes {@code entry}.
   *
   * @param metadataLocator returns the path to register for the entry's metadata file
   */
  D applyEntry(D definition, CatalogEntry entry, Function<MetadataFile, Location> metadataLocator);

  /** Throws RefusedException if the settings of the existing {@code table} are unsafe. */
  default void validateTable(S table) {}

  void createTable(D definition);

  /** Succeeds only if the stored table is still {@code base}. */
  void updateTable(S base, D definition);

  /** Makes the catalog's partitions equal to {@code locationsByValues}. */
  void syncPartitions(D definition, Map<List<String>, Location> locationsByValues);
}
