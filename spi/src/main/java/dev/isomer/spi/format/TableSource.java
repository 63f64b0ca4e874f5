package dev.isomer.spi.format;

import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.commit.FileChange;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.TableDefinition;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A table opened for reading. It may stay open for months and caches only what saves requests, in
 * memory independent of the table's size. Not thread-safe, except for {@link #readRows}.
 */
public interface TableSource extends AutoCloseable {
  /** The table's root directory, below which its targets are by default. */
  Location getLocation();

  /**
   * The directory of the table's data files. It differs from {@link #getLocation} if the format's
   * cleanup would delete the files of targets there.
   */
  default Location getDataLocation() {
    return getLocation();
  }

  /** Whether this table is a target that Isomer wrote. */
  boolean isTarget();

  /**
   * Reads the latest position from storage, with the fewest requests that give a correct result.
   */
  SourcePosition loadLatestPosition();

  /**
   * Returns whether a commit may have followed {@code lastSeen}. It may be cheaper than {@link
   * #loadLatestPosition}, and is true or throws if the table was deleted or recreated.
   */
  default boolean mayHaveNewCommits(SourcePosition lastSeen) {
    return !loadLatestPosition().equals(lastSeen);
  }

  /**
   * For a table whose commits cannot be read, returns the modification times of the commit files
   * that are known to follow {@code position}.
   */
  default List<Instant> listCommitFileTimes(SourcePosition position) {
    return List.of();
  }

  /**
   * The table at a version, with every live file as {@link FileChange.Added}.
   *
   * @throws MissingFileException if the version's metadata has been cleaned up
   */
  SourceCommit readSnapshot(SourcePosition position);

  /**
   * Like {@link #readSnapshot}, but Parquet files may lack their row counts and the statistics of
   * all but their partition columns, if that saves work.
   */
  default SourceCommit readSnapshotWithoutStatistics(SourcePosition position) {
    return readSnapshot(position);
  }

  /**
   * Returns the commits after {@code from} up to {@code to}, oldest first, read lazily. The last
   * has position {@code to}. The caller closes each.
   *
   * @return empty if there is no such path because history has expired or the table was recreated
   *     or rolled back; the engine then diffs the two file sets
   */
  Optional<Cursor<SourceCommit>> replayCommits(SourcePosition from, SourcePosition to);

  /**
   * Returns the time before which superseded versions may have lost files to the source's cleanup.
   * Targets do not retain those versions.
   */
  Instant getRetentionCutoff(Instant now);

  /**
   * Reads the physical rows, including deleted ones, of a file that is not {@link
   * SourceFile.Content#PARQUET}: one value per column of {@code definition}, with partition values
   * and defaults filled in.
   */
  Cursor<List<@Nullable Object>> readRows(
      Location file,
      SourceFile.Content content,
      PartitionData partition,
      TableDefinition definition);

  /**
   * Returns a Parquet file on local disk from which the table's definition reads the same rows as
   * {@link #readRows} does from {@code file}, if the source has one. It is copied without decoding.
   */
  default Optional<Location> findLocalParquetFile(SourceFile file) {
    return Optional.empty();
  }

  /**
   * While a commit is read, {@code listener} receives the number of log bytes merged since its last
   * call, on any thread. A count of 0 shows that a merge has not stalled.
   */
  default void setMergeListener(LongConsumer listener) {}

  /**
   * Returns whether a file name may be reused for different rows, in which case a snapshot diff
   * trusts no existing entry.
   */
  default boolean mayReuseFileNames() {
    return false;
  }

  /**
   * The metadata files of every table in this location, by {@link SourcePosition#tableId}. It may
   * read each file. Empty if the location alone identifies the table.
   */
  default Map<String, List<Storage.FileEntry>> listMetadataFilesByTableId() {
    return Map.of();
  }

  /**
   * Returns whether the table was named by one metadata file, and so never shows a later commit.
   */
  default boolean isPinned() {
    return false;
  }

  /**
   * Returns when the latest position's metadata was written, if a table of this format can be
   * pinned. Unlike the time of that version's commit, it increases with a rollback too.
   */
  default Optional<Instant> getMetadataTime() {
    return Optional.empty();
  }

  /** Lists the metadata files that a pinned table has written after the named one. */
  default List<Storage.FileEntry> listNewerMetadataFiles() {
    return List.of();
  }

  /**
   * Creates a reader of {@code position} that uses the format's own library, or returns empty if
   * there is none. Only verification calls it, after {@link #readSnapshot}.
   */
  default Optional<ReferenceReader> createReferenceReader(SourcePosition position) {
    return Optional.empty();
  }

  /**
   * Exports the version that {@link #loadLatestPosition} last found. Empty if the format has no
   * single metadata file.
   */
  default Optional<ExportedMetadata> exportMetadata() {
    return Optional.empty();
  }

  /** Returns the additional operations that a migration needs. */
  default MigrationSource getMigrationSource() {
    return MigrationSource.PLAIN;
  }

  /**
   * Returns whether the source's statistics may have NaN counts, which are then decoded if a footer
   * has none.
   */
  default boolean hasNanCounts() {
    return false;
  }

  /** Returns user-facing notes on how the table is read, as complete sentences. */
  default List<String> getNotes() {
    return List.of();
  }

  @Override
  void close();
}
