package dev.isomer.io.parquet.footer;

import dev.isomer.model.io.Storage;
import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.model.layout.FileSchema;
import dev.isomer.model.layout.PhysicalColumn;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The decoded footer of a Parquet file. It references the bytes that were read, so it should not be
 * retained.
 */
public final class ParquetFooter {
  private final Storage.TailBytes tail;
  private final FooterSchema schema;
  private final RowGroupStats rowGroups;
  private final CalendarMetadata calendarMetadata;
  private final Set<EncodingFeature> fileFeatures;
  private final @Nullable Supplier<RowGroupStats> statisticsLoader;
  private volatile @Nullable RowGroupStats loadedStatistics;

  /** {@code statisticsLoader} is null if {@code rowGroups} were read with their statistics. */
  ParquetFooter(
      Storage.TailBytes tail,
      FooterSchema schema,
      RowGroupStats rowGroups,
      @Nullable Supplier<RowGroupStats> statisticsLoader,
      CalendarMetadata calendarMetadata,
      Set<EncodingFeature> fileFeatures) {
    this.tail = tail;
    this.schema = schema;
    this.rowGroups = rowGroups;
    this.statisticsLoader = statisticsLoader;
    this.calendarMetadata = calendarMetadata;
    this.fileFeatures = fileFeatures;
  }

  public FileSchema getFileSchema() {
    return schema.fileSchema();
  }

  /** Returns the features of the file's page encodings, codecs and Arrow schema. */
  public Set<EncodingFeature> getFileFeatures() {
    return fileFeatures;
  }

  /** Returns the size of the entire file in bytes. */
  public long getFileSize() {
    return tail.fileSize();
  }

  public long getRowCount() {
    return rowGroups.getRowCount();
  }

  /** Where the non-empty row groups start. An index into this list is not a row group index. */
  public List<Long> getSplitOffsets() {
    return rowGroups.getOffsets(getFileSize());
  }

  /**
   * Whether trusted statistics show that the optional {@code column} is null only with its parent.
   */
  public boolean provesNonNull(PhysicalColumn column) {
    return excludesDefinitionLevel(column, column.definitionLevel() - 1);
  }

  private boolean excludesDefinitionLevel(PhysicalColumn column, int level) {
    return column.children().isEmpty()
        ? getRowGroupStats().excludesDefinitionLevel(column.firstLeafIndex(), level)
        : column.children().stream().anyMatch(child -> excludesDefinitionLevel(child, level));
  }

  public Storage.TailBytes getTail() {
    return tail;
  }

  public List<FooterSchema.LeafColumn> getLeaves() {
    return schema.leaves();
  }

  public RowGroupStats getRowGroupStats() {
    if (statisticsLoader == null) {
      return rowGroups;
    }
    RowGroupStats statistics = loadedStatistics;
    if (statistics == null) {
      statistics = statisticsLoader.get();
      loadedStatistics = statistics;
    }
    return statistics;
  }

  public CalendarMetadata getCalendarMetadata() {
    return calendarMetadata;
  }
}
