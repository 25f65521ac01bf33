package dev.waybill.config;

import dev.waybill.message.Scope;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Something that is wrong. {@link Troubles} takes it to the log, to health and to the overview.
 *
 * @param name stays the same for as long as the trouble lasts, while its words may change
 * @param audience the callers who may know of it; by default those with no limits
 * @param quote somebody else's words, which may hold a payload and so are only for operators
 */
public record Trouble(
        String name,
        Level level,
        Subject subject,
        String problem,
        String cure,
        Predicate<Scope> audience,
        @Nullable String quote) {

    /** How bad it is, worst first. */
    public enum Level {
        /** Waybill cannot do its job, and health is down. */
        DOWN,
        /** The same, as is usual just after the start. */
        CONNECTING,
        /** Some messages have stopped. */
        STUCK,
        NOTABLE;

        public boolean isDown() {
            return this == DOWN || this == CONNECTING;
        }

        public Trouble of(Subject subject, String name, String problem, String cure) {
            return new Trouble(name, this, subject, problem + ".", cure + ".", scope -> !scope.isLimited(), null);
        }
    }

    /** What it is about: its word in the overview, and its part of health. */
    public enum Subject {
        REDIS("redis", "redis"),
        /** Apart from {@link #REDIS}, on which readiness rests: an instance that can still read must stay reachable. */
        REDIS_WRITES("redis", "outbox"),
        BROKER("broker", "rabbit"),
        DATABASE("database", "database"),
        PENDING("pending", "outbox"),
        PARKED("parked", "outbox"),
        DEAD_LETTERS("dead-letters", "deadLettering"),
        MISSING("missing", "deadLettering"),
        BLOCKED_KEYS("blocked-keys", "consumers"),
        QUEUES("queues", "consumers");

        public final String label;
        final String healthPart;

        Subject(String label, String healthPart) {
            this.label = label;
            this.healthPart = healthPart;
        }
    }

    /** For one that holds up every team, and names nothing that is a team's. */
    public Trouble forEveryone() {
        return shownTo(scope -> true);
    }

    public Trouble ofQueue(String queue) {
        return shownTo(scope -> scope.hasQueue(queue));
    }

    public Trouble shownTo(Predicate<Scope> callers) {
        return new Trouble(name, level, subject, problem, cure, callers, quote);
    }

    public Trouble quoting(String words) {
        return new Trouble(name, level, subject, problem, cure, audience, words);
    }

    String problemAndCure() {
        return problem + " " + cure;
    }
}
