package dev.isomer.storage.s3;

import dev.isomer.aws.AwsClients;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.spi.storage.EventSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;

/** An SQS queue of S3 event notifications. It owns {@code client}. */
record SqsEventSource(SqsClient client, String url) implements EventSource {
  private static final int LONG_POLL_SECONDS = 20;
  private static final int MAX_BATCH_SIZE = 10;

  private static final Pattern REGIONAL_URL =
      Pattern.compile(
          "https://(?:[^/]*\\.)?([a-z]{2,4}(?:-[a-z]+)+-\\d+)\\.(?:queue\\.|vpce\\.)?(?:amazonaws\\.|api\\.aws)");

  /** Uses the region of {@code url} if it names one. */
  static EventSource open(String url) {
    try {
      return new SqsEventSource(
          SqsClient.builder()
              .applyMutation(builder -> parseRegion(url).ifPresent(builder::region))
              .credentialsProvider(AwsClients.createCredentialsProvider())
              .httpClientBuilder(AwsClients.newHttpClientBuilder(1))
              .build(),
          url);
    } catch (SdkException e) {
      throw translateException(url, e);
    }
  }

  static Optional<Region> parseRegion(String url) {
    Matcher matcher = REGIONAL_URL.matcher(url);
    return matcher.lookingAt() ? Optional.of(Region.of(matcher.group(1))) : Optional.empty();
  }

  @Override
  public boolean receiveBatch(Consumer<List<Location>> listener) {
    try {
      List<Message> messages =
          client
              .receiveMessage(
                  request ->
                      request
                          .queueUrl(url)
                          .waitTimeSeconds(LONG_POLL_SECONDS)
                          .maxNumberOfMessages(MAX_BATCH_SIZE))
              .messages();
      if (!messages.isEmpty()) {
        listener.accept(
            messages.stream()
                .flatMap(message -> S3EventParser.parseChangedFiles(message.body()).stream())
                .toList());
        deleteMessages(messages);
      }
      return !messages.isEmpty();
    } catch (SdkException e) {
      throw translateException(url, e);
    }
  }

  // A message that fails to be deleted is redelivered, which costs one poll.
  private void deleteMessages(List<Message> messages) {
    List<DeleteMessageBatchRequestEntry> entries = new ArrayList<>();
    for (Message message : messages) {
      entries.add(
          DeleteMessageBatchRequestEntry.builder()
              .id(Integer.toString(entries.size()))
              .receiptHandle(message.receiptHandle())
              .build());
    }
    client.deleteMessageBatch(request -> request.queueUrl(url).entries(entries));
  }

  private static IsomerException translateException(String url, SdkException failure) {
    return AwsClients.translateException(
        "read the queue " + url, "sqs:ReceiveMessage and sqs:DeleteMessage", failure);
  }

  @Override
  public void close() {
    client.close();
  }
}
