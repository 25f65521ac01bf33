/**
 * Delivers a queue's messages over HTTP, as a handler that plugs into the inbox. Start with {@code WebhookRegistrar}.
 */
@NullMarked
package dev.waybill.webhook;

import org.jspecify.annotations.NullMarked;
