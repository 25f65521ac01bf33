package dev.waybill.order;

import dev.waybill.config.Schedules;
import dev.waybill.config.StageThreads;
import dev.waybill.deadletter.DeadLetters;
import dev.waybill.inbox.DeliverySource;
import dev.waybill.inbox.Subscription;
import dev.waybill.inbox.Subscriptions;
import dev.waybill.order.OrderConfiguration.OrderSettings;
import dev.waybill.order.Turn.HeldTurns;
import dev.waybill.order.TurnTaker.TurnEnder;
import dev.waybill.redis.LeaseRenewer;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.QueueSettings;
import java.util.Map;
import java.util.Optional;
import org.springframework.scheduling.annotation.Scheduled;

/** Gives each ordered queue its source of deliveries. */
record OrderedSources(
        Store store, Subscriptions subscriptions, DeadLetters deadLetters, LeaseRenewer leases, OrderSettings settings)
        implements DeliverySource.Ordered {

    private static final Script USE_ROOM = Script.named("order/use-room");

    @Override
    public DeliverySource sourceFor(QueueSettings queue, DeliverySource.Stages stages) {
        LineRoom room = new LineRoom(queue.name(), store, settings.maxBytes().toBytes(), stages.receiverAway());
        HeldTurns held = new HeldTurns();
        LineJoiner joiner = new LineJoiner(queue, store, room, stages, held::mayBeDueIn);
        Subscription subscription = subscriptions.inOrder(queue.name(), OrderedSource.PREFETCH, joiner);
        TurnEnder ender = new TurnEnder(queue, store, deadLetters, held, stages.stillRunning());
        return new OrderedSource(
                queue.name(),
                subscription,
                joiner,
                new TurnTaker(queue, store, leases, held, ender, stages, subscription::share));
    }

    /** Lets the dead messages go on that wait for room in the dead-letter store. */
    @Scheduled(fixedDelay = 500, scheduler = Schedules.NAME)
    void useRoom() {
        store.askAll(USE_ROOM, deadLetters.maxBytes());
    }

    /**
     * The deliveries of an ordered queue: those with no key straight from the broker, and the others when it is their turn.
     *
     * <p>The order of arrival is the queue's order only while nothing that has yet to join its line goes back to the broker
     * by itself. So the consumer is never cancelled, which would let the next one begin behind what this one still holds.
     * Its connection is closed, which returns them all at once.
     */
    private static final class OrderedSource implements DeliverySource {
        /**
         * The same on every instance. A quorum queue puts returned messages behind those that were returned before, so a
         * consumer that took only some of them, and died too, would leave them out of order.
         */
        static final int PREFETCH = 250;

        private final String queue;
        private final Subscription subscription;
        private final LineJoiner joiner;
        private final TurnTaker taker;

        OrderedSource(String queue, Subscription subscription, LineJoiner joiner, TurnTaker taker) {
            this.queue = queue;
            this.subscription = subscription;
            this.joiner = joiner;
            this.taker = taker;
        }

        @Override
        public void consume(int prefetch) {
            taker.setActive(true);
            if (joiner.hasGivenUp() && joiner.obstacle().isEmpty()) {
                // Redis is away, so nothing that is held can end. Another instance may reach it, and must get the
                // queue.
                subscription.close();
            } else if (joiner.hasGivenUp()) {
                // Held on, they would near the ack timeout.
                letGoOfTheBroker();
            } else {
                joiner.setActive(true);
                subscription.consume(PREFETCH);
            }
        }

        @Override
        public boolean drain() {
            taker.setActive(false);
            return letGoOfTheBroker() && taker.holdsNothing();
        }

        @Override
        public void close() {
            taker.setActive(false);
            subscription.close();
        }

        @Override
        public int held() {
            return subscription.held() + taker.held();
        }

        @Override
        public boolean isFull() {
            return subscription.isFull() || taker.isFull();
        }

        @Override
        public Optional<String> obstacle() {
            return joiner.obstacle();
        }

        @Override
        public Map<String, StageThreads.Pass> loops() {
            return Map.of("join-" + queue, joiner::joinGroup, "turns-" + queue, taker::pass);
        }

        /** Waits for the deliveries with no key that the stages have, so that their acks are not lost. */
        private boolean letGoOfTheBroker() {
            joiner.setActive(false);
            return subscription.closeIfItHoldsOnly(joiner.waiting());
        }
    }
}
