package dev.isomer.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.Location;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Parses S3 event notifications delivered to a queue directly, through SNS or through EventBridge.
 */
final class S3EventParser {
  private S3EventParser() {}

  /** Returns the changed files in {@code message}; empty if it is not an S3 event. */
  static List<Location> parseChangedFiles(String message) {
    try {
      JsonValue root = JsonValue.parse(message);
      if (root.get("Message").isText()) {
        root = JsonValue.parse(root.get("Message").asText());
      }
      List<Location> files = new ArrayList<>();
      addChangedFile(files, root.get("detail"), key -> key);
      for (JsonValue record : root.get("Records").asList()) {
        addChangedFile(files, record.get("s3"), key -> URLDecoder.decode(key, UTF_8));
      }
      return files;
    } catch (IllegalArgumentException e) {
      // Events are only hints; polling detects any change that this one reported.
      return List.of();
    }
  }

  private static void addChangedFile(
      List<Location> files, JsonValue event, UnaryOperator<String> keyDecoder) {
    String key = keyDecoder.apply(event.get("object").get("key").asOptionalText().orElse(""));
    event
        .get("bucket")
        .get("name")
        .asOptionalText()
        .ifPresent(bucket -> files.add(Location.of("s3://" + bucket + "/" + key)));
  }
}
