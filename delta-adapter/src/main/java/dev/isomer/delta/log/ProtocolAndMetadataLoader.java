package dev.isomer.delta.log;

import com.fasterxml.jackson.core.JsonParser;
import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.common.json.JsonValue;
import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.Split;
import dev.isomer.model.schema.ValueCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads the protocol and metadata of a version, reading as little of the log as possible. */
public final class ProtocolAndMetadataLoader {
  /**
   * For commits of at least this size, the action types present are cached locally to avoid
   * repeated scans.
   */
  private static final long LARGE_COMMIT_BYTES = 1 << 20;

  private static final int FINGERPRINT_BYTES = 32 << 10;

  /** Changes whenever the cached actions gain a field. */
  private static final String CACHE_FORMAT = "v2-";

  private static final long PROTOCOL_KEY = 1;
  private static final long METADATA_KEY = 2;

  private final DeltaLog log;
  private final ParallelExecutor executor;
  private final MetadataCache metadataCache;

  public ProtocolAndMetadataLoader(
      DeltaLog log, ParallelExecutor executor, MetadataCache metadataCache) {
    this.log = log;
    this.executor = executor;
    this.metadataCache = metadataCache;
  }

  /**
   * Loads the protocol and metadata of {@code version}. If present, {@code definedAtVersion} is the
   * commit that contains them.
   */
  public ProtocolAndMetadata load(LogListing listing, long version, OptionalLong definedAtVersion) {
    LogSegment segment = log.getSegment(listing, version);
    SearchResult result = new SearchResult();
    if (definedAtVersion.isPresent()) {
      searchManagedCommit(definedAtVersion.getAsLong(), result);
    }
    List<LogFile> tail = segment.tail();
    Optional<LogFile> checksum =
        listing
            .findChecksum(version)
            .filter(file -> file.version() >= segment.getCheckpointVersion());
    int olderCommitCount = checksum.map(file -> countUpToVersion(tail, file.version())).orElse(0);
    searchCommits(tail.subList(olderCommitCount, tail.size()), result);
    if (checksum.isPresent() && !result.isComplete()) {
      searchChecksum(checksum.get(), result);
    }
    searchCommits(tail.subList(0, olderCommitCount), result);
    if (!result.isComplete() && !segment.checkpoint().isEmpty()) {
      result.fillFrom(searchCheckpointCached(segment.checkpoint()));
    }
    if (result.protocol == null || result.metadata == null) {
      throw IsomerException.createCorruptFileException(
          "log", log.getDirectory(), "version " + version + " lacks a protocol or metadata");
    }
    return new ProtocolAndMetadata(result.protocol, result.metadata);
  }

  /** Returns the protocol and metadata after applying {@code commits} to {@code before}. */
  public ProtocolAndMetadata applyCommits(ProtocolAndMetadata before, List<LogFile> commits) {
    SearchResult result = new SearchResult();
    searchCommits(commits, result);
    ProtocolAndMetadata after =
        result.protocol == null ? before : before.withAction(result.protocol);
    return result.metadata == null ? after : after.withAction(result.metadata);
  }

  /** Returns whether any of {@code commits} contains a protocol or metadata action. */
  public boolean isChangedBy(List<LogFile> commits) {
    SearchResult result = new SearchResult();
    searchCommits(commits, result);
    return result.protocol != null || result.metadata != null;
  }

  private static int countUpToVersion(List<LogFile> files, long version) {
    return (int) files.stream().filter(file -> file.version() <= version).count();
  }

  private void searchManagedCommit(long version, SearchResult result) {
    try {
      result.search(
          () -> log.readActions(log.getCommitFile(version), ActionProjection.NO_FILES), true, true);
    } catch (MissingFileException ignored) {
      // The commit has expired; fall back to the checkpoint.
    }
  }

  private void searchCommits(List<LogFile> commits, SearchResult result) {
    int batchSize = log.getConcurrency();
    for (int end = commits.size(); end > 0 && !result.isComplete(); end -= batchSize) {
      List<SearchResult> results =
          executor.map(
              commits.subList(Math.max(0, end - batchSize), end), batchSize, this::searchCommit);
      for (int i = results.size() - 1; i >= 0; i--) {
        result.fillFrom(results.get(i));
      }
    }
  }

  private SearchResult searchCommit(LogFile commit) {
    SearchResult result = new SearchResult();
    result.search(
        () -> log.readActions(commit.getLocation(), ActionProjection.NO_FILES),
        mayContain(commit, PROTOCOL_KEY),
        mayContain(commit, METADATA_KEY));
    return result;
  }

