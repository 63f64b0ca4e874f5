package dev.isomer.storage.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import com.azure.storage.blob.specialized.BlockBlobClient;
import dev.isomer.cloud.RequestBodyBuffer;
import dev.isomer.cloud.RetryingObjectStorage;
import dev.isomer.cloud.StoreOperation;
import dev.isomer.cloud.Upload;
import dev.isomer.model.Location;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Writes one blob with Put Blob, or in blocks. Azure discards uncommitted blocks after a week. */
final class AzureUpload implements Upload {
  private final RetryingObjectStorage storage;
  private final Location file;
  private final BlockBlobClient blob;
  private final List<String> blockIds = new ArrayList<>();

  AzureUpload(RetryingObjectStorage storage, Location file, BlockBlobClient blob) {
    this.storage = storage;
    this.file = file;
    this.blob = blob;
  }

  @Override
  public void putObject(RequestBodyBuffer body) {
    putBlob(new BlockBlobSimpleUploadOptions(toBinaryData(body)));
  }

  void putIfAbsent(RequestBodyBuffer body, String writeToken) {
    putBlob(
        new BlockBlobSimpleUploadOptions(toBinaryData(body))
            .setMetadata(Map.of(AzureContainer.TOKEN_METADATA_KEY, writeToken))
            .setRequestConditions(new BlobRequestConditions().setIfNoneMatch("*")));
  }

  private void putBlob(BlockBlobSimpleUploadOptions options) {
    storage.send(
        StoreOperation.WRITE, file, () -> blob.uploadWithResponse(options, null, Context.NONE));
  }

  @Override
  public void putPart(RequestBodyBuffer part) {
    // All block ids of a blob must have the same length.
    String blockId =
        Base64.getEncoder().encodeToString(UUID.randomUUID().toString().getBytes(UTF_8));
    BinaryData data = toBinaryData(part);
    storage.send(
        StoreOperation.WRITE,
        file,
        () -> {
          blob.stageBlock(blockId, data);
          return blockId;
        });
    blockIds.add(blockId);
  }

  @Override
  public void complete(RequestBodyBuffer lastPart) {
    putPart(lastPart);
    storage.send(StoreOperation.WRITE, file, () -> blob.commitBlockList(blockIds, true));
  }

  private static BinaryData toBinaryData(RequestBodyBuffer body) {
    return body.convert(BinaryData::fromBytes, BinaryData::fromFile);
  }
}
