package dev.isomer.io.parquet.read;

import dev.isomer.io.parquet.ParquetCodecFactory;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import java.util.List;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** Lets parquet-hadoop read through {@link Storage}, without a Hadoop configuration. */
public final class ParquetFiles {
  private ParquetFiles() {}

  /**
   * Starts initializing parquet-java's footer class, which builds a JSON mapper from 400 classes.
   * That takes as long as the rest of opening a first file, so the two run concurrently.
   */
  static void startLibraryInitialization() {
    Thread thread =
        new Thread(
            () -> {
              Object unused = new ParquetMetadata(null, List.of());
            },
            "isomer-warmup");
    thread.setDaemon(true);
    thread.start();
  }

  public static InputFile newInputFile(Storage storage, Location file) {
    return newInputFile(
        storage, file, storage.readTail(file, SeekableRangeInputStream.WINDOW_BYTES));
  }

  static InputFile newInputFile(Storage storage, Location file, Storage.TailBytes tail) {
    return new InputFile() {
      @Override
      public long getLength() {
        return tail.fileSize();
      }

      @Override
      public SeekableInputStream newStream() {
        return new SeekableRangeInputStream(storage, file, tail);
      }

      @Override
      public String toString() {
        return file.toString();
      }
    };
  }

  public static ParquetReadOptions createReadOptions() {
    return ParquetReadOptions.builder(new PlainParquetConfiguration())
        .withCodecFactory(new ParquetCodecFactory())
        .usePageChecksumVerification(true)
        .build();
  }
}
