package dev.waybill;

import static dev.waybill.rig.ScriptedListener.FAIL;
import static dev.waybill.rig.ScriptedListener.OK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Certificates;
import dev.waybill.rig.Manual;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.RabbitServer;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** On someone else's servers: TLS, passwords, a virtual host, and only the permissions that the manual lists. */
class TlsIT {
    @Test
    void aMessageIsPublishedRetriedDeadLetteredAndReplayed() throws Exception {
        Path certificates = Certificates.folder();
        try (RabbitServer broker = Servers.rabbitWithTls(certificates);
                RedisServer redis = Servers.redisWithTls(certificates);
                Rig rig = new Rig(broker)) {
            grant(rig, Manual.brokerPermissions(rig.name()));
            Manual.grantRedis(redis, rig.name(), "redis-password");
            rig.set(
                            "spring.ssl.bundle.pem.servers.truststore.certificate",
                            certificates.resolve("ca.crt").toUri())
                    .set("spring.rabbitmq.port", broker.tlsPort())
                    .set("spring.rabbitmq.ssl.bundle", "servers")
                    .set("spring.rabbitmq.username", "service")
                    .set("spring.rabbitmq.password", "rabbit-password")
                    .set("spring.data.redis.port", redis.tlsPort())
                    .set("spring.data.redis.ssl.bundle", "servers")
                    .set("spring.data.redis.username", "service")
                    .set("spring.data.redis.password", "redis-password");
            Service service = rig.listening().start(Rig.work("requeues: 0", "retry-delays: [50ms]"));

            service.publish("m", "work.a", FAIL);
            String key = service.awaitDeadLetters(1).get(0);
            rig.effects().mend();
            service.post("/api/dead-letters/" + key + "/replay").is(202);

            service.awaitDelivery("m", "handled");
            assertThat(rig.effects().runs()).hasSize(3);
            assertThat(service.get("/actuator/health").is(200).text()).doesNotContain("-password");
            service.close();

            grant(rig, List.of("^$", "^waybill$", "^$"));
            rig.set("spring.main.sources", "");
            // With any setting of its own, Waybill makes its clients from the settings and not like Spring's.
            rig.set("waybill.redis.username", "service").set("waybill.rabbitmq.username", "service");
            publishesBesideAnExchangeThatItMayNotDeclare(rig);
        }
    }

    private static void publishesBesideAnExchangeThatItMayNotDeclare(Rig rig) {
        Service service = rig.startUnready("exchanges: [{name: waybill, declare: false}, {name: forbidden}]");

        service.publish("{\"id\": \"held\", \"exchange\": \"forbidden\", \"routingKey\": \"a\", \"payload\": 1}")
                .is(202);
        service.publish("sent", "work.a", OK);

        service.awaitState("sent", "confirmed");
        assertThat(service.get("/actuator/health").at("/components/rabbit/details/exchange forbidden"))
                .contains("ACCESS_REFUSED");
        assertThat(service.waybill("held").at("/state")).isEqualTo("pending");
        assertThat(service.waybill("held").at("/attempts")).isEqualTo("0");
    }

    private static void grant(Rig rig, List<String> patterns) {
        rig.management().put("users/service", "{\"password\": \"rabbit-password\", \"tags\": \"\"}");
        rig.management()
                .put(
                        "permissions/" + rig.name() + "/service",
                        JsonMapper.shared()
                                .writeValueAsString(Map.of(
                                        "configure",
                                        patterns.get(0),
                                        "write",
                                        patterns.get(1),
                                        "read",
                                        patterns.get(2))));
    }
}
