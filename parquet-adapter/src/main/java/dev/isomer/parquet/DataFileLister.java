package dev.isomer.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.io.parquet.footer.FooterReader;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.file.ReplacementFileName;
import dev.isomer.model.io.Storage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Lists the data files of a table, skipping the same names as Spark and Hive. */
final class DataFileLister {
  private static final int MAX_DEPTH = 100;
  private static final ByteBuffer MAGIC = ByteBuffer.wrap("PAR1".getBytes(UTF_8));
  private static final int MAX_DEFERRED_FILES = 10_000;
  private static final String UNION_PREFIX = "HIVE_UNION_SUBDIR_";
  private static final Pattern NUMBER_OR_DATE = Pattern.compile("\\d[-\\d_T:]*");

  private final Storage storage;
  private final ParallelExecutor executor;
  private final Location root;

  DataFileLister(Storage storage, ParallelExecutor executor, Location root) {
    this.storage = storage;
    this.executor = executor;
    this.root = root;
  }

  /** Returns whether a Parquet file lies in the root, or below directories that partition data. */
  boolean hasDataFiles() {
    return findParquetFile(root, true, 0).isPresent();
  }

  boolean hasDataFilesAtAnyDepth() {
    return findParquetFile(root, false, 0).isPresent();
  }

  /** Passes every data file to {@code action}, on several threads. */
  void forEachFile(Consumer<DataFile> action) {
    List<Location> currentLevel = List.of(root);
    for (int depth = 0; !currentLevel.isEmpty(); depth++) {
      checkDepth(currentLevel.get(0), depth);
      currentLevel =
          executor
              .map(
                  currentLevel,
                  storage.getReadConcurrency(root),
                  directory ->
                      isUnrelated(directory)
                          ? List.<Location>of()
                          : visitDirectory(directory, "", action))
              .stream()
              .flatMap(List::stream)
              .toList();
    }
  }

  /** Passes the data files of exactly these partitions to {@code action}, on several threads. */
  void forEachFile(Map<Location, List<String>> valuesByDirectory, Consumer<DataFile> action) {
    executor.forEach(
        List.copyOf(valuesByDirectory.entrySet()),
        storage.getReadConcurrency(root),
        partition ->
            visitPartition(
                partition.getKey(),
                "\0" + String.join("\0", partition.getValue()),
                valuesByDirectory.keySet(),
                action));
  }

  private void visitPartition(
      Location directory,
      String partitionKey,
      Set<Location> partitions,
      Consumer<DataFile> action) {
    for (Location subdirectory : visitDirectory(directory, partitionKey, action)) {
      if (isUnionDirectory(subdirectory) && !isUnionDirectory(directory)) {
        visitPartition(subdirectory, partitionKey, partitions, action);
      } else if (!partitions.contains(subdirectory)) {
        findParquetFile(subdirectory, false, 0).ifPresent(this::rejectUnregisteredFile);
      }
    }
  }

  /** Whether {@code directory} is beside the partitions and holds no Parquet file at any depth. */
  private boolean isUnrelated(Location directory) {
    return !isRootOrPartition(directory)
        && isRootOrPartition(directory.getParent())
        && findParquetFile(directory, false, 0).isEmpty();
  }

  private boolean isRootOrPartition(Location directory) {
    return directory.equals(root) || isPartitionDirectory(directory);
  }

