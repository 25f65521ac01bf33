package dev.waybill.chaos;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** The kinds of fault. {@link Injector} brings each about. */
enum Fault {
    SERVICE_KILL(Target.SERVICE),
    SERVICE_TERM(Target.SERVICE),
    SERVICE_FREEZE(Target.SERVICE),
    SLOW_HANDLERS_KILLED(Target.SERVICE),
    SETTINGS_CHANGED(Target.SERVICE),
    CALLERS_TRICKLE(Target.SERVICE),
    EXCHANGE_DELETED(Target.BROKER),
    BINDING_DELETED(Target.BROKER),
    QUEUE_PURGED(Target.BROKER),
    QUEUE_DELETED(Target.BROKER),
    BROKER_WIPED(Target.BROKER, Topology.SINGLE, Topology.SENTINEL, Topology.REDIS_CLUSTER),
    TTL_POLICY(Target.BROKER),
    ONE_OF_TWO_UNBOUND(Target.BROKER),
    MESSAGE_BORROWED(Target.BROKER),
    STRANGE_MESSAGES(Target.BROKER),
    BROKER_KILL(Target.BROKER),
    BROKER_TERM(Target.BROKER),
    BROKER_FREEZE(Target.BROKER),
    BROKER_CUT(Target.BROKER),
    BROKER_STALL_REQUESTS(Target.BROKER),
    BROKER_STALL_REPLIES(Target.BROKER),
    BROKER_DROP_REPLIES(Target.BROKER),
    MEMORY_ALARM(Target.BROKER),
    DISK_ALARM(Target.BROKER),
    LEADER_KILL(Target.BROKER, Topology.RABBIT_CLUSTER),
    MINORITY_CUT_OFF(Target.BROKER, Topology.RABBIT_CLUSTER),
    MAJORITY_LOST(Target.BROKER, Topology.RABBIT_CLUSTER),
    REDIS_KILL(Target.REDIS),
    REDIS_TERM(Target.REDIS),
    REDIS_FREEZE(Target.REDIS),
    // Sentinel and Cluster tell clients the nodes' own addresses, so no proxy can stand between.
    REDIS_CUT(Target.REDIS, Topology.SINGLE, Topology.RABBIT_CLUSTER),
    REDIS_STALL_REQUESTS(Target.REDIS, Topology.SINGLE, Topology.RABBIT_CLUSTER),
    REDIS_STALL_REPLIES(Target.REDIS, Topology.SINGLE, Topology.RABBIT_CLUSTER),
    REDIS_DROP_REPLIES(Target.REDIS, Topology.SINGLE, Topology.RABBIT_CLUSTER),
    REDIS_FULL(Target.REDIS),
    FAILOVER(Target.REDIS, Topology.SENTINEL, Topology.REDIS_CLUSTER),
    LAGGARD_PROMOTED(Target.REDIS, Topology.SENTINEL),
    RESHARD(Target.REDIS, Topology.REDIS_CLUSTER),
    RECEIVER_OUTAGE(Target.RECEIVER),
    RECEIVER_RUDE(Target.RECEIVER),
    QUEUE_PAUSED(Target.OPERATOR),
    ALL_REPLAYED(Target.OPERATOR);

    /** Faults overlap only when their targets differ. */
    enum Target {
        SERVICE,
        BROKER,
        REDIS,
        RECEIVER,
        OPERATOR
    }

    final Target target;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of gives an immutable set
    private final Set<Topology> only;

    Fault(Target target, Topology... only) {
        this.target = target;
        this.only = Set.of(only);
    }

    boolean fits(Topology topology) {
        return only.isEmpty() || only.contains(topology);
    }

    /** Whether it is one of those that a cluster is there for. */
    boolean needsACluster() {
        return !fits(Topology.SINGLE);
    }

    /** Whether it takes messages out of a queue that has confirmed them. */
    boolean loses() {
        return EnumSet.of(QUEUE_PURGED, QUEUE_DELETED, BROKER_WIPED, TTL_POLICY, ONE_OF_TWO_UNBOUND, MESSAGE_BORROWED)
                .contains(this);
    }

    /** Whether it can come between a handler's effect and the record of it. No fault of the broker's can. */
    boolean stopsRecording(String queue) {
        return switch (target) {
            case SERVICE -> this == SERVICE_KILL || this == SLOW_HANDLERS_KILLED || this == SERVICE_FREEZE;
            case REDIS -> this != REDIS_FULL;
            case RECEIVER -> this == RECEIVER_OUTAGE && queue.endsWith(Site.WEBHOOK_QUEUE);
            case BROKER, OPERATOR -> false;
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
