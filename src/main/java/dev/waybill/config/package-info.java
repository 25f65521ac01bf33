/**
 * What Waybill keeps apart from the application's own: its schedules, its connections to RabbitMQ, its metrics, and
 * the {@link dev.waybill.config.Troubles} behind its health.
 */
@NullMarked
package dev.waybill.config;

import org.jspecify.annotations.NullMarked;
