package dev.isomer.catalog.iceberg;

import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTRequest;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.responses.ErrorResponse;

/**
 * Sends {@code purgeRequested=false} with a drop. Iceberg's client omits the parameter, and
 * Lakekeeper then purges the table's location. Also applies an open {@link AccessDelegation}.
 */
record NonPurgingClient(RESTClient delegate) implements RESTClient {
  @Override
  public <T extends RESTResponse> T delete(
      String path,
      Class<T> type,
      Map<String, String> headers,
      Consumer<ErrorResponse> errorHandler) {
    return delegate.delete(path, Map.of("purgeRequested", "false"), type, headers, errorHandler);
  }

  @Override
  public void head(String path, Map<String, String> headers, Consumer<ErrorResponse> errorHandler) {
    delegate.head(path, headers, errorHandler);
  }

  @Override
  public <T extends RESTResponse> T get(
      String path,
      Map<String, String> query,
      Class<T> type,
      Map<String, String> headers,
      Consumer<ErrorResponse> errorHandler) {
    return AccessDelegation.sendRequest(
        type, headers, sent -> delegate.get(path, query, type, sent, errorHandler));
  }

  @Override
  public <T extends RESTResponse> T get(
      String path,
      Map<String, String> query,
      Class<T> type,
      Map<String, String> headers,
      Consumer<ErrorResponse> errorHandler,
      Consumer<Map<String, String>> responseHeaders) {
    return AccessDelegation.sendRequest(
        type,
        headers,
        sent -> delegate.get(path, query, type, sent, errorHandler, responseHeaders));
  }

  @Override
  public <T extends RESTResponse> T post(
      String path,
      RESTRequest body,
      Class<T> type,
      Map<String, String> headers,
      Consumer<ErrorResponse> errorHandler) {
    return delegate.post(path, body, type, headers, errorHandler);
  }

  @Override
  public <T extends RESTResponse> T post(
      String path,
      RESTRequest body,
      Class<T> type,
      Map<String, String> headers,
      Consumer<ErrorResponse> errorHandler,
      Consumer<Map<String, String>> responseHeaders) {
    return delegate.post(path, body, type, headers, errorHandler, responseHeaders);
  }

  @Override
  public <T extends RESTResponse> T postForm(
      String path,
      Map<String, String> form,
      Class<T> type,
      Map<String, String> headers,
      Consumer<ErrorResponse> errorHandler) {
    return delegate.postForm(path, form, type, headers, errorHandler);
  }

  @Override
  public RESTClient withAuthSession(AuthSession session) {
    return new NonPurgingClient(delegate.withAuthSession(session));
  }

  @Override
  public void close() throws IOException {
    delegate.close();
  }
}
