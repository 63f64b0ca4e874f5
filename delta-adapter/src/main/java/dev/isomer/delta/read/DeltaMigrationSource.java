package dev.isomer.delta.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.json.JsonValue;
import dev.isomer.delta.log.ActionProjection;
import dev.isomer.delta.log.ColumnMapping;
import dev.isomer.delta.log.DeltaAction;
import dev.isomer.delta.log.DeltaLog;
import dev.isomer.delta.log.DeltaMarkers;
import dev.isomer.delta.log.LogFile;
import dev.isomer.delta.log.LogListing;
import dev.isomer.delta.log.LogSegment;
import dev.isomer.delta.log.ProtocolAndMetadata;
import dev.isomer.delta.log.Protocols;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import dev.isomer.spi.format.CutoverTarget;
import dev.isomer.spi.format.MigrationSource;
import dev.isomer.spi.format.SortColumn;
import dev.isomer.spi.format.TableAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A Delta table as the source of a migration. It is fenced with a writer feature that no engine
 * supports, and with {@code delta.appendOnly}: Trino's CREATE OR REPLACE TABLE ignores writer
 * features and would drop the fence, but it checks that property.
 */
record DeltaMigrationSource(DeltaLog log, DeltaSource source) implements MigrationSource {
  private static final Map<String, String> COLUMN_CONSTRAINTS =
      new TreeMap<>(
          Map.of(
              "delta.generationExpression",
              "the generation expression",
              "delta.identity.start",
              "the identity sequence",
              "delta.invariants",
              "the invariant",
              ColumnMetadata.COLLATIONS,
              "the collation",
              "CURRENT_DEFAULT",
              "the default value",
              "__CHAR_VARCHAR_TYPE_STRING",
              "the length limit"));

  private static final String CONSTRAINT_PREFIX = "delta.constraints.";

  @Override
  public SourcePosition findEarliestPosition(SourcePosition head, long versionCount) {
    long lastVersion = Long.parseLong(head.version());
    long requestedVersion = Math.max(0, lastVersion - (versionCount - 1));
    if (requestedVersion == lastVersion) {
      return head;
    }
    LogListing listing = log.listCovering(requestedVersion, lastVersion);
    long firstVersion = lastVersion;
    while (firstVersion > requestedVersion && listing.findCommit(firstVersion).isPresent()) {
      firstVersion--;
    }
    // As in Spark, a version requires its commit file, which provides its timestamp.
    while (firstVersion < lastVersion
        && (listing.findCommit(firstVersion).isEmpty()
            || listing.findSegment(firstVersion).isEmpty())) {
      firstVersion++;
    }
    return firstVersion == lastVersion
        ? head
        : source.toPosition(source.loadVersion(listing, firstVersion));
  }

  @Override
  public TableAttributes loadAttributes() {
    ProtocolAndMetadata protocolAndMetadata = source.getCachedHead().protocolAndMetadata();
    List<String> unsupportedSettings = new ArrayList<>();
    for (ColumnMetadata column : ColumnMetadata.listAll(protocolAndMetadata)) {
      COLUMN_CONSTRAINTS.forEach(
          (key, description) -> {
            if (column.hasKey(key)) {
              unsupportedSettings.add(description + " of column " + column.path());
            }
          });
    }
    DeltaAction.Metadata metadata = loadUnfencedDefinition(source.getCachedHead()).metadata();
    for (String key : new TreeSet<>(metadata.configuration().keySet())) {
      if (key.startsWith(CONSTRAINT_PREFIX)) {
        unsupportedSettings.add(
            "the check constraint " + key.substring(CONSTRAINT_PREFIX.length()));
      } else if (key.startsWith("delta.") && !key.startsWith("delta.columnMapping.")) {
        unsupportedSettings.add("the setting " + key);
      }
    }
    return new TableAttributes(
        readClusteringColumns(protocolAndMetadata), Map.of(), unsupportedSettings);
  }

  private List<SortColumn> readClusteringColumns(ProtocolAndMetadata protocolAndMetadata) {
    if (!protocolAndMetadata.protocol().writerFeatures().contains(ColumnMapping.CLUSTERING)) {
      return List.of();
    }
    long version = source.getCachedHead().getVersion();
    LogSegment segment = log.getSegment(log.listCovering(version, version), version);
    List<Split<DeltaAction>> files = new ArrayList<>();
    segment.checkpoint().forEach(part -> files.addAll(log.readCheckpointNonFileActions(part)));
    segment
        .tail()
        .forEach(
            commit ->
                files.add(() -> log.readActions(commit.getLocation(), ActionProjection.NO_FILES)));
    Deque<String> configurations = new ArrayDeque<>(List.of("{}"));
    for (Split<DeltaAction> file : files) {
      file.open()
          .map(
              action ->
                  action instanceof DeltaAction.DomainMetadata domain
                          && domain.name().equals("delta." + ColumnMapping.CLUSTERING)
                      ? domain.configuration()
                      : null)
          .drain(configurations::push);
    }
    Type schema =
        DeltaDefinitionConverter.toTableDefinition(protocolAndMetadata, log.getRoot()).schema();
    return JsonValue.parse(configurations.element()).get("clusteringColumns").asList().stream()
        .map(path -> new SortColumn(toLogicalPath(schema, path.asTextList()), false))
        .toList();
  }

  private static String toLogicalPath(Type struct, List<String> physicalPath) {
    for (Field field : struct.children()) {
      if (field.getPhysicalName().equalsIgnoreCase(physicalPath.get(0))) {
        return physicalPath.size() == 1
            ? field.name()
            : field.name()
                + "."
                + toLogicalPath(field.type(), physicalPath.subList(1, physicalPath.size()));
      }
    }
    return String.join(".", physicalPath);
  }

