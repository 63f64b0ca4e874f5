package dev.isomer.model.file;

import dev.isomer.model.Location;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name of a Parquet file that Isomer wrote to replace a source file in one target. The name
 * encodes both components, so no other record of the file is needed.
 *
 * @param deletedRowsFingerprint the {@link DeletedRows#computeFingerprint} of the rows that the
 *     file omits; zero if none
 */
public record ReplacementFileName(FileKey sourceKey, long deletedRowsFingerprint) {
  private static final String PREFIX = "isomer-";
  private static final Pattern NAME_PATTERN =
      Pattern.compile(
          PREFIX
              + "([0-9a-f]{16})([0-9a-f]{16})-([0-9a-f]{16})-[0-9a-f]{16}\\.parquet(?:\\.copy)?");

  /**
   * Empty for a file that is not named like a replacement file. The name alone does not prove that
   * a file is one: after a cutover, the former target's replacement files are data files of a
   * source.
   */
  public static Optional<ReplacementFileName> parse(Location file) {
    if (!file.hasNamePrefix(PREFIX)) {
      return Optional.empty();
    }
    Matcher matcher = NAME_PATTERN.matcher(file.getName());
    if (!matcher.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new ReplacementFileName(
            new FileKey(
                HexFormat.fromHexDigitsToLong(matcher.group(1)),
                HexFormat.fromHexDigitsToLong(matcher.group(2))),
            HexFormat.fromHexDigitsToLong(matcher.group(3))));
  }

  /** Returns a unique name, so that cleanup by a concurrent sync cannot delete this file. */
  public String newFileName() {
    return buildFileName(".parquet");
  }

  /**
   * Like {@link #newFileName}, with a suffix that a {@code *.parquet} glob does not match. Hudi's
   * readers still find {@code .parquet} in the name.
   */
  public String createGlobSafeFileName() {
    return buildFileName(".parquet.copy");
  }

  private String buildFileName(String suffix) {
    HexFormat hex = HexFormat.of();
    return PREFIX
        + hex.toHexDigits(sourceKey.high())
        + hex.toHexDigits(sourceKey.low())
        + "-"
        + hex.toHexDigits(deletedRowsFingerprint)
        + "-"
        + hex.toHexDigits(UUID.randomUUID().getLeastSignificantBits())
        + suffix;
  }
}
