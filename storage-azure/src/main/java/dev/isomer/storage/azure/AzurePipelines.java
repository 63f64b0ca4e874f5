package dev.isomer.storage.azure;

import com.azure.core.credential.TokenCredential;
import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpPipeline;
import com.azure.core.http.HttpPipelineBuilder;
import com.azure.core.http.HttpPipelineCallContext;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.policy.AddDatePolicy;
import com.azure.core.http.policy.HttpPipelinePolicy;
import com.azure.core.http.policy.HttpPipelineSyncPolicy;
import com.azure.identity.DefaultAzureCredentialBuilder;
import com.azure.storage.blob.BlobServiceVersion;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.azure.storage.common.policy.StorageBearerTokenChallengeAuthorizationPolicy;
import com.azure.storage.common.policy.StorageSharedKeyCredentialPolicy;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import java.net.URL;
import java.util.Base64;
import java.util.function.Supplier;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;

/** Creates pipelines that authorize requests, and do not retry them. */
final class AzurePipelines {
  /** The first version with startFrom. All services of an account have the same versions. */
  static final BlobServiceVersion API_VERSION = BlobServiceVersion.V2026_02_06;

  private static final HttpHeaderName VERSION_HEADER = HttpHeaderName.fromString("x-ms-version");
  private static final String TOKEN_SCOPE = "https://storage.azure.com/.default";

  private AzurePipelines() {}

  static HttpRequest newRequest(HttpMethod method, String url) {
    // The SDK signs a missing Content-Length as "null", which the service rejects.
    return new HttpRequest(method, url)
        .setHeader(HttpHeaderName.CONTENT_LENGTH, "0")
        .setHeader(VERSION_HEADER, API_VERSION.getVersion());
  }

  static HttpPipeline createPipeline(
      CloseableHttpClient client, AccountAddress account, AccountSettings settings) {
    HttpClient httpClient = new ApacheHttpClient(client);
    // The credential chain comes last, since it can probe the instance metadata service.
    HttpPipelinePolicy authorization =
        settings
            .findKey()
            .map(key -> createKeyPolicy(account, key))
            .or(() -> settings.findSas().map(sas -> new SasPolicy(() -> sas)))
            .orElseGet(() -> createTokenPolicy(httpClient));
    return buildPipeline(httpClient, authorization);
  }

  /** {@code sas} is called for every request. */
  static HttpPipeline createPipeline(CloseableHttpClient client, Supplier<String> sas) {
    return buildPipeline(
        new ApacheHttpClient(client), new SasPolicy(() -> sas.get().replaceFirst("^\\?", "")));
  }

  private static HttpPipeline buildPipeline(
      HttpClient httpClient, HttpPipelinePolicy authorization) {
    return new HttpPipelineBuilder()
        .httpClient(httpClient)
        .policies(new AddDatePolicy(), authorization)
        .build();
  }

  private static HttpPipelinePolicy createKeyPolicy(AccountAddress account, String key) {
    try {
      Base64.getDecoder().decode(key);
    } catch (IllegalArgumentException ignored) {
      // The cause would print a character of the key.
      throw new IsomerException(
          ErrorCode.ACCESS_DENIED,
          "The key of the Azure storage account " + account.name() + " is not Base64.",
          "Copy the key again from the account's access keys.");
    }
    return new StorageSharedKeyCredentialPolicy(
        new StorageSharedKeyCredential(account.name(), key));
  }

  private static HttpPipelinePolicy createTokenPolicy(HttpClient httpClient) {
    TokenCredential credential = new DefaultAzureCredentialBuilder().httpClient(httpClient).build();
    return new StorageBearerTokenChallengeAuthorizationPolicy(credential, TOKEN_SCOPE);
  }

  /** The SDK's public policy rejects the http endpoint of an emulator. */
  private static final class SasPolicy extends HttpPipelineSyncPolicy {
    private final Supplier<String> sas;

    SasPolicy(Supplier<String> sas) {
      this.sas = sas;
    }

    @Override
    protected void beforeSendingRequest(HttpPipelineCallContext context) {
      URL url = context.getHttpRequest().getUrl();
      context.getHttpRequest().setUrl(url + (url.getQuery() == null ? "?" : "&") + sas.get());
    }
  }
}
