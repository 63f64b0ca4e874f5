package dev.isomer.delta.read;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.delta.log.ActionProjection;
import dev.isomer.delta.log.ActionReconciler;
import dev.isomer.delta.log.DeltaAction;
import dev.isomer.delta.log.DeltaLog;
import dev.isomer.delta.log.LogPaths;
import dev.isomer.delta.log.LogReplay;
import dev.isomer.delta.log.LogSegment;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The logical files, (path, deletion vector id), that are live at one version. Nothing in a commit
 * proves that an add is new or that a remove matches a live file; only this set does. It is kept in
 * the local cache and advanced commit by commit, so the source's checkpoints do not invalidate it.
 */
final class LiveFileIndex {
  /** Several versions are cached, for targets that are synced by separate runs. */
  private static final int CACHED_VERSIONS = 8;

  /** No vector has this id. Its key says that the path is live with some deletion vector. */
  private static final String ANY_VECTOR = "*";

  /** What a commit's actions on one path do to the table. */
  enum Effect {
    ADDED,
    UPDATED,
    REMOVED,
    /** The actions remove only other logical files than the live one. */
    NONE,
    /** The path ends up live with two deletion vectors, which is not a readable version. */
    DUPLICATED
  }

  private final DeltaLog log;
  private final PersistentKeySet keys;

  private LiveFileIndex(DeltaLog log, PersistentKeySet keys) {
    this.log = log;
    this.keys = keys;
  }

  /** From the cache or, on a miss, from the paths in the version's {@code segment}. */
  static LiveFileIndex load(
      DeltaLog log,
      ParallelExecutor executor,
      MetadataCache cache,
      DeltaVersion version,
      LogSegment segment) {
    Optional<PersistentKeySet> cached = loadKeys(log, cache, version);
    if (cached.isPresent()) {
      return new LiveFileIndex(log, cached.get());
    }
    try (LogReplay replay = new LogReplay(log.getRoot(), segment.getTailSizeInBytes())) {
      Recorder recorder = new Recorder(log, cache);
      executor.forEach(
          recorder.wrapSplits(
              replay.readLiveFiles(log, segment, ActionProjection.NO_STATS, executor)),
          ParallelExecutor.CORE_COUNT,
          split -> split.open().drain(add -> {}));
      return recorder.saveIfComplete(version).orElseThrow();
    }
  }

  static boolean isCached(DeltaLog log, MetadataCache cache, DeltaVersion version) {
    return loadKeys(log, cache, version).isPresent();
  }

  private static Optional<PersistentKeySet> loadKeys(
      DeltaLog log, MetadataCache cache, DeltaVersion version) {
    return PersistentKeySet.load(cache, getCacheName(log, version), getTag(log, version));
  }

  /** Caches the index as that of {@code version}, the last one applied. */
  void save(DeltaVersion version) {
    keys.save(getCacheName(log, version), getTag(log, version));
  }

  private static Location getCacheDirectory(DeltaLog log) {
    return log.getDirectory().resolve("live-files");
  }

  private static Location getCacheName(DeltaLog log, DeltaVersion version) {
    return getCacheDirectory(log).resolve(Long.toString(version.getVersion() % CACHED_VERSIONS));
  }

  private static String getTag(DeltaLog log, DeltaVersion version) {
    return String.join(
        " ",
        version.protocolAndMetadata().metadata().id(),
        // Publishing changes a ratified commit's location and modification time, but not its
        // content.
        log.hasCoordinator()
            ? Long.toString(version.getVersion())
            : version.file().getCacheKey(0).toString(),
        version.commitHeader().fingerprint());
  }

  /** Applies some outcomes of the next commit, and returns the effect of each. */
  List<Effect> applyOutcomes(List<ActionReconciler.FileState> outcomes) {
    List<Long> requested = new ArrayList<>();
    for (ActionReconciler.FileState outcome : outcomes) {
      requested.add(computeKey(outcome.getLocation(), ""));
      requested.add(computeKey(outcome.getLocation(), ANY_VECTOR));
      for (String vectorId : outcome.getVectorIds()) {
        if (!vectorId.isEmpty()) {
          requested.add(computeKey(outcome.getLocation(), vectorId));
        }
      }
    }
    Set<Long> found = keys.findAll(requested);
    List<Effect> effects = new ArrayList<>(outcomes.size());
    for (ActionReconciler.FileState outcome : outcomes) {
      effects.add(applyOutcome(outcome, found));
    }
    return effects;
  }

