package dev.isomer.hudi.read;

import static java.util.Objects.requireNonNull;

import dev.isomer.hudi.table.HudiPaths;
import dev.isomer.hudi.table.HudiTableProperties;
import dev.isomer.hudi.table.TimelineFile;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.avro.model.HoodieCleanFileInfo;
import org.apache.hudi.avro.model.HoodieCleanerPlan;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.CleanerUtils;

/** The files that Hudi's cleaner has deleted or plans to delete, read from its plans. */
final class CleanPlans {
  private final Storage storage;
  private final HudiPaths paths;
  private final HudiTableProperties properties;
  private final List<TimelineFile> timeline;

  CleanPlans(
      Storage storage,
      HudiPaths paths,
      HudiTableProperties properties,
      List<TimelineFile> timeline) {
    this.storage = storage;
    this.paths = paths;
    this.properties = properties;
    this.timeline = timeline;
  }

  /**
   * Returns the instants of the cleans that may have deleted files that were live at {@code
   * watermark}.
   */
  List<String> findCleansSince(Watermark watermark) {
    return timeline.stream()
        .filter(
            file -> file.isCleanPlan() && file.time().compareTo(watermark.getLatestInstant()) > 0)
        .map(TimelineFile::time)
        .distinct()
        .toList();
  }

  /** Returns the names of the files that those cleans delete, by partition. */
  Map<String, Set<String>> findFilesDeletedSince(Watermark watermark) {
    Map<String, Set<String>> deletedFiles = new HashMap<>();
    for (String cleanInstant : findCleansSince(watermark)) {
      Map<String, List<HoodieCleanFileInfo>> files =
          readPlan(cleanInstant).getFilePathsToBeDeletedPerPartition();
      for (String partition : files == null ? Set.<String>of() : files.keySet()) {
        Set<String> names = deletedFiles.computeIfAbsent(partition, unused -> new HashSet<>());
        for (HoodieCleanFileInfo file : requireNonNull(requireNonNull(files).get(partition))) {
          if (!file.getIsBootstrapBaseFile()) {
            names.add(Location.of(file.getFilePath()).getName());
          }
        }
      }
    }
    return deletedFiles;
  }

  /**
   * Returns the earliest instant whose files are guaranteed to exist, or empty if there has been no
   * write.
   */
  Optional<String> findEarliestRetainedInstant() {
    List<TimelineFile> cleans = timeline.stream().filter(TimelineFile::isCleanPlan).toList();
    if (cleans.isEmpty()) {
      return timeline.stream().filter(TimelineFile::isWrite).map(TimelineFile::time).findFirst();
    }
    String lastCleanInstant = cleans.get(cleans.size() - 1).time();
    HoodieCleanerPlan plan = readPlan(lastCleanInstant);
    // A clean policy that retains a number of file versions records no instant.
    return Optional.of(
        plan.getEarliestInstantToRetain() == null
            ? lastCleanInstant
            : plan.getEarliestInstantToRetain().getTimestamp());
  }

  private HoodieCleanerPlan readPlan(String cleanInstant) {
    HoodieTableMetaClient table = HudiVersion.openMetaClient(storage, paths, properties, timeline);
    try {
      return CleanerUtils.getCleanerPlan(
          table, table.createNewInstant(HoodieInstant.State.REQUESTED, "clean", cleanInstant));
    } catch (IOException | RuntimeException e) {
      Location file =
          properties.getTimelineDirectory(paths).resolve(cleanInstant + ".clean.requested");
      throw IsomerException.createCorruptFileException("cleaning plan", file, e);
    }
  }
}
