package dev.isomer.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An HTTP server on loopback that records requests and injects faults. It has one bucket. */
public abstract class FakeObjectServer implements AutoCloseable {
  public static final String BUCKET = "lake";
  public static final int ALWAYS = Integer.MAX_VALUE;

  private static final Pattern RANGE = Pattern.compile("bytes=(\\d*)-(\\d*)");

  /** What happens to a request. */
  public enum Fault {
    LOSE_REQUEST,
    LOSE_RESPONSE,
    /** The connection closes after half of the response's body. */
    TRUNCATE_RESPONSE,
    THROTTLE,
    DENY
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Request(
      String method, String rawPath, Map<String, String> query, Headers headers, byte[] body) {
    String getHeader(String name) {
      return headers.getFirst(name);
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Response(int status, Map<String, String> headers, byte[] body) {
    static Response of(int status, String contentType, String body) {
      return new Response(
          status, new HashMap<>(Map.of("Content-Type", contentType)), body.getBytes(UTF_8));
    }

    static Response ofStatus(int status) {
      return new Response(status, new HashMap<>(), new byte[0]);
    }

    Response withHeader(String name, Object value) {
      headers.put(name, value.toString());
      return this;
    }
  }

  private record FaultRule(Pattern requestLine, AtomicInteger remainingCount, Fault fault) {}

  final FakeBucket bucket;
  private final HttpServer server;
  private final ExecutorService threadPool = Executors.newCachedThreadPool();
  private final List<FaultRule> faultRules = new CopyOnWriteArrayList<>();
  private final Queue<String> requestLines = new ConcurrentLinkedQueue<>();

  FakeObjectServer(FakeBucket bucket) {
    this.bucket = bucket;
    // Otherwise each response with a body waits for a delayed TCP acknowledgment.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1_024);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threadPool);
    server.createContext("/", this::handleExchange);
    server.start();
  }

  abstract Response handleRequest(Request request);

  /** {@code fault} is {@link Fault#THROTTLE} or {@link Fault#DENY}. */
  abstract Response createFaultResponse(Fault fault, Request request);

  public int getPort() {
    return server.getAddress().getPort();
  }

  public String getEndpoint() {
    return "http://127.0.0.1:" + getPort();
  }

  /** Applies {@code fault} to the next {@code count} requests whose line contains a match. */
  public void injectFault(String requestLinePattern, int count, Fault fault) {
    faultRules.add(
        new FaultRule(Pattern.compile(requestLinePattern), new AtomicInteger(count), fault));
  }

  /** Returns the method and URI of each request since the last call. */
  public List<String> takeRequestLines() {
    return Stream.generate(requestLines::poll).takeWhile(Objects::nonNull).toList();
  }

  private void handleExchange(HttpExchange exchange) throws IOException {
    String requestLine = exchange.getRequestMethod() + " " + exchange.getRequestURI();
    requestLines.add(requestLine);
    Fault fault =
        faultRules.stream()
            .filter(rule -> rule.requestLine().matcher(requestLine).find())
            .filter(rule -> rule.remainingCount().getAndDecrement() > 0)
            .map(FaultRule::fault)
            .findFirst()
            .orElse(null);
    Request request = readRequest(exchange);
    // The server closes the connection if the handler throws.
    if (fault == Fault.LOSE_REQUEST) {
      throw new IOException("injected " + fault);
    }
    Response response;
    synchronized (bucket) {
      response =
          fault == Fault.THROTTLE || fault == Fault.DENY
              ? createFaultResponse(fault, request)
              : handleRequest(request);
    }
    if (fault == Fault.LOSE_RESPONSE) {
      throw new IOException("injected " + fault);
    }
    response.headers().forEach(exchange.getResponseHeaders()::set);
    int length = request.method().equals("HEAD") ? 0 : response.body().length;
    exchange.sendResponseHeaders(response.status(), length == 0 ? -1 : length);
    if (fault == Fault.TRUNCATE_RESPONSE) {
      exchange.getResponseBody().write(response.body(), 0, length / 2);
      exchange.getResponseBody().flush();
      throw new IOException("injected " + fault);
    } else if (length > 0) {
      exchange.getResponseBody().write(response.body());
    }
    exchange.close();
  }

  private static Request readRequest(HttpExchange exchange) throws IOException {
    Map<String, String> query = new HashMap<>();
    for (String parameter :
        Objects.toString(exchange.getRequestURI().getRawQuery(), "").split("&", -1)) {
      String[] nameAndValue = parameter.split("=", 2);
      if (nameAndValue.length == 2) {
        query.put(nameAndValue[0], URLDecoder.decode(nameAndValue[1], UTF_8));
      }
    }
    return new Request(
        exchange.getRequestMethod(),
        exchange.getRequestURI().getRawPath(),
        query,
        exchange.getRequestHeaders(),
        exchange.getRequestBody().readAllBytes());
  }

  /** A plus sign in a path is literal. */
  static String decodePath(String rawPath) {
    return URLDecoder.decode(rawPath.replace("+", "%2B"), UTF_8);
  }

  /** Returns empty if {@code range}, the value of a Range header or null, is not satisfiable. */
  Optional<Response> readRange(FakeBucket.StoredObject object, String range) {
    Matcher matcher = RANGE.matcher(Objects.toString(range, ""));
    long size = object.size();
    if (!matcher.matches()) {
      return Optional.of(
          new Response(200, new HashMap<>(), bucket.readBytes(object.key(), 0, size)));
    }
    boolean isSuffix = matcher.group(1).isEmpty();
    long start =
        isSuffix
            ? Math.max(0, size - Long.parseLong(matcher.group(2)))
            : Long.parseLong(matcher.group(1));
    long end =
        isSuffix || matcher.group(2).isEmpty()
            ? size
            : Math.min(size, Long.parseLong(matcher.group(2)) + 1);
    return start >= size
        ? Optional.empty()
        : Optional.of(
            new Response(206, new HashMap<>(), bucket.readBytes(object.key(), start, end - start))
                .withHeader("Content-Range", "bytes " + start + "-" + (end - 1) + "/" + size));
  }

  @Override
  public void close() {
    server.stop(0);
    threadPool.shutdownNow();
  }
}
