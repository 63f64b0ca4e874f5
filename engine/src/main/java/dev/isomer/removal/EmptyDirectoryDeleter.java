package dev.isomer.removal;

import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.storage.LocalStorage;
import dev.isomer.storage.WriteRestrictedStorage;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Deletes empty directories below {@code root}, on a disk or on a hierarchical object store. */
final class EmptyDirectoryDeleter {
  private final Storage storage;
  private final Storage restrictedStorage;
  private final Location root;

  EmptyDirectoryDeleter(Storage storage, Location root, OptionValues options) {
    this.storage = storage;
    this.restrictedStorage = new WriteRestrictedStorage(storage, root, path -> true, options);
    this.root = root;
  }

  /** Returns whether {@code location} is a directory, and not a symbolic link to one. */
  boolean isDirectory(Location location) {
    return location.isLocal()
        ? Files.isDirectory(Path.of(location.toString()), LinkOption.NOFOLLOW_LINKS)
        : storage.hasDirectoryObject(location);
  }

  /** Deletes what is empty in {@code directory}, and then its empty ancestors below the root. */
  void deleteTree(Location directory) {
    deleteDescendants(directory);
    deleteWithAncestors(directory);
  }

  void deleteWithAncestors(Location directory) {
    for (Location current = directory;
        current.getRelativePath(root).isPresent();
        current = current.getParent()) {
      deleteIfEmpty(current);
    }
  }

  private void deleteDescendants(Location directory) {
    if (!isDirectory(directory)) {
      return;
    }
    storage
        .listDirectory(directory, "")
        .drain(
            entry -> {
              if (entry.isDirectory()) {
                deleteDescendants(entry.location());
                deleteIfEmpty(entry.location());
              } else if (LocalStorage.isTempFile(entry.location())) {
                restrictedStorage.deleteFile(entry.location());
              }
            });
  }

  void deleteIfEmpty(Location directory) {
    if (isDirectory(directory) && !storage.hasEntries(directory)) {
      restrictedStorage.deleteFile(directory);
    }
  }
}
