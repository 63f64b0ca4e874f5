package dev.isomer.spi.format;

import java.time.Instant;
import java.util.List;

/**
 * A service that ratifies one table's commits, so that the table's storage alone does not show its
 * latest version. Thread-safe. Instances for the same table are equal.
 */
public interface CommitCoordinator {
  /** A ratified commit whose file may exist only under its staged name. */
  record StagedCommit(long version, String fileName, long sizeInBytes, Instant lastModified) {}

  /**
   * The state of the table at one instant.
   *
   * @param stagedCommits in any order; every other version up to {@code latestVersion} has been
   *     published to storage
   */
  record RatifiedCommits(long latestVersion, List<StagedCommit> stagedCommits) {}

  /** Makes a request on every call. */
  RatifiedCommits loadCommits();
}
