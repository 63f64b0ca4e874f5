package dev.isomer.iceberg.read;

import static java.util.Objects.requireNonNull;

import dev.isomer.iceberg.metadata.MetadataDirectory;
import dev.isomer.iceberg.metadata.MetadataJson;
import dev.isomer.iceberg.metadata.TableMetadata;
import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.RefusedException;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.storage.PathAllowlist;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Locates and reads the metadata of a table given as a directory or as a metadata file. */
final class MetadataLocator {
  private static final Pattern LEADING_NUMBER = Pattern.compile("v?(\\d{1,18})\\D.*");
  private static final long INITIAL_BACKOFF_MILLIS = 10;
  private static final long MAX_BACKOFF_MILLIS = 1280;

  private final Storage storage;
  private final Location tableLocation;
  private final PathAllowlist allowlist;
  private Storage.@Nullable FileEntry file;
  // A soft reference, since a daemon holds thousands of sources and the file can be read again.
  private SoftReference<@Nullable TableMetadata> cachedMetadata = new SoftReference<>(null);

  MetadataLocator(Storage storage, Location tableLocation, PathAllowlist allowlist) {
    this.allowlist = allowlist;
    this.storage = storage;
    this.tableLocation = tableLocation;
  }

  /** Checks for a newer metadata file and returns whether one was found. */
  boolean refresh() {
    Storage.FileEntry latestFile =
        isMetadataFileLocation()
            ? statExistingFile(tableLocation)
            : findByVersionHint(MetadataDirectory.of(storage, tableLocation));
    if (latestFile.equals(file)) {
      return false;
    }
    file = latestFile;
    cachedMetadata.clear();
    return true;
  }

  /** The metadata as of the last refresh. */
  TableMetadata getMetadata() {
    TableMetadata metadata = cachedMetadata.get();
    if (metadata == null) {
      metadata = MetadataJson.read(storage, getMetadataFile(), false);
      cachedMetadata = new SoftReference<>(metadata);
    }
    return metadata;
  }

  /** Returns the file that {@link #getMetadata} reads. */
  Location getMetadataFile() {
    return getMetadataFileEntry().location();
  }

  Storage.FileEntry getMetadataFileEntry() {
    if (file == null) {
      refresh();
    }
    return requireNonNull(file);
  }

  /**
   * Returns the actual table root, which for a copied table differs from the location in its
   * metadata.
   */
  Location getTableRoot() {
    if (!isMetadataFileLocation()) {
      return tableLocation;
    }
    boolean isInDefaultDirectory =
        tableLocation.getParent().getName().equals(MetadataDirectory.NAME)
            && !getMetadata().properties().containsKey("write.metadata.path");
    return isInDefaultDirectory ? tableLocation.getParent().getParent() : getDeclaredRoot();
  }

  /** Targets are written under the root, so the location in the metadata must be validated. */
  private Location getDeclaredRoot() {
    Location root = Location.of(getMetadata().location());
    if (!root.equals(tableLocation.getParent())
        && !root.equals(tableLocation.getParent().getParent())
        && !allowlist.isAllowed(storage.resolveSymlinks(root))) {
      throw new RefusedException(
          "The metadata file "
              + tableLocation
              + " declares a different table location, "
              + root
              + ".",
          "If that is so, add --" + CommonOptions.ALLOW_WRITE_TO.name() + " " + root + ".");
    }
    return root;
  }

  /** Returns a locator that finds the same table by its directory. */
  MetadataLocator withDirectoryLookup() {
    return new MetadataLocator(storage, getTableRoot(), allowlist);
  }

  boolean isMetadataFileLocation() {
    return MetadataDirectory.isMetadataFile(tableLocation.getName());
  }

  private Storage.FileEntry statExistingFile(Location metadataFile) {
    return storage.stat(metadataFile).orElseThrow(() -> new MissingFileException(metadataFile));
  }

  private Storage.FileEntry findByVersionHint(MetadataDirectory directory) {
    String hint =
        directory
            .readHint()
            .or(() -> awaitHint(directory))
            .orElseThrow(() -> createAmbiguousMetadataException(directory, "has no version hint"));
    OptionalLong hintedVersion = MetadataDirectory.parseHint(hint);
    Optional<Storage.FileEntry> candidate =
        hintedVersion.isPresent()
            ? directory.findVersionFile(hintedVersion.getAsLong())
            : Optional.empty();
    if (candidate.isEmpty()) {
      // Some writers put a file's name in the hint.
      String name = MetadataDirectory.isMetadataFile(hint) ? hint : hint + ".metadata.json";
      return Optional.of(name)
          .filter(fileName -> fileName.matches("[\\w.-]{1,200}"))
          .flatMap(fileName -> storage.stat(directory.location().resolve(fileName)))
          .orElseThrow(
              () ->
                  hintedVersion.isPresent()
                      ? new MissingFileException(
                          directory.getVersionFile(hintedVersion.getAsLong()))
                      : createAmbiguousMetadataException(
                          directory, "has a version hint that names no metadata file"));
    }
    // A writer updates the hint after its commit and may crash in between.
    Storage.FileEntry latestFile = candidate.get();
    String name = latestFile.location().getName();
    String suffix = name.substring(name.indexOf('.'));
    for (long version = hintedVersion.getAsLong() + 1; candidate.isPresent(); version++) {
      latestFile = candidate.get();
      candidate = storage.stat(directory.location().resolve("v" + version + suffix));
    }
    return latestFile;
  }

