package dev.isomer.daemon;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks in order of due time. Each endpoint has a queue, a circuit breaker and an equal share
 * of {@code concurrency}, which no other endpoint's runs can take; it may exceed its share while
 * the total allows. Heavy and slow runs do not count towards the total.
 */
final class Scheduler {
  private static final int MAX_RUNS_PER_WORKER = 4;
  private static final long MAX_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long PRIORITY_OFFSET_NANOS = TimeUnit.DAYS.toNanos(365);
  private static final Duration DELAY_AFTER_CRASH = Duration.ofSeconds(5);

  private static final class EndpointState {
    final NavigableSet<TaskState> queue =
        new TreeSet<>(
            Comparator.<TaskState>comparingLong(state -> state.dueNanos)
                .thenComparingLong(state -> state.sequenceNumber));
    final Set<TaskState> running = new HashSet<>();
    final CircuitBreaker breaker = new CircuitBreaker();
    volatile long lastResponseNanos = System.nanoTime();
  }

  private final class TaskState implements ScheduledTask.TaskContext {
    final ScheduledTask task;
    final long sequenceNumber = nextSequenceNumber++;
    volatile EndpointState endpoint;
    long dueNanos;
    @Nullable Thread thread;
    long startNanos;
    volatile long lastProgressNanos;
    volatile boolean timedOut;
    volatile boolean retryRequested;
    boolean hasEndpointFailure;
    boolean heavy;
    boolean deferred;
    boolean wakeRequested;
    boolean priorityRequested;
    boolean removed;

    TaskState(ScheduledTask task) {
      this.task = task;
      this.endpoint = getOrCreateEndpoint(task);
    }

    @Override
    public void reportProgress() {
      lastProgressNanos = System.nanoTime();
      endpoint.lastResponseNanos = lastProgressNanos;
    }

    @Override
    public void reportEndpointSuccess() {
      synchronized (Scheduler.this) {
        reportProgress();
        endpoint.breaker.recordSuccess();
        hasEndpointFailure = false;
      }
    }

    @Override
    public void reportEndpointFailure() {
      synchronized (Scheduler.this) {
        // Repeated failures of the same tasks must not open the breaker for healthy ones.
        if (!hasEndpointFailure) {
          endpoint.breaker.recordFailure();
        }
        hasEndpointFailure = true;
      }
    }

    @Override
    public boolean tryAcquireHeavySlot() {
      return tryPromoteToHeavy(this);
    }

    @Override
    public boolean isTimedOut() {
      return timedOut;
    }

    @Override
    public boolean isRetryRequested() {
      return retryRequested;
    }

    boolean isUsingWorker(long nowNanos) {
      return !heavy && nowNanos - startNanos <= slowRunNanos;
    }

    /** Whether the run is slow, and the endpoint has answered no run since it started. */
    boolean isBlocked(long nowNanos) {
      return nowNanos - startNanos > slowRunNanos && endpoint.lastResponseNanos - startNanos < 0;
    }
  }

  private final int concurrency;
  private final long slowRunNanos;
  private final ExecutorService threadPool =
      Executors.newCachedThreadPool(
          action -> {
            Thread thread = new Thread(action, "isomer-sync");
            thread.setDaemon(true);
            return thread;
          });
  private final Map<ScheduledTask, TaskState> taskStates = new HashMap<>();
  private final Map<String, EndpointState> endpoints = new HashMap<>();
  private final Set<TaskState> running = new HashSet<>();
  private final Queue<TaskState> awaitingHeavySlot = new ArrayDeque<>();
  private int freeHeavySlots;
  private long nextSequenceNumber;
  private volatile long lastDispatchNanos = System.nanoTime();
  private boolean stopping;

  Scheduler(int concurrency, int heavySlotCount, Duration slowRunThreshold) {
    this.concurrency = concurrency;
    this.freeHeavySlots = heavySlotCount;
    this.slowRunNanos = slowRunThreshold.toNanos();
  }

  void start() {
    threadPool.execute(this::runDispatchLoop);
  }

  synchronized void add(ScheduledTask task) {
    TaskState state = new TaskState(task);
    taskStates.put(task, state);
    enqueue(state, System.nanoTime());
  }

