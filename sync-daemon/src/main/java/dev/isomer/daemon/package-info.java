/**
 * Keeps many tables' targets current: finding them, scheduling their syncs and reporting on them.
 */
@NullMarked
package dev.isomer.daemon;

import org.jspecify.annotations.NullMarked;
