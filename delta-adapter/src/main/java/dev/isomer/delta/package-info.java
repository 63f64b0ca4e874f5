/** Delta Lake as a source and as a target. */
@NullMarked
package dev.isomer.delta;

import org.jspecify.annotations.NullMarked;
