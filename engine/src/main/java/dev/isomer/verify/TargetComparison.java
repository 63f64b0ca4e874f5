package dev.isomer.verify;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.RefusedException;
import dev.isomer.model.Split;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.ReplacementFileName;
import dev.isomer.model.io.Storage;
import dev.isomer.plugin.EngineOptions;
import dev.isomer.spi.format.CutoverTarget;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.format.TargetState;
import dev.isomer.table.ExceptionTranslator;
import dev.isomer.table.FileJoin;
import dev.isomer.table.Options;
import dev.isomer.table.Progress;
import dev.isomer.table.ReaderSet;
import dev.isomer.table.StoredCopies;
import dev.isomer.table.SyncLag;
import dev.isomer.table.SyncState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Compares one published target with the source version that it records. */
final class TargetComparison {
  private final Storage storage;
  private final ParallelExecutor executor;
  private final TableSource source;
  private final TableTarget target;
  private final ReaderSet readers;
  private final DifferenceCollector differences = new DifferenceCollector();
  private final ReferenceComparison sourceReference;
  private final ReferenceComparison targetReference;
  private final Map<Location, MissingCopy> missingOlderCopies = new ConcurrentHashMap<>();
  private Optional<String> version = Optional.empty();
  private Optional<SyncLag> lag = Optional.empty();
  private volatile boolean hasMissingCopy;
  private long fileCount;
  private long rowCount;
  private long olderVersionCount;

  /** A copy that an older version needs, with the first difference that its absence makes. */
  private record MissingCopy(long sizeInBytes, String difference) {}

  TargetComparison(
      Storage storage,
      ParallelExecutor executor,
      TableSource source,
      TableTarget target,
      ReaderSet readers) {
    this.readers = readers;
    this.storage = storage;
    this.executor = executor;
    this.source = source;
    this.target = target;
    this.sourceReference = new ReferenceComparison(false, executor.getMemoryBudget(), differences);
    this.targetReference = new ReferenceComparison(true, executor.getMemoryBudget(), differences);
  }

