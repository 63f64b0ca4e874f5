package dev.isomer.iceberg.write;

import dev.isomer.common.json.JsonValue;
import dev.isomer.iceberg.metadata.MetadataDirectory;
import dev.isomer.iceberg.metadata.MetadataDocument;
import dev.isomer.iceberg.metadata.MetadataJson;
import dev.isomer.iceberg.metadata.Snapshot;
import dev.isomer.iceberg.metadata.TableMetadata;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.model.layout.FileSchema;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.spi.format.CutoverTarget;
import dev.isomer.spi.format.SortColumn;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;

/** Converts a target to a writable Iceberg table, and reverts that conversion. */
record IcebergCutoverTarget(TargetPaths paths, Location dataDirectory, LongSupplier loadedVersion)
    implements CutoverTarget {
  private static final int SORT_ORDER_ID = 1;

  private Location getLoadedFile() {
    return paths.getMetadataDirectory().getVersionFile(loadedVersion.getAsLong());
  }

  private TableMetadata readLoadedMetadata() {
    return MetadataJson.read(paths.storage(), getLoadedFile(), true);
  }

  @Override
  public Map<String, String> getRetainedVersions() {
    Map<String, String> versions = new LinkedHashMap<>();
    for (Snapshot snapshot : readLoadedMetadata().snapshots().values()) {
      String sourceVersion = snapshot.summary().get(SnapshotSummaryBuilder.SOURCE_VERSION);
      if (sourceVersion != null) {
        versions.putIfAbsent(sourceVersion, Long.toString(snapshot.id()));
      }
    }
    return versions;
  }

  @Override
  public Optional<Location> findExternalFileAtRisk() {
    List<Location> manifests =
        MetadataListing.load(paths).managedFiles().entrySet().stream()
            .filter(file -> file.getValue().kind() == ManagedFileName.Kind.SHARED_MANIFEST)
            .map(Map.Entry::getKey)
            .sorted()
            .toList();
    return paths
        .executor()
        .map(manifests, paths.getManifestConcurrency(), this::findExternalFile)
        .stream()
        .flatMap(Optional::stream)
        .findFirst();
  }

  private Optional<Location> findExternalFile(Location manifest) {
    try (Cursor<Location> externalFiles =
        paths
            .readEntries(manifest)
            .map(entry -> entry.file().getLocation())
            .map(file -> file.getRelativePath(dataDirectory).isEmpty() ? file : null)) {
      return Optional.ofNullable(externalFiles.next());
    }
  }

  private TableDefinition readDefinition() {
    return TableDefinition.fromColumns(
        TargetSchemaState.of(readLoadedMetadata()).schema().children());
  }

  @Override
  public Optional<String> findSortOrderIncompatibility(List<SortColumn> sortOrder) {
    TableDefinition definition = readDefinition();
    return sortOrder.stream()
        .filter(
            column ->
                column
                    .findField(definition)
                    .filter(field -> field.type().children().isEmpty())
                    .isEmpty())
        .map(column -> "Iceberg cannot sort by column " + column.path())
        .findFirst();
  }

  @Override
  public boolean commitCutover(
      String sourceVersion, List<SortColumn> sortOrder, Set<FileSchema> fileSchemas) {
    MetadataDocument document =
        MetadataDocument.read(paths.storage(), getLoadedFile()).withoutPurgeGuard();
    Map<String, String> properties = document.getProperties();
    IcebergMarkers.removeMarkers(properties);
    properties.put(CUTOVER_VERSION_PROPERTY, Long.toString(loadedVersion.getAsLong() + 1));
    properties.put(CUTOVER_SOURCE_VERSION_PROPERTY, sourceVersion);
    if (!sortOrder.isEmpty()) {
      List<Object> sortOrders = new ArrayList<>(document.get("sort-orders").asList());
      sortOrders.add(
          JsonValue.newObjectMap("order-id", SORT_ORDER_ID, "fields", buildSortFields(sortOrder)));
      document =
          document.with("sort-orders", sortOrders).with("default-sort-order-id", SORT_ORDER_ID);
    }
    return document
        .withProperties(properties)
        .publishAfter(paths.getMetadataDirectory(), getLoadedFile());
  }

  private List<Map<String, Object>> buildSortFields(List<SortColumn> sortOrder) {
    TableDefinition definition = readDefinition();
    return sortOrder.stream()
        .map(
            column ->
                JsonValue.newObjectMap(
                    "transform",
                    "identity",
                    "source-id",
                    column.findField(definition).orElseThrow().id(),
                    "direction",
                    column.descending() ? "desc" : "asc",
                    "null-order",
                    column.descending() ? "nulls-last" : "nulls-first"))
        .toList();
  }

  @Override
  public Optional<CutoverState> loadCutoverState() {
    MetadataListing listing = MetadataListing.load(paths);
    if (listing.versions().isEmpty()) {
      return Optional.empty();
    }
    Storage.FileEntry latestFile = listing.versions().lastEntry().getValue();
    Map<String, String> properties =
        MetadataJson.read(paths.storage(), latestFile.location(), false).properties();
    String version = Long.toString(listing.getLatestVersion());
    return Optional.ofNullable(properties.get(CUTOVER_VERSION_PROPERTY))
        .map(
            cutoverVersion ->
                new CutoverState(
                    version,
                    properties.getOrDefault(CUTOVER_SOURCE_VERSION_PROPERTY, ""),
                    !cutoverVersion.equals(version)
                        || (listing.catalogMetadataFile().isPresent()
                            && hasCatalogCommitAfter(latestFile))));
  }

  /** A catalog uses its own metadata file names and does not update the versioned files. */
  private boolean hasCatalogCommitAfter(Storage.FileEntry cutoverFile) {
    TableMetadata cutoverMetadata =
        MetadataJson.read(paths.storage(), cutoverFile.location(), false);
    try (Cursor<TableMetadata> laterMetadata =
        paths
            .storage()
            .listDirectory(paths.getMetadataDirectory().location(), "")
            .map(
                entry ->
                    MetadataDirectory.isMetadataFile(entry.location().getName())
                            && !entry.lastModified().isBefore(cutoverFile.lastModified())
                        ? MetadataJson.read(paths.storage(), entry.location(), false)
                        : null)
            .map(
                candidate ->
                    candidate.lastSequenceNumber() > cutoverMetadata.lastSequenceNumber()
                            || candidate.currentSchemaId() > cutoverMetadata.currentSchemaId()
                        ? candidate
                        : null)) {
      return laterMetadata.next() != null;
    }
  }

  @Override
  public boolean revertCutover() {
    Optional<CutoverState> cutoverState = loadCutoverState();
    if (cutoverState.isEmpty() || cutoverState.get().hasLaterCommits()) {
      return cutoverState.isEmpty();
    }
    long version = Long.parseLong(cutoverState.get().latestVersion());
    MetadataDirectory directory = paths.getMetadataDirectory();
    MetadataDocument previous =
        MetadataDocument.read(paths.storage(), directory.getVersionFile(version - 1));
    return MetadataDocument.read(paths.storage(), directory.getVersionFile(version))
        .withProperties(previous.getProperties())
        .with("snapshots", previous.get("snapshots"))
        .with("sort-orders", previous.get("sort-orders"))
        .with("default-sort-order-id", previous.get("default-sort-order-id"))
        .publishAfter(directory, directory.getVersionFile(version));
  }
}
