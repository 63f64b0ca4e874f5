package dev.isomer.delta.read;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.delta.log.ActionProjection;
import dev.isomer.delta.log.CommitHeader;
import dev.isomer.delta.log.DeltaAction;
import dev.isomer.delta.log.DeltaLog;
import dev.isomer.delta.log.DeltaMarkers;
import dev.isomer.delta.log.LogFile;
import dev.isomer.delta.log.LogListing;
import dev.isomer.delta.log.LogReplay;
import dev.isomer.delta.log.LogSegment;
import dev.isomer.delta.log.ProtocolAndMetadata;
import dev.isomer.delta.log.ProtocolAndMetadataLoader;
import dev.isomer.delta.reference.DeltaReferenceReader;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.Split;
import dev.isomer.model.commit.CommitInfo;
import dev.isomer.model.commit.CommitOperation;
import dev.isomer.model.commit.FileChange;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.spi.format.MigrationSource;
import dev.isomer.spi.format.ReferenceReader;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.OptionValues;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A Delta table as a source. Caches only the two most recently loaded head versions. */
public final class DeltaSource implements TableSource {
  private final DeltaLog log;
  private final ParallelExecutor executor;
  private final MetadataCache metadataCache;
  private final ProtocolAndMetadataLoader protocolAndMetadataLoader;
  private final VersionDecoder decoder;
  private final OptionalLong pinnedVersion;
  private @Nullable DeltaVersion head;
  private @Nullable DeltaVersion previousHead;

  /** If {@code pinnedVersion} is present, it is the head even if later versions exist. */
  public DeltaSource(
      DeltaLog log,
      ParallelExecutor executor,
      MetadataCache metadataCache,
      OptionValues options,
      OptionalLong pinnedVersion) {
    this.log = log;
    this.executor = executor;
    this.metadataCache = metadataCache;
    this.protocolAndMetadataLoader = new ProtocolAndMetadataLoader(log, executor, metadataCache);
    this.decoder = new VersionDecoder(log, options);
    this.pinnedVersion = pinnedVersion;
  }

  @Override
  public Location getLocation() {
    return log.getRoot();
  }

  @Override
  public boolean isTarget() {
    try {
      return getCachedHead().protocolAndMetadata().isFenced();
    } catch (IsomerException failure) {
      // A corrupt target must not be detected as a second source; the target reports its own
      // errors.
      LogListing listing = log.listFrom(0);
      Optional<LogFile> latest = listing.findCommit(listing.getLatestVersion());
      if (latest.isPresent()
          && CommitHeader.read(log, latest.get())
              .commitInfo()
              .engineInfo()
              .equals(DeltaMarkers.ENGINE_INFO)) {
        return true;
      }
      throw failure;
    }
  }

  @Override
  public SourcePosition loadLatestPosition() {
    DeltaVersion latest = refreshReadableHead();
    if (pinnedVersion.isEmpty() && ExternalCommits.arePossible(latest.protocolAndMetadata())) {
      // Listed before the log is read again, so that a commit backfilled meanwhile is no error.
      long stagedVersion = log.hasCoordinator() ? -1 : ExternalCommits.findNewestStagedVersion(log);
      if (stagedVersion > latest.getVersion()) {
        latest = refreshReadableHead();
      }
      ExternalCommits.checkLogIsComplete(log, latest, stagedVersion);
    }
    return toPosition(latest);
  }

  private DeltaVersion refreshReadableHead() {
    DeltaVersion latest = refreshHead();
    DeltaDefinitionConverter.checkReadable(latest.protocolAndMetadata(), log.getRoot());
    ExternalCommits.checkCoordinator(log, latest);
    return latest;
  }

  /** Two HEAD requests, which cost a sixth of a listing and do not grow with the log. */
  @Override
  public boolean mayHaveNewCommits(SourcePosition lastSeen) {
    return (head != null && ExternalCommits.arePossible(head.protocolAndMetadata()))
        || log.getStorage()
            .stat(log.getCommitFile(Long.parseLong(lastSeen.version()) + 1))
            .isPresent()
        || (head != null && !isUnchanged(head.file().entry()));
  }

  /** An object store's HEAD response has whole seconds, while its listing may be more precise. */
  private boolean isUnchanged(Storage.FileEntry listed) {
    ChronoUnit precision = listed.location().isLocal() ? ChronoUnit.MILLIS : ChronoUnit.SECONDS;
    return log.getStorage()
        .stat(listed.location())
        .filter(current -> current.size() == listed.size())
        .map(current -> Duration.between(current.lastModified(), listed.lastModified()).abs())
        .filter(difference -> difference.compareTo(precision.getDuration()) < 0)
        .isPresent();
  }

