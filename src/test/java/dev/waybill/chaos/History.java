package dev.waybill.chaos;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * All that a run did and saw. Times are this machine's, in epoch milliseconds.
 *
 * @param parked the checksum of each parked message's body, by its id
 * @param dead the same for dead letters
 * @param witnessed the ids in the queue that shares the webhook's routing key
 * @param left how many messages each queue that is not empty still has, unacked ones included
 * @param waybills by id; null for the control, whose messages have none
 */
record History(
        List<Post> posts,
        List<Effect> effects,
        Map<String, Long> parked,
        Map<String, Long> dead,
        Set<String> witnessed,
        Map<String, Long> left,
        Map<String, Receipt> waybills,
        List<Strike> strikes) {

    /** How a message must end. */
    enum Kind {
        GOOD,
        UNROUTABLE,
        POISON
    }

    /** A message that a publisher tried to send. {@code acceptedAt} is 0 if it never got a 2xx. */
    record Post(String id, Kind kind, String queue, long checksum, long notBefore, long acceptedAt, int instance) {
        /** In the place of the instance that took it. */
        static final int ANOTHER_PUBLISHER = -2;

        boolean wentThroughTheOutbox() {
            return instance != ANOTHER_PUBLISHER;
        }
    }

    /** A handler's run that succeeded. */
    record Effect(String id, String queue, long checksum, int instance, long startedAt, long endedAt) {
        String line() {
            return "%s %s %d %d %d %d\n".formatted(id, queue, checksum, instance, startedAt, endedAt);
        }

        static Effect parse(String line) {
            String[] parts = line.split(" ", -1);
            return new Effect(
                    parts[0],
                    parts[1],
                    Long.parseLong(parts[2]),
                    Integer.parseInt(parts[3]),
                    Long.parseLong(parts[4]),
                    Long.parseLong(parts[5]));
        }
    }

    /** What a waybill says: its state and its deliveries', as in "confirmed handled", and the times of those two. */
    record Receipt(String states, long confirmedAt, long handledAt) {}

    /** A fault, from its start until it was undone. The instance matters only for a fault of the service. */
    record Strike(Fault fault, int instance, long from, long until, boolean fired) {}

    static long checksum(byte[] body) {
        CRC32 crc = new CRC32();
        crc.update(body);
        return crc.getValue();
    }

    void write(Path file) throws IOException {
        Stream<String> ends = Stream.of(
                        Map.entry("parked ", parked),
                        Map.entry("dead ", dead),
                        Map.entry("left ", left),
                        Map.entry("waybill ", requireNonNullElse(waybills, Map.<String, Receipt>of())))
                .flatMap(kind -> kind.getValue().entrySet().stream().map(entry -> kind.getKey() + entry));
        try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(file))) {
            Stream.of(strikes, posts, effects).flatMap(List::stream).forEach(out::println);
            ends.forEach(out::println);
        }
    }
}
