/**
 * Publishing to RabbitMQ, and keeping it connected. Start with {@link dev.waybill.rabbit.RabbitPublisher}.
 */
@NullMarked
package dev.waybill.rabbit;

import org.jspecify.annotations.NullMarked;
