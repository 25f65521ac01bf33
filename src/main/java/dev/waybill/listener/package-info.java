/** The glue to Spring's {@code @RabbitListener} methods. Start with {@link dev.waybill.listener.ListenerContainers}. */
@NullMarked
package dev.waybill.listener;

import org.jspecify.annotations.NullMarked;
