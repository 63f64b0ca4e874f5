package dev.isomer.iceberg.metadata;

import com.fasterxml.jackson.core.JsonParser;
import dev.isomer.common.json.JsonValue;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A metadata file with all JSON fields preserved, for updating some and leaving the others
 * unchanged.
 */
public final class MetadataDocument {
  private static final String PROPERTIES = "properties";
  private static final String LAST_UPDATED_MS = "last-updated-ms";
  private static final String METADATA_LOG = "metadata-log";
  private static final String SNAPSHOTS = "snapshots";

  private final Map<Object, Object> fields;

  private MetadataDocument(Map<Object, Object> fields) {
    this.fields = fields;
  }

  public static MetadataDocument read(Storage storage, Location file) {
    try (InputStream bytes = new BufferedInputStream(storage.openStream(file, 0));
        JsonParser in = JsonValue.FACTORY.createParser(MetadataJson.decompressIfGzipped(bytes))) {
      in.nextToken();
      if (JsonValue.readTree(in) instanceof Map<?, ?> fields) {
        return new MetadataDocument(new LinkedHashMap<>(fields));
      }
      throw new IOException("it is not an object");
    } catch (IOException e) {
      throw IsomerException.createCorruptFileException("Iceberg metadata file", file, e);
    }
  }

  public JsonValue get(String fieldName) {
    return JsonValue.of(fields).get(fieldName);
  }

  public Map<String, String> getProperties() {
    return get(PROPERTIES).asTextMap();
  }

  public String toJson() {
    return JsonValue.of(fields).toString();
  }

  public MetadataDocument with(String fieldName, Object value) {
    Map<Object, Object> updatedFields = new LinkedHashMap<>(fields);
    updatedFields.put(fieldName, value);
    return new MetadataDocument(updatedFields);
  }

  public MetadataDocument withProperties(Map<String, String> properties) {
    return with(PROPERTIES, properties);
  }

  public MetadataDocument withFirstSnapshot(Snapshot snapshot) {
    List<Object> snapshots = new ArrayList<>(get(SNAPSHOTS).asList());
    snapshots.add(0, snapshot.toJson());
    return with(SNAPSHOTS, snapshots);
  }

  public MetadataDocument withoutPurgeGuard() {
    return with(
        SNAPSHOTS,
        get(SNAPSHOTS).asList().stream()
            .filter(snapshot -> !Snapshot.parse(snapshot, false).isPurgeGuard())
            .toList());
  }

  /**
   * Publishes this document as the version after {@code previous}. Returns false if a concurrent
   * writer created that version.
   */
  public boolean publishAfter(MetadataDirectory directory, Location previous) {
    long version = MetadataDirectory.parseVersion(previous.getName()).orElseThrow() + 1;
    long lastUpdatedMillis = get(LAST_UPDATED_MS).asLong();
    List<Object> log = new ArrayList<>(get(METADATA_LOG).asList());
    log.add(
        JsonValue.newObjectMap(
            "timestamp-ms", lastUpdatedMillis, "metadata-file", previous.toString()));
    MetadataDocument next =
        with(METADATA_LOG, log)
            .with(LAST_UPDATED_MS, Math.max(System.currentTimeMillis(), lastUpdatedMillis + 1));
    if (directory.findVersionFile(version).isPresent()
        || !directory
            .storage()
            .createIfAbsent(
                directory.getVersionFile(version), JsonValue.of(next.fields)::writeTo)) {
      return false;
    }
    // Hadoop's local file system keeps a checksum, which would no longer match.
    directory
        .storage()
        .deleteFile(directory.location().resolve("." + directory.getHintFile().getName() + ".crc"));
    directory.writeHint(version);
    return true;
  }
}
