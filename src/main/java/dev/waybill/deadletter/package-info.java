/** Dead letters: the collector that moves them from the broker to Redis, their store, and the replay of one. */
@NullMarked
package dev.waybill.deadletter;

import org.jspecify.annotations.NullMarked;
