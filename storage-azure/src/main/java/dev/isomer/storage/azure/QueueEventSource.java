package dev.isomer.storage.azure;

import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpPipeline;
import com.azure.core.http.HttpRequest;
import com.azure.core.util.Context;
import com.azure.storage.common.Utility;
import com.azure.xml.XmlReader;
import com.azure.xml.XmlToken;
import dev.isomer.cloud.Environment;
import dev.isomer.cloud.http.HttpClientFactory;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.model.Location;
import dev.isomer.spi.storage.EventSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import javax.xml.stream.XMLStreamException;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.io.CloseMode;

/** An Azure Storage queue, to which Event Grid delivers a storage account's events. */
final class QueueEventSource implements EventSource {
  private static final int MAX_BATCH_SIZE = 32;

  private final String url;
  private final String name;
  private final AccountSettings settings;
  private final String messagesUrl;
  private final CloseableHttpClient httpClient;
  private final HttpPipeline pipeline;
  private final ParallelExecutor deleteExecutor = new ParallelExecutor();

  private QueueEventSource(String url, AzureSettings azureSettings) {
    AccountAddress account = AccountAddress.parseUrl(url).orElseThrow();
    this.url = url;
    this.name = Location.of(url).getName();
    this.settings = azureSettings.readSettings(account);
    this.messagesUrl = settings.getEndpoint(account, "queue") + "/" + name + "/messages";
    this.httpClient = HttpClientFactory.createClient(MAX_BATCH_SIZE);
    this.pipeline = AzurePipelines.createPipeline(httpClient, account, settings);
  }

  static EventSource open(String url, Environment environment) {
    return new QueueEventSource(url, new AzureSettings(environment));
  }

  @Override
  public boolean receiveBatch(Consumer<List<Location>> listener) {
    try {
      List<Map<String, String>> messages =
          parseMessages(sendRequest(HttpMethod.GET, "?numofmessages=" + MAX_BATCH_SIZE));
      if (!messages.isEmpty()) {
        listener.accept(
            messages.stream()
                .map(message -> message.getOrDefault("MessageText", ""))
                .flatMap(text -> BlobEventParser.parseChangedFiles(text).stream())
                .toList());
        deleteExecutor.forEach(messages, MAX_BATCH_SIZE, this::deleteMessage);
      }
      return !messages.isEmpty();
    } catch (XMLStreamException | RuntimeException e) {
      AzureFailures.Resource queue =
          new AzureFailures.Resource("queue", name, "Storage Queue Data Message Processor", "p");
      throw AzureFailures.translate(e, queue, settings).toException("read the queue " + url, 1);
    }
  }

  private void deleteMessage(Map<String, String> message) {
    sendRequest(
        HttpMethod.DELETE,
        "/"
            + message.get("MessageId")
            + "?popreceipt="
            + Utility.urlEncode(message.get("PopReceipt")));
  }

  private byte[] sendRequest(HttpMethod method, String urlSuffix) {
    HttpRequest request = AzurePipelines.newRequest(method, messagesUrl + urlSuffix);
    return AzureFailures.requireSuccess(pipeline.sendSync(request, Context.NONE))
        .getBodyAsBinaryData()
        .toBytes();
  }

  /** Returns the child elements of each QueueMessage in a QueueMessagesList. */
  private static List<Map<String, String>> parseMessages(byte[] xml) throws XMLStreamException {
    List<Map<String, String>> messages = new ArrayList<>();
    try (XmlReader reader = XmlReader.fromBytes(xml)) {
      reader.nextElement();
      while (reader.nextElement() == XmlToken.START_ELEMENT) {
        Map<String, String> message = new HashMap<>();
        while (reader.nextElement() == XmlToken.START_ELEMENT) {
          message.put(
              reader.getElementName().getLocalPart(),
              Objects.toString(reader.getStringElement(), ""));
        }
        messages.add(message);
      }
    }
    return messages;
  }

  @Override
  public void close() {
    httpClient.close(CloseMode.IMMEDIATE);
    deleteExecutor.close();
  }
}
