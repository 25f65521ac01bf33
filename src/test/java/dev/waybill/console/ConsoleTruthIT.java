package dev.waybill.console;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.FilePayload;
import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.rig.Amqp;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.servers.TcpProxy;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The console says what is so, and its actions do what they have said. Each test has its own queues of one service. */
@Tag("browser")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ConsoleTruthIT {
    private static final String SETTINGS = """
        payload-retention: 1h
        security:
          tokens:
            - {name: on-call, token: o-secret, role: operator}
            - {name: sender, token: x-secret, role: operator, exchanges: [waybill], id-prefix: x-}
            - {name: reader, token: q-secret, role: operator, queues: [quiet]}
        """;

    @AutoClose
    private final Rig rig = new Rig();

    @AutoClose
    private final Tab tab = new Tab();

    private final Page page = tab.page;
    private final Receiver receiver = rig.receiver();
    private final TcpProxy broker = rig.brokerProxy();
    private Api service;

    @BeforeAll
    void start() {
        receiver.behave((call, exchange) -> {
            String body = ISO_8859_1.decode(call.body().duplicate()).toString();
            boolean good = body.contains("good")
                    || (body.contains("once") && receiver.callsOf(call.id()).size() == 1);
            exchange.sendResponseHeaders(good ? 200 : 500, 0);
            exchange.getResponseBody()
                    .write(body.substring(0, Math.min(body.length(), 450)).getBytes(ISO_8859_1));
        });
        Stream<String> queues = Stream.of("edit", "again", "slow", "foreign", "found", "keyed", "small", "quiet")
                .map(name -> Rig.queue(
                        name, "requeues: 0, retry-delays: [], ordered: " + name.equals("keyed"), receiver.setting()));
        service = rig.startUnready(Rig.queues(queues.toArray(String[]::new)) + SETTINGS)
                .with("Authorization", "Bearer o-secret");
        service.awaitTopology();
    }

    @AfterEach
    void theBrowserShowedNoError() {
        page.evaluate("sessionStorage.clear()");
        page.navigate("about:blank");
        page.unrouteAll();
        page.setViewportSize(1280, 720);
        tab.errors.removeIf(error -> error.contains("Failed to load resource"));
        assertThat(tab.errors).isEmpty();
    }

    @Test
    @SuppressWarnings("JavaUtilDate")
    void theReceiverGetsAMendedCopyThatDiffersOnlyInTheEditedWord() {
        record Case(String id, String type, String encoding, String text, Charset charset) {}
        signIn("o-secret", "/");
        for (Case each : List.of(
                new Case("csv", "text/csv", null, "id,word\r\n1,WRONG\r\n", UTF_8),
                new Case("marked", "text/csv", null, "\uFEFF\nü;WRONG\rb\r\n", StandardCharsets.UTF_16LE),
                new Case(
                        "xml",
                        "application/xml",
                        null,
                        "<?xml version='1.0' encoding='ISO-8859-1'?>\n<a>Grüße WRONG</a>",
                        ISO_8859_1),
                new Case("json", Api.JSON, "UTF-8", "{\n\t\"a\" : 1.10,\n\t\"b\": \"\\u00e9 WRONG\"\n}\n", UTF_8))) {
            BasicProperties properties = Amqp.withId(each.id())
                    .builder()
                    .contentType(each.type())
                    .contentEncoding(each.encoding())
                    .timestamp(new Date(1000))
                    .headers(Map.of("big", 1e10, "tenant", "a"))
                    .build();
            openMend(properties, each.text().getBytes(each.charset()));
            edit(0, "WRONG", "RIGHT");
            edit(1, "\"a\"", "\"b\"");
            String copy = sendTheCopy("WRONGRIGHT", "header tenant");

            eventually(() -> assertThat(receiver.callsOf(copy))
                    .extracting(Receiver.Call::body)
                    .containsExactly(ByteBuffer.wrap(
                            each.text().replace("WRONG", "RIGHT").getBytes(each.charset()))));
            Answer arrived = service.get("/api/dead-letters/" + service.awaitDeadLetter("id=" + copy));
            assertThat(Stream.of("/contentType", "/contentEncoding", "/timestamp")
                            .map(name -> arrived.at("/properties" + name)))
                    .containsExactly(
                            each.type(), each.encoding() == null ? "" : each.encoding(), "1970-01-01T00:00:01Z");
            assertThat(arrived.text()).contains("\"big\":1.0E10", "\"tenant\":\"b\"");
        }
    }

    @Test
    void anyPayloadCanBeMendedOrSaysWhyNot() throws IOException {
        signIn("o-secret", "/");
        openMend(Amqp.withId("untyped").builder().contentType(null).build(), "plain WRONG".getBytes(UTF_8));
        edit(0, "WRONG", "good");
        service.awaitDelivery(sendTheCopy(), "handled");

        openMend(Amqp.withId("large"), ("[\"" + "x".repeat(70_000) + "\", \"WRONG\"]").getBytes(UTF_8));
        edit(0, "WRONG", "good");
        service.awaitDelivery(sendTheCopy("WRONGgood"), "handled");

        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
            out.write("\"WRONG\"".getBytes(UTF_8));
        }
        openMend(Amqp.withId("packed").builder().contentEncoding("gzip").build(), packed.toByteArray());
        page.locator("[type=file]").setInputFiles(new FilePayload("plain.json", Api.JSON, "1".getBytes(UTF_8)));
        tab.answer("Show the changes");
        tab.sees("is not compressed like that");
        page.locator("[type=file]").setInputFiles(new FilePayload[0]);
        edit(0, "WRONG", "RIGHT");
        sendTheCopy("WRONGRIGHT");

        openMend(Amqp.withId("binary"), new byte[] {0, 1});
        tab.sees("No editor", "it is binary");
    }

    @Test
    void sendingAgainHasNoDefaultQueueCountsWhatItLeavesOutAndShowsWhatFails() {
        service.publishAll(ids("fine", 4), "again.a", "\"good\"");
        service.publishAll(ids("fickle", 2), "again.a", "\"once\"");
        service.publish("dead", "again.a", "1");
        service.awaitDeadLetter("id=dead");
        Stream.concat(ids("fine", 4).stream(), ids("fickle", 2).stream())
                .forEach(id -> service.awaitDelivery(id, "handled"));
        service.awaitOutbox(0, 0);
        signIn("o-secret", "/#/confirmed?routingKey=again.a");

        tab.button("Send again…").click();
        assertThat(page.locator("dialog select").inputValue()).isEmpty();
        page.locator("dialog select").selectOption("quiet");
        tab.answer("Count them");
        tab.sees("There is nothing to send. Left out: 7 not matched by its bindings.");
        page.locator("dialog select").selectOption("again");
        page.locator("dialog .primary").click();
        tab.sees("Send 6 confirmed messages?", "Left out: 1 dead in that queue.");
        tab.answer("Send");

        tab.sees("6 of 6", "4 handled", "2 failed again");
        tab.link("2 failed again").click();
        tab.awaitText("2 dead letters, by cause");
        tab.find("fickle-0");
        tab.sees("dead in again", "sent again in queue again");
    }

    @Test
    void anActionThatIsUnderWayCannotBeCancelledAndItsOutcomeShowsOnAnyPage() {
        service.publish("slow", "slow.a", "1");
        signIn("o-secret", "/#/dead-letter?key=" + service.awaitDeadLetter("id=slow"));
        List<Route> held = new ArrayList<>();
        page.route("**/api/dead-letters/*", route -> {
            if (route.request().method().equals("DELETE")) {
                held.add(route);
            } else {
                route.resume();
            }
        });
        tab.button("Discard").click();
        tab.answer("Discard");

        assertThat(tab.button("Cancel").isDisabled()).isTrue();
        page.keyboard().press("Escape");
        page.keyboard().press("Escape");
        tab.sees("Discard this message?", "Working…");
        page.evaluate("location.hash = '#/queues'");
        tab.awaitText("Retrying");
        held.get(0).resume();

        tab.awaitText("Discarded slow.");
    }

    @Test
    void anotherPublishersLetterSaysWhatHasHappenedToIt() {
        rig.amqp().publish("foreign.a", "theirs", "1");
        signIn("o-secret", "/#/dead-letter?key=" + service.awaitDeadLetter("id=theirs"));
        tab.button("Discard").click();
        tab.answer("Discard");
        tab.sees("discarded in queue foreign");
        assertThat(page.locator("main").innerText()).doesNotContain("replay");

        rig.amqp().publish("foreign.none", (String) null, "2");
        String key = service.awaitDeadLetter("routingKey=foreign.none");
        tab.open(service, "/#/dead-letters?routingKey=foreign.none");
        tab.button("Replay").press("Enter");
        tab.awaitText("Follow it");
        page.keyboard().press("Tab");
        page.keyboard().press("Enter");

        tab.sees("A message with no id", "replayed in queue foreign", "dead in queue foreign");
        assertThat(page.url()).endsWith(key);
    }

    @Test
    void aSearchListsItsHitsAndSaysWhatItHasSearched() {
        for (String id : List.of("z-first", "a-second")) {
            service.publish(
                            "{\"id\": \"%s\", \"routingKey\": \"found.a\", \"orderingKey\": \"cart 5\", \"payload\": \"good\"}"
                                    .formatted(id))
                    .is(202);
            service.awaitDelivery(id, "handled");
        }
        rig.amqp()
                .publish(
                        "found.a",
                        Amqp.withId("spaced ")
                                .builder()
                                .correlationId("their-own")
                                .build(),
                        new byte[1]);
        service.awaitDeadLetter("queue=found");
        signIn("o-secret", "/");

        tab.find("cart 5");
        tab.sees("in the order of acceptance");
        assertThat(page.locator("td[data-label=Message]").allInnerTexts()).containsExactly("z-first", "a-second");
        tab.find("spaced ");
        tab.sees("Dead letters with this id");
        assertThat(page.locator("main").innerText()).doesNotContain("No message", "Nothing");
        tab.find("their-own");
        tab.sees("Nothing was found for their-own", "Not searched", "Other publishers’ correlation ids");
    }

    @Test
    void anotherPublishersBlockedKeyShowsItsLineAndItsCount() {
        ids("theirs", 4)
                .forEach(id -> rig.amqp()
                        .publish(
                                "keyed.a",
                                Amqp.withId(id)
                                        .builder()
                                        .headers(Map.of("waybill-ordering-key", "their key"))
                                        .build(),
                                new byte[1]));
        service.awaitValue("/api/blocked-keys", "/items/0/waiting", "3");
        signIn("o-secret", "/");
        tab.sees("3 waiting");

        tab.link("Show blocked keys").click();
        tab.link("their key").click();

        tab.sees("4 messages of this ordering key in keyed, from the exchange waybill", "Dead, and blocks the others");
        assertThat(page.locator("td[data-label=Message]").allInnerTexts()).isEqualTo(ids("theirs", 4));
    }

    @Test
    void aLimitedTokenIsToldWhatItDoesNotSeeAndOfAnOutage() {
        Api sender = new Api(service.port(), "Authorization", "Bearer x-secret");
        sender.publish("x-dies", "small.team", "1");
        service.awaitDeadLetter("id=x-dies");
        signIn("x-secret", "/");
        for (String view : List.of("message?id=x-dies", "queues", "dead-letters")) {
            tab.open(service, "/#/" + view);
            tab.sees("This token sees no queues.");
            assertThat(page.locator("main").innerText()).doesNotContain("No consumer", "No queue", "There are no");
        }
        sender.awaitValue("/api/messages/x-dies", "/waitingFor", "not known, since this token sees no queues");
        tab.link("Overview").click();
        broker.refuse();
        try {
            tab.sees("RabbitMQ cannot be reached");
        } finally {
            broker.heal();
            service.awaitTopology();
        }
    }

    @Test
    void aTokenWithOnlyQueuesIsNotOfferedPublishAndTheKeyboardGoesOnAfterItsSignIn() {
        signIn("q-secret", "/");

        assertThat(page.locator("nav a").allInnerTexts()).contains("Queues").doesNotContain("Publish");
        assertThat(page.evaluate("document.activeElement.tagName")).isEqualTo("H1");
    }

    @Test
    void aMistypedFilterKeepsItsFormAndEscapeKeepsATypedMend() {
        signIn("o-secret", "/#/dead-letters?header=tenant");
        tab.sees("header must be a name, a colon and a value", "Filters");
        assertThat(page.locator("[name=header]").inputValue()).isEqualTo("tenant");

        service.publish("typed", "small.a", "\"WRONG\"");
        tab.open(service, "/#/dead-letter?key=" + service.awaitDeadLetter("id=typed"));
        tab.button("Mend…").click();
        edit(0, "WRONG", "good");
        page.keyboard().press("Escape");
        page.keyboard().press("Escape");
        sendTheCopy();
        tab.find("typed");
        tab.sees("replaced in small");
    }

    @Test
    void findingsOfOneKindShareABannerAndAPhoneHasRoomForThePageAndADialogsTitle() {
        Stream.of("edit", "slow", "foreign", "small")
                .forEach(queue ->
                        service.publish("long-" + queue, queue + ".long", "\"" + "a long cause ".repeat(40) + "\""));
        service.awaitAnswer(
                "/api/dead-letters?error=long+cause",
                found -> assertThat(found.each("/items", "/id")).hasSize(4));
        signIn("o-secret", "/");
        tab.awaitText("Show dead letters");
        assertThat(tab.link("Show dead letters").count()).isOne();

        page.setViewportSize(390, 560);
        tab.open(service, "/#/dead-letters?routingKey=small.long");
        assertThat(page.locator("header").boundingBox().height).isLessThan(100);
        tab.button("Replay group").click();
        tab.sees("Replay 1 dead letter?");
        assertThat(page.locator("dialog h2").boundingBox().y)
                .isGreaterThan(page.locator("dialog").boundingBox().y);
        tab.answer("Cancel");
        service.post("/api/discards", "{\"source\": \"dead-letters\", \"error\": \"long cause\"}")
                .is(202);
    }

    private void signIn(String token, String path) {
        tab.open(service, path);
        page.getByLabel("Token").fill(token);
        page.keyboard().press("Enter");
        tab.awaitText("Sign out");
    }

    private void openMend(BasicProperties properties, byte[] body) {
        rig.amqp().publish("edit.a", properties, body);
        tab.open(service, "/#/dead-letter?key=" + service.awaitDeadLetter("id=" + properties.getMessageId()));
        tab.awaitText(properties.getMessageId(), "The last failure");
        tab.button("Mend…").press("Enter");
    }

    /** In the dialog's first or second text area. */
    private void edit(int area, String word, String replacement) {
        var field = page.locator("dialog textarea").nth(area);
        field.evaluate(
                "(area, word) => { area.focus(); const at = area.value.indexOf(word); area.setSelectionRange(at, at + word.length); }",
                word);
        page.keyboard().insertText(replacement);
    }

    /** Returns the copy's id. */
    private String sendTheCopy(String... differences) {
        page.locator("dialog .primary").first().evaluate("button => button.form.requestSubmit()");
        tab.sees(Stream.concat(Stream.of("Send this copy?"), Stream.of(differences))
                .toArray(String[]::new));
        tab.answer("Send the copy");
        tab.awaitText("Sent a mended copy");
        return page.url().replaceFirst(".*id=", "");
    }
}
