package dev.isomer.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.testing.FakeBucket.StoredObject;
import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The Blob API of one storage account, from Microsoft's REST reference. It checks the signature of
 * an account key, and the expiry of a SAS.
 */
public final class FakeAzure extends FakeObjectServer {
  public static final String KEY = Base64.getEncoder().encodeToString("dummy-key".getBytes(UTF_8));

  private static final Pattern PATH = Pattern.compile("/[^/]+/([^/]+)(?:/(.*))?");
  private static final Pattern BLOCK_ID = Pattern.compile("<Latest>(.*?)</Latest>");
  private static final List<String> SIGNED_HEADERS =
      List.of(
          "Content-Encoding",
          "Content-Language",
          "Content-Length",
          "Content-MD5",
          "Content-Type",
          "Date",
          "If-Modified-Since",
          "If-Match",
          "If-None-Match",
          "If-Unmodified-Since",
          "Range");
  private static final String METADATA_PREFIX = "x-ms-meta-";
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  /** The behaviors in which accounts differ. */
  public enum AccountKind {
    FLAT,
    /** Directories exist, even if empty, and a slash sorts before every other character. */
    HIERARCHICAL,
    /** Hierarchical, and a listing with startFrom is empty. */
    ONELAKE
  }

  private final AccountKind kind;
  private final NavigableSet<String> directories = new TreeSet<>();
  private final Map<String, byte[]> stagedBlocks = new HashMap<>();

  public FakeAzure(AccountKind kind, FakeBucket bucket) {
    super(bucket);
    this.kind = kind;
  }

