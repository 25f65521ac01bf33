/** Serves the API and the console inside an application, under {@code waybill.web.base-path}. The service does not use it. */
@NullMarked
package dev.waybill.http.mount;

import org.jspecify.annotations.NullMarked;
