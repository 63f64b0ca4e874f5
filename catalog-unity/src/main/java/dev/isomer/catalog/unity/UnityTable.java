package dev.isomer.catalog.unity;

import static dev.isomer.catalog.unity.UnityClient.encodeUrlPart;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.IsomerException;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.catalog.CatalogIdentifier;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The requests for one table. Lookups and creation use the REST API, which every server has; only
 * the Delta API has commits and updates.
 */
record UnityTable(UnityClient client, CatalogIdentifier identifier) {
  Optional<UnityEntry> loadIfPresent() {
    String path = getRestPath();
    if (!UnitySchema.isValidName(identifier.table())) {
      return Optional.empty();
    }
    try {
      return Optional.of(client.sendGet("look up " + identifier, path, UnityEntry::parse));
    } catch (UnityException e) {
      if (e.isMissingObject()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Adds the table's name to {@code definition}. */
  void create(JsonValue definition) {
    UnitySchema schema = UnitySchema.parse(identifier.namespace());
    if (!UnitySchema.isValidName(identifier.table())) {
      throw new RefusedException(
          "Unity Catalog cannot hold the name " + identifier + ".",
          "Give a --catalog-name without dots, spaces or slashes.");
    }
    JsonValue request =
        definition
            .with("catalog_name", schema.catalogName())
            .with("schema_name", schema.schemaName())
            .with("name", identifier.table());
    try {
      client.sendPost("register " + identifier, "tables", request, UnityEntry::parse);
    } catch (UnityException e) {
      throw e.isInvalidRequest()
          ? new RefusedException(
              e.getProblem(),
              "If the name is at fault, give a --catalog-name of ASCII letters, digits and underscores.")
          : e;
    }
  }

  /** The server deletes no file of an external table. */
  void delete() {
    try {
      client.delete("drop " + identifier, getRestPath());
    } catch (UnityException e) {
      // A concurrent request, or an attempt whose response was lost, may have deleted it.
      if (!e.isMissingObject()) {
        throw e;
      }
    }
  }

  /** Returns the version of the entry's metadata, on which an update is conditional. */
  String loadEtag() {
    try {
      return getResource("update", "", table -> table.get("metadata").get("etag").asText());
    } catch (UnityException e) {
      throw e.isMissingEndpoint()
          ? new IsomerException(
              "Could not update " + identifier + ": the server lacks the Delta API.",
              "Upgrade the server, or update the entry with an engine.",
              e)
          : e;
    }
  }

  /** Fails with the code {@code CONFLICT} unless the entry has {@code tableId} and {@code etag}. */
  void update(String tableId, String etag, List<JsonValue> updates) {
    List<JsonValue> requirements =
        List.of(
            JsonValue.ofMember("type", "assert-table-uuid").with("uuid", tableId),
            JsonValue.ofMember("type", "assert-etag").with("etag", etag));
    client.sendPost(
        "update " + identifier,
        getResourcePath(),
        JsonValue.ofMember("requirements", requirements).with("updates", updates),
        Function.identity());
  }

  /** Calls the Delta API. {@code verb} precedes the table's name in an error message. */
  <T> T getResource(String verb, String pathSuffix, Function<JsonValue, T> parser) {
    return client.sendGet(verb + " " + identifier, getResourcePath() + pathSuffix, parser);
  }

  private String getRestPath() {
    UnitySchema schema = UnitySchema.parse(identifier.namespace());
    return "tables/"
        + encodeUrlPart(
            String.join(".", schema.catalogName(), schema.schemaName(), identifier.table()));
  }

  private String getResourcePath() {
    UnitySchema schema = UnitySchema.parse(identifier.namespace());
    return "%s/v1/catalogs/%s/schemas/%s/tables/%s"
        .formatted(
            UnityCatalogPlugin.FORMAT,
            encodeUrlPart(schema.catalogName()),
            encodeUrlPart(schema.schemaName()),
            encodeUrlPart(identifier.table()));
  }
}
