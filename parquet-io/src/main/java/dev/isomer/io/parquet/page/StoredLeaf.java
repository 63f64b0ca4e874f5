package dev.isomer.io.parquet.page;

import dev.isomer.io.parquet.footer.FooterSchema;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.io.parquet.read.PhysicalValueConverter;
import dev.isomer.model.layout.PhysicalColumn;
import dev.isomer.model.schema.ColumnResolutionRules;
import dev.isomer.model.schema.Type;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** A primitive column of a file, and the conversion of its values to an output type. */
public final class StoredLeaf {
  private final PhysicalColumn column;
  private final ColumnDescriptor descriptor;
  private final PrimitiveType outputType;
  private final UnaryOperator<Object> converter;
  private final @Nullable LongUnaryOperator timeUnitConverter;
  private final Type declared;
  private final boolean isRebased;
  private final boolean isConverted;

  /**
   * @param declared the type as which the table's readers read {@code column}
   * @param outputType the Parquet type that stores values of {@code declared}
   */
  public StoredLeaf(
      PagedFile file,
      PhysicalColumn column,
      Type declared,
      ColumnResolutionRules rules,
      PrimitiveType outputType) {
    ParquetFooter footer = file.getFooter();
    FooterSchema.LeafColumn leaf = footer.getLeaves().get(column.firstLeafIndex());
    this.column = column;
    this.descriptor = file.createDescriptor(column);
    this.outputType = outputType;
    this.converter = PhysicalValueConverter.createRowConverter(footer, column, declared, rules);
    this.declared = declared;
    this.isRebased = PhysicalValueConverter.needsRebase(footer, column, declared, rules);
    this.timeUnitConverter =
        isRebased || outputType.getPrimitiveTypeName() != PrimitiveTypeName.INT64
            ? null
            : PhysicalValueConverter.findTimeUnitConverter(leaf, declared);
    PrimitiveType storedType = descriptor.getPrimitiveType();
    this.isConverted =
        isRebased
            || storedType.getPrimitiveTypeName() != outputType.getPrimitiveTypeName()
            || storedType.getTypeLength() != outputType.getTypeLength()
            || !PhysicalValueConverter.preservesValues(leaf, declared);
  }

  public PhysicalColumn getColumn() {
    return column;
  }

  public int getLeafIndex() {
    return column.firstLeafIndex();
  }

  ColumnDescriptor getDescriptor() {
    return descriptor;
  }

  /** False if the stored values are the output's values, byte for byte. */
  public boolean isConverted() {
    return isConverted;
  }

  /** Whether the conversion only changes the unit of a time, which never reverses an order. */
  public boolean isTimeUnitConverted() {
    return isConverted && timeUnitConverter != null;
  }

  /** Whether {@code other}, a reading of the same stored column, gives the same values. */
  public boolean decodesLike(StoredLeaf other) {
    return isConverted
        ? declared.equals(other.declared) && isRebased == other.isRebased
        : !other.isConverted;
  }

  /** May overwrite the slots of {@code stored}. */
  ValueVector convertValues(ValueVector stored) {
    if (!isConverted) {
      return new ValueVector(outputType, stored.size(), stored.slots, stored.bytes);
    } else if (timeUnitConverter == null) {
      return ValueVector.fromValues(
          outputType, stored.size(), index -> converter.apply(stored.getValue(index)));
    }
    long[] slots = stored.slots;
    for (int i = 0, size = stored.size(); i < size; i++) {
      slots[i] = timeUnitConverter.applyAsLong(slots[i]);
    }
    return new ValueVector(outputType, stored.size(), slots, stored.bytes);
  }
}
