package dev.waybill.console;

import dev.waybill.rig.Api;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The way from a finding to its cure, in the other engine. */
@Tag("long")
@Tag("browser")
class FirefoxIT {
    @AutoClose
    private final Rig rig = new Rig();

    @AutoClose
    private final Tab tab = new Tab(true);

    @Test
    void fromTheOverviewThroughATraceToAMendedReplayAndABulkDiscard() {
        Service service = rig.listening().start(Rig.work("requeues: 0", "retry-delays: []"));
        service.publish(
                        "{\"id\": \"bad\", \"routingKey\": \"work.a\", \"headers\": {\"n\": 1234567890123456789}, \"payload\": "
                                + ScriptedListener.FAIL + "}")
                .is(202);
        service.publishAll(Api.ids("useless", 3), "work.a", ScriptedListener.REJECT);
        service.awaitDeadLetters(4);

        tab.open(service, "/");
        tab.awaitText("The queue work has 4 dead letters.", "messages a second");
        tab.link("Show dead letters").click();
        tab.link("bad").click();
        tab.awaitText("at dev.waybill.rig.ScriptedListener.handle", "1234567890123456789");
        tab.button("Mend…").click();
        tab.page.locator("textarea[name=text]").fill(ScriptedListener.OK);
        tab.answer("Show the changes");
        tab.answer("Send the copy");
        tab.awaitText("Mended copy of", "handled in queue work");

        tab.link("Dead letters").click();
        tab.awaitText("3 dead letters, by cause");
        tab.button("Discard group").click();
        tab.answer("Discard");
        tab.awaitText("3 of 3");
        service.awaitDeadLetters(0);
    }
}
