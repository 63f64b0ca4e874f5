package dev.isomer.daemon;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Reports new files in the commit directories of local tables. It only shortens the time to the
 * next poll: a directory that cannot be watched, or that another host writes, reports nothing.
 */
final class CommitDirectoryWatcher implements AutoCloseable {
  /** Its methods must not block. */
  interface Listener {
    void onFileWritten();

    /** Files that were written before this call may not have been reported. */
    void onWatchStarted();
  }

  private final Callable<WatchService> serviceFactory;
  private final Logger log;

  /** Registration accesses the volume, so a hung one must block only this thread, and no sync. */
  private final ExecutorService registrationExecutor =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          CommitDirectoryWatcher::createThread,
          new ThreadPoolExecutor.DiscardPolicy());

  private final Map<Listener, Set<WatchKey>> keysByListener = new HashMap<>();
  private final Map<WatchKey, Set<Listener>> listenersByKey = new ConcurrentHashMap<>();
  private @Nullable WatchService service;
  private boolean hasLoggedFailure;

  /** {@code serviceFactory} is called when the first directory is watched. */
  CommitDirectoryWatcher(Callable<WatchService> serviceFactory, Logger log) {
    this.serviceFactory = serviceFactory;
    this.log = log;
  }

  private static Thread createThread(Runnable action) {
    Thread thread = new Thread(action, "isomer-file-events");
    thread.setDaemon(true);
    return thread;
  }

  /**
   * Replaces the directories of {@code listener}, asynchronously. A watch follows an inode, so the
   * caller repeats this whenever a directory may have been created or replaced.
   */
  void setDirectories(Listener listener, List<Location> directories) {
    registrationExecutor.execute(() -> registerDirectories(listener, directories));
  }

  private void registerDirectories(Listener listener, List<Location> directories) {
    Set<WatchKey> keys = new HashSet<>();
    for (Location directory : directories) {
      try {
        if (directory.isLocal() && Files.isDirectory(Path.of(directory.toString()))) {
          keys.add(
              Path.of(directory.toString())
                  .register(
                      getOrStartService(),
                      StandardWatchEventKinds.ENTRY_CREATE,
                      StandardWatchEventKinds.ENTRY_MODIFY));
        }
      } catch (Exception e) {
        logFirstFailure(directory, e);
      }
    }
    Set<WatchKey> previousKeys = keysByListener.getOrDefault(listener, Set.of());
    keysByListener.compute(listener, (key, value) -> keys.isEmpty() ? null : Set.copyOf(keys));
    for (WatchKey key : keys) {
      listenersByKey.computeIfAbsent(key, unused -> ConcurrentHashMap.newKeySet(1)).add(listener);
    }
    for (WatchKey key : previousKeys) {
      Set<Listener> listeners = listenersByKey.getOrDefault(key, Set.of());
      if (!keys.contains(key) && listeners.remove(listener) && listeners.isEmpty()) {
        listenersByKey.remove(key);
        key.cancel();
      }
    }
    if (!previousKeys.containsAll(keys)) {
      listener.onWatchStarted();
    }
  }

  private WatchService getOrStartService() throws Exception {
    if (service == null) {
      WatchService newService = serviceFactory.call();
      service = newService;
      createThread(() -> dispatchEvents(newService)).start();
    }
    return service;
  }

  private void logFirstFailure(Location directory, Exception failure) {
    if (!hasLoggedFailure) {
      hasLoggedFailure = true;
      log.atWarn()
          .addKeyValue("directory", directory)
          .addKeyValue("error", IsomerException.describeFailure(failure))
          .addKeyValue("remedy", "Raise fs.inotify.max_user_watches or max_user_instances.")
          .log("no file notifications, so only polls find commits");
    }
  }

  private void dispatchEvents(WatchService watchService) {
    try {
      while (true) {
        WatchKey key = watchService.take();
        boolean mayHaveCommit =
            key.pollEvents().stream().anyMatch(event -> mayBeCommit((Path) key.watchable(), event));
        // An invalid key means that the directory was deleted.
        if (!key.reset() || mayHaveCommit) {
          listenersByKey.getOrDefault(key, Set.of()).forEach(Listener::onFileWritten);
        }
      }
    } catch (ClosedWatchServiceException | InterruptedException ignored) {
      // The daemon is stopping.
    }
  }

  /**
   * An event without a name is an overflow. An empty file is still being written, and would be read
   * as corrupt; its content causes another event.
   */
  private static boolean mayBeCommit(Path directory, WatchEvent<?> event) {
    return !(event.context() instanceof Path name)
        || (!name.toString().startsWith(".") && directory.resolve(name).toFile().length() > 0);
  }

  @Override
  public void close() {
    registrationExecutor.execute(this::closeService);
    registrationExecutor.shutdown();
  }

  private void closeService() {
    try {
      if (service != null) {
        service.close();
      }
    } catch (IOException ignored) {
      // The process releases the watches when it exits.
    }
  }
}
