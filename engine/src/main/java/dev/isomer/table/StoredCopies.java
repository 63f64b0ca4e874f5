package dev.isomer.table;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.common.spill.SpillBuckets;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.file.FileKey;
import dev.isomer.model.file.ReplacementFileName;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.storage.WriteRestrictedStorage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Finds the copies that a target has in storage, and their originals. A copy's name holds only a
 * hash of its original's location, so this lists the source's directories.
 */
public record StoredCopies(
    Storage storage, ParallelExecutor executor, Location table, OptionValues options) {
  /** Ends the traversal of a cycle of symbolic links. */
  private static final int MAX_DEPTH = 100;

  /** Only root can list {@code lost+found}. */
  private static final Set<String> SKIPPED_DIRECTORIES =
      Set.of(FormatPlugin.MANAGED_DIRECTORY, "lost+found");

  /**
   * A copy in storage.
   *
   * @param original empty if no file in the table's directory has the copy's key
   * @param isLive whether the target's current version lists it
   */
  public record StoredCopy(
      Location location,
      long sizeInBytes,
      Instant modified,
      Optional<Location> original,
      boolean isLive) {}

  /** The input of the join that a file comes from. */
  private enum FileRole {
    STORED_COPY,
    ORIGINAL,
    LIVE_COPY
  }

  /**
   * Passes each copy of {@code target}, which was last loaded at {@code state}, to {@code action}
   * on the calling thread. The files are joined by key on disk.
   */
  public void forEachCopy(TableTarget target, SyncState state, Consumer<StoredCopy> action) {
    List<Location> directories = target.listCopyDirectories();
    AtomicBoolean hasCopies = new AtomicBoolean();
    try (SpillBuckets buckets = new SpillBuckets()) {
      executor.forEach(
          directories,
          storage.getReadConcurrency(target.getLocation()),
          directory ->
              storage
                  .listDirectory(directory, "")
                  .drain(
                      entry -> {
                        if (ReplacementFileName.parse(entry.location()).isPresent()) {
                          hasCopies.set(true);
                          addFile(
                              buckets,
                              FileRole.STORED_COPY,
                              entry.location(),
                              entry.size(),
                              entry.lastModified());
                        }
                      }));
      if (!hasCopies.get()) {
        return;
      }
      addOriginals(buckets, Set.copyOf(directories), state.sourceFormat());
      try (TableSource published = target.openPublishedSnapshot();
          SourceCommit snapshot = published.readSnapshot(published.loadLatestPosition())) {
        Split.drain(
            FileJoin.getFiles(snapshot),
            file -> {
              if (ReplacementFileName.parse(file.location()).isPresent()) {
                addFile(buckets, FileRole.LIVE_COPY, file.location(), 0, Instant.EPOCH);
              }
            });
      }
      buckets.getBuckets().forEach(bucket -> joinBucket(bucket, action));
    }
  }

  private static void addFile(
      SpillBuckets buckets, FileRole role, Location file, long sizeInBytes, Instant modified) {
    BinaryRecordWriter out =
        new BinaryRecordWriter(256)
            .writeString(role.name())
            .writeString(file.toString())
            .writeVarLong(sizeInBytes)
            .writeVarLong(modified.toEpochMilli());
    buckets.add(FileKey.of(file).high(), out.toByteArray());
  }

  private static void joinBucket(Split<byte[]> bucket, Consumer<StoredCopy> action) {
    List<Storage.FileEntry> copies = new ArrayList<>();
    Map<FileKey, Location> originals = new HashMap<>();
    Set<Location> liveCopies = new HashSet<>();
    bucket
        .open()
        .map(BinaryRecordReader::new)
        .drain(
            in -> {
              FileRole role = FileRole.valueOf(in.readString());
              Location file = Location.of(in.readString());
              switch (role) {
                case STORED_COPY ->
                    copies.add(
                        new Storage.FileEntry(
                            file, false, in.readVarLong(), Instant.ofEpochMilli(in.readVarLong())));
                case ORIGINAL -> originals.put(FileKey.of(file), file);
                case LIVE_COPY -> liveCopies.add(file);
              }
            });
    for (Storage.FileEntry copy : copies.stream().distinct().toList()) {
      action.accept(
          new StoredCopy(
              copy.location(),
              copy.size(),
              copy.lastModified(),
              Optional.ofNullable(originals.get(FileKey.of(copy.location()))),
              liveCopies.contains(copy.location())));
    }
  }

  private void addOriginals(
      SpillBuckets buckets, Set<Location> copyDirectories, String sourceFormat) {
    // Copies have their original's key, so directories of targets are skipped. That of the source's
    // format is the exception: it is a former target's, and holds data files since the cutover.
    List<Location> level =
        List.of(table, table.resolve(FormatPlugin.MANAGED_DIRECTORY).resolve(sourceFormat));
    for (int depth = 0; depth <= MAX_DEPTH && !level.isEmpty(); depth++) {
      level =
          executor
              .map(
                  level,
                  storage.getReadConcurrency(table),
                  parent -> scanDirectory(parent, buckets))
              .stream()
              .flatMap(List::stream)
              .filter(directory -> !copyDirectories.contains(directory))
              .toList();
    }
  }

  /** Adds the files in {@code directory} as possible originals, and returns its subdirectories. */
  private List<Location> scanDirectory(Location directory, SpillBuckets buckets) {
    List<Location> subdirectories = new ArrayList<>();
    storage
        .listDirectory(directory, "")
        .drain(
            entry -> {
              Location location = entry.location();
              if (!entry.isDirectory()) {
                addFile(buckets, FileRole.ORIGINAL, location, 0, Instant.EPOCH);
              } else if (!SKIPPED_DIRECTORIES.contains(location.getName())) {
                subdirectories.add(location);
              }
            });
    return subdirectories;
  }

  /**
   * Whether a copy without an {@link StoredCopy#original} may still have its rows in the source: in
   * a log, or in a file outside the table's directory.
   */
  public boolean mayHaveUnlistedOriginals(SyncState state) {
    return options.get(CommonOptions.ALLOW_COPY_FROM).isPresent() || hasLogRecords(state);
  }

  /** Whether some replacement files hold log records, which the copy limit does not count. */
  public static boolean hasLogRecords(SyncState state) {
    return state.signatures().getUsages().keySet().stream()
        .anyMatch(kind -> kind.content() == SourceFile.Content.LOG_RECORDS);
  }

  /**
   * Restricts writes to {@code table} if it contains {@code copy}, else to the output directory.
   */
  public static Storage restrictWrites(
      Storage storage, Location table, Location copy, OptionValues options) {
    Location root = copy.getRelativePath(table).isPresent() ? table : copy.getParent().getParent();
    return new WriteRestrictedStorage(storage, root, path -> true, options);
  }
}
