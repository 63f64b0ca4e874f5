package dev.isomer.catalog.unity;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.isomer.common.json.JsonValue;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.catalog.CatalogSchema;
import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.catalog.EntryStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Maintains the external table of one Delta target. It is never dropped and created again, which
 * would lose its grants.
 */
record UnityRegistrar(UnityTable table) {
  /** Replaces {@link UnityEntry#TARGET_PROPERTY} from a cutover until its reversal. */
  private static final String CUTOVER_PROPERTY = "isomer.cutover";

  private static final RetryPolicy<Object> CONFLICT_RETRY_POLICY =
      RetryPolicy.builder()
          .handleIf(
              failure -> failure instanceof IsomerException e && e.getCode() == ErrorCode.CONFLICT)
          .withMaxAttempts(8)
          .withBackoff(Duration.ofMillis(50), Duration.ofSeconds(2))
          .withJitter(0.5)
          .build();

  void registerTarget(CatalogTarget target) {
    Failsafe.with(CONFLICT_RETRY_POLICY).run(() -> syncEntry(target));
  }

  private void syncEntry(CatalogTarget target) {
    Optional<UnityEntry> entry = table.loadIfPresent();
    if (entry.isEmpty()) {
      createEntry(target);
    } else if (compareEntry(entry.get(), target) != EntryStatus.CURRENT) {
      requireOwnEntry(entry.get(), target);
      // Both are read again after the etag, so that a slower registrar's update fails.
      String etag = table.loadEtag();
      UnityEntry base = table.loadIfPresent().orElse(entry.get());
      requireOwnEntry(base, target);
      table.update(
          base.tableId(), etag, new UnityColumns(target.loadEntry().schema()).toUpdates(base));
    }
  }

  private void createEntry(CatalogTarget target) {
    Location location = target.getOwner().targetLocation();
    CatalogSchema schema = target.loadEntry().schema();
    table.create(
        JsonValue.ofMember("table_type", "EXTERNAL")
            .with("data_source_format", UnityEntry.DATA_SOURCE_FORMAT)
            .with("storage_location", UnityEntry.formatUrl(location))
            .with("columns", new UnityColumns(schema).toColumnInfos())
            .with("comment", schema.comment().orElse(null))
            .with("properties", Map.of(UnityEntry.TARGET_PROPERTY, location.toString())));
  }

  private void requireOwnEntry(UnityEntry entry, CatalogTarget target) {
    if (!entry.isOwnedBy(target.getOwner())) {
      throw new RefusedException(
          "%s belongs to another table, not to the target at %s."
              .formatted(table.identifier(), target.getOwner().targetLocation()),
          "Choose another name with --catalog-name, or another --unity-schema.");
    }
  }

  EntryStatus checkEntry(CatalogTarget target) {
    return table
        .loadIfPresent()
        .map(entry -> compareEntry(entry, target))
        .orElse(EntryStatus.MISSING);
  }

  private static EntryStatus compareEntry(UnityEntry entry, CatalogTarget target) {
    if (!entry.isOwnedBy(target.getOwner())) {
      return EntryStatus.FOREIGN;
    }
    return new UnityColumns(target.loadEntry().schema()).matchesEntry(entry)
        ? EntryStatus.CURRENT
        : EntryStatus.STALE;
  }

  /** The entry already has the new table's location, so only its ownership changes. */
  void commitCutover(CatalogTarget target) {
    boolean isCutOver =
        table
            .loadIfPresent()
            .filter(entry -> entry.isMarkedWith(CUTOVER_PROPERTY))
            .flatMap(UnityEntry::storageLocation)
            .equals(Optional.of(target.getOwner().targetLocation()));
    if (!isCutOver) {
      registerTarget(target);
      Failsafe.with(CONFLICT_RETRY_POLICY)
          .run(() -> renameProperty(UnityEntry.TARGET_PROPERTY, CUTOVER_PROPERTY));
    }
  }

  void revertCutover() {
    Failsafe.with(CONFLICT_RETRY_POLICY)
        .run(() -> renameProperty(CUTOVER_PROPERTY, UnityEntry.TARGET_PROPERTY));
  }

  private void renameProperty(String oldName, String newName) {
    Optional<UnityEntry> entry = table.loadIfPresent().filter(found -> found.isMarkedWith(oldName));
    if (entry.isPresent()) {
      String location = entry.get().storageLocation().orElseThrow().toString();
      table.update(
          entry.get().tableId(),
          table.loadEtag(),
          List.of(
              JsonValue.ofMember("action", "remove-properties").with("removals", List.of(oldName)),
              JsonValue.ofMember("action", "set-properties")
                  .with("updates", Map.of(newName, location))));
    }
  }
}
