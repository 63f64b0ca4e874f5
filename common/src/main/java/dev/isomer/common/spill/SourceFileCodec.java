package dev.isomer.common.spill;

import dev.isomer.model.Location;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.model.file.PartitionData;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Encodes a {@link SourceFile} as a spill record. The records never outlive the process. */
public final class SourceFileCodec {
  private static final List<SourceFile.Content> CONTENTS = List.of(SourceFile.Content.values());

  private SourceFileCodec() {}

  /** Calls the file's suppliers. */
  public static BinaryRecordWriter writeFile(BinaryRecordWriter out, SourceFile file) {
    out.writeString(file.location().toString()).writeVarLong(CONTENTS.indexOf(file.content()));
    out.writeVarLong(file.sizeInBytes()).writeVarLong(file.rowCount().orElse(-1));
    PartitionData partition = file.partition();
    out.writeVarLong(partition.columnIds().size());
    for (int i = 0; i < partition.columnIds().size(); i++) {
      SpillValueCodec.writeValue(
          out.writeVarLong(partition.columnIds().get(i)), partition.values().get(i));
    }
    out.writeBytes(file.stats().get().getPackedBytes());
    Optional<DeletedRows> deletedRows = file.deletedRows().get();
    out.writeBoolean(deletedRows.isPresent());
    deletedRows.ifPresent(
        positions ->
            out.writeVarLong(positions.getCardinality())
                .writeBytes(positions.getSerializedBitmap()));
    return out;
  }

  public static SourceFile readFile(BinaryRecordReader in) {
    Location location = Location.ofCanonical(in.readString());
    SourceFile.Content content = CONTENTS.get(in.readVarInt());
    long sizeInBytes = in.readVarLong();
    long rowCount = in.readVarLong();
    PartitionData partition = readPartition(in);
    ColumnStats stats = new ColumnStats(in.readBytes());
    Optional<DeletedRows> deletedRows =
        in.readBoolean()
            ? Optional.of(new DeletedRows(in.readVarLong(), in.readBytes()))
            : Optional.empty();
    return new SourceFile(
        location,
        content,
        sizeInBytes,
        rowCount < 0 ? OptionalLong.empty() : OptionalLong.of(rowCount),
        partition,
        () -> stats,
        () -> deletedRows);
  }

  private static PartitionData readPartition(BinaryRecordReader in) {
    int columnCount = in.readVarInt();
    if (columnCount == 0) {
      return PartitionData.NONE;
    }
    List<Integer> columnIds = new ArrayList<>(columnCount);
    List<@Nullable Object> values = new ArrayList<>(columnCount);
    for (int i = 0; i < columnCount; i++) {
      columnIds.add(in.readVarInt());
      values.add(SpillValueCodec.readValue(in));
    }
    return new PartitionData(columnIds, values);
  }
}
