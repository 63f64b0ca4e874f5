package dev.isomer.storage.azure;

import dev.isomer.cloud.Environment;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Finds each account's settings in the environment. A key or SAS is sent only to its account. */
record AzureSettings(Environment environment) {
  private static final String CONNECTION_STRING = "AZURE_STORAGE_CONNECTION_STRING";

  Optional<AccountAddress> findDefaultAccount() {
    return readDefaultSettings().findAddress();
  }

  /** The settings are empty for an account that is reached with the SDK's credential chain. */
  AccountSettings readSettings(AccountAddress account) {
    Optional<String> connectionString =
        environment.findVariable(
            CONNECTION_STRING + "_" + account.toCanonical().name().toUpperCase(Locale.ROOT));
    if (connectionString.isPresent()) {
      return new AccountSettings(AccountSettings.parseConnectionString(connectionString.get()));
    }
    AccountSettings defaults = readDefaultSettings();
    Optional<AccountAddress> defaultAccount = defaults.findAddress();
    if (defaultAccount.isEmpty() && defaults.findKey().or(defaults::findSas).isPresent()) {
      throw new IsomerException(
          ErrorCode.ACCESS_DENIED,
          "An Azure account key or SAS is set, but not the name of its storage account.",
          "Set AZURE_STORAGE_ACCOUNT_NAME.");
    }
    return defaultAccount.filter(address -> address.name().equals(account.name())).isPresent()
        ? defaults
        : new AccountSettings(Map.of());
  }

  /** The connection string overrides the other variables. */
  private AccountSettings readDefaultSettings() {
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    environment
        .findVariable("AZURE_STORAGE_ACCOUNT_NAME", "AZURE_STORAGE_ACCOUNT")
        .ifPresent(name -> values.put(AccountSettings.NAME, name));
    Optional<String> connectionString = environment.findVariable(CONNECTION_STRING);
    if (connectionString.isPresent()) {
      values.putAll(AccountSettings.parseConnectionString(connectionString.get()));
    } else {
      environment
          .findVariable("AZURE_STORAGE_ACCOUNT_KEY", "AZURE_STORAGE_KEY")
          .ifPresent(key -> values.put(AccountSettings.KEY, key));
      environment
          .findVariable("AZURE_STORAGE_SAS_TOKEN")
          .ifPresent(sas -> values.put(AccountSettings.SAS, sas));
    }
    return new AccountSettings(values);
  }
}
