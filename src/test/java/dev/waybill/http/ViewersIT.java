package dev.waybill.http;

import static dev.waybill.rig.Api.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Api;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A listener's or a receiver's error may quote the payload, which only an operator may see. */
class ViewersIT {

    private static final String SECRET = "card-secret";

    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void noOtherRoleReadsItOrFindsItByAFilter() {
        Receiver receiver = rig.receiver();
        receiver.behave((call, exchange) -> {
            exchange.sendResponseHeaders(422, 0);
            exchange.getResponseBody().write(("no such " + SECRET).getBytes(UTF_8));
        });
        Service service = rig.startUnready(Rig.work(receiver.setting()) + Rig.TOKENS);
        Api operator = service.with("Authorization", "Bearer o-secret");
        Api viewer = service.with("Authorization", "Bearer v-secret");
        Api publisher = service.with("Authorization", "Bearer p-secret");
        String message = message("a", "work.a", '"' + SECRET + '"');
        publisher.publish(message).is(202);
        String key = operator.awaitDeadLetters(1).get(0);
        operator.post("/api/discards", "{\"source\": \"parked\", \"error\": \"%s\"}".formatted(SECRET))
                .is(202);

        for (String route : List.of(
                "messages/a",
                "messages?id=a",
                "dead-letters",
                "dead-letters/" + key,
                "failures?source=dead-letters",
                "discards")) {
            assertThat(operator.get("/api/" + route).text()).contains(SECRET);
            assertThat(viewer.get("/api/" + route).is(200).text())
                    .contains("only for operators")
                    .doesNotContain(SECRET);
        }
        assertThat(List.of(publisher.waybill("a"), publisher.publish(message), viewer.get("/actuator/outbox/a")))
                .allSatisfy(answer ->
                        assertThat(answer.is(200).text()).contains("rejected").doesNotContain(SECRET));
        for (String search : List.of(
                "dead-letters?error=card-s",
                "messages?id=a&error=card-s",
                "failures?source=dead-letters&error=card-s")) {
            assertThat(operator.get("/api/" + search).json().path("items")).hasSize(1);
            assertThat(viewer.get("/api/" + search).json().path("items")).isEmpty();
        }
        assertThat(Service.log()).doesNotContain(SECRET);
    }
}
