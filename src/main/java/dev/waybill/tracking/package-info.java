/** Puts a message's waybill together, and shows the outbox through the actuator. */
@NullMarked
package dev.waybill.tracking;

import org.jspecify.annotations.NullMarked;
