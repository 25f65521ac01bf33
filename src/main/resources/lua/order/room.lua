-- Arguments: queue
-- Returns:   {bytes in its lines, turns that are due, bytes that Redis has room for}

-- include: redis/memory

local queue = take(1)
return {
  redis.call('HGET', keys.orderTotals, 'bytes ' .. queue) or 0,
  redis.call('ZCOUNT', keys.turns(queue), '-inf', now),
  math.min(memoryLeft, 2 ^ 52),
}
