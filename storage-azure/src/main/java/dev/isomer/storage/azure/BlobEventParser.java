package dev.isomer.storage.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.Location;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the storage events that Event Grid delivers, in its own schema or as CloudEvents. */
final class BlobEventParser {
  private static final Pattern SUBJECT =
      Pattern.compile("(?s)/blobServices/default/containers/([^/]+)/blobs/(.+)");

  private BlobEventParser() {}

  /** Returns the changed files in {@code message}; empty if it is not a storage event. */
  static List<Location> parseChangedFiles(String message) {
    try {
      String text = message.strip();
      boolean isBase64 = !text.startsWith("{") && !text.startsWith("[");
      JsonValue root =
          JsonValue.parse(isBase64 ? new String(Base64.getDecoder().decode(text), UTF_8) : text);
      return (root.isList() ? root.asList() : List.of(root))
          .stream().flatMap(event -> parseChangedFile(event).stream()).toList();
    } catch (IllegalArgumentException e) {
      // Events are only hints; polling detects any change that this one reported.
      return List.of();
    }
  }

  /** The subject of a BlobRenamed event, by which ABFS commits, is the new name. */
  private static Optional<Location> parseChangedFile(JsonValue event) {
    Matcher subject = SUBJECT.matcher(event.get("subject").asText());
    JsonValue data = event.get("data");
    String url = data.get("url").withFallback(data.get("destinationUrl")).asText();
    return AccountAddress.parseUrl(url)
        .filter(account -> subject.matches())
        .map(
            account ->
                Location.of(
                    "abfss://%s@%s/%s"
                        .formatted(subject.group(1), account.getHost("dfs"), subject.group(2))));
  }
}
