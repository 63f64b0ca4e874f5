package dev.isomer.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.model.Location;
import dev.isomer.sync.TargetResult;
import dev.isomer.testing.RecordingStorage;
import dev.isomer.testing.TestStore;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real process is killed with SIGKILL while it writes. */
class ProcessKillTest {
  private static final int SIGKILL_EXIT_CODE = 128 + 9;

  @TempDir Path tempDirectory;

  /** Syncs and prints a line before each write. It exits only when its standard input is closed. */
  static final class KilledProcess {
    public static void main(String[] arguments) throws IOException {
      RecordingStorage storage = new RecordingStorage(SeededRunner.STORAGE);
      storage.setBeforeCallHook(
          call -> {
            if (call.request().isWrite()) {
              System.out.println("write");
            }
          });
      TargetResult result =
          FormatPair.valueOf(arguments[0]).sync(storage, Location.of(arguments[1]));
      System.out.println(result.error().map(Throwable::toString).orElse("done"));
      System.in.read();
    }
  }

  @Test
  void readersSeeCompleteVersionAndNextSyncConverges() {
    AtomicInteger finishedCount = new AtomicInteger();
    SeededRunner.runTrials(
        "kills",
        TestStore.values().length,
        seed -> finishedCount.addAndGet(killDuringSync(seed) ? 0 : 1));
    System.out.println(finishedCount + " syncs had ended before the signal");
  }

  /** Returns whether the process was killed before the sync completed. */
  private boolean killDuringSync(long seed) throws IOException, InterruptedException {
    Random random = SeededRunner.newRandom(seed);
    FormatPair formatPair = FormatPair.fromSeed(seed);
    SourceFixture table =
        formatPair.createSource(
            SeededRunner.STORAGE, TestStore.fromSeed(seed).newDirectory(tempDirectory));
    boolean isIncremental = random.nextBoolean();
    if (isIncremental) {
      formatPair.syncOrThrow(table);
    }
    table.appendCommits(4);
    Process process = startProcess(formatPair, table.root);
    boolean killedBeforeCompletion;
    try (BufferedReader reader = process.inputReader()) {
      String line = "write";
      for (int remainingWrites = random.nextInt(1, 11);
          remainingWrites > 0 && line.equals("write");
          remainingWrites--) {
        line = String.valueOf(reader.readLine());
      }
      LockSupport.parkNanos(random.nextInt(3_000_000));
      // Kill through the ProcessHandle, which leaves the output stream open.
      process.toHandle().destroyForcibly();
      assertThat(process.waitFor()).isEqualTo(SIGKILL_EXIT_CODE);
      assertThat(line).isIn("write", "done");
      killedBeforeCompletion = line.equals("write") && reader.lines().noneMatch("done"::equals);
    } finally {
      process.destroyForcibly();
    }
    formatPair.assertReadsCompleteVersion(table, isIncremental ? 1 : -1);
    formatPair.assertConverges(table);
    return killedBeforeCompletion;
  }

  private Process startProcess(FormatPair formatPair, Location table) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
    command.add("-Djava.io.tmpdir=" + tempDirectory);
    command.addAll(TestStore.getJvmOptions());
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), KilledProcess.class.getName()));
    command.addAll(List.of(formatPair.name(), table.toString()));
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
  }
}
