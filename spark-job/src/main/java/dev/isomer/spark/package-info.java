/** The entry point for {@code spark-submit}. */
@NullMarked
package dev.isomer.spark;

import org.jspecify.annotations.NullMarked;
