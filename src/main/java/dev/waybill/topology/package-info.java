/**
 * The settings of exchanges and queues. {@link dev.waybill.topology.Declarer} declares them, and finds the set-ups in
 * which the broker would confirm a message and then lose it.
 */
@NullMarked
package dev.waybill.topology;

import org.jspecify.annotations.NullMarked;
