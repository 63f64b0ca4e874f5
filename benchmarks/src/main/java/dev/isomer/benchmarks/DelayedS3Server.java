package dev.isomer.benchmarks;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.gaul.s3proxy.S3Proxy;
import org.gaul.s3proxy.auth.AuthenticationType;
import org.gaul.s3proxy.nio2blob.FilesystemNio2BlobStore;

/** S3Proxy on loopback, serving a directory as a bucket, with a delay on every request. */
final class DelayedS3Server implements DelayedServer {
  private static final String BUCKET = "lake";
  private static final String DUMMY_CREDENTIAL = "dummy";

  private final S3Proxy server;
  private final LatencyProxy proxy;

  DelayedS3Server(Path workDirectory) throws Exception {
    Files.createDirectories(getBucketDirectory(workDirectory));
    server =
        S3Proxy.builder()
            .blobStore(new FilesystemNio2BlobStore(workDirectory.resolve("s3").toString()))
            .awsAuthentication(AuthenticationType.AWS_V2_OR_V4, DUMMY_CREDENTIAL, DUMMY_CREDENTIAL)
            .endpoint(URI.create("http://127.0.0.1:0"))
            .ignoreUnknownHeaders(true)
            .build();
    server.start();
    proxy = new LatencyProxy(server.getPort(), DELAY);
  }

  /** Returns the directory that backs the bucket. */
  static Path getBucketDirectory(Path workDirectory) {
    return workDirectory.resolve("s3").resolve(BUCKET);
  }

  /** Returns the S3 URI of {@code table}, which must be a direct child of the bucket directory. */
  static String getTableUri(Path table) {
    return "s3://" + BUCKET + "/" + table.getFileName();
  }

  @Override
  public String getStoreName() {
    return "S3";
  }

  @Override
  public String getBucketUri() {
    return "s3://" + BUCKET;
  }

  @Override
  public Map<String, String> getEnvironment() {
    return Map.of(
        "AWS_ENDPOINT_URL",
        proxy.getEndpoint(),
        "AWS_ENDPOINT_URL_S3",
        proxy.getEndpoint(),
        "AWS_ACCESS_KEY_ID",
        DUMMY_CREDENTIAL,
        "AWS_SECRET_ACCESS_KEY",
        DUMMY_CREDENTIAL,
        "AWS_SESSION_TOKEN",
        "",
        "AWS_REGION",
        "us-east-1",
        "AWS_EC2_METADATA_DISABLED",
        "true");
  }

  @Override
  public Map<String, Integer> takeRequestCounts() {
    return proxy.takeRequestCounts();
  }

  @Override
  public void close() throws IOException {
    proxy.close();
    try {
      server.stop();
    } catch (Exception e) {
      throw new IOException("S3Proxy did not stop", e);
    }
  }
}
