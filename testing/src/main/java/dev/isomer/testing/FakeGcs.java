package dev.isomer.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.json.JsonValue;
import dev.isomer.testing.FakeBucket.StoredObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * The JSON API of Cloud Storage, from Google's reference. It rejects query parameters that it does
 * not implement. {@code .ci/azure-tests} checks it with Google's Python client.
 */
public final class FakeGcs extends FakeObjectServer {
  public static final String TOKEN = "dummy-token";

  private static final int PART_ALIGNMENT = 256 << 10;
  private static final Pattern PATH =
      Pattern.compile("(/upload|/download)?/storage/v1/b/([^/]+)/o(?:/([^/]+))?");
  private static final Pattern CONTENT_RANGE = Pattern.compile("bytes (\\d+)-(\\d+)/(\\d+|\\*)");
  private static final Set<String> PARAMETERS =
      Set.of(
          "alt",
          "delimiter",
          "fields",
          "ifGenerationMatch",
          "maxResults",
          "name",
          "pageToken",
          "prefix",
          "prettyPrint",
          "projection",
          "startOffset",
          "uploadType",
          "upload_id",
          "userProject");

  private record UploadSession(String key, ByteArrayOutputStream content) {}

  private final Map<String, UploadSession> sessionsById = new HashMap<>();

  public FakeGcs(FakeBucket bucket) {
    super(bucket);
  }

  /** Prints the endpoint, and serves until standard input is closed. */
  public static void main(String[] arguments) throws IOException {
    try (FakeGcs server = new FakeGcs(new FakeBucket())) {
      System.out.println(server.getEndpoint());
      System.in.readAllBytes();
    }
  }

  @Override
  Response createFaultResponse(Fault fault, Request request) {
    return fault == Fault.THROTTLE
        ? createError(429, "The object exceeded the rate limit for object mutation operations.")
        : createError(403, "Permission denied on resource (or it may not exist).");
  }

  private static Response createError(int status, String message) {
    return createJson(
        status,
        JsonValue.newObjectMap(
            "error", JsonValue.newObjectMap("code", status, "message", message)));
  }

  private static Response createJson(int status, Map<String, Object> object) {
    return Response.of(status, "application/json; charset=UTF-8", JsonValue.of(object).toString());
  }

  @Override
  Response handleRequest(Request request) {
    Matcher path = PATH.matcher(request.rawPath());
    if (!("Bearer " + TOKEN).equals(request.getHeader("Authorization"))) {
      return createError(401, "Invalid Credentials");
    } else if (!path.matches() || !PARAMETERS.containsAll(request.query().keySet())) {
      return createError(400, "Not implemented: " + request.rawPath() + request.query());
    } else if (!path.group(2).equals(BUCKET)) {
      return createError(404, "The specified bucket does not exist.");
    } else if ("/upload".equals(path.group(1))) {
      return request.method().equals("PUT") ? appendPart(request) : insertObject(request);
    } else if (path.group(3) == null) {
      return listObjects(request.query());
    }
    String key = decodePath(path.group(3));
    StoredObject object = bucket.findObject(key).orElse(null);
    if (object == null) {
      return createError(404, "No such object: " + BUCKET + "/" + key);
    } else if (!matchesGeneration(key, request)) {
      return createError(412, "At least one of the pre-conditions you specified did not hold.");
    } else if (request.method().equals("DELETE")) {
      bucket.deleteObject(key);
      return Response.ofStatus(204);
    } else if (!"media".equals(request.query().get("alt"))) {
      return createJson(200, toResource(object));
    }
    return readRange(object, request.getHeader("Range"))
        .map(response -> response.withHeader("x-goog-generation", object.generation()))
        .orElseGet(() -> Response.of(416, "text/html", "Request range not satisfiable"));
  }

  /** Generation 0 stands for no object. If-None-Match has no effect on a write. */
  private boolean matchesGeneration(String key, Request request) {
    String expected = request.query().get("ifGenerationMatch");
    return expected == null
        || Long.parseLong(expected)
            == bucket.findObject(key).map(StoredObject::generation).orElse(0L);
  }

