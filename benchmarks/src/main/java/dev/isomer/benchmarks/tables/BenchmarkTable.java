package dev.isomer.benchmarks.tables;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A generated source table, retained on disk between runs and reset before each. */
public final class BenchmarkTable {
  /** The kinds of source table. */
  public enum SourceType {
    DELTA(BenchmarkFormat.DELTA),
    ICEBERG(BenchmarkFormat.ICEBERG),
    HUDI(BenchmarkFormat.HUDI),
    HUDI_MOR(BenchmarkFormat.HUDI),
    PAIMON(BenchmarkFormat.PAIMON);

    private final BenchmarkFormat format;

    SourceType(BenchmarkFormat format) {
      this.format = format;
    }

    public BenchmarkFormat getFormat() {
      return format;
    }
  }

  /** A modification of the source between two syncs. */
  public enum SourceChange {
    /** Commits ten new files. */
    APPEND,
    /** Commits the removal of one file. */
    REMOVE_FILE,
    /** Commits the deletion or update of some rows of one file. */
    CHANGE_ROWS,
    /** Commits the deletion of the first row of every file. */
    DELETE_FROM_EVERY_FILE,
    /** Commits one equality delete file per data file. Each applies to all data files. */
    DELETE_BY_KEYS,
    /** Commits the removal of about one file in a hundred, from all partitions and commits. */
    REMOVE_SCATTERED,
    /** Commits the replacement of all files by a tenth as many. */
    COMPACT
  }

  /**
   * Writes one source type. An instance is valid from the generated state until the table is reset.
   */
  interface TableWriter {
    int INITIAL_COMMIT_COUNT = 10;

    /** {@link #deleteByKeys} deletes one in this many rows. */
    int ROWS_PER_DELETED_KEY = 10;

    void create() throws IOException;

    /**
     * Commits the removal of {@code removed} and the addition of {@code added}, which are file
     * indexes.
     */
    void replaceFiles(List<Integer> removed, List<Integer> added) throws IOException;

    /**
     * Commits the deletion of the first row of each file or, in merge-on-read, updates to each
     * file.
     */
    void changeRows(List<Integer> fileIndexes) throws IOException;

    default void deleteByKeys() throws IOException {
      throw new IllegalArgumentException("Only Iceberg has equality deletes");
    }

    default void runMaintenance() {}

    /** Restores the files that commits overwrote. The caller deletes the files that they added. */
    default void restore() throws IOException {}
  }

  static final int FILES_PER_APPEND = 10;

  /** Coprime with the partition count. */
  private static final int REMOVAL_STRIDE = 97;

  private final Path root;
  private final TableSpec spec;
  private final TableWriter writer;
  private final BitSet liveFiles = new BitSet();
  private int nextFileIndex;
  private int nextModifiedIndex;
  private long deletedRowCount;

  private BenchmarkTable(Path root, TableSpec spec, TableWriter writer, int fileCount) {
    this.root = root;
    this.spec = spec;
    this.writer = writer;
    this.nextFileIndex = fileCount;
    liveFiles.set(0, fileCount);
  }

  /** Prepares a table with the default specification. */
  public static BenchmarkTable prepareTable(
      SourceType layout, int fileCount, Path root, Path poolDirectory) throws IOException {
    return prepareTable(TableSpec.createDefault(layout, fileCount), root, poolDirectory);
  }

  /**
   * Generates the table at {@code root}, or resets an existing one by deleting later commits and
   * targets.
   *
   * @param poolDirectory contains the data files to link to; must be on the same file system as
   *     {@code root}
   */
  public static BenchmarkTable prepareTable(TableSpec spec, Path root, Path poolDirectory)
      throws IOException {
    TableWriter writer =
        switch (spec.layout()) {
          case DELTA -> new DeltaTableWriter(root, spec, poolDirectory);
          case ICEBERG -> new IcebergTableWriter(root, spec, poolDirectory);
          case PAIMON -> new PaimonTableWriter(root, spec, poolDirectory);
          case HUDI, HUDI_MOR -> new HudiTableWriter(root, spec, poolDirectory);
        };
    Path fileListPath = root.resolveSibling(root.getFileName() + ".inventory");
    if (Files.exists(fileListPath) && Files.exists(root)) {
      deleteUnlisted(root, "", new HashSet<>(Files.readAllLines(fileListPath)));
      writer.restore();
    } else {
      deleteRecursively(root);
      Files.createDirectories(root);
      writer.create();
      try (Stream<Path> paths = Files.walk(root)) {
        Files.write(fileListPath, paths.map(path -> root.relativize(path).toString()).toList());
      }
    }
    return new BenchmarkTable(root, spec, writer, spec.fileCount());
  }

