package dev.isomer.catalog.hive;

import dev.isomer.common.hive.HiveParameters;
import dev.isomer.model.Location;
import java.util.Optional;
import java.util.function.Supplier;

/** Formats locations for a metastore, which resolves them with Hadoop's file systems. */
final class HiveLocations {
  private HiveLocations() {}

  /**
   * Hadoop resolves a bare path in its default file system, and calls S3 {@code s3a} except on EMR.
   *
   * @param parentLocation returns the location of the enclosing database or table; if that has the
   *     scheme {@code s3}, the metastore supports it
   */
  static String formatLocation(Location location, Supplier<String> parentLocation) {
    if (location.isLocal()) {
      return "file:" + location;
    }
    return location.getScheme().equals("s3") && !parentLocation.get().startsWith("s3:")
        ? "s3a" + location.toString().substring("s3".length())
        : location.toString();
  }

  /** Returns whether {@code text} is any spelling of {@code location}. */
  static boolean isSameLocation(String text, Location location) {
    return HiveParameters.parseLocation(text).equals(Optional.of(location));
  }
}
