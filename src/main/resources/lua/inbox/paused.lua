-- Returns: the paused queues

return redis.call('SMEMBERS', keys.paused)
