package dev.isomer.spi.format;

import dev.isomer.model.Location;
import dev.isomer.model.commit.SourcePosition;
import java.util.List;
import java.util.Optional;

/**
 * The migration operations of a source. Each method applies to the most recently loaded position.
 */
public interface MigrationSource {
  /** A source with no history, no attributes and no fence. */
  MigrationSource PLAIN = new MigrationSource() {};

  /**
   * The keys with which Apache XTable and its predecessor OneTable mark the tables that they write.
   */
  List<String> XTABLE_KEYS = List.of("XTABLE_METADATA", "ONETABLE_METADATA");

  /**
   * Returns the oldest of the last {@code maxVersions} versions that has a snapshot and can be
   * replayed to {@code head}. Only metadata is checked: the data files may have been deleted.
   */
  default SourcePosition findEarliestPosition(SourcePosition head, long maxVersions) {
    return head;
  }

  /**
   * For a source whose replay may merge commits, returns a version on the path to {@code head} that
   * a replay from {@code from} reaches without merging any. It may instead be the version directly
   * after {@code from}, whose snapshot is diffed if it cannot be replayed.
   */
  default Optional<SourcePosition> findNextPosition(SourcePosition from, SourcePosition head) {
    return Optional.empty();
  }

  default TableAttributes loadAttributes() {
    return TableAttributes.NONE;
  }

  /**
   * Returns the metadata directory if Apache XTable wrote this table and no other writer has
   * committed since.
   */
  default Optional<Location> findXTableMetadata() {
    return Optional.empty();
  }

  /**
   * Returns whether {@link #fence} stops every writer, including those with a transaction in
   * progress.
   */
  default boolean canFenceAllWriters() {
    return false;
  }

  /**
   * Commits the format's mechanism for blocking writers and cleaners, unless it is already set.
   * Overwrites no concurrent commit and does not affect readers.
   */
  default void fence() {}

  /** Reverts {@link #fence}; does nothing if the table is not fenced. */
  default void unfence() {}
}
