package dev.isomer.catalog.iceberg;

import dev.isomer.model.Location;
import dev.isomer.spi.option.Secret;
import dev.isomer.spi.storage.CredentialsVendor.VendedCredentials;
import dev.isomer.spi.storage.StorageCredentials;
import java.net.URI;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.rest.responses.LoadTableResponse;

/** Reads vended credentials from the properties of Iceberg's FileIO implementations. */
final class RestCredentials {
  private final Map<String, String> properties;

  private RestCredentials(Map<String, String> properties) {
    this.properties = properties;
  }

  /** Returns the credentials for the table's location, if {@code response} has any. */
  static Optional<VendedCredentials> parseResponse(LoadTableResponse response) {
    Location location = Location.of(response.tableMetadata().location());
    // The specification gives storage-credentials precedence, and among them the longest prefix.
    Map<String, String> properties = new HashMap<>(response.config());
    response.credentials().stream()
        .filter(credential -> hasPrefix(location, credential.prefix()))
        .max(Comparator.comparingInt(credential -> credential.prefix().length()))
        .ifPresent(credential -> properties.putAll(credential.config()));
    RestCredentials parser = new RestCredentials(properties);
    return switch (location.toCanonical().getScheme()) {
      case "file" -> Optional.empty();
      case "s3" -> parser.findAccessKey();
      case "gs" -> parser.findBearerToken();
      default -> parser.findSasToken(location.getBucket().replaceFirst(".*@", ""));
    };
  }

  /** A prefix may be only a scheme, or use an alias of the location's scheme. */
  private static boolean hasPrefix(Location location, String prefix) {
    if (!Location.isAbsolute(prefix) || prefix.endsWith("://")) {
      return location.toString().startsWith(prefix);
    }
    Location directory = Location.of(prefix);
    return location.equals(directory) || location.getRelativePath(directory).isPresent();
  }

  private Optional<VendedCredentials> findAccessKey() {
    Optional<Secret> keyId = findSecret("s3.access-key-id");
    Optional<Secret> secretKey = findSecret("s3.secret-access-key");
    if (keyId.isEmpty() || secretKey.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new VendedCredentials(
            new StorageCredentials.AccessKey(
                keyId.get(),
                secretKey.get(),
                findSecret("s3.session-token"),
                findText("client.region", "s3.region"),
                findText("s3.endpoint").map(URI::create)),
            findExpiration("s3.session-token-expires-at-ms")));
  }

  private Optional<VendedCredentials> findBearerToken() {
    return findSecret("gcs.oauth2.token")
        .map(
            token ->
                new VendedCredentials(
                    new StorageCredentials.BearerToken(token),
                    findExpiration("gcs.oauth2.token-expires-at")));
  }

  private Optional<VendedCredentials> findSasToken(String host) {
    String account = host.replaceFirst("\\..*", "");
    return findSecret("adls.sas-token." + host, "adls.sas-token." + account, "adls.sas-token")
        .map(
            token ->
                new VendedCredentials(
                    new StorageCredentials.SasToken(token),
                    findExpiration(
                        "adls.sas-token-expires-at-ms." + host,
                        "adls.sas-token-expires-at-ms." + account)));
  }

  private Optional<Instant> findExpiration(String... keys) {
    return findText(keys)
        .or(() -> findText("expiration-time"))
        .filter(text -> text.matches("\\d{1,18}"))
        .map(text -> Instant.ofEpochMilli(Long.parseLong(text)));
  }

  private Optional<Secret> findSecret(String... keys) {
    return findText(keys).map(Secret::new);
  }

  /** Returns the first value that is set. */
  private Optional<String> findText(String... keys) {
    return Stream.of(keys)
        .map(properties::get)
        .filter(text -> text != null && !text.isEmpty())
        .findFirst();
  }
}