  /** Opens a generated Delta table, retaining its later appends and its targets. */
  public static BenchmarkTable resumeDelta(int generatedFileCount, Path root, Path poolDirectory) {
    TableSpec spec = TableSpec.createDefault(SourceType.DELTA, generatedFileCount);
    DeltaTableWriter writer = new DeltaTableWriter(root, spec, poolDirectory);
    return new BenchmarkTable(
        root, spec, writer, generatedFileCount + writer.resume() * FILES_PER_APPEND);
  }

  static List<Integer> createRange(int first, int end) {
    return IntStream.range(first, end).boxed().toList();
  }

  /** Deletes a file or directory, if it exists. */
  public static void deleteRecursively(Path path) throws IOException {
    if (Files.isDirectory(path)) {
      deleteUnlisted(path, "", Set.of());
    }
    Files.deleteIfExists(path);
  }

  private static void deleteUnlisted(Path directory, String prefix, Set<String> retainedPaths)
      throws IOException {
    List<Path> children;
    try (Stream<Path> listing = Files.list(directory)) {
      children = listing.toList();
    }
    for (Path child : children) {
      String name = prefix + child.getFileName();
      if (!retainedPaths.contains(name)) {
        deleteRecursively(child);
      } else if (!name.endsWith(".parquet") && Files.isDirectory(child)) {
        deleteUnlisted(child, name + "/", retainedPaths);
      }
    }
  }

  public void commit(SourceChange change) throws IOException {
    switch (change) {
      case APPEND -> replaceFiles(List.of(), FILES_PER_APPEND);
      case REMOVE_FILE -> replaceFiles(List.of(nextFileToModify()), 0);
      case REMOVE_SCATTERED ->
          replaceFiles(
              liveFiles.stream()
                  .filter(file -> file % REMOVAL_STRIDE == REMOVAL_STRIDE - 1)
                  .boxed()
                  .toList(),
              0);
      case COMPACT ->
          replaceFiles(liveFiles.stream().boxed().toList(), liveFiles.cardinality() / 10);
      case CHANGE_ROWS -> changeRows(List.of(nextFileToModify()));
      case DELETE_FROM_EVERY_FILE -> changeRows(liveFiles.stream().boxed().toList());
      case DELETE_BY_KEYS -> {
        writer.deleteByKeys();
        deletedRowCount += getLiveRowCount() / TableWriter.ROWS_PER_DELETED_KEY;
      }
    }
  }

  private int nextFileToModify() {
    int file = liveFiles.nextSetBit(nextModifiedIndex);
    nextModifiedIndex = file + 1;
    return file;
  }

  private void replaceFiles(List<Integer> removed, int added) throws IOException {
    writer.replaceFiles(removed, createRange(nextFileIndex, nextFileIndex + added));
    removed.forEach(liveFiles::clear);
    liveFiles.set(nextFileIndex, nextFileIndex + added);
    nextFileIndex += added;
  }

  private void changeRows(List<Integer> fileIndexes) throws IOException {
    writer.changeRows(fileIndexes);
    deletedRowCount += spec.layout() == SourceType.HUDI_MOR ? 0 : fileIndexes.size();
  }

  /**
   * Merges an Iceberg table's manifests and expires its snapshots. The table cannot be reset
   * afterwards.
   */
  public void runMaintenance() {
    writer.runMaintenance();
  }

  public Path getRoot() {
    return root;
  }

  /**
   * Returns the data file count of an up-to-date target, including the replacement files for log
   * records.
   */
  public long getLiveFileCount() {
    return liveFiles.cardinality() * (spec.layout() == SourceType.HUDI_MOR ? 2L : 1L);
  }

  /** Valid only if no file with deleted rows is removed or has rows deleted again. */
  public long getLiveRowCount() {
    return (long) liveFiles.cardinality() * spec.fileSpec().rowCount() - deletedRowCount;
  }
}
