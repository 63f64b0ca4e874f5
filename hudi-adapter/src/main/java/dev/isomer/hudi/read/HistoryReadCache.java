package dev.isomer.hudi.read;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.hudi.table.TimelineFile;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.storage.ForwardingStorage;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Caches a table's directory listings and metadata files, for commands that open each of its
 * versions. Entries are valid while the timeline is unchanged, since every change to the table adds
 * a file to it. Beyond {@link #MAX_BYTES}, requests are forwarded. Thread-safe.
 */
final class HistoryReadCache extends ForwardingStorage {
  private static final long MAX_BYTES = 8 << 20;
  private static final int BYTES_PER_ENTRY = 400;

  private record RequestKey(String method, Location location, long offset, int length) {}

  private final Storage storage;
  private final Location metaDirectory;
  private final Location timelineDirectory;
  private final Map<RequestKey, Object> responses = new ConcurrentHashMap<>();
  private final AtomicLong usedBytes = new AtomicLong();
  private volatile Optional<List<FileEntry>> timeline = Optional.empty();
  // Readers list the timeline again to detect a clean during their other requests.
  private volatile boolean isTimelineStale = true;

  HistoryReadCache(Storage storage, Location metaDirectory, Location timelineDirectory) {
    this.timelineDirectory = timelineDirectory;
    this.storage = storage;
    this.metaDirectory = metaDirectory;
  }

  /** Reads the latest completed writes concurrently, up to half of {@link #MAX_BYTES}. */
  void loadWrites(ParallelExecutor executor) {
    List<TimelineFile> files = TimelineFile.listTimeline(this, timelineDirectory);
    List<Location> writes = new ArrayList<>();
    long byteCount = 0;
    for (int i = files.size() - 1; i >= 0; i--) {
      byteCount += files.get(i).isCompletedWrite() ? files.get(i).entry().size() : 0;
      if (files.get(i).isCompletedWrite() && byteCount <= MAX_BYTES / 2) {
        writes.add(files.get(i).entry().location());
      }
    }
    executor.forEach(writes, getReadConcurrency(timelineDirectory), this::loadFile);
  }

  private void loadFile(Location file) {
    try {
      readAllBytes(file);
    } catch (MissingFileException e) {
      // The write was archived or rolled back, which the reader that needs it reports.
    }
  }

  /** Makes the next listing of the timeline a request. */
  void expireTimeline() {
    isTimelineStale = true;
  }

  @Override
  protected Storage getDelegate(Location location) {
    return storage;
  }

  @Override
  protected void onRequest(RequestType request, Location location) {
    if (request == RequestType.LIST) {
      isTimelineStale = true;
    }
  }

  @Override
  public Cursor<FileEntry> listDirectory(Location directory, String startAfter) {
    if (!startAfter.isEmpty()) {
      return super.listDirectory(directory, startAfter);
    } else if (timelineDirectory.equals(directory)) {
      return Cursor.of(listTimeline(directory));
    }
    RequestKey key = new RequestKey("list", directory, 0, 0);
    Optional<List<FileEntry>> cached = findResponse(key);
    if (cached.isPresent()) {
      return Cursor.of(cached.get());
    }
    Cursor<FileEntry> listing = super.listDirectory(directory, "");
    List<FileEntry> entries = new ArrayList<>();
    return new Cursor<>() {
      @Override
      public @Nullable FileEntry next() {
        FileEntry entry = listing.next();
        if (entry == null) {
          putResponse(key, entries, (long) BYTES_PER_ENTRY * entries.size());
        } else if (entries.size() <= MAX_BYTES / BYTES_PER_ENTRY) {
          entries.add(entry);
        }
        return entry;
      }

      @Override
      public void close() {
        listing.close();
      }
    };
  }

  private synchronized List<FileEntry> listTimeline(Location directory) {
    if (isTimelineStale || timeline.isEmpty()) {
      isTimelineStale = false;
      Optional<List<FileEntry>> previous = timeline;
      timeline = Optional.empty();
      List<FileEntry> entries = new ArrayList<>();
      storage.listDirectory(directory, "").drain(entries::add);
      timeline = Optional.of(entries);
      if (!timeline.equals(previous)) {
        responses.clear();
        usedBytes.set(0);
      }
    }
    return timeline.orElseThrow();
  }

  @Override
  public Optional<FileEntry> stat(Location file) {
    return findSiblings(file)
        .map(siblings -> findEntry(siblings, file, false))
        .orElseGet(() -> readMetadata("stat", file, 0, 0, () -> super.stat(file), entry -> 0));
  }

  @Override
  public boolean hasEntries(Location directory) {
    boolean isAbsent =
        findSiblings(directory)
            .filter(siblings -> findEntry(siblings, directory, true).isEmpty())
            .isPresent();
    return !isAbsent
        && readMetadata("probe", directory, 0, 0, () -> storage.hasEntries(directory), found -> 0);
  }

  /** Returns the cached listing of the parent of {@code location}. */
  private Optional<List<FileEntry>> findSiblings(Location location) {
    return timelineDirectory.equals(location.getParent())
        ? timeline
        : findResponse(new RequestKey("list", location.getParent(), 0, 0));
  }

  private static Optional<FileEntry> findEntry(
      List<FileEntry> entries, Location location, boolean isDirectory) {
    return entries.stream()
        .filter(entry -> entry.isDirectory() == isDirectory && entry.location().equals(location))
        .findFirst();
  }

  @Override
  public InputStream openStream(Location file, long offset) {
    boolean isSmallMetadataFile =
        isMetadata(file)
            && findSiblings(file)
                .flatMap(siblings -> findEntry(siblings, file, false))
                .map(entry -> entry.size() <= MAX_BYTES)
                .orElse(file.getName().endsWith(".properties"));
    return isSmallMetadataFile && offset == 0
        ? new ByteArrayInputStream(readAllBytes(file))
        : super.openStream(file, offset);
  }

  @Override
  public byte[] readAllBytes(Location file) {
    return readMetadata("all", file, 0, 0, () -> super.readAllBytes(file), bytes -> bytes.length);
  }

  @Override
  public byte[] readRange(Location file, long offset, int length) {
    return readMetadata(
        "range",
        file,
        offset,
        length,
        () -> super.readRange(file, offset, length),
        unused -> length);
  }

  @Override
  public TailBytes readTail(Location file, int length) {
    TailBytes tail =
        readMetadata(
            "tail",
            file,
            0,
            length,
            () -> super.readTail(file, length),
            response -> response.bytes().capacity());
    return new TailBytes(tail.bytes().duplicate(), tail.fileSize());
  }

  private boolean isMetadata(Location location) {
    return location.getRelativePath(metaDirectory).isPresent();
  }

  private <T> T readMetadata(
      String method,
      Location location,
      long offset,
      int length,
      Supplier<T> request,
      ToLongFunction<T> sizeEstimator) {
    if (!isMetadata(location)) {
      return request.get();
    }
    RequestKey key = new RequestKey(method, location, offset, length);
    return this.<T>findResponse(key)
        .orElseGet(
            () -> {
              T response = request.get();
              putResponse(key, response, sizeEstimator.applyAsLong(response));
              return response;
            });
  }

  @SuppressWarnings("unchecked") // The key's method determines the type.
  private <T> Optional<T> findResponse(RequestKey key) {
    return Optional.ofNullable((T) responses.get(key));
  }

  private void putResponse(RequestKey key, Object response, long sizeInBytes) {
    long cost = sizeInBytes + BYTES_PER_ENTRY;
    if (usedBytes.addAndGet(cost) > MAX_BYTES || responses.putIfAbsent(key, response) != null) {
      usedBytes.addAndGet(-cost);
    }
  }
}
