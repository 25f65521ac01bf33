package dev.waybill.boot;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Spring's own settings for the two connections: each works, is refused by name, or is warned of. */
@ExtendWith(OutputCaptureExtension.class)
@Isolated
class SpringSettingsTest {
    private final ApplicationContextRunner runner = new ApplicationContextRunner().withBean(SpringSettings.class);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            spring.data.redis.masterreplica.nodes=a:1,b:2                      | spring.data.redis.masterreplica is set
            spring.data.redis.masterreplica.nodes[0]=a:1                       | spring.data.redis.masterreplica is set
            spring.data.redis.cluster.nodes=a:1 spring.data.redis.sentinel.master=m | beside spring.data.redis.sentinel
            spring.data.redis.client-type=jedis                                | spring.data.redis.client-type is jedis
            spring.rabbitmq.publisher-confirm-type=none                        | spring.rabbitmq.publisher-confirm-type is
            spring.rabbitmq.publisher-returns=false                            | spring.rabbitmq.publisher-returns is
            """)
    void oneThatCannotWorkStopsTheStart(String settings, String words) {
        runner.withPropertyValues(settings.split(" ", -1))
                .run(context -> assertThat(context).getFailure().hasMessageContaining(words));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            spring.data.redis.timeout=9s                                   | spring.data.redis.timeout
            spring.data.redis.lettuce.readFrom=replica                     | spring.data.redis.lettuce.read-from
            spring.data.redis.cluster.nodes=a:1 spring.data.redis.database=2 | spring.data.redis.database
            """)
    void oneThatWaybillDoesNotFollowIsNamed(String settings, String name, CapturedOutput log) {
        runner.withPropertyValues(settings.split(" ", -1))
                .run(context -> assertThat(context).hasNotFailed());

        assertThat(log).contains(name + " has no effect");
    }
}
