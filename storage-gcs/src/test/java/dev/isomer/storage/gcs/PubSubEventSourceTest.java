package dev.isomer.storage.gcs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.model.Location;
import dev.isomer.spi.storage.EventSource;
import dev.isomer.testing.ScriptedServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PubSubEventSourceTest {
  private static final String SUBSCRIPTION = "projects/p/subscriptions/events";

  private final ScriptedServer server = new ScriptedServer("application/json", "{}");
  private final EventSource source =
      PubSubEventSource.open(
          SUBSCRIPTION, Map.of("PUBSUB_EMULATOR_HOST", "127.0.0.1:" + server.getPort())::get);

  @AfterEach
  void closeSourceAndServer() {
    source.close();
    server.close();
  }

  @Test
  void forwardsNotificationsAndAcknowledgesAllMessages() {
    server.addResponse(
        200,
        """
        {"receivedMessages":[
          {"ackId":"1","message":{"attributes":
            {"eventType":"OBJECT_FINALIZE","bucketId":"b","objectId":"a+b c/_delta_log/1.json"}}},
          {"ackId":"2","message":{"data":"dGVzdA=="}}]}""",
        Map.of());
    List<Location> files = new ArrayList<>();

    assertThat(source.receiveBatch(files::addAll)).isTrue();
    assertThat(source.receiveBatch(files::addAll)).isFalse();
    assertThat(files).containsExactly(Location.of("gs://b/a+b c/_delta_log/1.json"));
    assertThat(server.takeRequestLines().get(1))
        .isEqualTo("POST /v1/" + SUBSCRIPTION + ":acknowledge");
    assertThat(server.getRequestBodies().get(1)).isEqualTo("{\"ackIds\":[\"1\",\"2\"]}");
  }

  @Test
  void errorsNameSubscriptionAndPermission() {
    server.addResponse(404, "{}", Map.of());
    server.addResponse(403, "{}", Map.of());

    assertThatThrownBy(() -> source.receiveBatch(files -> {}))
        .hasMessageContaining(SUBSCRIPTION + " does not exist");
    assertThatThrownBy(() -> source.receiveBatch(files -> {}))
        .hasMessageContaining("pubsub.subscriptions.consume");
  }
}
