package dev.isomer.storage.s3;

import static dev.isomer.storage.s3.FaultInjectingHttpClient.ALWAYS;
import static dev.isomer.storage.s3.FaultInjectingHttpClient.LOSE_REQUEST;
import static dev.isomer.storage.s3.FaultInjectingHttpClient.LOSE_RESPONSE;
import static dev.isomer.storage.s3.FaultInjectingHttpClient.respondWithError;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.isomer.aws.AwsClients;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.UnknownOutcomeException;
import dev.isomer.model.io.FileAccess;
import dev.isomer.model.io.Storage.ContentWriter;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.testing.S3Server;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpResponse;

class S3FaultsTest {
  private static final byte[] LOCAL_CONTENT = "ours".getBytes(UTF_8);
  private static final byte[] CONCURRENT_CONTENT = "theirs".getBytes(UTF_8);

  private final Location directory = S3Server.newDirectory();
  private final Location file = directory.resolve("commit");
  private final FaultInjectingHttpClient httpClient = new FaultInjectingHttpClient();
  private final List<S3Storage> openedStorages = new ArrayList<>();
  private final S3Storage storage = openStorage(OptionValues.NONE);

  private S3Storage openStorage(OptionValues options) {
    S3Storage s3 =
        new S3Storage(
            options, httpClient, AwsClients.createCredentialsProvider(), Duration.ofMillis(1));
    openedStorages.add(s3);
    return s3;
  }

  @AfterEach
  void closeClients() {
    openedStorages.forEach(S3Storage::close);
    httpClient.close();
  }

  @Test
  void deleteFilesSendsOneRequestPerThousandFiles() {
    httpClient.injectFault(
        "POST .*delete", ALWAYS, FaultInjectingHttpClient.respondWithXml("<DeleteResult/>"));
    storage.deleteFiles(
        IntStream.range(0, 1_500).mapToObj(i -> directory.resolve("f" + i)).toList());
    assertThat(httpClient.getRequestLines()).hasSize(2).allMatch(line -> line.startsWith("POST"));
  }

  @Test
  void deleteFilesFallsBackToSingleRequests() {
    commit();
    httpClient.injectFault("POST .*delete", ALWAYS, respondWithError(501, "NotImplemented"));
    storage.deleteFiles(List.of(directory.resolve("absent"), file));
    assertThat(storage.stat(file)).isEmpty();
  }

  @Test
  void deleteFilesReportsKeyThatFailsInSuccessfulResponse() {
    String xml =
        "<DeleteResult><Error><Key>%s</Key><Code>AccessDenied</Code></Error></DeleteResult>";
    httpClient.injectFault(
        "POST .*delete", 1, FaultInjectingHttpClient.respondWithXml(xml.formatted(file.getKey())));
    httpClient.injectFault("DELETE ", ALWAYS, respondWithError(403, "AccessDenied"));
    assertThatThrownBy(() -> storage.deleteFiles(List.of(directory.resolve("absent"), file)))
        .hasMessageContainingAll(file.toString(), "s3:DeleteObject");
  }

  @Test
  void createIfAbsentSucceedsAfterLostResponse() {
    httpClient.injectFault("PUT .*/commit", 1, LOSE_RESPONSE);
    assertThat(commit()).isTrue();
    assertThat(storage.readAllBytes(file)).isEqualTo(LOCAL_CONTENT);
  }

  @Test
  void createIfAbsentSucceedsWhenAllResponsesAreLost() {
    httpClient.injectFault("PUT .*/commit", ALWAYS, LOSE_RESPONSE);
    assertThat(commit()).isTrue();
  }

  @Test
  void createIfAbsentLosesToConcurrentWriterWithSameContent() {
    storage.replaceFile(file, ContentWriter.of(LOCAL_CONTENT));
    httpClient.injectFault("PUT .*/commit", 1, LOSE_RESPONSE);
    assertThat(commit()).isFalse();
  }

  @Test
  void createIfAbsentRetriesConflict() {
    httpClient.injectFault("PUT .*/commit", 2, respondWithError(409, "ConditionalRequestConflict"));
    assertThat(commit()).isTrue();
  }

  @Test
  void createIfAbsentReturnsFalseAfterConflictWithConcurrentWriter() {
    storage.replaceFile(file, ContentWriter.of(CONCURRENT_CONTENT));
    httpClient.injectFault("PUT .*/commit", 1, respondWithError(409, "ConditionalRequestConflict"));
    assertThat(commit()).isFalse();
    assertThat(storage.readAllBytes(file)).isEqualTo(CONCURRENT_CONTENT);
  }

