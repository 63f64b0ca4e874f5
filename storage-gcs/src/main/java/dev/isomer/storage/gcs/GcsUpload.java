package dev.isomer.storage.gcs;

import com.google.api.client.http.AbstractInputStreamContent;
import com.google.api.client.http.ByteArrayContent;
import com.google.api.client.http.EmptyContent;
import com.google.api.client.http.FileContent;
import com.google.api.client.http.GenericUrl;
import com.google.api.client.http.HttpRequest;
import com.google.api.client.http.HttpResponse;
import com.google.api.client.http.HttpResponseException;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.model.StorageObject;
import dev.isomer.cloud.RequestBodyBuffer;
import dev.isomer.cloud.RetryingObjectStorage;
import dev.isomer.cloud.StoreOperation;
import dev.isomer.cloud.Upload;
import dev.isomer.model.Location;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes one object with a single request or a resumable upload, whose parts GCS does not bill and
 * discards after a week. The library's resumable uploader is not used, because it pulls its input
 * from a stream.
 */
final class GcsUpload implements Upload {
  private static final String CONTENT_TYPE = "application/octet-stream";
  private static final int RESUME_INCOMPLETE = 308;

  private final RetryingObjectStorage storage;
  private final Storage client;
  private final Location file;
  private final @Nullable String billingProject;
  private @Nullable GenericUrl sessionUrl;
  private long sentBytes;

  GcsUpload(
      RetryingObjectStorage storage,
      Storage client,
      Location file,
      @Nullable String billingProject) {
    this.storage = storage;
    this.client = client;
    this.file = file;
    this.billingProject = billingProject;
  }

  @Override
  public void putObject(RequestBodyBuffer body) {
    storage.send(
        StoreOperation.WRITE, file, () -> newInsertRequest(new StorageObject(), body).execute());
  }

  void putIfAbsent(RequestBodyBuffer body, String writeToken) {
    StorageObject object =
        new StorageObject().setMetadata(Map.of(GcsStorage.TOKEN_METADATA_KEY, writeToken));
    storage.send(
        StoreOperation.WRITE,
        file,
        () -> newInsertRequest(object, body).setIfGenerationMatch(0L).execute());
  }

  private Storage.Objects.Insert newInsertRequest(StorageObject object, RequestBodyBuffer body)
      throws IOException {
    Storage.Objects.Insert request =
        client
            .objects()
            .insert(file.getBucket(), object.setName(file.getKey()), toContent(body))
            .setUserProject(billingProject);
    request.setDisableGZipContent(true).getMediaHttpUploader().setDirectUploadEnabled(true);
    return request;
  }

  @Override
  public void putPart(RequestBodyBuffer part) {
    sendPart(part, false);
  }

  @Override
  public void complete(RequestBodyBuffer lastPart) {
    sendPart(lastPart, true);
  }

  private void sendPart(RequestBodyBuffer part, boolean isLast) {
    if (sessionUrl == null) {
      sessionUrl = storage.send(StoreOperation.WRITE, file, this::startSession);
    }
    GenericUrl url = sessionUrl;
    long end = sentBytes + part.size();
    String contentRange = "bytes " + sentBytes + "-" + (end - 1) + "/" + (isLast ? end : "*");
    // A retry can send the whole part, since GCS ignores the bytes that it has stored already.
    storage.send(
        StoreOperation.WRITE,
        file,
        () -> {
          HttpRequest request = client.getRequestFactory().buildPutRequest(url, toContent(part));
          request.setThrowExceptionOnExecuteError(false).getHeaders().setContentRange(contentRange);
          HttpResponse response = request.execute();
          if (!response.isSuccessStatusCode() && response.getStatusCode() != RESUME_INCOMPLETE) {
            throw new HttpResponseException(response);
          }
          response.ignore();
          boolean isStored =
              isLast
                  ? response.isSuccessStatusCode()
                  : ("bytes=0-" + (end - 1)).equals(response.getHeaders().getRange());
          if (!isStored) {
            throw new IOException("GCS did not store all of " + contentRange);
          }
          return response;
        });
    sentBytes = end;
  }

  private GenericUrl startSession() throws IOException {
    GenericUrl url =
        new GenericUrl(client.getRootUrl() + "upload/storage/v1/b/" + file.getBucket() + "/o")
            .set("uploadType", "resumable")
            .set("name", file.getKey())
            .set("userProject", billingProject);
    HttpResponse response =
        client.getRequestFactory().buildPostRequest(url, new EmptyContent()).execute();
    response.ignore();
    return new GenericUrl(response.getHeaders().getLocation());
  }

  private static AbstractInputStreamContent toContent(RequestBodyBuffer body) {
    return body.convert(
        bytes -> new ByteArrayContent(CONTENT_TYPE, bytes),
        path -> new FileContent(CONTENT_TYPE, path.toFile()));
  }
}
