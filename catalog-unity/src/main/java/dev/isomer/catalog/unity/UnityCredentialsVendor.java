package dev.isomer.catalog.unity;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.spi.option.Secret;
import dev.isomer.spi.storage.CredentialsVendor;
import dev.isomer.spi.storage.StorageCredentials;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;

/** Temporary credentials for one table. */
record UnityCredentialsVendor(UnityTable table, String tableId, boolean isCatalogManaged)
    implements CredentialsVendor {
  private static final String VERB = "obtain storage credentials for";

  @Override
  public VendedCredentials fetchCredentials(Access access) {
    // A server may reserve managed tables for the Delta API, which older servers lack.
    Optional<VendedCredentials> credentials =
        isCatalogManaged
            ? table.getResource(
                VERB,
                "/credentials?operation=" + access,
                UnityCredentialsVendor::parseCredentialList)
            : table
                .client()
                .sendPost(
                    VERB + " " + table.identifier(),
                    "temporary-table-credentials",
                    JsonValue.ofMember("table_id", tableId).with("operation", access),
                    UnityCredentialsVendor::parseRestResponse);
    return credentials.orElseThrow(
        () ->
            new IsomerException(
                ErrorCode.ACCESS_DENIED,
                "The catalog has no storage credentials for " + table.identifier() + ".",
                "Give it a storage credential for the table's location."));
  }

  private static Optional<VendedCredentials> parseRestResponse(JsonValue response) {
    JsonValue aws = response.get("aws_temp_credentials");
    return toAccessKey(
            aws.get("access_key_id"), aws.get("secret_access_key"), aws.get("session_token"))
        .or(() -> toSasToken(response.get("azure_user_delegation_sas").get("sas_token")))
        .or(() -> toBearerToken(response.get("gcp_oauth_token").get("oauth_token")))
        .map(credentials -> withExpiration(credentials, response.get("expiration_time")));
  }

  private static Optional<VendedCredentials> parseCredentialList(JsonValue response) {
    return response.get("storage-credentials").asList().stream()
        .max(Comparator.comparingInt(item -> item.get("prefix").asText().length()))
        .flatMap(
            item -> {
              JsonValue config = item.get("config");
              return toAccessKey(
                      config.get("s3.access-key-id"),
                      config.get("s3.secret-access-key"),
                      config.get("s3.session-token"))
                  .or(() -> toSasToken(config.get("azure.sas-token")))
                  .or(() -> toBearerToken(config.get("gcs.oauth-token")))
                  .map(credentials -> withExpiration(credentials, item.get("expiration-time-ms")));
            });
  }

  private static Optional<StorageCredentials> toAccessKey(
      JsonValue keyId, JsonValue secretKey, JsonValue sessionToken) {
    return toSecret(keyId)
        .map(
            id ->
                new StorageCredentials.AccessKey(
                    id,
                    new Secret(secretKey.asText()),
                    toSecret(sessionToken),
                    Optional.empty(),
                    Optional.empty()));
  }

  private static Optional<StorageCredentials> toSasToken(JsonValue token) {
    return toSecret(token).map(StorageCredentials.SasToken::new);
  }

  private static Optional<StorageCredentials> toBearerToken(JsonValue token) {
    return toSecret(token).map(StorageCredentials.BearerToken::new);
  }

  private static Optional<Secret> toSecret(JsonValue value) {
    return value.asOptionalText().filter(text -> !text.isEmpty()).map(Secret::new);
  }

  private static VendedCredentials withExpiration(
      StorageCredentials credentials, JsonValue epochMillis) {
    return new VendedCredentials(
        credentials,
        Optional.of(epochMillis.asLong(0)).filter(millis -> millis > 0).map(Instant::ofEpochMilli));
  }
}
