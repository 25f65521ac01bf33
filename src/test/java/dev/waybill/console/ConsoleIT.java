package dev.waybill.console;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.ScriptedListener.FAIL;
import static dev.waybill.rig.ScriptedListener.REJECT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.ColorScheme;
import dev.waybill.rig.Api;
import dev.waybill.rig.Certificates;
import dev.waybill.rig.PrefixProxy;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The console, as the engineer on call uses it. */
@Tag("browser")
class ConsoleIT {
    private static final String SETTINGS = Rig.work("requeues: 0", "retry-delays: []");
    private static final String MARKUP = "<img src=x onerror=alert()><b id=injected>";

    @AutoClose
    private final Rig rig = new Rig().documented();

    @AutoClose
    private final Tab tab = new Tab();

    private final Page page = tab.page;

    @Test
    void theServiceSendsARowOfAnyProgramAndShowsOneThatItRefused() {
        String url = "jdbc:h2:mem:" + rig.name() + ";USER=sa";
        Service service =
                rig.listening().set("spring.datasource.url", url).start(SETTINGS + "database: {enabled: true}");
        JdbcTemplate sql = new JdbcTemplate(new DriverManagerDataSource(url));

        sql.update(
                "insert into waybill_outbox (message) values (?), (?)",
                "{\"" + MARKUP + "\": 1}",
                Api.message("row", "work.a", ScriptedListener.OK));

        service.awaitDelivery("row", "handled");
        tab.open(service, "/");
        tab.sees("The table waybill_outbox has 1 refused row", "Row 1", MARKUP + " is not a known field");
        assertThat(page.locator("#injected").count()).isZero();
        assertThat(service.get("/actuator/health").at("/components/database/details/refused rows"))
                .contains("1 refused row");
    }

    @Test
    void fromTheOverviewToACauseAndThroughItsReplayToHandled() {
        Service service = rig.listening().start(SETTINGS);
        service.publishAll(ids("order", 30), "work.a", FAIL);
        service.publish("hopeless", "work.a", REJECT);

        tab.open(service, "/");
        tab.sees("The queue work has 31 dead letters.", "31 in the last hour");
        tab.link("Show dead letters").click();
        tab.sees("31 dead letters, by cause");
        tab.link("failed: java.lang.IllegalStateException: scripted failure").click();
        tab.awaitText("30 dead letters, by cause");
        rig.effects().mend();
        tab.button("Replay group").press("Enter");
        tab.sees("Replay 30 dead letters?");
        tab.answer("Replay");
        tab.sees("done", "30 of 30");
        tab.find("order-7");
        tab.sees("dead in queue work", "replayed in queue work", "handled in queue work");
        rig.effects().awaitHandled(ids("order", 30));

        page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(ColorScheme.DARK));
        page.setViewportSize(390, 800);
        tab.link("Dead letters").click();
        tab.link("hopeless").click();
        tab.sees("never acceptable", "{\n  \"act\": \"reject\"\n}");
        tab.button("Discard").click();
        tab.answer("Cancel");
        service.awaitDeadLetters(1);
        tab.button("Discard").click();
        tab.answer("Discard");
        tab.awaitText("Discarded hopeless.", "discarded in queue work");
        tab.link("Queues").click();
        tab.button("Pause").click();
        tab.sees("paused");
        tab.link("Overview").click();
        tab.sees("The queue work is paused");

