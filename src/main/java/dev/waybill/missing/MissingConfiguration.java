package dev.waybill.missing;

import org.springframework.context.annotation.Import;

/** The beans of this package. */
@Import({WatchedQueues.class, Sightings.class, MissingMessages.class, Losses.class})
class MissingConfiguration {}
