package dev.waybill.listener;

import org.springframework.context.annotation.Import;

/** The beans of this package. */
@Import({ListenerRouting.class, ListenerContainers.class})
class ListenerConfiguration {}
