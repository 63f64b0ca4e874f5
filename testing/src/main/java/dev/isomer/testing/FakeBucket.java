package dev.isomer.testing;

import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The objects of a fake server, with their content in a {@link Storage} below {@code root}. */
public final class FakeBucket {
  record StoredObject(
      String key, long size, long generation, Instant created, Map<String, String> metadata) {}

  /** {@code keys} holds objects and common prefixes; {@code nextKey} is null on the last page. */
  record Page(List<String> keys, String nextKey) {}

  private final Storage storage;
  private final Location root;
  private final Map<String, StoredObject> writtenObjects = new HashMap<>();
  private long lastGeneration = 1;

  public FakeBucket() {
    this(new MemoryStorage(), Location.of("/bucket"));
  }

  public FakeBucket(Storage storage, Location root) {
    this.storage = storage;
    this.root = root;
  }

  /** A file that was put in the storage directly has generation 1 and no metadata. */
  synchronized Optional<StoredObject> findObject(String key) {
    return storage
        .stat(root.resolve(key))
        .map(
            file -> {
              StoredObject written = writtenObjects.get(key);
              return written != null && written.size() == file.size()
                  ? written
                  : new StoredObject(key, file.size(), 1, file.lastModified(), Map.of());
            });
  }

  synchronized byte[] readBytes(String key, long offset, long length) {
    return storage.readRange(root.resolve(key), offset, Math.toIntExact(length));
  }

  synchronized StoredObject putObject(String key, byte[] content, Map<String, String> metadata) {
    storage.replaceFile(root.resolve(key), Storage.ContentWriter.of(content));
    StoredObject object =
        new StoredObject(key, content.length, ++lastGeneration, Instant.now(), metadata);
    writtenObjects.put(key, object);
    return object;
  }

  synchronized void deleteObject(String key) {
    storage.deleteFile(root.resolve(key));
    writtenObjects.remove(key);
  }

  /** Returns the keys that start with {@code prefix}, in no particular order. */
  synchronized List<String> listKeys(String prefix, boolean isDelimited) {
    String directory = prefix.substring(0, prefix.lastIndexOf('/') + 1);
    List<String> keys = new ArrayList<>();
    storage
        .listDirectory(root.resolve(directory), "")
        .drain(
            entry -> {
              String key = directory + entry.location().getName();
              if (!key.startsWith(prefix)) {
                return;
              }
              if (!entry.isDirectory()) {
                keys.add(key);
              }
              if (entry.isDirectory() || storage.hasEntries(entry.location())) {
                keys.addAll(isDelimited ? List.of(key + "/") : listKeys(key + "/", false));
              }
            });
    return keys;
  }

  /** Returns the first {@code pageSize} of {@code keys} from {@code startKey}, inclusive. */
  static Page selectPage(
      Stream<String> keys, Comparator<String> order, String startKey, int pageSize) {
    List<String> sortedKeys =
        keys.filter(key -> order.compare(key, startKey) >= 0).distinct().sorted(order).toList();
    return sortedKeys.size() > pageSize
        ? new Page(sortedKeys.subList(0, pageSize), sortedKeys.get(pageSize))
        : new Page(sortedKeys, null);
  }
}
