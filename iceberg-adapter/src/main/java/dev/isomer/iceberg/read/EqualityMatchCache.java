package dev.isomer.iceberg.read;

import dev.isomer.common.cache.CacheEntry;
import dev.isomer.common.cache.MetadataCache;
import dev.isomer.iceberg.read.EqualityKeyMatcher.KeyFile;
import dev.isomer.iceberg.read.EqualityKeyMatcher.KeyGroup;
import dev.isomer.model.Split;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.model.schema.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The cached positions that one group of equality deletes removes from one data file, so that a
 * later commit matches only its new delete files.
 */
final class EqualityMatchCache {
  /**
   * The positions that a set of delete files removes.
   *
   * @param digest identifies that set, in which the highest sequence number is {@code maxSequence}
   */
  private record Match(long maxSequence, long digest, Optional<DeletedRows> rows) {}

  private static final CacheEntry.Codec<Match> CODEC =
      new CacheEntry.Codec<>() {
        @Override
        public byte[] encodeValue(Match match) {
          BinaryRecordWriter out =
              new BinaryRecordWriter(64)
                  .writeVarLong(match.maxSequence())
                  .writeVarLong(match.digest());
          match
              .rows()
              .ifPresent(
                  rows ->
                      out.writeVarLong(rows.getCardinality())
                          .writeBytes(rows.getSerializedBitmap()));
          return out.toByteArray();
        }

        @Override
        public Match decodeValue(byte[] bytes) {
          BinaryRecordReader in = new BinaryRecordReader(bytes);
          return new Match(
              in.readVarLong(),
              in.readVarLong(),
              in.hasRemaining()
                  ? Optional.of(new DeletedRows(in.readVarLong(), in.readBytes()))
                  : Optional.empty());
        }
      };

  private final MetadataCache cache;
  private final CacheEntry<Match> entry;

  EqualityMatchCache(
      ManifestScanner scanner, ScannedFile dataFile, KeyGroup keyGroup, TableDefinition keys) {
    this.cache = scanner.metadataCache();
    this.entry =
        new CacheEntry<>(
            dataFile
                .file()
                .getLocation()
                .resolve("equality-" + keyGroup.scope().specId() + "-" + keyGroup.fieldIds()),
            List.of(
                    scanner.metadata().uuid(),
                    dataFile.sequenceNumber(),
                    dataFile.file().sizeInBytes(),
                    keys.getColumns(),
                    keys.rules())
                .toString(),
            CODEC);
  }

  /**
   * Adds the cached positions to {@code positions}, if they are those of the oldest of {@code
   * deletes}, and returns the delete files that remain to be matched.
   */
  List<KeyFile> loadPositions(List<KeyFile> deletes, Roaring64NavigableMap positions) {
    List<Match> matches = new ArrayList<>(1);
    if (!cache.readValues(entry, matches::add)) {
      return deletes;
    }
    Match match = matches.get(0);
    if (computeDigest(deletes, match.maxSequence()) != match.digest()) {
      return deletes;
    }
    match.rows().ifPresent(rows -> positions.or(rows.toBitmap()));
    return deletes.stream().filter(file -> file.getSequenceNumber() > match.maxSequence()).toList();
  }

  /** Records that {@code deletes} remove exactly {@code positions}. */
  void storePositions(List<KeyFile> deletes, Roaring64NavigableMap positions) {
    long maxSequence = deletes.stream().mapToLong(KeyFile::getSequenceNumber).max().orElseThrow();
    Match match =
        new Match(maxSequence, computeDigest(deletes, maxSequence), DeletedRows.of(positions));
    cache.writeValues(entry, List.of(Split.of(List.of(match))));
  }

  /** A sum, since the order of {@code deletes} is arbitrary. */
  private static long computeDigest(List<KeyFile> deletes, long maxSequence) {
    return deletes.stream()
        .filter(file -> file.getSequenceNumber() <= maxSequence)
        .mapToLong(
            file -> ScannedFile.computeKey(file.getSequenceNumber() + " " + file.getLocation()))
        .sum();
  }
}
