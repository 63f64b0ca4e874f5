package dev.isomer.storage.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpHeader;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Locale;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.io.entity.InputStreamEntity;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Lets the Azure SDK use the blocking HTTP client that the other stores use. The SDK's own clients
 * need Netty, or pass each request between threads.
 */
record ApacheHttpClient(CloseableHttpClient client) implements HttpClient {
  private static final String STREAMING_KEY = "isomer-streaming";

  /** Leaves the response's body open for {@link HttpResponse#getBodyAsInputStreamSync}. */
  static final Context STREAMING = new Context(STREAMING_KEY, true);

  @Override
  public Mono<HttpResponse> send(HttpRequest request) {
    return Mono.fromCallable(() -> sendSync(request, Context.NONE));
  }

  @Override
  public HttpResponse sendSync(HttpRequest request, Context context) {
    HttpUriRequestBase apacheRequest =
        new HttpUriRequestBase(
            request.getHttpMethod().name(), URI.create(request.getUrl().toString()));
    for (HttpHeader header : request.getHeaders()) {
      // The client derives this header from the entity, and rejects a second one.
      if (!header.getName().equalsIgnoreCase("Content-Length")) {
        apacheRequest.addHeader(header.getName(), header.getValue());
      }
    }
    BinaryData requestBody = request.getBodyAsBinaryData();
    if (requestBody != null) {
      BinaryData sizedBody =
          requestBody.getLength() == null
              ? BinaryData.fromBytes(requestBody.toBytes())
              : requestBody;
      apacheRequest.setEntity(
          new InputStreamEntity(sizedBody.toStream(), sizedBody.getLength(), null));
    }
    try {
      ClassicHttpResponse response = client.executeOpen(null, apacheRequest, null);
      InputStream body =
          response.getEntity() == null
              ? InputStream.nullInputStream()
              : response.getEntity().getContent();
      if (context.getData(STREAMING_KEY).isPresent() && response.getCode() / 100 == 2) {
        return new Response(request, response, body, new byte[0], apacheRequest::cancel);
      }
      try (response) {
        byte[] bytes = body.readAllBytes();
        return new Response(request, response, new ByteArrayInputStream(bytes), bytes, () -> {});
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Response extends HttpResponse {
    private final int statusCode;
    private final HttpHeaders headers = new HttpHeaders();
    private final InputStream stream;
    private final byte[] bufferedBody;
    private final Runnable abortAction;

    Response(
        HttpRequest request,
        ClassicHttpResponse response,
        InputStream stream,
        byte[] bufferedBody,
        Runnable abortAction) {
      super(request);
      this.statusCode = response.getCode();
      this.stream = stream;
      this.bufferedBody = bufferedBody;
      this.abortAction = abortAction;
      for (Header header : response.getHeaders()) {
        // The SDK recognizes the prefix of metadata headers only in lower case.
        String name = header.getName().toLowerCase(Locale.ROOT);
        headers.add(HttpHeaderName.fromString(name), header.getValue());
      }
    }

    @Override
    public int getStatusCode() {
      return statusCode;
    }

    @Override
    @SuppressWarnings("deprecation") // Abstract, although deprecated.
    public String getHeaderValue(String name) {
      return headers.getValue(HttpHeaderName.fromString(name));
    }

    @Override
    public HttpHeaders getHeaders() {
      return headers;
    }

    @Override
    public InputStream getBodyAsInputStreamSync() {
      return stream;
    }

    @Override
    public BinaryData getBodyAsBinaryData() {
      return BinaryData.fromBytes(bufferedBody);
    }

    @Override
    public Flux<ByteBuffer> getBody() {
      return Flux.just(ByteBuffer.wrap(bufferedBody));
    }

    @Override
    public Mono<byte[]> getBodyAsByteArray() {
      return Mono.just(bufferedBody);
    }

    @Override
    public Mono<String> getBodyAsString() {
      return getBodyAsString(UTF_8);
    }

    @Override
    public Mono<String> getBodyAsString(Charset charset) {
      return Mono.just(new String(bufferedBody, charset));
    }

    @Override
    public HttpResponse buffer() {
      return this;
    }

    @Override
    public void close() {
      abortAction.run();
    }
  }
}
