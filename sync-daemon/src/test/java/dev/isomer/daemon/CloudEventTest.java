package dev.isomer.daemon;

import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.table.Options;
import dev.isomer.testing.FakeAzure;
import dev.isomer.testing.ScriptedServer;
import dev.isomer.testing.TestStore;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.slf4j.helpers.NOPLogger;

/** The daemon polls once a day, so that only an event can start the second sync. */
@SuppressWarnings("try")
class CloudEventTest extends DaemonFixture {
  @Override
  protected Storage createStorage() {
    return TestSources.STORAGE;
  }

  private TestSources.DeltaTestSource startWatching(Location root) {
    TestSources.DeltaTestSource table = new TestSources.DeltaTestSource(root);
    table.appendRow();
    daemon.start(List.of(createTableConfig(root, LONG_INTERVAL, Options.to("iceberg"))));
    awaitTables("orders current [1]");
    table.appendRow();
    return table;
  }

  private void awaitSyncAfterEvent(String queue) {
    try (EventReceiver receiver =
        EventReceiver.listen(List.of(queue), daemon::onFilesChanged, NOPLogger.NOP_LOGGER)) {
      awaitTables("orders current [2]");
    }
  }

  @Test
  void azureQueueMessageWakesTableInAnotherSpelling() {
    String key = TestStore.AZURE.newDirectory(directory).resolve("orders").getKey();
    startWatching(Location.of("az://lake/" + key));
    String variable = "AZURE_STORAGE_CONNECTION_STRING_QUEUES";
    try (ScriptedServer queue = new ScriptedServer("application/xml", "<QueueMessagesList/>")) {
      queue.addResponse(
          200,
          """
          <QueueMessagesList><QueueMessage><MessageId>1</MessageId><PopReceipt>1</PopReceipt>
          <MessageText>{"subject":"/blobServices/default/containers/lake/blobs/%s/_delta_log/1.json",
          "data":{"url":"https://flat.blob.core.windows.net/lake"}}</MessageText>
          </QueueMessage></QueueMessagesList>"""
              .formatted(key),
          Map.of());
      System.setProperty(
          variable, "AccountKey=" + FakeAzure.KEY + ";QueueEndpoint=" + queue.getEndpoint());
      awaitSyncAfterEvent("https://queues.queue.core.windows.net/events");
    } finally {
      System.clearProperty(variable);
    }
  }

  @Test
  void pubSubMessageWakesTable() {
    Location root = startWatching(TestStore.GCS.newDirectory(directory).resolve("orders")).root;
    try (ScriptedServer pubSub = new ScriptedServer("application/json", "{}")) {
      pubSub.addResponse(
          200,
          """
          {"receivedMessages":[{"ackId":"1","message":{"attributes":
            {"bucketId":"lake","objectId":"%s/_delta_log/1.json"}}}]}"""
              .formatted(root.getKey()),
          Map.of());
      System.setProperty("PUBSUB_EMULATOR_HOST", pubSub.getEndpoint());
      awaitSyncAfterEvent("projects/p/subscriptions/events");
    }
  }
}
