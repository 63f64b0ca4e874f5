package dev.isomer.cloud.http;

import java.time.Duration;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/** Creates HTTP clients that neither retry, redirect nor decompress. */
public final class HttpClientFactory {
  public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  public static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

  /** Shorter than the four minutes after which Azure drops an idle connection without a reset. */
  private static final TimeValue MAX_IDLE_TIME = TimeValue.ofMinutes(1);

  private HttpClientFactory() {}

  public static CloseableHttpClient createClient(int maxConnections) {
    HttpClientBuilder builder =
        HttpClientBuilder.create()
            .setConnectionManager(
                PoolingHttpClientConnectionManagerBuilder.create()
                    .useSystemProperties()
                    .setMaxConnTotal(maxConnections)
                    .setMaxConnPerRoute(maxConnections)
                    .setDefaultConnectionConfig(
                        ConnectionConfig.custom()
                            .setConnectTimeout(Timeout.of(CONNECT_TIMEOUT))
                            .setSocketTimeout(Timeout.of(READ_TIMEOUT))
                            .build())
                    .build())
            .evictIdleConnections(MAX_IDLE_TIME)
            .disableAutomaticRetries()
            .disableRedirectHandling()
            .disableContentCompression()
            .disableCookieManagement();
    ProxyRoutePlanner.findPlanner()
        .ifPresentOrElse(
            planner -> builder.setRoutePlanner(planner).setDefaultCredentialsProvider(planner),
            builder::useSystemProperties);
    return builder.build();
  }
}
