package dev.isomer.catalog.hive;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.spi.option.OptionValues;
import java.io.IOException;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.security.auth.Subject;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.AppConfigurationEntry.LoginModuleControlFlag;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import javax.security.sasl.Sasl;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TTransport;

/**
 * Authenticates connections with SASL and GSSAPI. Each connection logs in again, so that a daemon
 * outlives its tickets.
 *
 * @param serviceHost the host in the metastore's principal, or {@code _HOST} for that of its URI
 * @param loginOptions the options of the JDK's Krb5LoginModule
 */
record KerberosLogin(String service, String serviceHost, Map<String, String> loginOptions) {
  private static final Pattern SERVICE_PRINCIPAL = Pattern.compile("([^/@]+)/([^/@]+)(@[^/@]+)?");

  /** The metastore chooses among these, by its {@code hadoop.rpc.protection}. */
  private static final Map<String, String> SASL_PROPERTIES =
      Map.of(Sasl.QOP, "auth-conf,auth-int,auth", Sasl.SERVER_AUTH, "true");

  /** Returns empty if {@code options} do not ask for Kerberos. */
  static Optional<KerberosLogin> fromOptions(OptionValues options) {
    Optional<String> principal = options.get(HiveCatalogPlugin.PRINCIPAL);
    Optional<String> clientPrincipal = options.get(HiveCatalogPlugin.CLIENT_PRINCIPAL);
    Optional<Location> keytab = options.get(HiveCatalogPlugin.KEYTAB);
    if (principal.isEmpty() && clientPrincipal.isEmpty() && keytab.isEmpty()) {
      return Optional.empty();
    }
    Matcher matcher = SERVICE_PRINCIPAL.matcher(principal.orElse(""));
    if (!matcher.matches()) {
      throw new IsomerException(
          "Kerberos needs the metastore's principal, as SERVICE/HOST@REALM.",
          "Give --hive-principal the value of hive.metastore.kerberos.principal.");
    } else if (keytab.isPresent() && (clientPrincipal.isEmpty() || !keytab.get().isLocal())) {
      throw new IsomerException(
          "--hive-keytab needs a local file and the principal whose keys it holds.",
          "Give both --hive-keytab FILE and --hive-client-principal NAME.");
    }
    Map<String, String> loginOptions = new HashMap<>(Map.of("doNotPrompt", "true"));
    clientPrincipal.ifPresent(name -> loginOptions.put("principal", name));
    if (keytab.isPresent()) {
      loginOptions.putAll(Map.of("useKeyTab", "true", "keyTab", keytab.get().toString()));
    } else {
      loginOptions.put("useTicketCache", "true");
    }
    return Optional.of(new KerberosLogin(matcher.group(1), matcher.group(2), loginOptions));
  }

  /** Returns the first component of the client's principal, unless the ticket cache supplies it. */
  Optional<String> findShortName() {
    return Optional.ofNullable(loginOptions.get("principal")).map(name -> name.split("[/@]", 2)[0]);
  }

  /** Returns an open SASL transport over {@code socket}, which is connected to {@code host}. */
  TTransport openTransport(TTransport socket, String host) {
    String serverName = serviceHost.equals("_HOST") ? host.toLowerCase(Locale.ROOT) : serviceHost;
    PrivilegedExceptionAction<TTransport> negotiation =
        () -> {
          TTransport transport =
              new TSaslClientTransport(
                  "GSSAPI", null, service, serverName, SASL_PROPERTIES, null, socket);
          transport.open();
          return transport;
        };
    try {
      return Subject.doAs(logIn(), negotiation);
    } catch (PrivilegedActionException e) {
      throw new IsomerException(
          getErrorCode(e),
          "Kerberos authentication to the Hive Metastore %s/%s failed: %s."
              .formatted(service, serverName, describeRootCause(e)),
          "Check --hive-principal, the clock, and that the metastore has SASL enabled.",
          e.getException());
    }
  }

  private Subject logIn() {
    Configuration configuration =
        new Configuration() {
          @Override
          public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
            return new AppConfigurationEntry[] {
              new AppConfigurationEntry(
                  "com.sun.security.auth.module.Krb5LoginModule",
                  LoginModuleControlFlag.REQUIRED,
                  loginOptions)
            };
          }
        };
    Subject subject = new Subject();
    try {
      new LoginContext("isomer", subject, null, configuration).login();
      return subject;
    } catch (LoginException e) {
      String keytab = loginOptions.get("keyTab");
      throw new IsomerException(
          getErrorCode(e),
          "The Kerberos login from %s failed: %s."
              .formatted(keytab == null ? "the ticket cache" : keytab, describeRootCause(e)),
          keytab == null
              ? "Run kinit, or give --hive-keytab and --hive-client-principal."
              : "Check that the keytab has the current keys of --hive-client-principal, and the realm in krb5.conf.",
          e);
    }
  }

  /** A network error, such as an unreachable KDC, is retryable. */
  private static ErrorCode getErrorCode(Exception failure) {
    Throwable cause = getRootCause(failure);
    return cause instanceof IOException && cause.getClass().getPackageName().equals("java.net")
        ? ErrorCode.UNAVAILABLE
        : ErrorCode.ACCESS_DENIED;
  }

  /** The JDK's ASN.1 error for a KDC's error reply hides the reply's message, so it is skipped. */
  private static Throwable getRootCause(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null || cause.getClass().getSimpleName().equals("Asn1Exception")
        ? failure
        : getRootCause(cause);
  }

  private static String describeRootCause(Throwable failure) {
    return IsomerException.describeFailure(getRootCause(failure));
  }
}
