package dev.isomer.verify;

import dev.isomer.io.parquet.compare.ColumnarComparison;
import dev.isomer.io.parquet.compare.ColumnarComparison.FieldSummary;
import dev.isomer.io.parquet.compare.ColumnarComparison.TableFile;
import dev.isomer.io.parquet.footer.FooterReader;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.Cursor;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.spi.format.TableSource;
import dev.isomer.table.LiveRows;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Compares the rows of one source file with those of the target's entry for it: column by column
 * and, unless that proves them equal, row by row.
 */
final class RowComparison {
  private final Storage storage;
  private final FooterReader footerReader;
  private final TableSource source;
  private final TableDefinition sourceDefinition;
  private final TableDefinition targetDefinition;
  private final StatsComparison statsComparison;
  private final LongAdder comparedRowCount = new LongAdder();

  RowComparison(
      Storage storage,
      TableSource source,
      TableDefinition sourceDefinition,
      TableDefinition targetDefinition) {
    this.storage = storage;
    this.footerReader = new FooterReader(storage);
    this.source = source;
    this.sourceDefinition = sourceDefinition;
    this.targetDefinition = targetDefinition;
    this.statsComparison = new StatsComparison(targetDefinition);
  }

  long getComparedRowCount() {
    return comparedRowCount.sum();
  }

  /** The first difference, as a clause. Rows are counted from one, without the deleted ones. */
  Optional<String> compare(SourceFile file, SourceFile entry) {
    Map<Integer, StatsComparison.PublishedFieldStats> publishedStats =
        statsComparison.decodeStats(entry.stats().get());
    ParquetFooter footer = footerReader.readFooter(entry.location(), entry.sizeInBytes());
    boolean isShared =
        file.content() == SourceFile.Content.PARQUET && file.location().equals(entry.location());
    if (file.content() == SourceFile.Content.PARQUET) {
      ParquetFooter sourceFooter =
          isShared ? footer : footerReader.readFooter(file.location(), file.sizeInBytes());
      if (ColumnarComparison.proveEqualRows(
              storage,
              new TableFile(file, sourceFooter, sourceDefinition),
              new TableFile(entry, footer, targetDefinition))
          .filter(summaries -> confirmsStats(summaries, publishedStats))
          .isPresent()) {
        comparedRowCount.add(
            footer.getRowCount()
                - entry.deletedRows().get().map(DeletedRows::getCardinality).orElse(0L));
        return Optional.empty();
      }
    }
    NullCountCheck nulls = NullCountCheck.of(targetDefinition.schema());
    try (Cursor<List<@Nullable Object>> expectedRows =
            isShared
                ? openLiveRows(file, footer, sourceDefinition)
                : LiveRows.open(storage, source, file, sourceDefinition);
        Cursor<List<@Nullable Object>> actualRows = openCountingNulls(entry, footer, nulls)) {
      boolean isReordered = false;
      for (long rowNumber = 1; ; rowNumber++) {
        List<@Nullable Object> expectedRow = expectedRows.next();
        List<@Nullable Object> actualRow = actualRows.next();
        if (expectedRow == null || actualRow == null) {
          comparedRowCount.add(rowNumber - 1);
          return expectedRow == null && actualRow == null
              ? nulls.findViolation(publishedStats)
              : Optional.of(
                  "only the "
                      + (expectedRow == null ? "target" : "source")
                      + " has a row "
                      + rowNumber);
        }
        // The order of merged rows depends on the heap size and the release that merged them.
        isReordered =
            isReordered
                || (file.content() == SourceFile.Content.LOG_RECORDS
                    && !expectedRow.equals(actualRow)
                    && RowSetDigest.compute(LiveRows.open(storage, source, file, sourceDefinition))
                        .equals(
                            RowSetDigest.compute(openLiveRows(entry, footer, targetDefinition))));
        Optional<String> difference =
            isReordered || expectedRow.equals(actualRow)
                ? findBoundViolation(targetDefinition.schema(), actualRow, publishedStats)
                : Optional.of(describeFirstDifference(expectedRow, actualRow));
        if (difference.isPresent()) {
          return Optional.of("in row " + rowNumber + ", " + difference.get());
        }
      }
    }
  }

  private static boolean confirmsStats(
      Map<Integer, FieldSummary> summaries,
      Map<Integer, StatsComparison.PublishedFieldStats> publishedStats) {
    return publishedStats.entrySet().stream()
        .allMatch(
            published -> {
              FieldSummary summary = summaries.get(published.getKey());
              StatsComparison.PublishedFieldStats stats = published.getValue();
              return summary != null
                  && stats.checkNullCount(summary.nullCount()).isEmpty()
                  && stats.findBoundViolation(summary.minimum(), summary.maximum()).isEmpty();
            });
  }

  private Cursor<List<@Nullable Object>> openLiveRows(
      SourceFile file, ParquetFooter footer, TableDefinition definition) {
    return LiveRows.skipDeletedRows(
        file.deletedRows().get(),
        RowReader.open(storage, file.location(), footer, definition, file.partition()));
  }

  /** Deleted rows are counted too: statistics describe the physical file. */
  private Cursor<List<@Nullable Object>> openCountingNulls(
      SourceFile entry, ParquetFooter footer, NullCountCheck nulls) {
    return LiveRows.skipDeletedRows(
        entry.deletedRows().get(),
        RowReader.open(storage, entry.location(), footer, targetDefinition, entry.partition())
            .map(
                rowNumber -> {
                  nulls.addValue(rowNumber);
                  return rowNumber;
                }));
  }

  private String describeFirstDifference(
      List<@Nullable Object> expectedRow, List<@Nullable Object> actualRow) {
    int columnIndex = 0;
    while (Objects.equals(expectedRow.get(columnIndex), actualRow.get(columnIndex))) {
      columnIndex++;
    }
    return "column "
        + sourceDefinition.getColumns().get(columnIndex).name()
        + " is "
        + ValueFormatter.formatValue(expectedRow.get(columnIndex))
        + " in the source and "
        + ValueFormatter.formatValue(actualRow.get(columnIndex))
        + " in the target";
  }

  private static Optional<String> findBoundViolation(
      Type struct,
      List<?> values,
      Map<Integer, StatsComparison.PublishedFieldStats> publishedStats) {
    Optional<String> violation = Optional.empty();
    for (int i = 0; violation.isEmpty() && i < values.size(); i++) {
      Field field = struct.children().get(i);
      Object value = values.get(i);
      StatsComparison.PublishedFieldStats fieldStats = publishedStats.get(field.id());
      if (value != null && field.type().kind() == Type.Kind.STRUCT) {
        violation = findBoundViolation(field.type(), (List<?>) value, publishedStats);
      } else if (fieldStats != null) {
        violation = fieldStats.findBoundViolation(value, value);
      }
    }
    return violation;
  }
}
