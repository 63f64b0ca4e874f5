/** Times whole processes on generated tables. */
@NullMarked
package dev.isomer.benchmarks;

import org.jspecify.annotations.NullMarked;
