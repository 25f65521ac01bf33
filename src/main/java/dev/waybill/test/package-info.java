/**
 * For an application's own tests. Start with {@link dev.waybill.test.AutoConfigureTestWaybill}, which needs no server, or with
 * {@link dev.waybill.test.AutoConfigureWaybillWaits} for real ones.
 */
@NullMarked
package dev.waybill.test;

import org.jspecify.annotations.NullMarked;
