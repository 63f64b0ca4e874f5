package dev.isomer.io.parquet.page;

import dev.isomer.common.spill.KeyBatch;
import java.io.IOException;
import java.util.Iterator;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** The entries of one column without repetition, through all row groups. */
final class FlatColumnCursor {
  private final PagedFile file;
  private final StoredLeaf leaf;
  private final int maxLevel;
  private final Iterator<RowGroup> rowGroups;
  private @Nullable PageReader reader;

  // The current page.
  private int entryCount;
  private int @Nullable [] levels;
  private int @Nullable [] ids;
  private long[] slots = {};
  private byte @Nullable [] bytes;
  private int entryIndex;
  private int valueIndex;

  /** Takes exclusive use of {@code file}. */
  FlatColumnCursor(PagedFile file, StoredLeaf leaf) {
    this.file = file;
    this.leaf = leaf;
    this.maxLevel = leaf.getColumn().definitionLevel();
    this.rowGroups = file.getMetadata().row_groups.iterator();
    file.setReadAheadEnd(0);
  }

  /** Appends the next entry, which must exist, to the current key of {@code keys}. */
  void appendNextEntry(KeyBatch keys) throws IOException {
    if (entryIndex == entryCount) {
      loadNextPage();
    }
    int index = entryIndex++;
    if (levels != null && levels[index] != maxLevel) {
      keys.appendNull();
      return;
    }
    long slot = slots[ids == null ? valueIndex : ids[valueIndex]];
    valueIndex++;
    if (bytes == null) {
      keys.appendLong(slot);
    } else {
      keys.appendBytes(bytes, ValueVector.getOffset(slot), ValueVector.getLength(slot));
    }
  }

  private void loadNextPage() throws IOException {
    Page page = null;
    while (reader == null || (page = reader.readDataPage()) == null) {
      reader = file.openChunk(rowGroups.next(), leaf);
    }
    DecodedPage entries = reader.decodePage(page);
    entryCount = entries.entryCount();
    levels = entries.valueCount() == entryCount ? null : entries.definitionLevels();
    ids = entries.dictionaryIds();
    slots = entries.values().slots;
    bytes = entries.values().isBinary() ? entries.values().bytes : null;
    entryIndex = 0;
    valueIndex = 0;
  }
}
