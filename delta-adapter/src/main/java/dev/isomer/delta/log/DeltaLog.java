package dev.isomer.delta.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.common.json.JsonValue;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.Split;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.spi.format.CommitCoordinator;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Lists and reads the transaction log of one table. Stateless. */
public final class DeltaLog {
  /** Files whose row groups may exceed this size are read one at a time to limit heap usage. */
  private static final long LARGE_FILE_BYTES = 32 << 20;

  /** Writers checkpoint at least this often by default. */
  private static final int TYPICAL_CHECKPOINT_INTERVAL = 100;

  private final Storage storage;
  private final Location root;
  private final Location directory;
  private final Optional<CommitCoordinator> coordinator;

  public DeltaLog(Storage storage, Location root) {
    this(storage, root, Optional.empty());
  }

  /** With a {@code coordinator}, every listing holds exactly the commits that it has ratified. */
  public DeltaLog(Storage storage, Location root, Optional<CommitCoordinator> coordinator) {
    this.coordinator = coordinator;
    this.storage = storage;
    this.root = root;
    this.directory = root.resolve("_delta_log");
  }

  public Storage getStorage() {
    return storage;
  }

  public Location getRoot() {
    return root;
  }

  public Location getDirectory() {
    return directory;
  }

  public boolean hasCoordinator() {
    return coordinator.isPresent();
  }

  /** Returns empty, without a request, if there is no coordinator. */
  public Optional<CoordinatedLog> loadCoordinatedLog() {
    return coordinator.isEmpty()
        ? Optional.empty()
        : Optional.of(CoordinatedLog.of(directory, coordinator.get().loadCommits()));
  }

  public int getConcurrency() {
    return storage.getReadConcurrency(directory);
  }

  public Location getCommitFile(long version) {
    return directory.resolve(LogFile.formatVersion(version) + ".json");
  }

  public Location getCheckpointFile(long version) {
    return directory.resolve(LogFile.formatVersion(version) + ".checkpoint.parquet");
  }

  public Location getLastCheckpointFile() {
    return directory.resolve("_last_checkpoint");
  }

  /** Returns whether any log file exists, ignoring temporary files of failed writers. */
  public boolean exists() {
    try (Cursor<LogFile> files = storage.listDirectory(directory, "0").map(LogFile::of)) {
      return files.next() != null;
    }
  }

  /** Lists the log files from {@code firstVersion} to {@code lastVersion}, inclusive. */
  public LogListing listVersions(long firstVersion, long lastVersion) {
    Optional<CoordinatedLog> coordinated = loadCoordinatedLog();
    List<LogFile> logFiles = new ArrayList<>();
    try (Cursor<LogFile> files =
        storage.listDirectory(directory, LogFile.formatVersion(firstVersion)).map(LogFile::of)) {
      for (LogFile file = files.next();
          file != null && file.startVersion() <= lastVersion;
          file = files.next()) {
        logFiles.add(file);
      }
    }
    if (coordinated.isEmpty()) {
      return new LogListing(logFiles);
    }
    LogListing listing = coordinated.get().mergeWith(logFiles, firstVersion, lastVersion);
    long latestVersion = coordinated.get().latestVersion();
    // Otherwise the previous version would be taken for the latest.
    if (firstVersion <= latestVersion
        && latestVersion <= lastVersion
        && listing.getLatestVersion() < latestVersion) {
      throw new MissingFileException(getCommitFile(latestVersion));
    }
    return listing;
  }

  public LogListing listFrom(long firstVersion) {
    return listVersions(firstVersion, Long.MAX_VALUE);
  }

  /**
   * Lists the files needed to load the latest version. Tolerates a missing or invalid {@code
   * _last_checkpoint}.
   */
  public LogListing listLatest() {
    long checkpointVersion = readLastCheckpointVersion();
    LogListing listing = listFrom(checkpointVersion);
    return checkpointVersion > 0 && listing.getCheckpointVersions().isEmpty()
        ? listFrom(0)
        : listing;
  }

  private long readLastCheckpointVersion() {
    try {
      JsonValue lastCheckpoint =
          JsonValue.parse(new String(storage.readAllBytes(getLastCheckpointFile()), UTF_8));
      return Math.max(0, lastCheckpoint.get("version").asLong());
    } catch (MissingFileException | IllegalArgumentException ignored) {
      return 0;
    }
  }