  /** A run in progress is allowed to finish. */
  synchronized void remove(ScheduledTask task) {
    TaskState state = requireNonNull(taskStates.remove(task));
    state.removed = true;
    if (state.endpoint.queue.remove(state) || awaitingHeavySlot.remove(state)) {
      task.close();
    }
  }

  /** Schedules {@code task} to run as soon as possible, after any run in progress. */
  synchronized void wake(ScheduledTask task) {
    TaskState state = taskStates.get(task);
    if (state != null && state.endpoint.queue.remove(state)) {
      enqueue(state, Math.min(state.dueNanos, System.nanoTime()));
    } else if (state != null) {
      state.wakeRequested = true;
    }
  }

  /** Like {@link #wake}, and puts {@code task} before all that were only due or woken. */
  synchronized void wakeWithPriority(ScheduledTask task) {
    TaskState state = taskStates.get(task);
    if (state != null && state.endpoint.queue.remove(state)) {
      enqueue(state, Math.min(state.dueNanos, System.nanoTime() - PRIORITY_OFFSET_NANOS));
    } else if (state != null) {
      state.priorityRequested = true;
    }
  }

  private EndpointState getOrCreateEndpoint(ScheduledTask task) {
    return endpoints.computeIfAbsent(task.getEndpoint(), name -> new EndpointState());
  }

  private void enqueue(TaskState state, long dueNanos) {
    state.dueNanos = dueNanos;
    state.endpoint = getOrCreateEndpoint(state.task);
    state.endpoint.queue.add(state);
    notifyAll();
  }

