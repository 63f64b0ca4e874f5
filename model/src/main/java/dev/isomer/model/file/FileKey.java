package dev.isomer.model.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.model.Location;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a source file in a target, whether the target lists the file itself or a replacement
 * file. It is a 128-bit hash of the source file's location.
 */
public record FileKey(long high, long low) {
  // Looking up the algorithm costs as much as hashing a path.
  private static final ThreadLocal<MessageDigest> MD5 =
      ThreadLocal.withInitial(FileKey::createDigest);

  /**
   * The key of a source file, or of the source file that a replacement file stands in for. A source
   * file that is named like a replacement file has the key in its name, as do its own replacement
   * files, so equal keys do not imply that one file is a copy of the other: compare the locations.
   */
  public static FileKey of(Location file) {
    Optional<ReplacementFileName> replacementName = ReplacementFileName.parse(file);
    return replacementName.isPresent() ? replacementName.get().sourceKey() : hashLocation(file);
  }

  /** The bits of {@link java.util.UUID#nameUUIDFromBytes}, which replacement file names store. */
  private static FileKey hashLocation(Location file) {
    ByteBuffer hash =
        ByteBuffer.wrap(MD5.get().digest(file.toCanonical().toString().getBytes(UTF_8)));
    return new FileKey(
        (hash.getLong() & ~0xF000L) | 0x3000L, (hash.getLong() & (-1L >>> 2)) | Long.MIN_VALUE);
  }

  private static MessageDigest createDigest() {
    try {
      return MessageDigest.getInstance("MD5");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("This JDK has no MD5", e);
    }
  }

  // Keys are looked up once per file, and the generated methods are slow under C1.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FileKey that && high == that.high && low == that.low;
  }

  @Override
  public int hashCode() {
    return (int) low;
  }
}
