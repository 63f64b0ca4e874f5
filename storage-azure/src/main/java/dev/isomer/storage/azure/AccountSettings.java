package dev.isomer.storage.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.model.RefusedException;
import java.net.URLDecoder;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The settings of one storage account, under the keys of a connection string. The SDK's parser is
 * not public, and its errors quote the string.
 */
final class AccountSettings {
  static final String NAME = "AccountName";
  static final String KEY = "AccountKey";
  static final String SAS = "SharedAccessSignature";
  static final String BLOB_ENDPOINT = "BlobEndpoint";
  static final String SUFFIX = "EndpointSuffix";

  private static final Pattern SAS_EXPIRY = Pattern.compile("(?:^|&)se=([^&]+)");

  private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  AccountSettings(Map<String, String> values) {
    this.values.putAll(values);
  }

  /** Entries without a name are ignored. */
  static Map<String, String> parseConnectionString(String text) {
    Map<String, String> values = new HashMap<>();
    for (String entry : text.split(";", -1)) {
      String[] nameAndValue = entry.split("=", 2);
      if (nameAndValue.length == 2) {
        values.put(nameAndValue[0].strip(), nameAndValue[1].strip());
      }
    }
    return values;
  }

  private Optional<String> findValue(String name) {
    return Optional.ofNullable(values.get(name));
  }

  Optional<AccountAddress> findAddress() {
    return findValue(BLOB_ENDPOINT)
        .flatMap(AccountAddress::parseUrl)
        .or(
            () ->
                findValue(NAME)
                    .map(
                        name ->
                            new AccountAddress(
                                name.toLowerCase(Locale.ROOT),
                                null,
                                findValue(SUFFIX).orElse(AccountAddress.PUBLIC_SUFFIX))));
  }

  Optional<String> findKey() {
    return findValue(KEY);
  }

  Optional<String> findSas() {
    return findValue(SAS).map(sas -> sas.startsWith("?") ? sas.substring(1) : sas);
  }

  /** Returns the expiry of the SAS in use, if that has passed. */
  Optional<Instant> findPastSasExpiry() {
    Matcher expiry = SAS_EXPIRY.matcher(findSas().orElse(""));
    if (findKey().isPresent() || !expiry.find()) {
      return Optional.empty();
    }
    try {
      String text = URLDecoder.decode(expiry.group(1), UTF_8);
      Instant instant =
          OffsetDateTime.parse(text.contains("T") ? text : text + "T00:00Z").toInstant();
      return Optional.of(instant).filter(Instant.now()::isAfter);
    } catch (DateTimeParseException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /**
   * Returns the URL of {@code service}, which is blob or queue, without a trailing slash.
   *
   * @throws RefusedException for a host outside Azure, since a table's metadata can name any host
   *     and requests carry credentials
   */
  String getEndpoint(AccountAddress account, String service) {
    Optional<String> endpoint = findValue(service + "Endpoint");
    if (endpoint.isPresent()) {
      return endpoint.get().replaceFirst("/*(\\?.*)?$", "");
    } else if (!account.isInAzureDomain() && !account.suffix().equals(values.get(SUFFIX))) {
      throw new RefusedException(
          account.getHost(service) + " is not a host of Azure Storage.",
          "Correct the address, or give the account's EndpointSuffix in AZURE_STORAGE_CONNECTION_STRING.");
    }
    return "https://" + account.getHost(service);
  }
}
