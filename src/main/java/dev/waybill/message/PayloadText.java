package dev.waybill.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A payload as text that can be edited and written back, so that only what was edited differs. Its compression, byte-order
 * mark, charset and line ends are kept. Where that cannot be, it is refused with the reason: for a body that is binary, is
 * not in its charset, is larger than {@code limits.payload} once inflated, or has another compression than gzip or deflate;
 * and for an edit that the charset cannot hold, or that adds or removes lines among mixed line ends. The charset is that of a
 * byte-order mark, the properties or an XML declaration; with none it is UTF-8, or windows-1252 for bytes that are not that.
 */
final class PayloadText {

    private static final List<Charset> WITH_A_MARK = Stream.of("UTF-32LE", "UTF-32BE", "UTF-8", "UTF-16LE", "UTF-16BE")
            .map(Charset::forName)
            .toList();

    /** For bytes that name no charset and are not UTF-8. One byte is one character, so those that are not edited stay. */
    private static final Charset UNNAMED = Charset.forName("windows-1252");

    private static final Pattern XML_ENCODING = Pattern.compile("<\\?xml[^>]*encoding\\s*=\\s*[\"']([\\w.-]+)");
    private static final Pattern LINE_END = Pattern.compile("\r\n?|\n");
    private static final Pattern BINARY = Pattern.compile("[\\x00-\\x08]");

    private final ContentEncoding encoding;
    private final byte[] mark;
    private final Charset charset;
    private final String exact;

    private PayloadText(ContentEncoding encoding, byte[] mark, Charset charset, String exact) {
        this.encoding = encoding;
        this.mark = mark;
        this.charset = charset;
        this.exact = exact;
    }

    static PayloadText of(Message message, Limits limits) {
        byte[] plain = inflated(message, limits);
        if (plain.length > limits.payload().toBytes()) {
            throw notText("it is larger than waybill.limits.payload");
        }
        PayloadText form = formOf(message, plain, isIn(UTF_8, plain) ? UTF_8 : UNNAMED);
        byte[] bytes = Arrays.copyOfRange(plain, form.mark.length, plain.length);
        String text = new String(bytes, form.charset);
        if (BINARY.matcher(text).find()) {
            throw notText("it is binary");
        }
        if (!isIn(form.charset, bytes)) {
            throw notText("some of its bytes are not " + form.charset);
        }
        return new PayloadText(form.encoding, form.mark, form.charset, text);
    }

    /** The body for a wholly new text, so that the message's labels hold for it. Its old body may be anything. */
    static byte[] inPlaceOf(Message message, String text, Limits limits) {
        byte[] plain;
        try {
            plain = inflated(message, limits);
        } catch (Refusal damaged) {
            plain = new byte[0];
        }
        return formOf(message, plain, UTF_8).write(text);
    }

    Charset charset() {
        return charset;
    }

    String exact() {
        return exact;
    }

    /** Each line ends in a line feed, as in a browser's text area. */
    String forEditing() {
        return LINE_END.matcher(exact).replaceAll("\n");
    }

    /** The body for an edited {@link #forEditing}. */
    byte[] edited(String text) {
        List<String> lines = linesOf(text);
        List<String> ends = endsFor(lines);
        StringBuilder whole = new StringBuilder();
        for (int i = 0; i < lines.size(); i++) {
            whole.append(lines.get(i)).append(i < ends.size() ? ends.get(i) : "");
        }
        return write(whole.toString());
    }

    static List<String> linesOf(String text) {
        return List.of(LINE_END.split(text, -1));
    }

