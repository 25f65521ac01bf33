package dev.waybill.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.waybill.inbox.Handler.Traced;
import dev.waybill.message.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.amqp.listener.ListenerExecutionFailedException;

/** Writes what a handler threw for an operator to read, in at most 16 KiB. The root cause is always in it. */
final class StackTraces {
    static final int MAX_BYTES = 16 << 10;

    /** Of a longer chain, the first and the last half of this many are shown. */
    private static final int MOST_SHOWN = 8;

    private static final int MOST_FOLLOWED = 1000;
    private static final String CUT = "\n\t… cut\n";

    /** The frames below a listener's own are the same for every message, and would fill the dead-letter store. */
    private static final Pattern CALLER = Pattern.compile("org\\.springframework\\..*InvocableHandlerMethod");

    private StackTraces() {}

    static String of(Throwable thrown) {
        List<Throwable> chain = chainOf(thrown);
        for (Throwable cause : chain) {
            if (cause instanceof Traced own) {
                return within(MAX_BYTES, own.trace());
            }
        }
        List<String> parts = new ArrayList<>();
        for (int i = 0; i < chain.size(); i++) {
            if (i < MOST_SHOWN / 2 || i >= chain.size() - MOST_SHOWN / 2) {
                parts.add(describe(i == 0 ? "" : "Caused by: ", chain.get(i)));
            } else if (i == MOST_SHOWN / 2) {
                parts.add("… %d causes cut\n".formatted(chain.size() - MOST_SHOWN));
            }
        }
        return share(parts);
    }

    private static List<Throwable> chainOf(Throwable thrown) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Throwable own = thrown instanceof ListenerExecutionFailedException
                ? requireNonNullElse(thrown.getCause(), thrown)
                : thrown;
        return Stream.iterate(own, cause -> cause != null && seen.add(cause), Throwable::getCause)
                .limit(MOST_FOLLOWED)
                .toList();
    }

    private static String describe(String lead, Throwable cause) {
        StringBuilder text = new StringBuilder(within(MAX_BYTES / 4, lead + cause + "\n"));
        List<StackTraceElement> frames = List.of(cause.getStackTrace());
        int own = frames.stream()
                .map(frame -> CALLER.matcher(frame.getClassName()).matches())
                .toList()
                .lastIndexOf(true);
        own = own < 0 ? frames.size() : own;
        while (own > 0
                && own < frames.size()
                && frames.get(own - 1).getClassName().matches(".*\\.reflect\\..*|" + CALLER)) {
            own--;
        }
        frames.subList(0, own)
                .forEach(frame -> text.append("\tat ").append(frame).append('\n'));
        if (own < frames.size()) {
            text.append("\t… %d frames that call the listener\n".formatted(frames.size() - own));
        }
        for (Throwable suppressed : cause.getSuppressed()) {
            text.append(within(500, "\tSuppressed: " + suppressed + "\n"));
        }
        return text.toString();
    }

    /** Each part gets an equal share, and what a short one leaves goes to the others. */
    private static String share(List<String> parts) {
        int[] sizes = parts.stream()
                .mapToInt(part -> part.getBytes(UTF_8).length)
                .sorted()
                .toArray();
        int left = MAX_BYTES;
        int fit = 0;
        while (fit < sizes.length - 1 && sizes[fit] <= left / (sizes.length - fit)) {
            left -= sizes[fit++];
        }
        int share = left / (sizes.length - fit);
        return parts.stream().map(part -> within(share, part)).collect(joining());
    }

    private static String within(int bytes, String text) {
        return Text.cut(text, bytes).length() == text.length()
                ? text
                : Text.cut(text, bytes - CUT.getBytes(UTF_8).length) + CUT;
    }
}
