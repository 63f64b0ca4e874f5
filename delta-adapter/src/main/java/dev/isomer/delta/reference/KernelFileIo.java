package dev.isomer.delta.reference;

import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.io.Storage;
import dev.isomer.storage.SeekableStorageStream;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.DataInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Optional;

/** Adapts {@link Storage} for Delta Kernel. Read-only, so the library cannot write. */
record KernelFileIo(Storage storage) implements FileIO {
  static String toKernelPath(Location location) {
    return location.isLocal() ? "file:" + location : location.toString();
  }

  static FileStatus toFileStatus(Storage.FileEntry entry) {
    return FileStatus.of(
        toKernelPath(entry.location()), entry.size(), entry.lastModified().toEpochMilli());
  }

  @Override
  public CloseableIterator<FileStatus> listFrom(String path) {
    Location firstFile = Location.of(path);
    String firstName = firstFile.getName();
    // Kernel's lower bound is inclusive, whereas startAfter is exclusive.
    String startAfter = firstName.substring(0, firstName.length() - 1);
    return new CursorIterator<>(
        storage
            .listDirectory(firstFile.getParent(), startAfter)
            .map(
                entry ->
                    entry.isDirectory() || entry.location().getName().compareTo(firstName) < 0
                        ? null
                        : toFileStatus(entry)));
  }

  @Override
  public FileStatus getFileStatus(String path) throws FileNotFoundException {
    return toFileStatus(
        storage.stat(Location.of(path)).orElseThrow(() -> new FileNotFoundException(path)));
  }

  @Override
  public String resolvePath(String path) {
    return toKernelPath(Location.of(path));
  }

  @Override
  public InputFile newInputFile(String path, long sizeInBytes) {
    return new InputFile() {
      @Override
      public long length() throws FileNotFoundException {
        return getFileStatus(path).getSize();
      }

      @Override
      public String path() {
        return path;
      }

      @Override
      public SeekableInputStream newStream() throws FileNotFoundException {
        try {
          return new KernelInputStream(new SeekableStorageStream(storage, Location.of(path)));
        } catch (MissingFileException e) {
          // Kernel detects a missing _last_checkpoint by this type.
          throw new FileNotFoundException(path);
        }
      }
    };
  }

  @Override
  public Optional<String> getConf(String key) {
    return Optional.empty();
  }

  @Override
  public boolean mkdirs(String path) {
    throw createReadOnlyException(path);
  }

  @Override
  public OutputFile newOutputFile(String path) {
    throw createReadOnlyException(path);
  }

  @Override
  public boolean delete(String path) {
    throw createReadOnlyException(path);
  }

  @Override
  public void copyFileAtomically(String sourcePath, String targetPath, boolean overwrite) {
    throw createReadOnlyException(targetPath);
  }

  static UnsupportedOperationException createReadOnlyException(String path) {
    return new UnsupportedOperationException("Delta Kernel may not modify " + path);
  }

  private static final class KernelInputStream extends SeekableInputStream {
    private final SeekableStorageStream stream;

    KernelInputStream(SeekableStorageStream stream) {
      this.stream = stream;
    }

    @Override
    public long getPos() {
      return stream.getPosition();
    }

    @Override
    public void seek(long position) throws IOException {
      stream.seek(position);
    }

    @Override
    public void readFully(byte[] buffer, int offset, int length) throws IOException {
      new DataInputStream(stream).readFully(buffer, offset, length);
    }

    @Override
    public int read() throws IOException {
      return stream.read();
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      return stream.read(buffer, offset, length);
    }

    @Override
    public void close() throws IOException {
      stream.close();
    }
  }
}
