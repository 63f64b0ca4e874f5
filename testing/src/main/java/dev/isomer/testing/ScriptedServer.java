package dev.isomer.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** An HTTP server on loopback that records requests, and gives scripted responses in order. */
public final class ScriptedServer extends FakeObjectServer {
  private final Queue<Response> responses = new ConcurrentLinkedQueue<>();
  private final List<String> requestBodies = new CopyOnWriteArrayList<>();
  private final String contentType;
  private final String defaultBody;

  /** {@code defaultBody} is the response after the scripted ones. */
  public ScriptedServer(String contentType, String defaultBody) {
    super(new FakeBucket());
    this.contentType = contentType;
    this.defaultBody = defaultBody;
  }

  public void addResponse(int status, String body, Map<String, String> headers) {
    Response response = Response.of(status, contentType, body);
    headers.forEach(response::withHeader);
    responses.add(response);
  }

  public List<String> getRequestBodies() {
    return requestBodies;
  }

  @Override
  Response handleRequest(Request request) {
    requestBodies.add(new String(request.body(), UTF_8));
    return Objects.requireNonNullElse(responses.poll(), Response.of(200, contentType, defaultBody));
  }

  @Override
  Response createFaultResponse(Fault fault, Request request) {
    return Response.ofStatus(fault == Fault.THROTTLE ? 503 : 403);
  }
}
