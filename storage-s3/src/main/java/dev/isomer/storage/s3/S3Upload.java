package dev.isomer.storage.s3;

import dev.isomer.cloud.ObjectStorage;
import dev.isomer.cloud.RequestBodyBuffer;
import dev.isomer.cloud.StoreOperation;
import dev.isomer.cloud.Upload;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.UploadPartCopyRequest;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/** Writes one object with PutObject or a multipart upload. */
final class S3Upload implements Upload {
  private final S3RequestExecutor requestExecutor;
  private final Location file;
  private final List<CompletedPart> parts = new ArrayList<>();
  private @Nullable String uploadId;
  private boolean isCopyRefused;

  S3Upload(S3RequestExecutor requestExecutor, Location file) {
    this.requestExecutor = requestExecutor;
    this.file = file;
  }

  static RequestBody toRequestBody(RequestBodyBuffer buffer) {
    return buffer.convert(RequestBody::fromBytes, RequestBody::fromFile);
  }

  @Override
  public void putObject(RequestBodyBuffer body) {
    requestExecutor.send(
        StoreOperation.WRITE,
        file,
        s3 -> s3.putObject(requestExecutor.newPutRequest(file).build(), toRequestBody(body)));
  }

  private String getOrCreateUploadId() {
    if (uploadId == null) {
      uploadId =
          requestExecutor
              .send(
                  StoreOperation.WRITE,
                  file,
                  s3 ->
                      s3.createMultipartUpload(
                          requestExecutor.newMultipartUploadRequest(file).build()))
              .uploadId();
    }
    return uploadId;
  }

  @Override
  public void putPart(RequestBodyBuffer part) {
    UploadPartRequest request =
        UploadPartRequest.builder()
            .bucket(file.getBucket())
            .key(file.getKey())
            .requestPayer(requestExecutor.getRequestPayer())
            .uploadId(getOrCreateUploadId())
            .partNumber(parts.size() + 1)
            .build();
    String eTag =
        requestExecutor
            .send(StoreOperation.WRITE, file, s3 -> s3.uploadPart(request, toRequestBody(part)))
            .eTag();
    parts.add(CompletedPart.builder().partNumber(request.partNumber()).eTag(eTag).build());
  }

  @Override
  public boolean canCopyParts(Location source) {
    return source.getScheme().equals(file.getScheme());
  }

  /** A server may refuse, as S3 does across regions through a VPC endpoint. */
  @Override
  public boolean tryCopyPart(Location source, long offset) {
    if (isCopyRefused) {
      return false;
    }
    UploadPartCopyRequest request =
        UploadPartCopyRequest.builder()
            .sourceBucket(source.getBucket())
            .sourceKey(source.getKey())
            .copySourceRange("bytes=" + offset + "-" + (offset + ObjectStorage.PART_SIZE - 1))
            .destinationBucket(file.getBucket())
            .destinationKey(file.getKey())
            .requestPayer(requestExecutor.getRequestPayer())
            .uploadId(getOrCreateUploadId())
            .partNumber(parts.size() + 1)
            .build();
    try {
      String eTag =
          requestExecutor
              .send(StoreOperation.WRITE, file, s3 -> s3.uploadPartCopy(request))
              .copyPartResult()
              .eTag();
      parts.add(CompletedPart.builder().partNumber(request.partNumber()).eTag(eTag).build());
    } catch (IsomerException e) {
      if (S3RequestExecutor.getStatusCode(e) == 0) {
        throw e;
      }
      // If the cause is not specific to copying, the read or the upload of this part reports it.
      isCopyRefused = true;
    }
    return !isCopyRefused;
  }

  @Override
  public void complete(RequestBodyBuffer lastPart) {
    putPart(lastPart);
    requestExecutor.send(
        StoreOperation.WRITE,
        file,
        s3 ->
            s3.completeMultipartUpload(
                builder ->
                    builder
                        .bucket(file.getBucket())
                        .key(file.getKey())
                        .requestPayer(requestExecutor.getRequestPayer())
                        .uploadId(uploadId)
                        .multipartUpload(upload -> upload.parts(parts))));
  }

  @Override
  public void abort() {
    if (uploadId != null) {
      requestExecutor.send(
          StoreOperation.WRITE,
          file,
          s3 ->
              s3.abortMultipartUpload(
                  builder ->
                      builder
                          .bucket(file.getBucket())
                          .key(file.getKey())
                          .requestPayer(requestExecutor.getRequestPayer())
                          .uploadId(uploadId)));
    }
  }
}
