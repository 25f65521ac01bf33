/**
 * Finds the messages that RabbitMQ has lost after their confirm. The outbox keeps a copy of each until its {@code
 * WatchedQueues} have finished with it. {@code Evidence} says when one has left its queue, {@code Sightings} notes those
 * that an instance holds, and {@code MissingMessages} makes a dead letter of each that is left.
 */
@NullMarked
package dev.waybill.missing;

import org.jspecify.annotations.NullMarked;
