package dev.isomer.spi.catalog.metastore;

import static dev.isomer.common.hive.HiveParameters.METADATA_LOCATION;
import static dev.isomer.common.hive.HiveParameters.PREVIOUS_METADATA_LOCATION;

import dev.isomer.common.hive.HiveParameters;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.catalog.EntryOwner;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table parameters that record an entry's owner, format and metadata file. */
public final class EntryParameters {
  private static final String OWNER_PREFIX = "isomer.";
  private static final String TARGET_LOCATION_KEY = "isomer.target";
  private static final String FORMAT_KEY = "isomer.format";
  private static final String MANAGED_METADATA_LOCATION = "isomer.metadata_location";

  /** Parameters with these prefixes describe a table, whatever its format. */
  private static final List<String> TABLE_PREFIXES =
      List.of(
          OWNER_PREFIX,
          "spark.sql.",
          "classification",
          "projection.",
          PREVIOUS_METADATA_LOCATION,
          METADATA_LOCATION,
          CatalogEntry.TABLE_TYPE);

  private EntryParameters() {}

  public static Optional<EntryOwner> findOwner(Map<String, String> parameters) {
    return HiveParameters.parseLocation(parameters.get(TARGET_LOCATION_KEY))
        .map(location -> new EntryOwner(parameters.getOrDefault(FORMAT_KEY, ""), location));
  }

  /**
   * Returns a mutable copy of {@code existing} with the parameters of {@code entry}.
   *
   * @param metadataLocation the path to register for the entry's metadata file, if it has one
   */
  public static Map<String, String> applyEntry(
      Map<String, String> existing,
      EntryOwner owner,
      CatalogEntry entry,
      Optional<String> metadataLocation) {
    Map<String, String> parameters =
        HiveParameters.removeByPrefix(existing, entry.replacedParameterPrefixes());
    parameters.putAll(entry.parameters());
    parameters.put(TARGET_LOCATION_KEY, owner.targetLocation().toString());
    parameters.put(FORMAT_KEY, owner.format());
    // Without it, a metastore stores the table as managed, and a drop deletes its directory.
    parameters.put("EXTERNAL", "TRUE");
    if (metadataLocation.isPresent()) {
      String previous = parameters.put(METADATA_LOCATION, metadataLocation.get());
      if (previous != null && !previous.equals(metadataLocation.get())) {
        parameters.put(PREVIOUS_METADATA_LOCATION, previous);
      }
      parameters.put(MANAGED_METADATA_LOCATION, metadataLocation.get());
    }
    return parameters;
  }

  /** Returns whether an engine has committed through the entry, other than statistics. */
  static boolean hasExternalCommit(Map<String, String> parameters, CatalogTarget target) {
    String file = parameters.get(METADATA_LOCATION);
    return !Objects.equals(file, parameters.get(MANAGED_METADATA_LOCATION))
        && HiveParameters.parseLocation(file).filter(target::canReplaceMetadataFile).isEmpty();
  }

  /** Returns whether the entry at {@code location} is the target, as an ordinary table. */
  public static boolean isCutOver(
      Map<String, String> parameters, @Nullable String location, EntryOwner owner) {
    return !parameters.containsKey(TARGET_LOCATION_KEY)
        && owner.format().equalsIgnoreCase(parameters.get(CatalogEntry.TABLE_TYPE))
        && HiveParameters.parseLocation(location).equals(Optional.of(owner.targetLocation()));
  }

  /** Returns a mutable copy with only the parameters that outlast a cutover. */
  public static Map<String, String> removeTableParameters(
      Map<String, String> parameters, List<String> formatParameterPrefixes) {
    return HiveParameters.removeByPrefix(
        HiveParameters.removeByPrefix(parameters, TABLE_PREFIXES), formatParameterPrefixes);
  }

  /** Returns a mutable copy that describes an ordinary table. */
  public static Map<String, String> removeOwner(Map<String, String> parameters) {
    return HiveParameters.removeByPrefix(parameters, List.of(OWNER_PREFIX));
  }

  /** Throws RefusedException if reverting the entry's cutover would lose a commit. */
  public static void requireNoCommitSinceCutover(
      CatalogIdentifier identifier, Map<String, String> parameters) {
    if (parameters.containsKey(PREVIOUS_METADATA_LOCATION)) {
      throw new RefusedException(
          identifier + " has been written to since the cutover.", "Keep using that table.");
    }
  }
}
