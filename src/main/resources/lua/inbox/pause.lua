-- Arguments: queue, 1 to pause it or 0 to resume it
-- Returns:   {}

local queue, paused = take(2)
redis.call(paused == '1' and 'SADD' or 'SREM', keys.paused, queue)
return {}
