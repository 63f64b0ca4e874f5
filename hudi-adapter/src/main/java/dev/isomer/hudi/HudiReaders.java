package dev.isomer.hudi;

import static dev.isomer.model.layout.EncodingFeature.ARROW_SPECIFIC_TYPE;
import static dev.isomer.model.layout.EncodingFeature.ARROW_TIME_ZONE;
import static dev.isomer.model.layout.EncodingFeature.ARROW_VIEW_TYPE;
import static dev.isomer.model.layout.EncodingFeature.FIXED_AS_BINARY;
import static dev.isomer.model.layout.EncodingFeature.INT96;
import static dev.isomer.model.layout.EncodingFeature.LEGACY_CALENDAR;
import static dev.isomer.model.layout.EncodingFeature.LEGACY_LIST;
import static dev.isomer.model.layout.EncodingFeature.PROMOTED;
import static dev.isomer.model.layout.EncodingFeature.RLE_BOOLEAN;
import static dev.isomer.model.layout.EncodingFeature.UNKNOWN_FIELD_ID;

import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.spi.format.ReaderProfile;
import dev.isomer.spi.format.ReaderProfile.Support;
import dev.isomer.spi.format.TableFeature;
import dev.isomer.spi.format.TableFeature.Remedy;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The engines that read Hudi targets. */
public final class HudiReaders {
  /** Every target has this feature. */
  public static final TableFeature EXTERNAL_FILES =
      new TableFeature(
          "externalFiles",
          Remedy.NONE,
          "only Hudi's metadata table lists the files, under names that need Hudi 1.2");

  private HudiReaders() {}

  static List<ReaderProfile> getProfiles() {
    // Hudi widens a float through its decimal string, which yields a different double.
    Set<EncodingFeature> encodings =
        EnumSet.of(
            INT96,
            LEGACY_CALENDAR,
            LEGACY_LIST,
            FIXED_AS_BINARY,
            PROMOTED,
            RLE_BOOLEAN,
            UNKNOWN_FIELD_ID,
            ARROW_VIEW_TYPE,
            ARROW_TIME_ZONE,
            ARROW_SPECIFIC_TYPE);
    String sparkCall = "spark.read.format(\"hudi\").load(\"{location}\")";
    String caveat = "It needs Hudi 1.2 or later, with hoodie.metadata.enable left on.";
    return List.of(
        ReaderProfile.of("spark", Support.FULL, encodings, sparkCall).withCaveat(caveat),
        ReaderProfile.of("spark-4", Support.BEST_EFFORT, encodings, sparkCall).withCaveat(caveat),
        ReaderProfile.of(
                "clickhouse", Support.BEST_EFFORT, encodings, "SELECT * FROM hudi('{location}')")
            .withFailures(EXTERNAL_FILES),
        ReaderProfile.of(
                "trino", Support.DOCUMENTED, encodings, "SELECT * FROM hudi.DATABASE.TABLE_hudi")
            .withMisreads(EXTERNAL_FILES),
        ReaderProfile.of(
                "athena", Support.DOCUMENTED, encodings, "SELECT * FROM DATABASE.TABLE_hudi")
            .withMisreads(EXTERNAL_FILES));
  }
}
