/**
 * The {@link dev.waybill.message.Message}, how one is read from JSON and checked, and the words that all other
 * packages share.
 */
@NullMarked
package dev.waybill.message;

import org.jspecify.annotations.NullMarked;
