/** The application's entry point and the check of its settings. */
@NullMarked
package dev.waybill;

import org.jspecify.annotations.NullMarked;
