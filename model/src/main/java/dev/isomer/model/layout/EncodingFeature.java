package dev.isomer.model.layout;

/** A column encoding that some readers misread. Reader profiles list those that they support. */
public enum EncodingFeature {
  MILLISECONDS("is stored in milliseconds"),
  NANOSECONDS("is stored in nanoseconds"),
  INT96("is stored as INT96"),
  /** The file's UTC adjustment flag contradicts the table's type. */
  ZONE_DIFFERS("is stored with another time zone flag than its type has"),
  /** Set only if the file contains values that differ between the two calendars. */
  LEGACY_CALENDAR("holds pre-Gregorian values in Spark's legacy calendar"),
  UNSIGNED("is stored as an unsigned integer"),
  /** An 8-bit or 16-bit integer where the table declares a wider type. */
  NARROW_INTEGER("is stored as an 8-bit or 16-bit integer"),
  /** From int to long, from float to double, or to more digits at the same scale. */
  PROMOTED("is stored in a narrower type"),
  /** Accompanies {@link #PROMOTED} where the narrower type is float. */
  FLOAT_AS_DOUBLE("is stored in a narrower type"),
  /** To another scale, from integer to double or decimal, from date to timestamp, and the like. */
  CONVERTED("is stored in another type"),
  /**
   * The same bytes with another annotation, such as a string as plain binary or a date as a plain
   * int.
   */
  RELABELLED("is stored without the annotation of its type"),
  FIXED_AS_BINARY("is stored with a fixed length"),
  UUID_AS_BINARY("is stored as a UUID"),
  /** Two levels instead of three, or a repeated column outside any list. */
  LEGACY_LIST("is stored in a legacy list layout"),
  SHREDDED_VARIANT("is stored as a shredded variant"),
  /** Spark's Parquet reader then returns null for the entire struct. */
  NO_CURRENT_FIELDS("is stored with none of its current fields"),
  FLOAT16("is stored as a half-precision float"),
  /** GEOMETRY or GEOGRAPHY. The values are WKB, which a copy holds as plain binary. */
  GEOSPATIAL("is stored with a geospatial annotation"),
  /** INTERVAL, or an annotation that Parquet added later. The column cannot be read. */
  UNSUPPORTED_ANNOTATION("has a Parquet annotation that Isomer does not support"),
  /**
   * Optional in the file, and not proven free of nulls. It decides which fields a target declares
   * required, and never causes a copy: a {@link ResolvedColumn} omits it.
   */
  NULLABLE("may hold nulls"),

  // The remaining features belong to a whole file. They can vary from chunk to chunk, and each
  // combination of columns would be another signature in the sync state.
  RLE_BOOLEAN("has booleans in the RLE encoding"),
  BYTE_STREAM_SPLIT("uses the BYTE_STREAM_SPLIT encoding"),
  BROTLI("is compressed with Brotli"),
  LZO("is compressed with LZO"),
  /** A string_view or binary_view, for which PyArrow lacks comparisons and casts. */
  ARROW_VIEW_TYPE("has an Arrow schema with a view type"),
  ARROW_TIME_ZONE("has an Arrow schema with a time zone other than UTC"),
  /** Such as a duration, a fixed-size list, a 32-bit decimal or an extension type. */
  ARROW_SPECIFIC_TYPE("has an Arrow schema with a type that table formats lack"),
  /** Depends on the table's schema, so no file signature stores it. */
  UNKNOWN_FIELD_ID("has a field id that the table lacks, as after a column is dropped");

  private final String description;

  EncodingFeature(String description) {
    this.description = description;
  }

  /** Completes a sentence that starts with the column's name, or with "the file". */
  public String getDescription() {
    return description;
  }
}
