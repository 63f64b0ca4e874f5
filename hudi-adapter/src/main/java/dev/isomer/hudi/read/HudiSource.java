package dev.isomer.hudi.read;

import static java.util.Objects.requireNonNull;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.hudi.bridge.AvroTypes;
import dev.isomer.hudi.reference.HudiReferenceReader;
import dev.isomer.hudi.reference.LibraryDirectoryLister;
import dev.isomer.hudi.table.HudiPaths;
import dev.isomer.hudi.table.HudiTableProperties;
import dev.isomer.hudi.table.LegacyMergeMode;
import dev.isomer.hudi.table.TimelineFile;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.spi.format.MigrationSource;
import dev.isomer.spi.format.ReferenceReader;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.OptionValues;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A Hudi table as a source. Loading the latest position takes two requests and does not load
 * hudi-common.
 */
public final class HudiSource implements TableSource {
  private static final int MIN_TABLE_VERSION = 3;
  private static final int MAX_TABLE_VERSION = 9;
  private static final Pattern READ_PROPERTY_KEYS =
      Pattern.compile(
          "hoodie\\.(table\\.(version|type|partition\\.fields|keygenerator\\.\\w+|precombine\\.field"
              + "|ordering\\.fields|partial\\.update\\.mode|create\\.schema)|record\\.merge\\..*"
              + "|compaction\\.payload\\.class|populate\\.meta\\.fields)");

  private final Storage backingStorage;
  private final ParallelExecutor executor;
  private final HudiPaths paths;
  private final HudiReadOptions options;
  private final MergedRows mergedRows = new MergedRows();
  // The history cache, once there is one.
  private Storage storage;
  private @Nullable HistoryReadCache historyCache;
  private @Nullable HudiTableProperties properties;
  private volatile @Nullable HudiSchema lastSchema;
  private volatile @Nullable String writeMissingFromMetadataTable;

  public HudiSource(
      Storage storage, ParallelExecutor executor, HudiPaths paths, OptionValues options) {
    this.backingStorage = storage;
    this.storage = storage;
    this.executor = executor;
    this.paths = paths;
    this.options = HudiReadOptions.of(storage, options);
  }

  @Override
  public Location getLocation() {
    return paths.root();
  }

  @Override
  public boolean isTarget() {
    return getProperties().isTarget();
  }

  private HudiTableProperties getProperties() {
    if (properties == null) {
      properties = HudiTableProperties.read(backingStorage, paths);
    }
    return properties;
  }

  @Override
  public SourcePosition loadLatestPosition() {
    mergedRows.close();
    properties = null;
    writeMissingFromMetadataTable = null;
    if (historyCache != null) {
      historyCache.expireTimeline();
    }
    checkSupported();
    return Watermark.of(computeSettingsHash(), listTimeline()).toPosition(computeTableId());
  }

  /**
   * The table's name, with a suffix for each setting that changes the values read from unchanged
   * files. A target that was written under another id is then rewritten in full.
   */
  private String computeTableId() {
    HudiTableProperties table = getProperties();
    String tableId = table.getTableName();
    if (table.hasSlashSeparatedDates() && !isPartitionedByDate()) {
      tableId += ";slash-separated-dates";
    }
    if (options.dependsOnMergeRules(table)
        && options.usesLegacyMergeRules(table) != LegacyMergeMode.isDefaultFor(table)) {
      tableId += ";other-merge-rules";
    }
    return tableId;
  }

  /** A DATE column decodes alike with slashes and hyphens, by the schema at creation. */
  private boolean isPartitionedByDate() {
    String schema = getProperties().get("hoodie.table.create.schema");
    String partitionField = getProperties().get("hoodie.table.partition.fields");
    return !schema.isEmpty()
        && AvroTypes.toColumns(new Schema.Parser().parse(schema)).stream()
            .anyMatch(
                column ->
                    column.name().equals(partitionField) && column.type().kind() == Type.Kind.DATE);
  }

  private void checkSupported() {
    String version = getProperties().getTableVersion();
    if (!version.matches("\\d{1,4}")
        || Integer.parseInt(version) < MIN_TABLE_VERSION
        || Integer.parseInt(version) > MAX_TABLE_VERSION) {
      throw new RefusedException(
          "The Hudi table has table version " + version + ".",
          "Bring it to version 6, 8 or 9 with Hudi's upgrade or downgrade.");
    }
    String format = getProperties().get("hoodie.table.base.file.format");
    if (getProperties().isSet("hoodie.table.multiple.base.file.formats.enable")) {
      format = "several formats";
    }
    if (!format.isEmpty() && !format.equalsIgnoreCase("PARQUET")) {
      throw new RefusedException(
          "The Hudi table keeps its base files in " + format + ".",
          "Rewrite it with Parquet base files.");
    }
  }

  private String computeSettingsHash() {
    Map<String, String> readProperties = new TreeMap<>(getProperties().values());
    readProperties.keySet().removeIf(key -> !READ_PROPERTY_KEYS.matcher(key).matches());
    String settings =
        readProperties + "," + options.readOptimized() + "," + options.includeMetaFields();
    return Integer.toHexString(settings.hashCode());
  }

