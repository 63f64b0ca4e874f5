package dev.isomer.table;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.io.Storage;
import dev.isomer.plugin.EngineOptions;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.format.BoundFormat;
import dev.isomer.spi.format.CatalogFormatPlugin;
import dev.isomer.spi.format.FormatCapabilities;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.format.TableLocator;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.spi.option.OptionValues;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import javax.inject.Inject;
import javax.inject.Singleton;

/** The registered formats. Opens sources and targets by their user-facing names. */
@Singleton
public final class FormatRegistry {
  /** In {@code --output}, stands for the name of the table's directory. */
  public static final String TABLE_PLACEHOLDER = "{table}";

  private final Map<String, BoundFormat> formatsByName = new TreeMap<>();
  private final Storage storage;
  private final CatalogRegistry catalogRegistry;
  private final FormatCatalogRegistry formatCatalogs;

  @Inject
  FormatRegistry(
      List<FormatPlugin> plugins,
      PluginContext context,
      CatalogRegistry catalogRegistry,
      FormatCatalogRegistry formatCatalogs) {
    this.formatCatalogs = formatCatalogs;
    plugins.forEach(
        plugin -> formatsByName.put(plugin.getName(), new BoundFormat(plugin, context)));
    this.storage = context.storage();
    this.catalogRegistry = catalogRegistry;
  }

  public List<String> getNames() {
    return List.copyOf(formatsByName.keySet());
  }

  /** The formats that keep metadata in a table's directory, as opposed to plain data files. */
  public List<String> getTableFormatNames() {
    return getNames().stream()
        .filter(name -> getCapabilities(name).hasMetadata() && isDetectable(name))
        .toList();
  }

  /** Returns false for a format whose tables only their catalog knows. */
  public boolean isDetectable(String name) {
    return !(getFormat(name).plugin() instanceof CatalogFormatPlugin);
  }

  /** The formats that are not source-only. */
  public List<String> getTargetFormatNames() {
    return getNames().stream()
        .filter(name -> getFormat(name).plugin().getTargetFactory().isPresent())
        .toList();
  }

  public FormatCapabilities getCapabilities(String name) {
    return getFormat(name).plugin().getCapabilities();
  }

  public BoundFormat getFormat(String name) {
    BoundFormat format = formatsByName.get(name);
    if (format == null) {
      throw new IsomerException(
          "There is no format called '" + name + "'.",
          "Use one of " + String.join(", ", getNames()) + ".");
    }
    return format;
  }

  /** Opens a table by its path, address or catalog name. The caller closes it. */
  public DetectedSource openSource(String table, Options options) {
    DetectedSource detectedSource = openSourceIgnoringCutover(table, options);
    try {
      Optional<CutoverMarker> marker = CutoverMarker.findForSource(storage, detectedSource);
      if (marker.isPresent()) {
        throw marker.get().createRefusedException();
      }
    } catch (RuntimeException e) {
      detectedSource.close();
      throw e;
    }
    return detectedSource;
  }

  /** Like {@link #openSource}, but also opens a source with a completed or started cutover. */
  public DetectedSource openSourceIgnoringCutover(String table, Options options) {
    Optional<CatalogIdentifier> identifier = TableReference.parse(table).toCatalogName();
    if (identifier.isPresent() && identifier.get().address().isPresent()) {
      String format = identifier.get().catalog();
      requireFormat(table, format, options);
      return new DetectedSource(
          format, formatCatalogs.openSource(identifier.get(), options.formatOptions()));
    }
    Optional<CatalogSource> entry = identifier.map(catalogRegistry::loadSourceTable);
    if (entry.isEmpty()) {
      return new FormatDetector(this, storage, TableLocator.of(Location.of(table)), options)
          .detectSource();
    }
    String format = entry.get().format();
    requireFormat(table, format, options);
    return new DetectedSource(
        format,
        new CatalogBackedSource(
            catalogRegistry,
            entry.get(),
            latestEntry ->
                new FormatDetector(
                        this,
                        storage,
                        latestEntry.locator(),
                        options.withFrom(latestEntry.format()))
                    .detectSource()
                    .source()));
  }

  private static void requireFormat(String table, String format, Options options) {
    if (!options.from().orElse(format).equals(format)) {
      throw new IsomerException(table + " is registered as " + format + ".", "Leave out --from.");
    }
  }

  /** The caller closes it. */
  public TableTarget openTarget(String name, DetectedSource table, Options options) {
    Location root = table.source().getLocation();
    if (name.equals(table.format())) {
      throw new RefusedException(
          root + " is itself the " + name + " source.", "Leave " + name + " out of --to.");
    }
    Location dataDirectory = table.source().getDataLocation();
    OptionValues values = resolveOutput(options, root);
    return getFormat(name)
        .openTarget(
            root,
            dataDirectory.equals(root)
                ? values
                : values.with(CommonOptions.DATA_DIRECTORY, dataDirectory));
  }

  /** Opens the target of a source at {@code root}, which need not exist. The caller closes it. */
  public TableTarget openTargetAt(String name, Location root, Options options) {
    return getFormat(name).openTarget(root, resolveOutput(options, root));
  }

  private static OptionValues resolveOutput(Options options, Location root) {
    Optional<Location> output = findOutput(options, root);
    OptionValues values = options.formatOptions();
    return output.isEmpty() ? values : values.with(CommonOptions.OUTPUT, output.get());
  }

  /** Returns the {@code --output} of the table at {@code root}, with its placeholder replaced. */
  public static Optional<Location> findOutput(Options options, Location root) {
    return options
        .formatOptions()
        .get(CommonOptions.OUTPUT)
        .map(output -> Location.of(output.toString().replace(TABLE_PLACEHOLDER, root.getName())));
  }

  /** Returns the engines that a target in the writable format {@code name} serves. */
  public ReaderSet getReaderSet(String name, Options options) {

    Set<String> engines = new TreeSet<>();
    for (String value : options.formatOptions().get(EngineOptions.READERS).orElse(List.of())) {
      for (String engine : value.split(",", -1)) {
        engines.add(engine.strip().toLowerCase(Locale.ROOT));
      }
    }
    engines.remove(ReaderSet.DEFAULT);
    if (!engines.isEmpty()) {
      requireKnownEngines(engines, options);
    }
    return new ReaderSet(
        name, getFormat(name).plugin().getReaderProfiles(options.formatOptions()), engines);
  }

  private void requireKnownEngines(Set<String> engines, Options options) {
    Set<String> knownEngines = new TreeSet<>();
    for (BoundFormat format : formatsByName.values()) {
      format
          .plugin()
          .getReaderProfiles(options.formatOptions())
          .forEach(profile -> knownEngines.add(profile.engine()));
    }
    for (String engine : engines) {
      if (!knownEngines.contains(engine)) {
        throw new RefusedException(
            "--readers names the unknown engine '" + engine + "'.",
            "Use " + String.join(", ", knownEngines) + ", or " + ReaderSet.DEFAULT + ".");
      }
    }
  }

  /** Returns the formats that a source in {@code sourceFormat} can have targets in. */
  public List<String> getOtherTargetFormats(String sourceFormat) {
    return getTargetFormatNames().stream().filter(name -> !name.equals(sourceFormat)).toList();
  }
}
