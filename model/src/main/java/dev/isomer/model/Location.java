package dev.isomer.model;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A file or directory: an absolute local path, or {@code scheme://bucket/key}. The text is the name
 * in storage, and is never percent-encoded. Locations are compared by their canonical text, which
 * differs from the text only for a {@link #registerPreservedScheme preserved scheme}.
 */
public final class Location implements Comparable<Location> {
  private static final String SCHEME_SEPARATOR = "://";

  private static final Map<String, String> SCHEMES_BY_ALIAS =
      // Hadoop's names for S3 apply without a plugin, since local tables may reference such files.
      new ConcurrentHashMap<>(Map.of("s3a", "s3", "s3n", "s3"));

  private static final Map<String, UnaryOperator<String>> ROOT_RESOLVERS_BY_SCHEME =
      new ConcurrentHashMap<>();
  private static final Map<String, String> CANONICAL_ROOTS = new ConcurrentHashMap<>();

  private final String text;
  private final String canonicalText;

  private Location(String text) {
    this.text = text;
    this.canonicalText = isLocal() ? text : resolveCanonicalText();
  }

  private String resolveCanonicalText() {
    UnaryOperator<String> rootResolver = ROOT_RESOLVERS_BY_SCHEME.get(getScheme());
    if (rootResolver == null) {
      return text;
    }
    String root = text.substring(0, getRootLength());
    String canonicalRoot =
        CANONICAL_ROOTS.computeIfAbsent(root, unused -> rootResolver.apply(getBucket()));
    return canonicalRoot.equals(root) ? text : canonicalRoot + text.substring(root.length());
  }

  /**
   * Parses a path or a Hadoop-style URI, without percent-decoding. A relative path is resolved
   * against the working directory; a scheme's aliases, such as {@code s3a}, are normalized.
   */
  public static Location of(String text) {
    if (text.startsWith("/")) {
      return ofLocalPath(text);
    }
    int colonIndex = getSchemeLength(text);
    if (colonIndex < 0) {
      return ofLocalPath(System.getProperty("user.dir") + "/" + text);
    }
    String scheme = text.substring(0, colonIndex).toLowerCase(Locale.ROOT);
    String schemeSpecificPart = text.substring(colonIndex + 1);
    if (scheme.equals("file")) {
      return ofLocalPath(
          schemeSpecificPart.startsWith("//localhost/")
              ? schemeSpecificPart.substring("//localhost".length())
              : schemeSpecificPart);
    }
    String bucketAndKey = trimSlashes(schemeSpecificPart);
    return new Location(
        SCHEMES_BY_ALIAS.getOrDefault(scheme, scheme) + SCHEME_SEPARATOR + bucketAndKey);
  }

  public static Location of(Path path) {
    return ofLocalPath(path.toAbsolutePath().toString());
  }

  /** Like {@link #of}, without parsing, for the {@link #toString} of a location of this process. */
  public static Location ofCanonical(String text) {
    return new Location(text);
  }

  /** Makes {@link #of} spell {@code alias} as {@code scheme}. Called when plugins are loaded. */
  public static void registerSchemeAlias(String alias, String scheme) {
    String previous = SCHEMES_BY_ALIAS.putIfAbsent(alias, scheme);
    if (previous != null && !previous.equals(scheme)) {
      throw new IllegalStateException(
          "The scheme " + alias + " is an alias of both " + previous + " and " + scheme);
    }
  }

  /**
   * Makes locations of {@code scheme} keep their spelling, and compare by the {@code
   * scheme://authority} that {@code rootResolver} returns for their authority. Called when plugins
   * are loaded.
   */
  public static void registerPreservedScheme(String scheme, UnaryOperator<String> rootResolver) {
    ROOT_RESOLVERS_BY_SCHEME.put(scheme, rootResolver);
  }

  /**
   * Throws IllegalArgumentException for {@code scheme://key:secret@bucket} and for a signed URL,
   * whose secret would be printed and stored in targets.
   */
  public static void requireNoCredentials(String text) {
    if ((text.indexOf('@') >= 0 && text.matches("(?s)[\\w+.-]+://[^/@]*:.*@.*"))
        || (text.indexOf('?') >= 0 && text.matches("(?s)[\\w+.-]+://.*\\?(.*&)?sig=.*"))) {
      throw new IllegalArgumentException(
          "An address must not hold credentials; set them in the environment, as with AWS_PROFILE or AZURE_STORAGE_SAS_TOKEN");
    }
  }

  /** Returns whether {@code text} has a leading slash or a scheme. */
  public static boolean isAbsolute(String text) {
    return text.startsWith("/") || getSchemeLength(text) > 0;
  }

  private static int getSchemeLength(String text) {
    int slashIndex = text.indexOf('/');
    if (slashIndex < 2 || text.charAt(slashIndex - 1) != ':') {
      return -1;
    }
    // With punctuation, "name:/" alone is more likely a relative path than a scheme.
    String punctuation = text.startsWith("//", slashIndex) ? "+-." : "";
    for (int i = 0; i < slashIndex - 1; i++) {
      if (!Character.isLetterOrDigit(text.charAt(i)) && punctuation.indexOf(text.charAt(i)) < 0) {
        return -1;
      }
    }
    return slashIndex - 1;
  }

  private static Location ofLocalPath(String path) {
    if (isNormalized(path, 0)) {
      return new Location(path);
    }
    // Path.normalize is not used: Path cannot represent every file name in every locale.
    Deque<String> segments = new ArrayDeque<>();
    for (String name : path.split("/", -1)) {
      if (name.equals("..")) {
        segments.pollLast();
      } else if (!name.isEmpty() && !name.equals(".")) {
        segments.add(name);
      }
    }
    return new Location("/" + String.join("/", segments));
  }

  /** Returns true if no segment after {@code startIndex} is empty or starts with a dot. */
  private static boolean isNormalized(String path, int startIndex) {
    for (int slashIndex = path.indexOf('/', startIndex);
        slashIndex >= 0;
        slashIndex = path.indexOf('/', slashIndex + 1)) {
      char nextChar = slashIndex + 1 < path.length() ? path.charAt(slashIndex + 1) : '/';
      if (nextChar == '/' || nextChar == '.') {
        return false;
      }
    }
    return true;
  }

  private static String trimSlashes(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && text.charAt(start) == '/') {
      start++;
    }
    while (end > start && text.charAt(end - 1) == '/') {
      end--;
    }
    return text.substring(start, end);
  }

  /** Returns the spelling that all equal locations share, for hashes and keys. */
  public Location toCanonical() {
    return canonicalText.equals(text) ? this : new Location(canonicalText);
  }

  public boolean isLocal() {
    return text.charAt(0) == '/';
  }

  /** The scheme, which is {@code file} for a local path. */
  public String getScheme() {
    return isLocal() ? "file" : text.substring(0, text.indexOf(SCHEME_SEPARATOR));
  }

  /** The bucket, or whatever authority the scheme has; empty for a local path. */
  public String getBucket() {
    return isLocal()
        ? ""
        : text.substring(getScheme().length() + SCHEME_SEPARATOR.length(), getRootLength());
  }

  /** Returns the path after the bucket or the root directory, without a leading slash. */
  public String getKey() {
    return text.substring(Math.min(getRootLength() + 1, text.length()));
  }

  private int getRootLength() {
    if (isLocal()) {
      return 0;
    }
    int slashIndex = text.indexOf('/', text.indexOf(SCHEME_SEPARATOR) + SCHEME_SEPARATOR.length());
    return slashIndex < 0 ? text.length() : slashIndex;
  }

  /** Resolves {@code relative} against this directory. */
  public Location resolve(String relative) {
    if (isLocal()) {
      String path = text + "/" + relative;
      // This location is normalized already, unless it is the root, whose slash is now doubled.
      return isNormalized(path, text.length() - 1) ? new Location(path) : ofLocalPath(path);
    }
    String trimmedPath = trimSlashes(relative);
    return trimmedPath.isEmpty() ? this : new Location(text + "/" + trimmedPath);
  }

  /** Returns the parent directory; a root is its own parent. */
  public Location getParent() {
    int end = Math.max(text.lastIndexOf('/'), getRootLength());
    return new Location(text.substring(0, Math.max(end, 1)));
  }

  /** Returns the bucket's location, or the root directory. */
  public Location getRoot() {
    return new Location(text.substring(0, Math.max(getRootLength(), 1)));
  }

  public String getName() {
    return text.substring(text.lastIndexOf('/') + 1);
  }

  public boolean hasNamePrefix(String prefix) {
    return text.startsWith(prefix, text.lastIndexOf('/') + 1);
  }

  /** Returns this location's path relative to {@code directory}, or empty if it is not below it. */
  public Optional<String> getRelativePath(Location directory) {
    int slashIndex = directory.text.equals("/") ? 0 : directory.canonicalText.length();
    return canonicalText.length() > slashIndex + 1
            && canonicalText.startsWith(directory.canonicalText)
            && canonicalText.charAt(slashIndex) == '/'
        ? Optional.of(canonicalText.substring(slashIndex + 1))
        : Optional.empty();
  }

  @Override
  public int compareTo(Location other) {
    return canonicalText.compareTo(other.canonicalText);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Location that && canonicalText.equals(that.canonicalText);
  }

  @Override
  public int hashCode() {
    return canonicalText.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
