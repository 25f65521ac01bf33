package dev.waybill.operations;

import org.springframework.context.annotation.Import;

/** The beans of this package. */
@Import({
    Overviews.class,
    BacklogWatch.class,
    StalledDeadLettering.class,
    Queues.class,
    Rates.class,
    BacklogGauges.class,
    FailedMessages.class,
    BulkJobs.class,
    BulkRunner.class,
    ConfirmedMessages.class,
    QueueReports.class,
    Waits.class,
    MendedReplays.class
})
class OperationsConfiguration {}
