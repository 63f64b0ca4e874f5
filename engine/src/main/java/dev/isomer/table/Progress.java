package dev.isomer.table;

import static java.util.Objects.requireNonNull;

import dev.isomer.model.commit.CommitInfo;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;

/** Receives progress reports for long-running work. Implementations must be thread-safe. */
public interface Progress {
  Progress NONE = (activity, totalCount) -> fileCount -> {};

  /** Stands for a total that is not known in advance. */
  long UNKNOWN = -1;

  /** Starts a phase, such as "reading footers", and returns a counter for its completed files. */
  LongConsumer start(String activity, long totalCount);

  /**
   * Starts a phase that is measured in bytes, and returns a counter for them. {@code
   * estimatedBytes} may be exceeded, or {@link #UNKNOWN}.
   */
  default LongConsumer startTransfer(String activity, long estimatedBytes) {
    LongConsumer fileCounter = start(activity, UNKNOWN);
    return byteCount -> fileCounter.accept(0);
  }

  /** Returns a counter of merged log bytes, whose phase starts with its first call. */
  default LongConsumer trackMerges() {
    AtomicReference<LongConsumer> counter = new AtomicReference<>();
    return byteCount -> {
      if (counter.get() == null) {
        counter.compareAndSet(null, startTransfer("merging logs", UNKNOWN));
      }
      requireNonNull(counter.get()).accept(byteCount);
    };
  }

  /**
   * Called, possibly repeatedly, once a sync is found to be large. It may throw to defer the sync.
   */
  default void startHeavyWork() {}

  /** Called before the files of a source commit that follows a target's version are read. */
  default void startCommit(CommitInfo commit) {}
}
