package dev.isomer.spi.format;

import dev.isomer.spi.Plugin;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.option.OptionValues;
import java.util.List;
import java.util.Optional;

/**
 * Reads, and optionally writes, one table format. Its name is the value of {@code --from} and
 * {@code --to}, and is stored in the sync state of targets.
 */
public interface FormatPlugin extends Plugin {
  /** The top-level directory of a table that contains the files that Isomer manages. */
  String MANAGED_DIRECTORY = "_isomer";

  FormatCapabilities getCapabilities();

  /**
   * The directories, relative to a table, in which a commit creates a file. They need not exist.
   */
  default List<String> getCommitDirectories() {
    return getCapabilities().metadataDirectoryName().stream().toList();
  }

  /**
   * Returns whether {@code table} has this format's metadata in the standard location, regardless
   * of the writer. It is called for tables of all formats, so it must not load a library.
   */
  boolean detectTable(TableLocator table, PluginContext context);

  /**
   * Returns whether this format is probed only if no other format's metadata is the source, so that
   * it adds no request to the syncs of those formats.
   */
  default boolean isDetectedLast() {
    return false;
  }

  /** Like {@link #detectTable}, for a table whose format the user named, so it may accept more. */
  default boolean detectNamedTable(TableLocator table, PluginContext context) {
    return detectTable(table, context);
  }

  /** Opens a detected table. The caller closes it. */
  TableSource openSource(TableLocator table, OptionValues options, PluginContext context);

  /** Returns the table that {@code entry} points at, if it is of this format. Reads no file. */
  default Optional<TableLocator> matchCatalogEntry(CatalogEntry entry) {
    return Optional.empty();
  }

  /**
   * The prefixes of the entry parameters that this format's writers set. A cutover removes them.
   */
  default List<String> getCatalogParameterPrefixes() {
    return List.of();
  }

  /**
   * The name suffix of a target's {@link TableTarget#hasSecondaryEntry secondary entry}, if any.
   */
  default Optional<String> getSecondaryEntrySuffix() {
    return Optional.empty();
  }

  /** Whether {@code options} request a target that has a nanosecond timestamp type. */
  default boolean storesNanoseconds(OptionValues options) {
    return false;
  }

  /** Returns empty for a source-only format. */
  default Optional<TargetFactory> getTargetFactory() {
    return Optional.empty();
  }

  /** Returns a sentence on why this source-only format cannot safely be a target, if that is so. */
  default Optional<String> getSourceOnlyReason() {
    return Optional.empty();
  }

  /** Returns the engines that read this format's targets. It must not load a library. */
  default List<ReaderProfile> getReaderProfiles(OptionValues options) {
    return List.of();
  }
}
