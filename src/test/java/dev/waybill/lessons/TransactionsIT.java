package dev.waybill.lessons;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a transaction on a channel covers, and what it does not. */
class TransactionsIT extends Lesson {

    @BeforeEach
    void beginTransaction() throws IOException {
        channel.txSelect();
    }

    @Test
    void messagesReachTheQueueOnCommit() throws Exception {
        String queue = queue(CLASSIC);
        publish(channel, queue, "first");
        publish(channel, queue, "second");
        assertThat(drain(queue)).isEmpty();

        channel.txCommit();

        assertThat(drain(queue)).containsExactly("first", "second");
    }

    @Test
    void aRollbackDiscardsWhatWasSentSinceTheLastCommit() throws Exception {
        String queue = queue(CLASSIC);

        publish(channel, queue, "rolled back");
        channel.txRollback();
        publish(channel, queue, "committed");
        channel.txCommit();

        assertThat(drain(queue)).containsExactly("committed");
    }

    @Test
    void aCommitThatFailsMayHaveHappenedInPart() throws Exception {
        String roomy = queue(CLASSIC);
        String full = queue(ROOM_FOR_ONE, "filler");
        publish(channel, roomy, "first");
        publish(channel, full, "second");

        assertThatThrownBy(channel::txCommit).isInstanceOf(IOException.class);

        assertThat(closeReason(channel)).contains("partial tx completion");
        channel = connection.createChannel();
        assertThat(drain(roomy)).containsExactly("first");
        assertThat(drain(full)).containsExactly("filler");
    }
}
