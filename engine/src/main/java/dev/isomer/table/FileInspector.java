package dev.isomer.table;

import dev.isomer.io.parquet.footer.FooterReader;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.io.parquet.read.FooterStats;
import dev.isomer.io.parquet.read.LegacyDateDetector;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.IsomerException;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.model.io.Storage;
import dev.isomer.model.layout.FileSchema;
import dev.isomer.model.layout.ResolvedColumn;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.ValueCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the actual schema and statistics of the files of one table definition. Thread-safe. */
public final class FileInspector {
  /**
   * A source file with its exact size, row count and statistics, and its deleted rows loaded. Only
   * a non-Parquet file, which is always copied, may lack a row count.
   *
   * @param metadataOnlyColumnIds the partition columns whose value cannot be read from the file
   *     alone
   */
  public record InspectedFile(
      SourceFile file,
      FileSignature signature,
      List<Integer> metadataOnlyColumnIds,
      List<Long> splitOffsets) {}

  /**
   * What is taken from a table's metadata, in addition to the bounds and null counts that footers
   * lack.
   */
  public enum MetadataTrust {
    NOTHING,
    NAN_COUNTS,
    /** No footer is read where the metadata gives a row count. */
    EVERYTHING
  }

  /** The state derived from a file signature, computed once. */
  private record StatsReadPlan(
      NullabilityMarker nullability, FooterStats footerStats, Set<Integer> storedColumnIds) {}

  private final Storage storage;
  private final FooterReader footerReader;
  private final TableDefinition definition;
  private final MetadataTrust trust;
  private final boolean readsStatistics;
  private final FileSchema declaredSchema;
  private final Map<FileSignature, StatsReadPlan> readPlans = new ConcurrentHashMap<>();

  public FileInspector(
      Storage storage, FooterReader footerReader, TableDefinition definition, MetadataTrust trust) {
    this(storage, footerReader, definition, trust, true);
  }

  /**
   * Unless {@code readsStatistics}, only the statistics of partition columns are read, to check
   * them against the partition, and inspected files have none.
   */
  public FileInspector(
      Storage storage,
      FooterReader footerReader,
      TableDefinition definition,
      MetadataTrust trust,
      boolean readsStatistics) {
    this.readsStatistics = readsStatistics;
    this.storage = storage;
    this.footerReader = footerReader;
    this.definition = definition;
    this.trust = trust;
    this.declaredSchema = FileSchema.fromDefinition(definition);
  }

  public TableDefinition getDefinition() {
    return definition;
  }

  public InspectedFile inspect(SourceFile file) {
    boolean isTrusted = trust == MetadataTrust.EVERYTHING && file.rowCount().isPresent();
    if (file.content() != SourceFile.Content.PARQUET || isTrusted) {
      // It is unknown whether such a file contains its partition columns.
      return new InspectedFile(
          toMaterializedFile(file, file.sizeInBytes(), file.rowCount(), file.stats()),
          FileSignature.of(file, declaredSchema, definition),
          file.partition().columnIds(),
          List.of());
    }
    ParquetFooter footer = footerReader.readFooter(file.location(), file.sizeInBytes());
    StatsReadPlan readPlan =
        readPlans.computeIfAbsent(
            FileSignature.of(
                file,
                LegacyDateDetector.markLegacyColumns(storage, file.location(), footer),
                definition),
            signature -> createReadPlan(signature, file, footer));
    ColumnStats stats =
        readPlan.footerStats.readStats(
            storage, file.location(), footer, file.stats(), trust != MetadataTrust.NOTHING);
    List<Integer> metadataOnlyColumnIds = new ArrayList<>(0);
    for (int columnId : file.partition().columnIds()) {
      Object value = file.partition().getValue(columnId);
      if (!readPlan.storedColumnIds.contains(columnId)) {
        if (value != null || definition.getColumn(columnId).initialDefault().isPresent()) {
          metadataOnlyColumnIds.add(columnId);
        }
      } else if (hasValuesOutsidePartition(
          stats, definition.getColumn(columnId), value, footer.getRowCount())) {
        metadataOnlyColumnIds.add(columnId);
        stats = stats.remapFieldIds(id -> id == columnId ? ColumnStats.DROPPED : id);
      }
    }
    ColumnStats checkedStats = stats;
    return new InspectedFile(
        toMaterializedFile(
            file, footer.getFileSize(), OptionalLong.of(footer.getRowCount()), () -> checkedStats),
        FileSignature.of(file, readPlan.nullability.markLayout(footer), definition)
            .withFileFeatures(footer.getFileFeatures()),
        metadataOnlyColumnIds,
        footer.getSplitOffsets());
  }

  private StatsReadPlan createReadPlan(
      FileSignature signature, SourceFile file, ParquetFooter footer) {
    List<ResolvedColumn> resolvedColumns =
        RowReader.resolveColumns(
            file.location(), signature.fileSchema(), definition, file.partition());
    Set<Integer> storedColumnIds =
        resolvedColumns.stream()
            .filter(
                resolvedColumn ->
                    resolvedColumn.column() != null && resolvedColumn.incompatibility().isEmpty())
            .map(resolvedColumn -> resolvedColumn.field().id())
            .collect(Collectors.toSet());
    List<Integer> partitionColumnIds = file.partition().columnIds();
    List<ResolvedColumn> statsColumns =
        resolvedColumns.stream()
            .filter(column -> readsStatistics || partitionColumnIds.contains(column.field().id()))
            .toList();
    return new StatsReadPlan(
        new NullabilityMarker(signature.fileSchema(), resolvedColumns),
        new FooterStats(statsColumns, partitionColumnIds, footer),
        storedColumnIds);
  }

  /** Whether the stored column has other values than the partition's, such as '' for null. */
  private static boolean hasValuesOutsidePartition(
      ColumnStats stats, Field column, @Nullable Object value, long rowCount) {
    ColumnStats.Reader columnStats = stats.findField(column.id()).orElse(null);
    if (columnStats == null) {
      return false;
    }
    if (value == null) {
      return columnStats.getNullCount() != rowCount;
    }
    ByteBuffer constant = ByteBuffer.wrap(ValueCodec.encode(value));
    return columnStats.getNullCount() > 0
        || (columnStats.getLowerBound() != null && !constant.equals(columnStats.getLowerBound()))
        || (columnStats.getUpperBound() != null && !constant.equals(columnStats.getUpperBound()));
  }

  private SourceFile toMaterializedFile(
      SourceFile file,
      long sizeInBytes,
      OptionalLong rowCount,
      Supplier<ColumnStats> statsSupplier) {
    ColumnStats stats = readsStatistics ? statsSupplier.get() : ColumnStats.NONE;
    Optional<DeletedRows> deletedRows = file.deletedRows().get();
    if (deletedRows.isPresent()
        && rowCount.isPresent()
        && Long.compareUnsigned(deletedRows.get().toBitmap().last(), rowCount.getAsLong()) >= 0) {
      throw new IsomerException(
          "The table deletes rows beyond the "
              + rowCount.getAsLong()
              + " that "
              + file.location()
              + " holds.",
          "Restore the file or its deletes from a backup, or repair the table with its own engine.");
    }
    return new SourceFile(
        file.location(),
        file.content(),
        sizeInBytes,
        rowCount,
        file.partition(),
        () -> stats,
        () -> deletedRows);
  }
}
