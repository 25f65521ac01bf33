/**
 * Dead letters. {@code DeadLetterCollector} moves them from the broker into
 * {@link dev.waybill.deadletter.DeadLetters}, and {@link dev.waybill.deadletter.DeadLetterReplay} sends one back.
 */
@NullMarked
package dev.waybill.deadletter;

import org.jspecify.annotations.NullMarked;