  @Test
  void outcomeIsUnknownIfReadBackFails() {
    httpClient.injectFault("PUT .*/commit", 1, LOSE_RESPONSE);
    httpClient.injectFault("HEAD .*/commit", ALWAYS, LOSE_REQUEST);
    assertThatThrownBy(this::commit).isInstanceOf(UnknownOutcomeException.class);
    assertThat(storage.readAllBytes(file)).isEqualTo(LOCAL_CONTENT);
  }

  @Test
  void outcomeIsUnknownIfRequestMayStillBeApplied() {
    httpClient.injectFault("PUT .*/commit", 1, LOSE_REQUEST);
    httpClient.injectFault("PUT .*/commit", ALWAYS, respondWithError(400, "ExpiredToken"));
    assertThatThrownBy(this::commit).isInstanceOf(UnknownOutcomeException.class);
  }

  @Test
  void outcomeIsUnknownIfInterruptedAfterWrite() {
    httpClient.injectFault(
        "PUT .*/commit",
        1,
        delegate -> {
          HttpExecuteResponse response = delegate.call();
          Thread.currentThread().interrupt();
          return response;
        });
    Throwable failure = catchThrowable(this::commit);
    Thread.interrupted();
    assertThat(failure).isInstanceOf(UnknownOutcomeException.class);
    assertThat(storage.readAllBytes(file)).isEqualTo(LOCAL_CONTENT);
  }

  @Test
  void probeRunsOnceAndDeletesItsFile() {
    commit();
    httpClient.sentRequests.clear();
    storage.createIfAbsent(directory.resolve("next"), ContentWriter.of(LOCAL_CONTENT));
    assertThat(httpClient.sentRequests).hasSize(1);
    List<String> names = new ArrayList<>();
    storage.listDirectory(directory, "").drain(entry -> names.add(entry.location().getName()));
    assertThat(names).containsExactly("commit", "next");
  }

  @Test
  void refusesStoreThatIgnoresIfNoneMatch() {
    httpClient.injectFault("PUT .*probe", ALWAYS, FaultInjectingHttpClient.respondWithSuccess());
    assertThatThrownBy(this::commit)
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("If-None-Match");
    assertThat(storage.stat(file)).isEmpty();
  }

  @Test
  void refusesStoreThatRejectsIfNoneMatch() {
    httpClient.injectFault("PUT .*probe", ALWAYS, respondWithError(501, "NotImplemented"));
    assertThatThrownBy(this::commit).isInstanceOf(RefusedException.class);
  }

