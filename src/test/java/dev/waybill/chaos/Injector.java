package dev.waybill.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.RabbitCluster;
import dev.waybill.servers.RabbitServer;
import dev.waybill.servers.RedisCluster;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Server;
import dev.waybill.servers.TcpProxy;
import dev.waybill.servers.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Brings faults about, undoes them, and notes whether each had anything to hit. */
final class Injector {
    private final Site site;
    final StrangeMessages strangeMessages = new StrangeMessages();
    private final People people;
    private final HttpSender sender;
    private final Consumer<Fault> progress;
    private final List<History.Strike> strikes = new CopyOnWriteArrayList<>();

    Injector(Site site, HttpSender sender, Consumer<Fault> progress) {
        this.site = site;
        this.people = new People(site);
        this.sender = sender;
        this.progress = progress;
    }

    List<History.Strike> strikes() {
        return List.copyOf(strikes);
    }

    /** Returns when the fault is undone and its victim answers again. {@code hold} runs while it is on. */
    void strike(Fault fault, int instance, Random random, Runnable hold) {
        progress.accept(fault);
        long from = System.currentTimeMillis();
        boolean fired = switch (fault.target) {
            case SERVICE -> onService(fault, instance, random, hold);
            case BROKER -> onBroker(fault, random, hold);
            case REDIS -> onRedis(fault, random, hold);
            case RECEIVER -> fault == Fault.RECEIVER_RUDE ? beRude(hold) : onReceiver(random.nextBoolean(), hold);
            case OPERATOR -> fault == Fault.QUEUE_PAUSED ? people.pause(random, hold) : people.replayAll(hold);
        };
        strikes.add(new History.Strike(fault, instance, from, System.currentTimeMillis(), fired));
    }

    private boolean onService(Fault fault, int instance, Random random, Runnable hold) {
        ServiceProcess service = site.instances.get(instance);
        assertThat(service.isAlive()).as("the instance runs until it is struck").isTrue();
        return switch (fault) {
            case SERVICE_KILL -> around(service::kill, () -> {}, service::start);
            case SLOW_HANDLERS_KILLED -> killWithSlowHandlers(service, hold);
            case SETTINGS_CHANGED -> people.changeSettings(instance, random);
            case CALLERS_TRICKLE -> people.trickle(service, hold);
            case SERVICE_TERM -> around(service::stop, () -> {}, service::start);
            default -> around(() -> service.signal("STOP"), hold, () -> service.signal("CONT"));
        };
    }

    /** They stay slow for a while after the kill, while the other instance meets the suspects. */
    private boolean killWithSlowHandlers(ServiceProcess service, Runnable hold) {
        Path slow = Handler.slowSwitch(site.folder);
        Unchecked.call(() -> Files.createFile(slow));
        Clock.pause(1500);
        service.kill();
        hold.run();
        Unchecked.call(() -> Files.deleteIfExists(slow));
        service.start();
        return true;
    }

    private boolean beRude(Runnable hold) {
        WebhookReceiver receiver = site.receiver;
        long before = receiver.rudeCalls.get();
        return around(() -> receiver.rude = true, hold, () -> receiver.rude = false)
                && receiver.rudeCalls.get() > before;
    }

    private boolean onBroker(Fault fault, Random random, Runnable hold) {
        RabbitServer node = site.brokers.get(random.nextInt(site.brokers.size()));
        RabbitCluster cluster = site.rabbitCluster;
        Runnable restore = cluster == null ? node::start : cluster::heal;
        return switch (fault) {
            case STRANGE_MESSAGES -> strangeMessages.publish(node, random);
            case EXCHANGE_DELETED -> people.deleteExchange(node, hold);
            case BINDING_DELETED -> people.deleteBinding(node, hold);
            case QUEUE_PURGED, QUEUE_DELETED, BROKER_WIPED, TTL_POLICY, ONE_OF_TWO_UNBOUND, MESSAGE_BORROWED ->
                new BrokerLosses(site, people, node).cause(fault, random, hold);
            case BROKER_KILL -> around(node::kill, () -> {}, restore);
            case BROKER_TERM -> around(node::stop, () -> {}, restore);
            case BROKER_FREEZE -> around(node::freeze, hold, restore);
            case MEMORY_ALARM ->
                alarm(node, "vm_memory_monitor:set_vm_memory_high_watermark(%s).", "{absolute, 1}", "0.6", hold);
            case DISK_ALARM ->
                alarm(node, "rabbit_disk_monitor:set_disk_free_limit(%s).", "1 bsl 60", "50000000", hold);
            case LEADER_KILL -> around(cluster.leaderOf(Site.LISTENER_QUEUE)::kill, hold, restore);
            // Long enough for the others to notice and elect.
            case MINORITY_CUT_OFF ->
                around(() -> cluster.cutOff(cluster.leaderOf(Site.LISTENER_QUEUE)), () -> Clock.pause(15_000), restore);
            case MAJORITY_LOST ->
                around(
                        () -> site.brokers.stream()
                                .filter(other -> !other.equals(node))
                                .forEach(Server::kill),
                        hold,
                        restore);
            default -> onLinks(fault, site.brokerProxies, hold);
        };
    }

