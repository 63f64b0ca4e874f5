package dev.isomer.maintenance;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.common.spill.SpilledLocations;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.table.CutoverMarker;
import dev.isomer.table.FormatRegistry;
import dev.isomer.table.Options;
import dev.isomer.table.StoredCopies;
import dev.isomer.table.SyncState;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the copies that a dropped source leaves behind. A copy is deleted only if storage answers
 * that both the source's metadata and the copy's original are absent, on a mounted volume.
 */
public record DroppedSourceSweeper(
    FormatRegistry formatRegistry,
    Storage storage,
    ParallelExecutor executor,
    Location table,
    Options options) {
  /** Returns how many copies were deleted from the targets in {@code formats}. */
  public int sweepTargets(List<String> formats) {
    int deletedCount = 0;
    for (String format : formats) {
      try (TableTarget target = formatRegistry.openTargetAt(format, table, options)) {
        deletedCount += sweepTarget(target);
      } catch (IsomerException e) {
        // The run reports why the source cannot be opened, and the next one tries again.
        LoggerFactory.getLogger(DroppedSourceSweeper.class)
            .debug("The {} copies of {} were not checked. {}", format, table, e.getMessage());
      }
    }
    return deletedCount;
  }

  private int sweepTarget(TableTarget target) {
    Optional<SyncState> state =
        target
            .loadState()
            .map(loaded -> SyncState.decode(loaded.syncState(), target.getLocation()));
    if (state.isEmpty() || !state.get().mayHaveCopies() || !isDropped(state.get())) {
      return 0;
    }
    StoredCopies stored = new StoredCopies(storage, executor, table, options.formatOptions());
    try (SpilledLocations orphans = new SpilledLocations()) {
      AtomicInteger orphanCount = new AtomicInteger();
      stored.forEachCopy(
          target,
          state.get(),
          copy -> {
            if (copy.original().isEmpty()) {
              orphans.add(copy.location());
              orphanCount.incrementAndGet();
            }
          });
      // Checked again, since the volume may have been unmounted during the listing.
      if (orphanCount.get() == 0 || !isDropped(state.get())) {
        return 0;
      }
      MaintenanceService maintenance =
          new MaintenanceService(target, executor, storage.getReadConcurrency(table));
      maintenance.runWithWarning(
          "delete the copies of the dropped source " + table,
          () -> maintenance.deleteFiles(orphans.getSplits()));
      // The run has failed, so its result has no target to carry the warning.
      maintenance.getWarnings().forEach(LoggerFactory.getLogger(DroppedSourceSweeper.class)::warn);
      return maintenance.getWarnings().isEmpty() ? orphanCount.get() : 0;
    }
  }

  private boolean isDropped(SyncState state) {
    return state.sourceLocation().equals(table)
        && formatRegistry.isDetectable(state.sourceFormat())
        && !formatRegistry.getFormat(state.sourceFormat()).detectTable(table)
        // After a cutover, the copies are data files of the new table.
        && CutoverMarker.read(storage, table, state.sourceFormat()).isEmpty()
        && storage.isMounted(table);
  }
}
