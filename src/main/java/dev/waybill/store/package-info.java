/** Redis: keys, partitions, script calls, group commit, safety checks, and the one record per message. */
@NullMarked
package dev.waybill.store;

import org.jspecify.annotations.NullMarked;
