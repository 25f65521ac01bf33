/**
 * Runs scripts on a Redis that is known to be safe. Start with {@link dev.waybill.redis.Store}.
 */
@NullMarked
package dev.waybill.redis;

import org.jspecify.annotations.NullMarked;