  /**
   * Lists the files needed to load every version from {@code firstVersion} to {@code lastVersion}.
   */
  public LogListing listCovering(long firstVersion, long lastVersion) {
    long start = Math.max(0, firstVersion - TYPICAL_CHECKPOINT_INTERVAL);
    LogListing listing = listVersions(start, lastVersion);
    return start > 0 && listing.getCheckpointVersions().floor(firstVersion) == null
        ? listVersions(0, lastVersion)
        : listing;
  }

  /**
   * Returns the log segment of {@code version}.
   *
   * @throws MissingFileException for the first missing commit
   */
  public LogSegment getSegment(LogListing listing, long version) {
    return listing
        .findSegment(version)
        .orElseThrow(
            () ->
                new MissingFileException(getCommitFile(listing.findFirstMissingVersion(version))));
  }

  /** Reads the actions of a JSON log file. */
  public Cursor<DeltaAction> readActions(Location file, ActionProjection projection) {
    return new JsonActionReader(file, storage.openStream(file, 0), projection);
  }

  public Cursor<DeltaAction.FileAction> readFileActions(
      Location file, ActionProjection projection) {
    return readActions(file, projection)
        .map(action -> action instanceof DeltaAction.FileAction fileAction ? fileAction : null);
  }

  /** Reads the non-file actions of a checkpoint part, in unspecified order. */
  public List<Split<DeltaAction>> readCheckpointNonFileActions(LogFile part) {
    return part.isJson()
        ? List.of(() -> readActions(part.getLocation(), ActionProjection.NO_FILES))
        : readParquetActions(
            part.getLocation(), CheckpointRowCodec.getReadSchema(ActionProjection.NO_FILES));
  }

  /**
   * Returns the add actions of a checkpoint, with one split per row group of its parts and
   * sidecars.
   */
  List<Split<DeltaAction.Add>> readCheckpointAddActions(
      List<LogFile> parts, ActionProjection projection, ParallelExecutor executor) {
    Map<Location, Long> sizes = new LinkedHashMap<>();
    parts.forEach(part -> sizes.put(part.getLocation(), part.getSize()));
    if (parts.size() == 1) {
      sizes.putAll(readSidecarSizes(parts.get(0)));
    }
    List<Location> files = List.copyOf(sizes.keySet());
    List<List<Split<DeltaAction.FileAction>>> splitsByFile =
        executor.map(files, getConcurrency(), file -> readCheckpointPart(file, projection));
    List<Split<DeltaAction.FileAction>> splits = new ArrayList<>();
    List<Split<DeltaAction.FileAction>> largeSplits = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      boolean isLarge =
          splitsByFile.get(i).size() == 1
              && sizes.getOrDefault(files.get(i), 0L) > LARGE_FILE_BYTES;
      (isLarge ? largeSplits : splits).addAll(splitsByFile.get(i));
    }
    splits.add(() -> new ConcatCursor<>(largeSplits));
    return Split.map(splits, action -> action instanceof DeltaAction.Add add ? add : null);
  }

  /** Returns the file actions of one checkpoint file, with one split per row group. */
  public List<Split<DeltaAction.FileAction>> readCheckpointPart(
      Location file, ActionProjection projection) {
    return file.getName().endsWith(".json")
        ? List.of(() -> readFileActions(file, projection))
        : Split.map(
            readParquetActions(file, CheckpointRowCodec.getReadSchema(projection)),
            DeltaAction.FileAction.class::cast);
  }

  /** Returns the size of each sidecar file of {@code checkpoint}. */
  private Map<Location, Long> readSidecarSizes(LogFile checkpoint) {
    Location sidecarDirectory = directory.resolve("_sidecars");
    Map<Location, Long> sidecars = new LinkedHashMap<>();
    List<Split<DeltaAction>> splits =
        checkpoint.isJson()
            ? readCheckpointNonFileActions(checkpoint)
            : readParquetActions(checkpoint.getLocation(), CheckpointRowCodec.getSidecarSchema());
    Split.drain(
        splits,
        action -> {
          if (action instanceof DeltaAction.Sidecar sidecar) {
            sidecars.put(LogPaths.resolve(sidecarDirectory, sidecar.path()), sidecar.size());
          }
        });
    return sidecars;
  }

  private List<Split<DeltaAction>> readParquetActions(Location file, TableDefinition columns) {
    return Split.map(
        RowReader.createSplits(storage, file, columns),
        row -> {
          try {
            return CheckpointRowCodec.decode(columns, row);
          } catch (IllegalArgumentException | ClassCastException e) {
            throw IsomerException.createCorruptFileException("checkpoint", file, e);
          }
        });
  }
}
