/** HTTP: reads requests, calls the other packages, and answers. Who may call what is in {@code access}. */
@NullMarked
package dev.waybill.api;

import org.jspecify.annotations.NullMarked;
