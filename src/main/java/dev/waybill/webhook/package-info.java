/** The listener that delivers a queue's messages over HTTP. */
@NullMarked
package dev.waybill.webhook;

import org.jspecify.annotations.NullMarked;
