/** The daemon's HTTP listener: health, metrics, the status API and its page. */
@NullMarked
package dev.isomer.daemon.http;

import org.jspecify.annotations.NullMarked;
