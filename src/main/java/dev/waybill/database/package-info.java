/**
 * Joins Waybill to the application's database. {@link dev.waybill.database.TransactionalSends} puts a message
 * into a table, {@code Forwarder} moves it from there into the outbox, and {@code InboxTransactions} runs a listener exactly
 * once. None of it exists unless {@code waybill.database.enabled} is set, and the way of a message can be followed
 * without it.
 */
@NullMarked
package dev.waybill.database;

import org.jspecify.annotations.NullMarked;
