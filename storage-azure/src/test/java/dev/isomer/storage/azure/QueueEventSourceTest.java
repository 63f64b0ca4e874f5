package dev.isomer.storage.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.model.Location;
import dev.isomer.spi.storage.EventSource;
import dev.isomer.testing.ScriptedServer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class QueueEventSourceTest {
  private static final String QUEUE = "https://main.queue.core.windows.net/events";
  private static final String CREATED =
      """
      {"eventType":"Microsoft.Storage.BlobCreated",
       "subject":"/blobServices/default/containers/c/blobs/my table/_delta_log/1.json",
       "data":{"url":"https://main.blob.core.windows.net/c/my table/_delta_log/1.json"}}""";
  private static final String RENAMED =
      """
      [{"type":"Microsoft.Storage.BlobRenamed",
        "subject":"/blobServices/default/containers/c/blobs/t/2.json",
        "data":{"destinationUrl":"https://other.dfs.core.windows.net/c/t/2.json"}}]""";

  private final ScriptedServer server =
      new ScriptedServer("application/xml", "<QueueMessagesList/>");
  private final EventSource source =
      QueueEventSource.open(
          QUEUE,
          Map.of(
                  "AZURE_STORAGE_CONNECTION_STRING",
                  "AccountName=main;SharedAccessSignature=sig=c2VjcmV0;QueueEndpoint="
                      + server.getEndpoint())
              ::get);

  @AfterEach
  void closeSourceAndServer() {
    source.close();
    server.close();
  }

  @Test
  void forwardsBothSchemasAndDeletesAllMessages() {
    String messages =
        Stream.of(
                Base64.getEncoder().encodeToString(CREATED.getBytes(UTF_8)), RENAMED, "{}", "?", "")
            .map(
                "<QueueMessage><MessageId>id</MessageId><PopReceipt>a+b=</PopReceipt><MessageText>%s</MessageText></QueueMessage>"
                    ::formatted)
            .collect(Collectors.joining("", "<QueueMessagesList>", "</QueueMessagesList>"));
    server.addResponse(200, messages, Map.of());
    List<Location> files = new ArrayList<>();

    assertThat(source.receiveBatch(files::addAll)).isTrue();
    assertThat(source.receiveBatch(files::addAll)).isFalse();
    assertThat(files)
        .map(Location::toString)
        .containsExactly(
            "abfss://c@main.dfs.core.windows.net/my table/_delta_log/1.json",
            "abfss://c@other.dfs.core.windows.net/t/2.json");
    assertThat(server.takeRequestLines())
        .filteredOn(line -> line.startsWith("DELETE /events/messages/id?popreceipt=a%2Bb%3D&"))
        .hasSize(5);
  }

  @Test
  void errorsNameQueueAndRole() {
    server.addResponse(404, "", Map.of("x-ms-error-code", "QueueNotFound"));
    server.addResponse(403, "c2VjcmV0", Map.of());

    assertThatThrownBy(() -> source.receiveBatch(files -> {}))
        .hasMessageContaining("the queue events does not exist");
    assertThatThrownBy(() -> source.receiveBatch(files -> {}))
        .hasMessageContainingAll(QUEUE, "Storage Queue Data Message Processor")
        .hasMessageNotContaining("c2VjcmV0");
  }
}
