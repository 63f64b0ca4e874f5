package dev.isomer.daemon;

import static dev.isomer.fixtures.AsyncAssertions.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.fixtures.CommandResult;
import dev.isomer.model.Location;
import dev.isomer.spi.storage.EventSource;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.helpers.NOPLogger;

class EventReceiverTest {
  @ParameterizedTest
  @CsvSource({
    "https://sqs.eu-west-1.amazonaws.com/111122223333/events, s3",
    "http://localhost:4566/queue/us-east-1/000000000000/events, s3",
    "https://main.queue.core.windows.net/events, abfss",
    "projects/p/subscriptions/events, gs"
  })
  void queueAddressSelectsPlugin(String queue, String expectedScheme) {
    assertThat(EventReceiver.findPlugin(queue).getName()).isEqualTo(expectedScheme);
  }

  @Test
  void invalidQueueAddressIsUsageErrorThatOmitsSas() {
    String command = "daemon --check /table --to iceberg --event-queue ";
    CommandResult.runIsomer(command + "events").assertExitCode(2, "'events' is not the address");
    assertThat(
            CommandResult.runIsomer(
                    command + "https://a.queue.core.windows.net/q?sv=1&sig=c2VjcmV0")
                .assertExitCode(2, "must not hold credentials")
                .output())
        .doesNotContain("c2VjcmV0");
  }

  @Test
  @SuppressWarnings("try")
  void managedFilesAreNotForwarded() {
    Location commit = Location.of("gs://b/t/_delta_log/1.json");
    AtomicBoolean isClosed = new AtomicBoolean();
    EventSource source =
        new EventSource() {
          @Override
          public boolean receiveBatch(Consumer<List<Location>> listener) {
            listener.accept(List.of(Location.of("gs://b/t/_isomer/iceberg/v1.json"), commit));
            return false;
          }

          @Override
          public void close() {
            isClosed.set(true);
          }
        };
    List<Location> files = new CopyOnWriteArrayList<>();

    try (EventReceiver receiver =
        new EventReceiver(List.of(source), files::addAll, NOPLogger.NOP_LOGGER)) {
      waitUntil(() -> assertThat(files).containsOnly(commit));
    }
    assertThat(isClosed).isTrue();
  }
}
