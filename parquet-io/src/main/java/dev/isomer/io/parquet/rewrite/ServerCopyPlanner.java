package dev.isomer.io.parquet.rewrite;

import dev.isomer.io.parquet.page.DeletedRowCursor;
import dev.isomer.io.parquet.page.LeafMapping;
import dev.isomer.io.parquet.page.Page;
import dev.isomer.io.parquet.page.PagedFile;
import dev.isomer.io.parquet.page.StoredLeaf;
import dev.isomer.model.file.DeletedRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;

/** Selects the chunks that the store can copy: unchanged ones that form a long range together. */
final class ServerCopyPlanner {
  private final PagedFile file;
  private final long minRangeBytes;
  private final Set<ColumnChunk> selectedChunks =
      Collections.newSetFromMap(new IdentityHashMap<>());
  private final List<ColumnChunk> rangeChunks = new ArrayList<>();
  private long rangeStart;
  private long rangeEnd;

  private ServerCopyPlanner(PagedFile file, long minRangeBytes) {
    this.file = file;
    this.minRangeBytes = minRangeBytes;
  }

  /** Returns a set that compares by identity. */
  static Set<ColumnChunk> selectChunks(
      PagedFile file, LeafMapping mapping, Optional<DeletedRows> deletedRows, long minRangeBytes)
      throws IOException {
    return new ServerCopyPlanner(file, minRangeBytes).selectChunks(mapping, deletedRows);
  }

  private Set<ColumnChunk> selectChunks(LeafMapping mapping, Optional<DeletedRows> deletedRows)
      throws IOException {
    SourceIndexes indexes = new SourceIndexes(file);
    List<ColumnDescriptor> columns = mapping.schema().getColumns();
    DeletedRowCursor deletedRowCursor = new DeletedRowCursor(deletedRows);
    for (RowGroup rowGroup : file.getMetadata().row_groups) {
      boolean keepsRows = deletedRowCursor.readRowGroup(rowGroup.num_rows).isEmpty();
      for (int i = 0; i < columns.size(); i++) {
        StoredLeaf leaf = mapping.sources().get(i).leaf();
        if (keepsRows
            && leaf != null
            && indexes.isTrusted(leaf)
            && indexes.hasSameOrder(leaf, columns.get(i).getPrimitiveType())
            && PageEncoder.isPortable(rowGroup.columns.get(leaf.getLeafIndex()).meta_data)) {
          extendRange(rowGroup.columns.get(leaf.getLeafIndex()));
        } else {
          finishRange();
        }
      }
    }
    finishRange();
    return selectedChunks.isEmpty() || hasVersion1Pages(mapping) ? selectedChunks : Set.of();
  }

  private void extendRange(ColumnChunk chunk) {
    ColumnMetaData metadata = chunk.meta_data;
    long offset = PagedFile.getChunkOffset(metadata);
    if (rangeChunks.isEmpty() || offset != rangeEnd) {
      finishRange();
      rangeStart = offset;
    }
    rangeChunks.add(chunk);
    rangeEnd = offset + metadata.total_compressed_size;
  }

  private void finishRange() {
    if (rangeEnd - rangeStart >= minRangeBytes && rangeEnd <= file.getFooter().getFileSize()) {
      selectedChunks.addAll(rangeChunks);
    }
    rangeChunks.clear();
  }

  /** Arrow C++ counts version 2 pages as version 1 in the footer. It uses one version per file. */
  private boolean hasVersion1Pages(LeafMapping mapping) throws IOException {
    for (RowGroup rowGroup : file.getMetadata().row_groups) {
      for (LeafMapping.LeafSource source : mapping.sources()) {
        StoredLeaf leaf = source.leaf();
        if (leaf != null && selectedChunks.contains(rowGroup.columns.get(leaf.getLeafIndex()))) {
          PagedFile probe = file.createDuplicate();
          probe.setReadAheadEnd(0);
          Page page = probe.openChunk(rowGroup, leaf).readDataPage();
          return page != null && page.header().type == PageType.DATA_PAGE;
        }
      }
    }
    return false;
  }
}
