package dev.isomer.io.parquet.page;

import static java.util.Objects.requireNonNull;

import dev.isomer.common.spill.KeyBatch;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type.Kind;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads the rows of a few columns as keys, from primitive pages and without an object per row. */
public final class KeyColumnReader {
  /** The kinds whose format-neutral value is the stored integer or the stored bytes. */
  private static final Set<Kind> SUPPORTED_KINDS =
      Set.of(
          Kind.INT,
          Kind.LONG,
          Kind.DATE,
          Kind.TIMESTAMP,
          Kind.LOCAL_TIMESTAMP,
          Kind.STRING,
          Kind.BINARY);

  private final Location location;
  private final FlatColumnCursor[] columns;
  private long remainingRowCount;

  private KeyColumnReader(PagedFile file, List<LeafMapping.LeafSource> sources) {
    this.location = file.getLocation();
    this.columns =
        sources.stream()
            .map(
                source ->
                    new FlatColumnCursor(file.createDuplicate(), requireNonNull(source.leaf())))
            .toArray(FlatColumnCursor[]::new);
    this.remainingRowCount =
        file.getMetadata().row_groups.stream().mapToLong(rowGroup -> rowGroup.num_rows).sum();
  }

  /** Returns empty unless the file stores every column of {@code keys} in a supported type. */
  public static Optional<KeyColumnReader> open(
      Storage storage,
      Location location,
      ParquetFooter footer,
      TableDefinition keys,
      PartitionData partition) {
    if (!keys.getColumns().stream().allMatch(key -> SUPPORTED_KINDS.contains(key.type().kind()))) {
      return Optional.empty();
    }
    try {
      PagedFile file = new PagedFile(storage, location, footer);
      return LeafMapping.mapLeaves(file, keys, partition, keys)
          .map(LeafMapping::sources)
          .filter(sources -> sources.stream().allMatch(source -> source.leaf() != null))
          .map(sources -> new KeyColumnReader(file, sources));
    } catch (IOException | RuntimeException e) {
      throw IsomerException.createCorruptFileException("Parquet file", location, e);
    }
  }

  /** Appends one key per row to {@code keys}: {@code prefix}, followed by the row's values. */
  public void readKeys(long prefix, int maxRowCount, KeyBatch keys) {
    int rowCount = (int) Math.min(maxRowCount, remainingRowCount);
    remainingRowCount -= rowCount;
    try {
      for (int i = 0; i < rowCount; i++) {
        keys.appendLong(prefix);
        for (FlatColumnCursor column : columns) {
          column.appendNextEntry(keys);
        }
        keys.finishKey();
      }
    } catch (IOException | RuntimeException e) {
      throw IsomerException.createCorruptFileException("Parquet file", location, e);
    } catch (OutOfMemoryError e) {
      throw IsomerException.createOutOfMemoryException("The Parquet file " + location, e);
    }
  }
}
