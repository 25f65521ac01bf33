/**
 * The way of a message from its acceptance to its confirm. Read {@link dev.waybill.outbox.Outbox},
 * {@link dev.waybill.outbox.OutboxStore}, {@link dev.waybill.outbox.Relay} and {@code Resender}.
 */
@NullMarked
package dev.waybill.outbox;

import org.jspecify.annotations.NullMarked;
