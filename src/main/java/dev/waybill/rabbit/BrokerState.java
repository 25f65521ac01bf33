package dev.waybill.rabbit;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The state of this instance's publishing connection. */
public enum BrokerState {
    CONNECTED,
    /** The broker has a memory or disk alarm and has stopped reading. */
    BLOCKED,
    DISCONNECTED;

    @JsonValue
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
