package dev.isomer.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.daemon.http.DaemonHttpServer;
import dev.isomer.daemon.http.TlsKeyStore;
import dev.isomer.model.IsomerException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;

class TlsTest extends DaemonFixture {
  private static final String PASSWORD = "dummy-password";

  @Test
  void listenerSpeaksOnlyTlsAndBadKeyStoreIsReported() throws Exception {
    Path file = createKeyStore();
    DaemonHttpServer.ServerSettings settings =
        new DaemonHttpServer.ServerSettings(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            Optional.empty(),
            Optional.of(new TlsKeyStore(file, PASSWORD)),
            LOAD_TIMEOUT);
    HttpClient client = createTrustingClient(file);

    try (DaemonHttpServer tlsServer = new DaemonHttpServer(daemon, settings)) {
      String url = tlsServer.getUrl() + "/iceberg/v1/config";
      assertThat(url).startsWith("https://127.0.0.1:");
      assertThat(fetchText(client, url)).contains("GET /v1/{prefix}/namespaces");
      assertThatThrownBy(() -> fetchText(client, url.replace("https:", "http:")))
          .isInstanceOf(IOException.class);
    }
    assertThatThrownBy(() -> new TlsKeyStore(file, "other-password"))
        .isInstanceOf(IsomerException.class)
        .hasMessageContainingAll(file.toString(), "password was incorrect", "ISOMER_TLS_PASSWORD")
        .hasMessageNotContaining("other-password");
    assertThatThrownBy(() -> new TlsKeyStore(directory.resolve("absent.p12"), PASSWORD))
        .isInstanceOf(IsomerException.class)
        .hasMessageContaining("absent.p12");
  }

  private Path createKeyStore() throws IOException, InterruptedException {
    Path file = directory.resolve("listener.p12");
    List<String> command =
        new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool", "-genkeypair"));
    command.addAll(List.of("-keyalg", "EC", "-dname", "CN=test", "-ext", "san=ip:127.0.0.1"));
    command.addAll(List.of("-keystore", file.toString(), "-storepass", PASSWORD));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    return file;
  }

  private static HttpClient createTrustingClient(Path file) throws Exception {
    TrustManagerFactory trustFactory = TrustManagerFactory.getInstance("PKIX");
    trustFactory.init(KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray()));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trustFactory.getTrustManagers(), null);
    return HttpClient.newBuilder().sslContext(context).build();
  }

  private static String fetchText(HttpClient client, String url) throws Exception {
    return client
        .send(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString())
        .body();
  }
}