  private List<TimelineFile> listTimeline() {
    return TimelineFile.listTimeline(storage, getProperties().getTimelineDirectory(paths));
  }

  @Override
  public SourceCommit readSnapshot(SourcePosition position) {
    return loadHistory().readSnapshot(position);
  }

  @Override
  public Optional<Cursor<SourceCommit>> replayCommits(SourcePosition from, SourcePosition to) {
    if (from.equals(to)) {
      return Optional.of(Cursor.of(List.of()));
    }
    // The commits of an Isomer target do not list the files that they add.
    return isTarget() ? Optional.empty() : loadHistory().replayCommits(from, to);
  }

  private TimelineHistory loadHistory() {
    return new TimelineHistory(
        storage, paths, getProperties(), options, computeSettingsHash(), this::createReader);
  }

  private VersionReader createReader(HudiVersion version) {
    lastSchema = version.getSchema();
    return new VersionReader(
        storage,
        executor,
        version,
        options,
        mergedRows,
        instant -> writeMissingFromMetadataTable = instant);
  }

  @Override
  public Instant getRetentionCutoff(Instant now) {
    List<TimelineFile> timeline = listTimeline();
    ZoneId zone = getProperties().getTimelineZone(options.timestampZone());
    return new CleanPlans(storage, paths, getProperties(), timeline)
        .findEarliestRetainedInstant()
        .map(instant -> TimelineFile.computeCommitTime(timeline, instant, zone))
        .filter(now::isAfter)
        .orElse(now);
  }

  @Override
  public Cursor<List<@Nullable Object>> readRows(
      Location file,
      SourceFile.Content content,
      PartitionData partition,
      TableDefinition definition) {
    return content == SourceFile.Content.LOG_RECORDS
        ? mergedRows.read(file, definition, partition)
        : requireNonNull(lastSchema)
            .readRemapped(storage, file, partition, definition.getColumns());
  }

  @Override
  public Optional<Location> findLocalParquetFile(SourceFile file) {
    return file.content() == SourceFile.Content.LOG_RECORDS
        ? Optional.of(mergedRows.getLocalFile(file.location()))
        : Optional.empty();
  }

  @Override
  public void setMergeListener(LongConsumer listener) {
    mergedRows.setProgressListener(listener);
  }

  @Override
  public List<String> getNotes() {
    List<String> notes = new ArrayList<>();
    if (options.readOptimized() && getProperties().isMergeOnRead()) {
      notes.add(
          "This is the read-optimized view: changes that are still in log files are left out"
              + " until Hudi compacts them.");
    }
    if (options.dependsOnMergeRules(getProperties())) {
      boolean isLegacy = options.usesLegacyMergeRules(getProperties());
      notes.add(
          "Log records are merged by the rules of Hudi %s. If the table's writers run Hudi %s, pass --hudi-merge-rules %2$s."
              .formatted(isLegacy ? "0.x" : "1.x", isLegacy ? "1.x" : "0.x"));
    }
    if (writeMissingFromMetadataTable != null) {
      notes.add(
          "The metadata table lacks the completed write %s, so the directories were listed. Rebuild the metadata table before Hudi archives that write."
              .formatted(writeMissingFromMetadataTable));
    }
    return notes;
  }

  @Override
  public Optional<ReferenceReader> createReferenceReader(SourcePosition position) {
    HudiVersion version = loadHistory().loadVersion(position);
    FileListing listing = FileListing.of(storage, executor, version, instant -> {});
    // hudi-common's entry point to the metadata table needs JOL, which attaches an agent to the
    // JVM. MetadataTableListing calls the same file group reader without it.
    HudiReferenceReader.PartitionLister partitionLister =
        listing instanceof DirectoryListing
            ? new LibraryDirectoryLister(storage, paths.root())
            : visitor -> listing.visitPartitions(Optional.empty(), visitor);
    return Optional.of(
        HudiReferenceReader.create(
            version.getMetaClient(),
            partitionLister,
            version.getSchema().getPartitioning(),
            version.getSchema().getDefinition(),
            getProperties().isMergeOnRead() && !options.readOptimized()));
  }

  @Override
  public MigrationSource getMigrationSource() {
    return new HudiMigrationSource(paths, getProperties(), backingStorage, this::loadCachedHistory);
  }

  /** From the first call on, the listings and metadata files of a remote table are cached. */
  private TimelineHistory loadCachedHistory() {
    if (historyCache == null && !paths.root().isLocal()) {
      Location timelineDirectory = getProperties().getTimelineDirectory(paths);
      historyCache =
          new HistoryReadCache(backingStorage, paths.getMetaDirectory(), timelineDirectory);
      storage = historyCache;
      historyCache.loadWrites(executor);
    }
    return loadHistory();
  }

  @Override
  public void close() {
    mergedRows.close();
  }
}
