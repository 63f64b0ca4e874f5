package dev.isomer.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionValues;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The snapshot, tag and schema files of one branch. Thread-safe. */
final class MetadataStore {
  private final Storage storage;
  private final Location table;
  private final Location branchDirectory;
  private final Optional<String> tag;
  private final Map<Long, TableSchema> schemasById = new ConcurrentHashMap<>();

  MetadataStore(Storage storage, Location table, OptionValues options) {
    this.storage = storage;
    this.table = table;
    this.branchDirectory =
        options
            .get(PaimonFormat.BRANCH)
            .filter(branch -> !branch.equals("main"))
            .map(branch -> table.resolve("branch/branch-" + branch))
            .orElse(table);
    this.tag = options.get(PaimonFormat.TAG).filter(name -> !name.isEmpty());
  }

  boolean hasTag() {
    return tag.isPresent();
  }

  TableVersion loadLatestVersion() {
    // The table may have been recreated or rolled back.
    schemasById.clear();
    if (tag.isPresent()) {
      Snapshot snapshot = loadTag(tag.get());
      return createVersion(snapshot, snapshot.schemaId());
    }
    // Snapshots are listed first, so that the latest schema is not older than the latest snapshot.
    LongSummaryStatistics snapshotIds = listIds("snapshot");
    LongSummaryStatistics schemaIds = listIds("schema");
    if (schemaIds.getCount() == 0) {
      throw new IsomerException(
          ErrorCode.TABLE_NOT_FOUND,
          "There is no Paimon table or branch at " + branchDirectory + ".",
          "Check the table's location and --paimon-branch.");
    }
    if (snapshotIds.getCount() > 0) {
      return createVersion(loadSnapshot(snapshotIds.getMax()), schemaIds.getMax());
    }
    if (storage.stat(branchDirectory.resolve("snapshot/LATEST")).isPresent()) {
      throw IsomerException.createCorruptFileException(
          "Paimon snapshot directory",
          branchDirectory.resolve("snapshot"),
          "it has a LATEST file but no snapshot");
    }
    return createVersion(Snapshot.createEmpty(loadSchema(schemaIds.getMax())), schemaIds.getMax());
  }

  /** Throws {@link MissingFileException} if the version has expired or was rolled back. */
  TableVersion loadVersion(SourcePosition position) {
    long snapshotId = Long.parseLong(position.version());
    long schemaId = TableVersion.parseSchemaId(position);
    Snapshot snapshot =
        tag.map(this::loadTag)
            .filter(tagged -> tagged.id() == snapshotId)
            .orElseGet(
                () ->
                    snapshotId == 0
                        ? Snapshot.createEmpty(loadSchema(schemaId))
                        : loadSnapshot(snapshotId));
    TableVersion version = createVersion(snapshot, schemaId);
    if (!version.toPosition().equals(position)) {
      throw new MissingFileException(
          getFile("snapshot", snapshotId),
          "Snapshot %s of %s was replaced, by a rollback or by another table or branch."
              .formatted(snapshotId, table),
          "Sync the table, which moves its targets to the latest snapshot.");
    }
    return version;
  }

  TableVersion createVersion(Snapshot snapshot, long schemaId) {
    return new TableVersion(
        TableSchema.computeHash(loadSchema(0).json()), snapshot, loadSchema(schemaId));
  }

  Snapshot loadSnapshot(long id) {
    return parseFile("snapshot", getFile("snapshot", id), Snapshot::parse);
  }

  TableSchema loadSchema(long id) {
    return schemasById.computeIfAbsent(
        id,
        key -> parseFile("schema", getFile("schema", id), json -> TableSchema.parse(json, table)));
  }

  /**
   * Lists the files {@code kind/kind-ID}, since {@code LATEST} and {@code EARLIEST} can be stale.
   */
  LongSummaryStatistics listIds(String kind) {
    Pattern namePattern = Pattern.compile(kind + "-(\\d{1,18})");
    LongSummaryStatistics ids = new LongSummaryStatistics();
    storage
        .listDirectory(branchDirectory.resolve(kind), "")
        .drain(
            entry -> {
              Matcher matcher = namePattern.matcher(entry.location().getName());
              if (matcher.matches()) {
                ids.accept(Long.parseLong(matcher.group(1)));
              }
            });
    return ids;
  }

  private Snapshot loadTag(String name) {
    try {
      return parseFile("tag", branchDirectory.resolve("tag/tag-" + name), Snapshot::parse);
    } catch (MissingFileException e) {
      throw new IsomerException(
          "The Paimon table at " + branchDirectory + " has no tag " + name + ".",
          "Check --paimon-tag.",
          e);
    }
  }

  private Location getFile(String kind, long id) {
    return branchDirectory.resolve(kind + "/" + kind + "-" + id);
  }

  private <T> T parseFile(String kind, Location file, Function<JsonValue, T> parser) {
    try {
      return parser.apply(JsonValue.parse(new String(storage.readAllBytes(file), UTF_8)));
    } catch (RuntimeException e) {
      throw IsomerException.createCorruptFileException("Paimon " + kind, file, e);
    }
  }
}
