package dev.isomer.hudi.reference;

import dev.isomer.hudi.bridge.HoodieStorageAdapter;
import dev.isomer.hudi.table.HudiPartitioning;
import dev.isomer.model.Location;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.spi.format.ReferenceFile;
import dev.isomer.spi.format.ReferenceReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.hudi.common.model.BaseFile;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.storage.StoragePathInfo;
import org.jspecify.annotations.Nullable;

/**
 * Lists the base files of one version through an unmodified file system view of hudi-common. The
 * library reports partition paths, not values, so {@link HudiPartitioning} decodes them.
 */
public final class HudiReferenceReader implements ReferenceReader {
  /** The view retains every listed file, including those of superseded file slices. */
  static final int HEAP_BYTES_PER_FILE = 2048;

  static final String LIBRARY_NAME = "hudi-common";

  /** Passes each partition path and the sizes of its files, by name, to a visitor on any thread. */
  @FunctionalInterface
  public interface PartitionLister {
    void visitPartitions(BiConsumer<String, Map<String, Long>> visitor);
  }

  private final HoodieTableMetaClient metaClient;
  private final PartitionLister partitionLister;
  private final HudiPartitioning partitioning;
  private final TableDefinition definition;
  private final boolean includeLogs;

  private HudiReferenceReader(
      HoodieTableMetaClient metaClient,
      PartitionLister partitionLister,
      HudiPartitioning partitioning,
      TableDefinition definition,
      boolean includeLogs) {
    this.metaClient = metaClient;
    this.partitionLister = partitionLister;
    this.partitioning = partitioning;
    this.definition = definition;
    this.includeLogs = includeLogs;
  }

  /**
   * Returns the interface type, so that bytecode verification of a caller does not load this class.
   *
   * @param metaClient its timeline ends at the version to list
   */
  public static ReferenceReader create(
      HoodieTableMetaClient metaClient,
      PartitionLister partitionLister,
      HudiPartitioning partitioning,
      TableDefinition definition,
      boolean includeLogs) {
    return new HudiReferenceReader(
        metaClient, partitionLister, partitioning, definition, includeLogs);
  }

  @Override
  public String getLibraryName() {
    return LIBRARY_NAME;
  }

  @Override
  public long estimateHeapBytes() {
    LongAdder fileCount = new LongAdder();
    partitionLister.visitPartitions((partition, fileSizes) -> fileCount.add(fileSizes.size()));
    return HEAP_BYTES_PER_FILE * fileCount.sum();
  }

  @Override
  public void listLiveFiles(
      Consumer<ReferenceFile> fileConsumer, Consumer<String> limitationConsumer) {
    HoodieTimeline timeline =
        metaClient.getCommitsAndCompactionTimeline().filterCompletedAndCompactionInstants();
    if (timeline.empty()) {
      return;
    }
    String instant = timeline.lastInstant().get().requestedTime();
    HoodieTableFileSystemView view = new HoodieTableFileSystemView(metaClient, timeline, List.of());
    try {
      partitionLister.visitPartitions(
          (partition, fileSizes) -> {
            synchronized (view) {
              // For a partition without file groups, the view would list the directory.
              if (!view.addFilesToView(partition, toPathInfos(partition, fileSizes)).isEmpty()) {
                view.getLatestMergedFileSlicesBeforeOrOn(partition, instant)
                    .forEach(slice -> reportSlice(slice, fileConsumer, limitationConsumer));
              }
            }
          });
    } finally {
      view.close();
    }
  }

  private List<StoragePathInfo> toPathInfos(String partition, Map<String, Long> fileSizes) {
    Location directory =
        HoodieStorageAdapter.toLocation(metaClient.getBasePath()).resolve(partition);
    return fileSizes.entrySet().stream()
        .map(
            file ->
                HoodieStorageAdapter.toPathInfo(
                    directory.resolve(file.getKey()), file.getValue(), 0))
        .toList();
  }

  private void reportSlice(
      FileSlice slice, Consumer<ReferenceFile> fileConsumer, Consumer<String> limitationConsumer) {
    boolean hasLogs = includeLogs && slice.hasLogFiles();
    if (hasLogs) {
      limitationConsumer.accept(
          "for file slices with log files, only the base file is compared, not the deleted row count or the merged rows");
    }
    if (slice.getBaseFile().isPresent()) {
      HoodieBaseFile baseFile = slice.getBaseFile().get();
      boolean hasMetaFields =
          definition.getColumns().get(0).name().equals(HoodieRecord.COMMIT_TIME_METADATA_FIELD);
      BaseFile file = hasMetaFields ? baseFile : baseFile.getBootstrapBaseFile().orElse(baseFile);
      PartitionData partition = partitioning.parsePartitionPath(slice.getPartitionPath());
      Map<String, @Nullable Object> values = new HashMap<>();
      partition
          .columnIds()
          .forEach(id -> values.put(definition.getColumn(id).name(), partition.getValue(id)));
      fileConsumer.accept(
          new ReferenceFile(
              HoodieStorageAdapter.toLocation(file.getStoragePath()),
              file.getFileSize(),
              values,
              0,
              !hasLogs));
    }
  }
}
