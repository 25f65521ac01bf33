package dev.waybill.database;

import static dev.waybill.rig.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.waybill.adoption.Journal;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.rig.Tap;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.amqp.ImmediateAcknowledgeAmqpException;
import org.springframework.amqp.core.Declarable;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.batch.SimpleBatchingStrategy;
import org.springframework.amqp.rabbit.config.RetryInterceptorBuilder;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.BatchingRabbitTemplate;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.amqp.rabbit.retry.RepublishMessageRecoverer;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.boot.amqp.autoconfigure.SimpleRabbitListenerContainerFactoryConfigurer;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** An adopted application with {@code database.enabled} and {@code defaults.transactional}. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AdoptedTransactionsIT {

    @EnableAutoConfiguration
    @Import({Journal.class, Bookings.class})
    static class Application {

        @Bean
        Declarables queues() {
            return new Declarables(Stream.of(
                            "acks",
                            "retried",
                            "errors",
                            "immediate",
                            "reading",
                            "seen",
                            "fragments",
                            "purged",
                            "asked",
                            "replies")
                    .<Declarable>map(Queue::new)
                    .toList());
        }

        @Bean
        SimpleRabbitListenerContainerFactory retrying(
                SimpleRabbitListenerContainerFactoryConfigurer configurer,
                ConnectionFactory connections,
                RabbitTemplate rabbit) {
            var factory = new SimpleRabbitListenerContainerFactory();
            configurer.configure(factory, connections);
            factory.setAdviceChain(RetryInterceptorBuilder.stateless()
                    .maxRetries(2)
                    .backOffOptions(1, 1, 1)
                    .recoverer(new RepublishMessageRecoverer(rabbit, "", "errors"))
                    .build());
            return factory;
        }
    }

    static class Bookings {

        private final JdbcTemplate jdbc;
        private final RabbitTemplate rabbit;
        private final Journal journal;

        Bookings(JdbcTemplate jdbc, RabbitTemplate rabbit, Journal journal) {
            this.jdbc = jdbc;
            this.rabbit = rabbit;
            this.journal = journal;
        }

        private int book(String queue, String text) {
            jdbc.update("insert into booking values (?, ?)", queue, text);
            return journal.note(queue, text);
        }

        @RabbitListener(queues = "acks", ackMode = "MANUAL")
        void nacksThenFailsAfterItsAck(String text, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag)
                throws IOException {
            int run = book("acks", text);
            rabbit.convertAndSend("seen", "of run " + run);
            if (run == 1) {
                channel.basicNack(tag, false, true);
                return;
            }
            channel.basicAck(tag, false);
            if (run == 2) {
                throw new IllegalStateException("after the ack");
            }
        }

        @Transactional
        @RabbitListener(queues = "retried", containerFactory = "retrying")
        void failsOftenEnough(String text) {
            if (book("retried", text) < 3 || text.equals("always")) {
                throw new IllegalStateException("not yet");
            }
        }

        @RabbitListener(queues = "immediate")
        void endsEarly(String text) {
            book("immediate", text);
            throw new ImmediateAcknowledgeAmqpException("done");
        }

        @RabbitListener(queues = {"errors", "fragments", "purged"})
        void books(String text, @Header(AmqpHeaders.CONSUMER_QUEUE) String queue) {
            book(queue, text);
        }

        @RabbitListener(queues = "asked")
        String answers(String text) {
            return "answer to " + text;
        }

        @Transactional(readOnly = true)
        @RabbitListener(queues = "reading")
        void onlyReads(String text) {
            journal.note("reading", text);
        }
    }

    @AutoClose
    private final Rig rig = new Rig();

    private final JdbcTemplate sql;
    private final Service app;
    private final RabbitTemplate rabbit;
    private final Journal journal;
    private final Tap seen;

    AdoptedTransactionsIT() {
        String url = Databases.postgresql(rig.name());
        sql = new JdbcTemplate(new DriverManagerDataSource(url));
        sql.execute("create table booking (queue text, message text)");
        rig.set("spring.datasource.url", url)
                .set("spring.autoconfigure.exclude", LedgerRig.JPA)
                .set("spring.rabbitmq.publisher-confirm-type", "correlated");
        app = rig.application(
                Application.class,
                "adopt: true\ndatabase: {enabled: true, initialize-schema: always}\ndefaults: {transactional: true}\n"
                        + "outbox: {missing-after: 5s}\nweb: {enabled: true}\nsecurity: {allow-anonymous: true}");
        rabbit = app.bean(RabbitTemplate.class);
        journal = app.bean(Journal.class);
        eventually(() -> assertThat(
                        rig.management().get("queues/" + rig.name() + "/seen").status())
                .isEqualTo(200));
        seen = rig.amqp().tap("seen");
    }

    private void awaitBooked(String queue, String... texts) {
        eventually(
                () -> assertThat(sql.queryForList("select message from booking where queue = ?", String.class, queue))
                        .containsExactlyInAnyOrder(texts));
    }

    private Stream<String> seen(String start) {
        return seen.deliveries().stream()
                .map(delivery -> new String(delivery.getBody(), UTF_8))
                .filter(text -> text.startsWith(start));
    }

    @Test
    void aSendJoinsTheTransactionAndIsConfirmedBeforeItsCommit() {
        TransactionTemplate transactions = app.bean(TransactionTemplate.class);
        for (boolean commits : List.of(false, true)) {
            transactions.executeWithoutResult(status -> {
                CorrelationData correlation = new CorrelationData();
                rabbit.convertAndSend("", "seen", "commits: " + commits, correlation);
                assertThat(correlation.getFuture()).isCompletedWithValueMatching(CorrelationData.Confirm::ack);
                if (!commits) {
                    status.setRollbackOnly();
                }
            });
        }
        eventually(() -> assertThat(seen("commits")).containsExactly("commits: true"));
    }

    @Test
    void aRequestThatWaitsForItsReplyDoesNotWaitForTheCommit() {
        var replies = new SimpleMessageListenerContainer(rabbit.getConnectionFactory());
        replies.setQueueNames("replies");
        var requests = new org.springframework.amqp.rabbit.AsyncRabbitTemplate(rabbit, replies);
        requests.start();
        rig.own(requests::stop);

        Object answer = app.bean(TransactionTemplate.class)
                .execute(status ->
                        requests.convertSendAndReceive("", "asked", "this").join());
        assertThat(answer).isEqualTo("answer to this");
    }

    @Test
    void inAReadOnlyTransactionItGoesAtOnce() {
        TransactionTemplate readOnly =
                new TransactionTemplate(app.bean(TransactionTemplate.class).getTransactionManager());
        readOnly.setReadOnly(true);
        readOnly.executeWithoutResult(status -> {
            rabbit.convertAndSend("seen", "read-only");
            eventually(() -> assertThat(seen("read-only")).hasSize(1));
        });
    }

    @Test
    void aNackOrAnExceptionAfterTheAckRollsTheRunBack() {
        rabbit.convertAndSend("acks", "a");
        journal.await("acks", "a", "a", "a");
        awaitBooked("acks", "a");
        eventually(() -> assertThat(seen("of run")).containsExactly("of run 3"));
    }

    @Test
    void eachOfTheApplicationsOwnTriesHasItsTransactionAndWhatItsRecovererSendsStays() {
        rabbit.convertAndSend("retried", "twice");
        rabbit.convertAndSend("retried", "always");
        awaitBooked("errors", "always");
        awaitBooked("retried", "twice");
        journal.await("retried", "twice", "twice", "twice", "always", "always", "always");
    }

    @Test
    void anImmediateAcknowledgementCommits() {
        rabbit.convertAndSend("immediate", "a");
        awaitBooked("immediate", "a");
    }

    @Test
    void allFragmentsOfOneMessageRun() {
        var batching = new BatchingRabbitTemplate(
                rabbit.getConnectionFactory(),
                new SimpleBatchingStrategy(2, 1000, 60_000),
                new org.springframework.scheduling.concurrent.SimpleAsyncTaskScheduler());
        Stream.of("a", "b")
                .forEach(text -> batching.convertAndSend(
                        "fragments",
                        (Object) text,
                        message -> MessageBuilder.fromMessage(message)
                                .setMessageId("one")
                                .build()));
        awaitBooked("fragments", "a", "b");
    }

    @Test
    void aListenerThatTheDefaultDoesNotFitRunsWithoutItAndIsNamed() {
        rabbit.convertAndSend("reading", "a");
        journal.await("reading", "a");
        assertThat(Service.log()).contains("reading is not transactional: The listener");
    }

    @Test
    void whatIsPurgedFromItsClassicQueueIsMissedAndBookedOnceAfterTheReplay() {
        app.post("/waybill/api/queues/purged/pause").is(200);
        app.awaitValue("/waybill/api/queues?queue=purged", "/items/0/consumers", "0");
        app.bean(TransactionTemplate.class)
                .executeWithoutResult(
                        status -> Stream.of("a", "b").forEach(text -> rabbit.convertAndSend("purged", text)));
        eventually(() -> assertThat(rig.amqp().depth("purged")).isEqualTo(2));
        rig.amqp().run(channel -> channel.queuePurge("purged"));
        app.post("/waybill/api/queues/purged/resume").is(200);

        app.awaitAnswer(
                "/waybill/api/dead-letters?code=missing",
                page -> assertThat(page.each("/items", "/queue")).containsExactly("purged", "purged"));
        app.post("/waybill/api/replays", "{\"source\": \"dead-letters\", \"code\": \"missing\"}")
                .is(202);

        awaitBooked("purged", "a", "b");
    }
}
