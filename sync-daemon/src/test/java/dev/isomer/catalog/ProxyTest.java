package dev.isomer.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.app.Main;
import dev.isomer.cloud.http.ProxySettings;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxyTest {
  @ParameterizedTest
  @CsvSource({"glue, --glue-endpoint", "rest, --rest-uri", "unity, --unity-uri"})
  void clientAuthenticatesToHttpsProxy(String catalog, String endpointFlag) throws Exception {
    try (ServerSocket proxy = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
        ServerSocket server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      String endpoint = "127.0.0.1:" + server.getLocalPort();
      ProcessBuilder builder =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  Main.class.getName(),
                  "inspect",
                  catalog + ":main.lake.orders",
                  endpointFlag,
                  "https://" + endpoint)
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD);
      builder.environment().clear();
      builder
          .environment()
          .putAll(
              Map.of(
                  "HTTPS_PROXY",
                  "http://user:p%40ss@127.0.0.1:" + proxy.getLocalPort(),
                  "AWS_REGION",
                  "us-east-1",
                  "AWS_ACCESS_KEY_ID",
                  "dummy",
                  "AWS_SECRET_ACCESS_KEY",
                  "dummy",
                  "AWS_EC2_METADATA_DISABLED",
                  "true"));
      proxy.setSoTimeout(60_000);
      Process process = builder.start();
      try {
        assertThat(rejectRequest(proxy)).contains("CONNECT " + endpoint + " HTTP/1.1");
        assertThat(rejectRequest(proxy))
            .contains(
                "Proxy-Authorization: Basic "
                    + Base64.getEncoder().encodeToString("user:p@ss".getBytes(UTF_8)));
      } finally {
        process.destroyForcibly().waitFor();
      }
    }
  }

  /** Responds with 407, and returns the request's header lines. */
  private static List<String> rejectRequest(ServerSocket proxy) throws IOException {
    try (Socket socket = proxy.accept()) {
      List<String> lines =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
              .lines()
              .takeWhile(line -> !line.isEmpty())
              .toList();
      socket
          .getOutputStream()
          .write(
              String.join(
                      "\r\n",
                      "HTTP/1.1 407 Denied",
                      "Proxy-Authenticate: Basic realm=\"proxy\"",
                      "Content-Length: 0",
                      "Connection: close",
                      "",
                      "")
                  .getBytes(UTF_8));
      return lines;
    }
  }

  @Test
  void selectsProxyBySchemeAndHost() {
    ProxySettings settings =
        new ProxySettings(
            Map.of("https_proxy", "proxy.example:3128", "NO_PROXY", ".corp.example, minio"));

    assertThat(settings.findProxy("https", "notminio").orElseThrow())
        .hasToString("http://proxy.example:3128");
    assertThat(settings.findProxy("http", "notminio")).isEmpty();
    assertThat(settings.findProxy("https", "minio")).isEmpty();
    assertThat(settings.findProxy("https", "S3.corp.example")).isEmpty();
    assertThatThrownBy(
            () -> new ProxySettings(Map.of("HTTPS_PROXY", "a:hush @b")).findProxy("https", "host"))
        .hasMessageContaining("HTTPS_PROXY is not a proxy URL")
        .hasMessageNotContaining("hush")
        .hasNoCause();
  }
}
