package dev.waybill.order;

import dev.waybill.message.Require;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.annotation.Import;
import org.springframework.util.unit.DataSize;

/** The beans of this package and those under it. */
@EnableConfigurationProperties(OrderConfiguration.OrderSettings.class)
@Import({KeyLines.class, KeyedWrites.class, OrderedSources.class})
class OrderConfiguration {
    /**
     * How much may wait in the lines of ordering keys.
     *
     * @param maxBytes past this, an ordered queue's further messages wait on the broker; each counts 1 KiB more than its size
     */
    @ConfigurationProperties("waybill.order")
    public record OrderSettings(@DefaultValue("256MB") DataSize maxBytes) {
        public OrderSettings {
            Require.atLeast("waybill.order.max-bytes", maxBytes.toBytes(), 1);
        }
    }
}