  private Effect applyOutcome(ActionReconciler.FileState outcome, Set<Long> liveKeys) {
    Location file = outcome.getLocation();
    boolean wasLive =
        liveKeys.contains(computeKey(file, "")) || liveKeys.contains(computeKey(file, ANY_VECTOR));
    boolean remainsLive = wasLive;
    for (String vectorId : outcome.getVectorIds()) {
      if (liveKeys.contains(computeKey(file, vectorId))) {
        remainsLive = false;
        forEachKey(file, vectorId, keys::toggleKey);
      }
    }
    if (outcome.getLiveCount() > (remainsLive ? 0 : 1)) {
      return Effect.DUPLICATED;
    }
    DeltaAction.Add add = outcome.getLiveAdd();
    if (add == null) {
      return remainsLive ? Effect.NONE : Effect.REMOVED;
    }
    forEachKey(file, add.getDeletionVectorId(), keys::toggleKey);
    return wasLive ? Effect.UPDATED : Effect.ADDED;
  }

  private static void forEachKey(Location file, String vectorId, LongConsumer action) {
    action.accept(computeKey(file, vectorId));
    if (!vectorId.isEmpty()) {
      action.accept(computeKey(file, ANY_VECTOR));
    }
  }

  private static long computeKey(Location file, String vectorId) {
    return mixText(mixText(0, vectorId), file.toCanonical().toString());
  }

  /** A multiply-xorshift hash. A message digest per file would slow a first sync measurably. */
  private static long mixText(long seed, String text) {
    long hash = seed;
    for (int i = 0; i <= text.length(); i++) {
      hash = (hash ^ (i < text.length() ? text.charAt(i) : -1L - i)) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 32;
    }
    return hash;
  }

  /** Builds the index from a version's live files while another consumer reads them. */
  static final class Recorder {
    private final DeltaLog log;
    private final PersistentKeySet.Builder builder;
    private final AtomicInteger unfinishedSplits = new AtomicInteger();

    Recorder(DeltaLog log, MetadataCache cache) {
      this.log = log;
      this.builder = new PersistentKeySet.Builder(cache, getCacheDirectory(log));
    }

    /** The same splits. The first cursor on each records its files. */
    List<Split<DeltaAction.Add>> wrapSplits(List<Split<DeltaAction.Add>> liveFiles) {
      unfinishedSplits.addAndGet(liveFiles.size());
      List<Split<DeltaAction.Add>> wrapped = new ArrayList<>();
      for (Split<DeltaAction.Add> split : liveFiles) {
        AtomicBoolean opened = new AtomicBoolean();
        wrapped.add(() -> opened.getAndSet(true) ? split.open() : recordFiles(split.open()));
      }
      return wrapped;
    }

    private Cursor<DeltaAction.Add> recordFiles(Cursor<DeltaAction.Add> files) {
      return new Cursor<>() {
        private boolean finished;

        @Override
        public DeltaAction.@Nullable Add next() {
          DeltaAction.Add add = files.next();
          if (add != null) {
            forEachKey(
                LogPaths.resolve(log.getRoot(), add.path()),
                add.getDeletionVectorId(),
                builder::add);
          } else if (!finished) {
            finished = true;
            unfinishedSplits.decrementAndGet();
          }
          return add;
        }

        @Override
        public void close() {
          files.close();
        }
      };
    }

    /** Empty unless every split was read to its end. */
    Optional<LiveFileIndex> saveIfComplete(DeltaVersion version) {
      if (unfinishedSplits.get() > 0) {
        return Optional.empty();
      }
      LiveFileIndex index = new LiveFileIndex(log, builder.build());
      index.save(version);
      return Optional.of(index);
    }
  }
}
