package dev.isomer.delta.log;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.format.CommitCoordinator.RatifiedCommits;
import dev.isomer.spi.format.CommitCoordinator.StagedCommit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The log of a catalog-managed table at one instant. The staging directory is never listed, since
 * it also holds commits that the catalog rejected.
 *
 * @param stagedCommits oldest first
 */
public record CoordinatedLog(long latestVersion, List<LogFile> stagedCommits) {
  static CoordinatedLog of(Location logDirectory, RatifiedCommits commits) {
    return new CoordinatedLog(
        commits.latestVersion(),
        commits.stagedCommits().stream()
            .filter(commit -> commit.version() <= commits.latestVersion())
            .sorted(Comparator.comparingLong(StagedCommit::version))
            .map(commit -> toLogFile(logDirectory, commit))
            .toList());
  }

  private static LogFile toLogFile(Location logDirectory, StagedCommit commit) {
    // The catalog returns whatever name the writer reported.
    if (commit.fileName().contains("/") || !commit.fileName().endsWith(".json")) {
      throw new IsomerException(
          "The catalog names '%s' as version %d of %s, which is not the name of a staged commit."
              .formatted(commit.fileName(), commit.version(), logDirectory.getParent()),
          "Repair the table with the engine that wrote it.");
    }
    Location file = logDirectory.resolve("_staged_commits").resolve(commit.fileName());
    return new LogFile(
        new Storage.FileEntry(file, false, commit.sizeInBytes(), commit.lastModified()),
        LogFile.Kind.COMMIT,
        commit.version(),
        commit.version(),
        1);
  }

  /**
   * Returns the ratified files from {@code firstVersion} to {@code lastVersion}. A staged commit
   * has precedence over a published one of the same version.
   *
   * @param publishedFiles listed after this instance was loaded, so that no version is in neither
   */
  LogListing mergeWith(List<LogFile> publishedFiles, long firstVersion, long lastVersion) {
    Set<Long> stagedVersions =
        stagedCommits.stream().map(LogFile::version).collect(Collectors.toSet());
    List<LogFile> files = new ArrayList<>(publishedFiles);
    files.removeIf(
        file ->
            file.version() > latestVersion
                || (file.kind() == LogFile.Kind.COMMIT && stagedVersions.contains(file.version())));
    stagedCommits.stream()
        .filter(commit -> firstVersion <= commit.version() && commit.version() <= lastVersion)
        .forEach(files::add);
    files.sort(Comparator.comparingLong(LogFile::startVersion));
    return new LogListing(files);
  }
}
