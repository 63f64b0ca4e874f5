package dev.isomer.delta.read;

import dev.isomer.delta.log.DeltaLog;
import dev.isomer.delta.log.LogFile;
import dev.isomer.delta.log.ProtocolAndMetadata;
import dev.isomer.model.RefusedException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The writer features under which a table can have commits that {@code _delta_log} lacks. */
final class ExternalCommits {
  private static final List<String> COORDINATOR_FEATURE_PREFIXES =
      List.of("coordinatedCommits", "managedCommit", "catalogOwned", "catalogManaged");

  /** The reader features of a catalog-managed table. */
  static final List<String> CATALOG_FEATURES = List.of("catalogManaged", "catalogOwned-preview");

  /** The prefix of the feature, and of the property that holds the table's new location. */
  private static final String REDIRECT = "redirectWriterOnly";

  /** Delta 3 uses the second name. */
  private static final List<String> STAGING_DIRECTORIES = List.of("_staged_commits", "_commits");

  private ExternalCommits() {}

  static boolean arePossible(ProtocolAndMetadata definition) {
    for (String feature : definition.protocol().writerFeatures()) {
      if (feature.startsWith(REDIRECT)
          || COORDINATOR_FEATURE_PREFIXES.stream().anyMatch(feature::startsWith)) {
        return true;
      }
    }
    return false;
  }

  static boolean isCatalogManaged(ProtocolAndMetadata definition) {
    return !Collections.disjoint(definition.protocol().readerFeatures(), CATALOG_FEATURES);
  }

  /** Refuses the table unless {@code log} has a coordinator exactly if {@code head} needs one. */
  static void checkCoordinator(DeltaLog log, DeltaVersion head) {
    boolean isCatalogManaged = isCatalogManaged(head.protocolAndMetadata());
    if (isCatalogManaged && !log.hasCoordinator()) {
      throw new RefusedException(
          "The Delta table %s is catalogManaged, so only the catalog that manages it knows its newest commits."
              .formatted(log.getRoot()),
          "Name it as unity:CATALOG.SCHEMA.TABLE, and give that catalog's --unity-uri.");
    } else if (!isCatalogManaged && log.hasCoordinator()) {
      throw new RefusedException(
          "The catalog claims to manage the commits of %s, but version %d of its log is not catalogManaged."
              .formatted(log.getRoot(), head.getVersion()),
          "Repair the catalog's entry, or name the table by its directory.");
    }
  }

  /** The highest version of a commit file that was written for a coordinator, or -1. */
  static long findNewestStagedVersion(DeltaLog log) {
    AtomicLong newest = new AtomicLong(-1);
    for (String directory : STAGING_DIRECTORIES) {
      log.getStorage()
          .listDirectory(log.getDirectory().resolve(directory), "")
          .map(entry -> LogFile.parseVersion(entry.location().getName(), 0))
          .drain(version -> newest.accumulateAndGet(version, Math::max));
    }
    return newest.get();
  }

  /** Refuses the table unless {@code head} is certainly its newest version. */
  static void checkLogIsComplete(DeltaLog log, DeltaVersion head, long stagedVersion) {
    if (stagedVersion > head.getVersion()) {
      throw new RefusedException(
          "The Delta table %s uses coordinated commits: version %d is staged, but its log ends at version %d, and only the commit coordinator knows which staged commits are valid."
              .formatted(log.getRoot(), stagedVersion, head.getVersion()),
          "Sync again after the coordinator has backfilled them, or remove the coordinator with ALTER TABLE ... DROP FEATURE.");
    }
    head.protocolAndMetadata()
        .metadata()
        .configuration()
        .forEach(
            (property, value) -> {
              if (property.startsWith("delta." + REDIRECT)) {
                throw new RefusedException(
                    "The Delta table %s is redirected by %s = %s, so its log may be stale."
                        .formatted(log.getRoot(), property, value),
                    "Sync the table at the redirect's destination, or drop the redirect.");
              }
            });
  }
}
