package dev.isomer.storage.azure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sends no request. */
class AzureSettingsTest {
  private final AzureSettings settings =
      new AzureSettings(
          Map.of(
                  "AZURE_STORAGE_ACCOUNT_NAME", "main",
                  "AZURE_STORAGE_SAS_TOKEN", "?sig=1",
                  "AZURE_STORAGE_CONNECTION_STRING_STACK",
                      "AccountKey=a2V5=;EndpointSuffix=stack.example")
              ::get);

  private static AccountAddress parseAccount(String host) {
    return AccountAddress.parse(host).orElseThrow();
  }

  @ParameterizedTest
  @CsvSource({
    "c, c@main.dfs.core.windows.net",
    "c@Main.blob.core.windows.net, c@main.dfs.core.windows.net",
    "c@main.privatelink.dfs.core.windows.net, c@main.dfs.core.windows.net",
    "c@main.blob.core.chinacloudapi.cn, c@main.dfs.core.chinacloudapi.cn",
    "c@main.z7.blob.storage.azure.net, c@main.z7.dfs.storage.azure.net",
    "My Space@westus-onelake.blob.fabric.microsoft.com, My Space@onelake.dfs.fabric.microsoft.com"
  })
  void canonicalAuthorityIsStable(String authority, String expected) {
    assertThat(ContainerAddress.parse(authority, settings).orElseThrow().getCanonicalAuthority())
        .isEqualTo(expected);
  }

  @Test
  void credentialsApplyOnlyToTheirAccount() {
    AccountAddress main = parseAccount("main.dfs.core.windows.net");
    AccountAddress stack = parseAccount("stack.dfs.stack.example");

    assertThat(settings.readSettings(main).findSas()).contains("sig=1");
    assertThat(settings.readSettings(main).getEndpoint(main, "blob"))
        .isEqualTo("https://main.blob.core.windows.net");
    assertThat(settings.readSettings(stack).findKey()).contains("a2V5=");
    assertThat(settings.readSettings(stack).getEndpoint(stack, "blob"))
        .isEqualTo("https://stack.blob.stack.example");
    assertThat(settings.readSettings(parseAccount("other.dfs.core.windows.net")).findSas())
        .isEmpty();
  }

  @Test
  void hostOutsideAzureIsRefused() {
    AccountAddress account = parseAccount("main.dfs.other.example");
    assertThatThrownBy(() -> settings.readSettings(account).getEndpoint(account, "blob"))
        .isInstanceOf(RefusedException.class);
  }

  @Test
  void missingAccountNameIsReported() {
    AzureSettings unnamed = new AzureSettings(Map.of("AZURE_STORAGE_SAS_TOKEN", "sig=1")::get);
    assertThatThrownBy(() -> ContainerAddress.of(Location.of("az://c/t"), unnamed))
        .hasMessageContaining("AZURE_STORAGE_ACCOUNT_NAME");
    assertThatThrownBy(() -> unnamed.readSettings(parseAccount("main.dfs.core.windows.net")))
        .hasMessageContaining("AZURE_STORAGE_ACCOUNT_NAME");
  }
}
