/** The outbox: its states in Redis, the relay to the publisher, and the scheduled resend. */
@NullMarked
package dev.waybill.outbox;

import org.jspecify.annotations.NullMarked;
