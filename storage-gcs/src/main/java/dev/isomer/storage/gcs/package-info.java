/** Storage on Google Cloud Storage. Loaded only when it is used. */
@NullMarked
package dev.isomer.storage.gcs;

import org.jspecify.annotations.NullMarked;
