package dev.isomer.maintenance;

import static java.util.Objects.requireNonNull;

import dev.isomer.common.cache.CacheEntry;
import dev.isomer.common.cache.MetadataCache;
import dev.isomer.maintenance.CopyIndex.Copy;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.Split;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.table.StoredCopies;
import dev.isomer.table.SyncState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Deletes a target's retired copies once the source has erased their rows, which it can do without
 * a commit. It also deletes the oldest ones while all copies together exceed the limit. It follows
 * the commits of one run in a {@link CopyIndex} in the local cache, and lists storage only if that
 * index is missing or stale. It never deletes a live copy.
 */
public final class RetiredCopySweeper implements AutoCloseable {
  /** Changes with the encoding of {@link CopyIndex#CODEC}. */
  private static final String INDEX_VERSION = "2:";

  /** A retirement time before any retention limit. */
  private static final Instant ERASED = Instant.ofEpochMilli(-2);

  /** How many of the oldest retired copies one run may find to have expired with the target. */
  private static final int MAX_EXPIRED_COPY_COUNT = 1000;

  /**
   * A file that a commit adds, replaces or removes.
   *
   * @param isOriginal whether a copy that the commit writes for it has the rows of this stored file
   * @param copyBytes what such a copy counts against the copy limit
   */
  public record ChangedFile(Location location, boolean isOriginal, long copyBytes) {}

  private final TableSource source;
  private final TableTarget target;
  private final StoredCopies storedCopies;
  private final MaintenanceService maintenance;
  private final MetadataCache cache;
  private final Location cacheKey;

  /** Valid for {@link #indexedState}; null if the copies at that state are not known. */
  private @Nullable CopyIndex index;

  private String indexedState = "";
  private boolean isModified;
  private boolean isSourceRecreated;

  public RetiredCopySweeper(
      TableSource source,
      String format,
      TableTarget target,
      StoredCopies storedCopies,
      MaintenanceService maintenance,
      MetadataCache cache) {
    this.source = source;
    this.target = target;
    this.storedCopies = storedCopies;
    this.maintenance = maintenance;
    this.cache = cache;
    this.cacheKey = target.getLocation().resolve("copy-index-" + format);
  }

  /** Whether {@code state} has retired copies, as far as is known without a storage request. */
  public boolean mayHaveRetiredCopies(SyncState state) {
    return state.mayHaveRetiredCopies()
        && loadIndex(state).map(CopyIndex::hasRetiredCopies).orElse(true);
  }

  private Optional<CopyIndex> loadIndex(SyncState state) {
    String encoded = state.encode();
    if (!encoded.equals(indexedState)) {
      indexedState = encoded;
      isModified = false;
      if (!cache.readValues(getCacheEntry(), resetIndex()::addCopy)) {
        discardIndex();
      }
    }
    return Optional.ofNullable(index);
  }

  private CacheEntry<Copy> getCacheEntry() {
    return new CacheEntry<>(cacheKey, INDEX_VERSION + indexedState, CopyIndex.CODEC);
  }

  private CopyIndex resetIndex() {
    discardIndex();
    index = new CopyIndex();
    return index;
  }

  private void discardIndex() {
    if (index != null) {
      index.close();
      index = null;
    }
  }

  /**
   * Applies a published commit, which took the target from {@code before} to {@code after}.
   *
   * @param copiedChanges those {@code changes} for which {@code writtenCopies} were written
   */
  public void recordCommit(
      Optional<SyncState> before,
      SyncState after,
      List<Split<ChangedFile>> changes,
      List<Split<ChangedFile>> copiedChanges,
      List<Split<Location>> writtenCopies) {
    Optional<SyncState> withCopies = before.filter(SyncState::mayHaveCopies);
    if (withCopies.isEmpty() && writtenCopies.isEmpty()) {
      return;
    }
    isSourceRecreated |=
        before
            .filter(old -> !old.position().tableId().equals(after.position().tableId()))
            .isPresent();
    CopyIndex next = withCopies.isEmpty() ? resetIndex() : loadIndex(withCopies.get()).orElse(null);
    // If the update fails, the partial index is neither used nor cached.
    indexedState = "";
    isModified = false;
    if (next != null) {
      // The other changes matter only if they can retire a copy.
      Split.drain(
          withCopies.isEmpty() ? copiedChanges : changes,
          file ->
              next.recordFileChange(
                  file.location(),
                  file.isOriginal() ? Optional.of(file.location()) : Optional.empty(),
                  file.copyBytes(),
                  after.time()));
      Split.drain(writtenCopies, next::addWrittenCopy);
      isModified = true;
    }
    indexedState = after.encode();
  }

