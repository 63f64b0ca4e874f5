package dev.isomer.paimon;

import dev.isomer.model.Cursor;
import dev.isomer.model.io.Storage;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Determines the live rows of sections. Thread-safe. */
record SectionMerger(Storage storage, TableSchema schema) {
  /** For each file, returns the positions that are deleted, superseded or retractions. */
  List<Roaring64NavigableMap> findDeletedPositions(Section section) {
    List<Roaring64NavigableMap> positions =
        section.files().stream().map(file -> file.loadDeletedPositions(storage)).toList();
    if (section.needsMerge()) {
      boolean shouldIgnoreDeletes = schema.options().shouldIgnoreDeletes();
      boolean isFirstRowEngine = schema.options().isFirstRowEngine();
      new KeyGroupCursor(storage, section, schema, List.of())
          .drain(
              group -> {
                KeyGroupCursor.KeyValue selected = null;
                for (KeyGroupCursor.KeyValue candidate : selectCandidates(section, group)) {
                  if ((candidate.isAddition() || !shouldIgnoreDeletes)
                      && (selected == null || !isFirstRowEngine)) {
                    selected = candidate;
                  }
                }
                for (KeyGroupCursor.KeyValue stored : group) {
                  if (selected == null
                      || stored.fileIndex() != selected.fileIndex()
                      || !stored.isAddition()) {
                    positions.get(stored.fileIndex()).addLong(stored.position());
                  }
                }
              });
    }
    return positions;
  }

  /** Returns the rows that the table's merge function builds, with every column of the schema. */
  Cursor<List<@Nullable Object>> readMergedRows(Section section) {
    LibraryMergeFunction function = new LibraryMergeFunction(schema, section);
    return new KeyGroupCursor(storage, section, schema, schema.definition().getColumns())
        .map(
            group -> {
              // Paimon does not call the function for a key with one record.
              if (group.size() > 1) {
                return function.mergeRecords(selectCandidates(section, group));
              }
              return group.get(0).isAddition() ? group.get(0).values() : null;
            });
  }

  /** After a lookup, the record at the lowest level above 0 includes those at higher levels. */
  private List<KeyGroupCursor.KeyValue> selectCandidates(
      Section section, List<KeyGroupCursor.KeyValue> group) {
    if (group.size() == 1 || !schema.options().isLookupEnabled()) {
      return group;
    }
    int maxLevel =
        group.stream()
            .mapToInt(stored -> section.files().get(stored.fileIndex()).level())
            .filter(level -> level > 0)
            .min()
            .orElse(0);
    return group.stream()
        .filter(stored -> section.files().get(stored.fileIndex()).level() <= maxLevel)
        .toList();
  }
}
