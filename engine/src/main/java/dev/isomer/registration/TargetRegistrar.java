package dev.isomer.registration;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.catalog.Catalog;
import dev.isomer.spi.catalog.CatalogCutover;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.catalog.EntryStatus;
import dev.isomer.spi.catalog.RegisteredEntry;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.format.TargetState;
import dev.isomer.table.CatalogRegistry;
import dev.isomer.table.TableReference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.inject.Inject;

/**
 * Maintains the catalog entries of targets. In each method, {@code table} is the source's short
 * name, from {@link #getShortName}.
 */
public final class TargetRegistrar {
  private final CatalogRegistry catalogs;
  private final List<FormatPlugin> formats;

  @Inject
  public TargetRegistrar(CatalogRegistry catalogs, List<FormatPlugin> formats) {
    this.catalogs = catalogs;
    this.formats = formats;
  }

  /** Returns the table name in the reference {@code source}, or else the name of {@code root}. */
  public static String getShortName(String source, Location root) {
    return TableReference.parse(source)
        .toCatalogName()
        .map(CatalogIdentifier::table)
        .orElse(root.getName());
  }

  /**
   * Updates a target's catalog entries, and returns their qualified names.
   *
   * @param hasNewCommits whether the current run has committed to the target
   */
  public List<String> registerTarget(
      RegistrationOptions options,
      String table,
      String format,
      TableTarget target,
      boolean hasNewCommits) {
    List<String> registeredNames = new ArrayList<>();
    try (PublishedTarget published = PublishedTarget.of(format, target, hasNewCommits)) {
      for (CatalogIdentifier identifier : getTargetIdentifiers(options, table, format)) {
        getCatalog(identifier).registerTable(identifier, published);
        registeredNames.add(identifier.toString());
        Optional<CatalogIdentifier> secondary = findSecondaryIdentifier(identifier, format);
        if (secondary.isPresent() && target.hasSecondaryEntry()) {
          getCatalog(identifier).registerTable(secondary.get(), published.asSecondaryTarget());
          registeredNames.add(secondary.get().toString());
        } else if (secondary.isPresent()
            && hasSecondaryEntry(secondary.get(), published.getOwner())) {
          // Its files are gone, so its readers would see an empty table.
          getCatalog(identifier).dropEntry(secondary.get(), published.getOwner());
        }
      }
    }
    return registeredNames;
  }

  private boolean hasSecondaryEntry(CatalogIdentifier identifier, EntryOwner owner) {
    try {
      return isOwnedBy(identifier, owner);
    } catch (IsomerException ignored) {
      // The credentials may cover only the primary entry. The next registration looks again.
      return false;
    }
  }

  private boolean isOwnedBy(CatalogIdentifier identifier, EntryOwner owner) {
    return getCatalog(identifier)
        .loadEntry(identifier)
        .flatMap(RegisteredEntry::owner)
        .equals(Optional.of(owner));
  }

  private Optional<CatalogIdentifier> findSecondaryIdentifier(
      CatalogIdentifier primary, String format) {
    return formats.stream()
        .filter(plugin -> plugin.getName().equals(format))
        .filter(plugin -> catalogs.getPlugin(primary.catalog()).supportsSecondaryEntries())
        .flatMap(plugin -> plugin.getSecondaryEntrySuffix().stream())
        .map(
            suffix ->
                new CatalogIdentifier(
                    primary.catalog(), primary.namespace(), primary.table() + suffix))
        .findFirst();
  }

  /** Returns the notes of the catalogs in which a target of {@code format} is registered. */
  public List<String> getNotes(RegistrationOptions options, String format) {
    return options.namespacesByCatalog().keySet().stream()
        .map(catalogs::getPlugin)
        .filter(plugin -> plugin.supportsFormat(format))
        .flatMap(plugin -> plugin.getRegistrationNotes().stream())
        .toList();
  }

  /** Compares each of a target's catalog entries with its latest version. Writes nothing. */
  public Map<CatalogIdentifier, EntryStatus> checkEntries(
      RegistrationOptions options, String table, String format, TableTarget target) {
    Map<CatalogIdentifier, EntryStatus> statuses = new LinkedHashMap<>();
    try (PublishedTarget published = PublishedTarget.of(format, target, false)) {
      for (CatalogIdentifier identifier : getTargetIdentifiers(options, table, format)) {
        statuses.put(identifier, getCatalog(identifier).checkEntry(identifier, published));
        findSecondaryIdentifier(identifier, format)
            .filter(secondary -> target.loadState().isPresent() && target.hasSecondaryEntry())
            .ifPresent(
                secondary ->
                    statuses.put(
                        secondary,
                        getCatalog(secondary)
                            .checkEntry(secondary, published.asSecondaryTarget())));
      }
    }
    return statuses;
  }