  private Response insertObject(Request request) {
    String body = new String(request.body(), ISO_8859_1);
    if ("resumable".equals(request.query().get("uploadType"))) {
      String id = UUID.randomUUID().toString();
      String key = getObjectName(request, parseResource(body.isEmpty() ? "{}" : body));
      sessionsById.put(id, new UploadSession(key, new ByteArrayOutputStream()));
      return Response.ofStatus(200)
          .withHeader(
              "Location",
              "http://%s%s?uploadType=resumable&upload_id=%s"
                  .formatted(request.getHeader("Host"), request.rawPath(), id));
    } else if (!"multipart".equals(request.query().get("uploadType"))
        || request.getHeader("Content-Encoding") != null) {
      return createError(400, "Only uncompressed multipart uploads are implemented.");
    }
    String boundary = request.getHeader("Content-Type").replaceAll(".*boundary=|\"", "");
    List<String> parts =
        Stream.of(("\r\n" + body).split(Pattern.quote("\r\n--" + boundary), -1))
            .filter(part -> part.startsWith("\r\n"))
            .map(part -> part.substring(part.indexOf("\r\n\r\n") + 4))
            .toList();
    JsonValue resource = parseResource(parts.get(0));
    String key = getObjectName(request, resource);
    if (!matchesGeneration(key, request)) {
      return createError(412, "At least one of the pre-conditions you specified did not hold.");
    }
    return putObject(key, parts.get(1).getBytes(ISO_8859_1), resource.get("metadata").asTextMap());
  }

  private static JsonValue parseResource(String latin1Text) {
    return JsonValue.parse(new String(latin1Text.getBytes(ISO_8859_1), UTF_8));
  }

  private static String getObjectName(Request request, JsonValue resource) {
    return Objects.requireNonNullElseGet(request.query().get("name"), resource.get("name")::asText);
  }

  private Response appendPart(Request request) {
    UploadSession session = sessionsById.get(request.query().get("upload_id"));
    Matcher range = CONTENT_RANGE.matcher(request.getHeader("Content-Range"));
    if (session == null || !range.matches()) {
      return createError(400, "Invalid upload request.");
    }
    ByteArrayOutputStream content = session.content();
    int overlap = content.size() - Integer.parseInt(range.group(1));
    boolean isLast = !range.group(3).equals("*");
    if (overlap < 0 || (!isLast && request.body().length % PART_ALIGNMENT != 0)) {
      return createError(400, "The part is not contiguous, or not a multiple of 256 KiB.");
    }
    content.write(request.body(), overlap, request.body().length - overlap);
    return isLast && content.size() == Integer.parseInt(range.group(3))
        ? putObject(session.key(), content.toByteArray(), Map.of())
        : Response.ofStatus(308).withHeader("Range", "bytes=0-" + (content.size() - 1));
  }

  private Response putObject(String key, byte[] content, Map<String, String> metadata) {
    Map<String, Object> resource = toResource(bucket.putObject(key, content, metadata));
    CRC32C checksum = new CRC32C();
    checksum.update(content);
    byte[] checksumBytes = ByteBuffer.allocate(4).putInt((int) checksum.getValue()).array();
    resource.put("crc32c", Base64.getEncoder().encodeToString(checksumBytes));
    return createJson(200, resource);
  }

  private Response listObjects(Map<String, String> query) {
    FakeBucket.Page page =
        FakeBucket.selectPage(
            bucket
                .listKeys(query.getOrDefault("prefix", ""), query.containsKey("delimiter"))
                .stream(),
            Comparator.naturalOrder(),
            query.getOrDefault("pageToken", query.getOrDefault("startOffset", "")),
            Math.min(1_000, Integer.parseInt(query.getOrDefault("maxResults", "1000"))));
    List<String> prefixes = page.keys().stream().filter(key -> key.endsWith("/")).toList();
    List<Map<String, Object>> items =
        page.keys().stream()
            .filter(key -> !key.endsWith("/"))
            .map(key -> toResource(bucket.findObject(key).orElseThrow()))
            .toList();
    // GCS omits empty lists.
    return createJson(
        200,
        JsonValue.newObjectMap(
            "items", items.isEmpty() ? null : items,
            "prefixes", prefixes.isEmpty() ? null : prefixes,
            "nextPageToken", page.nextKey()));
  }

  private static Map<String, Object> toResource(StoredObject object) {
    return JsonValue.newObjectMap(
        "kind", "storage#object",
        "bucket", BUCKET,
        "name", object.key(),
        "size", Long.toString(object.size()),
        "generation", Long.toString(object.generation()),
        "timeCreated", object.created().truncatedTo(ChronoUnit.MILLIS).toString(),
        "metadata", object.metadata().isEmpty() ? null : object.metadata());
  }
}
