package dev.isomer.catalog.sql;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.isomer.common.json.JsonValue;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.format.CutoverTarget;
import dev.isomer.spi.format.FormatPlugin;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Reads the state of an entry from its metadata file, since the row has no room for it. */
record MetadataFiles(Storage storage, Clock clock) {
  private static final String GC_ENABLED = "gc.enabled";

  /** Holds the value that {@code gc.enabled} had before the cutover, or an empty string. */
  private static final String PREVIOUS_GC_ENABLED = "isomer.before-cutover." + GC_ENABLED;

  /** A target's copies for catalogs have name-based UUIDs, and engines use random ones. */
  private static final Pattern CATALOG_COPY =
      Pattern.compile("\\d+-[0-9a-f]{8}-[0-9a-f]{4}-3[0-9a-f-]{21}\\.metadata\\.json");

  private static final Pattern VERSION_PREFIX = Pattern.compile("v?(\\d{1,18})[-.]");
  private static final int GZIP_FIRST_BYTE = 0x1f;

  /** What the table of a metadata file is to Isomer. */
  enum TableRole {
    TARGET,
    CUT_OVER,
    OTHER
  }

  static boolean isCatalogCopy(Location file) {
    return CATALOG_COPY.matcher(file.getName()).matches();
  }

  /** Returns the table's directory, if {@code file} belongs to a target. */
  static Location getTargetLocation(Location file) {
    return file.getParent().getParent();
  }

  TableRole readRole(Location file) {
    Map<String, String> properties;
    try {
      properties = readMembers(file, "properties"::equals).get("properties").asTextMap();
    } catch (MissingFileException ignored) {
      // A target deletes its old metadata files, and may itself have been deleted.
      return isCatalogCopy(file)
              || file.toString().contains("/" + FormatPlugin.MANAGED_DIRECTORY + "/")
          ? TableRole.TARGET
          : TableRole.OTHER;
    }
    if (properties.containsKey(CutoverTarget.CUTOVER_VERSION_PROPERTY)) {
      return TableRole.CUT_OVER;
    }
    return !properties.containsKey(PREVIOUS_GC_ENABLED)
            && properties.keySet().stream().anyMatch(key -> key.startsWith("isomer."))
        ? TableRole.TARGET
        : TableRole.OTHER;
  }

  /**
   * Writes the next version of a source's metadata file, with {@code gc.enabled} disabled or
   * restored. Returns its location, spelled like {@code metadataLocation}, or empty if nothing
   * changes.
   */
  Optional<String> writeFenceUpdate(String metadataLocation, boolean fenced) {
    Location file = Location.of(metadataLocation);
    JsonValue metadata = readMembers(file, name -> true);
    Map<String, String> properties = new LinkedHashMap<>(metadata.get("properties").asTextMap());
    if (fenced == properties.containsKey(PREVIOUS_GC_ENABLED)) {
      return Optional.empty();
    } else if (fenced) {
      properties.put(PREVIOUS_GC_ENABLED, properties.getOrDefault(GC_ENABLED, ""));
      properties.put(GC_ENABLED, "false");
    } else {
      properties.put(GC_ENABLED, properties.remove(PREVIOUS_GC_ENABLED));
      properties.remove(GC_ENABLED, "");
    }
    long lastUpdatedMillis = metadata.get("last-updated-ms").asLong();
    List<Object> metadataLog = new ArrayList<>(metadata.get("metadata-log").asList());
    metadataLog.add(
        JsonValue.newObjectMap(
            "timestamp-ms", lastUpdatedMillis, "metadata-file", metadataLocation));
    JsonValue updated =
        metadata
            .with("properties", properties)
            .with("metadata-log", metadataLog)
            .with("last-updated-ms", Math.max(clock.millis(), lastUpdatedMillis + 1));
    Matcher version = VERSION_PREFIX.matcher(file.getName());
    String name =
        String.format(
            Locale.ROOT,
            "%05d-%s.metadata.json",
            version.lookingAt() ? Long.parseLong(version.group(1)) + 1 : 0,
            UUID.randomUUID());
    storage.replaceFile(file.getParent().resolve(name), updated::writeTo);
    return Optional.of(metadataLocation.substring(0, metadataLocation.lastIndexOf('/') + 1) + name);
  }

  private JsonValue readMembers(Location file, Predicate<String> isSelected) {
    Map<String, Object> members = new LinkedHashMap<>();
    try (InputStream stream = new BufferedInputStream(storage.openStream(file, 0))) {
      stream.mark(1);
      boolean isCompressed = stream.read() == GZIP_FIRST_BYTE;
      stream.reset();
      try (JsonParser parser =
          JsonValue.FACTORY.createParser(isCompressed ? new GZIPInputStream(stream) : stream)) {
        parser.nextToken();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
          String name = parser.currentName();
          parser.nextToken();
          if (isSelected.test(name)) {
            members.put(name, JsonValue.readTree(parser));
          } else {
            parser.skipChildren();
          }
        }
      }
    } catch (IOException e) {
      throw IsomerException.createCorruptFileException("metadata file", file, e);
    }
    return JsonValue.of(members);
  }
}
