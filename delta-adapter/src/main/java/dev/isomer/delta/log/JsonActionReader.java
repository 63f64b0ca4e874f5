package dev.isomer.delta.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonEOFException;
import dev.isomer.common.json.JsonValue;
import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Streams the actions of a JSON log file, skipping those that the projection excludes. */
final class JsonActionReader implements Cursor<DeltaAction> {
  private final Location file;
  private final ActionProjection projection;
  private final JsonParser parser;
  private boolean insideLine;
  private boolean empty = true;

  /** Takes ownership of {@code in}. */
  JsonActionReader(Location file, InputStream in, ActionProjection projection) {
    this.file = file;
    this.projection = projection;
    try {
      this.parser = JsonValue.FACTORY.createParser(in);
    } catch (IOException e) {
      throw IsomerException.createCorruptFileException("commit", file, e);
    }
  }

  @Override
  public @Nullable DeltaAction next() {
    try {
      while (insideLine || startLine()) {
        String name = parser.nextFieldName();
        insideLine = name != null;
        if (name != null) {
          DeltaAction action =
              parser.nextToken() == JsonToken.START_OBJECT ? readAction(name) : null;
          if (action != null) {
            return action;
          }
          parser.skipChildren();
        }
      }
      return null;
    } catch (JsonEOFException e) {
      throw IsomerException.createCorruptFileException(
          "commit", file, "it is truncated in the middle of an action");
    } catch (IOException | IllegalArgumentException e) {
      throw IsomerException.createCorruptFileException("commit", file, e);
    }
  }

  private boolean startLine() throws IOException {
    JsonToken token = parser.nextToken();
    if (token == null && empty) {
      throw new IllegalArgumentException("it is empty");
    } else if (token != null && token != JsonToken.START_OBJECT) {
      throw new IllegalArgumentException("it has a line that is not an action");
    }
    empty = false;
    return token != null;
  }

  private @Nullable DeltaAction readAction(String name) throws IOException {
    return switch (name) {
      case "add", "remove" ->
          projection == ActionProjection.NO_FILES ? null : readFileAction(name.equals("add"));
      case "commitInfo" -> parseCommitInfo(JsonValue.of(JsonValue.readTree(parser)));
      case "protocol" -> parseProtocol(JsonValue.of(JsonValue.readTree(parser)));
      case "metaData" -> parseMetadata(JsonValue.of(JsonValue.readTree(parser)));
      case "domainMetadata" -> parseDomainMetadata(JsonValue.of(JsonValue.readTree(parser)));
      case "sidecar" -> parseSidecar(JsonValue.of(JsonValue.readTree(parser)));
      default -> null;
    };
  }

  private DeltaAction readFileAction(boolean isAdd) throws IOException {
    String path = null;
    Map<String, @Nullable String> partitionValues = Map.of();
    long size = -1;
    long modificationTime = 0;
    boolean dataChange = true;
    String stats = null;
    DeletionVector vector = null;
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      if (parser.nextToken() == JsonToken.VALUE_NULL) {
        continue;
      }
      switch (name) {
        case "path" -> path = parser.getValueAsString();
        case "partitionValues" -> partitionValues = readPartitionValues();
        case "size" -> size = parser.getLongValue();
        case "modificationTime" -> modificationTime = parser.getLongValue();
        case "dataChange" -> dataChange = parser.getBooleanValue();
        case "stats" ->
            stats = isAdd && projection == ActionProjection.ALL ? parser.getValueAsString() : null;
        case "deletionVector" ->
            vector = parseDeletionVector(JsonValue.of(JsonValue.readTree(parser)));
        default -> {}
      }
      parser.skipChildren();
    }
    if (path == null || (isAdd && size < 0)) {
      throw new IllegalArgumentException("it has a file action without a path or a size");
    }
    return isAdd
        ? new DeltaAction.Add(
            path,
            partitionValues,
            size,
            modificationTime,
            dataChange,
            stats == null ? null : stats.getBytes(UTF_8),
            vector)
        : new DeltaAction.Remove(path, partitionValues, size, dataChange, vector);
  }

  private Map<String, @Nullable String> readPartitionValues() throws IOException {
    if (!parser.isExpectedStartObjectToken()) {
      throw new IllegalArgumentException("it has partition values that are not an object");
    }
    Map<String, @Nullable String> values = new LinkedHashMap<>(4);
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      if (parser.nextToken().isStructStart()) {
        throw new IllegalArgumentException("it has a partition value that is not text");
      }
      values.put(name, parser.getValueAsString());
    }
    return values;
  }

  private static DeletionVector parseDeletionVector(JsonValue json) {
    JsonValue offset = json.get("offset");
    return new DeletionVector(
        json.get("storageType").asText(),
        json.get("pathOrInlineDv").asText(),
        offset.isPresent() ? OptionalInt.of((int) offset.asLong()) : OptionalInt.empty(),
        (int) json.get("sizeInBytes").asLong(),
        json.get("cardinality").asLong());
  }

  private static DeltaAction.CommitInfoAction parseCommitInfo(JsonValue json) {
    return new DeltaAction.CommitInfoAction(
        json.get("timestamp").asOptionalLong(),
        json.get("inCommitTimestamp").asOptionalLong(),
        getStringOrEmpty(json.get("operation")),
        getStringOrEmpty(json.get("engineInfo")),
        json.get(DeltaMarkers.DEFINED_AT).asOptionalLong());
  }

  /** A commitInfo may hold any JSON. */
  private static String getStringOrEmpty(JsonValue member) {
    return member.isText() ? member.asText() : "";
  }

  static DeltaAction.Protocol parseProtocol(JsonValue json) {
    return new DeltaAction.Protocol(
        (int) json.get("minReaderVersion").asLong(),
        (int) json.get("minWriterVersion").asLong(),
        json.get("readerFeatures").asTextList(),
        json.get("writerFeatures").asTextList());
  }

  static DeltaAction.Metadata parseMetadata(JsonValue json) {
    return new DeltaAction.Metadata(
        json.get("id").asText(),
        json.get("name").asOptionalText().orElse(null),
        json.get("description").asOptionalText().orElse(null),
        json.get("format").get("provider").asOptionalText().orElse("parquet"),
        json.get("schemaString").asOptionalText().orElse(""),
        json.get("partitionColumns").asTextList(),
        json.get("configuration").asTextMap(),
        json.get("createdTime").asOptionalLong().orElse(0));
  }

  private static DeltaAction.Sidecar parseSidecar(JsonValue json) {
    return new DeltaAction.Sidecar(json.get("path").asText(), json.get("sizeInBytes").asLong(0));
  }

  private static DeltaAction.DomainMetadata parseDomainMetadata(JsonValue json) {
    return new DeltaAction.DomainMetadata(
        json.get("domain").asText(), json.get("configuration").asOptionalText().orElse(""));
  }

  @Override
  public void close() {
    try {
      parser.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