  /**
   * Passes the live files of {@code directory} to {@code action}, and returns its subdirectories.
   */
  private List<Location> visitDirectory(
      Location directory, String partitionKey, Consumer<DataFile> action) {
    List<Location> subdirectories = new ArrayList<>();
    // Whether a file counts can depend on entries that are listed after it.
    List<DataFile> deferredFiles = new ArrayList<>();
    DatabricksCommitMarkers markers = new DatabricksCommitMarkers(storage);
    try (Cursor<Storage.FileEntry> entries = storage.listDirectory(directory, "")) {
      for (Storage.FileEntry entry = entries.next(); entry != null; entry = entries.next()) {
        Location location = entry.location();
        if (location.getName().equals(StreamingSinkLog.DIRECTORY_NAME)
            && directory.equals(root)
            && partitionKey.isEmpty()
            && deferredFiles.size() < MAX_DEFERRED_FILES) {
          new StreamingSinkLog(storage, root).forEachFile(action);
          return List.of();
        }
        ForeignLayouts.requirePlainEntry(location, isRootOrPartition(directory));
        markers.addIfMarker(location);
        if (isDataFile(entry) && markers.isLive(location)) {
          Consumer<DataFile> consumer =
              deferredFiles.size() < MAX_DEFERRED_FILES ? deferredFiles::add : action;
          consumer.accept(
              new DataFile(
                  location, entry.size(), entry.lastModified().toEpochMilli(), partitionKey));
        } else if (isVisibleDirectory(entry)) {
          subdirectories.add(location);
        }
      }
    }
    ForeignLayouts.requireNoIcebergTable(storage, directory, subdirectories);
    // Spark writes an empty result to the root, even of a partitioned table.
    if (subdirectories.stream().anyMatch(DataFileLister::partitionsData)) {
      deferredFiles.removeIf(file -> hasNoRows(file.location()));
    }
    deferredFiles.forEach(action);
    return subdirectories;
  }

  private boolean hasNoRows(Location file) {
    return isParquet(file) && new FooterReader(storage).readFooter(file).getRowCount() == 0;
  }

  private Optional<Location> findParquetFile(
      Location directory, boolean partitionsOnly, int depth) {
    checkDepth(directory, depth);
    // Probe only a few files per directory for the Parquet magic, since each costs a request.
    int remainingProbes = 3;
    try (Cursor<Storage.FileEntry> entries = storage.listDirectory(directory, "")) {
      for (Storage.FileEntry entry = entries.next(); entry != null; entry = entries.next()) {
        Location location = entry.location();
        Optional<Location> parquetFile = Optional.empty();
        // Outside partition directories, a file named like a copy belongs to a target's --output.
        if (isDataFile(entry)
            && (partitionsOnly || ReplacementFileName.parse(location).isEmpty())
            && (location.getName().endsWith(".parquet")
                || (remainingProbes-- > 0 && isParquet(location)))) {
          parquetFile = Optional.of(location);
        } else if (isVisibleDirectory(entry) && (partitionsData(location) || !partitionsOnly)) {
          parquetFile = findParquetFile(location, partitionsOnly, depth + 1);
        }
        if (parquetFile.isPresent()) {
          return parquetFile;
        }
      }
    }
    return Optional.empty();
  }

  boolean isParquet(Location file) {
    return storage.readTail(file, MAGIC.capacity()).bytes().equals(MAGIC);
  }

  private static boolean isDataFile(Storage.FileEntry entry) {
    String name = entry.location().getName();
    return !entry.isDirectory()
        && entry.size() > 0
        && !name.startsWith("_")
        && !name.startsWith(".")
        && !name.endsWith("._COPYING_");
  }

  private static boolean isVisibleDirectory(Storage.FileEntry entry) {
    String name = entry.location().getName();
    return entry.isDirectory()
        && !name.startsWith(".")
        && (!name.startsWith("_") || isPartitionDirectory(entry.location()));
  }

  static boolean isPartitionDirectory(Location directory) {
    return directory.getName().indexOf('=') > 0;
  }

  /** Hive writes each branch of a {@code UNION ALL} to such a directory, below the partition's. */
  static boolean isUnionDirectory(Location directory) {
    return directory.hasNamePrefix(UNION_PREFIX);
  }

  /** False for a name that could as well be that of another table. */
  private static boolean partitionsData(Location directory) {
    return isPartitionDirectory(directory)
        || isUnionDirectory(directory)
        || NUMBER_OR_DATE.matcher(directory.getName()).matches();
  }

  private static void checkDepth(Location directory, int depth) {
    if (depth > MAX_DEPTH) {
      throw new RefusedException(
          "The directory "
              + directory
              + " is nested deeper than the limit of "
              + MAX_DEPTH
              + " levels.",
          "Remove the link that leads back into the table, if there is one.");
    }
  }

  private void rejectUnregisteredFile(Location file) {
    throw new RefusedException(
        "The Parquet file %s is in a directory that is not a partition in the catalog, which some engines count as part of %s and others do not."
            .formatted(file, root),
        "Move its files into the table or out of it, or start that directory's name with _ to hide it.");
  }
}
