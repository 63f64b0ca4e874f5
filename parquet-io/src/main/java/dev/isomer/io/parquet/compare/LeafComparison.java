package dev.isomer.io.parquet.compare;

import dev.isomer.io.parquet.compare.ColumnarComparison.FieldSummary;
import dev.isomer.io.parquet.page.DecodedPage;
import dev.isomer.io.parquet.page.LeafMapping.LeafSource;
import dev.isomer.io.parquet.page.Page;
import dev.isomer.io.parquet.page.PageReader;
import dev.isomer.io.parquet.page.PagedFile;
import dev.isomer.io.parquet.page.StoredLeaf;
import dev.isomer.io.parquet.page.ValueOrder;
import dev.isomer.io.parquet.page.ValueStatistics;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** Compares one leaf column of two files, and accumulates the statistics of the actual one. */
final class LeafComparison {
  private final ColumnDescriptor column;
  private final ValueOrder order;
  private final PagedFile expectedFile;
  private final LeafSource expected;
  private final PagedFile actualFile;
  private final LeafSource actual;
  private ValueStatistics statistics = ValueStatistics.EMPTY;

  LeafComparison(
      ColumnDescriptor column,
      PagedFile expectedFile,
      LeafSource expected,
      PagedFile actualFile,
      LeafSource actual) {
    this.column = column;
    this.order = ValueOrder.of(column.getPrimitiveType());
    this.expectedFile = expectedFile;
    this.expected = expected;
    this.actualFile = actualFile;
    this.actual = actual;
  }

  /** Whether the actual chunk is proven to equal the expected one without {@code omittedRows}. */
  boolean compareChunks(RowGroup expectedGroup, BitSet omittedRows, RowGroup actualGroup)
      throws IOException {
    StoredLeaf expectedLeaf = expected.leaf();
    StoredLeaf actualLeaf = actual.leaf();
    if (actualLeaf == null) {
      return compareWithActualConstant(expectedGroup, omittedRows, (int) actualGroup.num_rows);
    }
    ExpectedPages expectedPages = null;
    if (expectedLeaf != null && expectedFile != actualFile) {
      expectedPages = new ExpectedPages(expectedGroup, expectedLeaf, omittedRows);
    } else if (expectedLeaf != null
        && !(expectedLeaf.getLeafIndex() == actualLeaf.getLeafIndex()
            && expectedLeaf.decodesLike(actualLeaf))) {
      return false;
    }
    PageReader reader = actualFile.openChunk(actualGroup, actualLeaf);
    long rowCount = 0;
    for (Page page = reader.readDataPage(); page != null; page = reader.readDataPage()) {
      DecodedPage entries = reader.decodePage(page);
      rowCount += entries.countRows();
      if (!addActualEntries(entries, reader.computeIncrementalStatistics(entries))
          || (expectedLeaf == null && !isConstant(entries, expected.constant()))
          || (expectedPages != null && !expectedPages.matchNextPage(reader, page, entries))) {
        return false;
      }
    }
    return rowCount == actualGroup.num_rows
        && (expectedPages == null || expectedPages.isExhausted(expectedGroup));
  }

  private boolean compareWithActualConstant(
      RowGroup expectedGroup, BitSet omittedRows, int rowCount) throws IOException {
    DecodedPage row = DecodedPage.createConstant(column, actual.constant(), 1);
    if (!addActualEntries(row, row.computeStatistics())) {
      return false;
    } else if (actual.constant() == null) {
      statistics = statistics.merge(new ValueStatistics(null, null, rowCount - 1, 0), order);
    }
    StoredLeaf expectedLeaf = expected.leaf();
    if (expectedLeaf == null) {
      return Objects.equals(expected.constant(), actual.constant());
    }
    ExpectedPages pages = new ExpectedPages(expectedGroup, expectedLeaf, omittedRows);
    for (DecodedPage page = pages.decodeNextPage(); page != null; page = pages.decodeNextPage()) {
      if (!isConstant(page, actual.constant())) {
        return false;
      }
    }
    return pages.isExhausted(expectedGroup);
  }

  private boolean isConstant(DecodedPage entries, @Nullable Object value) {
    return entries.hasSameEntries(DecodedPage.createConstant(column, value, entries.entryCount()));
  }

  /** Returns false if a required field is null in {@code entries}. */
  private boolean addActualEntries(DecodedPage entries, ValueStatistics entryStatistics) {
    statistics = statistics.merge(entryStatistics, order);
    return actual.requiredNullLevels().stream().noneMatch(entries::hasNullAtLevel);
  }

  void addSummary(Map<Integer, FieldSummary> summaries) {
    Field field = actual.field();
    Type type = field.type();
    if (column.getMaxRepetitionLevel() == 0
        && type.children().isEmpty()
        && type.kind() != Type.Kind.VARIANT) {
      summaries.put(
          field.id(),
          new FieldSummary(
              statistics.nullCount(),
              decodeBound(type, statistics.minimum()),
              decodeBound(type, statistics.maximum())));
    }
  }

  private @Nullable Object decodeBound(Type type, byte @Nullable [] bound) {
    if (bound == null) {
      return null;
    } else if (type instanceof Type.Decimal decimal && order == ValueOrder.INTEGER) {
      return BigDecimal.valueOf(ValueOrder.decodeInteger(bound), decimal.scale());
    }
    // A string need not be valid UTF-8, and is compared by its bytes.
    return order == ValueOrder.UNSIGNED_BYTES
        ? ByteBuffer.wrap(bound)
        : ValueCodec.decode(type, ByteBuffer.wrap(bound));
  }

  /** The pages of the expected chunk, without the omitted rows. */
  private final class ExpectedPages {
    private final PageReader reader;
    private final BitSet omittedRows;
    private int nextRowIndex;

    ExpectedPages(RowGroup rowGroup, StoredLeaf leaf, BitSet omittedRows) throws IOException {
      this.reader = expectedFile.openChunk(rowGroup, leaf);
      this.omittedRows = omittedRows;
    }

    /** Whether the next page with live entries has the {@code entries} of {@code actualPage}. */
    @SuppressWarnings("ReferenceEquality") // Identity only saves the comparison.
    boolean matchNextPage(PageReader actualReader, Page actualPage, DecodedPage entries)
        throws IOException {
      for (Page page = reader.readDataPage(); page != null; page = reader.readDataPage()) {
        DecodedPage live =
            removeOmittedRows(
                reader.hasSameContent(page, actualReader, actualPage)
                    ? entries
                    : reader.decodePage(page));
        if (live.entryCount() > 0) {
          return live == entries || live.hasSameEntries(entries);
        }
      }
      return false;
    }

    @Nullable DecodedPage decodeNextPage() throws IOException {
      for (Page page = reader.readDataPage(); page != null; page = reader.readDataPage()) {
        DecodedPage live = removeOmittedRows(reader.decodePage(page));
        if (live.entryCount() > 0) {
          return live;
        }
      }
      return null;
    }

    boolean isExhausted(RowGroup rowGroup) throws IOException {
      return decodeNextPage() == null && nextRowIndex == rowGroup.num_rows;
    }

    private DecodedPage removeOmittedRows(DecodedPage page) {
      int firstRowIndex = nextRowIndex;
      nextRowIndex += page.countRows();
      return page.hasAnyRow(omittedRows, firstRowIndex)
          ? page.selectRows(omittedRows, firstRowIndex, false)
          : page;
    }
  }
}
