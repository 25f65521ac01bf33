-- Arguments: a new secret, for a namespace that has none
-- Returns:   {the namespace's secret}
redis.call('HSETNX', keys.meta, 'secret', (take(1)))
return { redis.call('HGET', keys.meta, 'secret') }
