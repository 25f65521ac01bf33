package dev.waybill.console;

import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import dev.waybill.rig.Amqp;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the console does under an operator's hands, on one service whose queues each test has to itself. */
@Tag("browser")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ConsoleCuresIT {
    private static final List<String> FAILING =
            List.of("twice", "shown", "bulk", "paged", "again", "away", "eu/orders");

    @AutoClose
    private final Rig rig = new Rig();

    @AutoClose
    private final Tab tab = new Tab();

    private final Page page = tab.page;
    private final Receiver receiver = rig.receiver();
    private Service service;

    @BeforeAll
    void start() {
        receiver.behave((call, exchange) -> {
            String body = UTF_8.decode(call.body().duplicate()).toString();
            exchange.sendResponseHeaders(body.contains("good") ? 200 : body.contains("away") ? 503 : 500, 0);
            exchange.getResponseBody()
                    .write(body.substring(0, Math.min(body.length(), 600)).getBytes(UTF_8));
        });
        Stream<String> hooked =
                FAILING.stream().map(name -> Rig.queue(name, "requeues: 0, retry-delays: []", receiver.setting()));
        Stream<String> others =
                Stream.of(Rig.queue("work", "requeues: 0, retry-delays: [], ordered: true"), Rig.queue("plain"));
        service = rig.listening()
                .start(Rig.queues(Stream.concat(hooked, others).toArray(String[]::new)) + "payload-retention: 1h");
    }

    @AfterEach
    void theBrowserShowedNoError() {
        page.navigate("about:blank");
        tab.errors.removeIf(error -> error.contains("Failed to load resource"));
        assertThat(tab.errors).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {120, 350})
    void aDoubleClickIsOneAction(int millisBetween) {
        String key = "twice." + millisBetween;
        service.publishAll(Api.ids("twice" + millisBetween, 4), key, "1");
        tab.open(service, "/#/dead-letters?routingKey=" + key);
        tab.awaitText("4 dead letters");
        String first = page.locator("td[data-label=Message]").first().innerText();

        doubleClick(tab.button("Replay").first(), millisBetween);
        tab.link("Follow it").click();
        tab.awaitText(first, "replayed in queue twice");
        tab.open(service, "/#/queues");
        doubleClick(row("twice").getByText("Pause"), millisBetween);

        steadily(
                ofSeconds(1),
                () -> assertThat(receiver.calls())
                        .filteredOn(call -> key.equals(call.header("waybill-routing-key")))
                        .hasSizeLessThan(6));
        assertThat(service.get("/api/queues?queue=twice").at("/items/0/paused")).isEqualTo("true");
        service.post("/api/queues/twice/resume").is(200);
    }

    @Test
    void aPublishThatIsTriedAgainIsOneMessageAndAKnownIdSaysSo() {
        tab.open(service, "/#/publish");
        page.getByLabel("Routing key").fill(" plain.retried ");
        page.getByLabel("Correlation id").fill("retried");
        page.route(
                "**/api/messages",
                route -> {
                    route.fetch();
                    route.fulfill(new Route.FulfillOptions().setStatus(503));
                },
                new Page.RouteOptions().setTimes(1));
        tab.button("Publish").press("Enter");
        tab.awaitText("HTTP 503");
        tab.button("Publish").click();
        tab.awaitText("confirmed in the outbox");

        Answer sent = service.get("/api/messages?correlationId=retried");
        assertThat(sent.each("/items", "/routingKey")).containsExactly("plain.retried");
        tab.link("Publish").click();
        page.getByLabel("Routing key").fill("plain.retried");
        page.getByLabel("Id (optional)", new Page.GetByLabelOptions().setExact(true))
                .fill(sent.at("/items/0/id"));
        tab.button("Publish").press("Enter");
        tab.sees("Nothing new was sent", "Publish a test message");
    }

    @Test
    void anyPayloadHasAPreviewAndAFittingDownload() {
        @SuppressWarnings("ArrayRecordComponent") // never compared
        record Case(String id, String type, byte[] body, String shown, String file) {}
        List<Case> cases = List.of(
                new Case("latin", "text/plain", "Grüße".getBytes(ISO_8859_1), "Grüße", "latin.txt"),
                new Case(
                        "declared",
                        "text/csv;charset=UTF-16",
                        "a;ü".getBytes(StandardCharsets.UTF_16),
                        "a;ü",
                        "declared.csv"),
                new Case("replaced", "text/html", "a\uFFFDb".getBytes(UTF_8), "a\uFFFDb", "replaced.txt"),
                new Case("picture", "image/png", new byte[] {-119, 'P', 'N', 'G', 0}, "89 50 4e 47 00", "picture.png"),
                new Case(
                        "long",
                        Api.JSON,
                        ("{\"a\":[1.10,\"" + "é".repeat(40_000) + "\"]}").getBytes(UTF_8),
                        "{\n  \"a\": [\n    1.10,",
                        "long.json"));
        for (Case each : cases) {
            rig.amqp()
                    .publish(
                            "shown.a",
                            Amqp.withId(each.id())
                                    .builder()
                                    .contentType(each.type())
                                    .headers(Map.of("n", 1234567890123456789L))
                                    .build(),
                            each.body());
            String key = service.awaitAnswer(
                            "/api/dead-letters?id=" + each.id(),
                            found -> assertThat(found.at("/items/0/key")).isNotEmpty())
                    .at("/items/0/key");

            tab.open(service, "/#/dead-letter?key=" + key);

            tab.awaitText(each.shown(), "1234567890123456789", "HTTP 500");
            assertThat(page.waitForDownload(() -> page.getByText("Download ").press("Enter"))
                            .suggestedFilename())
                    .isEqualTo(each.file());
        }
        tab.sees("cut after 65,536 bytes", "…");
        tab.button("Replay").click();
        tab.sees("replayed in queue shown");
    }

    @Test
    void aBlockedKeyLeadsToATraceAndAMendedCopyFreesIt() {
        String message = "{\"id\": \"%s\", \"routingKey\": \"work.a\", \"orderingKey\": \"order 17\", \"payload\": %s}";
        service.publish(message.formatted("first", ScriptedListener.FAIL)).is(202);
        service.publish(message.formatted("second", ScriptedListener.OK)).is(202);
        tab.open(service, "/");
        tab.link("Show blocked keys").click();
        tab.sees("order 17", "Dead in work");
        tab.link("order 17").click();
        tab.sees("waiting in work", "an earlier message of its ordering key");
        page.goBack();
        tab.awaitText("Dead in work");
        tab.link("first").click();
        tab.sees("IllegalStateException: scripted failure\n\tat dev.waybill.rig.ScriptedListener.handle");

        tab.button("Mend…").click();
        page.locator("textarea[name=text]").fill("{broken");
        tab.answer("Show the changes");
        tab.sees("the payload is not JSON");
        page.locator("textarea[name=text]").fill(ScriptedListener.OK);
        page.locator("dialog .primary").click();
        tab.answer("Send the copy");

        tab.sees("Mended copy of", "handled in queue work");
        rig.effects().awaitHandled(List.of(service.waybill("first").at("/replacedBy"), "second"));
    }

    @Test
    void aQueueSaysWhatItHoldsAndWhyAndWhoseConsumerItHas() {
        service.publishAll(Api.ids("away", 100), "away.a", "\"away\"");
        rig.amqp().tap("plain");
        tab.open(service, "/#/queues");

        eventually(() -> assertThat(row("away").innerText())
                .contains("stopped", "its receiver, which is away")
                .containsPattern("\\s100\\s"));
        row("plain").getByText("Pause").click();
        tab.sees("Waybill cannot pause the consumer of plain");
        row("eu/orders").getByText("Pause").click();
        tab.awaitText("Paused eu/orders");
        assertThat(service.get("/api/queues")
                        .json()
                        .path("items")
                        .valueStream()
                        .filter(queue -> queue.path("paused").asBoolean())
                        .map(queue -> queue.path("name").asString()))
                .containsExactly("eu/orders");
        tab.find("away-99");
        tab.awaitText("in away, its");
    }

    @Test
    void aBulkReplayNamesItsCauseWarnsOfAnotherAndShowsHowItGoes() {
        for (int customer = 101; customer <= 130; customer++) {
            service.publish("customer" + customer, "bulk.a", "\"no customer " + customer + "\"");
        }
        service.publish("e1", "bulk.a", "\"E1001\"");
        service.publish("e5", "bulk.a", "\"E5003\"");
        service.awaitValue("/api/queues?queue=bulk", "/items/0/deadLetters", "32");
        tab.open(service, "/#/dead-letters?queue=bulk&until=2199-01-01T00:00:00Z");
        tab.awaitText("32 dead letters");
        assertThat(page.locator("td[data-label=Count]").allInnerTexts()).containsExactly("30", "1", "1");

        tab.button("Replay group").first().click();
        tab.sees("Replay 30 dead letters?");
        assertThat(page.locator("dialog").innerText()).contains("Cause", "no customer *", "Until", "UTC");
        page.getByLabel("Messages a second").fill("1");
        tab.answer("Replay");
        tab.sees("left, at", "failed again");
        page.goBack();
        tab.button("Discard all").press("Enter");
        tab.awaitText("is still running");
        page.goForward();

        eventually(() -> assertThat(page.locator("dialog").count()).isZero());
        tab.button("Cancel").press("Enter");
        tab.awaitText("not reached");
    }

    @Test
    void confirmedMessagesAreShownAndSentAgain() {
        service.publishAll(Api.ids("kept", 3), "again.a", "\"good\"");
        service.awaitDelivery("kept-2", "handled");
        tab.open(service, "/#/confirmed?routingKey=again.a");
        tab.link("kept-1").click();
        tab.sees("\"good\"");
        tab.link("Back to the list").click();

        tab.button("Send again…").click();
        page.locator("dialog select").selectOption("again");
        tab.answer("Count them");
        tab.sees("Send 3 confirmed messages?", "To the queue");
        tab.answer("Send");

        eventually(() -> assertThat(receiver.callsOf("kept-1")).hasSize(2));
    }

    @Test
    void aListKeepsItsPlaceAndAMinuteIsFoundInUtc() {
        service.publishAll(Api.ids("paged", 60), "paged.a", "1");
        String died = service.awaitAnswer(
                        "/api/dead-letters?queue=paged&limit=100",
                        found -> assertThat(found.each("/items", "/id")).hasSize(60))
                .at("/items/0/deadAt");
        tab.open(service, "/#/dead-letters?queue=paged");
        tab.link("Next page").click();
        tab.awaitText("Rows 26 to 50", "60 dead letters");
        Locator last = page.locator("td[data-label=Message] a").last();
        last.scrollIntoViewIfNeeded();
        Object place = page.evaluate("scrollY");
        assertThat(((Number) place).intValue()).isPositive();

        last.click();
        tab.awaitText("The last failure");
        page.goBack();

        tab.awaitText("Rows 26 to 50");
        assertThat(page.evaluate("scrollY")).isEqualTo(place);
        tab.link("Previous page").click();
        tab.awaitText("Rows 1 to 25", "must match exactly");
        page.getByLabel("Since (UTC)").fill(died.substring(0, 16));
        page.getByLabel("Until (UTC)").fill(died.substring(0, 16));
        tab.button("Filter").click();
        page.waitForURL(address -> address.contains("until"));
        tab.awaitText("Oldest first");
    }

    @Test
    void aWaitingMessageSaysForWhatByTheServersClockAndAnOddIdGetsWords() {
        String due = service.publish("{\"id\": \"later\", \"routingKey\": \" odd\", \"delay\": \"3h\", \"payload\": 1}")
                .at("/nextAttemptAt");
        tab.open(service, "/#/scheduled");
        page.evaluate("{ const real = Date.now; Date.now = () => real() + 86400000; }");

        tab.link("later").click();

        tab.sees("its time", "in 3 h, " + due.substring(0, 19).replace('T', ' ') + " UTC", "\" odd\"");
        for (String id : List.of("a%2Fb", "..", "%25", "")) {
            tab.open(service, "/#/message?id=" + id);
            tab.awaitText("No message can have that id");
        }
    }

    private Locator row(String queue) {
        return page.locator(
                "tr",
                new Page.LocatorOptions()
                        .setHas(page.locator("td[data-label=Queue]")
                                .getByText(queue, new Locator.GetByTextOptions().setExact(true))));
    }

    /** The pointer stays where it is. Both events are made at once, so that a busy machine cannot stretch the time between them. */
    private void doubleClick(Locator button, int millisBetween) {
        button.evaluate("""
                (button, pause) => new Promise(done => {
                  button.scrollIntoView();
                  const { x, y } = button.getBoundingClientRect();
                  const at = { clientX: x + 5, clientY: y + 5, bubbles: true, cancelable: true, detail: 1 };
                  const [first, second] = [new MouseEvent('click', at), new MouseEvent('click', at)];
                  button.dispatchEvent(first);
                  setTimeout(() => done(document.elementFromPoint(at.clientX, at.clientY).dispatchEvent(second)), pause);
                })""", millisBetween);
    }
}
