package dev.isomer.sync;

import dev.isomer.model.Location;
import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.spi.format.ReaderProfile;
import dev.isomer.spi.format.ReaderProfile.Support;
import dev.isomer.spi.format.TableFeature;
import dev.isomer.table.ReaderSet;
import dev.isomer.table.ReaderState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * How one engine reads a target.
 *
 * @param tested whether the engine's profile was established by running it, not from documentation
 * @param causes clauses that complete "because"; empty if it is served
 * @param servingReaders the value of {@code --readers} that would serve it, if it is not served and
 *     one would
 * @param servingCopies the copies that the target would then hold in all; computed only by a dry
 *     run
 * @param openCall the call that opens the target in the engine
 * @param caveat the engine's defects on native tables too; may be empty
 */
public record ReaderStatus(
    String engine,
    Outcome outcome,
    boolean tested,
    List<String> causes,
    Optional<String> servingReaders,
    Optional<FileCounts.CopyCounts> servingCopies,
    String openCall,
    String caveat) {
  /** The worst that a query can do. */
  public enum Outcome {
    SERVED,
    /** A query raises an error. */
    FAILS,
    /** A query returns wrong rows. */
    MISREADS;

    /** Returns the name used in the output. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Evaluates {@code profile}, which is one of {@code readers}, against a target's state. */
  static ReaderStatus of(
      ReaderProfile profile,
      ReaderSet readers,
      ReaderState state,
      Location target,
      String targetVersion) {
    List<TableFeature> features = new ArrayList<>();
    for (TableFeature feature : profile.misreads()) {
      // A blocked engine does not get as far as any file.
      if (state.hasFeature(feature.getName())
          && Collections.disjoint(profile.misreads(), readers.getRequirements().blocked())) {
        features.add(feature);
      }
    }
    boolean misreads = !features.isEmpty();
    for (TableFeature feature : profile.failsOn()) {
      if (state.hasFeature(feature.getName())) {
        features.add(feature);
      }
    }
    List<String> causes = new ArrayList<>();
    boolean hasRemedy = true;
    for (TableFeature feature : features) {
      causes.add(feature.getDescription());
      hasRemedy &= feature.getRemedy() != TableFeature.Remedy.NONE;
    }
    for (EncodingFeature encoding : EncodingFeature.values()) {
      if (state.hasFeature(encoding.name()) && !profile.encodings().contains(encoding)) {
        causes.add("some data " + encoding.getDescription());
      }
    }
    return new ReaderStatus(
        profile.engine(),
        causes.isEmpty() ? Outcome.SERVED : misreads ? Outcome.MISREADS : Outcome.FAILS,
        profile.support() != Support.DOCUMENTED,
        List.copyOf(new LinkedHashSet<>(causes)),
        causes.isEmpty() || !hasRemedy
            ? Optional.empty()
            : Optional.of(readers.withEngine(profile.engine()).getOptionValue()),
        Optional.empty(),
        formatOpenCall(profile.openCall(), target, targetVersion),
        profile.caveat());
  }

  static ReaderStatus ofUnsupportedFormat(String engine) {
    return new ReaderStatus(
        engine,
        Outcome.FAILS,
        false,
        List.of("it is not known to read this format"),
        Optional.empty(),
        Optional.empty(),
        "",
        "");
  }

  private static String formatOpenCall(String template, Location target, String targetVersion) {
    String location = target.toString();
    String store =
        target.isLocal()
            ? "Local"
            : target.toCanonical().getScheme().equals("abfss") ? "Azure" : "S3";
    return template
        .replace("{version}", targetVersion)
        .replace("{store}", store)
        .replace("{uri}", target.isLocal() ? "file://{location}" : "{location}")
        .replace("{location}", location);
  }

  /** {@code copies} is empty if planning for the engine was refused. */
  ReaderStatus withServingCopies(Optional<FileCounts.CopyCounts> copies) {
    return new ReaderStatus(
        engine,
        outcome,
        tested,
        causes,
        copies.isPresent() ? servingReaders : Optional.empty(),
        copies,
        openCall,
        caveat);
  }
}
