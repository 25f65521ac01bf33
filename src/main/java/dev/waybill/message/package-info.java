/**
 * A message, how one is read from JSON and checked, and the words that all other packages share. Open
 * {@link dev.waybill.message.Message} first.
 *
 * <p>A message has three shapes: a {@code MessageDraft} as it was asked for, a {@code Message} as it is stored and sent,
 * and the inbox's {@code QueuedMessage} as a queue has delivered it. A {@code Submission}, a lease and a delivery hold
 * one of those, with what their step needs beside it.
 *
 * <ul>
 *   <li>Waybill: a message's record in Redis, as the API shows it.
 *   <li>Outbox: the messages in Redis that no queue is known to have: scheduled, pending or parked.
 *   <li>Parked: out of attempts to send, and kept in the outbox.
 *   <li>Stamp: a random mark of one acceptance, which tells it from a later message with the same id.
 *   <li>Lease: one instance's right, for a time, to send a message or to run its handler.
 *   <li>Attempt: one send, or one run of a handler. Only one that fails is spent.
 *   <li>Verdict: what came of a send: confirmed, or why not.
 *   <li>Held: not sent for now, with no attempt spent, because a queue would miss it or drop it.
 *   <li>Rebuild: declaring a deleted exchange anew. A confirm from that time does not count.
 *   <li>Inbox: what Redis knows of deliveries. It filters repeats and counts attempts.
 *   <li>Fingerprint: a digest of queue, id, stamp and content, which is the same for each repeat.
 *   <li>Admission, outcome: what the inbox says is to be done with a delivery; what came of it.
 *   <li>Settle: to record an outcome, and then answer the broker.
 *   <li>Hand back: to replace a delivery by a copy at the back of its queue.
 *   <li>Suspect: a message that was under way at a fault, and is tried apart to see whether it was the cause.
 *   <li>Away, outage: unavailable, for every message. That spends no attempts.
 *   <li>Forward: to move a committed row into the outbox.
 *   <li>Generation: how often a dead letter has been replayed.
 *   <li>Mend: to replace a parked message or a dead letter by an edited copy.
 *   <li>Cure: what to do about an error.
 *   <li>Scope: the exchanges and queues of a limited token.
 *   <li>Adopted: the application's own queue, listener or template, taken over by {@code waybill.adopt}.
 *   <li>Line, turn: the unfinished messages of one ordering key; one instance's right to deliver the first.
 *   <li>Partition: a share of the Redis keys that lies in one hash slot, so that one script can work on it.
 * </ul>
 */
@NullMarked
package dev.waybill.message;

import org.jspecify.annotations.NullMarked;
