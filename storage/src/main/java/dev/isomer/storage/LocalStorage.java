package dev.isomer.storage;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.common.spill.FileChannels;
import dev.isomer.model.Cursor;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.UnknownOutcomeException;
import dev.isomer.model.io.FileAccess;
import dev.isomer.model.io.Storage;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Files on a POSIX file system. A write returns only after the data is synced to disk. */
public final class LocalStorage implements Storage {
  private final TempFiles tempFiles = new TempFiles();
  private final AccessScopes scopes = new AccessScopes();

  @Override
  public Optional<FileEntry> stat(Location file) {
    return readEntry(file).filter(entry -> !entry.isDirectory());
  }

  private static Optional<FileEntry> readEntry(Location location) {
    try {
      BasicFileAttributes attributes =
          Files.readAttributes(toPath(location), BasicFileAttributes.class);
      return Optional.of(
          new FileEntry(
              location,
              attributes.isDirectory(),
              attributes.size(),
              attributes.lastModifiedTime().toInstant()));
    } catch (IOException e) {
      if (isNotFound(e, location)) {
        return Optional.empty();
      }
      throw createReadException(location, e);
    }
  }

  @Override
  public boolean hasEntries(Location directory) {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(toPath(directory))) {
      return entries.iterator().hasNext();
    } catch (IOException e) {
      if (isNotFound(e, directory)) {
        return false;
      }
      throw createReadException(directory, e);
    }
  }

  @Override
  public Cursor<FileEntry> listDirectory(Location directory, String startAfter) {
    List<String> names = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(toPath(directory))) {
      for (Path entry : entries) {
        String name = entry.getFileName().toString();
        if (name.compareTo(startAfter) > 0) {
          names.add(name);
        }
      }
    } catch (IOException e) {
      if (!isNotFound(e, directory)) {
        throw createReadException(directory, e);
      }
    }
    Collections.sort(names);
    return Cursor.<String>of(names).map(name -> readEntry(directory.resolve(name)).orElse(null));
  }

  @Override
  public InputStream openStream(Location file, long offset) {
    try {
      return Channels.newInputStream(Files.newByteChannel(toPath(file)).position(offset));
    } catch (IOException e) {
      throw createReadException(file, e);
    }
  }

  @Override
  public byte[] readAllBytes(Location file) {
    try {
      return Files.readAllBytes(toPath(file));
    } catch (IOException e) {
      throw createReadException(file, e);
    }
  }

  @Override
  public byte[] readRange(Location file, long offset, int length) {
    try (FileChannel channel = FileChannel.open(toPath(file))) {
      // Checked first, so that a damaged length cannot exhaust the heap.
      if (offset < 0 || length < 0 || offset + length > channel.size()) {
        throw new EOFException();
      }
      return FileChannels.readFully(channel, offset, length).array();
    } catch (IOException e) {
      throw createReadException(file, e);
    }
  }

  @Override
  public void readRangeInto(Location file, long offset, ByteBuffer target) {
    try (FileChannel channel = FileChannel.open(toPath(file))) {
      FileChannels.readInto(channel, offset, target);
    } catch (IOException e) {
      throw createReadException(file, e);
    }
  }

  @Override
  public TailBytes readTail(Location file, int length) {
    try (FileChannel channel = FileChannel.open(toPath(file))) {
      long size = channel.size();
      int available = (int) Math.min(size, length);
      return new TailBytes(FileChannels.readFully(channel, size - available, available), size);
    } catch (IOException e) {
      throw createReadException(file, e);
    }
  }

  @Override
  public OutputStream createFile(Location file) {
    return new FsyncOutputStream(file, toPath(file), true, scopes, Optional.empty());
  }

  @Override
  public OutputStream createFile(Location file, FileAccess access) {
    return access instanceof FileAccess.Posix posix
        ? new FsyncOutputStream(file, toPath(file), true, scopes, Optional.of(posix))
        : createFile(file);
  }

  @Override
  public Optional<FileAccess> readAccess(Location file, Location counterpart) {
    Path other = counterpart.isLocal() ? toPath(resolveSymlinks(counterpart)) : Path.of("/");
    try {
      return Optional.of(PosixAccess.readAccess(toPath(file), other));
    } catch (IOException e) {
      if (isNotFound(e, file)) {
        return Optional.empty();
      }
      throw createReadException(file, e);
    }
  }

  @Override
  public AccessScope openAccessScope(
      Location directory, Supplier<Optional<FileAccess.Posix>> access) {
    return scopes.openScope(toPath(directory), access);
  }

  /** An unmounted volume leaves an empty mount point, or a symbolic link that dangles. */
  @Override
  public boolean isMounted(Location directory) {
    boolean exists = Files.exists(toPath(directory), LinkOption.NOFOLLOW_LINKS);
    return hasEntries(exists ? directory : directory.getParent());
  }

  @Override
  public boolean createIfAbsent(Location file, ContentWriter content) {
    Path tempFile = writeTempFile(file, content);
    try {
      // A rename would overwrite; a link fails if the name is taken.
      Files.createLink(toPath(file), tempFile);
    } catch (FileAlreadyExistsException e) {
      return false;
    } catch (IOException e) {
      throw createWriteException(file, e);
    } finally {
      TempFiles.deleteQuietly(tempFile);
    }
    try {
      LocalDirectories.syncParentDirectory(tempFile);
    } catch (IOException e) {
      throw new UnknownOutcomeException(file, e);
    }
    return true;
  }

  @Override
  public void replaceFile(Location file, ContentWriter content) {
    Path tempFile = writeTempFile(file, content);
    try {
      Files.move(tempFile, toPath(file), StandardCopyOption.ATOMIC_MOVE);
      LocalDirectories.syncParentDirectory(tempFile);
    } catch (IOException e) {
      TempFiles.deleteQuietly(tempFile);
      throw createWriteException(file, e);
    }
  }

  /** Returns whether {@code file} is named like the temporary file of an atomic write. */
  public static boolean isTempFile(Location file) {
    return TempFiles.isTempFileName(file.getName());
  }

  private Path writeTempFile(Location file, ContentWriter content) {
    Path tempFile = tempFiles.newSiblingPath(toPath(file));
    boolean written = false;
    try {
      try (OutputStream out =
          new FsyncOutputStream(file, tempFile, false, scopes, Optional.empty())) {
        content.writeTo(out);
      }
      written = true;
      return tempFile;
    } catch (IOException e) {
      throw createWriteException(file, e);
    } finally {
      if (!written) {
        TempFiles.deleteQuietly(tempFile);
      }
    }
  }

  @Override
  public void deleteFile(Location file) {
    try {
      Files.deleteIfExists(toPath(file));
    } catch (IOException e) {
      throw createWriteException(file, e);
    }
  }

  @Override
  public void createLinks(Location directory, Map<String, String> targetsByName) {
    try {
      SymbolicLinks.createLinks(toPath(directory), targetsByName, tempFiles, scopes);
    } catch (IOException e) {
      throw createWriteException(directory, e);
    }
  }

  @Override
  public void syncDirectory(Location directory) {
    try {
      LocalDirectories.syncDirectory(toPath(directory));
    } catch (IOException e) {
      throw createWriteException(directory, e);
    }
  }

  @Override
  public Optional<String> readLink(Location link) {
    try {
      return SymbolicLinks.readLink(toPath(link));
    } catch (IOException e) {
      throw createReadException(link, e);
    }
  }

  @Override
  public List<Location> listLinks(Location directory) {
    try {
      return SymbolicLinks.listLinkNames(toPath(directory)).stream()
          .map(directory::resolve)
          .toList();
    } catch (IOException e) {
      throw createReadException(directory, e);
    }
  }

  @Override
  public Location resolveSymlinks(Location location) {
    try {
      return Location.of(toPath(location).toRealPath());
    } catch (IOException e) {
      if (isNotFound(e, location)) {
        return resolveSymlinks(location.getParent()).resolve(location.getName());
      }
      throw createReadException(location, e);
    }
  }

  @Override
  public int getReadConcurrency(Location location) {
    return ParallelExecutor.CORE_COUNT;
  }

  /** Dispatching a single value to a thread costs as much as a local read. */
  @Override
  public int getBatchSize(Location location) {
    return 64;
  }

  /** The cost is the bytes read, not the number of reads. */
  @Override
  public int getFooterReadSize(Location file) {
    return 0;
  }

  private static Path toPath(Location location) {
    try {
      return Path.of(location.toString());
    } catch (InvalidPathException e) {
      throw new IsomerException(
          "The path " + location + " cannot be used on this machine: " + e.getReason() + ".",
          "Run Isomer under a UTF-8 locale, for example with LC_ALL=C.UTF-8.",
          e);
    }
  }

  // There is no specific exception class for a path whose ancestor is a regular file.
  private static boolean isNotFound(IOException failure, Location location) {
    return failure instanceof NoSuchFileException
        || failure instanceof NotDirectoryException
        || Stream.iterate(toPath(location).getParent(), Objects::nonNull, Path::getParent)
            .anyMatch(Files::isRegularFile);
  }

  private static IsomerException createReadException(Location file, IOException failure) {
    if (isNotFound(failure, file)) {
      return new MissingFileException(file);
    }
    if (failure instanceof EOFException) {
      return IsomerException.createCorruptFileException(
          "file", file, "it is shorter than its metadata says");
    }
    return new IsomerException(
        classifyFailure(failure),
        "Cannot read " + file + ": " + describeReason(failure) + ".",
        "Check that the disk is healthy and that this user may read the file.",
        failure);
  }

  static IsomerException createWriteException(Location file, IOException failure) {
    return IsomerException.findInCauseChain(failure)
        .orElseGet(
            () ->
                new IsomerException(
                    classifyFailure(failure),
                    "Cannot write " + file + ": " + describeReason(failure) + ".",
                    "Check that the disk is writable and has free space, then run the command again.",
                    failure));
  }

  private static ErrorCode classifyFailure(IOException failure) {
    if (failure instanceof AccessDeniedException) {
      return ErrorCode.ACCESS_DENIED;
    }
    return failure instanceof FileAlreadyExistsException ? ErrorCode.FAILED : ErrorCode.UNAVAILABLE;
  }

  private static String describeReason(IOException failure) {
    if (failure instanceof AccessDeniedException) {
      return "Permission denied";
    }
    if (failure instanceof FileAlreadyExistsException alreadyExists) {
      return "the file " + alreadyExists.getFile() + " already exists";
    }
    return failure instanceof FileSystemException fileSystemException
            && fileSystemException.getReason() != null
        ? fileSystemException.getReason()
        : IsomerException.describeFailure(failure);
  }
}
