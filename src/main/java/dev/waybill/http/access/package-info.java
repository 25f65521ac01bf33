/** Who may call what: tokens and their roles, and the guards of a service that has none. */
@NullMarked
package dev.waybill.http.access;

import org.jspecify.annotations.NullMarked;
