package dev.isomer.spi.catalog.metastore;

import dev.isomer.common.hive.HiveParameters;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogPartitions;
import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.catalog.EntryStatus;
import dev.isomer.spi.catalog.MetadataFile;
import java.util.Map;
import java.util.Optional;

/** Registers one target in a metastore. The entry is read before the target. */
public record MetastoreRegistrar<S, D>(MetastoreEntry<S, D> storedEntry, CatalogTarget target) {
  /** The version whose partitions are all registered; written only after they are. */
  public static final String PARTITIONS_VERSION_KEY = "isomer.partitions_at";

  /**
   * Brings the entry up to date. After a conflict, the caller calls it again.
   *
   * @param hadConflict whether an earlier call ended in a conflict
   */
  public void registerTarget(boolean hadConflict) {
    boolean isComplete;
    do {
      isComplete = tryRegister(hadConflict);
    } while (!isComplete);
  }

  public EntryStatus checkEntry() {
    D current = storedEntry.loadIfPresent().map(storedEntry::toDefinition).orElse(null);
    if (current == null) {
      return EntryStatus.MISSING;
    }
    Map<String, String> parameters = storedEntry.getParameters(current);
    if (!EntryParameters.findOwner(parameters).equals(Optional.of(target.getOwner()))) {
      return EntryStatus.FOREIGN;
    } else if (EntryParameters.hasExternalCommit(parameters, target)) {
      return EntryStatus.MODIFIED;
    }
    CatalogEntry entry = target.loadEntry();
    return storedEntry.applyEntry(current, entry, MetadataFile::location).equals(current)
            && entry.partitions().stream()
                .allMatch(partitions -> hasPartitions(parameters, partitions))
        ? EntryStatus.CURRENT
        : EntryStatus.STALE;
  }

  /** Makes at most one write to the entry, and returns whether nothing remains to do. */
  private boolean tryRegister(boolean hadConflict) {
    Optional<S> existingTable = storedEntry.loadIfPresent();
    D current =
        existingTable.map(storedEntry::toDefinition).orElseGet(storedEntry::createEmptyDefinition);
    Map<String, String> parameters = storedEntry.getParameters(current);
    if (existingTable.isPresent()) {
      requireManagedEntry(parameters);
    }
    CatalogEntry entry = target.loadEntry();
    D desired = storedEntry.applyEntry(current, entry, MetadataFile::createIfAbsent);
    if (existingTable.isEmpty()) {
      storedEntry.createTable(desired);
      return entry.partitions().isEmpty();
    }
    S table = existingTable.get();
    storedEntry.validateTable(table);
    if (!desired.equals(current)) {
      storedEntry.updateTable(table, desired);
      return entry.partitions().isEmpty();
    }
    // After a conflict, this writer may have reverted some of the concurrent writer's partitions.
    CatalogPartitions partitions = entry.partitions().orElse(null);
    if (partitions != null && (hadConflict || !hasPartitions(parameters, partitions))) {
      storedEntry.syncPartitions(desired, partitions.loader().get());
      if (!hasPartitions(parameters, partitions)) {
        Map<String, String> version = Map.of(PARTITIONS_VERSION_KEY, partitions.version());
        storedEntry.updateTable(
            table,
            storedEntry.withParameters(
                desired, HiveParameters.mergeOverrides(parameters, version)));
      }
    }
    return true;
  }

  private static boolean hasPartitions(
      Map<String, String> parameters, CatalogPartitions partitions) {
    return partitions.version().equals(parameters.get(PARTITIONS_VERSION_KEY));
  }

  private void requireManagedEntry(Map<String, String> parameters) {
    Optional<EntryOwner> owner = EntryParameters.findOwner(parameters);
    if (!owner.equals(Optional.of(target.getOwner()))) {
      throw new RefusedException(
          storedEntry.getIdentifier()
              + " already exists and "
              + owner
                  .map(
                      other ->
                          "belongs to the %s target at %s."
                              .formatted(other.format(), other.targetLocation()))
                  .orElse("was not registered by Isomer."),
          "Choose another name with --catalog-name, or another database.");
    }
    if (EntryParameters.hasExternalCommit(parameters, target)) {
      throw new RefusedException(
          "Another writer committed to %s, which now points at %s."
              .formatted(
                  storedEntry.getIdentifier(), parameters.get(HiveParameters.METADATA_LOCATION)),
          "Make that change in the source instead, remove the entry %s, and sync again."
              .formatted(storedEntry.describeRemoval()));
    }
  }
}
