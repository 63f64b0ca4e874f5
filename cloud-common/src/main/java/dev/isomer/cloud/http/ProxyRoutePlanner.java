package dev.isomer.cloud.http;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.auth.Credentials;
import org.apache.hc.client5.http.auth.CredentialsProvider;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.impl.DefaultSchemePortResolver;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** Selects a proxy by each request's scheme. The AWS SDK alone uses {@code HTTP_PROXY} for both. */
public final class ProxyRoutePlanner extends DefaultRoutePlanner implements CredentialsProvider {
  private final ProxySettings settings;

  private ProxyRoutePlanner(ProxySettings settings) {
    super(DefaultSchemePortResolver.INSTANCE);
    this.settings = settings;
  }

  /** Empty without {@code HTTPS_PROXY}, or if the JVM's own proxy properties override it. */
  public static Optional<ProxyRoutePlanner> findPlanner() {
    return System.getProperty("http.proxyHost") == null
            && ProxySettings.SYSTEM.findProxy("https").isPresent()
        ? Optional.of(new ProxyRoutePlanner(ProxySettings.SYSTEM))
        : Optional.empty();
  }

  @Override
  protected @Nullable HttpHost determineProxy(HttpHost target, HttpContext context) {
    return settings
        .findProxy(target.getSchemeName(), target.getHostName())
        .map(proxy -> new HttpHost(proxy.scheme(), proxy.host(), proxy.port()))
        .orElse(null);
  }

  @Override
  public @Nullable Credentials getCredentials(AuthScope scope, HttpContext context) {
    return Stream.of("https", "http")
        .flatMap(scheme -> settings.findProxy(scheme).stream())
        .filter(
            proxy ->
                !proxy.username().isEmpty()
                    && proxy.host().equalsIgnoreCase(scope.getHost())
                    && proxy.port() == scope.getPort())
        .map(
            proxy ->
                new UsernamePasswordCredentials(proxy.username(), proxy.password().toCharArray()))
        .findFirst()
        .orElse(null);
  }
}
