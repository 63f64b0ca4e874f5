package dev.isomer.spi.format;

import dev.isomer.model.Location;
import dev.isomer.spi.catalog.CatalogEntry;
import java.util.Map;
import java.util.Optional;

/**
 * Identifies a source table.
 *
 * @param location the table's root directory, or one of its metadata files
 * @param properties format-specific values from a catalog entry, for a format whose metadata is not
 *     in {@code location}
 * @param coordinator present if the table's catalog ratifies its commits
 * @param catalogEntry present if only its catalog has the table's schema and partitions
 */
public record TableLocator(
    Location location,
    Map<String, String> properties,
    Optional<CommitCoordinator> coordinator,
    Optional<CatalogEntry> catalogEntry) {
  public TableLocator {
    properties = Map.copyOf(properties);
  }

  public TableLocator(Location location, Map<String, String> properties) {
    this(location, properties, Optional.empty(), Optional.empty());
  }

  public TableLocator withCoordinator(Optional<CommitCoordinator> newCoordinator) {
    return new TableLocator(location, properties, newCoordinator, catalogEntry);
  }

  public TableLocator withCatalogEntry(CatalogEntry entry) {
    return new TableLocator(location, properties, coordinator, Optional.of(entry));
  }

  public static TableLocator of(Location location) {
    return new TableLocator(location, Map.of());
  }
}
