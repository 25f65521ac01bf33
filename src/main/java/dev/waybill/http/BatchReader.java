package dev.waybill.http;

import dev.waybill.http.access.Callers;
import dev.waybill.http.events.EventDrafts;
import dev.waybill.message.JsonInput;
import dev.waybill.message.Limits;
import dev.waybill.message.MessageDraft;
import dev.waybill.message.OrderingKey;
import dev.waybill.message.Refusal;
import dev.waybill.message.SeriesInput;
import dev.waybill.message.Submission;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads the messages of a batch, each of which is valid or refused by itself. */
@Component
final class BatchReader {
    /** One message of a batch: either valid, or refused and with the keys that it holds back. */
    record Entry(@Nullable Submission submission, @Nullable Refusal refusal, List<OrderingKey> keys) {}

    private final MessageReader reader;
    private final SeriesInput series;
    private final Limits limits;

    BatchReader(MessageReader reader, Limits limits) {
        this.reader = reader;
        this.series = new SeriesInput(reader.input);
        this.limits = limits;
    }

    /** An array that is not JSON is refused whole, since nothing tells where its next message starts. */
    List<Entry> array(InputStream body) {
        return array(body, MessageDraft::new, series::fillToTheEnd);
    }

    /** An array of CloudEvents. Each starts from a draft with what the request's query has. */
    List<Entry> events(InputStream body, Supplier<MessageDraft> drafts) {
        return array(body, drafts, (draft, in) -> {
            draft.contentType = EventDrafts.STRUCTURED;
            draft.bytes = series.valueAsPayload(in);
            return EventDrafts.structured(draft, Callers.publishRights().idPrefix());
        });
    }

    private List<Entry> array(
            InputStream body,
            Supplier<MessageDraft> drafts,
            BiFunction<MessageDraft, JsonInput, MessageDraft> element) {
        return reader.input
                .parse(body, 1, in -> elements(in, drafts, element))
                .orElseThrow(() -> Refusal.invalid("the request body is empty; send a JSON array of messages"));
    }

    /** A broken line is refused alone, but a body that is not laid out as one message a line is refused whole. */
    List<Entry> lines(InputStream body) throws IOException {
        List<Entry> entries = new ArrayList<>();
        LineLayout layout = new LineLayout();
        for (LineStream lines = new LineStream(body); lines.next(); ) {
            MessageDraft draft = new MessageDraft();
            try {
                reader.input
                        .parse(lines, lines.number(), in -> series.fillToTheEnd(draft, in))
                        .ifPresent(filled -> entries.add(valid(filled)));
            } catch (Refusal refusal) {
                entries.add(new Entry(null, refusal, series.possibleKeysOf(draft)));
            }
            layout.check(lines.finish());
            checkCount(entries);
        }
        layout.checkEnd();
        return withoutGaps(entries);
    }

