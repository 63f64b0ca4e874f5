package dev.isomer.table;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.format.BoundFormat;
import dev.isomer.spi.format.TableLocator;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.spi.option.OptionValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Detects the format of one table. */
final class FormatDetector {
  private static final String XTABLE = "Apache XTable";

  private final FormatRegistry formatRegistry;
  private final Storage storage;
  private final TableLocator locator;
  private final Location table;
  private final Options options;

  /** The writer of each format's metadata that was skipped because it is a target. */
  private final Map<String, String> targetWritersByFormat = new TreeMap<>();

  private final List<TableSource> openedSources = new ArrayList<>();

  FormatDetector(
      FormatRegistry formatRegistry, Storage storage, TableLocator locator, Options options) {
    this.formatRegistry = formatRegistry;
    this.storage = storage;
    this.locator = locator;
    this.table = locator.location();
    this.options = options;
  }

  /** Never opens metadata that Isomer wrote. The caller closes the result. */
  DetectedSource detectSource() {
    try {
      DetectedSource detected = selectSourceAmongFormats();
      openedSources.remove(detected.source());
      return detected;
    } finally {
      openedSources.forEach(TableSource::close);
      openedSources.clear();
    }
  }

  private DetectedSource selectSourceAmongFormats() {
    List<String> candidates =
        options.from().map(List::of).orElseGet(formatRegistry::getTableFormatNames);
    Map<Boolean, List<String>> candidatesByIsLast =
        candidates.stream()
            .collect(
                Collectors.partitioningBy(
                    name -> formatRegistry.getFormat(name).plugin().isDetectedLast()));
    // Formats requested as targets are checked only if no other format is the source.
    Map<Boolean, List<String>> candidatesByIsTarget =
        candidatesByIsLast.getOrDefault(false, List.of()).stream()
            .collect(Collectors.partitioningBy(options.to()::contains));
    return selectSource(candidatesByIsTarget.getOrDefault(false, List.of()))
        .or(() -> selectSource(candidatesByIsTarget.getOrDefault(true, List.of())))
        .or(() -> selectSource(candidatesByIsLast.getOrDefault(true, List.of())))
        .or(this::detectPlainFiles)
        .orElseThrow(() -> createNoSourceException(candidates));
  }

  private Optional<DetectedSource> selectSource(List<String> names) {
    List<DetectedSource> sources = new ArrayList<>();
    for (String name : names) {
      BoundFormat format = formatRegistry.getFormat(name);
      if (options.from().isPresent()
          ? format.detectNamedTable(locator)
          : format.detectTable(locator)) {
        TableSource source = format.openSource(locator, getSourceOptions());
        openedSources.add(source);
        if (source.isTarget()) {
          targetWritersByFormat.put(name, "Isomer");
        } else if (options.from().isEmpty()
            && source.getMigrationSource().findXTableMetadata().isPresent()) {
          targetWritersByFormat.put(name, XTABLE);
        } else {
          sources.add(new DetectedSource(name, source));
        }
      }
    }
    if (sources.size() > 1) {
      sources.removeIf(candidate -> CutoverMarker.findForSource(storage, candidate).isPresent());
    }
    if (sources.size() > 1) {
      throw new RefusedException(
          table
              + " holds "
              + sources.stream().map(DetectedSource::format).collect(Collectors.joining(" and "))
              + " metadata, none of it written by Isomer.",
          "Say with --from which is the source.");
    }
    return sources.stream().findFirst();
  }

  private OptionValues getSourceOptions() {
    OptionValues values = options.formatOptions();
    return formatRegistry.getTargetFormatNames().stream()
            .anyMatch(name -> formatRegistry.getFormat(name).plugin().storesNanoseconds(values))
        ? values.with(CommonOptions.KEEP_NANOSECONDS, true)
        : values;
  }

  private Optional<DetectedSource> detectPlainFiles() {
    if (options.from().isPresent() || targetWritersByFormat.containsValue(XTABLE)) {
      return Optional.empty();
    }
    Optional<DetectedSource> source =
        selectSource(
            formatRegistry.getNames().stream()
                .filter(name -> !formatRegistry.getCapabilities(name).hasMetadata())
                .toList());
    source
        .filter(plainSource -> CutoverMarker.findForSource(storage, plainSource).isEmpty())
        .ifPresent(
            plainSource ->
                new PlainDirectoryValidator(formatRegistry, plainSource).requireNoTable(options));
    return source;
  }

  private IsomerException createNoSourceException(List<String> formatNames) {
    if (!targetWritersByFormat.isEmpty()) {
      Map.Entry<String, String> first = targetWritersByFormat.entrySet().iterator().next();
      return new RefusedException(
          "The %s table at %s is a target that %s wrote."
              .formatted(first.getKey(), table, first.getValue()),
          "Name its source instead: by directory, metadata file or catalog name.");
    }
    boolean exists = storage.hasEntries(table) || storage.stat(table).isPresent();
    return new IsomerException(
        ErrorCode.TABLE_NOT_FOUND,
        exists
            ? table
                + " is not a table: it has no "
                + String.join(" or ", formatNames)
                + " metadata."
            : "There is no table at " + table + ": it does not exist or is empty.",
        !exists && table.toString().contains("*")
            ? "Only DIR/* stands for many tables; narrow it with --include."
            : formatRegistry.getNames().stream()
                .flatMap(
                    name -> formatRegistry.getCapabilities(name).metadataDirectoryName().stream())
                .collect(
                    Collectors.joining(
                        " or ", "Name the table's root directory, which holds ", ".")));
  }
}
