package dev.isomer.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The markers that Databricks' commit protocol leaves in one directory. Files of a transaction that
 * started and did not commit, and files that a commit removed, stay there until a vacuum.
 */
final class DatabricksCommitMarkers {
  private static final String STARTED_PREFIX = "_started_";
  private static final String COMMITTED_PREFIX = "_committed_";
  private static final Pattern TRANSACTION_ID = Pattern.compile("-tid-(\\d+)-");

  private final Storage storage;
  private final Set<String> startedIds = new HashSet<>();
  private final Set<String> committedIds = new HashSet<>();
  private final Set<String> removedNames = new HashSet<>();

  DatabricksCommitMarkers(Storage storage) {
    this.storage = storage;
  }

  /**
   * Records {@code file} if it is a marker. Markers are listed before files named {@code part-}.
   */
  void addIfMarker(Location file) {
    if (file.hasNamePrefix(STARTED_PREFIX)) {
      startedIds.add(file.getName().substring(STARTED_PREFIX.length()));
    } else if (file.hasNamePrefix(COMMITTED_PREFIX)) {
      committedIds.add(file.getName().substring(COMMITTED_PREFIX.length()));
      String json = new String(storage.readAllBytes(file), UTF_8);
      try {
        removedNames.addAll(JsonValue.parse(json).get("removed").asTextList());
      } catch (RuntimeException e) {
        throw IsomerException.createCorruptFileException("commit marker", file, e);
      }
    }
  }

  boolean isLive(Location file) {
    if (startedIds.isEmpty() && removedNames.isEmpty()) {
      return true;
    }
    Matcher id = TRANSACTION_ID.matcher(file.getName());
    boolean isUncommitted =
        id.find() && startedIds.contains(id.group(1)) && !committedIds.contains(id.group(1));
    return !isUncommitted && !removedNames.contains(file.getName());
  }
}
