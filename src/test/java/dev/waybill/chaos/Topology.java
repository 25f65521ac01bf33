package dev.waybill.chaos;

/** Which of the servers is a cluster. */
enum Topology {
    SINGLE,
    RABBIT_CLUSTER,
    SENTINEL,
    REDIS_CLUSTER
}
