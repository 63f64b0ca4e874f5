package dev.isomer.spi.storage;

import dev.isomer.model.Location;
import java.util.List;
import java.util.function.Consumer;

/** A queue of a store's change notifications. They are hints, which can be late or lost. */
public interface EventSource extends AutoCloseable {
  /**
   * Receives one batch of messages, passes the files that they name to {@code listener}, and then
   * deletes the messages, including those that it does not understand.
   *
   * @return false if there was no message, which a queue may report without waiting for one
   * @throws IsomerException if a request fails
   */
  boolean receiveBatch(Consumer<List<Location>> listener);

  /** May be called by another thread, and then makes {@link #receiveBatch} fail. */
  @Override
  void close();
}
