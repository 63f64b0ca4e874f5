package dev.isomer.catalog.hive;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.transport.TIOStreamTransport;

/** Forwards Thrift calls to a metastore on loopback, and records their method names. */
final class RecordingProxy implements AutoCloseable {
  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<String> methodNames = new CopyOnWriteArrayList<>();
  private final List<Socket> clients = new CopyOnWriteArrayList<>();
  private final Map<String, Runnable> actionsByMethod = new ConcurrentHashMap<>();

  RecordingProxy(int serverPort) {
    try {
      listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    threads.execute(() -> acceptClients(serverPort));
  }

  String getUri() {
    return "thrift://127.0.0.1:" + listener.getLocalPort();
  }

  /** Counts locks too, since they are rows of the metastore's database. */
  long getWriteCount() {
    return methodNames.stream().filter(name -> !name.matches("get_.*|set_ugi")).count();
  }

  /** Runs {@code action} before the next call of {@code method} is forwarded. */
  void runBeforeNextCall(MetastoreMethod method, Runnable action) {
    actionsByMethod.put(method.name(), action);
  }

  void closeConnections() throws IOException {
    for (Socket client : clients) {
      client.close();
    }
  }

  private void acceptClients(int serverPort) {
    try {
      while (true) {
        Socket client = listener.accept();
        clients.add(client);
        threads.execute(() -> copyCalls(client, serverPort));
      }
    } catch (IOException ignored) {
      // The proxy is closed.
    }
  }

  private void copyCalls(Socket client, int serverPort) {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      TBinaryProtocol clientProtocol = createProtocol(client);
      TBinaryProtocol serverProtocol = createProtocol(server);
      while (true) {
        TMessage call = clientProtocol.readMessageBegin();
        methodNames.add(call.name);
        Runnable action = actionsByMethod.remove(call.name);
        if (action != null) {
          action.run();
        }
        copyMessage(call, clientProtocol, serverProtocol);
        copyMessage(serverProtocol.readMessageBegin(), serverProtocol, clientProtocol);
      }
    } catch (IOException | TException ignored) {
      // One side has disconnected.
    }
  }

  private static TBinaryProtocol createProtocol(Socket socket) throws IOException, TException {
    socket.setTcpNoDelay(true);
    return new TBinaryProtocol(
        new TIOStreamTransport(
            new BufferedInputStream(socket.getInputStream()),
            new BufferedOutputStream(socket.getOutputStream())));
  }

  private static void copyMessage(TMessage header, TBinaryProtocol in, TBinaryProtocol out)
      throws TException {
    out.writeMessageBegin(header);
    ThriftCodec.writeStruct(out, ThriftCodec.readStruct(in));
    out.getTransport().flush();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    closeConnections();
    threads.shutdown();
  }
}
