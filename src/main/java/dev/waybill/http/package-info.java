/**
 * The REST API. Start with {@code PublishController}. A reader can skip the packages under this one.
 */
@NullMarked
package dev.waybill.http;

import org.jspecify.annotations.NullMarked;
