package dev.waybill.deadletter;

import dev.waybill.message.Require;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The size of the dead-letter store.
 *
 * @param maxBytes past this, further dead letters wait on the broker; each counts 1 KiB more than its message
 */
@ConfigurationProperties("waybill.dead-letters")
record DeadLetterSettings(@DefaultValue("256MB") DataSize maxBytes) {

    DeadLetterSettings {
        Require.atLeast("waybill.dead-letters.max-bytes", maxBytes.toBytes(), 1);
    }
}
