/**
 * A message, how one is read from JSON and checked, and the words that all other packages share. Open
 * {@link dev.waybill.message.Message} first.
 *
 * <p>A message has three shapes: a {@code MessageDraft} as it was asked for, a {@code Message} as it is stored and sent,
 * and the inbox's {@code QueuedMessage} as a queue has delivered it. A {@code Submission}, a lease and a delivery hold
 * one of those, with what their step needs beside it.
 */
@NullMarked
package dev.waybill.message;

import org.jspecify.annotations.NullMarked;
