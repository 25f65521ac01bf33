/**
 * Order by key, which plugs into the outbox as {@code KeyedWrites} and into the inbox as {@code OrderedSources}. Each
 * key has a line, a list of its unfinished messages, in the outbox and at each ordered queue.
 */
@NullMarked
package dev.waybill.order;

import org.jspecify.annotations.NullMarked;
