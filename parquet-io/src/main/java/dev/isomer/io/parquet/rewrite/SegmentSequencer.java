package dev.isomer.io.parquet.rewrite;

import java.util.concurrent.CancellationException;

/** Gives threads exclusive use of a stream in the order of their segments' indexes. */
final class SegmentSequencer {
  private volatile int currentIndex;
  private boolean isCancelled;

  boolean isCurrent(int index) {
    return currentIndex == index;
  }

  /** Blocks until all earlier segments are complete, and throws if one of them has failed. */
  synchronized void waitUntilCurrent(int index) {
    boolean isInterrupted = false;
    while (currentIndex != index && !isCancelled) {
      try {
        wait();
      } catch (InterruptedException e) {
        // The executor acts on the interrupt after this segment.
        isInterrupted = true;
      }
    }
    if (isInterrupted) {
      Thread.currentThread().interrupt();
    }
    if (isCancelled) {
      throw new CancellationException();
    }
  }

  synchronized void completeSegment(int index) {
    currentIndex = index + 1;
    notifyAll();
  }

  /** Releases the waiting threads after a failure. */
  synchronized void cancelSegments() {
    isCancelled = true;
    notifyAll();
  }
}
