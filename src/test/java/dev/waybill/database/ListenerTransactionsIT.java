package dev.waybill.database;

import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.client.OutgoingMessage;
import dev.waybill.client.WaybillTemplate;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** A listener's own {@code @Transactional}, and what its queue takes of the application's pool. */
@Tag("long")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ListenerTransactionsIT {

    @EnableAutoConfiguration
    static class Bank {

        final AtomicInteger running = new AtomicInteger();
        final AtomicInteger mostRunning = new AtomicInteger();
        private final JdbcTemplate jdbc;

        Bank(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        public int mostRunningSince() {
            return mostRunning.getAndSet(0);
        }

        @RabbitListener(queues = "isolated")
        @Transactional(isolation = Isolation.REPEATABLE_READ)
        public void readAndAdd(String account) {
            int balance = jdbc.queryForObject(
                    "select balance from account, pg_sleep(0.02) where name = ?", Integer.class, account);
            jdbc.update("update account set balance = ? where name = ?", balance + 1, account);
        }

        @RabbitListener(queues = "ruled")
        @Transactional(noRollbackFor = AmqpRejectAndDontRequeueException.class, timeout = 1)
        public void addAndFail(String account) throws IOException {
            jdbc.update("update account set balance = balance + 1 where name = ?", account);
            switch (account) {
                case "checked" -> throw new IOException("no rule names this");
                case "slow" -> jdbc.execute("select pg_sleep(3)");
                default -> throw new AmqpRejectAndDontRequeueException("a rule names this");
            }
        }

        @RabbitListener(queues = "locked")
        public void addInWaybillsTransaction(String account) {
            add(account);
        }

        /** As when the driver's one timer thread is held up by another database. */
        @RabbitListener(queues = "untimed")
        public void addWithNoTimeoutOfTheDrivers(String account) {
            jdbc.update("update account set balance = balance + 1 where name = ?", statement -> {
                statement.setQueryTimeout(0);
                statement.setString(1, account);
            });
        }

        @RabbitListener(queues = "own")
        @Transactional(isolation = Isolation.READ_COMMITTED)
        public void addInItsOwnTransaction(String account) {
            add(account);
        }

        @RabbitListener(queues = "bare")
        public void addInNoTransaction(String account) {
            add(account);
        }

        private void add(String account) {
            mostRunning.accumulateAndGet(running.incrementAndGet(), Math::max);
            try {
                jdbc.update("update account set balance = balance + 1 where name = ?", account);
            } finally {
                running.decrementAndGet();
            }
        }
    }

    @EnableAutoConfiguration
    static class Leaving {

        @RabbitListener(queues = "work")
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public void handle(String any) {}
    }

    private static final String ONE_ATTEMPT = "requeues: 0, retry-delays: []";

    @AutoClose
    private final Rig rig = new Rig();

    private JdbcTemplate sql;
    private Service app;

    @BeforeAll
    void start() {
        String url = Databases.postgresql(rig.name());
        sql = new JdbcTemplate(new DriverManagerDataSource(url));
        sql.execute("create table account (name text primary key, balance int default 0)");

        String transactional = "transactional: true, " + ONE_ATTEMPT;
        String brief = "handler-timeout: 1s, " + ONE_ATTEMPT;
        rig.set("spring.datasource.url", url)
                .set("spring.autoconfigure.exclude", LedgerRig.JPA)
                .set("springdoc.api-docs.enabled", false);
        app = rig.application(
                Bank.class,
                Rig.queues(
                                Rig.queue("isolated", "transactional: true, requeues: 5"),
                                Rig.queue("ruled", transactional),
                                Rig.queue("locked", "transactional: true", brief),
                                Rig.queue("untimed", "transactional: true", brief),
                                Rig.queue("own", brief),
                                Rig.queue("bare", brief))
                        + "database: {enabled: true, initialize-schema: always}\nweb: {enabled: true}\nsecurity: {allow-anonymous: true}");
    }

    @Test
    void itsIsolationHolds() {
        List<String> ids = send("isolated", "isolated", 20);

        ids.forEach(id -> app.awaitValue("/waybill/api/messages/" + id, "/deliveries/0/state", "handled"));

        assertThat(balance("isolated")).isEqualTo(20);
    }

    @ParameterizedTest
    @CsvSource({"rejected, 1", "checked, 0", "slow, 0"})
    void itsRollbackRulesAndItsTimeoutHoldAndAReplayRunsItAgain(String account, int kept) {
        String waybill = "/waybill/api/messages/" + send("ruled", account, 1).get(0);

        Answer ended = app.awaitAnswer(
                waybill,
                answer -> assertThat(answer.at("/deliveries/0/deadLetterKey") + answer.at("/deliveries/0/state"))
                        .matches(".+dead|handled"));
        assertThat(balance(account)).isEqualTo(kept);

        app.post("/waybill/api/dead-letters/" + ended.at("/deliveries/0/deadLetterKey") + "/replay")
                .is(202);
        app.awaitAnswer(
                waybill,
                answer -> assertThat(answer.each("/timeline", "/event")).endsWith("replayed", "dead"));
        assertThat(balance(account)).isEqualTo(2 * kept);
    }

    @ParameterizedTest
    @CsvSource({"locked, true", "untimed, true", "own, true", "bare, false"})
    void aLockedRowTakesNoMoreConnectionsThanTheQueuesConcurrency(String queue, boolean statementsEnd) {
        sql.update("insert into account (name) values (?)", queue);
        app.bean(Bank.class).mostRunningSince();
        new TransactionTemplate(new DataSourceTransactionManager(sql.getDataSource())).executeWithoutResult(locker -> {
            sql.update("update account set balance = 100 where name = ?", queue);
            CompletableFuture.runAsync(() -> send(queue, queue, 12)).join();

            eventually(() -> assertThat(deadLetters(queue)).isGreaterThanOrEqualTo(4));
            steadily(
                    ofSeconds(2),
                    () -> assertThat(app.bean(Bank.class).mostRunningSince()).isLessThanOrEqualTo(4));
            if (statementsEnd) {
                eventually(() -> assertThat(deadLetters(queue)).isEqualTo(12));
                eventually(() -> assertThat(
                                sql.queryForList(
                                        "select 1 from pg_locks where not granted and pg_backend_pid() = any(pg_blocking_pids(pid))"))
                        .isEmpty());
            }
        });
        eventually(() -> assertThat(balance(queue)).isEqualTo(statementsEnd ? 100 : 112));
    }

    @Test
    void oneThatWouldLeaveWaybillsTransactionStopsTheStart() {
        assertThatThrownBy(() ->
                        rig.application(Leaving.class, Rig.work("transactional: true") + "database: {enabled: true}"))
                .hasStackTraceContaining("has a propagation that leaves");
    }

    private List<String> send(String queue, String account, int count) {
        sql.update(
                "insert into account (name) select ? where not exists (select from account where name = ?)",
                account,
                account);
        return app.bean(WaybillTemplate.class)
                .sendAll(Collections.nCopies(
                        count, OutgoingMessage.of(queue + ".a", account).withContentType("text/plain")));
    }

    private int balance(String account) {
        return sql.queryForObject("select balance from account where name = ?", Integer.class, account);
    }

    private int deadLetters(String queue) {
        return app.get("/waybill/api/dead-letters?queue=" + queue)
                .json()
                .path("items")
                .size();
    }
}
