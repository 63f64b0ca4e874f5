package dev.isomer.storage.s3;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.model.RefusedException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.InterceptorContext;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/** Calls the interceptor without a client, so that no request can be sent. */
class GcsEndpointGuardTest {
  @ParameterizedTest
  @ValueSource(strings = {"storage.googleapis.com", "storage.us-east1.rep.GoogleAPIs.com"})
  void refusesHostOfGcs(String host) {
    InterceptorContext context =
        InterceptorContext.builder()
            .request(PutObjectRequest.builder().build())
            .httpRequest(
                SdkHttpRequest.builder()
                    .method(SdkHttpMethod.PUT)
                    .protocol("https")
                    .host(host)
                    .build())
            .build();

    assertThatThrownBy(
            () -> new GcsEndpointGuard().beforeTransmission(context, new ExecutionAttributes()))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("gs://");
  }
}
