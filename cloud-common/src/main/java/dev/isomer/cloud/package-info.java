/** The logic that all object stores share. Loaded only when one is used. */
@NullMarked
package dev.isomer.cloud;

import org.jspecify.annotations.NullMarked;
