/** What an operator does to many messages or to a queue: bulk replay, queue status, and the gauges. */
@NullMarked
package dev.waybill.operations;

import org.jspecify.annotations.NullMarked;
