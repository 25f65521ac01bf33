package dev.waybill.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.rig.Samples;
import dev.waybill.servers.Unchecked;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;

/** Publishers that send seeded messages at a bounded rate, and catch up after an outage. */
final class Traffic {
    /** Every message has it, so that all waybills can be listed. */
    static final String CORRELATION_ID = "chaos";

    private static final int PUBLISHERS = 4;

    /** Past this many that are accepted and not handled, publishers slow to a trickle, so that a slow machine can catch up. */
    private static final int LARGEST_BACKLOG = 30_000;

    /** Tries to send messages. */
    interface Sender {
        /** Returns those that were accepted. */
        List<Draft> send(List<Draft> drafts, int instance);
    }

    record Draft(String id, History.Kind kind, String queue, String routingKey, String payload, int delayMillis) {}

    private final Map<String, History.Post> posts = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> publishers = new ArrayList<>();
    private final AtomicLong accepted = new AtomicLong();
    private final AtomicLong expected = new AtomicLong();
    private final LongSupplier handled;
    private final boolean inBatches;
    private volatile long giveUpAt = Long.MAX_VALUE;

    /** With {@code mixed}, some messages are delayed, some unroutable and some poison. */
    Traffic(Sender sender, long seed, int perSecond, boolean mixed, boolean inBatches, LongSupplier handled) {
        this.handled = handled;
        this.inBatches = inBatches;
        for (int number = 0; number < PUBLISHERS; number++) {
            String name = "p" + number;
            Random random = new Random(seed * PUBLISHERS + number);
            addPublisher(
                    sender, random, (double) perSecond / PUBLISHERS, made -> draft(name + "-" + made, random, mixed));
        }
    }

    /** It goes on to its next messages only when these are accepted. */
    void addPublisher(Sender sender, Random random, double perSecond, IntFunction<Draft> drafts) {
        publishers.add(threads.submit(() -> publish(sender, random, 1000 / perSecond, drafts)));
    }

    long accepted() {
        return accepted.get();
    }

    /** Lets the publishers finish the retries that they are in. */
    void stop() {
        giveUpAt = System.currentTimeMillis() + 30_000;
        threads.shutdown();
        publishers.forEach(publisher -> Unchecked.call(publisher::get));
    }

    List<History.Post> posts() {
        return List.copyOf(posts.values());
    }

    private void publish(Sender sender, Random random, double millisApart, IntFunction<Draft> drafts) {
        long start = System.currentTimeMillis();
        int made = 0;
        int turn = 0;
        while (giveUpAt == Long.MAX_VALUE) {
            Clock.waitUntil(start + (long) (made * millisApart));
            if (expected.get() - handled.getAsLong() > LARGEST_BACKLOG) {
                Clock.pause(2000);
            }
            List<Draft> waiting = new ArrayList<>();
            for (int left = inBatches ? 50 + random.nextInt(100) : random.nextBoolean() ? 1 : 2 + random.nextInt(40);
                    left > 0;
                    left--) {
                waiting.add(drafts.apply(made++));
            }
            long firstTry = System.currentTimeMillis();
            waiting.forEach(draft -> note(draft, firstTry, 0, -1));
            while (!waiting.isEmpty() && System.currentTimeMillis() < giveUpAt) {
                int instance = turn++ % Site.INSTANCES;
                List<Draft> taken = sender.send(List.copyOf(waiting), instance);
                taken.forEach(draft -> note(draft, firstTry, System.currentTimeMillis(), instance));
                accepted.addAndGet(taken.size());
                expected.addAndGet(taken.stream()
                        .filter(draft -> draft.kind() == History.Kind.GOOD)
                        .count());
                waiting.removeAll(taken);
            }
        }
    }

    private void note(Draft draft, long firstTry, long acceptedAt, int instance) {
        posts.put(
                draft.id(),
                new History.Post(
                        draft.id(),
                        draft.kind(),
                        draft.queue(),
                        History.checksum(draft.payload().getBytes(UTF_8)),
                        firstTry + draft.delayMillis(),
                        acceptedAt,
                        instance));
    }

    private static Draft draft(String id, Random random, boolean mixed) {
        int lot = mixed ? random.nextInt(1000) : 999;
        History.Kind kind = lot < 2 ? History.Kind.POISON : lot < 5 ? History.Kind.UNROUTABLE : History.Kind.GOOD;
        String filler = HexFormat.of().formatHex(Samples.bytes(random, 250));
        String queue = random.nextInt(10) == 0 ? Site.WEBHOOK_QUEUE : Site.LISTENER_QUEUE;
        return new Draft(
                id,
                kind,
                queue,
                kind == History.Kind.UNROUTABLE ? "nowhere" : queue,
                "{\"kind\":\"%s\",\"filler\":\"\u00e9%s\"}".formatted(kind, filler),
                mixed && random.nextInt(30) == 0 ? 1 + random.nextInt(4000) : 0);
    }
}