  /** Returns the entries that {@link #dropEntries} would drop. The target need not exist. */
  public List<CatalogIdentifier> findEntries(
      RegistrationOptions options, String table, EntryOwner owner) {
    List<CatalogIdentifier> entries = new ArrayList<>();
    for (CatalogIdentifier identifier : getTargetIdentifiers(options, table, owner.format())) {
      findSecondaryIdentifier(identifier, owner.format())
          .filter(secondary -> hasSecondaryEntry(secondary, owner))
          .ifPresent(entries::add);
      if (isOwnedBy(identifier, owner)) {
        entries.add(identifier);
      }
    }
    return entries;
  }

  /** Drops the entries that belong to {@code owner}, and returns them. Deletes no file. */
  public List<CatalogIdentifier> dropEntries(
      RegistrationOptions options, String table, EntryOwner owner) {
    List<CatalogIdentifier> dropped = new ArrayList<>();
    for (CatalogIdentifier identifier : findEntries(options, table, owner)) {
      if (getCatalog(identifier).dropEntry(identifier, owner)) {
        dropped.add(identifier);
      }
    }
    return dropped;
  }

  private List<CatalogIdentifier> getTargetIdentifiers(
      RegistrationOptions options, String table, String format) {
    String entryName = options.formatEntryName(table, format);
    return options.namespacesByCatalog().entrySet().stream()
        .filter(entry -> catalogs.getPlugin(entry.getKey()).supportsFormat(format))
        .map(entry -> new CatalogIdentifier(entry.getKey(), entry.getValue(), entryName))
        .toList();
  }

  /**
   * Returns the entry that a cutover points at the new table, if any: the source's entry if its
   * catalog supports {@code format}, otherwise the target's.
   *
   * @throws RefusedException if there are several, or the entry's catalog cannot repoint it
   */
  public Optional<String> findCutoverEntry(
      String source, RegistrationOptions options, Location root, String format) {
    List<CatalogIdentifier> identifiers =
        findSourceEntry(source)
            .filter(identifier -> catalogs.getPlugin(identifier.catalog()).supportsFormat(format))
            .map(List::of)
            .orElseGet(() -> getTargetIdentifiers(options, getShortName(source, root), format));
    if (identifiers.size() > 1) {
      throw new RefusedException(
          "After a cutover, writers through "
              + identifiers
              + " would not see each other's commits.",
          identifiers.stream()
              .map(
                  identifier ->
                      catalogs.getPlugin(identifier.catalog()).getNamespaceOption().getFlag())
              .collect(Collectors.joining(" and ", "Give only one of ", ".")));
    }
    identifiers.forEach(this::requireCutover);
    return identifiers.stream().map(CatalogIdentifier::toString).findFirst();
  }

  /**
   * Points an entry at {@code version} of a cut-over target. Idempotent.
   *
   * @param sourceFactory opens the cut-over target as an ordinary table
   */
  public void commitCutover(
      String entryName,
      String format,
      TableTarget target,
      String version,
      Supplier<TableSource> sourceFactory) {
    CatalogIdentifier identifier = TableReference.parse(entryName).toCatalogName().orElseThrow();
    List<String> parameterPrefixes =
        formats.stream().flatMap(plugin -> plugin.getCatalogParameterPrefixes().stream()).toList();
    try (PublishedTarget published =
        new PublishedTarget(
            format, target, () -> new TargetState(version, "", false), sourceFactory, true)) {
      requireCutover(identifier).commitCutover(identifier, published, parameterPrefixes);
    }
  }

  /** Restores the entry that {@link #commitCutover} replaced, if any. */
  public void revertCutover(String entryName) {
    CatalogIdentifier identifier = TableReference.parse(entryName).toCatalogName().orElseThrow();
    requireCutover(identifier).revertCutover(identifier);
  }

  /** Calls {@link CatalogCutover#setSourceFenced} if {@code source} is a catalog name. */
  public void setSourceFenced(String source, boolean fenced) {
    findSourceEntry(source)
        .ifPresent(
            identifier ->
                getCatalog(identifier)
                    .getCutover()
                    .ifPresent(cutover -> cutover.setSourceFenced(identifier, fenced)));
  }

  /** A format's own catalog, whose address is in the name, has no entries to change. */
  private static Optional<CatalogIdentifier> findSourceEntry(String source) {
    return TableReference.parse(source)
        .toCatalogName()
        .filter(identifier -> identifier.address().isEmpty());
  }

  private CatalogCutover requireCutover(CatalogIdentifier identifier) {
    return getCatalog(identifier)
        .getCutover()
        .orElseThrow(
            () ->
                new RefusedException(
                    "The catalog of "
                        + identifier
                        + " cannot repoint an entry atomically, which a cutover needs.",
                    "Cut over by the table's path, without this catalog, and then register the new table."));
  }

  private Catalog getCatalog(CatalogIdentifier identifier) {
    return catalogs.getOrConnect(identifier.catalog());
  }
}
