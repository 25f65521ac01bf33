-- Arguments: max bytes, then the terms of any queues
-- Returns:   {1 if it is under its limit, dead letters, bytes, {dead letters of each queue}, 1 if Redis has room,
--             the dead messages of ordered queues that wait for room, {queue, its missing messages, ...}}

-- include: redis/memory

local maxBytes = tonumber((take(1)))
local bytes = tonumber(redis.call('HGET', keys.meta, 'deadBytes') or 0)
return {
  bytes < maxBytes and 1 or 0,
  redis.call('ZCARD', keys.dead),
  bytes,
  forEachItem(1, function(term) return redis.call('ZLEXCOUNT', keys.deadBy, '(' .. term, '(' .. term .. ':') end),
  memoryLeft > 0 and 1 or 0,
  redis.call('ZCARD', keys.roomless),
  redis.call('HGETALL', keys.missing),
}
