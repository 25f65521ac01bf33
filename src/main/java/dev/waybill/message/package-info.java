/** The message, its id and its limits, and the words that all other packages share. */
@NullMarked
package dev.waybill.message;

import org.jspecify.annotations.NullMarked;
