package dev.isomer.benchmarks;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Relays HTTP connections to a loopback port, delaying and counting each request. */
final class LatencyProxy implements AutoCloseable {
  private static final Pattern REQUEST_LINE =
      Pattern.compile("(GET|HEAD|PUT|POST|DELETE) (/\\S*) HTTP/1");

  private final ServerSocket serverSocket;
  private final int serverPort;
  private final Duration delay;
  private final ExecutorService executor = Executors.newCachedThreadPool();
  private final Map<String, Integer> requestCounts = new TreeMap<>();

  LatencyProxy(int serverPort, Duration delay) throws IOException {
    this.serverSocket = new ServerSocket(0, 1_024, InetAddress.getLoopbackAddress());
    this.serverPort = serverPort;
    this.delay = delay;
    submitTask(this::acceptConnections);
  }

  String getEndpoint() {
    return "http://127.0.0.1:" + serverSocket.getLocalPort();
  }

  /** Returns the request counts since the last call, by request type. */
  synchronized Map<String, Integer> takeRequestCounts() {
    Map<String, Integer> counts = new TreeMap<>(requestCounts);
    requestCounts.clear();
    return counts;
  }

  private synchronized void recordRequest(String method, String path) {
    requestCounts.merge(
        path.contains("list-type=") || path.contains("delimiter=") ? "LIST" : method,
        1,
        Integer::sum);
  }

  private Void acceptConnections() throws IOException {
    while (true) {
      Socket client = serverSocket.accept();
      Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
      submitTask(() -> forwardBytes(client, server, true));
      submitTask(() -> forwardBytes(server, client, false));
    }
  }

  private Void forwardBytes(Socket from, Socket to, boolean carriesRequests)
      throws IOException, InterruptedException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      OutputStream out = to.getOutputStream();
      byte[] buffer = new byte[32 << 10];
      for (int bytesRead = in.read(buffer); bytesRead >= 0; bytesRead = in.read(buffer)) {
        // The client does not pipeline, so each request starts a read.
        if (carriesRequests) {
          Matcher requestLine =
              REQUEST_LINE.matcher(
                  new String(buffer, 0, Math.min(bytesRead, 2_048), StandardCharsets.ISO_8859_1));
          if (requestLine.lookingAt()) {
            recordRequest(requestLine.group(1), requestLine.group(2));
            Thread.sleep(delay.toMillis());
          }
        }
        out.write(buffer, 0, bytesRead);
      }
    }
    return null;
  }

  /** Each task ends with an exception when its socket closes. */
  private void submitTask(Callable<Void> task) {
    Future<Void> unused = executor.submit(task);
  }

  @Override
  public void close() throws IOException {
    serverSocket.close();
    executor.shutdownNow();
  }
}
