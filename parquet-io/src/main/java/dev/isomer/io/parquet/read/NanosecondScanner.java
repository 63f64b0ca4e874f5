package dev.isomer.io.parquet.read;

import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.model.layout.FileSchema;
import dev.isomer.model.layout.PhysicalColumn;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.Type.SimpleType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/** Finds the nanosecond timestamp columns that lose nothing as microseconds. */
public final class NanosecondScanner {
  private static final Map<Type.Kind, Type> MICROSECOND_TYPES =
      Map.of(
          Type.Kind.TIMESTAMP_NANOS, SimpleType.TIMESTAMP,
          Type.Kind.LOCAL_TIMESTAMP_NANOS, SimpleType.LOCAL_TIMESTAMP);

  private NanosecondScanner() {}

  /** Returns the file's schema, with a microsecond type for those columns. Reads only them. */
  public static FileSchema narrowColumns(Storage storage, Location file, ParquetFooter footer) {
    if (footer.getLeaves().stream()
        .noneMatch(leaf -> MICROSECOND_TYPES.containsKey(leaf.column().kind()))) {
      return footer.getFileSchema();
    }
    return new FileSchema(
        narrowColumns(
            footer.getFileSchema().getColumns(),
            leafIndex -> hasMicrosecondPrecision(storage, file, footer, leafIndex)));
  }

  private static List<PhysicalColumn> narrowColumns(
      List<PhysicalColumn> columns, IntPredicate isLossless) {
    List<PhysicalColumn> result = new ArrayList<>();
    for (PhysicalColumn column : columns) {
      Type narrowType = MICROSECOND_TYPES.get(column.kind());
      result.add(
          narrowType != null && isLossless.test(column.firstLeafIndex())
              ? column.withType(narrowType)
              : column.withFeaturesAndChildren(
                  column.features(), narrowColumns(column.children(), isLossless)));
    }
    return result;
  }

  private static boolean hasMicrosecondPrecision(
      Storage storage, Location file, ParquetFooter footer, int leafIndex) {
    return !ColumnScanner.hasMatchingValue(
        storage, file, footer, leafIndex, nanos -> (Long) nanos % 1000 != 0);
  }
}
