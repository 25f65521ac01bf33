package dev.waybill.outbox;

import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles;
import dev.waybill.message.OrderingKey;
import dev.waybill.message.Refusal;
import java.util.Map;
import java.util.Optional;

/** The reasons for which the outbox refuses valid messages. */
public final class OutboxTroubles {

    public static final Trouble FULL = Trouble.Level.DOWN
            .of(
                    Trouble.Subject.PENDING,
                    "full outbox",
                    "The outbox is full, so posts get 429",
                    "Clear what holds its messages back, or raise waybill.outbox.max-messages or max-bytes")
            .forEveryone();

    public static final Trouble NO_MEMORY = Trouble.Level.DOWN
            .of(
                    Trouble.Subject.REDIS_WRITES,
                    "Redis's memory",
                    "Redis is at 80% of maxmemory, so posts get 429 and new dead letters wait",
                    "Raise maxmemory, clear a backlog, or shorten waybill.retention")
            .forEveryone();

    static final Trouble KEY_FULL = Trouble.Level.STUCK
            .of(
                    Trouble.Subject.PENDING,
                    "long ordering keys",
                    "The outbox is half full, so posts get 429 if their ordering key is blocked or has its share of it",
                    "Replay or discard what blocks a key, or raise waybill.outbox.max-messages or max-bytes")
            .forEveryone();

    private OutboxTroubles() {}

    /** What the caller is told for a word with which a script has refused a message. */
    static Refusal refusal(String word, String id, Troubles troubles) {
        Optional.ofNullable(Map.of("full", FULL, "no_memory", NO_MEMORY, "key_full", KEY_FULL)
                        .get(word))
                .ifPresent(troubles::note);
        return switch (word) {
            case "other_content" ->
                new Refusal(
                        Refusal.Reason.OTHER_CONTENT,
                        "id " + id
                                + " is stored with another exchange, routingKey, contentType, orderingKey or payload; use a new id");
            case "too_large" ->
                new Refusal(
                        Refusal.Reason.TOO_LARGE,
                        "the message alone is larger than its partition's share of waybill.outbox.max-bytes; raise that");
            case "full" ->
                new Refusal(
                        Refusal.Reason.FULL,
                        "the outbox is at max-messages or max-bytes; nothing was stored, so retry later");
            case "no_memory" ->
                new Refusal(Refusal.Reason.FULL, "Redis is near maxmemory; nothing was stored, so retry later");
            case "key_full" ->
                new Refusal(
                        Refusal.Reason.KEY_FULL,
                        "the outbox is half full, and a parked message blocks this orderingKey or the key has its share; nothing was stored, so retry once its earlier messages have gone");
            default -> OrderingKey.outOfTurn(Refusal.Reason.WRONG_STATE);
        };
    }
}
