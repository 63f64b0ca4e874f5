package dev.isomer.catalog.iceberg;

import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.format.CutoverTarget;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;

/** Replicates a cutover, or its revert, to a REST catalog entry that is current with the target. */
record RestCutover(
    Storage storage,
    CatalogIdentifier identifier,
    TableOperations operations,
    boolean keepsDataPath) {
  void commitCutover(CatalogTarget target) {
    if (!operations.current().properties().containsKey(CutoverTarget.CUTOVER_VERSION_PROPERTY)) {
      copyPropertiesAndSortOrder(
          target.loadEntry().metadataFile().orElseThrow().committedLocation());
    }
  }

  void revertCutover() {
    String cutoverVersion =
        operations.current().properties().get(CutoverTarget.CUTOVER_VERSION_PROPERTY);
    if (cutoverVersion != null) {
      copyPropertiesAndSortOrder(
          Location.of(operations.current().location())
              .resolve("metadata/v" + (Long.parseLong(cutoverVersion) - 1) + ".metadata.json"));
    }
  }

  private void copyPropertiesAndSortOrder(Location metadataFile) {
    TableMetadata targetMetadata = MetadataFiles.readMetadata(storage, metadataFile);
    TableMetadata catalogMetadata = operations.current();
    if (!SnapshotReplicator.hasSameCurrentSnapshot(catalogMetadata, targetMetadata)) {
      throw new RefusedException(
          identifier + " is at another snapshot than " + metadataFile + ".",
          "If it has been written to, keep using it as it is.");
    }
    SortOrder sortOrder = targetMetadata.sortOrder();
    Map<String, String> properties = new HashMap<>(targetMetadata.properties());
    String dataPath = catalogMetadata.properties().get(TableProperties.WRITE_DATA_LOCATION);
    if (keepsDataPath && dataPath != null) {
      properties.put(TableProperties.WRITE_DATA_LOCATION, dataPath);
    }
    TableMetadata updated =
        catalogMetadata.replaceProperties(properties).replaceSortOrder(sortOrder);
    // A release drops the purge guard. An undo cannot add it again, since a commit only appends
    // snapshots; PyIceberg leaves a purge to the REST server, so the entry does not need it.
    operations.commit(catalogMetadata, updated.removeSnapshotsIf(RestCutover::isPurgeGuard));
  }

  private static boolean isPurgeGuard(Snapshot snapshot) {
    return snapshot.summary() != null && snapshot.summary().containsKey("isomer.purge-guard");
  }
}
