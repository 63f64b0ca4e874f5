/** Libraries that the user installs separately. */
@NullMarked
package dev.isomer.common.library;

import org.jspecify.annotations.NullMarked;
