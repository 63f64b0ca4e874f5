package dev.isomer.common.hive;

import dev.isomer.model.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The string parameters of a metastore's tables, columns and SerDes. */
public final class HiveParameters {
  /** The current metadata file of an Iceberg table. */
  public static final String METADATA_LOCATION = "metadata_location";

  public static final String PREVIOUS_METADATA_LOCATION = "previous_metadata_location";

  private HiveParameters() {}

  /** Returns empty for an absent or relative location. */
  public static Optional<Location> parseLocation(@Nullable String text) {
    return Optional.ofNullable(text).filter(Location::isAbsolute).map(Location::of);
  }

  /** Returns a mutable copy without the keys that start with one of {@code prefixes}. */
  public static Map<String, String> removeByPrefix(
      Map<String, String> parameters, List<String> prefixes) {
    Map<String, String> retained = new HashMap<>(parameters);
    retained.keySet().removeIf(key -> prefixes.stream().anyMatch(key::startsWith));
    return retained;
  }

  /** Returns a mutable copy of {@code existing} with {@code overrides} applied. */
  public static Map<String, String> mergeOverrides(
      Map<String, String> existing, Map<String, String> overrides) {
    Map<String, String> merged = new HashMap<>(existing);
    merged.putAll(overrides);
    return merged;
  }
}
