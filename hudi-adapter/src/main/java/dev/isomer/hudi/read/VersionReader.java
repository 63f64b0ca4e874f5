package dev.isomer.hudi.read;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.model.Location;
import dev.isomer.model.commit.CommitInfo;
import dev.isomer.model.commit.CommitOperation;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.io.Storage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.timeline.HoodieInstant;

/**
 * Reads one version as a commit: either all of its files, or the changes since an earlier version.
 */
final class VersionReader {
  private final Storage storage;
  private final ParallelExecutor executor;
  private final HudiVersion version;
  private final boolean includeLogs;
  private final ChangeSpill changes;
  private final SliceTranslator translator;
  private final Consumer<String> onStaleMetadataTable;

  VersionReader(
      Storage storage,
      ParallelExecutor executor,
      HudiVersion version,
      HudiReadOptions options,
      MergedRows mergedRows,
      Consumer<String> onStaleMetadataTable) {
    this.onStaleMetadataTable = onStaleMetadataTable;
    this.storage = storage;
    this.executor = executor;
    this.version = version;
    this.includeLogs = version.getProperties().isMergeOnRead() && !options.readOptimized();
    this.changes = new ChangeSpill(version.getSchema().getPartitioning());
    this.translator =
        new SliceTranslator(
            storage, executor, version, includeLogs, options.copyAllowlist(), mergedRows, changes);
  }

  /**
   * Returns every file of the version.
   *
   * @param cleanedFiles by partition, files that were live but may be missing from the listing
   */
  SourceCommit readSnapshot(SourcePosition position, Map<String, Set<String>> cleanedFiles) {
    return buildCommit(
        position,
        false,
        false,
        () ->
            visitFileGroups(
                Optional.empty(),
                cleanedFiles,
                (partition, fileId) -> true,
                (partition, fileSizes) ->
                    forEachSlice(
                        version.getLatestSlices(partition, fileSizes),
                        slice -> translator.translate(slice, Set.of()))));
  }

  /**
   * Returns the changes since {@code previousVersion}, which must have the same table definition.
   */
  SourceCommit readChangesSince(
      HudiVersion previousVersion, SourcePosition position, Map<String, Set<String>> cleanedFiles) {
    ModifiedFileGroups modifiedGroups =
        new ModifiedFileGroups(previousVersion.getWatermark(), version);
    return buildCommit(
        position,
        modifiedGroups.isRewriteOnly() && includeLogs == version.getProperties().isMergeOnRead(),
        modifiedGroups.getWriteCount() > 1,
        () -> {
          if (!modifiedGroups.getPartitions().isEmpty()) {
            visitFileGroups(
                Optional.of(modifiedGroups.getPartitions()),
                cleanedFiles,
                modifiedGroups::contains,
                (partition, fileSizes) -> comparePartition(previousVersion, partition, fileSizes));
          }
        });
  }

  private void comparePartition(
      HudiVersion previousVersion, String partition, Map<String, Long> fileSizes) {
    Map<String, Set<Location>> previousFilesByGroup = new ConcurrentHashMap<>();

    forEachSlice(
        previousVersion.getLatestSlices(partition, fileSizes),
        slice ->
            previousFilesByGroup.put(
                slice.getFileId(), getSourceFileLocations(previousVersion, slice)));
    forEachSlice(
        version.getLatestSlices(partition, fileSizes),
        slice -> {
          Set<Location> locations = previousFilesByGroup.remove(slice.getFileId());
          translator.translate(slice, locations == null ? Set.of() : locations);
        });
    previousFilesByGroup.values().forEach(locations -> locations.forEach(changes::addRemovedFile));
  }

  private Set<Location> getSourceFileLocations(HudiVersion previousVersion, FileSlice slice) {
    Set<Location> locations = new HashSet<>();
    SliceTranslator.getBaseFileLocation(previousVersion, slice).ifPresent(locations::add);
    if (includeLogs) {
      LogBlockHeaders.getMergedRowsLocation(previousVersion, slice).ifPresent(locations::add);
    }
    return locations;
  }

  private void forEachSlice(List<FileSlice> slices, Consumer<FileSlice> task) {
    // Without logs there is at most one footer to read, so concurrency helps only on remote
    // storage.
    boolean isSequential = !includeLogs && version.getRoot().isLocal();
    executor.forEach(
        slices, isSequential ? 1 : storage.getReadConcurrency(version.getRoot()), task);
  }

  /**
   * Visits the file groups of each partition in batches, including unlisted files that the timeline
   * references.
   */
  private void visitFileGroups(
      Optional<Set<String>> partitions,
      Map<String, Set<String>> cleanedFiles,
      BiPredicate<String, String> groupFilter,
      BiConsumer<String, Map<String, Long>> visitor) {
    Set<String> unlistedPartitions = ConcurrentHashMap.newKeySet();
    unlistedPartitions.addAll(cleanedFiles.keySet());
    unlistedPartitions.addAll(translator.getCommittedLogSizes().keySet());
    partitions.ifPresent(unlistedPartitions::retainAll);
    BiConsumer<String, Map<String, Long>> partitionVisitor =
        (partition, fileSizes) -> {
          unlistedPartitions.remove(partition);
          translator
              .getCommittedLogSizes()
              .getOrDefault(partition, Map.of())
              .forEach(fileSizes::putIfAbsent);
          for (String name : cleanedFiles.getOrDefault(partition, Set.of())) {
            fileSizes.put(name, SliceTranslator.CLEANED_FILE_SIZE);
          }
          FileGroups.splitIntoBatches(
                  version.getRoot().resolve(partition),
                  fileSizes,
                  id -> groupFilter.test(partition, id))
              .forEach(batch -> visitor.accept(partition, batch));
        };
    FileListing.of(storage, executor, version, onStaleMetadataTable)
        .visitPartitions(partitions, partitionVisitor);
    unlistedPartitions.forEach(partition -> partitionVisitor.accept(partition, new HashMap<>()));
  }

  private SourceCommit buildCommit(
      SourcePosition position, boolean isRewrite, boolean skipsVersions, Runnable collectChanges) {
    try {
      collectChanges.run();
      CommitOperation operation = changes.inferOperation();
      CommitInfo info =
          new CommitInfo(
              position,
              version.getCommitTime(),
              isRewrite && operation != CommitOperation.METADATA
                  ? CommitOperation.REWRITE
                  : operation,
              version
                  .getCompletedWrites()
                  .lastInstant()
                  .map(this::getOperationName)
                  .orElse("CREATE"),
              skipsVersions);
      return new SourceCommit(
          info, version.getSchema().getDefinition(), changes.getSplits(), changes::close);
    } catch (RuntimeException e) {
      changes.close();
      throw e;
    }
  }

  private String getOperationName(HoodieInstant write) {
    return Objects.requireNonNullElse(
            version.readCommitMetadata(write).getOperationType(), WriteOperationType.UNKNOWN)
        .name();
  }
}
