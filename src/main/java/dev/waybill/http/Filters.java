package dev.waybill.http;

import dev.waybill.http.access.Callers;
import dev.waybill.message.Selection;
import dev.waybill.message.TextValues;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The filters that lists and bulk actions share, as they are given in a query or a body. */
interface Filters {
    @Nullable
    String queue();

    @Nullable
    String routingKey();

    @Nullable
    String id();

    @Nullable
    String error();

    @Nullable
    String cause();

    @Nullable
    String since();

    @Nullable
    String until();

    @Nullable
    String type();

    @Nullable
    String exchange();

    @Nullable
    String header();

    @Nullable
    String code();

    @Nullable
    String afterReplay();

    /** Always within the caller's limits, so every list and bulk action that takes filters keeps to them. */
    default Selection selection() {
        return new Selection(
                queue(),
                routingKey(),
                id(),
                error(),
                cause(),
                time("since", since()),
                time("until", until()),
                type(),
                exchange(),
                header(),
                code(),
                afterReplay(),
                Callers.scope());
    }

    private static @Nullable Instant time(String name, @Nullable String text) {
        return text == null ? null : TextValues.time(name, text);
    }
}
