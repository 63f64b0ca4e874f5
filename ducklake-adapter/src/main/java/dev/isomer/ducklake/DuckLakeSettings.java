package dev.isomer.ducklake;

import dev.isomer.common.jdbc.SqlSession;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionValues;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The global entries of {@code ducklake_metadata}. */
record DuckLakeSettings(String address, String version, String dataPath) {
  private static final List<String> SUPPORTED_VERSIONS = List.of("0.3", "0.4", "1.0", "1.1");
  private static final String TARGET_DIRECTORY_SUFFIX = ".isomer";

  /** Refuses a lake that Isomer cannot read. */
  static DuckLakeSettings load(SqlSession session, String address) throws SQLException {
    Map<String, String> values = new HashMap<>();
    session.forEachRow(
        "SELECT * FROM ducklake_metadata",
        row -> {
          if (SqlSession.findString(row, "scope") == null) {
            values.put(row.getString("key"), row.getString("value"));
          }
        });
    String version = values.getOrDefault("version", "none");
    if (!SUPPORTED_VERSIONS.contains(version)) {
      throw new RefusedException(
          "The DuckLake catalog %s has version %s, and Isomer reads %s."
              .formatted(address, version, String.join(", ", SUPPORTED_VERSIONS)),
          "Migrate an older catalog by attaching it with a current DuckDB.");
    } else if ("true".equals(values.get("encrypted"))) {
      throw createEncryptionException("The DuckLake " + address);
    }
    return new DuckLakeSettings(address, version, values.getOrDefault("data_path", ""));
  }

  static RefusedException createEncryptionException(String subject) {
    return new RefusedException(
        subject + " is encrypted, and the readers of other formats have no access to its keys.",
        "Copy the table into a DuckLake without encryption.");
  }

  boolean hasPartialDeleteFiles() {
    return !version.equals("0.3");
  }

  /** The prefix of the system columns in tables of inlined rows. */
  String getInlinedColumnPrefix() {
    return version.equals("1.1") ? "_ducklake_" : "";
  }

  /** DuckDB resolves a relative path against its working directory, which it does not record. */
  Location resolveDataPath(OptionValues options, Storage storage) {
    Optional<Location> override = options.get(DuckLakeFormat.DATA_PATH);
    if (override.isPresent() || Location.isAbsolute(dataPath)) {
      return override.orElseGet(() -> Location.of(dataPath));
    }
    List<Location> candidates =
        Stream.concat(
                CatalogAddresses.findFile(address).map(Location::getParent).stream(),
                Stream.of(Location.of(".")))
            .map(directory -> directory.resolve(dataPath))
            .distinct()
            .toList();
    return candidates.stream()
        .filter(storage::hasEntries)
        .findFirst()
        // A lake whose rows are all inlined has an empty directory.
        .or(
            () ->
                candidates.stream()
                    .filter(path -> Files.isDirectory(Path.of(path.toString())))
                    .findFirst())
        .filter(directory -> !dataPath.isEmpty())
        .orElseThrow(
            () ->
                new IsomerException(
                    "The DuckLake catalog %s has the relative data_path '%s', which is not at %s."
                        .formatted(address, dataPath, candidates),
                    "Run the command in the writer's working directory, or give --ducklake-data-path."));
  }

  /** Returns the directory of all targets, which DuckLake's orphan file removal must not reach. */
  static Location resolveTargetDirectory(Location dataPath, OptionValues options) {
    Optional<Location> requested = options.get(DuckLakeFormat.TARGET_DIRECTORY);
    if (requested.isEmpty() && dataPath.getKey().isEmpty()) {
      throw new RefusedException(
          "The DuckLake's data path is all of " + dataPath + ", and targets must be outside it.",
          "Give --ducklake-target-directory in another bucket.");
    }
    for (OptionKey<Location> option :
        List.of(DuckLakeFormat.TARGET_DIRECTORY, CommonOptions.OUTPUT)) {
      options.get(option).ifPresent(directory -> requireOutside(dataPath, directory, option));
    }
    return requested.orElseGet(() -> Location.of(dataPath + TARGET_DIRECTORY_SUFFIX));
  }

  static void requireOutside(Location dataPath, Location directory, OptionKey<?> option) {
    if (directory.equals(dataPath) || directory.getRelativePath(dataPath).isPresent()) {
      throw new RefusedException(
          "%s is in the DuckLake's data path %s, where its cleanup deletes the Parquet files of targets."
              .formatted(directory, dataPath),
          "Give " + option.getFlag() + " a directory outside the data path.");
    }
  }
}
