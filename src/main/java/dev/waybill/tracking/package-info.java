/**
 * Reads a message's {@link dev.waybill.tracking.Waybill} from Redis, and shows the outbox through the actuator.
 */
@NullMarked
package dev.waybill.tracking;

import org.jspecify.annotations.NullMarked;
