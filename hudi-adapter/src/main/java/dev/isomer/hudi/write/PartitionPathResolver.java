package dev.isomer.hudi.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.hudi.table.PartitionPathCodec;
import dev.isomer.model.Location;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.schema.Field;
import dev.isomer.spi.format.TargetFile;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the paths at which Hudi's readers find files and derive the correct partition values.
 */
final class PartitionPathResolver {
  private static final int MAX_CACHED_PATHS = 20_000;
  private static final int MAX_LINKED_NAME_BYTES = 255 - TargetLayout.LINK_SUFFIX.length();

  private final TargetLayout layout;
  private final List<Field> columns;
  private final Map<List<@Nullable Object>, String> pathCache = new ConcurrentHashMap<>();

  PartitionPathResolver(TargetLayout layout, List<Field> columns) {
    this.layout = layout;
    this.columns = columns;
  }

  /** Returns Hudi's path for {@code partition}. Partition filters match no other encoding. */
  String getPartitionPath(PartitionData partition) {
    if (columns.isEmpty()) {
      return "";
    }
    String cachedPath = pathCache.get(partition.values());
    if (cachedPath != null) {
      return cachedPath;
    }
    StringJoiner path = new StringJoiner("/");
    for (Field column : columns) {
      Object value = partition.getValue(column.id());

      path.add(column.name() + "=" + PartitionPathCodec.format(column.type(), value));
    }
    if (pathCache.size() < MAX_CACHED_PATHS) {
      pathCache.put(partition.values(), path.toString());
    }
    return path.toString();
  }

  static boolean canFormatValue(Field column, @Nullable Object value) {
    return value == null
        || !PartitionPathCodec.format(column.type(), value)
            .equals(PartitionPathCodec.format(column.type(), null));
  }

  Optional<String> findIncompatibility(Location file, PartitionData partition) {
    Optional<String> relativePath = file.getRelativePath(layout.table());
    if (relativePath.isEmpty()) {
      return Optional.of("the file is outside the table's directory");
    }
    String directory = getPartitionPath(partition);
    if (!directory.isEmpty() && !isUnderDirectory(relativePath.get(), directory)) {
      return Optional.of("the file is not in the directory that Hudi names after its partition");
    }
    String path = stripDirectory(relativePath.get(), directory);
    if (!path.endsWith(".parquet")) {
      return Optional.of("the file's name does not end in .parquet");
    }
    // A char takes at most three bytes, so most names need not be encoded.
    if (layout.isLinked()
        && 3 * path.length() > MAX_LINKED_NAME_BYTES
        && file.getName().getBytes(UTF_8).length > MAX_LINKED_NAME_BYTES) {
      return Optional.of("the file's name is too long for a link");
    }
    return isMisparsed(path)
        ? Optional.of("the file has a name that Hudi parses incorrectly")
        : Optional.empty();
  }

  // A colon before the first slash is parsed as a URI scheme; the other strings are Hudi's markers.
  private static boolean isMisparsed(String path) {
    int colon = path.indexOf(':');
    int slash = path.indexOf('/');
    return (colon >= 0 && (slash < 0 || colon < slash))
        || path.contains("_fg%3D")
        || path.contains(".hoodie");
  }

  private static boolean isUnderDirectory(String path, String directory) {
    return path.startsWith(directory) && path.startsWith("/", directory.length());
  }

  private static String stripDirectory(String path, String directory) {
    return directory.isEmpty() ? path : path.substring(directory.length() + 1);
  }

  /**
   * Returns the record, without instants, of a file for which {@link #findIncompatibility} returns
   * empty.
   */
  ListedFile toListedFile(TargetFile file, ByteBuffer statistics) {
    String directory = getPartitionPath(file.partition());
    String path = stripDirectory(layout.toListedPath(file.location()), directory);
    return new ListedFile(
        directory, path, file.sizeInBytes(), file.rowCount(), 0, ListedFile.LIVE, statistics);
  }
}
