/**
 * Waits for requests to arrive without holding a thread, so that slow callers cannot stall the others. The way of a
 * message can be followed without this package: all that the routes see of it is a body that is there in full. Start
 * at {@link dev.waybill.http.arrival.IncomingBody}.
 */
@NullMarked
package dev.waybill.http.arrival;

import org.jspecify.annotations.NullMarked;
