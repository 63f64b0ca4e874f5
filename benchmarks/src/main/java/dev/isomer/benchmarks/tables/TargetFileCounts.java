package dev.isomer.benchmarks.tables;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.inmemory.InMemoryFileIO;

/** File and commit counts from a target's metadata, used to verify a timed run. */
public record TargetFileCounts(long liveFileCount, long commitCount) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final TargetFileCounts EMPTY = new TargetFileCounts(0, 0);

  /**
   * Reads the counts of the {@code target} format's metadata that Isomer or a peer wrote under
   * {@code root}.
   */
  public static TargetFileCounts readCounts(BenchmarkFormat target, Path root) throws IOException {
    return switch (target) {
      case DELTA -> readDeltaCounts(root.resolve("_delta_log"));
      case ICEBERG ->
          readIcebergCounts(
              Files.exists(root.resolve("metadata")) ? root : root.resolve("_isomer/iceberg"));
      case PAIMON -> throw new IllegalArgumentException("Paimon is only a source");
      case HUDI ->
          readHudiCounts(
              root.resolve(
                  Files.exists(root.resolve(".hoodie")) ? ".hoodie" : "_isomer/hudi/.hoodie"));
    };
  }

  private static TargetFileCounts readDeltaCounts(Path log) throws IOException {
    List<Path> commitFiles = listFiles(log, "\\d{20}\\.json");
    long fileCount = 0;
    for (Path commit : commitFiles) {
      try (JsonParser actions = JSON.createParser(commit.toFile())) {
        for (JsonToken token = actions.nextToken(); token != null; token = actions.nextToken()) {
          if (token == JsonToken.FIELD_NAME) {
            String action = actions.currentName();
            if (actions.nextToken() == JsonToken.START_OBJECT) {
              fileCount += action.equals("add") ? 1 : action.equals("remove") ? -1 : 0;
              actions.skipChildren();
            }
          }
        }
      }
    }
    return new TargetFileCounts(fileCount, commitFiles.size());
  }

  /**
   * Resolves files by name instead of by recorded location, so that it also works on a bucket's
   * backing directory.
   */
  private static TargetFileCounts readIcebergCounts(Path location) throws IOException {
    Path metadata = location.resolve("metadata");
    if (!Files.exists(metadata)) {
      return EMPTY;
    }
    String version = Files.readString(metadata.resolve("version-hint.text")).strip();
    Snapshot snapshot =
        TableMetadataParser.fromJson(
                Files.readString(metadata.resolve("v" + version + ".metadata.json")))
            .currentSnapshot();
    if (snapshot == null) {
      return EMPTY;
    }
    InMemoryFileIO io = new InMemoryFileIO();
    String manifestList = snapshot.manifestListLocation();
    io.addFile(
        manifestList,
        Files.readAllBytes(
            metadata.resolve(manifestList.substring(manifestList.lastIndexOf('/') + 1))));
    long fileCount = 0;
    for (ManifestFile manifest : snapshot.dataManifests(io)) {
      fileCount += manifest.addedFilesCount() + manifest.existingFilesCount();
    }
    return new TargetFileCounts(fileCount, snapshot.sequenceNumber());
  }

  /** Counts written files only: no benchmark removes any from a Hudi target. */
  private static TargetFileCounts readHudiCounts(Path metadata) throws IOException {
    String completedPattern = "[\\d_]+\\.(replace)?commit";
    List<Path> jsonCommits = listFiles(metadata, completedPattern);
    List<Path> avroCommits = listFiles(metadata.resolve("timeline"), completedPattern);
    long fileCount = 0;
    for (Path commit : jsonCommits) {
      for (JsonNode partition : JSON.readTree(commit.toFile()).path("partitionToWriteStats")) {
        fileCount += partition.size();
      }
    }
    for (Path commit : avroCommits) {
      try (DataFileReader<GenericRecord> reader =
          new DataFileReader<>(commit.toFile(), new GenericDatumReader<>())) {
        Object stats = Objects.requireNonNull(reader.next().get("partitionToWriteStats"));
        for (Object partition : ((Map<?, ?>) stats).values()) {
          fileCount += ((Collection<?>) partition).size();
        }
      }
    }
    return new TargetFileCounts(fileCount, (long) jsonCommits.size() + avroCommits.size());
  }

  private static List<Path> listFiles(Path directory, String pattern) throws IOException {
    if (!Files.exists(directory)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(directory)) {
      return files.filter(file -> file.getFileName().toString().matches(pattern)).toList();
    }
  }
}
