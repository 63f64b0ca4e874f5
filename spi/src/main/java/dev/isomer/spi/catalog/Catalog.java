package dev.isomer.spi.catalog;

import dev.isomer.model.RefusedException;
import dev.isomer.spi.format.CommitCoordinator;
import java.util.List;
import java.util.Optional;

/** A thread-safe service that stores entries by name. It need not know any table format. */
public interface Catalog extends AutoCloseable {
  /** Returns empty if there is no such table. */
  Optional<RegisteredEntry> loadEntry(CatalogIdentifier identifier);

  /** Like {@link #loadEntry}, for a source that is being opened and may need vended credentials. */
  default Optional<SourceEntry> loadSourceEntry(CatalogIdentifier identifier) {
    return loadEntry(identifier).map(SourceEntry::withoutCredentials);
  }

  /** Lists every entry in {@code namespace}, including those of Isomer's targets. */
  List<RegisteredEntry> listEntries(String namespace);

  /** Returns empty unless this catalog ratifies the commits of a source. Makes no request. */
  default Optional<CommitCoordinator> findCommitCoordinator(RegisteredEntry source) {
    return Optional.empty();
  }

  /** Returns warnings about settings of a source's entry that endanger its targets. */
  default List<String> loadSourceWarnings(CatalogIdentifier identifier) {
    return List.of();
  }

  /**
   * Updates the entry to the target's latest version; writes nothing if it is current. The entry is
   * read before the target and written conditionally, so it never moves to an older version.
   *
   * @throws RefusedException if the entry belongs to another table, or keeping it is unsafe
   */
  void registerTable(CatalogIdentifier identifier, CatalogTarget target);

  /** Compares the entry with the target's latest version. Writes to neither catalog nor storage. */
  EntryStatus checkEntry(CatalogIdentifier identifier, CatalogTarget target);

  /**
   * Drops the entry if it belongs to {@code owner}, whose target need not exist. Deletes no file.
   *
   * @return false if there is no entry or it belongs to another table, as it does after a cutover
   */
  boolean dropEntry(CatalogIdentifier identifier, EntryOwner owner);

  /** Returns empty if the catalog cannot repoint an entry atomically. */
  default Optional<CatalogCutover> getCutover() {
    return Optional.empty();
  }

  @Override
  void close();
}
