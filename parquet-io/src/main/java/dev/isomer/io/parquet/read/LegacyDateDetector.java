package dev.isomer.io.parquet.read;

import static java.util.Objects.requireNonNull;

import dev.isomer.io.parquet.footer.CalendarMetadata;
import dev.isomer.io.parquet.footer.FooterSchema;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.model.layout.FileSchema;
import dev.isomer.model.layout.PhysicalColumn;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Finds the columns whose values depend on which calendar a reader assumes. */
public final class LegacyDateDetector {
  private LegacyDateDetector() {}

  /**
   * Returns the file's schema with {@link EncodingFeature#LEGACY_CALENDAR} set on such columns.
   * Data is read only if the file is marked as legacy, and only for columns without usable bounds.
   */
  public static FileSchema markLegacyColumns(Storage storage, Location file, ParquetFooter footer) {
    if (footer.getCalendarMetadata().equals(CalendarMetadata.PROLEPTIC)) {
      return footer.getFileSchema();
    }
    Set<Integer> legacyLeafIndexes = new HashSet<>();
    for (FooterSchema.LeafColumn leaf : footer.getLeaves()) {
      if (footer.getCalendarMetadata().isLegacy(leaf.column())
          && containsPreGregorianValue(storage, file, footer, leaf)) {
        legacyLeafIndexes.add(leaf.column().firstLeafIndex());
      }
    }
    return legacyLeafIndexes.isEmpty()
        ? footer.getFileSchema()
        : new FileSchema(
            addLegacyCalendarFeature(footer.getFileSchema().getColumns(), legacyLeafIndexes));
  }

  private static boolean containsPreGregorianValue(
      Storage storage, Location file, ParquetFooter footer, FooterSchema.LeafColumn leaf) {
    int leafIndex = leaf.column().firstLeafIndex();
    UnaryOperator<Object> converter =
        PhysicalValueConverter.createConverter(leaf, requireNonNull(leaf.column().type()));
    if (footer.getRowGroupStats().isBounded(leafIndex)) {
      return CalendarMetadata.isPreGregorian(
          converter.apply(
              leaf.physicalType().decode(footer.getRowGroupStats().getLowerBound(leafIndex))));
    }
    return ColumnScanner.hasMatchingValue(
        storage,
        file,
        footer,
        leafIndex,
        value -> CalendarMetadata.isPreGregorian(converter.apply(value)));
  }

  private static List<PhysicalColumn> addLegacyCalendarFeature(
      List<PhysicalColumn> columns, Set<Integer> legacyLeafIndexes) {
    List<PhysicalColumn> result = new ArrayList<>();
    for (PhysicalColumn column : columns) {
      Set<EncodingFeature> features = new HashSet<>(column.features());
      if (column.children().isEmpty() && legacyLeafIndexes.contains(column.firstLeafIndex())) {
        features.add(EncodingFeature.LEGACY_CALENDAR);
      }
      result.add(
          column.withFeaturesAndChildren(
              features, addLegacyCalendarFeature(column.children(), legacyLeafIndexes)));
    }
    return result;
  }
}
