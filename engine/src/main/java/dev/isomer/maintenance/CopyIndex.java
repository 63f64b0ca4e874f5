package dev.isomer.maintenance;

import dev.isomer.common.cache.CacheEntry;
import dev.isomer.common.spill.SpillBuckets;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.file.FileKey;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The live and retired copies of one target, with their originals. It is a log of events in spill
 * buckets, replayed one bucket at a time, so the heap never holds all copies.
 */
final class CopyIndex implements AutoCloseable {
  /**
   * A copy and its state.
   *
   * @param original empty if the copy was not made from a known file
   * @param retiredAt only versions from before this time list the copy; empty if it is live
   * @param sizeInBytes what it counts against the copy limit
   */
  record Copy(
      Location location,
      Optional<Location> original,
      Optional<Instant> retiredAt,
      long sizeInBytes) {}

  static final CacheEntry.Codec<Copy> CODEC =
      new CacheEntry.Codec<>() {
        @Override
        public byte[] encodeValue(Copy copy) {
          return writeCopy(new BinaryRecordWriter(256), copy).toByteArray();
        }

        @Override
        public Copy decodeValue(byte[] bytes) {
          return readCopy(new BinaryRecordReader(bytes));
        }
      };

  /** Each event's fields are encoded as a {@link Copy}. */
  private enum EventType {
    ADD_COPY,
    CHANGE_FILE,
    WRITE_COPY,
    REMOVE_COPY
  }

  private final SpillBuckets events = new SpillBuckets();

  /** Null if it must be computed by a replay. */
  private @Nullable Boolean hasRetiredCopies = false;

  void addCopy(Copy copy) {
    addEvent(EventType.ADD_COPY, copy);
    if (copy.retiredAt().isPresent()) {
      hasRetiredCopies = true;
    }
  }

  /**
   * Retires the live copy of {@code file}, if there is one.
   *
   * @param original that of the copy that {@link #addWrittenCopy} adds next for {@code file}
   * @param sizeInBytes that of the same copy
   */
  void recordFileChange(
      Location file, Optional<Location> original, long sizeInBytes, Instant time) {
    addEvent(EventType.CHANGE_FILE, new Copy(file, original, Optional.of(time), sizeInBytes));
    if (Boolean.FALSE.equals(hasRetiredCopies)) {
      hasRetiredCopies = null;
    }
  }

  /** Adds a live copy of a file that was passed to {@link #recordFileChange}. */
  void addWrittenCopy(Location copy) {
    addEvent(EventType.WRITE_COPY, new Copy(copy, Optional.empty(), Optional.empty(), 0));
  }

  void removeRetiredCopy(Location copy) {
    addEvent(EventType.REMOVE_COPY, new Copy(copy, Optional.empty(), Optional.empty(), 0));
    hasRetiredCopies = null;
  }

  private void addEvent(EventType type, Copy copy) {
    events.add(
        FileKey.of(copy.location()).high(),
        writeCopy(new BinaryRecordWriter(256).writeString(type.name()), copy).toByteArray());
  }

  boolean hasRetiredCopies() {
    if (hasRetiredCopies == null) {
      hasRetiredCopies =
          events.getBuckets().stream()
              .flatMap(bucket -> replayEvents(bucket).stream())
              .anyMatch(copy -> copy.retiredAt().isPresent());
    }
    return hasRetiredCopies;
  }

  /**
   * Returns all copies. Those with one key are in one split. Opening a split replays its bucket.
   */
  List<Split<Copy>> listCopies() {
    return events.getBuckets().stream()
        .<Split<Copy>>map(bucket -> () -> Cursor.of(replayEvents(bucket)))
        .toList();
  }

  private static List<Copy> replayEvents(Split<byte[]> bucket) {
    Map<FileKey, Copy> liveCopies = new HashMap<>();
    Map<Location, Copy> retiredCopies = new HashMap<>();
    Map<FileKey, Copy> lastChanges = new HashMap<>();
    bucket
        .open()
        .map(BinaryRecordReader::new)
        .drain(
            in -> {
              EventType type = EventType.valueOf(in.readString());
              Copy event = readCopy(in);
              FileKey key = FileKey.of(event.location());
              switch (type) {
                case ADD_COPY -> {
                  if (event.retiredAt().isPresent()) {
                    retiredCopies.put(event.location(), event);
                  } else {
                    liveCopies.put(key, event);
                  }
                }
                case CHANGE_FILE -> {
                  lastChanges.put(key, event);
                  Copy live = liveCopies.remove(key);
                  if (live != null) {
                    retiredCopies.put(
                        live.location(),
                        new Copy(
                            live.location(),
                            live.original(),
                            event.retiredAt(),
                            live.sizeInBytes()));
                  }
                }
                case WRITE_COPY -> {
                  Copy change = lastChanges.getOrDefault(key, event);
                  liveCopies.put(
                      key,
                      new Copy(
                          event.location(),
                          change.original(),
                          Optional.empty(),
                          change.sizeInBytes()));
                }
                case REMOVE_COPY -> retiredCopies.remove(event.location());
              }
            });
    return Stream.concat(liveCopies.values().stream(), retiredCopies.values().stream()).toList();
  }

  private static BinaryRecordWriter writeCopy(BinaryRecordWriter out, Copy copy) {
    out.writeString(copy.location().toString())
        .writeString(copy.original().map(Location::toString).orElse(""))
        .writeVarLong(copy.sizeInBytes());
    copy.retiredAt().ifPresent(time -> out.writeVarLong(time.toEpochMilli()));
    return out;
  }

  private static Copy readCopy(BinaryRecordReader in) {
    Location location = Location.of(in.readString());
    Optional<Location> original =
        Optional.of(in.readString()).filter(text -> !text.isEmpty()).map(Location::of);
    long sizeInBytes = in.readVarLong();
    return new Copy(
        location,
        original,
        in.hasRemaining() ? Optional.of(Instant.ofEpochMilli(in.readVarLong())) : Optional.empty(),
        sizeInBytes);
  }

  @Override
  public void close() {
    events.close();
  }
}
