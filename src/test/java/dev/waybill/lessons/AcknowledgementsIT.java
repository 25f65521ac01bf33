package dev.waybill.lessons;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The three answers to a delivery, and how far each one reaches. */
class AcknowledgementsIT extends Lesson {

    @Test
    void anAckRemovesOneMessage() throws Exception {
        String queue = threeUnacked(CLASSIC);

        channel.basicAck(2, /* multiple= */ false);

        assertThat(leftAfterClosing(queue, 2)).containsExactly("first", "third");
    }

    @Test
    void anAckWithMultipleAlsoRemovesEarlierOnes() throws Exception {
        String queue = threeUnacked(CLASSIC);

        channel.basicAck(2, /* multiple= */ true);

        assertThat(leftAfterClosing(queue, 1)).containsExactly("third");
    }

    @Test
    void aRejectWithoutRequeueDeletesTheMessage() throws Exception {
        String queue = threeUnacked(CLASSIC);

        channel.basicReject(2, /* requeue= */ false);

        assertThat(leftAfterClosing(queue, 2)).containsExactly("first", "third");
    }

    @Test
    void aNackWithMultipleAlsoDeletesEarlierOnes() throws Exception {
        String queue = threeUnacked(CLASSIC);

        channel.basicNack(2, /* multiple= */ true, /* requeue= */ false);

        assertThat(leftAfterClosing(queue, 1)).containsExactly("third");
    }

    @Test
    void aDeadLetterTargetKeepsWhatIsNacked() throws Exception {
        String dead = queue(CLASSIC);
        threeUnacked(Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", dead));

        channel.basicNack(2, /* multiple= */ false, /* requeue= */ false);

        assertThat(body(take(dead))).isEqualTo("second");
    }

    @Test
    void aSecondAckClosesTheChannel() throws Exception {
        String queue = threeUnacked(CLASSIC);

        channel.basicAck(1, false);
        channel.basicAck(1, false);

        assertThat(closeReason(channel)).contains("unknown delivery tag 1");
        assertThat(leftAfterClosing(queue, 2)).containsExactly("second", "third");
    }

    @Test
    void aTagFromAnotherChannelAcksAnotherMessage() throws Exception {
        String queue = queue(CLASSIC, "handled", "not handled");
        Channel old = connection.createChannel();
        GetResponse handled = old.basicGet(queue, false);
        take(queue);
        old.close();

        channel.basicAck(tag(handled), false);

        assertThat(leftAfterClosing(queue, 1)).containsExactly("handled");
    }

    /** A channel counts its deliveries from 1, so these have the tags 1, 2 and 3. */
    private String threeUnacked(Map<String, Object> arguments) throws Exception {
        String queue = queue(arguments, "first", "second", "third");
        assertThat(List.of(tag(take(queue)), tag(take(queue)), tag(take(queue))))
                .containsExactly(1L, 2L, 3L);
        return queue;
    }

    /** Closing a channel gives its unacked messages back to the queue. */
    private List<String> leftAfterClosing(String queue, int expected) throws IOException {
        channel.abort();
        channel = connection.createChannel();
        awaitReady(queue, expected);
        return drain(queue);
    }
}
