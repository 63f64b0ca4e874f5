package dev.isomer.testing;

import dev.isomer.model.Location;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.format.TargetState;

/** A target in storage that runs {@code afterLoad} between each read and its use by a catalog. */
final class StoredCatalogTarget implements CatalogTarget, AutoCloseable {
  private final String format;
  private final TableTarget target;
  private final Runnable afterLoad;
  private Runnable closeSnapshot = () -> {};

  /** Closing this instance closes {@code target}. */
  StoredCatalogTarget(String format, TableTarget target, Runnable afterLoad) {
    this.format = format;
    this.target = target;
    this.afterLoad = afterLoad;
  }

  @Override
  public EntryOwner getOwner() {
    return new EntryOwner(format, target.getLocation());
  }

  @Override
  public CatalogEntry loadEntry() {
    closeSnapshot.run();
    TargetState state = target.loadState().orElseThrow();
    TableSource source = target.openPublishedSnapshot();
    SourceCommit snapshot = source.readSnapshot(source.loadLatestPosition());
    closeSnapshot =
        () -> {
          snapshot.close();
          source.close();
        };
    CatalogEntry entry = target.describeCatalogEntry(state, () -> snapshot);
    afterLoad.run();
    return entry;
  }

  @Override
  public boolean hasNewCommits() {
    return true;
  }

  @Override
  public boolean canReplaceMetadataFile(Location file) {
    return target.canReplaceMetadataFile(file);
  }

  @Override
  public void close() {
    closeSnapshot.run();
    target.close();
  }
}
