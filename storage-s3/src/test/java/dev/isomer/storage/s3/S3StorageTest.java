package dev.isomer.storage.s3;

import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.testing.ObjectStorageContract;
import dev.isomer.testing.S3Server;

class S3StorageTest extends ObjectStorageContract {
  private final Location root = S3Server.newDirectory();
  private final Storage storage = new S3StoragePlugin().createStorage(OptionValues.NONE);

  @Override
  protected Storage getStorage() {
    return storage;
  }

  @Override
  protected Location getRoot() {
    return root;
  }
}
