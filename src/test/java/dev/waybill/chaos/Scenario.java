package dev.waybill.chaos;

import static dev.waybill.rig.Patience.eventually;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.Child;
import dev.waybill.servers.TcpProxy;
import java.nio.file.Path;
import java.util.Random;

/** Known failures at their full length. Each has checks of its own beside the checker's, and throws if one fails. */
enum Scenario {
    /** Five times, the broker's replies stall and then the connection is reset. Nothing may pile up. */
    BROKER_RESETS(Topology.SINGLE) {
        @Override
        void play(Site site, Injector injector, HttpSender sender) {
            Clock.pause(10_000);
            long channels = channels(site);
            long threads = threads(site.instances.get(0));
            for (int i = 0; i < 5; i++) {
                injector.strike(Fault.BROKER_STALL_REPLIES, 0, new Random(i), () -> {
                    Clock.pause(4000);
                    site.brokerProxies.forEach(TcpProxy::cut);
                });
                Clock.pause(5000);
            }
            eventually(() -> assertThat(channels(site)).as("channels").isLessThanOrEqualTo(channels));
            eventually(() ->
                    assertThat(threads(site.instances.get(0))).as("threads").isLessThanOrEqualTo(threads + 5));
            System.out.printf(
                    "Channels %d before and %d after; threads %d and %d%n",
                    channels, channels(site), threads, threads(site.instances.get(0)));
        }
    },

    /** Redis is silent for two minutes. Refusals must be quick and the heap flat. */
    SILENT_REDIS(Topology.SINGLE) {
        @Override
        void play(Site site, Injector injector, HttpSender sender) {
            Clock.pause(10_000);
            injector.strike(Fault.REDIS_FREEZE, 0, new Random(0), () -> {
                Clock.pause(10_000);
                double early = liveHeap(site.instances.get(0));
                Clock.pause(110_000);
                double late = liveHeap(site.instances.get(0));
                System.out.printf(
                        "Live heap %.1f MB early and %.1f MB late; slowest 503 %d ms%n",
                        early / 1e6, late / 1e6, sender.slowest503Millis.get());
                assertThat(late).as("live heap").isLessThan(early * 1.1);
            });
            Clock.pause(15_000);
            assertThat(sender.slowest503Millis.get()).as("the slowest 503").isBetween(1L, 3000L);
        }
    },

    /** Five Sentinel failovers. */
    SENTINEL_FAILOVER(Topology.SENTINEL) {
        @Override
        void play(Site site, Injector injector, HttpSender sender) {
            Random random = new Random(1);
            for (int i = 0; i < 5; i++) {
                Clock.pause(5000);
                injector.strike(Fault.FAILOVER, 0, random, () -> {});
            }
            Clock.pause(5000);
        }
    },

    /** 25 restarts by SIGTERM, which the checker takes as no excuse for a repeat. */
    ROLLING_RESTARTS(Topology.SINGLE) {
        @Override
        void play(Site site, Injector injector, HttpSender sender) {
            for (int i = 0; i < 25; i++) {
                Clock.pause(1500);
                injector.strike(Fault.SERVICE_TERM, i % Site.INSTANCES, new Random(i), () -> {});
            }
        }
    };

    final Topology topology;

    Scenario(Topology topology) {
        this.topology = topology;
    }

    abstract void play(Site site, Injector injector, HttpSender sender);

    private static long channels(Site site) {
        return Long.parseLong(site.brokers
                .get(0)
                .ctl("eval", "length(rabbit_channel:list()).")
                .strip());
    }

    /** Without Tomcat's, whose number follows the callers. */
    private static long threads(ServiceProcess service) {
        return jcmd(service, "Thread.print")
                .lines()
                .filter(line -> line.startsWith("\"") && !line.startsWith("\"http-nio"))
                .count();
    }

    private static double liveHeap(ServiceProcess service) {
        jcmd(service, "GC.run");
        return service.metric("jvm_gc_live_data_size_bytes");
    }

    private static String jcmd(ServiceProcess service, String command) {
        return Child.run(
                new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                        "" + service.pid(),
                        command),
                ofMinutes(1));
    }
}