  /** Each XTable commit has a metadata action that contains XTable's sync position. */
  @Override
  public Optional<Location> findXTableMetadata() {
    DeltaVersion head = source.getCachedHead();
    if (XTABLE_KEYS.stream()
            .noneMatch(head.protocolAndMetadata().metadata().configuration()::containsKey)
        || head.protocolAndMetadata()
            .getProperty(CutoverTarget.CUTOVER_VERSION_PROPERTY)
            .isPresent()) {
      return Optional.empty();
    } else if (head.file().kind() != LogFile.Kind.COMMIT) {
      return Optional.of(log.getDirectory());
    } else if (head.commitHeader().commitInfo().engineInfo().equals(DeltaMarkers.ENGINE_INFO)) {
      return Optional.empty();
    }
    try (Cursor<Location> metadataActions =
        log.readActions(head.file().getLocation(), ActionProjection.NO_FILES)
            .map(action -> action instanceof DeltaAction.Metadata ? log.getDirectory() : null)) {
      return Optional.ofNullable(metadataActions.next());
    }
  }

  /** A commit coordinator can accept commits that the log does not show yet. */
  @Override
  public boolean canFenceAllWriters() {
    return !ExternalCommits.arePossible(source.getCachedHead().protocolAndMetadata());
  }

  @Override
  public void fence() {
    for (DeltaVersion head = source.refreshHead();
        canFenceAllWriters() && !hasCutoverFeature(head);
        head = source.refreshHead()) {
      DeltaAction.Protocol protocol = head.protocolAndMetadata().protocol();
      Set<String> features = Protocols.getFeatures(protocol);
      if (protocol.writerVersion() == 1) {
        // At writer version 7, Spark reads a NOT NULL column only if this feature is listed.
        features.add(Protocols.INVARIANTS);
      }
      features.add(Protocols.APPEND_ONLY);
      features.add(DeltaMarkers.CUTOVER_FEATURE);
      DeltaAction.Metadata metadata = head.protocolAndMetadata().metadata();
      Map<String, String> properties = new TreeMap<>(metadata.configuration());
      properties.put(ProtocolAndMetadata.APPEND_ONLY, "true");
      tryCommitDefinition(
          head,
          "RETIRE",
          new ProtocolAndMetadata(
              protocol.withWriterFeatures(List.copyOf(features)),
              metadata.withConfiguration(properties)));
    }
  }

  @Override
  public void unfence() {
    for (DeltaVersion head = source.refreshHead();
        hasCutoverFeature(head);
        head = source.refreshHead()) {
      tryCommitDefinition(head, "REINSTATE", loadUnfencedDefinition(head));
    }
  }

  /** Returns the protocol and metadata of {@code head} without the changes of {@link #fence}. */
  private ProtocolAndMetadata loadUnfencedDefinition(DeltaVersion head) {
    if (!hasCutoverFeature(head)) {
      return head.protocolAndMetadata();
    }
    DeltaAction.Protocol fencedProtocol = head.protocolAndMetadata().protocol();
    Set<String> features = Protocols.getFeatures(fencedProtocol);
    features.remove(DeltaMarkers.CUTOVER_FEATURE);
    Optional<ProtocolAndMetadata> original = findDefinitionBeforeFence(head);
    DeltaAction.Metadata metadata = head.protocolAndMetadata().metadata();
    Map<String, String> properties = new TreeMap<>(metadata.configuration());
    // If the log no longer has the original value, the restrictive one stays.
    if (original.isPresent()) {
      properties.compute(
          ProtocolAndMetadata.APPEND_ONLY,
          (key, value) -> original.get().getProperty(key).orElse(null));
    }
    return new ProtocolAndMetadata(
        original
            .map(ProtocolAndMetadata::protocol)
            .orElseGet(() -> fencedProtocol.withWriterFeatures(List.copyOf(features))),
        metadata.withConfiguration(properties));
  }

  private Optional<ProtocolAndMetadata> findDefinitionBeforeFence(DeltaVersion head) {
    LogListing listing = log.listFrom(0);
    for (long version = head.getVersion() - 1;
        listing.findCommit(version).isPresent() && listing.findSegment(version).isPresent();
        version--) {
      DeltaVersion earlierVersion = source.loadVersion(listing, version);
      if (!hasCutoverFeature(earlierVersion)) {
        return Optional.of(earlierVersion.protocolAndMetadata());
      }
    }
    return Optional.empty();
  }

  private static boolean hasCutoverFeature(DeltaVersion version) {
    return version
        .protocolAndMetadata()
        .protocol()
        .writerFeatures()
        .contains(DeltaMarkers.CUTOVER_FEATURE);
  }

  /** Does nothing if a concurrent writer commits the version first. */
  private void tryCommitDefinition(
      DeltaVersion head, String operation, ProtocolAndMetadata definition) {
    long timestamp =
        Math.max(
            System.currentTimeMillis(),
            head.commitHeader().commitInfo().inCommitTimestamp().orElse(0) + 1);
    JsonValue commitInfo =
        DeltaMarkers.createCommitInfo(
            operation,
            timestamp,
            head.protocolAndMetadata().isEnabled(ProtocolAndMetadata.IN_COMMIT_TIMESTAMPS));
    String lines =
        JsonValue.ofMember("commitInfo", commitInfo)
            + "\n"
            + JsonValue.ofMember("protocol", Protocols.validate(definition.protocol()).toJson())
            + "\n";
    if (!definition.metadata().equals(head.protocolAndMetadata().metadata())) {
      lines += JsonValue.ofMember("metaData", definition.metadata().toJson()) + "\n";
    }
    log.getStorage()
        .createIfAbsent(
            log.getCommitFile(head.getVersion() + 1),
            Storage.ContentWriter.of(lines.getBytes(UTF_8)));
  }
}
