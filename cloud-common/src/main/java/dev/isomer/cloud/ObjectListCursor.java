package dev.isomer.cloud;

import dev.isomer.cloud.ObjectStorage.ListPage;
import dev.isomer.cloud.ObjectStorage.ListRequest;
import dev.isomer.cloud.ObjectStorage.ListedKey;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage.FileEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A directory's entries, fetched a page at a time. */
final class ObjectListCursor implements Cursor<FileEntry> {
  private final ObjectStorage storage;
  private final Location directory;
  private final String prefix;
  private final String startAfter;
  private @Nullable ListRequest nextRequest;
  private Iterator<FileEntry> entries = Collections.emptyIterator();

  ObjectListCursor(ObjectStorage storage, Location directory, String startAfter, int pageSize) {
    this.storage = storage;
    this.directory = directory;
    this.prefix = directory.getKey().isEmpty() ? "" : directory.getKey() + "/";
    this.startAfter = startAfter;
    this.nextRequest =
        new ListRequest(
            directory, prefix, startAfter.isEmpty() ? null : prefix + startAfter, null, pageSize);
  }

  @Override
  public @Nullable FileEntry next() {
    while (!entries.hasNext() && nextRequest != null) {
      ListRequest request = nextRequest;
      ListPage page = storage.fetchPage(request);
      entries = toEntries(page).iterator();
      nextRequest =
          page.nextPageToken() == null || page.nextPageToken().isEmpty()
              ? null
              : new ListRequest(
                  directory, prefix, request.startKey(), page.nextPageToken(), request.pageSize());
    }
    return entries.hasNext() ? entries.next() : null;
  }

  private List<FileEntry> toEntries(ListPage page) {
    List<FileEntry> pageEntries = new ArrayList<>();
    for (ListedKey listed : page.keys()) {
      String name = listed.key().substring(prefix.length()).replace("/", "");
      // Skips the directory's own marker object, the start key on stores that include it, and
      // directories that sort after startAfter only because of their trailing slash.
      if (name.compareTo(startAfter) > 0) {
        pageEntries.add(
            new FileEntry(
                directory.resolve(name),
                listed.key().endsWith("/"),
                listed.size(),
                listed.lastModified()));
      }
    }
    pageEntries.sort(Comparator.comparing(FileEntry::location));
    return pageEntries;
  }
}
