package dev.isomer.io.parquet.rewrite;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.Util;

/** A chunk's metadata, and its serialized page indexes, which are empty if it has none. */
@SuppressWarnings("ArrayRecordComponent") // Instances are not compared.
record WrittenChunk(ColumnChunk chunk, byte[] columnIndex, byte[] offsetIndex) {
  /**
   * A chunk whose offsets are relative to its segment.
   *
   * @param pageLocations empty if the chunk has no offset index
   */
  record Relative(ColumnMetaData metadata, byte[] columnIndex, List<PageLocation> pageLocations) {
    /** Called once, since it modifies the offsets. */
    WrittenChunk resolveOffsets(long segmentOffset) throws IOException {
      metadata.data_page_offset += segmentOffset;
      if (metadata.isSetDictionary_page_offset()) {
        metadata.dictionary_page_offset += segmentOffset;
      }
      ByteArrayOutputStream offsetIndex = new ByteArrayOutputStream();
      if (!pageLocations.isEmpty()) {
        pageLocations.forEach(page -> page.offset += segmentOffset);
        Util.writeOffsetIndex(new OffsetIndex(pageLocations), offsetIndex);
      }
      return new WrittenChunk(
          new ColumnChunk(0).setMeta_data(metadata), columnIndex, offsetIndex.toByteArray());
    }
  }
}
