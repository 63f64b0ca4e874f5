package dev.isomer.daemon;

import dev.isomer.model.Location;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.table.Options;
import dev.isomer.table.TableReference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Names the volumes, buckets and catalogs that a task uses, without a request to any of them. */
record EndpointResolver(List<String> mountPoints) {
  private static final Path MOUNT_TABLE = Path.of("/proc/self/mounts");

  /** Without Linux's mount table, all local paths are one volume. */
  static EndpointResolver load() {
    try {
      return new EndpointResolver(
          Files.readAllLines(MOUNT_TABLE).stream()
              .map(line -> line.split(" ", 3)[1].replace("\\040", " "))
              .toList());
    } catch (IOException e) {
      return new EndpointResolver(List.of());
    }
  }

  /** {@code knownLocations} are those that a run has found for the source and the targets. */
  String resolveTable(TableReference table, Options options, Collection<Location> knownLocations) {
    Set<String> names = new TreeSet<>();
    names.add(resolveReference(table));
    options
        .formatOptions()
        .get(CommonOptions.OUTPUT)
        .ifPresent(output -> names.add(resolveLocation(output)));
    knownLocations.forEach(location -> names.add(resolveLocation(location)));
    return String.join(" or ", names);
  }

  static String resolveCatalogs(Collection<String> catalogs) {
    return String.join(
        " or ", catalogs.stream().sorted().map(name -> "the " + name + " catalog").toList());
  }

  private String resolveReference(TableReference reference) {
    if (reference instanceof TableReference.Path path) {
      return resolveLocation(path.location());
    } else if (reference instanceof TableReference.PathPattern pattern) {
      return resolveLocation(pattern.directory());
    } else if (reference instanceof TableReference.CatalogTable table) {
      return resolveCatalog(table.catalog(), table.address());
    }
    TableReference.CatalogPattern pattern = (TableReference.CatalogPattern) reference;
    return resolveCatalog(pattern.catalog(), pattern.address());
  }

  private static String resolveCatalog(String catalog, Optional<String> address) {
    return resolveCatalogs(List.of(catalog)) + address.map(text -> " " + text).orElse("");
  }

  private String resolveLocation(Location location) {
    if (!location.isLocal()) {
      return location.toCanonical().getRoot().toString();
    }
    String path = location + "/";
    return "the volume "
        + mountPoints.stream()
            .filter(mountPoint -> path.startsWith(mountPoint + "/"))
            .max(Comparator.comparingInt(String::length))
            .orElse("/");
  }
}
