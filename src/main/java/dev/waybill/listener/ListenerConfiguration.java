package dev.waybill.listener;

import org.springframework.context.annotation.Import;

/** The beans of this package. */
@Import({ListenerRouting.class, Listeners.class, ListenerRules.class, Listener.Shared.class})
class ListenerConfiguration {}
