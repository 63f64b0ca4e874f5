package dev.isomer.paimon;

import dev.isomer.common.json.JsonValue;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The content of a snapshot file or a tag file.
 *
 * @param manifestLists the base list and the delta list
 */
record Snapshot(
    long id,
    long schemaId,
    Instant time,
    String commitKind,
    List<String> manifestLists,
    Optional<String> indexManifest) {

  /** Represents a table before its first commit. */
  static Snapshot createEmpty(TableSchema schema) {
    return new Snapshot(0, schema.id(), schema.time(), "CREATE", List.of(), Optional.empty());
  }

  static Snapshot parse(JsonValue json) {
    return new Snapshot(
        json.get("id").asLong(),
        json.get("schemaId").asLong(),
        Instant.ofEpochMilli(json.get("timeMillis").asLong()),
        json.get("commitKind").asText(),
        List.of(json.get("baseManifestList").asText(), json.get("deltaManifestList").asText()),
        json.get("indexManifest").asOptionalText());
  }
}
