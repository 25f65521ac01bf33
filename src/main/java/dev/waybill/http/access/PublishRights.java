package dev.waybill.http.access;

import dev.waybill.message.MessageDraft;
import dev.waybill.message.MessageIds;
import dev.waybill.message.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a caller may publish, and under which ids.
 *
 * @param name that of its token
 * @param exchanges the only ones that it may use, with its default first; null for all
 * @param idPrefix empty if it has none
 * @param reservedPrefixes those of all tokens
 */
public record PublishRights(
        @Nullable String name, @Nullable List<String> exchanges, String idPrefix, List<String> reservedPrefixes) {
    static final PublishRights OF_NO_TOKEN = new PublishRights(null, null, "", List.of());

    /** Gives the draft this caller's exchange, if it names none. */
    public MessageDraft withDefaultExchange(MessageDraft draft) {
        if (draft.exchange == null && exchanges != null && !exchanges.isEmpty()) {
            draft.exchange = exchanges.get(0);
        }
        return draft;
    }

    /** Fills in the defaults, and refuses what the caller may not do. It tells nothing of what others have. */
    public MessageDraft apply(MessageDraft draft) {
        String exchange = withDefaultExchange(draft).exchange;
        if (exchanges != null && (exchange == null || !exchanges.contains(exchange))) {
            throw new Refusal(
                    Refusal.Reason.FORBIDDEN,
                    "this token may publish "
                            + (exchanges.isEmpty() ? "to no exchange" : "only to " + String.join(", ", exchanges)));
        }
        draft.publishedBy = name;
        String id = draft.id;
        if (id == null) {
            draft.id = idPrefix + MessageIds.generate();
        } else if (!id.startsWith(idPrefix)) {
            throw new Refusal(Refusal.Reason.FORBIDDEN, "this token's ids must start with " + idPrefix);
        } else if (idPrefix.isEmpty() && reservedPrefixes.stream().anyMatch(id::startsWith)) {
            throw new Refusal(
                    Refusal.Reason.FORBIDDEN, "the id starts with the id-prefix of another token; choose another");
        }
        return draft;
    }
}
