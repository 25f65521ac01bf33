package dev.waybill.servers;

/** One way to get servers. The instances that it returns are not started yet. */
interface Launcher {

    Instance rabbit(RabbitConfig config);

    Instance redis(RedisConfig config);

    /** The host name under which servers that start from now on reach this loopback port. */
    String hostFor(int port);

    /** Names the way and the servers' versions. */
    String describe();
}
