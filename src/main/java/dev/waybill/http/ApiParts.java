package dev.waybill.http;

import org.springframework.context.annotation.Import;

/** The beans of this package that an application's own copy of the API has. The service finds them by its scan. */
@Import({
    PublishController.class,
    RawPublishController.class,
    PreferWaitController.class,
    BatchController.class,
    MessageController.class,
    DeadLetterController.class,
    ReplayController.class,
    DiscardController.class,
    QueueController.class,
    BlockedKeyController.class,
    OverviewController.class,
    ConsolePage.class,
    MessageReader.class,
    BatchReader.class,
    JsonBodies.class,
    KnownParameters.class,
    TomcatParameters.class,
    ProblemAnswers.class
})
class ApiParts {}
