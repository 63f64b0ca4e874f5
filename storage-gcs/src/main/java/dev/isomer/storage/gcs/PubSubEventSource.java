package dev.isomer.storage.gcs;

import com.google.api.client.http.HttpResponseException;
import com.google.api.client.http.apache.v5.Apache5HttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.pubsub.Pubsub;
import com.google.api.services.pubsub.model.AcknowledgeRequest;
import com.google.api.services.pubsub.model.PullRequest;
import com.google.api.services.pubsub.model.ReceivedMessage;
import dev.isomer.cloud.Environment;
import dev.isomer.cloud.RequestFailure;
import dev.isomer.cloud.http.HttpClientFactory;
import dev.isomer.model.Location;
import dev.isomer.spi.storage.EventSource;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.io.CloseMode;

/** A pull subscription to the Pub/Sub topic that receives a bucket's notifications. */
final class PubSubEventSource implements EventSource {
  private static final String EMULATOR_VARIABLE = "PUBSUB_EMULATOR_HOST";
  private static final int MAX_BATCH_SIZE = 1_000;

  private final String subscription;
  private final CloseableHttpClient httpClient = HttpClientFactory.createClient(1);
  private final Pubsub.Projects.Subscriptions client;

  private PubSubEventSource(String subscription, Environment environment) {
    Pubsub.Builder builder =
        new Pubsub.Builder(
            new Apache5HttpTransport(httpClient), GsonFactory.getDefaultInstance(), null);
    GoogleClients.configureClient(
        builder,
        GoogleClients.createAuthorizer(environment, EMULATOR_VARIABLE),
        environment.findVariable(EMULATOR_VARIABLE));
    this.subscription = subscription;
    this.client = builder.build().projects().subscriptions();
  }

  static EventSource open(String subscription, Environment environment) {
    return new PubSubEventSource(subscription, environment);
  }

  @Override
  public boolean receiveBatch(Consumer<List<Location>> listener) {
    try {
      List<ReceivedMessage> messages = receiveMessages();
      if (!messages.isEmpty()) {
        listener.accept(
            messages.stream().flatMap(message -> parseChangedFile(message).stream()).toList());
        List<String> ackIds = messages.stream().map(ReceivedMessage::getAckId).toList();
        client
            .acknowledge(subscription, new AcknowledgeRequest().setAckIds(ackIds))
            .setDisableGZipContent(true)
            .execute();
      }
      return !messages.isEmpty();
    } catch (IOException | RequestFailure e) {
      throw translateFailure(e).toException("read the subscription " + subscription, 1);
    }
  }

  private List<ReceivedMessage> receiveMessages() throws IOException {
    try {
      return Objects.requireNonNullElse(
          client
              .pull(subscription, new PullRequest().setMaxMessages(MAX_BATCH_SIZE))
              .setDisableGZipContent(true)
              .execute()
              .getReceivedMessages(),
          List.of());
    } catch (SocketTimeoutException e) {
      // Pub/Sub can wait longer for a message than the read timeout. A connect timeout is a
      // subclass.
      if (e.getClass() == SocketTimeoutException.class) {
        return List.of();
      }
      throw e;
    }
  }

  private static Optional<Location> parseChangedFile(ReceivedMessage message) {
    return Optional.ofNullable(message.getMessage().getAttributes())
        .filter(attributes -> attributes.keySet().containsAll(List.of("bucketId", "objectId")))
        .map(
            attributes ->
                Location.of(
                    "gs://" + attributes.get("bucketId") + "/" + attributes.get("objectId")));
  }

  private RequestFailure translateFailure(Exception failure) {
    if (failure instanceof RequestFailure translated) {
      return translated;
    }
    return failure instanceof HttpResponseException rejection && rejection.getStatusCode() == 404
        ? RequestFailure.ofMissingResource("subscription", subscription)
        : GoogleClients.translateFailure(failure, "pubsub.subscriptions.consume");
  }

  @Override
  public void close() {
    httpClient.close(CloseMode.IMMEDIATE);
  }
}