  public String getAccountName() {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  public String getConnectionString() {
    return formatConnectionString(getEndpoint(), "AccountKey=" + KEY);
  }

  /** {@code credential} is an entry of a connection string. */
  public String formatConnectionString(String endpoint, String credential) {
    return "AccountName=%s;BlobEndpoint=%s/%s;%s"
        .formatted(getAccountName(), endpoint, getAccountName(), credential);
  }

  public String getContainerUri() {
    String suffix = kind == AccountKind.ONELAKE ? "fabric.microsoft.com" : "core.windows.net";
    return "abfss://" + BUCKET + "@" + getAccountName() + ".dfs." + suffix;
  }

  /** Stores the empty blob with which Hadoop's WASB driver marks a directory. */
  public void putDirectoryMarker(String key) {
    bucket.putObject(key, new byte[0], Map.of("hdi_isfolder", "true"));
  }

  @Override
  Response createFaultResponse(Fault fault, Request request) {
    return fault == Fault.THROTTLE
        ? createError(503, "ServerBusy", request)
        : createError(403, "AuthorizationPermissionMismatch", request);
  }

  /** Echoes the request's credentials, as Azure's AuthenticationErrorDetail can. */
  private static Response createError(int status, String code, Request request) {
    return Response.of(
            status,
            "application/xml",
            "<Error><Code>%s</Code><Message>%s %s</Message></Error>"
                .formatted(code, request.query().get("sig"), request.getHeader("Authorization")))
        .withHeader("x-ms-error-code", code);
  }

  @Override
  Response handleRequest(Request request) {
    Matcher path = PATH.matcher(request.rawPath());
    if (!isAuthenticated(request)) {
      return createError(403, "AuthenticationFailed", request);
    } else if (!path.matches() || request.getHeader("x-ms-version") == null) {
      return createError(400, "InvalidUri", request);
    } else if (!path.group(1).equals(BUCKET)) {
      return createError(404, "ContainerNotFound", request);
    } else if ("list".equals(request.query().get("comp"))) {
      return listBlobs(request);
    }
    String key = decodePath(path.group(2));
    return switch (request.method()) {
      case "GET", "HEAD" -> getBlob(key, request);
      case "PUT" -> putBlob(key, request);
      case "DELETE" -> deleteBlob(key, request);
      default -> createError(405, "UnsupportedHttpVerb", request);
    };
  }

  private boolean isAuthenticated(Request request) {
    return request.query().containsKey("sig")
        ? Instant.parse(request.query().get("se")).isAfter(Instant.now())
        : ("SharedKey " + getAccountName() + ":" + computeSignature(request))
            .equals(request.getHeader("Authorization"));
  }

  private String computeSignature(Request request) {
    StringBuilder text = new StringBuilder(request.method()).append('\n');
    for (String name : SIGNED_HEADERS) {
      String value = Objects.toString(request.getHeader(name), "");
      text.append(name.equals("Content-Length") && value.equals("0") ? "" : value).append('\n');
    }
    request.headers().keySet().stream()
        .map(name -> name.toLowerCase(Locale.ROOT))
        .filter(name -> name.startsWith("x-ms-"))
        .sorted()
        .forEach(name -> text.append(name + ":" + request.getHeader(name) + "\n"));
    text.append("/" + getAccountName() + request.rawPath());
    new TreeMap<>(request.query())
        .forEach((name, value) -> text.append("\n" + name.toLowerCase(Locale.ROOT) + ":" + value));
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(Base64.getDecoder().decode(KEY), "HmacSHA256"));
      return Base64.getEncoder().encodeToString(mac.doFinal(text.toString().getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private Response getBlob(String key, Request request) {
    StoredObject blob =
        directories.contains(key)
            ? new StoredObject(key, 0, 1, Instant.EPOCH, Map.of("hdi_isfolder", "true"))
            : bucket.findObject(key).orElse(null);
    String range = request.getHeader("x-ms-range");
    String ifMatch = request.getHeader("If-Match");
    if (blob == null) {
      return createError(404, "BlobNotFound", request);
    } else if (ifMatch != null && !ifMatch.equals(formatETag(blob))) {
      return createError(412, "ConditionNotMet", request);
    } else if (range != null && range.startsWith("bytes=-")) {
      return createError(400, "InvalidHeaderValue", request);
    }
    Optional<Response> response =
        request.method().equals("HEAD") || (blob.size() == 0 && range == null)
            ? Optional.of(Response.ofStatus(200).withHeader("Content-Length", blob.size()))
            : readRange(blob, range);
    if (response.isEmpty()) {
      return createError(416, "InvalidRange", request);
    }
    blob.metadata()
        .forEach((name, value) -> response.get().withHeader(METADATA_PREFIX + name, value));
    return addVersionHeaders(response.get().withHeader("x-ms-blob-type", "BlockBlob"), blob);
  }

  private Response putBlob(String key, Request request) {
    String component = request.query().getOrDefault("comp", "");
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    if (component.equals("block")) {
      stagedBlocks.put(key + request.query().get("blockid"), request.body());
      return Response.ofStatus(201);
    } else if (component.equals("blocklist")) {
      Matcher blockId = BLOCK_ID.matcher(new String(request.body(), UTF_8));
      while (blockId.find()) {
        content.writeBytes(stagedBlocks.get(key + blockId.group(1)));
      }
    } else if ("BlockBlob".equals(request.getHeader("x-ms-blob-type"))) {
      content.writeBytes(request.body());
    } else {
      return createError(400, "MissingRequiredHeader", request);
    }
    if ("*".equals(request.getHeader("If-None-Match")) && bucket.findObject(key).isPresent()) {
      return createError(409, "BlobAlreadyExists", request);
    }
    Map<String, String> metadata = new HashMap<>();
    for (String header : request.headers().keySet()) {
      String name = header.toLowerCase(Locale.ROOT);
      if (name.startsWith(METADATA_PREFIX)) {
        metadata.put(name.substring(METADATA_PREFIX.length()), request.getHeader(header));
      }
    }
    if (!metadata.keySet().stream().allMatch(name -> name.matches("[a-z_]\\w*"))) {
      return createError(400, "InvalidMetadata", request);
    }
    for (int end = key.indexOf('/');
        end >= 0 && kind != AccountKind.FLAT;
        end = key.indexOf('/', end + 1)) {
      directories.add(key.substring(0, end));
    }
    return addVersionHeaders(
        Response.ofStatus(201), bucket.putObject(key, content.toByteArray(), metadata));
  }

  private Response deleteBlob(String key, Request request) {
    if (directories.contains(key)) {
      if (listChildren(key + "/").findAny().isPresent()) {
        return createError(409, "DirectoryIsNotEmpty", request);
      }
      directories.remove(key);
    } else if (bucket.findObject(key).isEmpty()) {
      return createError(404, "BlobNotFound", request);
    }
    bucket.deleteObject(key);
    return Response.ofStatus(202);
  }

  private Stream<String> listChildren(String prefix) {
    return Stream.concat(
        bucket.listKeys(prefix, true).stream(),
        directories.subSet(prefix, prefix + Character.MAX_VALUE).stream()
            .filter(directory -> directory.indexOf('/', prefix.length()) < 0)
            .map(directory -> directory + "/"));
  }

  private Response listBlobs(Request request) {
    Map<String, String> query = request.query();
    if (!"/".equals(query.get("delimiter"))) {
      return createError(400, "UnsupportedQueryParameter", request);
    }
    FakeBucket.Page page =
        FakeBucket.selectPage(
            kind == AccountKind.ONELAKE && query.containsKey("startFrom")
                ? Stream.empty()
                : listChildren(query.getOrDefault("prefix", "")),
            Comparator.comparing(key -> kind == AccountKind.FLAT ? key : key.replace('/', '\0')),
            query.containsKey("marker")
                ? new String(HexFormat.of().parseHex(query.get("marker")), UTF_8)
                : query.getOrDefault("startFrom", ""),
            Integer.parseInt(query.getOrDefault("maxresults", "5000")));
    StringBuilder xml = new StringBuilder("<EnumerationResults><Blobs>");
    for (String key : page.keys()) {
      String name = "<Name>" + key.replace("&", "&amp;").replace("<", "&lt;") + "</Name>";
      if (key.endsWith("/")) {
        xml.append("<BlobPrefix>").append(name).append("</BlobPrefix>");
        continue;
      }
      StoredObject blob = bucket.findObject(key).orElseThrow();
      xml.append("<Blob>").append(name).append("<Properties><Last-Modified>");
      xml.append(HTTP_DATE.format(blob.created())).append("</Last-Modified><Content-Length>");
      xml.append(blob.size()).append("</Content-Length></Properties><Metadata>");
      if ("metadata".equals(query.get("include"))) {
        blob.metadata().forEach((tag, value) -> xml.append("<%s>%s</%1$s>".formatted(tag, value)));
      }
      xml.append("</Metadata></Blob>");
    }
    xml.append("</Blobs><NextMarker>");
    if (page.nextKey() != null) {
      xml.append(HexFormat.of().formatHex(page.nextKey().getBytes(UTF_8)));
    }
    return Response.of(200, "application/xml", xml + "</NextMarker></EnumerationResults>");
  }

  private static Response addVersionHeaders(Response response, StoredObject blob) {
    return response
        .withHeader("ETag", formatETag(blob))
        .withHeader("Last-Modified", HTTP_DATE.format(blob.created()));
  }

  private static String formatETag(StoredObject blob) {
    return "\"0x" + Long.toHexString(blob.generation()) + "\"";
  }
}
