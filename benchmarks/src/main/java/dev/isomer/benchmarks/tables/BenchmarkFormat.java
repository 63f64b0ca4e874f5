package dev.isomer.benchmarks.tables;

import java.util.Locale;

/** A table format. */
public enum BenchmarkFormat {
  DELTA,
  ICEBERG,
  HUDI,
  PAIMON;

  /** Returns the format name used on the command line. */
  public String toArgument() {
    return name().toLowerCase(Locale.ROOT);
  }
}
