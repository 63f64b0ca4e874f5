package dev.isomer.registration;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.format.TargetState;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Describes a target's latest version, and holds the snapshot that the description may read. */
public final class PublishedTarget implements CatalogTarget, AutoCloseable {
  private final String format;
  private final TableTarget target;
  private final Supplier<TargetState> stateLoader;
  private final Supplier<TableSource> sourceFactory;
  private final boolean hasNewCommits;
  private @Nullable TableSource source;
  private @Nullable SourceCommit snapshot;

  /** {@code sourceFactory} opens the version that {@code stateLoader} last returned. */
  PublishedTarget(
      String format,
      TableTarget target,
      Supplier<TargetState> stateLoader,
      Supplier<TableSource> sourceFactory,
      boolean hasNewCommits) {
    this.hasNewCommits = hasNewCommits;
    this.format = format;
    this.target = target;
    this.stateLoader = stateLoader;
    this.sourceFactory = sourceFactory;
  }

  /** Closing the result leaves {@code target} open. */
  public static PublishedTarget of(String format, TableTarget target, boolean hasNewCommits) {
    return new PublishedTarget(
        format, target, () -> reloadState(target), target::openPublishedSnapshot, hasNewCommits);
  }

  private static TargetState reloadState(TableTarget target) {
    return target
        .loadState()
        .orElseThrow(
            () ->
                new IsomerException(
                    ErrorCode.TARGET_NOT_FOUND,
                    "The target "
                        + target.getLocation()
                        + " is missing, so it has no catalog entry to register or compare.",
                    "Sync the table to rebuild it."));
  }

  @Override
  public EntryOwner getOwner() {
    return new EntryOwner(format, target.getLocation());
  }

  @Override
  public CatalogEntry loadEntry() {
    close();
    return target.describeCatalogEntry(stateLoader.get(), this::readSnapshot);
  }

  @Override
  public boolean hasNewCommits() {
    return hasNewCommits;
  }

  @Override
  public boolean canReplaceMetadataFile(Location file) {
    return target.canReplaceMetadataFile(file);
  }

  /** Returns a view that describes the target's secondary entry. */
  CatalogTarget asSecondaryTarget() {
    return new CatalogTarget() {
      @Override
      public EntryOwner getOwner() {
        return PublishedTarget.this.getOwner();
      }

      @Override
      public CatalogEntry loadEntry() {
        close();
        reloadState(target);
        return target.describeSecondaryEntry(PublishedTarget.this::readSnapshot);
      }

      @Override
      public boolean hasNewCommits() {
        return hasNewCommits;
      }

      @Override
      public boolean canReplaceMetadataFile(Location file) {
        return false;
      }
    };
  }

  private SourceCommit readSnapshot() {
    if (source == null) {
      source = sourceFactory.get();
    }
    if (snapshot == null) {
      snapshot = source.readSnapshot(source.loadLatestPosition());
    }
    return snapshot;
  }

  @Override
  public void close() {
    if (snapshot != null) {
      snapshot.close();
      snapshot = null;
    }
    if (source != null) {
      source.close();
      source = null;
    }
  }
}
