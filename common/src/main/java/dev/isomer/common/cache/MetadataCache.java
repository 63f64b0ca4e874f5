package dev.isomer.common.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.spill.PrivatePermissions;
import dev.isomer.common.spill.SpillFile;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.io.Storage;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A local cache of the 64-bit keys that each metadata file contains, so that a removal opens only
 * the affected files, and of typed {@link CacheEntry entries}. A lost or unwritable cache affects
 * only performance.
 *
 * <p>A location used as a cache key must never refer to different content, even after its table is
 * deleted and recreated. If file names can recur, resolve a unique name below the location.
 */
public final class MetadataCache {
  /**
   * Part of every entry's file name. Increment it when a fix changes what is derived from a file,
   * so that entries of earlier builds are misses.
   */
  private static final String KEY_VERSION = "v2-";

  private static final Duration ENTRY_TTL = Duration.ofDays(30);
  private static final int WRITES_PER_SWEEP = 5000;
  private static final Set<StandardOpenOption> WRITE_OPTIONS =
      Set.of(
          StandardOpenOption.CREATE,
          StandardOpenOption.TRUNCATE_EXISTING,
          StandardOpenOption.WRITE);

  private final Path directory;

  public MetadataCache(Path directory) {
    this.directory = directory;
  }

  /** Records the keys of a file. */
  public void putKeys(Location file, long[] keys) {
    writeKeys(file, toSortedCopy(keys));
  }

  /**
   * Returns whether {@code file} contains any of {@code requestedKeys}. On a cache miss, {@code
   * keyScanner} lists its keys.
   */
  public boolean mayContainAny(Location file, long[] requestedKeys, Supplier<long[]> keyScanner) {
    long[] keys = readKeys(file);
    if (keys == null) {
      keys = toSortedCopy(keyScanner.get());
      writeKeys(file, keys);
    }
    for (long key : requestedKeys) {
      if (Arrays.binarySearch(keys, key) >= 0) {
        return true;
      }
    }
    return false;
  }

  /** Returns the cached keys of {@code file} in ascending order, or empty on a cache miss. */
  public Optional<long[]> getKeys(Location file) {
    return Optional.ofNullable(readKeys(file));
  }

  /**
   * Returns a cached string that is expensive to extract from a file. One value is cached per
   * {@code cacheKey}, and is valid while {@code fingerprint} is unchanged.
   */
  public String getOrComputeText(Location cacheKey, String fingerprint, Supplier<String> loader) {
    CacheEntry<String> entry = CacheEntry.ofText(cacheKey, fingerprint);
    List<String> cachedTexts = new ArrayList<>(1);
    if (readValues(entry, cachedTexts::add)) {
      return cachedTexts.get(0);
    }
    String text = loader.get();
    writeValues(entry, List.of(Split.of(List.of(text))));
    return text;
  }

  /**
   * Passes the values of {@code entry} to {@code action} in order, in bounded memory. Returns
   * false, without calling {@code action}, on a cache miss.
   */
  public <T> boolean readValues(CacheEntry<T> entry, Consumer<T> action) {
    Path path = getEntryPath(entry.key());
    CRC32 crc = new CRC32();
    try (SpillFile records = new SpillFile();
        InputStream file = Files.newInputStream(path)) {
      DataInputStream in =
          new DataInputStream(new CheckedInputStream(new BufferedInputStream(file), crc));
      byte[] fingerprint = entry.fingerprint().getBytes(UTF_8);
      if (in.readInt() != fingerprint.length
          || !Arrays.equals(in.readNBytes(fingerprint.length), fingerprint)) {
        return false;
      }
      for (int length = in.readInt(); length >= 0; length = in.readInt()) {
        records.append(in.readNBytes(length));
      }
      long expectedChecksum = crc.getValue() + 1;
      if (in.readLong() != expectedChecksum) {
        return false;
      }
      Split.drain(records.getSplits(), bytes -> action.accept(entry.codec().decodeValue(bytes)));
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Replaces the content of {@code entry}, in bounded memory. */
  public <T> void writeValues(CacheEntry<T> entry, List<Split<T>> values) {
    writeEntryFile(
        entry.key(),
        stream -> {
          DataOutputStream out = new DataOutputStream(stream);
          writeRecord(out, entry.fingerprint().getBytes(UTF_8));
          for (Split<T> split : values) {
            try (Cursor<T> cursor = split.open()) {
              for (T value = cursor.next(); value != null; value = cursor.next()) {
                writeRecord(out, entry.codec().encodeValue(value));
              }
            }
          }
          out.writeInt(-1);
        });
  }

  private static void writeRecord(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  /** Removes the entry of a deleted file. */
  public void invalidate(Location file) {
    try {
      Files.deleteIfExists(getEntryPath(file));
    } catch (IOException e) {
      // deleteExpiredEntries removes the entry later.
    }
  }

  private static long[] toSortedCopy(long[] keys) {
    long[] copy = keys.clone();
    Arrays.sort(copy);
    return copy;
  }

  private Path getEntryPath(Location file) {
    return directory.resolve(
        KEY_VERSION
            + UUID.nameUUIDFromBytes(file.toCanonical().toString().getBytes(UTF_8))
            + ".keys");
  }

  /** The checksum makes a torn or concurrent write a miss. */
  private long @Nullable [] readKeys(Location file) {
    try {
      byte[] bytes = Files.readAllBytes(getEntryPath(file));
      int length = bytes.length - Long.BYTES;
      return length >= 0 && ByteBuffer.wrap(bytes).getLong(length) == computeChecksum(bytes, length)
          ? CacheEntry.decodeLongs(ByteBuffer.wrap(bytes, 0, length))
          : null;
    } catch (IOException e) {
      return null;
    }
  }

  private void writeKeys(Location file, long[] keys) {
    writeEntryFile(file, Storage.ContentWriter.of(CacheEntry.encodeLongs(keys)));
  }

  /** Writes {@code content}, followed by its checksum. */
  private void writeEntryFile(Location file, Storage.ContentWriter content) {
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory, PrivatePermissions.DIRECTORY);
      }
      // Entries hold schemas and paths of tables that other users may not be able to read.
      try (DataOutputStream out =
          new DataOutputStream(
              new BufferedOutputStream(
                  Channels.newOutputStream(
                      Files.newByteChannel(
                          getEntryPath(file), WRITE_OPTIONS, PrivatePermissions.FILE))))) {
        CRC32 crc = new CRC32();
        content.writeTo(new CheckedOutputStream(out, crc));
        out.writeLong(crc.getValue() + 1);
      }
      if (ThreadLocalRandom.current().nextInt(WRITES_PER_SWEEP) == 0) {
        deleteExpiredEntries();
      }
    } catch (IOException e) {
      // A read-only or full cache only means scanning again.
    }
  }

  private static long computeChecksum(byte[] bytes, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, length);
    return crc.getValue() + 1;
  }

  // invalidate is never called for the files of a dropped table.
  private void deleteExpiredEntries() throws IOException {
    Instant expirationCutoff = Instant.now().minus(ENTRY_TTL);
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory, "*.keys")) {
      for (Path entry : entries) {
        if (Files.getLastModifiedTime(entry).toInstant().isBefore(expirationCutoff)) {
          Files.deleteIfExists(entry);
        }
      }
    }
  }
}
