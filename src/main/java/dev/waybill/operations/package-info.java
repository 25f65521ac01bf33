/**
 * What an operator sees and does: the overview, queues, bulk replays and discards, and mended copies. Start with
 * {@link dev.waybill.operations.Overviews} or {@link dev.waybill.operations.BulkJobs}.
 */
@NullMarked
package dev.waybill.operations;

import org.jspecify.annotations.NullMarked;
