package dev.isomer.daemon.http;

import dev.isomer.model.IsomerException;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.util.Collections;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** The listener's certificate and private key. */
public final class TlsKeyStore {
  public static final String PASSWORD_VARIABLE = "ISOMER_TLS_PASSWORD";

  private final SslContextFactory.Server contextFactory = new SslContextFactory.Server();

  /**
   * Reads a PKCS #12 or JKS file.
   *
   * @throws IsomerException if it is unreadable, or has no private key that {@code password} opens
   */
  public TlsKeyStore(Path file, String password) {
    try {
      KeyStore keyStore = KeyStore.getInstance(file.toFile(), password.toCharArray());
      requirePrivateKey(keyStore, password);
      contextFactory.setKeyStore(keyStore);
      contextFactory.setKeyStorePassword(password);
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new IsomerException(
          "Cannot read --tls-keystore " + file + ": " + IsomerException.describeFailure(e) + ".",
          "Give a PKCS #12 file with a certificate and its private key, and its password in "
              + PASSWORD_VARIABLE
              + ".",
          e);
    }
  }

  private static void requirePrivateKey(KeyStore keyStore, String password)
      throws GeneralSecurityException {
    for (String alias : Collections.list(keyStore.aliases())) {
      if (keyStore.getKey(alias, password.toCharArray()) != null) {
        return;
      }
    }
    throw new KeyStoreException("it has no private key");
  }

  ServerConnector createConnector(
      Server server, HttpConfiguration httpConfiguration, String host, int port) {
    // Probes address a replica by an IP address that its certificate does not name.
    httpConfiguration.addCustomizer(new SecureRequestCustomizer(false));
    ServerConnector connector =
        new ServerConnector(server, contextFactory, new HttpConnectionFactory(httpConfiguration));
    connector.setHost(host);
    connector.setPort(port);
    return connector;
  }
}
