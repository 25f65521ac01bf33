/**
 * CloudEvents 1.0 over HTTP. Start at {@link dev.waybill.http.events.EventDrafts}.
 */
@NullMarked
package dev.waybill.http.events;

import org.jspecify.annotations.NullMarked;
