package dev.isomer.storage.s3;

import dev.isomer.cloud.StoreOperation;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.s3.model.DeleteObjectsRequest;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;

/** Deletes objects with DeleteObjects, and one by one those for which it fails. */
record S3BulkDeleter(S3RequestExecutor requestExecutor) {
  private static final int MAX_KEYS_PER_REQUEST = 1_000;

  /** Statuses of stores that lack DeleteObjects, or reject its checksum or a key in its XML. */
  private static final Set<Integer> UNSUPPORTED_STATUSES = Set.of(400, 405, 501);

  void deleteObjects(List<Location> files) {
    for (List<Location> bucketFiles :
        files.stream().collect(Collectors.groupingBy(Location::getBucket)).values()) {
      for (int start = 0; start < bucketFiles.size(); start += MAX_KEYS_PER_REQUEST) {
        List<Location> batch =
            bucketFiles.subList(start, Math.min(start + MAX_KEYS_PER_REQUEST, bucketFiles.size()));
        // A single request is retried, and its failure names the file and the permission.
        (batch.size() == 1 ? batch : deleteBatch(batch)).forEach(requestExecutor::deleteObject);
      }
    }
  }

  /** Returns the files that were not deleted. */
  private List<Location> deleteBatch(List<Location> batch) {
    List<ObjectIdentifier> objects =
        batch.stream().map(file -> ObjectIdentifier.builder().key(file.getKey()).build()).toList();
    DeleteObjectsRequest request =
        DeleteObjectsRequest.builder()
            .bucket(batch.get(0).getBucket())
            .requestPayer(requestExecutor.getRequestPayer())
            .delete(delete -> delete.objects(objects).quiet(true))
            .build();
    try {
      Set<String> failedKeys =
          requestExecutor
              .send(StoreOperation.DELETE, batch.get(0), s3 -> s3.deleteObjects(request))
              .errors()
              .stream()
              .map(S3Error::key)
              .collect(Collectors.toSet());
      return batch.stream().filter(file -> failedKeys.contains(file.getKey())).toList();
    } catch (IsomerException e) {
      if (UNSUPPORTED_STATUSES.contains(S3RequestExecutor.getStatusCode(e))) {
        return batch;
      }
      throw e;
    }
  }
}