  @Test
  void retriesThrottledReadsWithinConcurrencyLimit() throws Exception {
    S3Storage limitedStorage = openStorage(OptionValues.NONE.with(S3StoragePlugin.CONCURRENCY, 4));
    limitedStorage.replaceFile(file, ContentWriter.of(LOCAL_CONTENT));
    List<Callable<Long>> reads = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      Location throttledFile = directory.resolve("file-" + i);
      limitedStorage.replaceFile(throttledFile, ContentWriter.of(LOCAL_CONTENT));
      httpClient.injectFault("GET .*/file-" + i + "$", 5, respondWithError(503, "SlowDown"));
      reads.add(() -> limitedStorage.readTail(throttledFile, 2).fileSize());
    }
    ExecutorService threadPool = Executors.newFixedThreadPool(20);
    for (Future<Long> size : threadPool.invokeAll(reads)) {
      assertThat(size.get()).isEqualTo(LOCAL_CONTENT.length);
    }
    threadPool.shutdown();
    assertThat(httpClient.maxInFlight.get()).isLessThanOrEqualTo(4);
  }

  @Test
  void expiredCredentialsErrorOmitsSecrets() {
    httpClient.injectFault(".", ALWAYS, respondWithError(400, "ExpiredToken"));
    Throwable failure = catchThrowable(this::commit);
    assertThat(failure)
        .isExactlyInstanceOf(IsomerException.class)
        .hasMessageContaining("Renew the AWS credentials");
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).doesNotContain(S3Server.SECRET).doesNotContain(S3Server.KEY);
  }

  @Test
  void missingCredentialsAreNotUnknownOutcome() {
    try (S3Storage anonymous =
        new S3Storage(
            OptionValues.NONE,
            httpClient,
            () -> {
              throw SdkClientException.create(
                  "Unable to load credentials from any of the providers");
            },
            Duration.ofMillis(1))) {
      assertThatThrownBy(() -> anonymous.createIfAbsent(file, ContentWriter.of(LOCAL_CONTENT)))
          .isExactlyInstanceOf(IsomerException.class)
          .hasMessageContaining("AWS_PROFILE");
    }
  }

  @Test
  void accessDeniedIsNotReportedAsMissing() {
    httpClient.injectFault(directory.getName(), ALWAYS, respondWithError(403, "AccessDenied"));
    List<ThrowingCallable> calls =
        List.of(
            () -> storage.stat(file),
            () -> storage.hasEntries(directory),
            () -> storage.listDirectory(directory, "").next(),
            () -> storage.readAllBytes(file),
            () -> storage.readTail(file, 8),
            () -> storage.openStream(file, 0),
            () -> storage.deleteFile(file),
            this::commit);
    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call)
          .isExactlyInstanceOf(IsomerException.class)
          .hasMessageContainingAll(directory.toString(), "Allow s3:");
    }
  }

  @Test
  void readTailUsesOneRequestOrFallsBackToFullClient() {
    Location specialCharacterFile = directory.resolve("p=a b+c%2F#?é/~*'()!");
    storage.replaceFile(specialCharacterFile, ContentWriter.of(CONCURRENT_CONTENT));
    storage.readAllBytes(specialCharacterFile);
    httpClient.sentRequests.clear();
    assertThat(UTF_8.decode(storage.readTail(specialCharacterFile, 4).bytes()).toString())
        .isEqualTo("eirs");
    // Only the full client sends the attempt number header.
    assertThat(httpClient.sentRequests)
        .singleElement()
        .matches(request -> request.firstMatchingHeader("amz-sdk-request").isEmpty());

    for (FaultInjectingHttpClient.Fault fault :
        List.of(
            LOSE_RESPONSE,
            FaultInjectingHttpClient.truncateResponseAfter(1),
            respondWithError(301, "PermanentRedirect"))) {
      httpClient.injectFault("GET", 1, fault);
      assertThat(UTF_8.decode(storage.readTail(specialCharacterFile, 4).bytes()).toString())
          .isEqualTo("eirs");
    }
  }

  @Test
  void downloadResumesAfterConnectionFailure() throws IOException {
    byte[] bytes = generateRandomBytes(100_000);
    storage.replaceFile(file, ContentWriter.of(bytes));
    httpClient.injectFault("GET", 7, FaultInjectingHttpClient.truncateResponseAfter(10_000));
    try (InputStream in = storage.openStream(file, 0)) {
      assertThat(in.readAllBytes()).isEqualTo(bytes);
    }
  }

  @Test
  void downloadFailsIfObjectChangesBeforeResume() throws IOException {
    storage.replaceFile(file, ContentWriter.of(generateRandomBytes(1_000)));
    httpClient.injectFault("GET", 1, FaultInjectingHttpClient.truncateResponseAfter(10));
    try (InputStream in = storage.openStream(file, 0)) {
      storage.replaceFile(file, ContentWriter.of(new byte[1_000]));
      assertThatThrownBy(in::readAllBytes).isInstanceOf(IsomerException.class);
    }
  }

  @Test
  void largeFileUsesMultipartUpload() throws IOException {
    byte[] bytes = generateRandomBytes(S3Storage.PART_SIZE + 5);
    try (OutputStream out = storage.createFile(file)) {
      out.write(bytes);
    }
    assertThat(httpClient.getRequestLines())
        .filteredOn(line -> line.contains("partNumber"))
        .hasSize(2);
    assertThat(Arrays.equals(storage.readAllBytes(file), bytes)).isTrue();
  }

  @Test
  void serverCopiesWholePartsOfRange() throws IOException {
    assertRangeIsAppended();
    assertThat(httpClient.sentRequests)
        .flatExtracting(request -> request.matchingHeaders("x-amz-copy-source-range"))
        .containsExactly("bytes=%d-%d".formatted(S3Storage.PART_SIZE + 1, 2 * S3Storage.PART_SIZE));
  }

  @Test
  void refusedServerCopyFallsBackToUpload() throws IOException {
    httpClient.injectFault("partNumber=2", 1, respondWithError(501, "NotImplemented"));
    assertRangeIsAppended();
    assertThat(httpClient.getRequestLines())
        .filteredOn(line -> line.contains("partNumber"))
        .hasSize(4);
  }

  private void assertRangeIsAppended() throws IOException {
    byte[] bytes = generateRandomBytes(2 * S3Storage.PART_SIZE + 9);
    Location source = directory.resolve("a b+c%=\u00e9");
    storage.replaceFile(source, ContentWriter.of(bytes));
    try (OutputStream out = storage.createFile(file)) {
      out.write(bytes, 1, 3);
      storage.findRangeCopier(source, out).orElseThrow().copyRange(4, bytes.length - 6);
      out.write(bytes, bytes.length - 2, 2);
    }
    assertThat(
            Arrays.equals(storage.readAllBytes(file), Arrays.copyOfRange(bytes, 1, bytes.length)))
        .isTrue();
  }

  @Test
  void failedUploadIsAborted() {
    httpClient.injectFault("partNumber", ALWAYS, respondWithError(403, "AccessDenied"));
    assertThatThrownBy(
            () -> {
              try (OutputStream out = storage.createFile(file)) {
                out.write(new byte[S3Storage.PART_SIZE + 5]);
              }
            })
        .isInstanceOf(IsomerException.class);
    assertThat(httpClient.getRequestLines()).last().asString().matches("DELETE .*uploadId=.*");
    assertThat(storage.stat(file)).isEmpty();
  }

  @Test
  void sendsKmsKeyAndRequestPayerHeaders() throws IOException {
    httpClient.injectFault("PUT", ALWAYS, FaultInjectingHttpClient.respondWithSuccess());
    S3Storage requesterPaysStorage =
        openStorage(
            OptionValues.NONE
                .with(S3StoragePlugin.KMS_KEY, "alias/lake")
                .with(S3StoragePlugin.REQUESTER_PAYS, true)
                .with(S3StoragePlugin.CONCURRENCY, 1));
    requesterPaysStorage.replaceFile(file, ContentWriter.of(LOCAL_CONTENT));
    requesterPaysStorage.createFile(file).close();
    requesterPaysStorage.stat(file);
    requesterPaysStorage.hasEntries(directory);
    requesterPaysStorage.deleteFile(file);
    assertThatThrownBy(() -> requesterPaysStorage.readAllBytes(file))
        .isInstanceOf(IsomerException.class);
    assertThat(httpClient.sentRequests)
        .allSatisfy(
            request ->
                assertThat(request.firstMatchingHeader("x-amz-request-payer"))
                    .contains("requester"));
    assertThat(httpClient.sentRequests)
        .filteredOn(request -> request.method() == SdkHttpMethod.PUT)
        .hasSize(2)
        .allSatisfy(
            request ->
                assertThat(
                        request.firstMatchingHeader("x-amz-server-side-encryption-aws-kms-key-id"))
                    .contains("alias/lake"));
  }

  @Test
  void aCopyKeepsTheKmsKeyOfItsOriginalUnlessTheOptionsNameOne() throws IOException {
    String keyHeader = "x-amz-server-side-encryption-aws-kms-key-id";
    SdkHttpResponse encrypted =
        SdkHttpResponse.builder()
            .statusCode(200)
            .putHeader("x-amz-server-side-encryption", "aws:kms")
            .putHeader(keyHeader, "original-key")
            .build();
    httpClient.injectFault(
        "HEAD", ALWAYS, delegate -> HttpExecuteResponse.builder().response(encrypted).build());
    httpClient.injectFault("PUT", ALWAYS, FaultInjectingHttpClient.respondWithSuccess());
    Location copy = directory.resolve("copy");
    S3Storage overriding =
        openStorage(OptionValues.NONE.with(S3StoragePlugin.KMS_KEY, "option-key"));

    FileAccess access = storage.readAccess(file, copy).orElseThrow();
    storage.createFile(copy, access).close();
    overriding.createFile(copy, access).close();

    assertThat(overriding.readAccess(file, copy)).isEmpty();
    assertThat(new FileAccess.BucketDefault().exceeds(access)).isTrue();
    assertThat(httpClient.sentRequests)
        .extracting(request -> request.firstMatchingHeader(keyHeader).orElse("none"))
        .containsExactly("none", "original-key", "option-key");
  }

  @Test
  void legacyChecksumsOmitTrailer() {
    openStorage(
            OptionValues.NONE
                .with(S3StoragePlugin.LEGACY_CHECKSUMS, true)
                .with(S3StoragePlugin.CONCURRENCY, 1))
        .replaceFile(file, ContentWriter.of(LOCAL_CONTENT));
    assertThat(httpClient.sentRequests.get(0).firstMatchingHeader("x-amz-trailer")).isEmpty();
    assertThat(storage.readAllBytes(file)).isEqualTo(LOCAL_CONTENT);
  }

  @Test
  void refusesDirectoryBuckets() {
    assertThatThrownBy(() -> storage.stat(Location.of("s3://lake--use1-az4--x-s3/t")))
        .isInstanceOf(RefusedException.class);
    assertThat(httpClient.sentRequests).isEmpty();
  }

  private boolean commit() {
    return storage.createIfAbsent(file, ContentWriter.of(LOCAL_CONTENT));
  }

  private static byte[] generateRandomBytes(int length) {
    byte[] bytes = new byte[length];
    new Random(1).nextBytes(bytes);
    return bytes;
  }
}