    private boolean onRedis(Fault fault, Random random, Runnable hold) {
        RedisServer master = site.redisMaster(random);
        Runnable restore = site.redisCluster == null ? master::start : site.redisCluster::heal;
        long refused = sender.full.get();
        return switch (fault) {
            case REDIS_KILL -> around(master::kill, hold, restore);
            case REDIS_TERM -> around(master::stop, hold, restore);
            case REDIS_FREEZE -> around(master::freeze, hold, restore);
            case REDIS_FULL ->
                around(
                                () -> master.call("CONFIG", "SET", "maxmemory", "1mb"),
                                hold,
                                () -> master.call("CONFIG", "SET", "maxmemory", 0))
                        && sender.full.get() > refused;
            case FAILOVER -> failOver(master, random.nextBoolean() ? master::kill : master::freeze, restore);
            case LAGGARD_PROMOTED -> promoteLaggard(master, random, hold);
            case RESHARD -> reshard((RedisCluster) site.redisCluster, random);
            default -> onLinks(fault, List.of(site.redisProxy), hold);
        };
    }

    private boolean failOver(RedisServer master, Runnable remove, Runnable restore) {
        around(remove, site::awaitRedisMasters, restore);
        return !((List<?>) master.call("ROLE")).get(0).equals("master");
    }

    /** One replica stalls, and then is all that Sentinel has to choose from. */
    private boolean promoteLaggard(RedisServer master, Random random, Runnable hold) {
        List<RedisServer> replicas = new ArrayList<>(site.redisNodes);
        replicas.remove(master);
        RedisServer laggard = replicas.remove(random.nextInt(replicas.size()));
        laggard.freeze();
        hold.run();
        replicas.forEach(Server::freeze);
        master.kill();
        // A thawed one would catch up from its socket's buffer.
        laggard.kill();
        laggard.start();
        boolean promoted = site.redisMaster(random).equals(laggard);
        site.redisCluster.heal();
        return promoted;
    }

    private static boolean reshard(RedisCluster cluster, Random random) {
        for (int moves = 0; moves < 3; moves++) {
            int slot = Site.someSlot(random);
            RedisServer source = cluster.masterOf(slot);
            List<RedisServer> others = cluster.masters().stream()
                    .filter(master -> !master.equals(source))
                    .toList();
            cluster.moveSlot(slot, others.get(random.nextInt(others.size())));
        }
        return true;
    }

    private boolean onReceiver(boolean gone, Runnable hold) {
        WebhookReceiver receiver = site.receiver;
        long before = receiver.turnedAway.get();
        return gone
                ? around(receiver::stop, hold, receiver::start)
                : around(() -> receiver.busy = true, hold, () -> receiver.busy = false)
                        && receiver.turnedAway.get() > before;
    }

    private static boolean onLinks(Fault fault, List<TcpProxy> proxies, Runnable hold) {
        boolean connected = proxies.stream().anyMatch(proxy -> proxy.connections() > 0);
        proxies.forEach(
                switch (fault) {
                    case BROKER_CUT, REDIS_CUT -> TcpProxy::refuse;
                    case BROKER_STALL_REQUESTS, REDIS_STALL_REQUESTS -> TcpProxy::stallRequests;
                    case BROKER_STALL_REPLIES, REDIS_STALL_REPLIES -> TcpProxy::stallReplies;
                    default -> TcpProxy::dropReplies;
                });
        hold.run();
        if (fault == Fault.BROKER_DROP_REPLIES
                || fault == Fault.REDIS_DROP_REPLIES
                || fault == Fault.BROKER_STALL_REQUESTS) {
            // TCP never goes on after a gap. And a stall that always healed would lose no publish, even an unconfirmed
            // one.
            proxies.forEach(TcpProxy::cut);
        }
        proxies.forEach(TcpProxy::heal);
        return connected;
    }

    private static boolean alarm(RabbitServer node, String call, String raised, String usual, Runnable hold) {
        node.ctl("eval", call.formatted(raised));
        hold.run();
        return node.ctl(
                        "eval",
                        "Alarms = rabbit_alarm:get_alarms(), "
                                + call.formatted(usual).replaceFirst("\\.$", ", Alarms."))
                .contains("resource_limit");
    }

    /** For faults that throw if they cannot be brought about. */
    private static boolean around(Runnable begin, Runnable hold, Runnable undo) {
        begin.run();
        hold.run();
        undo.run();
        return true;
    }
}
