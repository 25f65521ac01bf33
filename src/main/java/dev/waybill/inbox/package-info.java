/** The consumer's side: the advice around listeners, the repeat filter, the retry policy, and pausing. */
@NullMarked
package dev.waybill.inbox;

import org.jspecify.annotations.NullMarked;