        service.close();
        tab.awaitText("This page is stale.", "The queue work is paused");
        page.navigate("about:blank");
        tab.errors.removeIf(error -> error.contains("net::ERR_"));
    }

    @Test
    void aPollJustAfterAClickDoesNotDrawTheNewViewWithTheOldData() {
        Service service = rig.start(SETTINGS);
        service.publish("order", "work.a", "1");
        tab.open(service, "/");
        tab.awaitText("The way of a message");

        for (String next : List.of("#/message?id=order", "#/queues", "#/replays", "#/dead-letters", "#/overview")) {
            // The browser tells of the new address only after this script.
            page.evaluate("""
                    next => new Promise(opened => {
                      addEventListener('hashchange', () => opened());
                      location.hash = next;
                      dispatchEvent(new Event('reload'));
                      dispatchEvent(new Event('redraw'));
                    })""", next);
            eventually(() -> assertThat(page.locator("main").innerText()).doesNotContain("Loading"));
        }

        assertThat(tab.errors).isEmpty();
    }

    @Test
    void eachRoleSeesOnlyWhatItMayDo() {
        Service service = rig.startUnready(SETTINGS + Rig.TOKENS);
        tab.open(service, "/");
        tab.sees("Sign in");
        assertThat(page.evaluate("document.activeElement.name")).isEqualTo("token");
        signIn("wrong");
        tab.awaitText("does not know that token");
        assertThat(tab.errors).singleElement().asString().contains("401");
        tab.errors.clear();

        signIn("p-secret");
        tab.sees("shop (publisher)", "Publish a test message");
        assertThat(page.locator("nav a").allInnerTexts()).containsExactly("Publish");
        page.getByLabel("Id (optional)", new Page.GetByLabelOptions().setExact(true))
                .fill("unroutable");
        page.getByLabel("Payload").fill("{\"private\": 12345678901234567890.10}");
        tab.button("Publish").click();
        tab.awaitText("parked in the outbox", "NO_ROUTE");

        tab.button("Sign out").click();
        signIn("v-secret");
        tab.awaitText("dashboard (viewer)", "Only an operator may read");
        assertThat(page.locator("nav a").allInnerTexts())
                .containsExactly(
                        "Overview",
                        "Scheduled",
                        "Pending",
                        "Parked",
                        "Confirmed",
                        "Dead letters",
                        "Blocked keys",
                        "Bulk actions",
                        "Queues");
        tab.link("Parked").click();
        tab.sees("1 parked message, by cause");
        assertThat(page.locator("main button:visible").count()).isZero();

        tab.button("Sign out").click();
        signIn("o-secret");
        tab.link("unroutable").click();
        tab.awaitText("on-call (operator)", "\"private\": 12345678901234567890.10");
        rig.amqp().bind("work", "");
        tab.button("Replay").click();
        tab.awaitText("confirmed in the outbox");
    }

    @Test
    void aTeamSeesAndMendsItsOwnPart() {
        Service service = rig.listening()
                .startUnready(
                        Rig.queues(Rig.queue("work", "requeues: 0", "retry-delays: []"), Rig.queue("foreign"))
                                + "security: {tokens: [{name: shop, token: s-secret, role: operator, exchanges: [waybill], queues: [work], id-prefix: shop-}]}");
        tab.open(service, "/#/publish");
        signIn("s-secret");
        page.getByLabel("Routing key").fill("work.a");
        page.getByLabel("Payload").fill(REJECT);
        tab.button("Publish").click();
        tab.awaitText("shop-console-", "dead in work");

        tab.link("Overview").click();
        tab.sees("The queue work has 1 dead letter.", "Its ids start with");
        tab.link("Show dead letters").click();
        tab.button("Discard group").click();
        tab.answer("Discard");
        tab.awaitText("1 of 1");
        for (String view : page.locator("nav a").allInnerTexts()) {
            tab.link(view).click();
            eventually(() -> assertThat(page.locator("main").innerText())
                    .startsWith(view)
                    .doesNotContain("Loading", "foreign"));
        }
    }

    @Test
    void markupStaysTextAndABinaryPayloadIsADownload() throws IOException {
        Receiver receiver = rig.receiver();
        receiver.behave((call, exchange) -> {
            exchange.sendResponseHeaders(500, 0);
            exchange.getResponseBody().write(("error" + MARKUP).getBytes(UTF_8));
        });
        Service service = rig.start(Rig.work("requeues: 0", "retry-delays: []", receiver.setting()));
        service.publish("""
                {"id": "markup", "routingKey": "work.%1$s", "contentType": "text/html", "payload": "payload%1$s", "headers": {"name%1$s": "value%1$s"}}""".formatted(MARKUP)).is(202);
        service.publish("{\"id\": \"binary\", \"routingKey\": \"work.a\", \"payloadBase64\": \"AP8=\"}")
                .is(202);

        tab.open(service, "/#/dead-letters");
        tab.awaitText("2 dead letters", "work." + MARKUP, "error" + MARKUP);
        tab.find("markup");
        tab.awaitText(Stream.of("work.", "error", "payload", "name", "value")
                .map(place -> place + MARKUP)
                .toArray(String[]::new));
        assertThat(page.locator("main img, #injected").count()).isZero();
        assertThat(service.get("/").header("Content-Security-Policy"))
                .contains("default-src 'self'")
                .doesNotContain("unsafe");

        tab.find("binary");
        tab.awaitText("0000  00 ff");
        assertThat(Files.readAllBytes(page.waitForDownload(tab.button("Download 2 bytes")::click)
                        .path()))
                .containsExactly(0, -1);

        tab.open(service, "/swagger-ui.html");
        tab.awaitText("Publish a message");
    }

    @Test
    void behindATlsProxyItOpensWithNoSlashAfterThePrefix() {
        Service service = rig.listening().startUnready(SETTINGS + Rig.TOKENS);
        PrefixProxy proxy = rig.own(PrefixProxy.withTls("/tools/waybill", service, Certificates.ofServer()));

        page.navigate("https://127.0.0.1:" + proxy.port() + "/tools/waybill");
        signIn("o-secret");
        tab.link("Queues").click();
        tab.button("Pause").click();
        tab.awaitText("paused");

        page.navigate("https://127.0.0.1:" + proxy.port() + "/tools/waybill/swagger-ui.html");
        tab.awaitText("Publish a message", "https://127.0.0.1:" + proxy.port() + "/tools/waybill");
    }

    private void signIn(String token) {
        page.getByLabel("Token").fill(token);
        page.keyboard().press("Enter");
    }
}