  @Override
  public List<Instant> listCommitFileTimes(SourcePosition position) {
    long version = Long.parseLong(position.version());
    return log.listFrom(version).getFiles().stream()
        .filter(file -> file.kind() == LogFile.Kind.COMMIT && file.version() > version)
        .map(file -> file.entry().lastModified())
        .toList();
  }

  DeltaVersion getCachedHead() {
    return head == null ? refreshHead() : head;
  }

  DeltaVersion refreshHead() {
    DeltaVersion latest =
        head == null || pinnedVersion.isPresent() ? loadHead() : advanceHead(head);
    if (!latest.equals(head)) {
      previousHead = head;
      head = latest;
    }
    return latest;
  }

  private DeltaVersion loadHead() {
    if (pinnedVersion.isPresent()) {
      long version = pinnedVersion.getAsLong();
      return loadVersion(log.listCovering(version, version), version);
    }
    LogListing listing = log.listLatest();
    if (listing.getLatestVersion() < 0) {
      throw new IsomerException(
          "The directory " + log.getDirectory() + " holds no commit.",
          "Check the table's path, or restore its log from a backup.");
    }
    return loadVersion(listing, listing.getLatestVersion());
  }

  /** Makes one request if the log is unchanged. */
  private DeltaVersion advanceHead(DeltaVersion cached) {
    LogListing listing = log.listFrom(cached.getVersion());
    Optional<List<LogFile>> newerCommits =
        cached.isListedIn(listing)
            ? listing.findCommits(cached.getVersion(), listing.getLatestVersion())
            : Optional.empty();
    if (newerCommits.isEmpty()
        || listing.getCheckpointVersions().higher(cached.getVersion()) != null) {
      return loadHead();
    } else if (newerCommits.get().isEmpty()) {
      return cached;
    }
    LogFile latest = newerCommits.get().get(newerCommits.get().size() - 1);
    return new DeltaVersion(
        latest,
        CommitHeader.read(log, latest),
        protocolAndMetadataLoader.applyCommits(cached.protocolAndMetadata(), newerCommits.get()));
  }

  DeltaVersion loadVersion(LogListing listing, long versionNumber) {
    for (DeltaVersion cached : Arrays.asList(head, previousHead)) {
      if (cached != null && cached.getVersion() == versionNumber && cached.isListedIn(listing)) {
        return cached;
      }
    }
    LogSegment segment = log.getSegment(listing, versionNumber);
    Optional<LogFile> commit = listing.findCommit(versionNumber);
    CommitHeader commitHeader =
        commit.map(file -> CommitHeader.read(log, file)).orElse(CommitHeader.MISSING);
    List<LogFile> files = segment.tail().isEmpty() ? segment.checkpoint() : segment.tail();
    return new DeltaVersion(
        commit.orElseGet(() -> files.get(files.size() - 1)),
        commitHeader,
        protocolAndMetadataLoader.load(
            listing, versionNumber, commitHeader.commitInfo().definedAtVersion()));
  }

  SourcePosition toPosition(DeltaVersion version) {
    return decoder.toPosition(
        version.getVersion(), version.commitHeader(), version.protocolAndMetadata());
  }

  /**
   * If the commit file has expired, its fingerprint is unknown and only the table id is compared.
   */
  private boolean matchesPosition(DeltaVersion version, SourcePosition position) {
    return version.commitHeader().equals(CommitHeader.MISSING)
        ? toPosition(version).tableId().equals(position.tableId())
        : toPosition(version).equals(position);
  }

  @Override
  public SourceCommit readSnapshot(SourcePosition position) {
    return readSnapshot(position, ActionProjection.ALL);
  }

  @Override
  public SourceCommit readSnapshotWithoutStatistics(SourcePosition position) {
    return readSnapshot(position, ActionProjection.NO_STATS);
  }

