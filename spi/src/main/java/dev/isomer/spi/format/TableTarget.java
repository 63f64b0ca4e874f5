package dev.isomer.spi.format;

import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.spi.catalog.CatalogEntry;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A table that Isomer writes. It may stay open for months and caches only what saves requests. Not
 * thread-safe.
 */
public interface TableTarget extends AutoCloseable {
  /** Returns the path to pass to Spark's {@code load}. */
  Location getLocation();

  /** Returns the flags that put such a target outside its source's directory, if there are any. */
  default Optional<String> getRelocationFlags() {
    return Optional.of("--output DIR");
  }

  /**
   * Reads the latest version without writing. Later calls use this version as their base.
   *
   * @return empty if there is no table, or too little metadata remains to list its files; the next
   *     commit then creates it from scratch
   * @throws RefusedException if Isomer does not manage the table, or an external writer changed its
   *     rows
   */
  Optional<TargetState> loadState();

  /**
   * Opens the loaded version from storage as an ordinary table of the format. The caller closes it.
   */
  TableSource openPublishedSnapshot();

  /** Completes the commit of an interrupted sync. Writes nothing if there is none. */
  default void recoverCommit() {}

  /** Returns the access to the files that this target owns. */
  TargetMaintenance getMaintenance();

  /**
   * Describes a version for catalogs. Writes nothing.
   *
   * @param state the loaded version or, with an empty sync state, the latest one after a cutover
   * @param snapshot reads that version once, when first called; the caller closes the result
   */
  CatalogEntry describeCatalogEntry(TargetState state, Supplier<SourceCommit> snapshot);

  /** Returns whether the loaded version has a second entry, for engines that lack the format. */
  default boolean hasSecondaryEntry() {
    return false;
  }

  /** Like {@link #describeCatalogEntry}; called only if {@link #hasSecondaryEntry} was true. */
  default CatalogEntry describeSecondaryEntry(Supplier<SourceCommit> snapshot) {
    throw new UnsupportedOperationException("describeSecondaryEntry");
  }

  /**
   * Returns whether a metadata file that another writer committed through a catalog can be replaced
   * without losing rows, as when that writer only added statistics.
   */
  default boolean canReplaceMetadataFile(Location file) {
    return false;
  }

  /**
   * Describes, in whole sentences, faults of the version last loaded that affect the format's
   * readers but are not visible in {@link #openPublishedSnapshot}.
   */
  default List<String> findDefects() {
    return List.of();
  }

  /**
   * Returns why the loaded version, which predates reader profiles, has entries that an engine
   * misreads and a full commit corrects. It is a clause, and may take a scan of all entries.
   */
  default Optional<String> findOutdatedEntries() {
    return Optional.empty();
  }

  /**
   * Whether an engine misreads these bounds of an existing entry, so that new entries avoid them.
   */
  default boolean isMisreadDecimalRange(Type.Decimal type, ByteBuffer lower, ByteBuffer upper) {
    return false;
  }

  /**
   * Returns the maximum number of retained versions, even with {@link
   * TargetTransaction#RETAIN_ALL}.
   */
  default long getMaxRetainedVersions() {
    return Long.MAX_VALUE;
  }

  /** If false, {@link TargetFile#stats} may be empty, which saves decoding and spilling them. */
  default boolean storesStatistics() {
    return true;
  }

  /** Returns empty if the format does not support cutover to its native writers. */
  default Optional<CutoverTarget> getCutoverTarget() {
    return Optional.empty();
  }

  /**
   * The directories in which every file named like a replacement file is this target's, whether or
   * not a version lists it. They need not exist.
   */
  List<Location> listCopyDirectories();

  /** Begins a transaction on top of the loaded version. The caller closes it. */
  TargetTransaction beginTransaction();

  @Override
  void close();

  /**
   * Applies the renames and type changes that the user has allowed for columns that this format
   * cannot declare unchanged. A map may become a list of its entries.
   */
  default TableDefinition adaptDefinition(TableDefinition sourceDefinition) {
    return sourceDefinition;
  }
}
