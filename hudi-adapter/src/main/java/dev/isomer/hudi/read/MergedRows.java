package dev.isomer.hudi.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.spill.TempDirectory;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.storage.LocalStorage;
import java.io.OutputStream;
import java.util.List;
import java.util.UUID;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The rows merged from logs during one sync, on local disk so that every target can read them. */
final class MergedRows implements AutoCloseable {
  private final TempDirectory tempDirectory = new TempDirectory();
  private volatile LongConsumer progressListener = byteCount -> {};

  void setProgressListener(LongConsumer listener) {
    progressListener = listener;
  }

  void reportProgress(long logByteCount) {
    progressListener.accept(logByteCount);
  }

  OutputStream create(Location name) {
    return tempDirectory.create(getLocalFileName(name));
  }

  Cursor<List<@Nullable Object>> read(
      Location name, TableDefinition definition, PartitionData partition) {
    return RowReader.open(new LocalStorage(), getLocalFile(name), definition, partition);
  }

  Location getLocalFile(Location name) {
    return Location.of(tempDirectory.resolve(getLocalFileName(name)));
  }

  /** Hashes the full path, since file groups in different partitions can have the same id. */
  private static String getLocalFileName(Location name) {
    return UUID.nameUUIDFromBytes(name.toString().getBytes(UTF_8)).toString();
  }

  /** Deletes all rows. This object can be reused afterwards. */
  @Override
  public void close() {
    tempDirectory.close();
  }
}
