/** HTTP connections, proxies and retries for the clients of cloud services. */
@NullMarked
package dev.isomer.cloud.http;

import org.jspecify.annotations.NullMarked;
