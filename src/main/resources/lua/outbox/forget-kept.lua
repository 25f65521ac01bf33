-- Drops the kept payloads that are too old, over the limit, or in the room that Redis may soon need.
-- Arguments: payload retention, max bytes
-- Returns:   {1 if there may be more to drop}

-- include: redis/memory

local HEADROOM = 4 * 2 ^ 20

local keptFor, maxBytes = take(2)
dropKept(math.max((redis.call('HGET', keys.meta, 'keptBytes') or 0) - maxBytes, HEADROOM - memoryLeft))
repeat until dropOldestKept(now - keptFor) == 0
return { drops >= MOST_DROPS and 1 or 0 }
