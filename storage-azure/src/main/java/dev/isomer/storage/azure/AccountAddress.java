package dev.isomer.storage.azure;

import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The host {@code NAME.SERVICE.SUFFIX} of a storage account, without the service. */
record AccountAddress(String name, @Nullable String dnsZone, String suffix) {
  static final String PUBLIC_SUFFIX = "core.windows.net";

  private static final String FABRIC_SUFFIX = "fabric.microsoft.com";
  private static final Set<String> AZURE_SUFFIXES =
      Set.of(
          PUBLIC_SUFFIX,
          FABRIC_SUFFIX,
          "storage.azure.net",
          "core.usgovcloudapi.net",
          "core.chinacloudapi.cn");
  private static final Pattern HOST =
      Pattern.compile(
          "([a-z0-9-]+)(?:\\.(z\\d+))?(?:\\.privatelink)?\\.(?:dfs|blob|queue)\\.([a-z0-9.-]+)");

  /** Returns empty if {@code host} does not have the form of an account's host. */
  static Optional<AccountAddress> parse(String host) {
    Matcher matcher = HOST.matcher(host.toLowerCase(Locale.ROOT));
    return matcher.matches()
        ? Optional.of(new AccountAddress(matcher.group(1), matcher.group(2), matcher.group(3)))
        : Optional.empty();
  }

  static Optional<AccountAddress> parseUrl(String url) {
    return parse(url.replaceAll("(?s)^\\w+://|[/:].*", ""));
  }

  boolean isFabricAccount() {
    return suffix.equals(FABRIC_SUFFIX);
  }

  boolean isInAzureDomain() {
    return AZURE_SUFFIXES.contains(suffix);
  }

  /** OneLake's regional hosts, such as westus-onelake, serve the files of its global one. */
  AccountAddress toCanonical() {
    return isFabricAccount() && name.endsWith("-onelake")
        ? new AccountAddress("onelake", dnsZone, suffix)
        : this;
  }

  String getHost(String service) {
    return name + (dnsZone == null ? "" : "." + dnsZone) + "." + service + "." + suffix;
  }
}
