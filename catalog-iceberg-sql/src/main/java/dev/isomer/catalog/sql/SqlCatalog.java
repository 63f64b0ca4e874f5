package dev.isomer.catalog.sql;

import dev.isomer.catalog.sql.CatalogTables.Row;
import dev.isomer.catalog.sql.MetadataFiles.TableRole;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.Catalog;
import dev.isomer.spi.catalog.CatalogCutover;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.CatalogSchema;
import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.catalog.EntryStatus;
import dev.isomer.spi.catalog.MetadataFile;
import dev.isomer.spi.catalog.RegisteredEntry;
import dev.isomer.spi.catalog.StorageFormat;
import dev.isomer.spi.option.OptionValues;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** An Iceberg SQL catalog. An entry is only a pointer to a metadata file, swapped conditionally. */
final class SqlCatalog implements Catalog, CatalogCutover {
  /** Each failed attempt means that another writer succeeded, so none waits. */
  private static final int MAX_ATTEMPTS = 20;

  private static final int MAX_NAME_LENGTH = 255;

  private final CatalogTables tables;
  private final MetadataFiles metadataFiles;

  /** The last metadata file of each source, which saves a read at every poll. */
  private final Map<CatalogIdentifier, Location> knownSourceFiles = new ConcurrentHashMap<>();

  private SqlCatalog(CatalogTables tables, MetadataFiles metadataFiles) {
    this.tables = tables;
    this.metadataFiles = metadataFiles;
  }

  static Catalog connect(OptionValues options, PluginContext context) {
    return new SqlCatalog(
        CatalogTables.connect(options), new MetadataFiles(context.storage(), context.clock()));
  }

  @Override
  public Optional<RegisteredEntry> loadEntry(CatalogIdentifier identifier) {
    return tables.loadRow(identifier).map(row -> toRegisteredEntry(row, findOwner(row)));
  }

  @Override
  public List<RegisteredEntry> listEntries(String namespace) {
    return tables.listRows(namespace).stream().map(this::toListedEntry).toList();
  }

  private RegisteredEntry toListedEntry(Row row) {
    try {
      return toRegisteredEntry(row, findOwner(row));
    } catch (IsomerException ignored) {
      // Opening this table reports the cause, and stops no other table.
      return toRegisteredEntry(row, Optional.empty());
    }
  }

  private static RegisteredEntry toRegisteredEntry(Row row, Optional<EntryOwner> owner) {
    CatalogEntry entry =
        new CatalogEntry(
            owner.map(EntryOwner::targetLocation),
            CatalogSchema.EMPTY,
            Map.of(CatalogEntry.TABLE_TYPE, SqlCatalogPlugin.FORMAT),
            List.of(),
            StorageFormat.NONE,
            row.findMetadataFile().map(MetadataFile::of),
            Optional.empty());
    return new RegisteredEntry(row.identifier(), entry, owner);
  }

  private Optional<EntryOwner> findOwner(Row row) {
    Location file = row.findMetadataFile().orElse(null);
    if (file == null || file.equals(knownSourceFiles.get(row.identifier()))) {
      return Optional.empty();
    } else if (metadataFiles.readRole(file) != TableRole.TARGET) {
      knownSourceFiles.put(row.identifier(), file);
      return Optional.empty();
    }
    return Optional.of(
        new EntryOwner(SqlCatalogPlugin.FORMAT, MetadataFiles.getTargetLocation(file)));
  }

  @Override
  public void registerTable(CatalogIdentifier identifier, CatalogTarget target) {
    String name = identifier.table();
    if (name.isEmpty() || name.codePointCount(0, name.length()) > MAX_NAME_LENGTH) {
      throw new RefusedException(
          "\"%s\" cannot name a table in a SQL catalog, which takes 1 to %d characters."
              .formatted(name, MAX_NAME_LENGTH),
          "Change --catalog-name.");
    }
    updateEntry(identifier, row -> tryRegister(identifier, row, target));
  }

  private boolean tryRegister(
      CatalogIdentifier identifier, Optional<Row> row, CatalogTarget target) {
    row.ifPresent(existing -> requireManagedEntry(existing, target));
    MetadataFile file = target.loadEntry().metadataFile().orElseThrow();
    if (row.isEmpty()) {
      return tables.insertRow(identifier, file.createIfAbsent());
    }
    return row.get().findMetadataFile().orElseThrow().equals(file.location())
        || tables.updateRow(row.get(), file.createIfAbsent().toString());
  }