  private SourceCommit readSnapshot(SourcePosition position, ActionProjection projection) {
    long versionNumber = Long.parseLong(position.version());
    LogListing listing = log.listCovering(versionNumber, versionNumber);
    DeltaVersion version = loadVersion(listing, versionNumber);
    if (!matchesPosition(version, position)) {
      throw new MissingFileException(log.getCommitFile(versionNumber));
    }
    ProtocolAndMetadata protocolAndMetadata = version.protocolAndMetadata();
    DeltaAction.CommitInfoAction commitInfo = version.commitHeader().commitInfo();
    TableDefinition tableDefinition = decoder.getTableDefinition(protocolAndMetadata);
    AddFileConverter fileConverter = decoder.createFileConverter(protocolAndMetadata);
    LogSegment segment = log.getSegment(listing, versionNumber);
    LogReplay replay = new LogReplay(log.getRoot(), segment.getTailSizeInBytes());
    try {
      List<Split<DeltaAction.Add>> live = replay.readLiveFiles(log, segment, projection, executor);
      Runnable release = replay::close;
      // A pinned version is a target's, whose commits are never replayed.
      if (pinnedVersion.isEmpty() && !LiveFileIndex.isCached(log, metadataCache, version)) {
        LiveFileIndex.Recorder recorder = new LiveFileIndex.Recorder(log, metadataCache);
        live = recorder.wrapSplits(live);
        release =
            () -> {
              replay.close();
              recorder.saveIfComplete(version);
            };
      }
      return new SourceCommit(
          new CommitInfo(
              position,
              VersionDecoder.getCommitTime(version.file(), commitInfo, protocolAndMetadata),
              CommitOperation.APPEND,
              VersionDecoder.getOperationName(commitInfo)),
          tableDefinition,
          Split.map(live, add -> new FileChange.Added(fileConverter.toSourceFile(add))),
          release);
    } catch (RuntimeException e) {
      replay.close();
      throw e;
    }
  }

  @Override
  public Optional<Cursor<SourceCommit>> replayCommits(SourcePosition from, SourcePosition to) {
    if (!from.tableId().equals(to.tableId())) {
      return Optional.empty();
    }
    long firstVersion = Long.parseLong(from.version());
    long lastVersion = Long.parseLong(to.version());
    if (firstVersion >= lastVersion) {
      return from.equals(to) ? Optional.of(Cursor.of(List.of())) : Optional.empty();
    }
    LogListing listing = log.listCovering(firstVersion, lastVersion);
    Optional<List<LogFile>> commits = listing.findCommits(firstVersion, lastVersion);
    if (commits.isEmpty() || listing.findSegment(firstVersion).isEmpty()) {
      return Optional.empty();
    }
    DeltaVersion baseVersion = loadBaseVersion(listing, firstVersion, commits.get());
    if (!matchesPosition(baseVersion, from)) {
      return Optional.empty();
    }
    try {
      LiveFileIndex liveFiles =
          LiveFileIndex.load(
              log, executor, metadataCache, baseVersion, log.getSegment(listing, firstVersion));
      return Optional.of(
          new CommitRange(log, executor, decoder, baseVersion, liveFiles, commits.get()));
    } catch (MissingFileException cleanedUp) {
      return Optional.empty();
    }
  }

  /**
   * Reuses the head's protocol and metadata if {@code commits} do not change them, which avoids a
   * second search.
   */
  private DeltaVersion loadBaseVersion(
      LogListing listing, long versionNumber, List<LogFile> commits) {
    Optional<LogFile> commit = listing.findCommit(versionNumber);
    if (head != null
        && commit.isPresent()
        && (previousHead == null || previousHead.getVersion() != versionNumber)
        && head.file().equals(commits.get(commits.size() - 1))
        && commits.size() <= log.getConcurrency()
        && !protocolAndMetadataLoader.isChangedBy(commits)) {
      return new DeltaVersion(
          commit.get(), CommitHeader.read(log, commit.get()), head.protocolAndMetadata());
    }
    return loadVersion(listing, versionNumber);
  }

  @Override
  public Instant getRetentionCutoff(Instant now) {
    return now.minus(DeltaRetention.getDeletedFileRetention(getCachedHead().protocolAndMetadata()));
  }

  @Override
  public Cursor<List<@Nullable Object>> readRows(
      Location file,
      SourceFile.Content content,
      PartitionData partition,
      TableDefinition tableDefinition) {
    return RowReader.open(log.getStorage(), file, tableDefinition, partition);
  }

  @Override
  public List<String> getNotes() {
    decoder.getTableDefinition(getCachedHead().protocolAndMetadata());
    return decoder.getNotes();
  }

  @Override
  public Optional<ReferenceReader> createReferenceReader(SourcePosition position) {
    long version = Long.parseLong(position.version());
    // Kernel rejects a catalog's commits for a version from before the table was catalog-managed.
    boolean isCatalogManaged =
        log.hasCoordinator()
            && ExternalCommits.isCatalogManaged(
                loadVersion(log.listCovering(version, version), version).protocolAndMetadata());
    return Optional.of(
        DeltaReferenceReader.create(
            log.getStorage(),
            log.getRoot(),
            version,
            isCatalogManaged ? log.loadCoordinatedLog() : Optional.empty(),
            decoder.isZonelessTimestampUtc()));
  }

  @Override
  public MigrationSource getMigrationSource() {
    return new DeltaMigrationSource(log, this);
  }

  @Override
  public void close() {}
}
