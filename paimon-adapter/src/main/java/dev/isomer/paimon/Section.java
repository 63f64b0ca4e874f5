package dev.isomer.paimon;

import dev.isomer.model.Location;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Files of one bucket whose key ranges overlap with each other and with no other file's. */
record Section(Location directory, List<DataFile> files, boolean needsMerge) {
  /** Groups the files as Paimon's batch scan does. Each section is sorted by minimum key. */
  static List<Section> groupFiles(Location directory, List<DataFile> files, TableSchema schema) {
    TableOptions options = schema.options();
    boolean hasUniqueKeys =
        (options.hasDeletionVectors() || options.isFirstRowEngine())
            && files.stream().allMatch(file -> file.level() > 0 && !file.mayHaveRetractions());
    if (!options.hasPrimaryKey() || hasUniqueKeys) {
      return files.stream().map(file -> new Section(directory, List.of(file), false)).toList();
    }
    List<List<DataFile>> groups = new ArrayList<>();
    List<@Nullable Object> upperBound = List.of();
    Comparator<DataFile> byMinKey =
        Comparator.comparing(file -> decodeKey(file.minKey(), schema), BinaryRows::compareRows);
    for (DataFile file : files.stream().sorted(byMinKey).toList()) {
      List<@Nullable Object> maxKey = decodeKey(file.maxKey(), schema);
      if (groups.isEmpty()
          || BinaryRows.compareRows(decodeKey(file.minKey(), schema), upperBound) > 0) {
        groups.add(new ArrayList<>());
        upperBound = maxKey;
      } else if (BinaryRows.compareRows(maxKey, upperBound) > 0) {
        upperBound = maxKey;
      }
      groups.get(groups.size() - 1).add(file);
    }
    return groups.stream()
        .map(
            group ->
                new Section(
                    directory, group, group.size() > 1 || group.get(0).mayHaveRetractions()))
        .toList();
  }

  static List<@Nullable Object> decodeKey(ByteBuffer key, TableSchema schema) {
    return BinaryRows.decodeRow(key, schema.keyColumns(), schema);
  }

  static Section read(BinaryRecordReader in) {
    return new Section(Location.of(in.readString()), in.readList(() -> DataFile.read(in)), true);
  }

  /** Encodes a section that needs a merge. */
  BinaryRecordWriter write(BinaryRecordWriter out) {
    out.writeString(directory.toString()).writeVarLong(files.size());
    files.forEach(file -> file.write(out));
    return out;
  }

  /** Returns whether the live rows are built by a merge function, and so are in no data file. */
  boolean hasMergedRows(TableSchema schema) {
    return needsMerge && schema.options().hasCombiningEngine();
  }

  /** Returns the locations under which targets know the section's rows. */
  List<Location> listLocations(TableSchema schema) {
    if (!hasMergedRows(schema)) {
      return files.stream().map(file -> file.resolveLocation(directory)).toList();
    }
    StringBuilder inputs = new StringBuilder(schema.json());
    for (DataFile file : files) {
      inputs.append('/').append(file.name()).append('/').append(file.level());
      file.vector().ifPresent(vector -> inputs.append(vector.indexFile().getName()));
    }
    return List.of(directory.resolve("merged-" + TableSchema.computeHash(inputs.toString())));
  }
}
