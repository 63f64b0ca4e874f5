package dev.isomer.storage.gcs;

import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.testing.ObjectStorageContract;
import dev.isomer.testing.TestStore;

class GcsStorageTest extends ObjectStorageContract {
  private final Location root = TestStore.GCS.newDirectory(null);
  private final Storage storage = new GcsStoragePlugin().createStorage(OptionValues.NONE);

  @Override
  protected Storage getStorage() {
    return storage;
  }

  @Override
  protected Location getRoot() {
    return root;
  }
}