  /** Empty if there is no such target. */
  Optional<Verification.TargetVerification> run(
      String format, Options options, Depth depth, Progress progress) {
    source.setMergeListener(progress.trackMerges());
    Optional<IsomerException> error = Optional.empty();
    try {
      Optional<TargetState> loaded = target.loadState();
      if (loaded.isEmpty() && options.to().isEmpty()) {
        return Optional.empty();
      } else if (loaded.isEmpty()) {
        differences.add("There is no " + format + " target at " + target.getLocation() + ".");
      } else {
        SyncState state = SyncState.decode(loaded.get().syncState(), target.getLocation());
        version = Optional.of(state.position().version());
        lag = SyncLag.of(source, state, source.loadLatestPosition());
        try {
          compareVersions(state, options, depth, progress);
        } catch (MissingFileException e) {
          if (!loaded.get().needsRebuild()) {
            throw e;
          }
          differences.add(
              "The target needs " + e.getFile() + ", which is missing. A sync rebuilds it.");
        }
      }
    } catch (RefusedException e) {
      differences.add(e.getProblem());
    } catch (MissingFileException e) {
      if (isManagedFile(e.getFile())) {
        differences.add(
            "The target needs " + e.getFile() + ", which is missing; a sync writes it again.");
      } else {
        error = Optional.of(e);
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      error = Optional.of(ExceptionTranslator.translate(e));
    }
    return Optional.of(
        new Verification.TargetVerification(
            format,
            target.getLocation(),
            version,
            lag,
            fileCount,
            rowCount,
            olderVersionCount,
            List.of(sourceReference.getResult(), targetReference.getResult()),
            Optional.empty(),
            differences.getDifferences(),
            error,
            List.of(),
            List.of()));
  }

  private void compareVersions(SyncState state, Options options, Depth depth, Progress progress) {
    if (!state.position().tableId().equals(source.loadLatestPosition().tableId())) {
      differences.add("The target was synced from an earlier table at the source's location.");
      return;
    }
    try (TableSource published = target.openPublishedSnapshot()) {
      target.findDefects().forEach(differences::add);
      if (options.formatOptions().isSet(EngineOptions.ALL_VERSIONS)) {
        Map<String, String> targetVersions =
            target.getCutoverTarget().map(CutoverTarget::getRetainedVersions).orElse(Map.of());
        for (VersionPairs.VersionPair pair :
            VersionPairs.findOlderVersions(source, state.position(), published, targetVersions)) {
          try {
            hasMissingCopy = false;
            compareVersion(state, published, pair, options, depth, progress);
            olderVersionCount += hasMissingCopy ? 0 : 1;
          } catch (MissingFileException e) {
            if (isManagedFile(e.getFile())) {
              throw e;
            }
            // The source has cleaned this version up, so there is nothing to compare with.
          }
        }
      }
      reportMissingOlderCopies(state, options);
      compareVersion(
          state,
          published,
          new VersionPairs.VersionPair(state.position(), published.loadLatestPosition()),
          options,
          depth,
          progress);
    }
  }

  /** A sync deletes the copies of older versions if they exceed the copy limit. */
  private void reportMissingOlderCopies(SyncState state, Options options) {
    if (missingOlderCopies.isEmpty()) {
      return;
    }
    AtomicLong totalBytes =
        new AtomicLong(
            missingOlderCopies.values().stream().mapToLong(MissingCopy::sizeInBytes).sum());
    new StoredCopies(storage, executor, source.getDataLocation(), options.formatOptions())
        .forEachCopy(target, state, copy -> totalBytes.addAndGet(copy.sizeInBytes()));
    if (totalBytes.get() <= options.copyLimit()) {
      missingOlderCopies.values().stream()
          .map(MissingCopy::difference)
          .sorted()
          .forEach(differences::add);
    }
  }

  private void compareVersion(
      SyncState state,
      TableSource published,
      VersionPairs.VersionPair versions,
      Options options,
      Depth depth,
      Progress progress) {
    boolean isOlderVersion = !versions.source().equals(state.position());
    String messagePrefix = isOlderVersion ? "At version " + versions.source().version() + ": " : "";
    int concurrency = storage.getReadConcurrency(source.getLocation());
    try (SourceCommit sourceSnapshot = source.readSnapshot(versions.source());
        SourceCommit targetSnapshot = published.readSnapshot(versions.target());
        FileJoin join =
            new FileJoin(executor, concurrency, storage.getBatchSize(source.getLocation()))) {
      Optional<String> schemaDifference =
          SchemaComparison.compare(
              target.adaptDefinition(sourceSnapshot.definition()), targetSnapshot.definition());
      if (schemaDifference.isPresent()) {
        differences.add(messagePrefix + schemaDifference.get());
        return;
      }
      List<Split<FileJoin.FileMatch>> matches =
          join.join(FileJoin.getFiles(sourceSnapshot), FileJoin.getFiles(targetSnapshot));
      fileCount = join.getSourceFileCount();
      sourceReference.compareVersion(
          source, sourceSnapshot, Split.map(matches, FileJoin.FileMatch::source), messagePrefix);
      targetReference.compareVersion(
          published, targetSnapshot, Split.map(matches, FileJoin.FileMatch::target), messagePrefix);
      LongConsumer progressCounter = progress.start("verifying", fileCount);
      FileComparison fileComparison =
          new FileComparison(
              storage,
              sourceSnapshot.definition(),
              targetSnapshot.definition(),
              readers.getSupportedEncodings());
      RowComparison rowComparison =
          new RowComparison(
              storage, source, sourceSnapshot.definition(), targetSnapshot.definition());
      boolean isExpired =
          isOlderVersion
              && sourceSnapshot.info().time().isBefore(source.getRetentionCutoff(Instant.now()));
      CopyComparison copies =
          new CopyComparison(
              new StoredCopies(
                  storage, executor, source.getDataLocation(), options.formatOptions()),
              differences);
      executor.forEachBatch(
          matches,
          concurrency,
          1,
          batch -> {
            FileJoin.FileMatch match = batch.get(0);
            Optional<String> difference = fileComparison.compareListings(match);
            if (difference.isEmpty() && (depth == Depth.ROWS || !options.trustMetadata())) {
              difference =
                  compareContent(
                      match,
                      fileComparison,
                      depth == Depth.ROWS ? rowComparison : null,
                      messagePrefix,
                      isOlderVersion,
                      isExpired);
            }
            if (!isOlderVersion) {
              copies.compareLiveCopy(match);
            }
            SourceFile file = (match.source().isEmpty() ? match.target() : match.source()).get(0);
            difference.ifPresent(
                description ->
                    differences.add(messagePrefix + file.location() + ": " + description + "."));
            progressCounter.accept(1);
          });
      rowCount = rowComparison.getComparedRowCount();
      if (!isOlderVersion) {
        copies.compareRetiredCopies(target, state);
      }
    }
  }

  private Optional<String> compareContent(
      FileJoin.FileMatch match,
      FileComparison fileComparison,
      @Nullable RowComparison rowComparison,
      String messagePrefix,
      boolean isOlderVersion,
      boolean isExpired) {
    SourceFile file = match.source().get(0);
    SourceFile entry = match.target().get(0);
    try {
      Optional<String> difference = fileComparison.compareFooter(file, entry);
      return rowComparison == null
          ? difference
          : difference.or(
              () ->
                  executor
                      .getMemoryBudget()
                      .runWithReservation(
                          file.sizeInBytes() + entry.sizeInBytes(),
                          () -> rowComparison.compare(file, entry)));
    } catch (MissingFileException e) {
      if (isOlderVersion && !isManagedFile(e.getFile())) {
        throw e;
      } else if (isOlderVersion
          && ReplacementFileName.parse(e.getFile()).isPresent()
          && (isExpired || storage.stat(file.location()).isEmpty())) {
        // A retired copy is deleted with its original, or after the source's retention period.
        throw new MissingFileException(file.location());
      }
      String difference = "the target needs " + e.getFile() + ", which is missing";
      if (isOlderVersion && ReplacementFileName.parse(e.getFile()).isPresent()) {
        hasMissingCopy = true;
        missingOlderCopies.putIfAbsent(
            e.getFile(),
            new MissingCopy(
                entry.sizeInBytes(), messagePrefix + file.location() + ": " + difference + "."));
        return Optional.empty();
      }
      return Optional.of(difference);
    }
  }

  private boolean isManagedFile(Location file) {
    return file.toString().contains("/" + FormatPlugin.MANAGED_DIRECTORY + "/")
        || isBelowOutput(file);
  }

  private boolean isBelowOutput(Location file) {
    return !target.getLocation().equals(source.getLocation())
        && file.getRelativePath(target.getLocation()).isPresent();
  }
}
