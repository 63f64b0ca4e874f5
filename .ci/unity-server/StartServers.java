import io.unitycatalog.server.UnityCatalogServer;
import io.unitycatalog.server.utils.ServerProperties;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/**
 * Starts two Unity Catalog servers, the first with authorization and the second without, and then
 * writes their URLs to the file {@code addresses}. The server's own main method would also listen
 * on every interface.
 */
public class StartServers {
  public static void main(String[] arguments) throws IOException, InterruptedException {
    String addresses = startServer("enable") + " " + startServer("disable") + "\n";
    Files.writeString(Path.of("addresses"), addresses);
    Thread.currentThread().join();
  }

  private static String startServer(String authorization) throws IOException {
    int port;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    Properties properties = new Properties();
    properties.setProperty("server.env", "test");
    properties.setProperty("server.authorization", authorization);
    // With a session token, the server vends these values and does not call STS.
    properties.setProperty("s3.bucketPath.0", "s3://vended");
    properties.setProperty("s3.accessKey.0", "dummy-key");
    properties.setProperty("s3.secretKey.0", "dummy-secret");
    properties.setProperty("s3.sessionToken.0", "dummy-session-token");
    UnityCatalogServer.builder()
        .port(port)
        .serverProperties(new ServerProperties(properties))
        .build()
        .start();
    return "http://127.0.0.1:" + port;
  }
}
