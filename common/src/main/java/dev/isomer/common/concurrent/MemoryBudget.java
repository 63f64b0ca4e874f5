package dev.isomer.common.concurrent;

import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * Shares half of the heap among all threads, of all tables, that read or write rows. Large
 * reservations together take at most three quarters of it, so that they never block small ones.
 */
public final class MemoryBudget {
  private static final int MEBIBYTE_BITS = 20;
  private static final int MIN_MIB_PER_TASK = 4;
  private static final int MAX_SMALL_MIB = 8;
  // A large file is held a row group at a time: one being read, and one being written.
  private static final long MAX_BYTES_PER_FILE = 256L << MEBIBYTE_BITS;

  private final int totalMib;
  private final int maxLargeMib;
  private final Semaphore availableMib;
  private final Semaphore availableLargeMib;

  MemoryBudget() {
    this(Runtime.getRuntime().maxMemory() / 2);
  }

  MemoryBudget(long totalBytes) {
    totalMib = (int) Math.min(totalBytes >> MEBIBYTE_BITS, Integer.MAX_VALUE);
    maxLargeMib = totalMib - totalMib / 4;
    availableMib = new Semaphore(totalMib);
    availableLargeMib = new Semaphore(maxLargeMib);
  }

  /** Returns the most that one task can reserve. */
  public long getMaxReservationBytes() {
    return (long) (maxLargeMib - MIN_MIB_PER_TASK) << MEBIBYTE_BITS;
  }

  /** Estimates the heap that reading and writing the rows of a file takes. */
  public static long estimateRowHeapBytes(long fileSizeInBytes) {
    return Math.min(3 * fileSizeInBytes, MAX_BYTES_PER_FILE);
  }

  /**
   * Reserves memory for a file of {@code fileSizeInBytes}, blocking until it is available, and runs
   * {@code task}. Calls must not nest.
   */
  public <T> T runWithReservation(long fileSizeInBytes, Supplier<T> task) {
    return computeWithHeapBytes(estimateRowHeapBytes(fileSizeInBytes), task);
  }

  /**
   * Reserves {@code heapBytes}, blocking until they are available, and runs {@code task}. A task
   * that exceeds the share of large reservations takes all of it. Calls must not nest.
   */
  public void runWithHeapBytes(long heapBytes, Runnable task) {
    computeWithHeapBytes(
        heapBytes,
        () -> {
          task.run();
          return true;
        });
  }

  /**
   * Like {@link #runWithHeapBytes}.
   *
   * @return false, without running {@code task}, if {@code heapBytes} exceeds the entire budget
   */
  public boolean tryRunWithHeapBytes(long heapBytes, Runnable task) {
    boolean fitsBudget = heapBytes >> MEBIBYTE_BITS <= totalMib;
    if (fitsBudget) {
      runWithHeapBytes(heapBytes, task);
    }
    return fitsBudget;
  }

  /** Like {@link #runWithHeapBytes}, for a task with a result. */
  public <T> T computeWithHeapBytes(long heapBytes, Supplier<T> task) {
    int reservedMib = (int) Math.min(MIN_MIB_PER_TASK + (heapBytes >> MEBIBYTE_BITS), maxLargeMib);
    int largeMib = reservedMib > MAX_SMALL_MIB ? reservedMib : 0;
    availableLargeMib.acquireUninterruptibly(largeMib);
    availableMib.acquireUninterruptibly(reservedMib);
    try {
      return task.get();
    } finally {
      availableMib.release(reservedMib);
      availableLargeMib.release(largeMib);
    }
  }
}
