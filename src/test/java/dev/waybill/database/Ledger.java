package dev.waybill.database;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.client.OutgoingMessage;
import dev.waybill.client.WaybillTemplate;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.messaging.handler.annotation.Header;

/** An application whose transactional listener books each message, by JPA or by JDBC, and then does what it says. */
@EnableAutoConfiguration(
        excludeName = {
            "org.springframework.boot.security.autoconfigure.web.servlet.ServletWebSecurityAutoConfiguration",
            "org.springframework.boot.security.autoconfigure.actuate.web.servlet.ManagementWebSecurityAutoConfiguration"
        })
class Ledger {

    @Entity(name = "booking")
    static class Booking {
        @Id
        String id = UUID.randomUUID().toString();

        String message;
    }

    /** The id of each run that has started. */
    final List<String> runs = new CopyOnWriteArrayList<>();

    /** The traceparent of each message. */
    final Map<String, String> traces = new ConcurrentHashMap<>();

    volatile Runnable whileHeld = () -> {};

    private final JdbcTemplate jdbc;
    private final ObjectProvider<EntityManager> jpa;
    private final WaybillTemplate waybill;

    Ledger(JdbcTemplate jdbc, ObjectProvider<EntityManager> jpa, WaybillTemplate waybill) {
        this.jdbc = jdbc;
        this.jpa = jpa;
        this.waybill = waybill;
    }

    void book(String message) {
        Booking booking = new Booking();
        booking.message = message;
        if (jpa.getIfAvailable() != null) {
            jpa.getObject().persist(booking);
        } else {
            jdbc.update("insert into booking (id, message) values (?, ?)", booking.id, message);
        }
    }

    @RabbitListener(queues = "work")
    void handle(
            String act,
            @Header(name = AmqpHeaders.MESSAGE_ID, required = false) String given,
            @Header(name = "traceparent", defaultValue = "") String trace) {
        String id = String.valueOf(given);
        runs.add(id);
        traces.put(id, trace);
        book(id);
        if (act.contains("send")) {
            waybill.send(OutgoingMessage.of("work.next", "ok").withId(id + "-next-" + Collections.frequency(runs, id)));
        }
        if (act.contains("hold")) {
            whileHeld.run();
        }
        boolean first = Collections.frequency(runs, id) == 1;
        if (first && act.contains("fail")) {
            throw new IllegalStateException("the first attempt fails");
        }
        if (first && act.contains("swallow")) {
            assertThatThrownBy(() -> jdbc.execute("select * from no_such_table"))
                    .isInstanceOf(DataAccessException.class);
        }
    }
}