  /** Runs when the target has reached {@code state}, which is at the source's head. */
  public void sweepCopies(SyncState state, Supplier<Instant> retentionCutoff, long limitBytes) {
    maintenance.runWithWarning(
        "delete the copies of erased rows",
        () -> {
          if (mayHaveRetiredCopies(state)) {
            deleteErasedCopies(state, retentionCutoff.get());
          }
        });
    maintenance.runWithWarning(
        "delete the retired copies over the copy limit",
        () -> {
          if (index != null && indexedState.equals(state.encode()) && index.hasRetiredCopies()) {
            deleteExcessCopies(index, limitBytes);
          }
        });
    if (index != null && isModified) {
      cache.writeValues(getCacheEntry(), index.listCopies());
    }
  }

  private void deleteErasedCopies(SyncState state, Instant retentionCutoff) {
    if (index == null) {
      scanStorage(state, retentionCutoff);
    }
    CopyIndex current = index;
    if (current == null) {
      return;
    }
    // A file name may have been reused for other rows, so an existing original proves nothing.
    boolean isAllErased = isSourceRecreated || source.mayReuseFileNames();
    try (ErasedCopyFinder finder =
        new ErasedCopyFinder(storedCopies, isAllErased ? Instant.MAX : retentionCutoff)) {
      List<Split<Location>> erasedCopies = finder.findErasedCopies(current);
      maintenance.deleteFiles(erasedCopies);
      Split.drain(erasedCopies, this::removeFromIndex);
    }
    // The target's own expiration deletes the oldest retired copies first.
    findOldestRetiredCopies(current, copy -> true).stream()
        .map(Copy::location)
        .takeWhile(copy -> storedCopies.storage().stat(copy).isEmpty())
        .forEachOrdered(this::removeFromIndex);
  }

  private void deleteExcessCopies(CopyIndex current, long limitBytes) {
    AtomicLong totalBytes = new AtomicLong();
    Split.drain(current.listCopies(), copy -> totalBytes.addAndGet(copy.sizeInBytes()));
    while (totalBytes.get() > limitBytes) {
      List<Location> excessCopies = new ArrayList<>();
      for (Copy copy : findOldestRetiredCopies(current, retired -> retired.sizeInBytes() > 0)) {
        if (totalBytes.get() > limitBytes) {
          excessCopies.add(copy.location());
          totalBytes.addAndGet(-copy.sizeInBytes());
        }
      }
      if (excessCopies.isEmpty()) {
        return;
      }
      maintenance.deleteFiles(List.of(Split.of(excessCopies)));
      excessCopies.forEach(this::removeFromIndex);
    }
  }

  private void removeFromIndex(Location copy) {
    requireNonNull(index).removeRetiredCopy(copy);
    isModified = true;
  }

  /** In order of retirement. */
  private static List<Copy> findOldestRetiredCopies(CopyIndex current, Predicate<Copy> filter) {
    Comparator<Copy> byRetiredAt = Comparator.comparing(copy -> copy.retiredAt().orElseThrow());
    PriorityQueue<Copy> oldestCopies = new PriorityQueue<>(byRetiredAt.reversed());
    Split.drain(
        current.listCopies(),
        copy -> {
          if (copy.retiredAt().isPresent() && filter.test(copy)) {
            oldestCopies.add(copy);
          }
          if (oldestCopies.size() > MAX_EXPIRED_COPY_COUNT) {
            oldestCopies.remove();
          }
        });
    List<Copy> sortedCopies = new ArrayList<>(oldestCopies);
    sortedCopies.sort(byRetiredAt);
    return sortedCopies;
  }

  /** Rebuilds the index, unless the target or the source has moved from {@code state}. */
  private void scanStorage(SyncState state, Instant retentionCutoff) {
    boolean isAtState =
        target
            .loadState()
            .map(loaded -> SyncState.decode(loaded.syncState(), target.getLocation()).position())
            .equals(Optional.of(state.position()));
    if (!isAtState) {
      return;
    }
    CopyIndex scanned = resetIndex();
    boolean hasLogRecords = StoredCopies.hasLogRecords(state);
    boolean mayBeUnlisted = storedCopies.mayHaveUnlistedOriginals(state);
    isModified = false;
    try {
      storedCopies.forEachCopy(
          target,
          state,
          stored -> {
            boolean mayBeRetained = mayBeUnlisted && !stored.modified().isBefore(retentionCutoff);
            Instant retiredAt =
                stored.original().isPresent()
                    ? state.time()
                    : mayBeRetained ? stored.modified() : ERASED;
            scanned.addCopy(
                new Copy(
                    stored.location(),
                    stored.original(),
                    stored.isLive() ? Optional.empty() : Optional.of(retiredAt),
                    stored.original().isEmpty() && hasLogRecords ? 0 : stored.sizeInBytes()));
          });
      // If the source has moved, an unlisted copy may be one that a concurrent sync will publish.
      isModified = source.loadLatestPosition().equals(state.position());
    } catch (MissingFileException expiredByConcurrentSync) {
      // That sync sweeps the copies.
    } finally {
      if (!isModified) {
        discardIndex();
      }
    }
  }

  @Override
  public void close() {
    discardIndex();
  }
}