  /**
   * Iceberg's writer deletes the hint before it renames the new one, so the hint can be briefly
   * missing.
   */
  private static Optional<String> awaitHint(MetadataDirectory directory) {
    try (Cursor<Storage.FileEntry> versionedFiles =
        directory
            .storage()
            .listDirectory(directory.location(), "v")
            .map(
                entry ->
                    MetadataDirectory.parseVersion(entry.location().getName()).isPresent()
                        ? entry
                        : null)) {
      if (versionedFiles.next() == null) {
        return Optional.empty();
      }
    }
    Optional<String> hint = Optional.empty();
    for (long backoffMillis = INITIAL_BACKOFF_MILLIS;
        hint.isEmpty() && backoffMillis <= MAX_BACKOFF_MILLIS;
        backoffMillis *= 2) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(backoffMillis));
      hint = directory.readHint();
    }
    return hint;
  }

  /** Lists the files beside the current one that the same table has written after it. */
  List<Storage.FileEntry> listNewerFiles() {
    TableMetadata current = getMetadata();
    Storage.FileEntry currentFile = requireNonNull(file);
    return listMetadataFiles(currentFile.location().getParent()).stream()
        .filter(
            entry ->
                entry.size() > 0
                    && !entry.equals(currentFile)
                    && !entry.lastModified().isBefore(currentFile.lastModified()))
        .filter(
            entry ->
                tryReadMetadata(entry)
                    .filter(
                        other ->
                            other.uuid().equals(current.uuid())
                                && other.lastUpdatedMillis() > current.lastUpdatedMillis())
                    .isPresent())
        .toList();
  }

  private List<Storage.FileEntry> listMetadataFiles(Location directory) {
    List<Storage.FileEntry> files = new ArrayList<>();
    storage
        .listDirectory(directory, "")
        .map(entry -> MetadataDirectory.isMetadataFile(entry.location().getName()) ? entry : null)
        .drain(files::add);
    return files;
  }

  /** Returns empty for a file that was deleted since the listing, or whose write was aborted. */
  private Optional<TableMetadata> tryReadMetadata(Storage.FileEntry entry) {
    try {
      return Optional.of(MetadataJson.read(storage, entry.location(), false));
    } catch (IsomerException e) {
      if (e.isRetryable()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private IsomerException createAmbiguousMetadataException(
      MetadataDirectory directory, String reason) {
    return new IsomerException(
        "The Iceberg table %s %s, so only its catalog knows which metadata file is current; the newest is %s."
            .formatted(
                tableLocation, reason, describeNewestFile(listMetadataFiles(directory.location()))),
        "Name the table through its catalog, such as sql:NAMESPACE.TABLE with --sql-uri for PyIceberg's SQL catalog. If Isomer cannot connect to that kind, pass the catalog's current metadata file to each sync.");
  }

  /** A dropped table leaves its files, with higher numbers than those of its replacement. */
  private String describeNewestFile(List<Storage.FileEntry> files) {
    if (files.isEmpty()) {
      return "gone";
    }
    Comparator<Storage.FileEntry> byNumber =
        Comparator.comparingLong(MetadataLocator::parseVersionNumber);
    Comparator<Storage.FileEntry> byTime = Comparator.comparing(Storage.FileEntry::lastModified);
    Storage.FileEntry highest = Collections.max(files, byNumber.thenComparing(byTime));
    Storage.FileEntry latest = Collections.max(files, byTime.thenComparing(byNumber));
    Optional<TableMetadata> highestMetadata = tryReadMetadata(highest);
    boolean isReplaced =
        highestMetadata.isPresent()
            && tryReadMetadata(latest)
                .filter(
                    metadata ->
                        !metadata.uuid().equals(highestMetadata.get().uuid())
                            && metadata.lastUpdatedMillis()
                                >= highestMetadata.get().lastUpdatedMillis())
                .isPresent();
    return isReplaced
        ? latest.location() + ", and files with higher numbers belong to another table"
        : highest.location().toString();
  }

  private static long parseVersionNumber(Storage.FileEntry file) {
    Matcher name = LEADING_NUMBER.matcher(file.location().getName());
    return name.matches() ? Long.parseLong(name.group(1)) : -1;
  }
}
