/** The glue to Spring's {@code @RabbitListener} methods. Start with {@link dev.waybill.listener.Listeners}, which takes them,
 * and {@code Listener}, which runs one. */
@NullMarked
package dev.waybill.listener;

import org.jspecify.annotations.NullMarked;
