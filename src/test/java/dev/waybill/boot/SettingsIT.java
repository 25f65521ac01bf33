package dev.waybill.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.rig.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.amqp.rabbit.annotation.RabbitListener;

/** Settings that are wrong, and settings as people save them. */
class SettingsIT {
    @AutoClose
    private final Rig rig = new Rig();

    @ParameterizedTest
    @CsvSource({
        "waybill.database.enabled, true",
        "spring.data.redis.masterreplica.nodes, 127.0.0.1:1",
        "server.address, 0.0.0.0"
    })
    void aSpringSettingThatWouldVoidAPromiseStopsTheStart(String setting, String value) {
        rig.set(setting, value);

        assertThatThrownBy(() -> rig.startUnready("")).hasStackTraceContaining(setting.replace(".nodes", "") + " is");
    }

    static class OnAnUnknownQueue {
        @RabbitListener(queues = "unknown")
        void handle(String body) {}
    }

    @Test
    void theServiceRefusesAListenerThatWouldHaveNoInbox() {
        rig.set("spring.main.sources", OnAnUnknownQueue.class.getName());

        assertThatThrownBy(() -> rig.startUnready(""))
                .hasStackTraceContaining("OnAnUnknownQueue.handle")
                .hasStackTraceContaining("- name: unknown");
    }

    @Test
    void yamlAsWindowsSavesItWorksAndEverySettingIsInTheManualAndTheMetadata() throws IOException {
        Path saved = rig.write(
                "saved.yml",
                "\ufeffwaybill:\r\n\r\n  publish:\r\n    mode: BATCH\r\n  queues:\r\n    - name: saved\r\n      retryDelays: [1S]");
        Service service = rig.set("spring.config.import", saved.toUri()).start("");

        assertThat(service.get("/api/queues").each("/items", "/name")).containsExactly("saved");
        assertThat(rig.amqp().depth("saved.retry.1s")).isZero();
        List<String> settings = KnownSettings.names(service.context().getBeanFactory());
        String manual = Files.readString(Path.of("docs/settings.md")).replace("[]", "");
        assertThat(settings)
                .hasSizeGreaterThan(30)
                .allSatisfy(
                        setting -> assertThat(manual).contains("`" + setting.replaceAll("^waybill\\.|\\.$", "") + "`"));
        assertThat(Path.of("target/classes/META-INF/spring-configuration-metadata.json"))
                .content()
                .contains("waybill.publish.max-attempts", "waybill.outbox.redis-replicas");
    }

    @Test
    void aWrongSecretIsNamedAndNotShown() {
        ServiceProcess service =
                rig.process("queues: [{name: q, webhook: {url: 'http://127.0.0.1/', secret: 'whsec_hidden!'}}]");

        assertThatThrownBy(service::start).isInstanceOf(AssertionError.class);

        assertThat(service.log())
                .contains("waybill.queues[q].webhook.secret must be")
                .doesNotContain("hidden");
    }
}