    /** Each line keeps its end. Lines that are added or taken out must lie among lines that all end alike. */
    private List<String> endsFor(List<String> lines) {
        List<String> ends =
                LINE_END.matcher(exact).results().map(MatchResult::group).toList();
        List<String> old = linesOf(exact);
        if (lines.size() == old.size()) {
            return ends;
        }
        int room = Math.min(old.size(), lines.size()) - 1;
        int head = 0;
        while (head < room && old.get(head).equals(lines.get(head))) {
            head++;
        }
        int tail = 0;
        while (head + tail < room && old.get(old.size() - 1 - tail).equals(lines.get(lines.size() - 1 - tail))) {
            tail++;
        }
        if (Set.copyOf(ends.subList(head, ends.size() - tail)).size() > 1) {
            throw Refusal.invalid(
                    "lines were added or taken out among lines that end in different ways, so their ends cannot be kept; give the payload as a file or as payloadBase64");
        }
        List<String> kept = new ArrayList<>(ends.subList(0, head));
        kept.addAll(Collections.nCopies(
                lines.size() - 1 - head - tail, ends.isEmpty() ? "\n" : ends.get(Math.min(head, ends.size() - 1))));
        kept.addAll(ends.subList(ends.size() - tail, ends.size()));
        return kept;
    }

    private byte[] write(String text) {
        byte[] bytes = text.getBytes(charset);
        if (!new String(bytes, charset).equals(text)) {
            CharsetEncoder encoder = charset.newEncoder();
            String lacking = text.codePoints()
                    .mapToObj(Character::toString)
                    .filter(character -> !encoder.canEncode(character))
                    .findFirst()
                    .orElse("?");
            throw Refusal.invalid(
                    "the message is in %s, which has no %s (U+%04X); leave that out, or give the payload as a file or as payloadBase64"
                            .formatted(charset, lacking, lacking.codePointAt(0)));
        }
        try {
            return encoding.compress(ByteBuffer.allocate(mark.length + bytes.length)
                    .put(mark)
                    .put(bytes)
                    .array());
        } catch (IOException e) {
            throw notText(String.valueOf(e.getMessage()));
        }
    }

    /** A byte-order mark counts first, then the properties, then an XML declaration. */
    private static PayloadText formOf(Message message, byte[] plain, Charset otherwise) {
        ContentEncoding encoding = ContentEncoding.of(message.properties().getContentEncoding());
        for (Charset marked : WITH_A_MARK) {
            byte[] mark = "\uFEFF".getBytes(marked);
            if (Arrays.equals(mark, 0, mark.length, plain, 0, Math.min(mark.length, plain.length))) {
                return new PayloadText(encoding, mark, marked, "");
            }
        }
        try {
            Charset named = encoding.namedWith(message.properties().getContentType());
            Matcher xml = XML_ENCODING.matcher(new String(plain, 0, Math.min(plain.length, 200), ISO_8859_1));
            Charset charset = named == null && xml.lookingAt()
                    ? Charset.forName(xml.group(1))
                    : requireNonNullElse(named, otherwise);
            if (!charset.canEncode()) {
                throw notText("Java cannot write " + charset);
            }
            // Java's UTF-16 would write a mark.
            return new PayloadText(encoding, new byte[0], charset.equals(UTF_16) ? UTF_16BE : charset, "");
        } catch (IllegalArgumentException unknown) {
            throw notText("Java does not know its charset " + Text.oneLine(String.valueOf(unknown.getMessage())));
        }
    }

    private static byte[] inflated(Message message, Limits limits) {
        ContentEncoding encoding = ContentEncoding.of(message.properties().getContentEncoding());
        try {
            // First, so that nobody edits what cannot be written back.
            encoding.compress(new byte[0]);
            return encoding.inflate(message.body(), (int) limits.payload().toBytes(), "waybill.limits.payload");
        } catch (IOException e) {
            throw notText("its contentEncoding says %s (%s)"
                    .formatted(String.join(", ", encoding.compressions()), e.getMessage()));
        }
    }

    private static boolean isIn(Charset charset, byte[] bytes) {
        return Arrays.equals(new String(bytes, charset).getBytes(charset), bytes);
    }

    private static Refusal notText(String why) {
        return Refusal.invalid(
                "the payload cannot be edited as text, since " + why + "; give it as a file or as payloadBase64");
    }
}