    private List<Entry> elements(
            JsonInput in, Supplier<MessageDraft> drafts, BiFunction<MessageDraft, JsonInput, MessageDraft> element) {
        JsonParser parser = in.parser();
        if (!parser.isExpectedStartArrayToken()) {
            throw Refusal.invalid(
                    "a batch must be a JSON array of messages, or have Content-Type: application/x-ndjson");
        }
        List<Entry> entries = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            MessageDraft draft = drafts.get();
            try {
                entries.add(valid(element.apply(draft, in)));
            } catch (Refusal refusal) {
                entries.add(new Entry(null, refusal, series.possibleKeysOf(draft)));
            }
            checkCount(entries);
        }
        return withoutGaps(entries);
    }

    private Entry valid(MessageDraft draft) {
        return new Entry(reader.check(draft), null, List.of());
    }

    /** Refuses the messages that would overtake an invalid one of their key. */
    private static List<Entry> withoutGaps(List<Entry> entries) {
        Set<OrderingKey> broken = new HashSet<>();
        List<Entry> checked = new ArrayList<>();
        for (Entry entry : entries) {
            Submission valid = entry.submission();
            boolean overtakes = valid != null && !broken.isEmpty() && broken.contains(OrderingKey.of(valid.message()));
            checked.add(
                    overtakes ? new Entry(null, OrderingKey.outOfTurn(Refusal.Reason.WRONG_STATE), List.of()) : entry);
            broken.addAll(entry.keys());
        }
        return checked;
    }

    private void checkCount(List<Entry> entries) {
        if (entries.size() > limits.batch()) {
            throw new Refusal(
                    Refusal.Reason.TOO_LARGE,
                    "the batch has more than " + limits.batch() + " messages; nothing was stored, so split it");
        }
    }

    /**
     * Notices that a body which should have one message a line is an array, or has messages that are spread over lines.
     * Each of its lines would be refused with a puzzling cause, and one that is a whole object would even be stored.
     */
    static final class LineLayout {

        /**
         * How a line that is not blank begins and ends.
         *
         * @param indent the white space before it, in bytes
         * @param first its first byte that is ASCII and not white space, which leaves out a byte order mark
         * @param last the last such byte
         */
        record Shape(int number, int indent, int first, int last) {

            boolean isUnfinished() {
                return "{[,:".indexOf(last) >= 0;
            }
        }

        private Shape previous = new Shape(0, 0, 0, 0);
        private int lines;

        /** A line that is only cut short is followed by the next message, which starts as it did. That is let through. */
        void check(Shape line) {
            if (++lines == 1 && line.first() == '[' && line.isUnfinished()) {
                throw array();
            }
            if (previous.isUnfinished() && (line.first() != '{' || line.indent() > previous.indent())) {
                throw Refusal.invalid(
                        ("the JSON of line %d goes on in line %d, but application/x-ndjson needs each message"
                                        + " on one line; nothing was stored, so remove the line breaks within messages,"
                                        + " or send an array as application/json")
                                .formatted(previous.number(), line.number()));
            }
            if (lines == 2 && previous.first() == '[' && (line.first() == ',' || line.first() == ']')) {
                throw array();
            }
            previous = line;
        }

        void checkEnd() {
            if (lines == 1 && previous.first() == '[') {
                throw array();
            }
        }

        private static Refusal array() {
            return Refusal.invalid("the body is a JSON array, but application/x-ndjson needs one message a line;"
                    + " nothing was stored, so send it with 'Content-Type: application/json'");
        }
    }

    /** One line after another of a stream, each as a stream that ends with its line, so that none is held whole. */
    private static final class LineStream extends InputStream {

        private final InputStream in;
        private final byte[] buffer = new byte[8192];
        private int position;
        private int end;
        private int number = 1;
        private int indent;
        private int first;
        private int last;

        LineStream(InputStream in) {
            this.in = in;
        }

        /** After {@link #finish}, drops blank lines and the next line's indent. Says whether there is such a line. */
        boolean next() throws IOException {
            first = 0;
            last = 0;
            for (; fill(); position++) {
                byte next = buffer[position];
                if (next == '\n') {
                    number++;
                    indent = 0;
                } else if (next == '\r' || next == ' ' || next == '\t') {
                    indent++;
                } else {
                    return true;
                }
            }
            return false;
        }

        /** The number of this line, from 1. Blank lines count. */
        int number() {
            return number;
        }

        /** Drops the rest of this line. */
        LineLayout.Shape finish() throws IOException {
            while (fill() && buffer[position] != '\n') {
                take();
            }
            return new LineLayout.Shape(number, indent, first, last);
        }

        @Override
        public int read() throws IOException {
            return fill() && buffer[position] != '\n' ? take() & 0xff : -1;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (!fill() || buffer[position] == '\n') {
                return -1;
            }
            int count = 0;
            while (count < length && position < end && buffer[position] != '\n') {
                target[offset + count++] = take();
            }
            return count;
        }

        private byte take() {
            byte next = buffer[position++];
            if (next > ' ') {
                first = first == 0 ? next : first;
                last = next;
            }
            return next;
        }

        private boolean fill() throws IOException {
            if (position == end) {
                position = 0;
                end = Math.max(0, in.read(buffer));
            }
            return position < end;
        }
    }
}
