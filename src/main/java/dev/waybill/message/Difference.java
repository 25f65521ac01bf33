package dev.waybill.message;

import dev.waybill.message.Headers.HeaderValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One way in which a mended copy differs from its original. The part reads {@code start + before + end} in the original,
 * and {@code start + after + end} in the copy.
 *
 * @param part in words, such as "payload, line 2"
 */
public record Difference(String part, String start, String before, String after, String end) {

    private static final int CONTEXT = 30;
    private static final int LONGEST = 2000;
    private static final int MOST_LINES = 50;

    /** All of them, but for the id and Waybill's own headers. A mend changes no other property. */
    static List<Difference> between(Message original, Message copy, Limits limits) {
        List<Difference> all = new ArrayList<>();
        all.add(whole("routing key", original.routingKey(), copy.routingKey()));
        Set<String> names = new TreeSet<>(original.headers().keySet());
        names.addAll(copy.headers().keySet());
        names.removeIf(Headers::isKeptInAMend);
        names.forEach(name -> all.add(whole("header " + name, header(original, name), header(copy, name))));
        if (!Arrays.equals(original.body(), copy.body())) {
            all.addAll(inText(original, copy, limits));
            all.add(whole(
                    "payload",
                    Text.several(original.body().length, "byte"),
                    Text.several(
                            copy.body().length, original.body().length == copy.body().length ? "other byte" : "byte")));
        }
        all.removeIf(same -> same.before.equals(same.after));
        return all;
    }

    /** Line by line where the lines still pair up, and else as one stretch. None unless both are text. */
    private static List<Difference> inText(Message original, Message copy, Limits limits) {
        PayloadText old;
        PayloadText mended;
        try {
            old = PayloadText.of(original, limits);
            mended = PayloadText.of(copy, limits);
        } catch (Refusal notText) {
            return List.of();
        }
        String[] before = old.exact().split("(?<=\n)", -1);
        String[] after = mended.exact().split("(?<=\n)", -1);
        List<Difference> lines = new ArrayList<>(
                List.of(whole("charset", old.charset().name(), mended.charset().name())));
        int[] changed = IntStream.range(0, Math.min(before.length, after.length))
                .filter(i -> !before[i].equals(after[i]))
                .toArray();
        if (before.length == after.length && changed.length <= MOST_LINES) {
            IntStream.of(changed).forEach(i -> lines.add(within("payload, line " + (i + 1), before[i], after[i])));
        } else {
            lines.add(within(
                    "payload, from line "
                            + (changed.length == 0 ? Math.min(before.length, after.length) : changed[0] + 1),
                    old.exact(),
                    mended.exact()));
        }
        return lines;
    }

    private static Difference whole(String part, String before, String after) {
        return new Difference(part, "", before, after, "");
    }

    private static Difference within(String part, String before, String after) {
        int[] old = before.codePoints().toArray();
        int[] mended = after.codePoints().toArray();
        int shorter = Math.min(old.length, mended.length);
        int head = 0;
        while (head < shorter && old[head] == mended[head]) {
            head++;
        }
        int tail = 0;
        while (head + tail < shorter && old[old.length - 1 - tail] == mended[mended.length - 1 - tail]) {
            tail++;
        }
        return new Difference(
                part,
                (head > CONTEXT ? "…" : "") + stretch(old, Math.max(0, head - CONTEXT), head),
                stretch(old, head, old.length - tail),
                stretch(mended, head, mended.length - tail),
                stretch(old, old.length - tail, old.length - tail + Math.min(tail, CONTEXT))
                        + (tail > CONTEXT ? "…" : ""));
    }

    private static String stretch(int[] text, int from, int to) {
        return to - from <= LONGEST
                ? new String(text, from, to - from)
                : "%s[… %s, which may differ too …]%s"
                        .formatted(
                                stretch(text, from, from + LONGEST / 2),
                                Text.several(to - from - LONGEST, "more character"),
                                stretch(text, to - LONGEST / 2, to));
    }

    /** Empty if it has none. */
    private static String header(Message message, String name) {
        Object value = message.headers().get(name);
        return message.headers().containsKey(name) ? HeaderValues.text(value) + " (" + typeOf(value) + ")" : "";
    }

    static String typeOf(@Nullable Object value) {
        if (value instanceof Number || value instanceof Boolean) {
            return value.getClass().getSimpleName().toLowerCase(Locale.ROOT);
        }
        if (value instanceof Map || value instanceof List) {
            return value instanceof Map ? "table" : "array";
        }
        return value == null
                ? "void"
                : value instanceof byte[] ? "bytes" : value instanceof Date ? "timestamp" : "text";
    }
}
