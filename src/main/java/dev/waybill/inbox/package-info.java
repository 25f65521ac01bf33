/**
 * The way of a message from its queue to its ack. Read {@code QueueConsumer}, {@link dev.waybill.inbox.InboxStore},
 * {@code RetryPolicy} and {@link dev.waybill.inbox.Acknowledger}.
 */
@NullMarked
package dev.waybill.inbox;

import org.jspecify.annotations.NullMarked;
