package dev.waybill.broker;

import dev.waybill.message.Require;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * One exchange.
 *
 * @param type topic, direct, fanout, headers, or a plugin's type that starts with x-
 * @param alternateExchange gets the messages that no binding of this one matches
 * @param declare false for an exchange that is owned elsewhere, which Waybill only looks for
 */
public record ExchangeSettings(
        String name,
        @DefaultValue("topic") String type,
        @Nullable String alternateExchange,
        @DefaultValue("true") boolean declare) {

    public ExchangeSettings {
        TopologySettings.checkName("waybill.exchanges[].name", name, declare);
        String setting = "waybill.exchanges[" + name + "]";
        type = type.toLowerCase(Locale.ROOT);
        Require.that(
                type.matches("topic|direct|fanout|headers|x-.+"),
                setting + ".type",
                "must be topic, direct, fanout, headers or a plugin's x-type, not " + type);
        Require.that(
                declare || alternateExchange == null,
                setting + ".alternate-exchange",
                "cannot be set with declare: false; the exchange's owner decides that");
        Require.that(!name.equals(alternateExchange), setting + ".alternate-exchange", "names the exchange itself");
    }
}
