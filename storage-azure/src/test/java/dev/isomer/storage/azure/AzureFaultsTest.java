package dev.isomer.storage.azure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.option.Secret;
import dev.isomer.spi.storage.CredentialsAwareStorage;
import dev.isomer.spi.storage.StorageCredentials;
import dev.isomer.testing.FakeAzure;
import dev.isomer.testing.FakeBucket;
import dev.isomer.testing.FakeObjectServer;
import dev.isomer.testing.ObjectStorageFaultsContract;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class AzureFaultsTest extends ObjectStorageFaultsContract {
  private static final String SIGNATURE = "c2VjcmV0";

  private final FakeAzure server = new FakeAzure(FakeAzure.AccountKind.FLAT, new FakeBucket());
  private final Storage storage = openStorage(server.getConnectionString());

  private static Storage openStorage(String connectionString) {
    return new AzureStorage(
        OptionValues.NONE,
        Map.of("AZURE_STORAGE_CONNECTION_STRING", connectionString)::get,
        Duration.ofMillis(1));
  }

  private Storage openStorageWithSas(String expiry) {
    return openStorage(
        server.formatConnectionString(
            server.getEndpoint(), "SharedAccessSignature=?se=" + expiry + "&sig=" + SIGNATURE));
  }

  @Override
  protected FakeObjectServer getServer() {
    return server;
  }

  @Override
  protected Storage getStorage() {
    return storage;
  }

  @Override
  protected String getBucketUri() {
    return server.getContainerUri();
  }

  @Test
  void deniedRequestNamesRoleAndOmitsSas() {
    commit();
    try (Storage sasStorage = openStorageWithSas("2999-01-01T00%3A00%3A00Z")) {
      assertThat(sasStorage.readAllBytes(getFile())).hasSize(10);
      assertThat(sasStorage.hasEntries(getFile().getParent())).isTrue();
      server.injectFault(".", FakeObjectServer.ALWAYS, FakeObjectServer.Fault.DENY);
      assertAllCallsFail(
          sasStorage,
          getFile(),
          ErrorCode.ACCESS_DENIED,
          SIGNATURE,
          "AuthorizationPermissionMismatch",
          "Storage Blob Data");
    }
  }

  @Test
  void viewSendsCurrentVendedSasInPlaceOfOwnCredentials() {
    AtomicReference<String> expiry = new AtomicReference<>("2999-01-01T00%3A00%3A00Z");
    String ownCredentials =
        server.formatConnectionString(
            server.getEndpoint(), "SharedAccessSignature=se=2020-01-01T00%3A00%3A00Z&sig=own");
    try (Storage own =
        AzureStorage.create(
            OptionValues.NONE, Map.of("AZURE_STORAGE_CONNECTION_STRING", ownCredentials)::get)) {
      Storage view =
          ((CredentialsAwareStorage) own)
              .withCredentials(
                  () ->
                      new StorageCredentials.SasToken(
                          new Secret("?se=" + expiry + "&sig=" + SIGNATURE)));
      assertThat(view.createIfAbsent(getFile(), out -> out.write(1))).isTrue();
      assertThat(view.hasEntries(getFile().getParent())).isTrue();

      expiry.set("2020-01-01T00%3A00%3A00Z");
      assertAllCallsFail(
          view, getFile(), ErrorCode.ACCESS_DENIED, SIGNATURE, "AuthenticationFailed");
    }
  }

  @Test
  void expiredSasIsNamedWithItsExpiry() {
    try (Storage sasStorage = openStorageWithSas("2020-01-01T00%3A00%3A00Z")) {
      assertAllCallsFail(
          sasStorage,
          getFile(),
          ErrorCode.ACCESS_DENIED,
          SIGNATURE,
          "the SAS expired at 2020-01-01T00:00:00Z");
    }
  }

  @Test
  void malformedKeyAndSasAreNotPrinted() {
    for (String credential : List.of("AccountKey=a b*", "SharedAccessSignature=sig=a b*")) {
      try (Storage malformed =
          openStorage(server.formatConnectionString(server.getEndpoint(), credential))) {
        assertThatThrownBy(() -> malformed.readAllBytes(getFile()))
            .isInstanceOf(IsomerException.class)
            .hasMessageNotContaining("b*");
      }
    }
  }

  @Test
  void directoryMarkerIsNotAFile() {
    commit();
    server.putDirectoryMarker("table");
    Location marker = getFile().getParent();
    List<Storage.FileEntry> entries = new ArrayList<>();
    storage.listDirectory(marker.getParent(), "").drain(entries::add);

    assertThat(entries).singleElement().matches(Storage.FileEntry::isDirectory);
    assertThat(storage.stat(marker)).isEmpty();
    assertThatThrownBy(() -> storage.readAllBytes(marker)).isInstanceOf(MissingFileException.class);
  }
}
