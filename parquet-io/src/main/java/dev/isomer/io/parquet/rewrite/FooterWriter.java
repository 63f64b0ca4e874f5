package dev.isomer.io.parquet.rewrite;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.parquet.Version;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;
import org.apache.parquet.schema.MessageType;

/** Collects the metadata of a file's column chunks, and writes its page indexes and footer. */
final class FooterWriter {
  static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

  private final FileMetaData metadata;
  private final List<WrittenChunk> writtenChunks = new ArrayList<>();

  FooterWriter(MessageType schema) {
    // Every statistic has the meaning that parquet-java gives it, so it is the writer.
    metadata =
        new FileMetaData(1, SchemaEncoder.encodeSchema(schema), 0, new ArrayList<>())
            .setCreated_by(Version.FULL_VERSION)
            .setColumn_orders(
                Collections.nCopies(
                    schema.getColumns().size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
  }

  /** Adds a row group whose {@code chunks} are from {@code startOffset} to {@code endOffset}. */
  RowGroup addRowGroup(long rowCount, long startOffset, long endOffset, List<WrittenChunk> chunks) {
    RowGroup rowGroup =
        new RowGroup(new ArrayList<>(), 0, rowCount)
            .setFile_offset(startOffset)
            .setTotal_compressed_size(endOffset - startOffset);
    for (WrittenChunk written : chunks) {
      rowGroup.addToColumns(written.chunk());
      rowGroup.total_byte_size += written.chunk().meta_data.total_uncompressed_size;
    }
    writtenChunks.addAll(chunks);
    metadata.addToRow_groups(rowGroup);
    metadata.num_rows += rowCount;
    return rowGroup;
  }

  void writeFooter(CopyOutput out) throws IOException {
    writePageIndexes(out);
    long footerOffset = out.getPos();
    Util.writeFileMetaData(metadata, out);
    BytesUtils.writeIntLittleEndian(out, Math.toIntExact(out.getPos() - footerOffset));
    out.write(MAGIC);
  }

  /** Readers skip pages only if every column has an offset index, so all are written or none. */
  private void writePageIndexes(CopyOutput out) throws IOException {
    if (writtenChunks.stream().anyMatch(written -> written.offsetIndex().length == 0)) {
      return;
    }
    for (WrittenChunk written : writtenChunks) {
      if (written.columnIndex().length > 0) {
        written
            .chunk()
            .setColumn_index_offset(out.getPos())
            .setColumn_index_length(written.columnIndex().length);
        out.write(written.columnIndex());
      }
    }
    for (WrittenChunk written : writtenChunks) {
      written
          .chunk()
          .setOffset_index_offset(out.getPos())
          .setOffset_index_length(written.offsetIndex().length);
      out.write(written.offsetIndex());
    }
  }
}
