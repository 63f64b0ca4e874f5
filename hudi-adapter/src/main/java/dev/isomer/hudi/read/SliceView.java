package dev.isomer.hudi.read;

import dev.isomer.hudi.bridge.HoodieStorageAdapter;
import dev.isomer.model.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.storage.StoragePathInfo;

/** Hudi's file system view, retaining only the partition being queried. */
final class SliceView extends HoodieTableFileSystemView {
  private final transient HoodieTimeline timeline;

  /** {@code timeline} must include pending compactions, or logs written after one would be lost. */
  SliceView(HoodieTableMetaClient table, HoodieTimeline timeline) {
    super(table, timeline, List.of());
    this.timeline = timeline;
  }

  /** Returns the latest slice of each file group among {@code fileSizes}. */
  List<FileSlice> getLatestSlices(String partition, Map<String, Long> fileSizes) {
    Location directory =
        HoodieStorageAdapter.toLocation(metaClient.getBasePath()).resolve(partition);
    List<StoragePathInfo> pathInfos = new ArrayList<>(fileSizes.size());
    fileSizes.forEach(
        (name, size) -> {
          if (FileGroups.isDataFile(name)) {
            pathInfos.add(HoodieStorageAdapter.toPathInfo(directory.resolve(name), size, 0));
          }
        });
    if (timeline.empty() || addFilesToView(partition, pathInfos).isEmpty()) {
      return List.of();
    }
    try {
      return getLatestMergedFileSlicesBeforeOrOn(
              partition, timeline.lastInstant().get().requestedTime())
          .filter(slice -> !slice.isEmpty())
          .toList();
    } finally {
      partitionToFileGroupsMap.remove(partition);
      fgIdToBootstrapBaseFile.keySet().removeIf(id -> id.getPartitionPath().equals(partition));
    }
  }
}
