package dev.isomer.storage.s3;

import dev.isomer.model.RefusedException;
import java.util.Locale;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;

/** Refuses GCS's S3-compatible endpoints, on which If-None-Match applies only to reads. */
final class GcsEndpointGuard implements ExecutionInterceptor {
  @Override
  public void beforeTransmission(
      Context.BeforeTransmission context, ExecutionAttributes attributes) {
    String host = context.httpRequest().host().toLowerCase(Locale.ROOT);
    if (host.endsWith(".googleapis.com")) {
      throw new RefusedException(
          "The S3 endpoint "
              + host
              + " is Google Cloud Storage, where a write by an S3 client is not conditional, so two writers could overwrite each other's commits.",
          "Name the table as gs://BUCKET/PATH.");
    }
  }
}