  // One table can cause an OutOfMemoryError on any thread, which must not end this loop.
  private synchronized void runDispatchLoop() {
    while (!stopping) {
      long waitNanos = MAX_WAIT_NANOS;
      try {
        waitNanos = dispatchTasks(System.nanoTime());
      } catch (RuntimeException | Error e) {
        reportCrash(e);
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, waitNanos);
      } catch (InterruptedException e) {
        return;
      }
    }
  }

  /** Starts the runs that the limits allow, and returns the time until the next one is due. */
  private long dispatchTasks(long nowNanos) {
    endpoints.values().removeIf(endpoint -> endpoint.queue.isEmpty() && endpoint.running.isEmpty());
    while (freeHeavySlots > 0 && !awaitingHeavySlot.isEmpty()) {
      TaskState state = awaitingHeavySlot.element();
      state.endpoint = getOrCreateEndpoint(state.task);
      startRun(state);
      awaitingHeavySlot.remove();
      tryPromoteToHeavy(state);
    }
    long waitNanos = MAX_WAIT_NANOS;
    for (EndpointState endpoint : endpoints.values()) {
      updateBreaker(endpoint, nowNanos);
      while (!endpoint.queue.isEmpty() && !endpoint.breaker.isOpen()) {
        long remainingNanos = endpoint.queue.first().dueNanos - nowNanos;
        if (remainingNanos > 0) {
          waitNanos = Math.min(waitNanos, remainingNanos);
          break;
        } else if (!hasCapacity(endpoint, nowNanos)) {
          break;
        }
        startRun(endpoint.queue.first());
      }
    }
    lastDispatchNanos = nowNanos;
    return waitNanos;
  }

  private void updateBreaker(EndpointState endpoint, long nowNanos) {
    long blockedCount = endpoint.running.stream().filter(run -> run.isBlocked(nowNanos)).count();
    if (endpoint.breaker.updateState((int) blockedCount)) {
      for (TaskState state : List.copyOf(endpoint.queue)) {
        endpoint.queue.remove(state);
        state.retryRequested = state.hasEndpointFailure;
        state.dueNanos = Math.min(state.dueNanos, nowNanos);
        endpoint.queue.add(state);
      }
    }
    if (!endpoint.queue.isEmpty()
        && isBelowRunLimit(endpoint)
        && endpoint.breaker.tryAcquireProbe(nowNanos)) {
      endpoint.queue.first().retryRequested = true;
      startRun(endpoint.queue.first());
    }
  }

  private boolean isBelowRunLimit(EndpointState endpoint) {
    return endpoint.running.stream().filter(run -> !run.heavy).count()
        < (long) MAX_RUNS_PER_WORKER * concurrency;
  }

  private boolean hasCapacity(EndpointState endpoint, long nowNanos) {
    int share = Math.max(1, concurrency / endpoints.size());
    return isBelowRunLimit(endpoint)
        && (countWorkers(endpoint.running, nowNanos) < share
            || countWorkers(running, nowNanos) < concurrency);
  }

  private static long countWorkers(Set<TaskState> runs, long nowNanos) {
    return runs.stream().filter(run -> run.isUsingWorker(nowNanos)).count();
  }

  private void startRun(TaskState state) {
    // First, so that the task stays queued if no thread can be created. The run awaits this lock.
    threadPool.execute(() -> runTask(state));
    state.endpoint.queue.remove(state);
    state.startNanos = System.nanoTime();
    state.lastProgressNanos = state.startNanos;
    state.timedOut = false;
    state.wakeRequested = false;
    state.priorityRequested = false;
    state.endpoint.running.add(state);
    running.add(state);
  }

  private void runTask(TaskState state) {
    synchronized (this) {
      state.thread = Thread.currentThread();
    }
    Duration delay = DELAY_AFTER_CRASH;
    try {
      delay = state.task.run(state);
    } catch (RuntimeException | Error e) {
      reportCrash(e);
    } finally {
      finishRun(state, delay);
    }
  }

  private static void reportCrash(Throwable failure) {
    Thread thread = Thread.currentThread();
    thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
  }

  private synchronized void finishRun(TaskState state, Duration delay) {
    running.remove(state);
    state.endpoint.running.remove(state);
    state.thread = null;
    Thread.interrupted();
    freeHeavySlots += state.heavy ? 1 : 0;
    state.heavy = false;
    state.retryRequested = false;
    notifyAll();
    if (state.removed || stopping) {
      state.task.close();
    } else if (state.deferred) {
      awaitingHeavySlot.add(state);
    } else if (state.priorityRequested) {
      enqueue(state, System.nanoTime() - PRIORITY_OFFSET_NANOS);
    } else {
      enqueue(state, System.nanoTime() + (state.wakeRequested ? 0 : delay.toNanos()));
    }
    state.deferred = false;
  }

  private synchronized boolean tryPromoteToHeavy(TaskState state) {
    if (!state.heavy && !state.deferred && freeHeavySlots > 0) {
      freeHeavySlots--;
      state.heavy = true;
      notifyAll();
    }
    state.deferred = !state.heavy;
    return state.heavy;
  }

  /** Interrupts the runs that have made no progress within their timeout. */
  synchronized void interruptTimedOutRuns() {
    long nowNanos = System.nanoTime();
    for (TaskState state : running) {
      if (nowNanos - state.lastProgressNanos > state.task.getTimeout().toNanos()) {
        state.timedOut = true;
        interruptRun(state);
      }
    }
  }

  private static void interruptRun(TaskState state) {
    if (state.thread != null) {
      state.thread.interrupt();
    }
  }

  /** Returns the endpoints whose tasks are suspended until a probe succeeds. */
  synchronized Set<String> getUnavailableEndpoints() {
    return endpoints.entrySet().stream()
        .filter(entry -> entry.getValue().breaker.isOpen())
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  /** Returns the time since the scheduler last looked for due tasks. */
  Duration getStallDuration() {
    return Duration.ofNanos(System.nanoTime() - lastDispatchNanos);
  }

  /**
   * Starts no more runs, waits for those in progress, then interrupts them. Returns how many
   * remain.
   */
  synchronized int stop(Duration gracefulTimeout, Duration interruptTimeout)
      throws InterruptedException {
    stopping = true;
    threadPool.shutdown();
    notifyAll();
    awaitRuns(gracefulTimeout);
    running.forEach(Scheduler::interruptRun);
    awaitRuns(interruptTimeout);
    return running.size();
  }

  private void awaitRuns(Duration timeout) throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (!running.isEmpty() && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }
}
