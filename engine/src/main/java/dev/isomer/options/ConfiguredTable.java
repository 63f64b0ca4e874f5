package dev.isomer.options;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.table.DetectedSource;
import dev.isomer.table.Options;
import dev.isomer.table.TableReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A table together with the stored options of its targets. Targets with equal options form a group,
 * which shares one open source. Not thread-safe.
 */
public final class ConfiguredTable implements AutoCloseable {
  private final Storage storage;
  private final String tableName;
  private final Options requested;
  private final BiFunction<String, Options, DetectedSource> sourceFactory;
  private final Map<OptionValues, DetectedSource> sourcesByOptions = new HashMap<>();
  private @Nullable StoredOptions stored;

  /** Reads nothing. This instance closes the sources that {@code sourceFactory} opens. */
  public ConfiguredTable(
      Storage storage,
      String tableName,
      Options requested,
      BiFunction<String, Options, DetectedSource> sourceFactory) {
    this.storage = storage;
    this.tableName = tableName;
    this.requested = requested;
    this.sourceFactory = sourceFactory;
  }

  /**
   * Returns empty if only the open source knows its root: for a catalog name or a metadata file.
   */
  public static Optional<Location> findNamedDirectory(String tableName) {
    return TableReference.parse(tableName) instanceof TableReference.Path path
            && !path.location().getName().endsWith(".json")
            && !path.location().getName().endsWith(".json.gz")
        ? Optional.of(path.location())
        : Optional.empty();
  }

  /**
   * Reads the options file, which another process may have changed since the last call, and opens
   * the source.
   *
   * @return the source's format
   */
  public String loadOptions() {
    Location root =
        stored != null
            ? stored.root()
            : findNamedDirectory(tableName)
                .orElseGet(() -> openSource(requested).source().getLocation());
    StoredOptions latest = readOptions(root);
    if (sourcesByOptions.isEmpty()) {
      Optional<String> format =
          (requested.to().isEmpty() ? latest.targetsByFormat().keySet() : requested.to())
              .stream().findFirst();
      openSource(format.isEmpty() ? requested : resolveOptions(format.get()));
    }
    DetectedSource source = sourcesByOptions.values().iterator().next();
    if (!source.source().getLocation().equals(root)) {
      readOptions(source.source().getLocation());
    }
    return source.format();
  }

  private StoredOptions readOptions(Location root) {
    stored = StoredOptions.read(storage, root);
    stored.requireNoRemoval();
    return stored;
  }

  /** Returns the options file as last read, or reads it for the table at {@code root}. */
  public StoredOptions getStoredOptions(Location root) {
    return stored != null && stored.root().equals(root) ? stored : readOptions(root);
  }

  /** Returns the formats that have stored options; none before the options file is read. */
  public List<String> getStoredFormats() {
    return stored == null ? List.of() : List.copyOf(stored.targetsByFormat().keySet());
  }

  /** Returns the caller's options, completed with those stored for the target in {@code format}. */
  public Options resolveOptions(String format) {
    return stored == null
        ? requested
        : InheritedOptions.resolveOptions(storage, stored, format, requested);
  }

  /** Returns the options of each group among {@code formats}, with its formats as their targets. */
  public List<Options> groupTargets(List<String> formats) {
    Map<OptionValues, List<String>> formatsByOptions = new LinkedHashMap<>();
    for (String format : formats) {
      formatsByOptions
          .computeIfAbsent(resolveOptions(format).formatOptions(), key -> new ArrayList<>())
          .add(format);
    }
    List<Options> groups = new ArrayList<>();
    for (List<String> groupFormats : formatsByOptions.values()) {
      groups.add(resolveOptions(groupFormats.get(0)).withTargets(groupFormats));
    }
    return groups;
  }

  /** Returns the source as read with {@code options}, opening it if necessary. */
  public DetectedSource openSource(Options options) {
    DetectedSource source = sourcesByOptions.get(options.formatOptions());
    if (source == null) {
      source =
          detectSource(
              options.withTargets(requested.to().isEmpty() ? getStoredFormats() : requested.to()));
      sourcesByOptions.put(options.formatOptions(), source);
    }
    return source;
  }

  /**
   * A stored {@code --from} only resolves a failed detection. Otherwise a Parquet directory that
   * was converted to a table would still be read without its metadata.
   */
  private DetectedSource detectSource(Options options) {
    try {
      return sourceFactory.apply(tableName, options);
    } catch (IsomerException e) {
      boolean isUndecided =
          e instanceof RefusedException || e.getCode() == ErrorCode.TABLE_NOT_FOUND;
      if (!isUndecided || stored == null || options.from().isPresent()) {
        throw e;
      } else if (e instanceof RefusedException && !options.to().equals(requested.to())) {
        // After a cutover, a stored target format is the source's.
        return detectSource(options.withTargets(requested.to()));
      }
      String from =
          stored.targetsByFormat().values().stream()
              .flatMap(target -> target.from().stream())
              .findFirst()
              .orElseThrow(() -> e);
      return sourceFactory.apply(tableName, options.withFrom(from));
    }
  }

  /** Closes the sources. A later call reopens them. */
  @Override
  public void close() {
    sourcesByOptions.values().forEach(DetectedSource::close);
    sourcesByOptions.clear();
    stored = null;
  }
}
