package dev.isomer.testing;

import static dev.isomer.testing.FakeObjectServer.ALWAYS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.UnknownOutcomeException;
import dev.isomer.model.io.Storage;
import dev.isomer.model.io.Storage.ContentWriter;
import dev.isomer.testing.FakeObjectServer.Fault;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** How a storage must handle the faults of a {@link FakeObjectServer}. */
public abstract class ObjectStorageFaultsContract {
  private static final byte[] CONTENT = "0123456789".getBytes(UTF_8);
  private static final String WRITE = "^(PUT|POST) ";
  private static final String READ = "^(GET|HEAD) ";

  /** A new server for each test. */
  protected abstract FakeObjectServer getServer();

  /** A storage on {@link #getServer}, with a back-off of about a millisecond. */
  protected abstract Storage getStorage();

  protected abstract String getBucketUri();

  protected final Location getFile() {
    return Location.of(getBucketUri() + "/table/commit");
  }

  protected final boolean commit() {
    return getStorage().createIfAbsent(getFile(), ContentWriter.of(CONTENT));
  }

  /** Asserts that every kind of call throws an exception that names the location and the texts. */
  protected static void assertAllCallsFail(
      Storage storage, Location file, ErrorCode code, String secret, String... expectedTexts) {
    Location directory = file.getParent();
    List<ThrowingCallable> calls =
        List.of(
            () -> storage.stat(file),
            () -> storage.hasEntries(directory),
            () -> storage.readAllBytes(file),
            () -> storage.readTail(file, 8),
            () -> storage.openStream(file, 0),
            () -> storage.createFile(file).close(),
            () -> storage.createIfAbsent(file, ContentWriter.of(CONTENT)),
            () -> storage.deleteFile(file));
    for (ThrowingCallable call : calls) {
      Throwable failure = catchThrowable(call);
      assertThat(failure)
          .isExactlyInstanceOf(IsomerException.class)
          .hasMessageContaining(directory.toString())
          .hasMessageContainingAll(expectedTexts);
      assertThat(((IsomerException) failure).getCode()).isEqualTo(code);
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      assertThat(trace.toString()).doesNotContain(secret);
    }
  }

  @AfterEach
  void closeStorageAndServer() {
    getStorage().close();
    getServer().close();
  }

  @Test
  void eachCallSendsOneRequest() {
    Location file = getFile();
    Storage storage = getStorage();
    for (Runnable call :
        List.<Runnable>of(
            this::commit,
            () -> storage.replaceFile(file, ContentWriter.of(CONTENT)),
            () -> storage.stat(file),
            () -> storage.hasEntries(file.getParent()),
            () -> storage.listDirectory(file.getParent(), "a").drain(entry -> {}),
            () -> storage.readAllBytes(file),
            () -> storage.readRange(file, 1, 2),
            () -> storage.readTail(file, 100),
            () -> storage.readTail(file, 4, CONTENT.length),
            () -> storage.deleteFile(file))) {
      call.run();
      assertThat(getServer().takeRequestLines()).hasSize(1);
    }
  }

  @Test
  void commitSucceedsAfterLostResponses() {
    getServer().injectFault(WRITE, ALWAYS, Fault.LOSE_RESPONSE);
    assertThat(commit()).isTrue();
    assertThat(getStorage().readAllBytes(getFile())).isEqualTo(CONTENT);
  }

  @Test
  void commitSucceedsWhenRetryCollidesWithFirstAttempt() {
    getServer().injectFault(WRITE, 1, Fault.LOSE_RESPONSE);
    assertThat(commit()).isTrue();
  }

  @Test
  void commitLosesToConcurrentWriterWithSameContent() {
    commit();
    getServer().injectFault(WRITE, 1, Fault.LOSE_RESPONSE);
    assertThat(commit()).isFalse();
  }

  @Test
  void outcomeIsUnknownIfReadBackFails() {
    getServer().injectFault(WRITE, 1, Fault.LOSE_RESPONSE);
    getServer().injectFault(READ, ALWAYS, Fault.DENY);
    assertThatThrownBy(this::commit).isInstanceOf(UnknownOutcomeException.class);
  }

  @Test
  void outcomeIsUnknownIfRequestMayStillBeApplied() {
    getServer().injectFault(WRITE, 1, Fault.LOSE_REQUEST);
    getServer().injectFault(WRITE, ALWAYS, Fault.DENY);
    assertThatThrownBy(this::commit).isInstanceOf(UnknownOutcomeException.class);
  }

  @Test
  void throttledRequestsAreTriedEightTimes() {
    getServer().injectFault(WRITE, 7, Fault.THROTTLE);
    assertThat(commit()).isTrue();
    getServer().takeRequestLines();
    getServer().injectFault(READ, ALWAYS, Fault.THROTTLE);

    assertThatThrownBy(() -> getStorage().readAllBytes(getFile()))
        .isInstanceOfSatisfying(IsomerException.class, e -> assertThat(e.isRetryable()).isTrue())
        .hasMessageContaining("fewer requests");
    assertThat(getServer().takeRequestLines()).hasSize(8);
  }

  @Test
  void partsAreSentAgainAfterLostResponses() throws IOException {
    byte[] bytes = new byte[(16 << 20) + 5];
    new Random(1).nextBytes(bytes);
    try (OutputStream out = getStorage().createFile(getFile())) {
      getServer().injectFault("^PUT ", 1, Fault.LOSE_RESPONSE);
      out.write(bytes);
      getServer().injectFault("^PUT ", 1, Fault.LOSE_RESPONSE);
    }
    assertThat(Arrays.equals(getStorage().readAllBytes(getFile()), bytes)).isTrue();
  }

  @Test
  void truncatedResponsesAreRetriedOrResumed() throws IOException {
    commit();
    getServer().injectFault(READ, 2, Fault.TRUNCATE_RESPONSE);
    assertThat(getStorage().readAllBytes(getFile())).isEqualTo(CONTENT);
    getServer().injectFault(READ, 2, Fault.TRUNCATE_RESPONSE);
    try (InputStream in = getStorage().openStream(getFile(), 0)) {
      assertThat(in.readAllBytes()).isEqualTo(CONTENT);
    }
  }

  @Test
  void downloadFailsIfObjectChangesBeforeResume() throws IOException {
    commit();
    getServer().injectFault(READ, 1, Fault.TRUNCATE_RESPONSE);
    try (InputStream in = getStorage().openStream(getFile(), 0)) {
      getStorage().replaceFile(getFile(), ContentWriter.of(new byte[CONTENT.length]));
      assertThatThrownBy(in::readAllBytes).isInstanceOf(IsomerException.class);
    }
  }

  @Test
  void missingBucketIsNotReportedAsMissingFile() {
    Location file = Location.of(getFile().toString().replace("//lake", "//absent"));
    assertAllCallsFail(getStorage(), file, ErrorCode.FAILED, "dummy", "absent does not exist");
  }
}