  private static void requireManagedEntry(Row row, CatalogTarget target) {
    if (!isInTarget(row, target.getOwner())) {
      throw new RefusedException(
          row.identifier()
              + " already exists and "
              + row.metadataLocation().map(file -> "points at " + file + ".").orElse("is a view."),
          "Choose another name with --catalog-name, or another namespace.");
    } else if (hasExternalCommit(row, target)) {
      throw new RefusedException(
          "Another writer committed to %s, which now points at %s."
              .formatted(row.identifier(), row.metadataLocation().orElseThrow()),
          "Make that change in the source instead, drop the entry without purging its files, and sync again.");
    }
  }

  private static boolean isInTarget(Row row, EntryOwner owner) {
    return row.findMetadataFile()
        .map(MetadataFiles::getTargetLocation)
        .equals(Optional.of(owner.targetLocation()));
  }

  private static boolean hasExternalCommit(Row row, CatalogTarget target) {
    Location file = row.findMetadataFile().orElseThrow();
    return !MetadataFiles.isCatalogCopy(file) && !target.canReplaceMetadataFile(file);
  }

  @Override
  public EntryStatus checkEntry(CatalogIdentifier identifier, CatalogTarget target) {
    Row row = tables.loadRow(identifier).orElse(null);
    if (row == null) {
      return EntryStatus.MISSING;
    } else if (!isInTarget(row, target.getOwner())) {
      return EntryStatus.FOREIGN;
    } else if (hasExternalCommit(row, target)) {
      return EntryStatus.MODIFIED;
    }
    return row.findMetadataFile()
            .equals(target.loadEntry().metadataFile().map(MetadataFile::location))
        ? EntryStatus.CURRENT
        : EntryStatus.STALE;
  }

  @Override
  public boolean dropEntry(CatalogIdentifier identifier, EntryOwner owner) {
    Predicate<Row> isOwned = row -> isInTarget(row, owner) && findOwner(row).isPresent();
    return updateEntry(identifier, row -> row.filter(isOwned).map(tables::deleteRow).orElse(true))
        .filter(isOwned)
        .isPresent();
  }

  @Override
  public Optional<CatalogCutover> getCutover() {
    return Optional.of(this);
  }

  @Override
  public void commitCutover(
      CatalogIdentifier identifier, CatalogTarget target, List<String> formatParameterPrefixes) {
    updateEntry(
        identifier,
        row ->
            row.filter(existing -> isInTarget(existing, target.getOwner()) && isCutOver(existing))
                    .isPresent()
                || tryRegister(identifier, row, target));
  }

  @Override
  public void revertCutover(CatalogIdentifier identifier) {
    updateEntry(identifier, row -> row.filter(this::isCutOver).map(this::tryRevert).orElse(true));
  }

  private boolean tryRevert(Row row) {
    if (!MetadataFiles.isCatalogCopy(row.findMetadataFile().orElseThrow())) {
      throw new RefusedException(
          row.identifier() + " has been written to since the cutover.", "Keep using that table.");
    }
    return row.previousMetadataLocation()
        .map(previous -> tables.updateRow(row, previous))
        .orElseGet(() -> tables.deleteRow(row));
  }

  private boolean isCutOver(Row row) {
    return row.findMetadataFile()
        .map(metadataFiles::readRole)
        .equals(Optional.of(TableRole.CUT_OVER));
  }

  @Override
  public void setSourceFenced(CatalogIdentifier identifier, boolean fenced) {
    updateEntry(
        identifier,
        row ->
            row.flatMap(Row::metadataLocation)
                .flatMap(location -> metadataFiles.writeFenceUpdate(location, fenced))
                .map(updated -> tables.updateRow(row.orElseThrow(), updated))
                .orElse(true));
  }

  /** Reloads the entry until {@code change} returns true, and returns the row that it accepted. */
  private Optional<Row> updateEntry(CatalogIdentifier identifier, Predicate<Optional<Row>> change) {
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      Optional<Row> row = tables.loadRow(identifier);
      if (change.test(row)) {
        return row;
      }
    }
    throw new IsomerException(
        ErrorCode.CONFLICT,
        "Other writers changed " + identifier + " during each of " + MAX_ATTEMPTS + " attempts.",
        "Run the command again.");
  }

  @Override
  public void close() {
    tables.close();
  }
}
