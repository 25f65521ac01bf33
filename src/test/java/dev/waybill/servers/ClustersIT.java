package dev.waybill.servers;

import static com.rabbitmq.client.MessageProperties.PERSISTENT_BASIC;
import static dev.waybill.rig.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Shows that each fault of a cluster fires, and that the cluster then recovers. */
@Tag("nightly")
class ClustersIT {

    @Nested
    class Rabbit {

        private static RabbitCluster cluster;

        private final String queue = "orders-" + UUID.randomUUID();
        private RabbitServer leader;

        @BeforeAll
        static void startCluster() {
            cluster = Servers.rabbitCluster();
        }

        @AfterAll
        static void closeCluster() {
            cluster.close();
        }

        @BeforeEach
        void declareQueueWithOneMessage() throws Exception {
            leader = cluster.nodes().get(1);
            try (Connection connection = connect(leader)) {
                connection.createChannel().queueDeclare(queue, true, false, false, Map.of("x-queue-type", "quorum"));
            }
            assertThat(cluster.leaderOf(queue)).isSameAs(leader);
            cluster.saveNewQueues();
            publishConfirmed(leader);
        }

        @AfterEach
        void healAndPublishThroughEveryNode() throws Exception {
            cluster.heal();
            for (RabbitServer node : cluster.nodes()) {
                publishConfirmed(node);
            }
        }

        @Test
        void aKilledLeaderIsReplaced() throws Exception {
            leader.kill();

            assertThat(messagesAfterOneMore(cluster.leaderOf(queue))).isEqualTo(2);
        }

        @Test
        void aFrozenLeaderIsReplaced() throws Exception {
            leader.freeze();

            assertThat(messagesAfterOneMore(cluster.leaderOf(queue))).isEqualTo(2);
        }

        @Test
        void aLeaderThatIsCutOffConfirmsNothingAndIsReplaced() throws Exception {
            Connection minority = connect(leader);
            try {
                Channel channel = minority.createChannel();
                channel.confirmSelect();

                cluster.cutOff(leader);

                channel.basicPublish("", queue, PERSISTENT_BASIC, new byte[0]);
                assertThatThrownBy(() -> channel.waitForConfirms(2000)).isInstanceOf(TimeoutException.class);
            } finally {
                minority.abort(100);
            }
            assertThat(messagesAfterOneMore(cluster.leaderOf(queue))).isEqualTo(2);
            assertThat(leader.isRunning()).isTrue();
        }

        @Test
        void aLostMajorityIsRestored() throws Exception {
            leader.kill();
            cluster.nodes().get(0).kill();

            cluster.heal();

            assertThat(messagesAfterOneMore(cluster.leaderOf(queue))).isEqualTo(2);
        }

        @Test
        void theClusterComesBackAfterEveryNodeIsKilled() throws Exception {
            cluster.nodes().forEach(RabbitServer::kill);

            cluster.heal();

            assertThat(messagesAfterOneMore(cluster.leaderOf(queue))).isEqualTo(2);
        }

        private long messagesAfterOneMore(RabbitServer node) throws Exception {
            publishConfirmed(node);
            try (Connection connection = connect(node)) {
                return connection.createChannel().messageCount(queue);
            }
        }

        private void publishConfirmed(RabbitServer node) throws Exception {
            try (Connection connection = connect(node)) {
                Channel channel = connection.createChannel();
                channel.confirmSelect();
                channel.basicPublish("", queue, PERSISTENT_BASIC, new byte[0]);
                channel.waitForConfirmsOrDie(30_000);
            }
        }

        private static Connection connect(RabbitServer node) throws Exception {
            ConnectionFactory factory = new ConnectionFactory();
            factory.setHost(node.host());
            factory.setPort(node.port());
            factory.setAutomaticRecoveryEnabled(false);
            factory.setChannelRpcTimeout(60_000);
            return factory.newConnection();
        }
    }

    @Nested
    class Redis {

        @Test
        void sentinelsReplaceAKilledMasterAndThenAFrozenOne() {
            try (RedisSentinel redis = Servers.redisSentinel()) {
                RedisServer first = redis.master();
                first.call("SET", "order", "placed");
                await().until(() -> redis.nodes().stream()
                        .allMatch(node -> node.call("GET", "order").equals("placed")));

                first.kill();
                RedisServer second = redis.master();
                assertThat(second.call("APPEND", "order", ", paid")).isEqualTo("12");

                redis.heal();
                assertThat(first.isInSync()).isTrue();
                assertThat(first.call("GET", "order")).isEqualTo("placed, paid");

                second.freeze();
                assertThat(redis.master().call("SET", "order", "shipped")).isEqualTo("OK");
                redis.heal();
                assertThat(second.call("GET", "order")).isEqualTo("shipped");
            }
        }

        @Test
        void aKilledMasterOfASlotIsReplacedAndComesBackAsAReplica() {
            try (RedisCluster redis = Servers.redisCluster()) {
                int slot = RedisCluster.slotOf("order");
                RedisServer first = redis.masterOf(slot);
                first.call("SET", "order", "placed");
                await().until(() -> redis.nodes().stream()
                                .filter(node -> node.call("DBSIZE").equals("1"))
                                .count()
                        == 2);

                first.kill();
                RedisServer second = redis.masterOf(slot);
                redis.heal();

                assertThat(second.call("GET", "order")).isEqualTo("placed");
                assertThat(first.isInSync()).isTrue();
                assertThat(redis.masters()).hasSize(3).contains(second).doesNotContain(first);
            }
        }

        @Test
        void aSlotMovesWithItsKeys() {
            try (RedisCluster redis = Servers.redisCluster()) {
                int slot = RedisCluster.slotOf("{orders}");
                RedisServer source = redis.masterOf(slot);
                RedisServer target = redis.masterOf((slot + RedisCluster.SLOTS / 2) % RedisCluster.SLOTS);
                IntStream.range(0, 250).forEach(i -> source.call("SET", "{orders}:" + i, i));

                redis.moveSlot(slot, target);

                assertThat(target.call("CLUSTER", "COUNTKEYSINSLOT", slot)).isEqualTo("250");
                assertThatThrownBy(() -> source.call("GET", "{orders}:7")).hasMessageContaining("MOVED");

                redis.moveSlot(slot, source);
                assertThat(source.call("GET", "{orders}:7")).isEqualTo("7");
            }
        }
    }
}
