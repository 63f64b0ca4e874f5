package dev.isomer.storage.azure;

import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.testing.ObjectStorageContract;
import dev.isomer.testing.TestStore;

class HierarchicalAccountTest extends ObjectStorageContract {
  private final Location root = TestStore.AZURE_HIERARCHICAL.newDirectory(null);
  private final Storage storage = new AzureStoragePlugin().createStorage(OptionValues.NONE);

  @Override
  protected Storage getStorage() {
    return storage;
  }

  @Override
  protected Location getRoot() {
    return root;
  }
}