  private boolean mayContain(LogFile commit, long key) {
    return commit.getSize() < LARGE_COMMIT_BYTES
        || metadataCache.mayContainAny(
            commit.getCacheKey(-1),
            new long[] {key},
            () -> {
              SearchResult result = new SearchResult();
              result.search(
                  () -> log.readActions(commit.getLocation(), ActionProjection.NO_FILES),
                  true,
                  true);
              return new long[] {
                result.protocol == null ? 0 : PROTOCOL_KEY,
                result.metadata == null ? 0 : METADATA_KEY
              };
            });
  }

  private void searchChecksum(LogFile checksum, SearchResult result) {
    try (JsonParser parser =
        JsonValue.FACTORY.createParser(log.getStorage().openStream(checksum.getLocation(), 0))) {
      SearchResult checksumResult = new SearchResult();
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        parser.nextToken();
        switch (name) {
          case "protocol" ->
              checksumResult.protocol =
                  JsonActionReader.parseProtocol(JsonValue.of(JsonValue.readTree(parser)));
          case "metadata" ->
              checksumResult.metadata =
                  JsonActionReader.parseMetadata(JsonValue.of(JsonValue.readTree(parser)));
          default -> parser.skipChildren();
        }
      }
      result.fillFrom(checksumResult);
    } catch (IOException | IllegalArgumentException | MissingFileException ignored) {
      // The checksum file is optional; fall back to the commits and the checkpoint.
    }
  }

  /** Cached, because initializing the Parquet reader takes a fifth of a short run. */
  private SearchResult searchCheckpointCached(List<LogFile> parts) {
    // A copied file can keep its modification time, so the fingerprint includes the tail bytes,
    // which contain the footer's statistics.
    LogFile firstPart = parts.get(0);
    ByteBuffer tailBytes =
        log.getStorage().readTail(firstPart.getLocation(), FINGERPRINT_BYTES).bytes();
    String fingerprint =
        firstPart.getCacheKey(-1) + "-" + UUID.nameUUIDFromBytes(ValueCodec.copyBytes(tailBytes));
    JsonValue cachedActions =
        JsonValue.parse(
            metadataCache.getOrComputeText(
                log.getDirectory(),
                CACHE_FORMAT + fingerprint,
                () -> searchCheckpoint(parts).toString()));
    SearchResult result = new SearchResult();
    cachedActions
        .get("protocol")
        .asList()
        .forEach(json -> result.protocol = JsonActionReader.parseProtocol(json));
    cachedActions
        .get("metadata")
        .asList()
        .forEach(json -> result.metadata = JsonActionReader.parseMetadata(json));
    return result;
  }

  private JsonValue searchCheckpoint(List<LogFile> parts) {
    SearchResult result = new SearchResult();
    for (LogFile part : parts) {
      if (!result.isComplete()) {
        for (Split<DeltaAction> split : log.readCheckpointNonFileActions(part)) {
          result.search(split, true, true);
        }
      }
    }
    return JsonValue.ofMember(
            "protocol",
            Stream.ofNullable(result.protocol).map(DeltaAction.Protocol::toJson).toList())
        .with(
            "metadata",
            Stream.ofNullable(result.metadata).map(DeltaAction.Metadata::toJson).toList());
  }

  /** The latest protocol and metadata actions found in a newest-first search. */
  private static final class SearchResult {
    DeltaAction.@Nullable Protocol protocol;
    DeltaAction.@Nullable Metadata metadata;

    boolean isComplete() {
      return protocol != null && metadata != null;
    }

    void fillFrom(SearchResult older) {
      protocol = protocol == null ? older.protocol : protocol;
      metadata = metadata == null ? older.metadata : metadata;
    }

    /** Stops reading {@code file} as soon as the requested actions are found. */
    void search(Split<DeltaAction> file, boolean needsProtocol, boolean needsMetadata) {
      BooleanSupplier isIncomplete =
          () -> (needsProtocol && protocol == null) || (needsMetadata && metadata == null);
      if (!isIncomplete.getAsBoolean()) {
        return;
      }
      try (Cursor<DeltaAction> actions = file.open()) {
        DeltaAction action;
        while (isIncomplete.getAsBoolean() && (action = actions.next()) != null) {
          if (protocol == null && action instanceof DeltaAction.Protocol match) {
            protocol = match;
          } else if (metadata == null && action instanceof DeltaAction.Metadata match) {
            metadata = match;
          }
        }
      }
    }
  }
}
