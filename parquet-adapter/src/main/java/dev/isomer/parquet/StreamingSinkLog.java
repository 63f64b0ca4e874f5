package dev.isomer.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.io.Storage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The log of Spark's file sink, which alone says which files a stream has committed. Each batch has
 * one log file, and a compacted one holds all earlier batches too.
 */
record StreamingSinkLog(Storage storage, Location root) {
  static final String DIRECTORY_NAME = "_spark_metadata";

  private static final String COMPACT_SUFFIX = ".compact";
  private static final Pattern BATCH_NAME = Pattern.compile("(\\d{1,18})(\\.compact)?");

  void forEachFile(Consumer<DataFile> action) {
    long expectedBatchId = 0;
    for (Map.Entry<Long, Location> batch : listCurrentBatches().entrySet()) {
      if (batch.getKey() != expectedBatchId && !isCompacted(batch.getValue())) {
        throw new IsomerException(
            "The stream's log %s lacks batch %d, so its committed files are unknown."
                .formatted(root.resolve(DIRECTORY_NAME), expectedBatchId),
            "Restore that log file.");
      }
      readBatch(batch.getValue(), action);
      expectedBatchId = batch.getKey() + 1;
    }
  }

  /** Returns the latest compacted batch and those after it, by id. */
  private NavigableMap<Long, Location> listCurrentBatches() {
    NavigableMap<Long, Location> batches = new TreeMap<>();
    storage
        .listDirectory(root.resolve(DIRECTORY_NAME), "")
        .drain(
            entry -> {
              Matcher name = BATCH_NAME.matcher(entry.location().getName());
              if (name.matches()) {
                batches.put(Long.parseLong(name.group(1)), entry.location());
              }
            });
    for (Map.Entry<Long, Location> batch : batches.descendingMap().entrySet()) {
      if (isCompacted(batch.getValue())) {
        return batches.tailMap(batch.getKey(), true);
      }
    }
    return batches;
  }

  private static boolean isCompacted(Location batch) {
    return batch.getName().endsWith(COMPACT_SUFFIX);
  }

  private void readBatch(Location batch, Consumer<DataFile> action) {
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(storage.openStream(batch, 0), UTF_8))) {
      if (!"v1".equals(lines.readLine())) {
        throw IsomerException.createCorruptFileException(
            "stream log", batch, "its first line is not v1");
      }
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        action.accept(parseEntry(batch, line));
      }
    } catch (IOException e) {
      throw IsomerException.createCorruptFileException("stream log", batch, e);
    }
  }

  private DataFile parseEntry(Location batch, String line) {
    DataFile file;
    try {
      JsonValue entry = JsonValue.parse(line);
      if (!entry.get("action").asText().equals("add")) {
        throw new IllegalArgumentException("an action is not add");
      }
      URI path = URI.create(entry.get("path").asText());
      file =
          new DataFile(
              Location.of(path.getScheme() + ":" + path.getSchemeSpecificPart()),
              entry.get("size").asLong(),
              entry.get("modificationTime").asLong());
    } catch (RuntimeException e) {
      throw IsomerException.createCorruptFileException("stream log", batch, e);
    }
    if (file.location().getRelativePath(root).isEmpty()) {
      throw new RefusedException(
          "The stream's log %s lists %s, which is not below %s."
              .formatted(batch, file.location(), root),
          "Name the directory as the stream did. If it was moved, correct the paths in the log.");
    }
    return file;
  }
}
