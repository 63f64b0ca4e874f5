package dev.isomer.cloud.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.model.IsomerException;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The proxies that {@code HTTPS_PROXY}, {@code HTTP_PROXY} and {@code NO_PROXY} select. */
public record ProxySettings(Map<String, String> environment) {
  public static final ProxySettings SYSTEM = new ProxySettings(System.getenv());

  /** A proxy server; {@code username} is empty if it needs no authentication. */
  public record Proxy(String scheme, String host, int port, String username, String password) {
    @Override
    public String toString() {
      return scheme + "://" + host + ":" + port;
    }
  }

  /** Returns the proxy for a request, or empty for a direct connection. */
  public Optional<Proxy> findProxy(String scheme, String host) {
    return isExcluded(host.toLowerCase(Locale.ROOT)) ? Optional.empty() : findProxy(scheme);
  }

  /** Returns the proxy for a URI scheme, regardless of {@code NO_PROXY}. */
  Optional<Proxy> findProxy(String scheme) {
    String name = scheme.toUpperCase(Locale.ROOT) + "_PROXY";
    String value = getVariable(name);
    if (value.isEmpty()) {
      return Optional.empty();
    }
    URI uri;
    try {
      uri = URI.create(value.contains("://") ? value : "http://" + value);
    } catch (IllegalArgumentException ignored) {
      // The cause would print the value, which can hold a password.
      throw createInvalidValueException(name);
    }
    if (uri.getHost() == null) {
      throw createInvalidValueException(name);
    }
    String[] userInfo = Objects.toString(uri.getRawUserInfo(), "").split(":", 2);
    int defaultPort = uri.getScheme().equals("https") ? 443 : 80;
    return Optional.of(
        new Proxy(
            uri.getScheme(),
            uri.getHost(),
            uri.getPort() < 0 ? defaultPort : uri.getPort(),
            decodeUserInfo(userInfo[0]),
            userInfo.length > 1 ? decodeUserInfo(userInfo[1]) : ""));
  }

  /** An entry of {@code NO_PROXY} matches a host and its subdomains. */
  private boolean isExcluded(String host) {
    return Stream.of(getVariable("NO_PROXY").toLowerCase(Locale.ROOT).split("[,\\s]+"))
        .map(entry -> entry.replaceFirst("^\\*?\\.", ""))
        .anyMatch(entry -> entry.equals("*") || host.equals(entry) || host.endsWith("." + entry));
  }

  private String getVariable(String name) {
    return environment
        .getOrDefault(name.toLowerCase(Locale.ROOT), environment.getOrDefault(name, ""))
        .strip();
  }

  private static String decodeUserInfo(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }

  private static IsomerException createInvalidValueException(String name) {
    return new IsomerException(
        name + " is not a proxy URL.",
        "Set it to http://HOST:PORT or http://USER:PASSWORD@HOST:PORT.");
  }

  /** Omits the environment, which holds secrets. */
  @Override
  public String toString() {
    return "ProxySettings";
  }
}
