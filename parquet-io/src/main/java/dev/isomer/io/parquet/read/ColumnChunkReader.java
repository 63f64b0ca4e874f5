package dev.isomer.io.parquet.read;

import static java.util.Objects.requireNonNull;

import dev.isomer.io.parquet.footer.FooterSchema;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.io.parquet.footer.PhysicalType;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.VersionParser;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.jspecify.annotations.Nullable;

/** Reads the physical values of selected columns of one file, one row group at a time. */
final class ColumnChunkReader implements AutoCloseable {
  private static final PrimitiveConverter NO_OP_CONVERTER = new PrimitiveConverter() {};

  static {
    ParquetFiles.startLibraryInitialization();
  }

  private final ParquetFileReader fileReader;
  private final List<ColumnDescriptor> descriptors;
  private final List<FooterSchema.LeafColumn> leaves;
  private final List<ColumnCursor> selectedColumns = new ArrayList<>();
  private final long fileSize;
  private int nextRowGroupIndex;
  private int endRowGroupIndex = Integer.MAX_VALUE;

  ColumnChunkReader(Storage storage, Location location, ParquetFooter footer) throws IOException {
    fileSize = footer.getFileSize();
    fileReader =
        ParquetFileReader.open(
            ParquetFiles.newInputFile(storage, location, footer.getTail()),
            ParquetFiles.createReadOptions());
    descriptors = fileReader.getFileMetaData().getSchema().getColumns();
    leaves = footer.getLeaves();
  }

  /** Restricts reading to the row group at {@code rowGroupIndex}. */
  void restrictToRowGroup(int rowGroupIndex) {
    nextRowGroupIndex = rowGroupIndex;
    endRowGroupIndex = rowGroupIndex + 1;
  }

  /** Selects a column, starting with the next row group. */
  ColumnCursor selectColumn(int leafIndex) {
    ColumnCursor column =
        new ColumnCursor(descriptors.get(leafIndex), leaves.get(leafIndex).physicalType());
    selectedColumns.add(column);
    return column;
  }

  /**
   * Advances all columns to the next non-empty row group and returns its row count, or zero at the
   * end.
   */
  long nextRowGroup() throws IOException {
    while (nextRowGroupIndex < Math.min(endRowGroupIndex, fileReader.getRowGroups().size())) {
      int rowGroupIndex = nextRowGroupIndex++;
      long rowCount = fileReader.getRowGroups().get(rowGroupIndex).getRowCount();
      if (rowCount > 0) {
        if (!selectedColumns.isEmpty()) {
          loadRowGroup(rowGroupIndex);
        }
        return rowCount;
      }
    }
    return 0;
  }

  private void loadRowGroup(int rowGroupIndex) throws IOException {
    // Release the previous row group first: two may not fit in the heap.
    selectedColumns.forEach(column -> column.reader = null);
    fileReader.setRequestedSchema(
        selectedColumns.stream().map(column -> column.descriptor).distinct().toList());
    // The library allocates the size recorded in the footer without validating it.
    for (ColumnChunkMetaData chunk : fileReader.getRowGroups().get(rowGroupIndex).getColumns()) {
      if (chunk.getTotalSize() > fileSize) {
        throw new IOException("a column is longer than the file");
      }
    }
    PageReadStore pages = fileReader.readRowGroup(rowGroupIndex);
    VersionParser.ParsedVersion writerVersion = parseWriterVersion();
    for (ColumnCursor column : selectedColumns) {
      column.valueCount = pages.getPageReader(column.descriptor).getTotalValueCount();
      long rowCount = pages.getRowCount();
      if (column.descriptor.getMaxRepetitionLevel() == 0 && column.valueCount != rowCount) {
        throw new IOException(
            "row group %d declares %d rows, but column %s has %d values"
                .formatted(
                    rowGroupIndex,
                    rowCount,
                    String.join(".", column.descriptor.getPath()),
                    column.valueCount));
      }
      column.reader =
          new ColumnReaderImpl(
              column.descriptor,
              pages.getPageReader(column.descriptor),
              NO_OP_CONVERTER,
              writerVersion);
    }
  }

  private VersionParser.@Nullable ParsedVersion parseWriterVersion() {
    try {
      return VersionParser.parse(String.valueOf(fileReader.getFileMetaData().getCreatedBy()));
    } catch (VersionParser.VersionParseException e) {
      return null;
    }
  }

  @Override
  public void close() throws IOException {
    fileReader.close();
  }

  /** A cursor over a column's entries, each a value or a null at some definition level. */
  static final class ColumnCursor {
    private final ColumnDescriptor descriptor;
    private final PhysicalType physicalType;
    private @Nullable ColumnReader reader;
    private long valueCount;

    private ColumnCursor(ColumnDescriptor descriptor, PhysicalType physicalType) {
      this.descriptor = descriptor;
      this.physicalType = physicalType;
    }

    /** Returns the number of entries in the current row group. */
    long getValueCount() {
      return valueCount;
    }

    int getDefinitionLevel() {
      return requireNonNull(reader).getCurrentDefinitionLevel();
    }

    /** Returns zero once the row group is exhausted. */
    int getRepetitionLevel() {
      return requireNonNull(reader).getCurrentRepetitionLevel();
    }

    /** Returns the current entry's value and advances. */
    @Nullable Object next() {
      ColumnReader in = requireNonNull(reader);
      Object value = null;
      if (in.getCurrentDefinitionLevel() == descriptor.getMaxDefinitionLevel()) {
        value =
            switch (physicalType) {
              case BOOLEAN -> in.getBoolean();
              case INT32 -> in.getInteger();
              case INT64 -> in.getLong();
              case FLOAT -> in.getFloat();
              case DOUBLE -> in.getDouble();
              case INT96, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> in.getBinary().toByteBuffer();
            };
      }
      in.consume();
      return value;
    }
  }
}
