package dev.isomer.catalog.unity;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.Location;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.CatalogSchema;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.catalog.RegisteredEntry;
import dev.isomer.spi.catalog.StorageFormat;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table as the REST API describes it.
 *
 * @param storageLocation empty unless it is a Delta table in storage
 */
record UnityEntry(
    String name,
    String tableId,
    boolean isExternal,
    Optional<Location> storageLocation,
    Map<String, String> properties,
    List<JsonValue> columns) {
  /** The property that marks a target's entry. Its value is the target's location. */
  static final String TARGET_PROPERTY = "isomer.target";

  static final String DATA_SOURCE_FORMAT = UnityCatalogPlugin.FORMAT.toUpperCase(Locale.ROOT);

  /** The parameter that holds the id of a table whose commits the catalog ratifies. */
  static final String MANAGED_TABLE_ID = "unity.managed-table-id";

  private static final List<String> CATALOG_FEATURE_PROPERTIES =
      Stream.of("catalogManaged", "catalogOwned-preview")
          .map(feature -> UnityCatalogPlugin.FORMAT + ".feature." + feature)
          .toList();

  static UnityEntry parse(JsonValue table) {
    boolean isSupported =
        table.get("data_source_format").asOptionalText().orElse("").equals(DATA_SOURCE_FORMAT);
    return new UnityEntry(
        table.get("name").asText(),
        table.get("table_id").asOptionalText().orElse(""),
        table.get("table_type").asOptionalText().orElse("").equals("EXTERNAL"),
        table
            .get("storage_location")
            .asOptionalText()
            .filter(url -> isSupported && Location.isAbsolute(url))
            .map(UnityEntry::parseUrl),
        table.get("properties").asTextMap(),
        table.get("columns").asList());
  }

  /** The server stores URIs, whereas a {@link Location} is never percent-encoded. */
  private static Location parseUrl(String url) {
    try {
      URI uri = new URI(url);
      String authority = uri.getAuthority() == null ? "" : uri.getAuthority();
      return Location.of(
          uri.getScheme() == null ? url : uri.getScheme() + "://" + authority + uri.getPath());
    } catch (URISyntaxException notEncoded) {
      return Location.of(url);
    }
  }

  static String formatUrl(Location location) {
    try {
      return new URI(
              location.getScheme(), location.getBucket(), "/" + location.getKey(), null, null)
          .toString();
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** Returns whether this is an external table whose {@code property} names its own location. */
  boolean isMarkedWith(String property) {
    return isExternal
        && storageLocation.isPresent()
        && storageLocation.get().toString().equals(properties.get(property));
  }

  Optional<EntryOwner> findOwner() {
    return storageLocation
        .filter(location -> isMarkedWith(TARGET_PROPERTY))
        .map(location -> new EntryOwner(UnityCatalogPlugin.FORMAT, location));
  }

  boolean isOwnedBy(EntryOwner owner) {
    return findOwner().equals(Optional.of(owner));
  }

  boolean isCatalogManaged() {
    return !isExternal && CATALOG_FEATURE_PROPERTIES.stream().anyMatch(properties::containsKey);
  }

  /** Omits the columns and properties, which are in the table's log. */
  RegisteredEntry toRegisteredEntry(String namespace) {
    Map<String, String> parameters = new HashMap<>();
    if (storageLocation.isPresent()) {
      parameters.put(CatalogEntry.TABLE_TYPE, UnityCatalogPlugin.FORMAT);
    }
    if (isCatalogManaged()) {
      parameters.put(MANAGED_TABLE_ID, tableId);
    }
    return new RegisteredEntry(
        new CatalogIdentifier(UnityCatalogPlugin.NAME, namespace, name),
        new CatalogEntry(
            storageLocation,
            CatalogSchema.EMPTY,
            parameters,
            List.of(),
            StorageFormat.NONE,
            Optional.empty(),
            Optional.empty()),
        findOwner());
  }
}
