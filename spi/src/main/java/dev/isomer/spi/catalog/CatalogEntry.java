package dev.isomer.spi.catalog;

import dev.isomer.model.Location;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table's description in the terms of Hive's metastore. A format supplies or recognizes it, and a
 * catalog stores it.
 *
 * @param location the table's directory; empty for a view
 * @param replacedParameterPrefixes an update removes the stored parameters with these prefixes, and
 *     retains any other that {@code parameters} lacks
 * @param partitions empty if engines find the partitions in the table's own metadata. In an entry
 *     that was read from a catalog, present if that catalog can list them
 */
public record CatalogEntry(
    Optional<Location> location,
    CatalogSchema schema,
    Map<String, String> parameters,
    List<String> replacedParameterPrefixes,
    StorageFormat storageFormat,
    Optional<MetadataFile> metadataFile,
    Optional<CatalogPartitions> partitions) {
  /** The parameter that names the table format for Athena and Trino. */
  public static final String TABLE_TYPE = "table_type";

  /** The parameter that names the table format for Spark. */
  public static final String SPARK_PROVIDER = "spark.sql.sources.provider";

  /** Returns an entry without a metadata file or partitions. */
  public static CatalogEntry of(
      Location location,
      CatalogSchema schema,
      Map<String, String> parameters,
      StorageFormat storageFormat) {
    return new CatalogEntry(
        Optional.of(location),
        schema,
        parameters,
        List.of(),
        storageFormat,
        Optional.empty(),
        Optional.empty());
  }

  public CatalogEntry withMetadataFile(MetadataFile file) {
    return new CatalogEntry(
        location,
        schema,
        parameters,
        replacedParameterPrefixes,
        storageFormat,
        Optional.of(file),
        partitions);
  }

  /** Returns whether {@link #TABLE_TYPE} or {@link #SPARK_PROVIDER} names {@code format}. */
  public boolean hasFormatName(String format) {
    return format.equalsIgnoreCase(parameters.get(TABLE_TYPE))
        || format.equalsIgnoreCase(parameters.get(SPARK_PROVIDER));
  }

  /** Spark leaves a placeholder in the location, and the real directory in the SerDe's path. */
  public Optional<Location> findTableDirectory() {
    String path = storageFormat.serdeParameters().get(StorageFormat.PATH);
    return path == null
        ? location
        : Optional.of(path).filter(Location::isAbsolute).map(Location::of);
  }
}
