package dev.isomer.daemon;

import dev.isomer.model.Location;
import dev.isomer.plugin.PluginRegistry;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.storage.EventSource;
import dev.isomer.spi.storage.StoragePlugin;
import dev.isomer.table.ExceptionTranslator;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;

/** Passes the files that event queues name to a listener, with one thread for each queue. */
public final class EventReceiver implements AutoCloseable {
  private static final Duration IDLE_DELAY = Duration.ofSeconds(1);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(30);
  private static final String MANAGED_SEGMENT = "/" + FormatPlugin.MANAGED_DIRECTORY + "/";

  private final List<EventSource> sources;
  private final Consumer<List<Location>> changeListener;
  private final Logger log;
  private final CountDownLatch closed = new CountDownLatch(1);

  /** Starts receiving, and takes ownership of {@code sources}. */
  EventReceiver(List<EventSource> sources, Consumer<List<Location>> changeListener, Logger log) {
    this.sources = sources;
    this.changeListener = changeListener;
    this.log = log;
    for (EventSource source : sources) {
      Thread receiverThread = new Thread(() -> receiveUntilClosed(source), "isomer-events");
      receiverThread.setDaemon(true);
      receiverThread.start();
    }
  }

  public static EventReceiver listen(
      List<String> queues, Consumer<List<Location>> changeListener, Logger log) {
    return new EventReceiver(
        queues.stream().map(queue -> findPlugin(queue).openEventSource(queue)).toList(),
        changeListener,
        log);
  }

  /** Throws IllegalArgumentException if {@code queue} is not the address of any store's queue. */
  public static StoragePlugin findPlugin(String queue) {
    Location.requireNoCredentials(queue);
    return PluginRegistry.getInstalled().getStorages().stream()
        .filter(plugin -> plugin.isQueueAddress(queue))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "'" + queue + "' is not the address of an event queue; see docs/storage.md"));
  }

  private void receiveUntilClosed(EventSource source) {
    try {
      Duration delay = Duration.ZERO;
      while (!closed.await(delay.toMillis(), TimeUnit.MILLISECONDS)) {
        delay = receiveBatch(source);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns the delay before the next batch. */
  private Duration receiveBatch(EventSource source) {
    try {
      return source.receiveBatch(this::notifyListener) ? Duration.ZERO : IDLE_DELAY;
    } catch (RuntimeException e) {
      if (closed.getCount() > 0) {
        log.atError().addKeyValue("error", ExceptionTranslator.translate(e)).log("no events");
      }
      return PollingPolicy.addJitter(RETRY_DELAY);
    }
  }

  private void notifyListener(List<Location> files) {
    changeListener.accept(
        files.stream().filter(file -> !file.toString().contains(MANAGED_SEGMENT)).toList());
  }

  @Override
  public void close() {
    closed.countDown();
    sources.forEach(EventSource::close);
  }
}
