/**
 * The assembly: {@link dev.waybill.boot.WaybillAutoConfiguration} puts Waybill into an application, and
 * {@link dev.waybill.boot.WaybillApplication} is the service. The other classes are the service's alone.
 */
@NullMarked
package dev.waybill.boot;

import org.jspecify.annotations.NullMarked;
