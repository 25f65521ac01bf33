/** RabbitMQ: the settings of exchanges and queues, the topology, the publisher and its verdicts. */
@NullMarked
package dev.waybill.broker;

import org.jspecify.annotations.NullMarked;
