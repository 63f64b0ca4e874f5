package dev.isomer.daemon;

import static dev.isomer.fixtures.AsyncAssertions.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SchedulerTest {
  private static final Duration LONG_DELAY = Duration.ofDays(1);

  private final Scheduler scheduler = new Scheduler(1, 1, LONG_DELAY);
  private final List<String> events = new CopyOnWriteArrayList<>();
  private final CountDownLatch releaseLatch = new CountDownLatch(1);

  @AfterEach
  void stopScheduler() throws InterruptedException {
    scheduler.stop(Duration.ZERO, Duration.ofSeconds(5));
  }

  private ScheduledTask addTask(Duration timeout, Consumer<ScheduledTask.TaskContext> action) {
    ScheduledTask task =
        new ScheduledTask() {
          @Override
          public Duration run(TaskContext context) {
            action.accept(context);
            return LONG_DELAY;
          }

          @Override
          public String getEndpoint() {
            return "s3://bucket";
          }

          @Override
          public Duration getTimeout() {
            return timeout;
          }

          @Override
          public void close() {
            events.add("closed");
          }
        };
    scheduler.add(task);
    return task;
  }

  private void awaitRelease() {
    try {
      releaseLatch.await();
    } catch (InterruptedException e) {
      events.add("interrupted");
    }
  }

  @Test
  void taskWokenWithPriorityRunsBeforeBacklog() {
    addTask(LONG_DELAY, context -> events.add("backlog"));
    scheduler.wakeWithPriority(addTask(LONG_DELAY, context -> events.add("load")));

    scheduler.start();

    waitUntil(() -> assertThat(events).containsExactly("load", "backlog"));
  }

  @Test
  void heavyTaskWaitsForSlotWithoutBlockingOthers() throws Exception {
    for (String name : List.of("first", "second")) {
      addTask(
          LONG_DELAY,
          context -> {
            boolean acquired = context.tryAcquireHeavySlot();
            events.add(name + (acquired ? " runs" : " waits"));
            if (acquired) {
              awaitRelease();
            }
          });
    }
    addTask(LONG_DELAY, context -> events.add("small"));
    scheduler.start();

    waitUntil(
        () -> assertThat(events).containsExactlyInAnyOrder("first runs", "second waits", "small"));
    releaseLatch.countDown();
    waitUntil(() -> assertThat(events).endsWith("second runs"));
  }

  @Test
  void runWithoutProgressIsInterrupted() throws Exception {
    addTask(
        Duration.ofMillis(1),
        context -> {
          awaitRelease();
          events.add("timed out " + context.isTimedOut());
        });
    scheduler.start();

    waitUntil(
        () -> {
          scheduler.interruptTimedOutRuns();
          assertThat(events).containsExactly("interrupted", "timed out true");
        });
  }

  @Test
  void wakeDuringRunIsNotLost() throws Exception {
    ScheduledTask task =
        addTask(
            LONG_DELAY,
            context -> {
              events.add("run");
              awaitRelease();
            });
    scheduler.start();
    waitUntil(() -> assertThat(events).hasSize(1));

    scheduler.wake(task);
    releaseLatch.countDown();

    waitUntil(() -> assertThat(events).containsExactly("run", "run"));
    scheduler.remove(task);
    waitUntil(() -> assertThat(events).endsWith("closed"));
  }

  @Test
  void stopInterruptsRunsAndStartsNoMore() throws Exception {
    addTask(
        LONG_DELAY,
        context -> {
          events.add("run");
          awaitRelease();
        });
    addTask(LONG_DELAY, context -> events.add("starved"));
    scheduler.start();
    waitUntil(() -> assertThat(events).hasSize(1));

    assertThat(scheduler.stop(Duration.ofMillis(10), Duration.ofSeconds(20))).isZero();
    assertThat(events).containsExactly("run", "interrupted", "closed");
  }

  @Test
  void crashedRunKeepsThreadAndIsRescheduled() throws Exception {
    ScheduledTask task =
        addTask(
            LONG_DELAY,
            context -> {
              events.add("run");
              throw new StackOverflowError("on purpose");
            });
    scheduler.start();
    waitUntil(() -> assertThat(events).hasSize(1));

    scheduler.wake(task);
    waitUntil(() -> assertThat(events).hasSize(2));
  }
}
