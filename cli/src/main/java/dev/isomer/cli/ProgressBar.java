package dev.isomer.cli;

import dev.isomer.spi.option.ByteSize;
import dev.isomer.table.Progress;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/**
 * Shows progress on standard error: a bar on a terminal, otherwise a periodic log line. For one
 * table it counts files or bytes; for several, it counts tables and estimates the remaining time.
 */
final class ProgressBar implements Progress, AutoCloseable {
  private static final int BAR_WIDTH = 24;
  private static final int INDETERMINATE_WIDTH = 4;
  private static final Duration INITIAL_DELAY = Duration.ofSeconds(1);
  private static final Duration REDRAW_INTERVAL = Duration.ofMillis(150);
  private static final Duration LOG_INTERVAL = Duration.ofSeconds(10);
  private static final String CLEAR_LINE = "\r\u001b[K";

  private record Phase(
      String activity, boolean countsBytes, long totalCount, AtomicLong completedCount) {
    String formatCounts(long count) {
      if (countsBytes) {
        return ByteSize.format(count)
            + (totalCount > 0 ? " of about " + ByteSize.format(totalCount) : "");
      }
      return totalCount > 0
          ? count + " of " + totalCount + " files"
          : ConsoleText.formatCount(count, "file");
    }
  }

  private final PrintWriter err;
  private final int tableCount;
  private final boolean isTerminal;
  private final long startNanos = System.nanoTime();
  private final CountDownLatch finished = new CountDownLatch(1);
  private volatile Phase phase = new Phase("opening", false, UNKNOWN, new AtomicLong());
  private int completedTableCount;
  private int frameIndex;
  private boolean isVisible;

  ProgressBar(PrintWriter err, int tableCount, boolean isTerminal) {
    this.err = err;
    this.tableCount = tableCount;
    this.isTerminal = isTerminal;
    Thread renderThread = new Thread(this::runRenderLoop, "isomer-progress");
    renderThread.setDaemon(true);
    renderThread.start();
  }

  @Override
  public LongConsumer start(String activity, long totalCount) {
    return startPhase(new Phase(activity, false, totalCount, new AtomicLong()));
  }

  @Override
  public LongConsumer startTransfer(String activity, long estimatedBytes) {
    return startPhase(new Phase(activity, true, estimatedBytes, new AtomicLong()));
  }

  private LongConsumer startPhase(Phase newPhase) {
    phase = newPhase;
    return count -> {
      newPhase.completedCount.addAndGet(count);
      phase = newPhase;
    };
  }

  /** Counts a completed table, clears the bar and runs {@code printResult}. */
  synchronized void finishTable(Runnable printResult) {
    completedTableCount++;
    clearLine();
    printResult.run();
  }

  private void runRenderLoop() {
    try {
      Duration delay = isTerminal ? INITIAL_DELAY : LOG_INTERVAL;
      while (!finished.await(delay.toMillis(), TimeUnit.MILLISECONDS)) {
        renderFrame();
        delay = isTerminal ? REDRAW_INTERVAL : LOG_INTERVAL;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void renderFrame() {
    if (finished.getCount() == 0) {
      return;
    }
    Phase currentPhase = phase;
    long completedCount = tableCount > 1 ? completedTableCount : currentPhase.completedCount.get();
    long totalCount = tableCount > 1 ? tableCount : currentPhase.totalCount;
    String text =
        tableCount > 1
            ? completedCount + " of " + totalCount + " tables" + formatRemainingTime()
            : currentPhase.activity + ", " + currentPhase.formatCounts(completedCount);
    if (isTerminal) {
      err.print(CLEAR_LINE + "[" + renderBar(completedCount, totalCount) + "] " + text);
      err.flush();
      frameIndex++;
      isVisible = true;
    } else {
      err.println("isomer: " + text);
    }
  }

  private String formatRemainingTime() {
    if (completedTableCount == 0) {
      return "";
    }
    Duration timePerTable =
        Duration.ofNanos(System.nanoTime() - startNanos).dividedBy(completedTableCount);
    return ", about "
        + ConsoleText.formatDuration(
            timePerTable.multipliedBy(tableCount - completedTableCount).plusSeconds(1))
        + " left";
  }

  private String renderBar(long completedCount, long totalCount) {
    int start = totalCount > 0 ? 0 : frameIndex % (BAR_WIDTH - INDETERMINATE_WIDTH + 1);
    int filledWidth =
        totalCount > 0
            ? (int) Math.min(BAR_WIDTH, completedCount * BAR_WIDTH / totalCount)
            : INDETERMINATE_WIDTH;
    return " ".repeat(start)
        + "=".repeat(filledWidth)
        + " ".repeat(BAR_WIDTH - start - filledWidth);
  }

  private void clearLine() {
    if (isVisible) {
      err.print(CLEAR_LINE);
      err.flush();
      isVisible = false;
    }
  }

  @Override
  public synchronized void close() {
    finished.countDown();
    clearLine();
  }
}
