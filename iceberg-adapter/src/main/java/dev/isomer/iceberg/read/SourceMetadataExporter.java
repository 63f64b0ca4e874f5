package dev.isomer.iceberg.read;

import dev.isomer.iceberg.metadata.FenceProperties;
import dev.isomer.iceberg.metadata.MetadataDocument;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.format.ExportedMetadata;
import dev.isomer.spi.format.FormatPlugin;
import java.util.List;
import java.util.Map;

/**
 * Exports a source's metadata for readers. Clients create and delete files before a catalog can
 * refuse their commit, so the export is fenced, and its location is a directory that holds none of
 * the source's files. Reads use only the absolute paths in snapshots and manifests.
 */
final class SourceMetadataExporter {
  private static final List<String> WRITE_PATH_PROPERTIES =
      List.of(
          "write.data.path",
          "write.metadata.path",
          "write.object-storage.path",
          "write.folder-storage.path",
          "write.location-provider.impl");

  private SourceMetadataExporter() {}

  static ExportedMetadata exportMetadata(Storage storage, Location file) {
    MetadataDocument document = MetadataDocument.read(storage, file);
    Map<String, String> properties = document.getProperties();
    WRITE_PATH_PROPERTIES.forEach(properties::remove);
    properties.putAll(FenceProperties.build("dev.isomer.ReadOnlyCatalog.WriteToTheSource"));
    String location =
        document.get("location").asText().replaceFirst("/*$", "/")
            + FormatPlugin.MANAGED_DIRECTORY
            + "/read-only";
    return new ExportedMetadata(
        file, document.withProperties(properties).with("location", location).toJson());
  }
}
