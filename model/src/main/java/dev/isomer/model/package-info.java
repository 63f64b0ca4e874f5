/** What every other package shares: locations, streams of values and errors. */
@NullMarked
package dev.isomer.model;

import org.jspecify.annotations.NullMarked;
