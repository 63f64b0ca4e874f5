package dev.isomer.storage.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.Location;
import dev.isomer.spi.storage.EventSource;
import dev.isomer.testing.ScriptedServer;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;

class SqsEventSourceTest {
  private static String createEventJson(String key) {
    return "{\"Records\":[{\"s3\":{\"bucket\":{\"name\":\"b\"},\"object\":{\"key\":\""
        + key
        + "\"}}}]}";
  }

  @Test
  void forwardsAllEventFormatsAndDeletesMessages() {
    List<String> bodies =
        List.of(
            createEventJson("my+table%3D1/_delta_log/1.json"),
            JsonValue.ofMember("Message", createEventJson("sns/1.json")).toString(),
            "{\"detail\":{\"bucket\":{\"name\":\"b\"},\"object\":{\"key\":\"a+b/1.json\"}}}",
            "{\"Event\":\"s3:TestEvent\"}",
            "not JSON");
    ScriptedServer sqs = new ScriptedServer("application/x-amz-json-1.0", "{}");
    sqs.addResponse(
        200,
        JsonValue.ofMember(
                "Messages",
                bodies.stream()
                    .map(body -> JsonValue.newObjectMap("Body", body, "ReceiptHandle", "handle"))
                    .toList())
            .toString(),
        Map.of());
    URI endpoint = URI.create(sqs.getEndpoint());
    SqsClient client =
        SqsClient.builder()
            .endpointOverride(endpoint)
            .region(Region.US_EAST_1)
            .credentialsProvider(() -> AwsBasicCredentials.create("dummy", "dummy"))
            .checksumValidationEnabled(false)
            .build();
    List<Location> changedFiles = new ArrayList<>();

    try (sqs;
        EventSource source = new SqsEventSource(client, endpoint + "/1/events")) {
      assertThat(source.receiveBatch(changedFiles::addAll)).isTrue();
      assertThat(source.receiveBatch(changedFiles::addAll)).isFalse();
    }

    assertThat(changedFiles)
        .map(Location::toString)
        .containsExactly(
            "s3://b/my table=1/_delta_log/1.json", "s3://b/sns/1.json", "s3://b/a+b/1.json");
    assertThat(JsonValue.parse(sqs.getRequestBodies().get(1)).get("Entries").asList())
        .hasSize(bodies.size());
  }

  @Test
  void parsesRegionFromQueueUrl() {
    assertThat(
            Stream.of(
                    "sqs.eu-west-1.amazonaws.com",
                    "sqs-fips.us-gov-east-1.amazonaws.com",
                    "sqs.cn-north-1.amazonaws.com.cn",
                    "ap-south-1.queue.amazonaws.com",
                    "vpce-1a-b2.sqs.us-east-2.vpce.amazonaws.com",
                    "localhost:4566")
                .map(
                    host ->
                        SqsEventSource.parseRegion("https://" + host + "/111122223333/events")
                            .map(Object::toString)
                            .orElse("default")))
        .containsExactly(
            "eu-west-1", "us-gov-east-1", "cn-north-1", "ap-south-1", "us-east-2", "default");
  }
}
