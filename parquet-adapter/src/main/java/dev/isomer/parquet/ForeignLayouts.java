package dev.isomer.parquet;

import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.io.Storage;
import java.util.List;
import java.util.regex.Pattern;

/** Recognizes the directories in which some Parquet files are not live rows. */
final class ForeignLayouts {
  /** {@code pattern} matches the name of an entry that only such a directory holds. */
  private record Layout(String description, Pattern pattern) {
    Layout(String description, String regex) {
      this(description, Pattern.compile(regex));
    }
  }

  /** The formats of targets, whose metadata may lie in a plain table's own directory. */
  private static final List<Layout> TARGET_LAYOUTS =
      List.of(new Layout("a Delta table", "_delta_log"), new Layout("a Hudi table", "\\.hoodie"));

  private static final List<Layout> OTHER_LAYOUTS =
      List.of(
          new Layout("a Spark stream's output", StreamingSinkLog.DIRECTORY_NAME),
          new Layout("a transactional Hive table", "(base|(delete_)?delta_\\d+)_\\d+(_v?\\d+)*"),
          new Layout("a Paimon table", "bucket-(\\d+|postpone)"),
          new Layout("a DuckLake table", "ducklake-[-0-9a-f]{36}(-delete)?\\.parquet"));

  private ForeignLayouts() {}

  /** Throws if {@code entry} shows that its directory has rules of its own. */
  static void requirePlainEntry(Location entry, boolean allowsTargets) {
    String name = entry.getName();
    // The first character spares the patterns nearly all data files.
    if ("_.bd".indexOf(name.charAt(0)) >= 0) {
      requireNoMatch(OTHER_LAYOUTS, entry);
      requireNoMatch(allowsTargets ? List.of() : TARGET_LAYOUTS, entry);
    }
  }

  /** An Iceberg table has no entry whose name alone identifies it. */
  static void requireNoIcebergTable(
      Storage storage, Location directory, List<Location> subdirectories) {
    Location metadata = directory.resolve("metadata");
    if (subdirectories.contains(metadata) && subdirectories.contains(directory.resolve("data"))) {
      storage
          .listDirectory(metadata, "")
          .drain(
              entry -> {
                if (entry.location().getName().contains(".metadata.json")) {
                  throw createException("an Iceberg table", entry.location());
                }
              });
    }
  }

  private static void requireNoMatch(List<Layout> layouts, Location entry) {
    for (Layout layout : layouts) {
      if (layout.pattern().matcher(entry.getName()).matches()) {
        throw createException(layout.description(), entry);
      }
    }
  }

  private static RefusedException createException(String description, Location entry) {
    return new RefusedException(
        "%s belongs to %s, in which not every Parquet file holds live rows."
            .formatted(entry, description),
        "Name that table itself, or DIR/* for all tables in a directory.");
  }
}
